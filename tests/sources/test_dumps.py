import pytest

from headwater.sources.dumps import read_large_file, without_rows
from headwater.sources.reading import MAX_TEXT

TABLE = "CREATE TABLE t (a text);"
VIEW = "CREATE VIEW v AS SELECT a FROM t;"
ROWS = 4000


def blocks(text, size=70_001):
    return (text[start : start + size] for start in range(0, len(text), size))


@pytest.mark.parametrize(
    "data",
    [
        "INSERT INTO t VALUES ('datum; it''s (fine)', 'C:\\');\n" * ROWS,
        "INSERT INTO `t` (`a`) VALUES " + "('datum, it\\'s')," * (ROWS * 9 + 1) + "('x');\n",
        "INSERT [dbo].[t] ([a]) VALUES (N'datum and some more text')\nGO\n" * ROWS,
        "insert into t (a)\nvalues\n" + "('datum and some more text to fill'),\n" * ROWS + "('x');\n",
        "INSERT INTO t VALUES ('datum\nCREATE TABLE datum (a int);\n');\n" * ROWS,
        "COPY public.t (a) FROM stdin;\n" + "CREATE datum\tit's\t\\N and some more text\n" * ROWS + "\\.\n",
    ],
    ids=["postgres", "mysql", "tsql", "rows-on-lines", "sql-in-strings", "copy"],
)
def test_rows_go_and_lines_stay(data):
    text = f"{TABLE}\n{data}{VIEW}\n"
    content = without_rows(blocks(text))
    lines = content.text.split("\n")
    assert (lines[0], lines[-2], len(lines)) == (TABLE, VIEW, text.count("\n") + 1)
    assert "datum" not in content.text
    assert "rows of data were skipped" in content.warning


@pytest.mark.parametrize("statement", [VIEW, "DROP TABLE t;", "SELECT a FROM t;", "INSERT INTO t SELECT a FROM u;"])
def test_a_statement_after_rows_on_one_line_keeps_its_column(statement):
    text = f"{TABLE} INSERT INTO t VALUES (1), (2); {statement}"
    assert without_rows([text]).text.index(statement) == text.index(statement)


def test_sql_that_moves_data_stays():
    text = "INSERT INTO t (a) SELECT a FROM u;\n" * ROWS
    content = without_rows(blocks(text))
    assert (content.text, content.warning) == (text, "")


def test_too_much_sql_is_refused_before_the_end():
    source = iter(["x" * (MAX_TEXT // 4)] * 100)
    assert "more than 32 MB" in without_rows(source).warning
    assert len(list(source)) > 90


def test_a_dump_in_utf16(tmp_path):
    path = tmp_path / "dump.sql"
    path.write_text(f"{TABLE}\nINSERT INTO t VALUES (1);\n{VIEW}", encoding="utf-16", newline="\r\n")
    assert read_large_file(bytes(path)).text == f"{TABLE}\n\n{VIEW}"
