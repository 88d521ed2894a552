"""Text that is huge, deep or not understood."""

import pytest

from headwater.dialects.table import DIALECTS
from headwater.model.problems import Code
from headwater.syntax.brackets import MAX_DEPTH
from headwater.syntax.queries import Lowering, Unparsable
from tests.support.ir_text import render


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_reads_standard_sql(dialect):
    query = Lowering(dialect).query("SELECT a + 1 AS b FROM t WHERE c = 'x'", 0)
    assert render(query) == "Select([f(a) as b] source=t where=[f(c)])"


def test_long_chains_need_no_recursion():
    lowering = Lowering("postgres")
    assert len(lowering.expression(" + ".join(["a"] * 5000), 0).value.operands) == 5000
    assert len(lowering.query(" UNION ".join(["SELECT a"] * 2000), 0).branches) == 1999
    assert len(lowering.query("SELECT FROM t" + " JOIN u" * 500, 0).source.joins) == 500


def test_rows_after_the_literal_ones_keep_their_place():
    sql = "INSERT INTO t VALUES " + "(1, 'a''), (', NULL), " * 10_000 + "(x, 2, 3) RETURNING y"
    insert = Lowering("postgres").query(sql, 0)
    assert render(insert) == "Insert(t Values([[_, _, _], [x, _, _]]) returning=Returning([y]))"
    assert insert.returning.items[0].start == len(sql) - 1


@pytest.mark.parametrize(
    ("dialect", "sql", "code", "message"),
    [
        ("postgres", "SELECT " + "(" * 9000, Code.UNANALYSED, f"the SQL is nested more than {MAX_DEPTH} levels deep"),
        ("postgres", "WITH a AS (SELECT 1) " * 2000, Code.UNANALYSED, "the SQL is nested too deeply"),
        ("postgres", "", Code.UNANALYSED, "there is no SQL to read"),
        ("postgres", "SELECT 'a", Code.SYNTAX, "this quote is never closed"),
        ("postgres", "INSERT INTO", Code.SYNTAX, 'a table must follow "INTO"'),
        ("mysql", "SELECT 'a\\'", Code.UNANALYSED, "a string or a comment here could not be read"),
    ],
    ids=range(6),
)
def test_unparsable(dialect, sql, code, message):
    with pytest.raises(Unparsable) as raised:
        Lowering(dialect).query(sql, 0)
    assert (raised.value.problem.code, raised.value.problem.message) == (code, message)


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
    lowering = Lowering(dialect)
    assert render(lowering.query(sql, 0)) == expected
    assert ([problem.code for problem in lowering.problems], bool(lowering.gaps)) == ([Code.UNANALYSED], True)
