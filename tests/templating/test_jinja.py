"""Jinja outside dbt: values, unknown conditions, positions, budgets and the sandbox."""

import subprocess
import sys

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from headwater.base.source_map import Origin
from headwater.model.settings import Rewrite
from headwater.templating.render import RenderOptions, needs_rendering, render


def rendered_of(text, **variables):
    return render(text, RenderOptions("postgres", variables))


def sql_of(text, **variables):
    return " ".join(rendered_of(text, **variables).sql.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("FROM {{ region }}.{{ params.table }}", "FROM north.orders"),
        ("FROM {{ params.other }}.t_{{ ds_nodash }}", "FROM ${params.other}.t_${ds_nodash}"),
        ("WHERE r = '{{ region }}'", "WHERE r = 'north'"),
        ("{% for c in ['a', 'b'] %}{{ c }}{{ ',' if not loop.last }}{% endfor %}", "a,b"),
        ("{% macro twice(x) %}{{ x }} * 2{% endmacro %}SELECT {{ twice('a') }}", "SELECT a * 2"),
        ("LIMIT {{ most | default(10) }}", "LIMIT 10"),
        ("SELECT {{ helpers.columns('t') }}", "SELECT ${?helpers.columns} -- t"),
        ("{% import 'x.j2' as x %}{% include 'y.sql' %} {{ x.f() }}", "${?include} ${?x.f}"),
        ("{% call wrapped() %}a{% endcall %} b", "${?wrapped} b"),
        ("{% raw %}{{ kept }}{% endraw %} {{ region }}", "{{ kept }} north"),
        ("{{ 'raw_' + name ~ '_v1' }} {{ ', '.join(['a', name]) }} {{ region }}", "raw_${name}_v1 a, ${name} north"),
        ("{{ config(tags=['a']) }} FROM {{ ref('a') }}, {{ source('raw', 'b') }}", "FROM a, raw.b"),
    ],
)
def test_values(text, expected):
    assert sql_of(text, region="north", params={"table": "orders"}) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{% if full %}a{% else %}b{% endif %}", "a ; b"),
        ("{% if x == 1 %}a{% elif x == 2 %}b{% else %}c{% endif %}", "c ; a ; b"),
        ("{% if x %}a{% endif %} {% if not x %}b{% endif %}", "a ; b"),
        ("{% if x == 1 %}a{% endif %} {% if x == 2 %}b{% endif %} z", "z ; a z ; b z"),
        ("{% if x %}a{% else %}{% if y %}b{% else %}c{% endif %}{% endif %}", "a ; b ; c"),
        ("{% if x in ('p', 'q') %}a{% else %}b{% endif %}", "b ; a"),
        ("{% if x is none %}a{% else %}b{% endif %}", "b ; a"),
        ("{% if x %}{% set unused = 1 %}{% endif %}a", "a"),
    ],
)
def test_each_side_of_an_unknown_condition_is_rendered(text, expected):
    assert sql_of(text) == expected


def test_equal_expressions_and_only_those_give_equal_names():
    names = sql_of("{{ macros.ds_add(ds, 1) }} {{ macros.ds_add(ds,1) }} {{ macros.ds_add(ds, -1) }}").split()
    assert names[0] == names[1] != names[2]
    assert names[0].startswith("${macros.ds_add")


def test_a_loop_over_something_unknown_runs_once_and_says_so():
    rendered = rendered_of("SELECT id{% for name, type in columns.items() %}, total{% endfor %}")
    assert rendered.sql == "SELECT id, total"
    assert rendered.renderings[0].is_partial
    assert [problem.severity for problem in rendered.problems] == ["information"]


@pytest.mark.parametrize(
    "text",
    [
        "SELECT '{{1,2},{3,4}}', '{{\"a\",\"b\"}}', '{{a,b},{c,d}}' WHERE s LIKE '{%' OR s LIKE '%{#%'",
        "INSERT INTO mail VALUES ('Dear {{ name }}, {% if paid %}it''s paid{% endif %}')",
        "-- {{ note }}\nSELECT 1 /* {% if x %} */",
        "COPY t FROM stdin;\n1\t{{a,b},{c,d}}\t{{a},{b}}\n\\.",
    ],
)
def test_braces_in_plain_sql_are_not_jinja(text):
    assert not needs_rendering(text, RenderOptions("postgres"))


def test_quotes_inside_a_tag_do_not_end_the_string_around_it():
    assert sql_of("SELECT '{{ ds.replace('-', '') }}'").count("'") == 2


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("word", "written", "origin"),
    [
        ("amout", "amout", Origin.COPIED),
        ("cents", "cents", Origin.ARGUMENT),
        ("round", "{{ units('cents') }}", Origin.GENERATED),
        ("b_total", "{{ m }}_total", Origin.GENERATED),
        ("status", "status", Origin.COPIED),
    ],
)
def test_positions(word, written, origin, line_end):
    text = """{% macro units(c) %}round({{ c }}){% endmacro %}{% set paid %} status = 'paid' {% endset %}
        SELECT {%- for m in ['a', 'b'] %} 1 AS {{ m }}_total,
        {%- endfor %} {{ units('cents') }}, {# größer 😀 #} amout WHERE {{ paid }}""".replace("\n", line_end)
    rendered = rendered_of(text)
    span = (start := rendered.sql.index(word)), start + len(word)
    assert text[slice(*rendered.source_map.to_source(*span))] == written
    assert rendered.source_map.origin(*span) is origin


