"""Each case in scripts/ is `== dialect: title`, some SQL, `=>`, and its model-labelled reading."""

import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec import Struct

from headwater.model.names import RUN_TIME_PREFIX, Name
from headwater.model.problems import Code
from headwater.model.statements import Alter, Create, Kind, Rename, statements_in
from headwater.syntax.reader import read_chunk, unread_chunk
from headwater.syntax.splitting.prescan import defined_names
from headwater.syntax.splitting.splitter import split
from tests.support.chunks import render_script

CASE = re.compile(r"^== (\w+): ([^\n]+)\n(.*?)^=>\n(.*?)(?=^== |\Z)", re.MULTILINE | re.DOTALL)
CASES = [
    pytest.param(dialect, sql, expected.strip(), id=f"{path.stem}-{dialect}-{title}")
    for path in sorted(Path(__file__).with_name("scripts").glob("*.txt"))
    for dialect, title, sql, expected in CASE.findall(path.read_text(encoding="utf-8"))
]
each_case = pytest.mark.parametrize(("dialect", "sql", "expected"), CASES)


def read(sql, dialect):
    """Each statement, with the text of its piece."""
    for start, end in split(sql, dialect):
        for statement in statements_in(read_chunk(sql[start:end], dialect).blocks):
            yield statement, sql[start:end]


def names_in(node):
    if isinstance(node, Name):
        yield node
    elif isinstance(node, Struct):
        yield from names_in(tuple(getattr(node, field) for field in node.__struct_fields__))
    elif isinstance(node, tuple):
        for part in node:
            yield from names_in(part)


@each_case
def test_script_is_read(dialect, sql, expected):
    assert render_script(sql, dialect) == expected


@each_case
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_saved_otherwise_it_reads_the_same(dialect, sql, expected, line_end):
    saved = "\ufeff" + sql.replace("\n", line_end).replace(" FROM ", "\xa0FROM\xa0")
    assert render_script(saved, dialect).replace("\xa0", " ") == expected


@each_case
def test_names_span_their_own_text(dialect, sql, expected):
    for statement, text in read(sql, dialect):
        for name in names_in((statement, statement.body())):
            written = text[name.start : name.end].strip("\"'`[]")
            is_put_together = RUN_TIME_PREFIX in name.text or "' + '" in written
            assert written in ("", name.text) or is_put_together


@each_case
def test_outline_misses_no_definition(dialect, sql, expected):
    effects = [statement.effect for statement, _ in read(sql, dialect)]
    names = [effect.name for effect in effects if isinstance(effect, Create | Alter | Rename)]
    names += [effect.new_name for effect in effects if isinstance(effect, Rename)]
    assert {name.last.text.lower() for name in names if name.last.text[0] != "@"} <= defined_names(sql)


def test_damaged_scripts_never_make_a_reader_fail():
    chance = random.Random(7)
    for case in CASES * 10:
        dialect, sql, _ = case.values
        words = re.findall(r"\w+|\s+|\S", sql)
        place = chance.randrange(len(words))
        words[place : place + chance.choice([0, 1, 3, len(words)])] = [f" {chance.choice(words)} "]
        for statement, text in read("".join(words), dialect):
            assert 0 <= statement.start <= statement.end <= len(text)
            assert not any("Headwater failed" in problem.message for problem in statement.problems), text


@pytest.mark.parametrize(
    ("dialect", "row"),
    [("postgres", "INSERT INTO t (a, b) VALUES ({}, 'x;y');\n"), ("tsql", "INSERT t (a) VALUES (CAST({} AS int))\n")],
)
def test_a_run_of_literal_inserts_is_counted_but_not_all_read(dialect, row):
    sql = "".join(map(row.format, range(500))) + row.format("(SELECT z FROM u)")
    ((start, end),) = split(sql, dialect)
    chunk = read_chunk(sql[start:end], dialect)
    assert chunk.statement_count == 501
    assert len(chunk.blocks) < 60
    assert [table.text for table in chunk.blocks[-1].tables if table.text != "t"] == ["u"]


def test_of_many_rows_those_that_differ_are_kept():
    rows = [f"({number}, @a)" for number in range(300)] + ["(1, @b)", "(2, @a)", "(3, (SELECT z FROM u))"]
    rendered = render_script(f"INSERT t VALUES {', '.join(rows)}", "tsql")
    assert rendered == "Insert[t Values[((f(), @a), (f(), @b), (f(), @a), (f(), Subquery[select(z) from u]))]]"


def test_statement_names_all_the_tables_of_its_body():
    ((statement, _),) = read("CREATE TABLE t (a int REFERENCES p (id), LIKE q) INHERITS (r)", "postgres")
    assert sorted(table.text for table in statement.tables) == ["p", "q", "r"]


def test_housekeeping_is_counted():
    chunk = read_chunk("CREATE PROC p AS SET NOCOUNT ON PRINT 'x' TRUNCATE TABLE t", "tsql")
    assert chunk.statement_count == 4


def test_deep_nesting_is_a_warning():
    (statement,) = statements_in(read_chunk("BEGIN " * 5000, "oracle").blocks)
    assert [problem.code for problem in statement.problems] == [Code.UNANALYSED]


@pytest.mark.parametrize(
    ("text", "created"),
    [
        ("CREATE OR REPLACE VIEW s.v AS SELECT (((", ("s.v", Kind.VIEW)),
        ("CREATE FUNCTION f(", ("f", Kind.FUNCTION)),
        ("CREATE TABLE (", None),
        ("SELECT 1", None),
    ],
)
def test_unread_piece_keeps_what_it_creates(text, created):
    (statement,) = statements_in(unread_chunk(text, "postgres", "it took too long").blocks)
    assert (statement.effect and (statement.effect.name.text, statement.effect.kind)) == created
    assert statement.body() is None
    (problem,) = statement.problems
    assert problem.code is Code.UNANALYSED
    assert problem.message.endswith("it took too long")


def test_the_server_can_split_and_give_up_without_sqlglot():
    code = (
        "import sys; from headwater.syntax import reader; from headwater.syntax.splitting import splitter;"
        "splitter.split('SELECT 1', 'tsql'); reader.unread_chunk('CREATE VIEW v AS SELECT 1', 'tsql', 'x');"
        "print('sqlglot' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "False\n"


def test_each_insert_of_a_long_run_names_its_columns():
    sql = "INSERT INTO s.t (a, b) VALUES (1, 'x');\n" * 400
    statements = list(read(sql, "postgres"))
    names = [(name, text) for statement, text in statements for name in names_in(statement.body())]
    assert [text[name.start : name.end] for name, text in names if name.key == "b"] == ["b"] * 400
    assert len(statements) < 100
