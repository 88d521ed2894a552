import json
import sys
from functools import cache

import networkx
import pytest

from headwater import Analysis, InputError
from headwater.export.report import placed_diagnostics
from headwater.lineage.report import summary
from headwater.model.settings import Settings
from tests.support.indexes import index_of

CHAIN = """
CREATE TABLE raw.t (a int, b int, keep bool);
CREATE VIEW u AS WITH c AS (SELECT a + b AS s, a FROM raw.t WHERE keep) SELECT s, a FROM c;
CREATE VIEW v AS SELECT CASE WHEN a > 0 THEN s END AS x FROM u;
CREATE VIEW w AS SELECT SUM(x) AS y FROM v;
"""
STRUCTS = """
CREATE VIEW v AS SELECT STRUCT(x AS a, STRUCT(y AS c) AS b) AS s FROM t;
CREATE VIEW w AS SELECT s FROM v;
CREATE VIEW u AS SELECT s.b.c FROM w;
"""


@cache
def analysis(*texts):
    files = {f"{folder}/a.sql": text for folder, text in zip("xy", texts, strict=False)}
    index = index_of(files, "bigquery" if texts == (STRUCTS,) else "postgres")
    return Analysis(index, summary(index), placed_diagnostics(index), Settings())


def pairs(edges):
    return "; ".join(f"{edge.source} > {edge.target}" for edge in edges)


@pytest.mark.parametrize(
    ("walk", "name", "options", "expected"),
    [
        ("upstream", "v.x", {"direct": True}, "u.s > v.x; raw.t.a > u.s; raw.t.b > u.s"),
        ("upstream", "V.X", {"depth": 1}, "u.a > v.x; u.s > v.x"),
        ("upstream", "v.x", {"depth": 0}, ""),
        ("upstream", "u.a", {}, "raw.t.a > u.a; raw.t.keep > u (rows)"),
        ("upstream", "u.a", {"detail": "steps"}, "u/c.a > u.a; raw.t.a > u/c.a; raw.t.keep > u/c (rows)"),
        ("upstream", "v.x", {"detail": "flat", "direct": True}, "raw.t.a > v.x; raw.t.b > v.x"),
        ("upstream", "v", {"detail": "tables"}, "u > v; raw.t > u"),
        ("upstream", "t.a", {"detail": "flat"}, ""),
        ("downstream", "t.b", {}, "raw.t.b > u.s; u.s > v.x; v.x > w.y"),
        ("downstream", "t.keep", {}, "raw.t.keep > u (rows); u.a > v.x; u.s > v.x; v.x > w.y"),
        ("downstream", "t.keep", {"direct": True}, ""),
        ("downstream", "t.keep", {"detail": "flat"}, "raw.t.keep > w (rows)"),
        ("downstream", "u.s", {"detail": "flat"}, "u.s > w.y"),
        ("downstream", "u", {"detail": "flat"}, "u.s > w.y; u.a > w.y"),
        ("downstream", "v", {}, "v.x > w.y"),
        ("neighbourhood", "v.x", {"depth": 1, "direct": True}, "u.s > v.x; v.x > w.y"),
        ("neighbourhood", "u/c.a", {"detail": "steps", "depth": 1, "direct": True}, "raw.t.a > u/c.a; u/c.a > u.a"),
    ],
)
def test_walks(walk, name, options, expected):
    assert pairs(getattr(analysis(CHAIN), walk)(name, **options)) == expected


def test_flat_lineage_goes_through_a_view_that_is_only_counted():
    result = analysis("CREATE VIEW u AS SELECT 1 AS one FROM s, t WHERE t.ok; CREATE VIEW n AS SELECT COUNT(*) FROM u")
    assert pairs(result.edges("flat")) == "t.ok > n (rows); s (rows) > n (rows)"
    assert pairs(result.downstream("u", detail="flat")) == "u (rows) > n (rows)"