def test_positions_pass_through_rewrites_and_placeholders():
    text = "SKIP SELECT {{ b + }} ${a}, amout"
    rendered = render(text, RenderOptions("hive", {"a": "long_name"}, (Rewrite("SKIP ", ""),)))
    start = rendered.sql.index("amout")
    assert text[slice(*rendered.source_map.to_source(start, start + 5))] == "amout"
    assert [text[problem.start : problem.end] for problem in rendered.problems] == ["{{ b + }}"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SELECT {{ a( }} x FROM {{ t }}", "SELECT x FROM ${t}"),
        ("SELECT x FROM {{ t }} {% if a %} WHERE y", "SELECT x FROM ${t} WHERE y"),
        ("SELECT {{ a\nFROM {{ t }}", "SELECT FROM ${t}"),
        ("SELECT {{ t }} {% endfor %}{% nonsense %} x", "SELECT ${t} x"),
        ("SELECT {{ t }} {% break %} x", "SELECT ${t} x"),
    ],
)
def test_a_broken_tag_costs_only_itself(text, expected):
    rendered = rendered_of(text)
    assert " ".join(rendered.sql.split()) == expected
    assert [problem.severity for problem in rendered.problems] == ["warning"]
    assert rendered.renderings[0].is_partial


DOUBLING = "{%% set n = namespace(v=%s) %%}{%% for i in range(99) %%}{%% set n.v = %s %%}{%% endfor %%}{{ n.v }}"


@pytest.mark.parametrize(
    "text",
    [
        "{% set a = [1] %}{% for x in a %}{% do a.append(x) %}{% endfor %}",
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
        "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}",
        "{% macro f(n) %}{% if n %}{{ f(n - 1) }}{{ f(n - 1) }}" + "x" * 999 + "{% endif %}{% endmacro %}{{ f(50) }}",
        "{% for a in range(99999) %}" + "x" * 9999 + "{% endfor %}",
        "{{ 'x' * 99999999999 }}",
        "{{ (9 ** 999999999) }}",
        "{{ 'x'.ljust(99999999999) }}",
        "{{ 'x' | center(99999999999) }}",
        "{{ '%99999999999s' % 'x' }}",
        "{{ '{:99999999999}'.format('x') }}",
        "{% set s = 'x' * 999999 %}{{ s.replace('x', s) }}",
        "{% set s = 'x' * 999999 %}{{ s | join(s) }}",
        DOUBLING % ("'x'", "n.v ~ n.v"),
        DOUBLING % ("[1]", "n.v + n.v"),
        DOUBLING % ("[1]", "[n.v, n.v]"),
        DOUBLING % ("9", "n.v * n.v"),
        "{% set a = [1] %}{% for i in range(99) %}{% do a.extend(a) %}{% endfor %}",
        "{{ a }}{{ " + "(" * 5000 + "1" + ")" * 5000 + " }}",
    ],
    ids=lambda text: text[:70],
)
def test_a_budget_stops_a_runaway_template(text):
    rendered = rendered_of(text)
    assert rendered.sql == ""
    assert [(problem.code, problem.severity) for problem in rendered.problems] == [("unanalysed", "warning")]


@pytest.mark.parametrize(
    "expression",
    [
        "a.__class__",
        "a._label.__class__",
        "(a ~ '').__class__.__mro__",
        "range.__globals__",
        "cycler.__init__.__globals__",
        "('{0.__class__}').format('')",
        "('' | attr('__class__'))",
        "self._TemplateReference__context",
    ],
)
def test_python_objects_are_out_of_reach(expression):
    assert "<" not in sql_of(f"{{{{ {expression} }}}}")


_BITS = ["{{", "}}", "{%", "%}", "{#", "#}", "-", " ", "\r\n", "'", "a", "f(", ")", "[", "]", "|", "~", "1", "é", "."]
_TAGS = ["{% if a %}", "{% else %}", "{% endif %}", "{% for a in b %}", "{% endfor %}", "{% set s %}", "{% endset %}"]
_TAGS += ["{{ a }}", "{{ f('a') }}", "{% raw %}", "{% endraw %}", "{% filter upper %}", "{% endfilter %}"]


@seed(1)
@settings(max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(_BITS + _TAGS), max_size=14).map("".join))
def test_any_text_renders_and_what_is_copied_is_where_the_map_says(text):
    rendered = rendered_of(text)
    for offset, character in enumerate(rendered.sql):
        start, end = rendered.source_map.to_source(offset, offset + 1)
        assert 0 <= start <= end <= len(text)
        if rendered.source_map.origin(offset, offset + 1) is not Origin.GENERATED and not character.isspace():
            assert text[start:end] == character


def test_jinja_is_imported_only_when_it_is_needed():
    check = "import sys, headwater.templating.render; sys.exit('jinja2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
