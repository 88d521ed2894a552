"""dbt's context and the stand-ins, on one template at a time."""

import pytest

from headwater.templating.dbt import stand_ins
from headwater.templating.dbt.blocks import blocks_in
from headwater.templating.dbt.context import DbtColumn, DbtContext, DbtShape, Macro, Question, RefTarget, Topic
from headwater.templating.dbt.settings import render_setting
from headwater.templating.jinja.compiler import compile_macro
from headwater.templating.render import RenderOptions, render

MACROS = """
{# {% macro hidden() %}{% endmacro %} #}
{% macro names() %} ignored {{ return(['a', 'b']) }} {% endmacro %}
{% macro count_down(n) %}{% if n == 0 %}{{ return(0) }}{% endif %}{{ return(count_down(n - 1) + 1) }}{% endmacro %}
{% macro pick() %}{{ return(adapter.dispatch('pick', 'shop')()) }}{% endmacro %}
{% macro default__pick() %}any{% endmacro %}
{% macro postgres__pick() %}pg{% endmacro %}
{% macro broken() %}{{ a b }}{% endmacro %}
{% macro unfinished() %}
{% macro _private() %}hidden{% endmacro %}
"""
SHAPES = {
    "people": DbtShape((DbtColumn("id", "id", "int"), DbtColumn("Full Name", "full name", "text")), is_open=False),
    "partly": DbtShape((DbtColumn("id", "id"),), is_open=True),
}


def rendered_of(text, dialect="duckdb", **context):
    dbt = DbtContext(
        "shop",
        "own",
        macros=tuple(Macro("shop", block.name, block.source) for block in blocks_in(MACROS, "macro")),
        targets=((Question(Topic.SOURCE, ("app", "orders")), RefTarget("raw", "order")),),
        shapes=tuple((Question(Topic.COLUMNS, ("__ref__", name)), shape) for name, shape in SHAPES.items()),
        **context,
    )
    return render(text, RenderOptions(dialect, dbt=dbt))


def sql_of(text, dialect="duckdb", **context):
    return " ".join(rendered_of(text, dialect, **context).sql.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{{ ref('a') }} {{ ref('my-model') }} {{ this }}", '__ref__.a __ref__."my-model" __ref__.own'),
        ("{{ source('app', 'orders') }} {{ source('app', 'orders').schema }}", 'raw."order" raw'),
        ("{{ adapter.get_relation(this.database, this.schema, ref('a').identifier) }}", "__ref__.a"),
        ("{{ this.schema }}.other", "${this.schema}.other"),
        ("{{ ref('a_' ~ var('region')) }}", "a_${region}"),
        ("{{ var('size', 1) }} {{ var('other', 2) }} {{ var('table').name }}", "5 2 order"),
        ("{% do var('list').append(2) %}{{ var('list') }}", "[1]"),
        ("{{ env_var('PATH') }} {{ env_var('PATH', 'none') }}", "${PATH} none"),
        ("{{ names() | join('+') }} {{ shop.count_down(3) }} {{ context['_private']() }}", "a+b 3 hidden"),
        ("a {% if is_incremental() %} b {% endif %}", "a ; a b"),
        ("{% if target.type == 'duckdb' %}a{% else %}b{% endif %}", "a"),
        ("{{ config(materialized='table') }}{{ config.get('materialized') }}", "table"),
        ("{% call statement('x') %}drop table t{% endcall %}{{ log('x') }}a", "a"),
        ("{% if hidden is defined %}a{% else %}b{% endif %}", "b"),
        ("{{ modules.re.sub('[aeiou]', '', 'total') }} {{ fromjson('[1]')[0] }}", "ttl 1"),
        ("{% if target.name == 'x' %}a{% else %}{{ exceptions.raise_compiler_error('no') }}b{% endif %}", "a"),
        ("{{ dbt_utils.star(ref('people'), 'p', except=['ID']) }}", 'p."Full Name"'),
        ("{{ dbt_utils.star(ref('people'), prefix='p_') }}", 'id as "p_id", "Full Name" as "p_Full Name"'),
        ("{{ dbt_utils.star(ref('partly'), except=['id']) }}", "* except (id)"),
        ("{{ dbt_utils.get_filtered_columns_in_relation(ref('people'), ['id']) }}", "['Full Name']"),
        ("{{ dbt_utils.slugify('1st Place!') }}", "_1st_place"),
    ],
)
def test_context(text, expected):
    variables = {"size": 5, "list": [1], "table": "{{ source('app', 'orders') }}"}
    assert sql_of(text, variables=variables) == expected
    assert not rendered_of(text, variables=variables).problems


