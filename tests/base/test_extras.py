import json
import sys
from types import SimpleNamespace

import pytest

from headwater.base import extras

GIT = {"url": "https://example.com/h.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}}
ORIGINS = [
    (GIT, 'pip install "headwater[dask] @ git+https://example.com/h.git@abc"'),
    ({"url": "file:///my%20code", "dir_info": {"editable": True}}, 'my code[dask]"'),
    (None, 'pip install ".[dask]", in a clone of Headwater'),
]


@pytest.mark.parametrize(("origin", "command"), ORIGINS)
def test_a_missing_extra_is_installed_from_where_headwater_was(monkeypatch, origin, command):
    distribution = SimpleNamespace(read_text=lambda _: origin and json.dumps(origin))
    monkeypatch.setattr(extras.metadata, "distribution", lambda _: distribution)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(extras.MissingExtraError, match=r'^--scheduler needs the "dask" extra: pip install') as raised:
        extras.require("distributed", "dask", "--scheduler")
    assert str(raised.value).endswith(command)
