import re

import pytest

from headwater.model.settings import Rewrite
from headwater.templating.render import RenderOptions, needs_rendering, render

SETTINGS = {"db": "sales", "region": "north", "params": {"table": "orders"}, "keys": ["a", "b"]}


def check(text, expected, **options):
    options = RenderOptions(**options)
    rendered = render(text, options)
    assert rendered.sql.splitlines()[-1] == expected
    assert not rendered.problems
    assert needs_rendering(text, options) or rendered.sql == text


def source_of(word, text, **options):
    rendered = render(text, RenderOptions(**options))
    start = rendered.sql.rindex(word)
    return slice(*rendered.source_map.to_source(start, start + len(word)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("FROM ${db}.t, [$(DB)].t, {db}.t, '${db}'", "FROM sales.t, [sales].t, sales.t, 'sales'"),
        ("SELECT ${keys} FROM ${params.table}", "SELECT a, b FROM orders"),
        (
            "FROM :db.t JOIN %(db)s WHERE r IN (:region, %(region)s)",
            "FROM sales.t JOIN sales WHERE r IN (:region, %(region)s)",
        ),
        (
            "SELECT x::db, doc:db.y, ':db.t', a &db, ${day} -- ${db}",
            "SELECT x::db, doc:db.y, ':db.t', a &db, ${day} -- ${db}",
        ),
    ],
)
def test_values_from_settings(text, expected):
    check(text, expected, variables=SETTINGS, dialect="postgres")


@pytest.mark.parametrize(
    ("dialect", "text", "expected"),
    [
        ("hive", "SET hivevar:db=raw;\nSET t=${db}.hits;\nFROM ${hiveconf:t}", "FROM raw.hits"),
        ("hive", "UPDATE t\nSET a = b;\nSELECT ${a}", "SELECT ${a}"),
        ("hive", "-- SET hivevar:a=b;\nSELECT ${a}", "SELECT ${a}"),
        ("hive", "SELECT ${a}; SET hivevar:a=1; SELECT ${a}", "SELECT ${a}; SET hivevar:a=1; SELECT 1"),
        ("oracle", "DEFINE owner = 'hr'\r\nFROM &owner..staff, &&OWNER..x, &other", "FROM hr.staff, hr.x, &other"),
        ("oracle", "DEFINE t = a\nUNDEFINE t\nFROM &t", "FROM &t"),
        ("tsql", ':setvar Db "my db"\nFROM [$(db)].dbo.t', "FROM [my db].dbo.t"),
        (
            "postgres",
            "\\set s raw\n\\set t :s '.hits'\nSELECT :'s', :\"s\" FROM :t",
            "SELECT :'s', \"raw\" FROM raw.hits",
        ),
        ("postgres", "\\set day `date`\nSELECT :day", "SELECT :day"),
    ],
)
def test_values_from_the_script(dialect, text, expected):
    check(text, expected, dialect=dialect)


def test_the_script_wins_over_the_settings():
    check(":setvar db own\nFROM $(db).t", "FROM own.t", variables=SETTINGS)


def test_definitions_that_double_each_other_stay_small():
    text = "SET hivevar:a=xx;\n" + "SET hivevar:a=${a}${a};\n" * 60 + "SELECT 1"
    assert len(render(text, RenderOptions("hive")).sql) < 100_000


@pytest.mark.parametrize("replacement", [r"\2 \1", r"\g<first>\n\\1", r"\g<0>\101", "", r"<\3>"])
def test_a_rewrite_gives_what_re_gives(replacement):
    pattern, text = r"(?P<first>\w+):(\w+)(!)?", "a:b, c:d! e"
    rendered = render(text, RenderOptions(rewrites=(Rewrite(pattern, replacement),)))
    assert rendered.sql == re.sub(pattern, replacement, text)


def test_positions_survive_several_steps():
    text = "DROP ME\nmart.daily:WRITE: SELECT amount FROM ${db}.t"
    rewrites = (Rewrite("DROP ME\n", ""), Rewrite(r"([\w.]+):WRITE:", r"CREATE TABLE \1 AS"))
    for word, written in [
        ("daily", "daily"),
        ("amount", "amount"),
        ("sales", "${db}"),
        ("CREATE", "mart.daily:WRITE:"),
    ]:
        assert text[source_of(word, text, rewrites=rewrites, variables=SETTINGS)] == written


@pytest.mark.parametrize("rule", [Rewrite("(", ""), Rewrite("S", r"\2"), Rewrite("S", r"\g<none>")])
def test_a_bad_rewrite_is_skipped_with_a_warning(rule):
    rendered = render("SELECT 1", RenderOptions(rewrites=(rule,)))
    assert rendered.sql == "SELECT 1"
    assert [problem.severity for problem in rendered.problems] == ["warning"]