@pytest.mark.parametrize(("dialect", "expected"), [("postgres", "pg"), ("redshift", "pg"), ("snowflake", "any")])
def test_dispatch_follows_the_adapter_and_its_parent(dialect, expected):
    assert sql_of("{{ pick() }}", dialect) == expected


def test_columns_come_in_the_case_that_the_warehouse_stores():
    text = "{{ adapter.get_columns_in_relation(ref('people'))[0].quoted }}"
    assert (sql_of(text, "snowflake"), sql_of(text, "bigquery")) == ('"ID"', "`id`")


@pytest.mark.parametrize(
    ("text", "is_partial"),
    [
        ("{% for v in run_query('q').columns[0].values() %}{{ v }}{% endfor %}", True),
        ("{% for v in dbt_utils.get_column_values(ref('a'), 'x') %}{{ v }}{% endfor %}", True),
        ("{% if run_query('q') | length > 0 %}a{% endif %}", True),
        ("{% for c in adapter.get_columns_in_relation(ref('partly')) %}{{ c.name }}{% endfor %}", True),
        ("{% for c in adapter.get_columns_in_relation(this) %}{{ c.name }}{% endfor %}", True),
        ("{{ config(materialized='by_period') }} a", True),
        ("{% for c in adapter.get_columns_in_relation(ref('people')) %}{{ c.name }}{% endfor %}", False),
        ("where day > '{{ run_query('q').columns[0][0] }}'", False),
        ("{% if target.name == 'dev' %} limit 1 {% endif %}", False),
    ],
)
def test_what_only_the_warehouse_knows_is_said_to_be_unknown(text, is_partial):
    rendered = rendered_of(text)
    assert rendered.renderings[0].is_partial is is_partial
    assert [problem.severity for problem in rendered.problems] == ["information"] * is_partial


def test_the_strings_given_to_an_unknown_macro_keep_their_places():
    text = "select {{ house.mask('lower(email)', ['phone']) }}"
    rendered = rendered_of(text)
    spans = [rendered.source_map.to_source(each.start, each.start + len(each.text)) for each in rendered.mentions]
    assert rendered.sql.startswith("select ${?house.mask}")
    assert [text[slice(*span)] for span in spans] == ["email", "phone"]


@pytest.mark.parametrize("call", ["broken()", "unfinished()", "names(1, 2)", "1 / 0"])
def test_a_macro_that_fails_is_a_warning_at_its_call(call):
    text = f"select a, {{{{ {call} }}}} from t"
    rendered = rendered_of(text)
    (warning,) = [problem for problem in rendered.problems if problem.severity != "information"]
    assert (warning.severity, text[warning.start : warning.end]) == ("warning", f"{{{{ {call} }}}}")
    assert rendered.sql.endswith("from t")


def test_invalid_jinja_in_a_model_is_an_error():
    assert [(each.code, each.severity) for each in rendered_of("select {{ a b }}").problems] == [("syntax", "error")]


def test_a_rendering_records_its_questions():
    rendered = rendered_of("{{ adapter.get_columns_in_relation(ref('pkg', 'a', v=2)) }} {{ absent() }}")
    assert [(question.topic, *question.subject) for question in rendered.questions] == [
        ("columns", "__ref__", "a_v2"),
        ("macro", "absent"),
        ("ref", "pkg", "a", "2"),
    ]


@pytest.mark.parametrize(
    "expression",
    ["this._rules", "var._find", "context._find", "ref.__self__", "modules.re.enum", "modules.os", "config._values"],
)
def test_the_context_hides_its_workings(expression):
    sql = sql_of(f"{{{{ {expression} }}}}")
    assert sql == "" or sql.startswith("${")


@pytest.mark.parametrize("package", stand_ins.PACKAGES)
def test_each_stand_in_compiles(package):
    for signature in stand_ins.PACKAGES[package]:
        name = signature.partition("(")[0]
        assert compile_macro(stand_ins.find(package, name))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{{ var('schema', 'x') }}_raw\n", "app_raw"),
        ("{{ env_var('PATH') }}", "${PATH}"),
        ("{{ modules.re.match('(a*)*b', 'a' * 99) }}", None),
        ("{{ a b }}", None),
    ],
)
def test_jinja_in_yaml(text, expected):
    assert render_setting(text, DbtContext("shop", variables={"schema": "app"}), "duckdb", {}) == expected


def test_a_failed_call_of_dbts_own_is_not_taken_for_a_setting():
    rendered = render("{{ source('a', 'b', 'c') }}", RenderOptions("postgres", dbt=DbtContext("shop", "own")))
    assert "source" in rendered.sql and {each.code for each in rendered.problems} == {"template"}
