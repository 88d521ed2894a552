import re

import pytest

from headwater.ide.hover import hover
from tests.support.indexes import ROOT, index_of

SCHEMA = "CREATE TABLE raw.t (a int, b int, c int);"


def formula(sql):
    """The paragraphs of the hover between its title and its tree."""
    index = index_of({"t.sql": SCHEMA, "q.sql": sql.replace("$0", "")})
    text = hover(index, ROOT + "q.sql", sql.index("$0"), lambda _: "").markdown
    return re.split("Comes from|It comes from|The value is picked", text)[0].strip().split("\n\n")[1:]


@pytest.mark.parametrize(
    ("inner", "outer", "whole"),
    [
        ("a - b", "sum(x)", "sum(t.a - t.b)"),
        ("a - b", "x * 2", "(t.a - t.b) * 2"),
        ("a - b", "x - 2", "t.a - t.b - 2"),
        ("a - b", "2 - s.x", "2 - (t.a - t.b)"),
        ("a - b", "2 + x", "2 + t.a - t.b"),
        ("a * b", "2 - x", "2 - t.a * t.b"),
        ("a * b", "2 * x", "2 * t.a * t.b"),
        ("a / b", "2 * x", "2 * (t.a / t.b)"),
        ("a * b", "2 / x", "2 / (t.a * t.b)"),
        ("-a", "-x", "-(-t.a)"),
        ("a + b", "x::text", "(t.a + t.b)::text"),
        ("a || b", "x.lower()", "(t.a || t.b).lower()"),
        ("a::int", "x * 2", "t.a::int * 2"),
        ("a + b", "x > 2", "t.a + t.b > 2"),
        ("a + b", "2 <> x", "2 <> t.a + t.b"),
        ("a + b", "'n' || x", "'n' || (t.a + t.b)"),
        ("a || b", "'n' || x", "'n' || t.a || t.b"),
        ("a > b", "x IS NULL", "(t.a > t.b) IS NULL"),
        ("a > 1 OR b > 1", "NOT x", "NOT (t.a > 1 OR t.b > 1)"),
        ("a > 1 OR b > 1", "CASE WHEN x THEN 1 END", "CASE WHEN t.a > 1 OR t.b > 1 THEN 1 END"),
        ("CASE WHEN a > 1 THEN b END", "x * 2", "CASE WHEN t.a > 1 THEN t.b END * 2"),
        ("(a + b)", "x * 2", "(t.a + t.b) * 2"),
        ("concat(\n  a, -- b\n  ' ( a ) '\n)", "upper(x)", "upper(concat(t.a, ' ( a ) '))"),
    ],
)
def test_brackets_only_where_needed(inner, outer, whole):
    sql = f"CREATE VIEW s AS SELECT {inner} AS x FROM raw.t; SELECT {outer} AS $0y FROM s"
    assert formula(sql) == [f"`{outer}`", f"In full `{whole}`"]


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        (
            "WITH s AS (SELECT a + b AS x FROM raw.t WHERE c = 1) SELECT x * 2 AS $0y FROM s WHERE x > 0",
            ["`x * 2`", "In full `(t.a + t.b) * 2` where `t.c = 1` and `t.a + t.b > 0`"],
        ),
        ("CREATE VIEW s AS SELECT * FROM raw.t WHERE c = 1; SELECT $0a FROM s", ["Only where `t.c = 1`"]),
        ("SELECT a + 1 AS $0y FROM raw.t", ["`a + 1`"]),
        (
            "SELECT a AS $0y FROM raw.t WHERE c = 1 UNION SELECT -b FROM raw.t WHERE c = 2",
            ["One of\n- `t.a` where `t.c = 1`\n- `-t.b` where `t.c = 2`"],
        ),
        (
            "WITH u AS (SELECT a FROM raw.t UNION ALL SELECT b + 1 FROM raw.t) SELECT sum(a) AS $0y FROM u",
            ["`sum(a)`", "`u.a` is one of\n- `t.a`\n- `t.b + 1`"],
        ),
        (
            "CREATE TABLE s (x int); INSERT INTO s SELECT a * b FROM raw.t; SELECT x + 1 AS $0y FROM s",
            ["`x + 1`", "In full `t.a * t.b + 1`"],
        ),
        ("UPDATE raw.t SET a = a + b; SELECT a * 2 AS $0y FROM raw.t", ["`a * 2`"]),
        ("SELECT p.a - q.a AS $0y FROM raw.t p, raw.t q", ["`p.a - q.a`"]),
        (
            "WITH s AS (SELECT (SELECT max(a) FROM raw.t) AS x, -b AS z FROM raw.t) SELECT x + z AS $0y FROM s",
            ["`x + z`", "In full `x + -t.b`"],
        ),
        ("SELECT k + 1 AS $0y FROM one, two", ["`k + 1`"]),
    ],
)
def test_what_is_told(sql, expected):
    assert formula(sql) == expected


def test_a_cycle_ends():
    sql = "WITH RECURSIVE r AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM r) SELECT n * 2 AS $0y FROM r"
    assert formula(sql) == ["`n * 2`", "`r.n` is one of\n- `1`\n- `n + 1`"]


def test_past_the_limit_the_steps_are_shown():
    ctes = ", ".join(f"s{n + 1} AS (SELECT a * a + {n} AS a FROM s{n})" for n in range(60))
    own, steps = formula(f"WITH s0 AS (SELECT a FROM raw.t), {ctes} SELECT a - 1 AS $0y FROM s60")
    assert own == "`a - 1`"
    assert steps.splitlines() == ["Steps", *(f"- s{n + 1}.a `a * a + {n}`" for n in range(59, 53, -1)), "- …"]


@pytest.mark.parametrize(
    ("assignment", "expected"),
    [("a -= b", "a - b"), ("a *= b + c", "a * (b + c)"), ("a += -- more\n abs(b - c)", "a + abs(b - c)")],
)
def test_compound_assignment_keeps_its_operator(assignment, expected):
    schema = "CREATE TABLE t (a int, b int, c int);"
    index = index_of({"t.sql": schema, "q.sql": f"UPDATE t SET {assignment}"}, "tsql")
    assert f"`{expected}`" in hover(index, ROOT + "t.sql", schema.index("a int"), lambda _: "").markdown
