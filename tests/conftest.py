import logging

import pytest

from headwater.base import faults


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    """No test reads or fills the user's cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(autouse=True)
def internal_faults(caplog):
    """An exception that production turns into a warning fails the test."""
    caplog.set_level(logging.DEBUG, faults.log.name)
    yield
    for record in caplog.get_records("call"):
        if record.name == faults.log.name:
            raise record.exc_info[1]
