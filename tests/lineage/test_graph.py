"""What `dependents` and the reported lineage both learn from the one graph."""

import pytest

from headwater import Analysis
from headwater.lineage.report import summary
from headwater.model.settings import Settings
from tests.support.indexes import index_of


def analysis(sql, dialect):
    index = index_of({"a.sql": sql}, dialect)
    return Analysis(index, summary(index), [], Settings())


@pytest.mark.parametrize(
    ("dialect", "sql", "expected"),
    [
        ("tsql", "DECLARE @n int; SELECT @n = COUNT(*) FROM t; INSERT INTO u (n) VALUES (@n);", {"u"}),
        ("postgres", "WITH d AS (DELETE FROM t RETURNING 1) INSERT INTO u (n) SELECT count(*) FROM d", {"u"}),
        ("postgres", "WITH d AS (DELETE FROM u RETURNING a) INSERT INTO t (a) SELECT a FROM d", set()),
        ("hive", "FROM s INSERT INTO t SELECT a INSERT INTO u SELECT b", set()),
        ("postgres", "CREATE TABLE u (a int REFERENCES t, b int GENERATED ALWAYS AS (a + 1) STORED); TABLE t", {"a"}),
    ],
)
def test_whose_rows_depend_on_a_table(dialect, sql, expected):
    result = analysis(sql, dialect)
    assert {edge.target_relation for edge in result.downstream("t", detail="tables")} == expected
    assert {each.name for each in result.dependents("t") if each.consequence == "rows"} == expected


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("CREATE VIEW v AS SELECT a FROM t; CREATE TABLE u AS SELECT a + 1 AS b FROM v; DROP VIEW v", ["u.b"]),
        ("CREATE TABLE u AS SELECT a AS k, a AS x FROM t; ALTER TABLE u DROP x; ALTER TABLE u ADD x int", ["u.k"]),
    ],
)
def test_values_pass_through_what_is_dropped_and_do_not_end_there(sql, expected):
    result = analysis(f"CREATE TABLE t (a int); {sql}", "postgres")
    assert [each.name for each in result.dependents("t.a") if each.consequence == "values"] == expected


def test_dependents_do_not_depend_on_the_order_of_loading():
    files = [(f"{name}.sql", "CREATE TEMP TABLE t (a int); INSERT INTO u (a) SELECT a FROM t") for name in "xy"]
    indexes = [index_of(dict(order)) for order in (files, files[::-1])]
    first, second = (Analysis(index, summary(index), [], Settings()).dependents("t.a") for index in indexes)
    assert first == second
    assert [each.file for each in first if each.consequence == "values"] == ["x.sql"]
