"""Text that is huge, deep or not understood."""

import pytest

from headwater.dialects.table import DIALECTS
from headwater.model.problems import Code
from headwater.syntax.brackets import MAX_DEPTH
from tests.support.ir_text import render
from tests.support.parsing import Parsed, parse_item, parse_query

TOO_DEEP = f"the SQL is nested more than {MAX_DEPTH} levels deep"


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_reads_standard_sql(dialect):
    query = parse_query(dialect, "SELECT a + 1 AS b FROM t WHERE c = 'x'")
    assert render(query) == "Select([f(a) as b] source=t where=[f(c)])"


def test_long_chains_need_no_recursion():
    assert len(parse_item("postgres", " + ".join(["a"] * 5000)).value.operands) == 5000
    assert len(parse_query("postgres", " UNION ".join(["SELECT a"] * 2000)).branches) == 1999
    assert len(parse_query("postgres", "SELECT FROM t" + " JOIN u" * 500).source.joins) == 500


def test_rows_after_the_literal_ones_keep_their_place():
    sql = "INSERT INTO t VALUES " + "(1, 'a''), (', NULL), " * 10_000 + "(x, 2, 3) RETURNING y"
    insert = parse_query("postgres", sql)
    assert render(insert) == "Insert(t Values([[_, _, _], [x, _, _]]) returning=Returning([y]))"
    assert insert.returning.items[0].start == len(sql) - 1


@pytest.mark.parametrize(
    ("dialect", "sql", "code", "message"),
    [
        (
            "postgres",
            "SELECT " + "(" * 9000 + ")" * 9000,
            Code.UNANALYSED,
            f"the SQL is nested more than {MAX_DEPTH} levels deep",
        ),
        ("postgres", "WITH a AS (SELECT 1) " * 2000, Code.UNANALYSED, "the SQL is nested too deeply"),
        ("postgres", "", Code.UNANALYSED, "there is no SQL to read"),
        ("postgres", "SELECT 'a", Code.SYNTAX, "this quote is not closed"),
        ("postgres", "INSERT INTO", Code.SYNTAX, 'a table must follow "INTO"'),
    ],
    ids=range(5),
)
def test_unparsable(dialect, sql, code, message):
    parsed = Parsed(dialect, sql)
    assert (parsed.node, [(each.code, each.message) for each in parsed.problems]) == (None, [(code, message)])


@pytest.mark.parametrize(
    ("dialect", "sql", "expected"),
    [
        ("teradata", "SELECT a, t.b PRECEDES PERIOD c AS d FROM t", "Select([a, f(t.b) as d] source=t)"),
        ("oracle", "SELECT a, " + "CASE WHEN b THEN " * 9000 + "1 AS d", "Select([a, _ as d])"),
        ("oracle", "SELECT a FROM t MODEL DIMENSION BY (a) MEASURES (b) RULES ()", "Select([a] source=t)"),
    ],
    ids=range(3),
)
def test_part_that_is_not_understood_spares_the_rest(dialect, sql, expected):
    parsed = Parsed(dialect, sql)
    assert render(parsed.node) == expected
    assert ([problem.code for problem in parsed.problems], parsed.statement.is_partial) == ([Code.UNANALYSED], True)
