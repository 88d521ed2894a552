"""Files in code pages, from the disk to their diagnostics."""

import pytest

from headwater.base.errors import InputError
from headwater.diagnostics.collect import diagnostics
from headwater.workspace.workspace import Workspace
from tests.support.folders import write_files


def findings(root, buffers=None):
    with Workspace(dialect="mysql") as workspace:
        workspace.add_path(root)
        for name, text in (buffers or {}).items():
            workspace.inventory.set_buffer((root / name).as_posix(), text)
        index = workspace.load()
    found = ((index.file(path), each) for path in sorted(index.paths) for each in diagnostics(index, path))
    return [(file.relative_path, each.code, each.severity) for file, each in found]


@pytest.mark.parametrize(
    ("word", "encoding"), [("表", "shift_jis"), ("ソ", "shift_jis"), ("功", "big5"), ("액", "euc_kr"), ("я", "cp1251")]
)
def test_valid_sql_gets_no_error_and_one_word_of_the_guess(tmp_path, word, encoding):
    """One character is too little to guess by, and the first three end in the byte of a backslash."""
    files = {
        "t.sql": f"CREATE TABLE t (a int, `{word}x` int);\nSELECT '{word}' AS k, a FROM t;\nSELECT 'b';".encode(
            encoding
        ),
        "v.sql": "CREATE VIEW v AS SELECT * FROM t;",
        "w.sql": f"SELECT `{word}x` FROM v;",
    }
    found = findings(write_files(tmp_path, files))
    assert [each for each in found if each[1] == "encoding"] == [("t.sql", "encoding", "warning")]
    assert "error" not in [severity for *_, severity in found]
    assert findings(write_files(tmp_path, {"headwater.toml": f"encoding = '{encoding}'"})) == []


def test_a_mistake_that_no_encoding_explains_stays_an_error(tmp_path):
    files = {
        "t.sql": "-- Größe\nCREATE TABLE t (a int);\nSELECT 'Größe' AS a, b FROM t;".encode("cp1252"),
        "u.sql": "SELECT c FROM t",
    }
    errors = [name for name, _, severity in findings(write_files(tmp_path, files)) if severity == "error"]
    assert errors == ["t.sql", "u.sql"]


def test_an_override_names_the_encoding_of_some_files(tmp_path):
    files = {
        "headwater.toml": "encoding = 'cp1251'\n[[override]]\nfiles = 'pl/**'\nencoding = 'iso-8859-2'",
        "pl/t.sql": "CREATE TABLE t (ilość int);".encode("iso8859-2"),
        "u.sql": "CREATE TABLE u (я int);".encode("cp1251"),
        "v.sql": "SELECT ilość, я FROM t, u; SELECT ź FROM t;",
    }
    assert findings(write_files(tmp_path, files)) == [("v.sql", "unknown-column", "error")]


def test_a_file_that_the_editor_has_misread(tmp_path):
    data = "SELECT '表' AS k;".encode("shift_jis")
    found = findings(write_files(tmp_path, {"a.sql": data}), {"a.sql": data.decode(errors="replace")})
    assert sorted(found) == [("a.sql", "encoding", "warning"), ("a.sql", "syntax", "warning")]


def test_an_unknown_encoding_is_refused(tmp_path):
    with pytest.raises(InputError, match=r'headwater\.toml: unknown encoding "ansi-x"'):
        findings(write_files(tmp_path, {"headwater.toml": "encoding = 'ansi-x'"}))
