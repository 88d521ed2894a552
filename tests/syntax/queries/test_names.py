"""Spans, keys, implied names, and the names that a statement is noted to use."""

import pytest

from headwater.model.names import Name
from headwater.model.queries import Condition, Item
from tests.support.ir_text import render, walk
from tests.support.parsing import Parsed, parse_item, parse_query


def nodes(dialect, sql, kind):
    return [node for node in walk(parse_query(dialect, sql)) if isinstance(node, kind)]


@pytest.mark.parametrize(
    ("kind", "sql", "expected"),
    [
        (Item, "SELECT (a) x, NULL, CAST(b AS int) AS y, -1 /* c */ FROM t", ["(a)", "NULL", "CAST(b AS int)", "-1"]),
        (Item, "SELECT '🎵', é + 1 AS x", ["'🎵'", "é + 1"]),
        (Item, "UPDATE t SET a = (b + 1), c = DEFAULT", ["(b + 1)", "DEFAULT"]),
        (Condition, "SELECT FROM t JOIN u ON true WHERE (a) IS NULL HAVING NOT b", ["true", "(a) IS NULL", "NOT b"]),
    ],
)
def test_span_is_the_whole_expression(kind, sql, expected):
    assert [sql[node.start : node.end] for node in nodes("postgres", sql, kind)] == expected


@pytest.mark.parametrize(
    ("dialect", "table", "expected"),
    [
        ("postgres", 'Sales."Big ""T"""', [("Sales", "sales"), ('"Big ""T"""', 'Big "T"')]),
        ("snowflake", '"DB".s', [('"DB"', "db"), ("s", "s")]),
        ("tsql", "[My Db]..#T", [("[My Db]", "my db"), ("", "dbo"), ("#T", "#t")]),
        ("bigquery", "`p-1.D.t`", [("`p-1", "p-1"), ("D", "d"), ("t`", "t")]),
        ("bigquery", "my-proj-12.d.t_*", [("my-proj-12", "my-proj-12"), ("d", "d"), ("t_*", "t_*")]),
        ("bigquery", "`${a.b}.t`", [("`${a.b}", "${a.b}"), ("t`", "t")]),
        ("hive", "${env}_s.t_${a.b}", [("${env}_s", "${env}_s"), ("t_${a.b}", "t_${a.b}")]),
    ],
)
def test_each_part_of_a_name_has_its_span_and_key(dialect, table, expected):
    sql = f"SELECT 1 FROM {table}"
    assert [(sql[name.start : name.end], name.key) for name in nodes(dialect, sql, Name)] == expected


@pytest.mark.parametrize(
    ("dialect", "expression", "expected"),
    [
        ("postgres", "a", ""),
        ("postgres", "a + 1", ""),
        ("postgres", "MAX(a) OVER ()", "max"),
        ("postgres", "s.Mine(a)::text", "mine"),
        ("postgres", "CAST(t.a AS text)", "a"),
        ("postgres", "(a + 1)::integer", "int4"),
        ("postgres", "date '2024-01-01'", "date"),
        ("postgres", "interval '1 day'", "interval"),
        ("postgres", "CASE WHEN a THEN b END", "case"),
        ("postgres", "CASE WHEN a THEN b ELSE c END", "c"),
        ("postgres", "a[1]", "a"),
        ("postgres", "ARRAY[a]", "array"),
        ("postgres", "trim(LEADING FROM a)", "ltrim"),
        ("postgres", "a AT TIME ZONE 'UTC'", "timezone"),
        ("postgres", "EXISTS (SELECT 1)", "exists"),
        ("postgres", "(SELECT max(a) FROM t)", "max"),
        ("mysql", "a  + 1", "a  + 1"),
        ("mysql", "'text'", "text"),
        ("snowflake", "sum(a + 1)", "SUM(A + 1)"),
        ("oracle", "sum(a + 1)", "SUM(A+1)"),
        ("duckdb", "count(*)", "count_star()"),
        ("duckdb", "max(COLUMNS(*))", ""),
        ("spark", "CAST(a AS int)", "a"),
        ("databricks", "raw:owner.name", "name"),
        ("bigquery", "sum(a)", ""),
    ],
)
def test_implied_name(dialect, expression, expected):
    assert parse_item(dialect, expression).implied_name == expected


@pytest.mark.parametrize(
    ("dialect", "sql", "tables", "targets", "functions"),
    [
        ("postgres", "WITH c AS (TABLE a) SELECT lower(f(x)) FROM c, s.g(1), b", "a b", "", "f s.g"),
        ("postgres", "WITH t AS (TABLE u) INSERT INTO t TABLE t", "t u", "t", ""),
        ("tsql", "UPDATE x SET a = 1 OUTPUT inserted.a INTO log FROM dbo.t x", "dbo.t log", "dbo.t log", ""),
        ("mysql", "UPDATE t JOIN u x SET x.a = t.a", "t u", "u", ""),
        ("mysql", "DELETE x, u FROM t x JOIN u", "t u", "t u", ""),
        ("oracle", "SELECT 1 FROM dual d, t", "t", "", ""),
    ],
)
def test_names_that_are_used(dialect, sql, tables, targets, functions):
    statement = Parsed(dialect, sql).statement
    found = [
        " ".join(sorted({name.text for name in names}))
        for names in (statement.tables, statement.targets, statement.functions)
    ]
    assert found == [tables, targets, functions]


@pytest.mark.parametrize(("colon_variables", "expected"), [(True, "f(var(x), var(NEW.y))"), (False, "_")])
def test_colon_starts_a_variable_only_in_a_routine(colon_variables, expected):
    assert render(Parsed("oracle", ":x + :NEW.y", is_expression=True, is_procedural=colon_variables).node) == expected
