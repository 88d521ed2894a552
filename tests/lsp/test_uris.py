import sys

import pytest

from headwater.lsp.uris import path_of, uri_of


@pytest.mark.skipif(sys.platform == "win32", reason="these paths have no drive")
@pytest.mark.parametrize(
    ("uri", "path"),
    [
        ("file:///a%20b/caf%C3%A9%23%3F.sql", "/a b/café#?.sql"),
        ("file:///not-utf8-%E9.sql", "/not-utf8-\udce9.sql"),
        ("file://server/share/a.sql", "//server/share/a.sql"),
        ("untitled:Untitled-1", "untitled:Untitled-1"),
    ],
)
def test_both_ways(uri, path):
    assert (path_of(uri), uri_of(path)) == (path, uri)


def test_spellings_of_one_file_agree():
    spellings = ["file:///c%3A/é.sql", "file:/c:/%C3%A9.sql", "file://localhost/c:/x/../é.sql"]
    assert len(set(map(path_of, spellings))) == 1


def test_a_drive():
    assert uri_of("c:/a b/c.sql") == "file:///c:/a%20b/c.sql"