def test_a_field_has_only_its_own_sources():
    result = analysis(STRUCTS)
    assert pairs(result.upstream("u.c")) == "w.s.b.c > u.c; v.s.b.c > w.s.b.c; t.y > v.s.b.c"
    assert pairs(result.downstream("t.x")) == "t.x > v.s.a; v.s.a > w.s.a"
    base, *_ = json.loads(result.export("json", column="u.c"))["relations"]
    assert [column["name"] for column in base["columns"]] == ["y"]


def test_walks_end_in_cycles_and_do_not_enumerate_paths():
    views = (f"CREATE VIEW v{n + 1} AS SELECT a + b AS a, a - b AS b FROM v{n};" for n in range(50))
    result = analysis("CREATE TABLE v0 (a int, b int); INSERT INTO v0 SELECT a, b FROM v50;" + "".join(views))
    assert len(result.neighbourhood("v9.a")) == len(result.edges()) == 202
    assert repr(result.edges()).endswith("\n… and 142 more")
    assert len(str(result.edges()).splitlines()) == 202


def test_relations_of_one_name_stay_apart():
    result = analysis("CREATE VIEW v AS SELECT a FROM one.t", "CREATE VIEW v AS SELECT a FROM two.t")
    assert pairs(result.upstream("v.a")) == "one.t.a > v@x/a.sql.a; two.t.a > v@y/a.sql.a"
    assert pairs(result.upstream("v@y/a.sql.a", detail="flat")) == "two.t.a > v@y/a.sql.a"
    with pytest.raises(InputError, match=r"may mean one\.t\.a, two\.t\.a"):
        result.downstream("t.a")


def test_relations_and_columns():
    result = analysis(CHAIN)
    assert repr(result.relations("steps")[:2]) == "[table raw.t (a, b, keep), cte u/c (s, a)]"
    assert repr(result.columns("t")) == "raw.t.a int\nraw.t.b int\nraw.t.keep bool"


def test_dependents():
    first, *rest = analysis(CHAIN).dependents("v.x")
    assert (first.consequence, first.name, first.when) == ("breaks", "w", ("drop", "rename"))
    assert (first.file, first.line, first.column) == ("x/a.sql", 5, 29)
    assert repr(rest) == "[values: w.y (x/a.sql:5)]"


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (lambda result: result.upstream("t.kepp"), 'did you mean "t.keep"'),
        (lambda result: result.dependents("t.kepp"), 'did you mean "t.keep"'),
        (lambda result: result.columns("raw.tt"), 'unknown relation "raw.tt"; did you mean "raw.t"'),
        (lambda result: result.edges("step"), 'unknown detail "step"; did you mean "steps"'),
        (lambda result: result.export("xml"), "choose from csv, dot"),
        (lambda result: result.export("openlineage", column="v.x"), "one column"),
        (lambda result: result.export("csv", namespace="n"), "only the format openlineage"),
        (lambda result: result.export("csv", column="v.x", detail="tables"), "no columns"),
        (lambda result: result.upstream("v.x", depth=-1), "negative"),
    ],
)
def test_a_wrong_question_is_explained(question, message):
    with pytest.raises(ValueError, match=message):
        question(analysis(CHAIN))


def test_changing_an_answer_changes_no_other():
    result = analysis(CHAIN)
    result.edges().clear()
    assert len(result.edges()) == len(result.to_rows()) == 7


def test_networkx():
    graph = analysis(CHAIN).to_networkx()
    assert networkx.ancestors(graph, "v.x") == {"u.a", "u.s", "raw.t.a", "raw.t.b"}
    assert graph.nodes["u (rows)"] == {"relation": "u", "column": ""}
    assert graph.edges["u.a", "v.x", 0]["subtype"] == "conditional"
    assert list(networkx.topological_sort(analysis(CHAIN).to_networkx("tables"))) == ["raw.t", "u", "v", "w"]


def test_a_missing_extra_gives_its_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "networkx", None)
    with pytest.raises(ImportError, match=r"pip install .*\[networkx]"):
        analysis(CHAIN).to_networkx()
