"""A model's hooks are statements of that model."""

import pytest

from headwater.ide.rename.refusal import RefusedError
from tests.support.comparisons import on_disk
from tests.support.dbt import COLUMNS, PROJECT, QUERY, analysed, breaking, configured, described, referring, renamed

HOOK = "delete from {{ this }} where shop = 0"
MACRO = {"macros/m.sql": "{% macro purge(column) %} delete from {{ this }} where {{ column }} = 0 {% endmacro %}"}
WRITTEN = {
    "string": configured(f'post_hook="{HOOK}"'),
    "before": configured(f'pre_hook=["select 1", "{HOOK}"]'),
    "dict": configured(f"{{'post-hook': [{{'sql': '{HOOK}', 'transaction': false}}]}}"),
    "after commit": configured(f'post_hook=after_commit("{HOOK}")'),
    "joined": configured("post_hook='delete from ' ~ this ~ ' where shop = 0'"),
    "block": {"models/sales.sql": f"{{% set h %}}{HOOK}{{% endset %}}{{{{ config(post_hook=h) }}}} {QUERY}"},
    "branch": configured(f'post_hook="{{% if is_incremental() %}}{HOOK}{{% endif %}}"'),
    "statement": configured(f'post_hook="{{% call statement() %}}{HOOK}{{% endcall %}}"'),
    "argument": configured("post_hook=\"{{ purge('shop') }}\"") | MACRO,
    "call": configured("post_hook=purge('shop')") | MACRO,
    "yaml": described(f"config: {{post_hook: {{sql: '{HOOK}'}}}}"),
    "folded": described("config:\n      pre-hook: >\n        delete from {{ this }}\n        where shop = 0"),
    "project": {"dbt_project.yml": f"name: p\nmodels: {{p: {{sales: {{+post-hook: ['{HOOK}']}}}}}}"},
    "end of run": {"dbt_project.yml": "name: p\non-run-end:\n  - delete from {{ ref('sales') }} where shop = 0"},
    "other model": {
        "models/shops.sql": """{{ config(pre_hook="update {{ ref('sales') }} set shop = 0") }} select 1 as code"""
    },
}


def outcomes(analysis):
    found = {name: {each.consequence for each in analysis.dependents(f"sales.{name}")} for name in COLUMNS}
    return {name: each - {"rows", "values"} for name, each in found.items() if each}


@pytest.mark.parametrize("files", WRITTEN.values(), ids=WRITTEN)
def test_a_hook_breaks_is_found_and_is_renamed_wherever_it_is_written(tmp_path, files):
    analysis, home = analysed(tmp_path, files), next(iter(files))
    assert (analysis.diagnostics, outcomes(analysis)) == ([], {"shop": {"breaks"}})
    assert referring(tmp_path, files, "shop") == [(home, "shop")]
    texts, warning = renamed(tmp_path, files, "shop")
    assert (texts[home], warning) == (files[home].replace("shop", "fresh"), "")


def test_a_name_in_a_macro_breaks_and_is_not_renamed(tmp_path):
    files = configured('post_hook="{{ purge() }}"') | {"macros/m.sql": f"{{% macro purge() %}}{HOOK}{{% endmacro %}}"}
    assert breaking(analysed(tmp_path, files)) == ["shop"]
    with pytest.raises(RefusedError, match="comes from a macro"):
        renamed(tmp_path, files, "shop")


def test_a_name_that_a_hook_needs_in_other_models_too_is_not_renamed(tmp_path):
    files = {"dbt_project.yml": f"name: p\nmodels: {{+post-hook: '{HOOK}'}}", "models/shops.sql": "select 1 as shop"}
    with pytest.raises(RefusedError, match=r"would break models/shops\.sql"):
        renamed(tmp_path, files, "shop")


@pytest.mark.parametrize("name", ["string", "project"])
def test_taking_away_what_a_hook_names_fails_the_comparison(tmp_path, name):
    files = PROJECT | WRITTEN[name]
    change = {"models/sales.sql": files["models/sales.sql"].replace("2 as shop,", "")}
    comparison = on_disk(tmp_path, files, change, "bigquery")[2]
    assert (comparison.breaks_something, comparison.others) == (True, [])


