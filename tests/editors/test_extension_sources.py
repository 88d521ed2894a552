import json

from headwater import __version__
from headwater.dialects.table import DIALECTS
from tests.editors.tools import EXTENSION

MANIFEST = json.loads((EXTENSION / "package.json").read_text(encoding="utf-8"))


def test_the_extension_has_the_servers_version():
    assert MANIFEST["version"] == __version__


def test_the_dialect_setting_offers_every_dialect():
    assert MANIFEST["contributes"]["configuration"]["properties"]["headwater.dialect"]["enum"] == ["auto", *DIALECTS]


def test_the_lock_file_holds_no_download_addresses():
    packages = json.loads((EXTENSION / "package-lock.json").read_text(encoding="utf-8"))["packages"]
    assert [name for name, package in packages.items() if "resolved" in package] == []
