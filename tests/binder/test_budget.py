"""Small statements that would take the binder for ever end in one warning, and large honest ones do not."""

import pytest

from headwater.diagnostics.collect import diagnostics
from headwater.export.report import lineage
from tests.support.indexes import ROOT, index_of


def listed(template, count, separator=", "):
    return separator.join(template.format(n=n, before=n - 1) for n in range(1, count + 1))


def chain(step, count):
    steps = listed("c{n} AS (" + step + " FROM c{before})", count)
    return f"WITH c0 AS (SELECT * FROM t), {steps} SELECT * FROM c{count}"


def nested_recursion(depth):
    query = "SELECT a, b FROM t"
    for n in range(depth):
        query = f"WITH RECURSIVE r{n} AS (SELECT a, b FROM ({query}) s UNION SELECT b, a FROM r{n}) SELECT * FROM r{n}"
    return query


def view_of(query):
    wide = f"CREATE TABLE wide ({listed('w{n} int', 2000)}); CREATE TABLE long ({'a' * 60}b int, c int);"
    files = {"t.sql": "CREATE TABLE t (a int, b int);" + wide, "v.sql": f"CREATE VIEW v AS {query};"}
    index = index_of(files | {"w.sql": "SELECT a FROM v; SELECT oops FROM t;"}, "duckdb")
    assert [each.message for each in diagnostics(index, ROOT + "w.sql")][-1] == 'table "t" has no column "oops"'
    result, codes = lineage(index), [each.code for each in diagnostics(index, ROOT + "v.sql")]
    assert result.summary.unanalysed == codes.count("unanalysed")
    view = next(relation for relation in result.relations if relation.name == "v")
    return [column.name for column in view.columns], codes


EXPLOSIONS = {
    "doubled stars": chain("SELECT *, *", 60),
    "doubled structs": chain("SELECT {{'x': a, 'y': a}} AS a", 60),
    "doubled rows": chain("SELECT c{before} AS a, c{before} AS b", 60),
    "doubled aliases": "SELECT a AS s0, " + listed("{{'x': s{before}, 'y': s{before}}} AS s{n}", 60) + " FROM t",
    "deep structs": chain("SELECT {{'x': a}} AS a", 60),
    "doubled paths": chain("SELECT a.x AS a FROM c{before} UNION ALL SELECT a.y", 60),
    "nested recursion": nested_recursion(20),
    "doubled windows": "SELECT 1 FROM t WINDOW w0 AS (), "
    + listed("w{n} AS (ORDER BY sum(a) OVER w{before}, sum(b) OVER w{before})", 60),
    "squared joins": "SELECT 1 FROM wide " + listed("JOIN wide AS j{n} USING (w1)", 200, " "),
    "squared edges": f"SELECT {listed('w{n}', 2000, ' + ')} AS s, {listed('s + {n}', 2000)} FROM wide",
}


@pytest.mark.parametrize("name", EXPLOSIONS)
def test_a_statement_that_explodes_gets_one_warning(name):
    assert view_of(EXPLOSIONS[name])[1] == ["unanalysed"]


@pytest.mark.parametrize("value", ["[a]", "MAP([a], [a])"])
def test_a_type_stops_growing_along_a_chain_of_views(value):
    views = listed("CREATE VIEW v{n} AS SELECT " + value + " AS a FROM v{before};", 45, " ")
    result = lineage(index_of({"v.sql": "CREATE TABLE v0 (a int);" + views}, "duckdb"))
    types = {relation.name: relation.columns[0].type for relation in result.relations}
    assert "INTEGER" in types["v5"]
    assert ("INTEGER" in (types["v45"] or ""), result.summary.unanalysed) == (False, 0)


def test_each_of_many_mistakes_in_a_wide_table_is_reported():
    assert view_of(f"SELECT {listed('ww{n}', 2000)} FROM wide")[1] == ["unknown-column"] * 2000


@pytest.mark.parametrize(
    "query",
    [
        pytest.param(chain("SELECT *", 3000), id="chain"),
        pytest.param(nested_recursion(3), id="recursion"),
        pytest.param(listed("SELECT * FROM t", 2000, " UNION "), id="union"),
    ],
)
def test_a_large_statement_is_analysed(query):
    assert view_of(query) == (["a", "b"], [])


@pytest.mark.parametrize(
    "pattern", ["(a+)+$", "(a|aa)*$", "a*" * 30 + "$", "a?" * 50 + "a" * 50 + "$", "a{9999999999}"]
)
def test_a_pattern_that_would_backtrack_keeps_every_column(pattern):
    assert view_of(f"SELECT COLUMNS('{pattern}') FROM long") == (["a" * 60 + "b", "c"], [])


@pytest.mark.parametrize("pattern", ["^c$", ".*c.*", r"^(c|d|e)(_\d+)?$", "(c)+", "[(+c]+"])
def test_an_ordinary_pattern_is_matched(pattern):
    assert view_of(f"SELECT COLUMNS('{pattern}') FROM long") == (["c"], [])