def test_a_typo_is_an_error_at_its_place(tmp_path):
    found = analysed(tmp_path, configured(f'post_hook="{HOOK.replace("shop", "shpo")}"')).diagnostics
    assert [(each.line, each.column, each.severity, each.code) for each in found] == [
        (1, 51, "error", "unknown-column")
    ]


@pytest.mark.parametrize(
    "hook",
    [
        "{{ audit.mask(this, 'shop') }}",
        "{{ 1 // 0 }} {{ mask('shop') }}",
        "reshuffle {{ this }} by shop {{ var('how') }}",
        "call partition_table('{{ this }}', 'shop')",
        "create or replace table {{ this }} as select shop from {{ this }}",
    ],
)
def test_what_is_not_analysed_could_not_be_told(tmp_path, hook):
    files = configured(f'post_hook="{hook}"')
    analysis = analysed(tmp_path, files)
    assert (analysis.diagnostics, outcomes(analysis)) == ([], {"shop": {"unknown"}})
    assert "models/sales.sql:1" in renamed(tmp_path, files, "shop")[1]


def test_an_open_quote_stays_in_its_hook(tmp_path):
    analysis = analysed(tmp_path, configured(f"""pre_hook=["select '", "{HOOK}"]"""))
    assert ([each.code for each in analysis.diagnostics], outcomes(analysis)) == (["syntax"], {"shop": {"breaks"}})


def test_hooks_for_every_model_bring_no_noise(tmp_path):
    project = """name: p
on-run-start: create table if not exists audit.runs (id string, note string)
models:
  +pre-hook: ["create table if not exists audit.log (id string)", "select 1"]
  +post-hook:
    - insert into audit.log (id) values ('{{ this }}')
    - grant select on {{ this }} to note
"""
    analysis = analysed(tmp_path, {"dbt_project.yml": project})
    assert (analysis.diagnostics, outcomes(analysis), analysis.dependents("sales")) == ([], {}, [])
    assert sorted(each.name for each in analysis.relations()) == ["sales", "shops"]


def test_a_model_is_renamed_in_hooks_and_this_follows_it(tmp_path):
    project = f"name: p\nmodels: {{+post-hook: '{HOOK}'}}\non-run-end: select 1 from {{{{ ref('shops') }}}}"
    files = {"dbt_project.yml": project, "models/shops.sql": "select 1 as shop"}
    files |= {"models/sales.sql": "select shop from {{ ref('shops') }}"}
    texts, warning = renamed(tmp_path, files, "shops")
    assert (texts["dbt_project.yml"], warning) == (project.replace("shops", "fresh"), "")
    assert "unknown" not in {each.consequence for each in analysed(tmp_path, files).dependents("shops")}


def test_a_seed_has_hooks(tmp_path):
    hooks = "['alter table {{ this }} add column net int', 'update {{ this }} set net = gross']"
    files = {"dbt_project.yml": f"name: p\nseeds: {{+post-hook: {hooks}}}", "seeds/fees.csv": "id,gross"}
    analysis = analysed(tmp_path, files | {"models/shops.sql": "select net from {{ ref('fees') }}"})
    assert breaking(analysis, "fees", ["id", "gross"]) == ["gross"]
    assert [each.file for each in analysis.dependents("fees") if each.consequence == "breaks"] == ["models/shops.sql"]


def test_the_hook_of_a_snapshot_in_yaml_could_not_be_told(tmp_path):
    files = {
        "dbt_project.yml": f"name: p\nsnapshots: {{+post-hook: '{HOOK}'}}",
        "snapshots/old.yml": "snapshots: [{name: old, relation: ref('sales')}]",
    }
    assert [(each.consequence, each.file) for each in analysed(tmp_path, files).dependents("old.shop")] == [
        ("unknown", "snapshots/old.yml")
    ]


def test_an_ephemeral_model_runs_no_hook(tmp_path):
    assert breaking(analysed(tmp_path, configured(f"materialized='ephemeral', post_hook='{HOOK}'"))) == []
