"""The shape of trees that sqlglot cannot judge, and the spans of their nodes."""

import pytest

from headwater.model.problems import Code
from headwater.model.trees import walk
from tests.support.parsing import Parsed, parse_item
from tests.support.trees import bracketed


@pytest.mark.parametrize(
    ("dialect", "sql", "expected"),
    [
        ("postgres", "a || b + 1 = c", "(= (|| a (+ b _)) c)"),
        ("postgres", "a <-> b <@ c", "(<@ (<-> a b) c)"),
        ("postgres", "a*-b", "(* a (- b))"),
        ("postgres", "-a::int[]", "(- (CAST a INT[]))"),
        ("postgres", "a = b IS NOT NULL", "(IS NOT NULL (= a b))"),
        ("postgres", "a NOT BETWEEN b AND c AND d", "(AND (NOT BETWEEN a b c) d)"),
        ("postgres", "a - b AT TIME ZONE c", "(- a (AT TIME ZONE b c))"),
        ("postgres", "a OPERATOR(s.+) b", "(OPERATOR a b)"),
        ("postgres", "a IS JSON OBJECT WITH UNIQUE KEYS OR b", "(OR (IS JSON OBJECT a) b)"),
        ("postgres", "a[b][1:]", "(AT (AT a b) (: _))"),
        ("postgres", "sum(a ORDER BY b) FILTER (WHERE c)", "(SUM a (ORDER b) (FILTER c))"),
        ("postgres", "position(a IN b)", "(POSITION a b)"),
        ("bigquery", "sum(a WHERE b)", "(SUM a (FILTER b))"),
        ("duckdb", "a[1].upper()", "(UPPER (AT a _))"),
        ("mysql", "a DIV 2 XOR 14_30", "(XOR (DIV a _) 14_30)"),
        ("tsql", "CONVERT(date, a, 112)", "(CAST a DATE)"),
    ],
)
def test_shape(dialect, sql, expected):
    parsed = Parsed(dialect, sql, is_expression=True)
    assert (bracketed(parsed.node.value), parsed.problems) == (expected, [])


def test_each_node_spans_its_text():
    sql = "(a + 1) * f(-b)::int IS NULL"
    nodes = (node for node in walk(parse_item("postgres", sql).value) if hasattr(node, "start"))
    expected = [sql, "(a + 1) * f(-b)::int", "a + 1", "1", "f(-b)::int", "f(-b)", "-b"]
    assert [sql[node.start : node.end] for node in nodes] == expected


def test_sqlglot_finds_the_columns_of_what_our_grammar_does_not_know():
    parsed = Parsed("teradata", "SELECT 1 FROM t WHERE a NE b")
    assert [problem.code for problem in parsed.problems] == [Code.UNANALYSED]
    assert bracketed(parsed.node.where[0].value) == "(? a b)"
