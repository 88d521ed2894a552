"""A dbt project in a workspace: what an edit renders again, and what the editor's features find."""

import random
import shutil
from pathlib import Path

import pytest

from headwater.base import paths
from headwater.diagnostics.collect import diagnostics
from headwater.export.report import lineage
from headwater.ide import definition
from headwater.ide.hover import hover
from headwater.ide.macros import macro_definitions, macro_references
from headwater.ide.references import references
from headwater.service import editing
from headwater.workers.lanes import Lanes
from headwater.workspace.workspace import Workspace
from tests.support.folders import write_files

SAMPLE = Path(__file__).parents[3] / "workspace_samples" / "dbt_shop"
ORDERS, VALUE = "models/marts/orders.sql", "models/marts/customer_value.sql"
PAYMENTS, CUSTOMERS = "models/staging/stg_payments.sql", "models/staging/stg_customers.sql"


class Shop:
    """A copy of the sample. Files are named from its root."""

    def __init__(self, root, lanes):
        self.root = shutil.copytree(SAMPLE, root, ignore=shutil.ignore_patterns("target", "logs", "*.duckdb"))
        self.lanes = lanes
        self.workspace = self.open()

    def open(self):
        workspace = Workspace(lanes=self.lanes)
        workspace.add_path(self.root)
        workspace.load()
        return workspace

    @property
    def index(self):
        return self.workspace.load()

    def path(self, name):
        return paths.normal(self.root / name)

    def text(self, name):
        return (self.root / name).read_text()

    def save(self, name, content):
        """Returns the SQL files that were loaded again."""
        before = {path: self.index.file(path) for path in self.index.paths}
        if content is None:
            (self.root / name).unlink(missing_ok=True)
        else:
            write_files(self.root, {name: content})
        self.workspace.inventory.rescan([self.path(name)])
        files = map(self.index.file, self.index.paths)
        return {file.relative_path for file in files if file is not before.get(file.path)} - {name}

    def edit(self, name, old, new):
        assert old in self.text(name)
        return self.save(name, self.text(name).replace(old, new))

    def at(self, name, word):
        return self.index, self.path(name), self.index.file(self.path(name)).text.index(word)

    def places(self, locations):
        files = [self.index.file(each.path) for each in locations]
        return [
            (file.relative_path, file.text[each.start : each.end]) for file, each in zip(files, locations, strict=True)
        ]

    def problems(self, index=None):
        index = index or self.index
        found = [(index.file(path), each) for path in sorted(index.paths) for each in diagnostics(index, path)]
        return [(file.relative_path, file.text[each.location.start : each.location.end]) for file, each in found]


@pytest.fixture(scope="module")
def lanes():
    lanes = Lanes.for_batch()
    yield lanes
    lanes.close()


@pytest.fixture
def shop(tmp_path, lanes):
    return Shop(tmp_path / "shop", lanes)


def test_the_sample_is_clean_and_takes_its_dialect_from_the_profile(shop):
    assert shop.problems() == []
    assert shop.workspace.dialect_of(shop.path(ORDERS)) == ("duckdb", "settings")


def test_the_cache_does_not_outlast_a_macro(shop):
    write_files(shop.root, {"macros/money.sql": shop.text("macros/money.sql").replace("100.0", "rate")})
    assert "rate" in shop.open().index.file(shop.path(PAYMENTS)).sql


def test_a_macro_updates_only_the_models_that_use_it(shop):
    assert shop.edit("macros/money.sql", "100.0", "rate") == {PAYMENTS}
    assert "rate" in shop.index.file(shop.path(PAYMENTS)).sql


def test_what_one_file_says_of_another_follows_each_edit(shop):
    project = shop.text("dbt_project.yml").partition("\nmodels:")[0]
    unit = "unit_tests: [{name: t, model: extra, expect: {format: csv, fixture: rows}}]"
    steps = [
        ("models/extra.sql", "select 1 as a", []),
        ("dbt_project.yml", project + "\nmodels: {+unique_key: b}", []),
        ("models/extra.sql", "{{ config(materialized='incremental') }} select 1 as a", [("dbt_project.yml", "b")]),
        ("dbt_project.yml", project, []),
        ("tests/fixtures/rows.csv", "a,c\n", []),
        ("models/unit.yml", unit, [("tests/fixtures/rows.csv", "c")]),
        ("models/extra.sql", "select {{ model.columns | join(', ') or 'a' }}, 1 as c from raw.t", []),
        ("models/extra.yml", "models: [{name: extra, columns: [{name: d}]}]", [("tests/fixtures/rows.csv", "a")]),
    ]
    for name, text, expected in steps:
        shop.save(name, text)
        assert [each for each in shop.problems() if len(each[1]) == 1] == expected


def test_yaml_updates_only_the_models_that_use_it(shop):
    assert shop.edit("models/sources.yml", "One row", "A row") == set()
    assert shop.edit("models/sources.yml", "raw_payments", "takings") == {PAYMENTS}
    assert shop.edit("models/marts/terms.md", "euros", "crowns") == {"models/marts/marts.yml"}


def test_a_seed_is_its_header(shop):
    assert shop.edit("seeds/raw_customers.csv", "PT", "ES") == set()
    assert shop.edit("seeds/raw_customers.csv", "email,", "address,") == set()
    assert shop.problems() == [(CUSTOMERS, "email")]


def test_new_columns_reach_the_templates_that_ask_for_them(shop):
    assert shop.edit(CUSTOMERS, "country", "country as land") == {VALUE}
    assert "customer_land" in shop.index.file(shop.path(VALUE)).sql
    assert shop.edit(CUSTOMERS, "lower(", "upper(") == set()


def test_a_variable_changes_the_columns_of_a_loop(shop):
    shop.edit("dbt_project.yml", ", voucher", "")
    assert shop.problems() == [("models/marts/daily_takings.sql", "voucher_amount")]


def test_the_file_of_variables_is_followed_as_it_comes_and_goes(shop):
    shop.save("models/picked.sql", "select {{ var('picked', 'email') }} from {{ ref('raw_customers') }}")
    shop.save("vars.yml", "vars: {picked: absent}")
    assert ("models/picked.sql", "{{ var('picked', 'email') }}") in shop.problems()
    shop.save("vars.yml", "vars: [")
    assert [name for name, _ in shop.problems()] == ["vars.yml"]
    shop.save("vars.yml", None)
    assert shop.problems() == []


def test_a_ref_moves_to_the_namesake_that_is_enabled(shop):
    shop.save("models/a/twin.sql", "{{ config(enabled=true) }} select 1 as x")
    shop.save("models/b/twin.sql", "{{ config(enabled=false) }} select 1 as y")
    shop.save("models/reader.sql", "select x, y from {{ ref('twin') }}")
    assert [word for name, word in shop.problems() if name == "models/reader.sql"] == ["y"]
    shop.edit("models/a/twin.sql", "true", "false")
    shop.edit("models/b/twin.sql", "false", "true")
    assert [word for name, word in shop.problems() if name == "models/reader.sql"] == ["x"]


def test_a_function_follows_its_yaml(shop):
    shop.save("functions/scaled.sql", "select count(*) * amount from {{ ref('raw_customers') }}")
    shop.save("functions/scaled.yml", "functions: [{name: scaled, arguments: [{name: amount, data_type: int}]}]")
    assert shop.problems() == []
    assert shop.edit("functions/scaled.yml", "amount", "price") >= {"functions/scaled.sql"}
    assert shop.problems() == [("functions/scaled.sql", "amount")]


def test_unsaved_text_counts(shop):
    shop.workspace.inventory.set_buffer(
        shop.path("macros/money.sql"), "{% macro to_units(c) %}{{ c }} + ({% endmacro %}"
    )
    shop.workspace.inventory.set_buffer(shop.path(".github/ci.yml"), "jobs: [select from]")
    assert {name for name, _ in shop.problems()} == {PAYMENTS}


def test_what_if_follows_macros_and_columns_and_changes_nothing(shop):
    changes = {
        shop.path(CUSTOMERS): shop.text(CUSTOMERS).replace("country", "country as land"),
        shop.path("macros/columns.sql"): shop.text("macros/columns.sql").replace("{{ prefix }}", "x_"),
        shop.path("seeds/raw_orders.csv"): None,
    }
    index = shop.workspace.run(shop.workspace.what_if(changes))
    assert "c.land as x_land" in index.file(shop.path(VALUE)).sql
    assert shop.problems(index) == [("models/staging/stg_orders.sql", "raw_orders")]
    assert shop.problems() == []


def test_after_any_edits_the_workspace_equals_a_fresh_one(shop):
    names = sorted(path.relative_to(shop.root).as_posix() for path in shop.root.rglob("*.*") if path.is_file())
    originals, chance = {name: shop.text(name) for name in names}, random.Random(4)
    for _ in range(40):
        name = chance.choice(names)
        old, new = chance.choice([("id", "key"), ("amount", "paid"), ("country", "land"), ("shop", "store")])
        shop.save(name, chance.choice([None, originals[name], originals[name], originals[name].replace(old, new)]))
        assert lineage(shop.index) == lineage(shop.open().index), name


@pytest.mark.parametrize(
    ("name", "word", "expected"),
    [
        (ORDERS, "stg_payments", (PAYMENTS, "")),
        (PAYMENTS, "payments'", ("models/sources.yml", "payments")),
        (PAYMENTS, "cents", ("models/sources.yml", "cents")),
        (CUSTOMERS, "country", ("seeds/raw_customers.csv", "country")),
        ("models/marts/daily_takings.sql", "voucher_amount", (ORDERS, "{{ method }}")),
        ("models/marts/marts.yml", "lifetime_value", (VALUE, "lifetime_value")),
    ],
)
def test_definition(shop, name, word, expected):
    ((file, text),) = shop.places(definition.definition(*shop.at(name, word)))
    assert file == expected[0]
    assert expected[1] in text
    assert "\n" not in text


def test_macro_names_lead_to_their_definitions_and_calls(shop):
    shop.save(
        "macros/pick.sql", "{% macro p() %}{{ adapter.dispatch('q')() }}{% endmacro %}{% macro x__q() %}{% endmacro %}"
    )
    assert shop.places(macro_definitions(*shop.at(PAYMENTS, "to_units"))) == [("macros/money.sql", "to_units")]
    assert shop.places(macro_definitions(*shop.at("macros/pick.sql", "q'"))) == [("macros/pick.sql", "x__q")]
    assert shop.places(macro_references(*shop.at("macros/money.sql", "to_units"), False)) == [(PAYMENTS, "to_units")]
    assert macro_definitions(*shop.at(PAYMENTS, "source")) == []


def test_hover_shows_descriptions(shop):
    markdown = hover(*shop.at(VALUE, "amount"), lambda location: location.path).markdown
    assert "What was paid, in euros" in markdown
    assert "cents" in markdown


def test_the_argument_of_an_unknown_macro_is_a_reference(shop):
    shop.save(
        "models/masked.sql", "select {{ house.mask('country', 'fully') }} as place from {{ ref('raw_customers') }}"
    )
    found = list(references(*shop.at("seeds/raw_customers.csv", "country"), False))
    assert ("models/masked.sql", "country") in shop.places(found)


def test_a_rename_is_proven_through_templates(shop):
    _, path, offset = shop.at(VALUE, "lifetime_value")
    plan = shop.workspace.run(editing.rename(shop.workspace, path, offset, "worth"))
    assert set(plan.edits) == {shop.path(VALUE), shop.path("models/marts/marts.yml")}


def test_no_secret_is_kept(shop):
    shop.edit("profiles.yml", "path:", "password: hunter2\n      path:")
    assert "hunter2" not in repr([each.content for each in shop.workspace.inventory.documents.values()])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(shop, encoding):
    def relations():
        return [(each.name, each.columns) for each in lineage(shop.index).relations]

    clean = relations()
    for path in [path for path in shop.root.rglob("*.*") if path.is_file()]:
        shop.save(path.relative_to(shop.root).as_posix(), path.read_text().replace("\n", "\r\n").encode(encoding))
    assert relations() == clean
    assert shop.problems() == []


def test_a_file_that_misses_a_model_is_told_when_one_of_a_like_name_comes_or_goes(shop):
    shop.save("models/lost.sql", "select * from {{ ref('shipping') }}")
    for text, offered in (("select 1 as id", ("stg_shipping",)), (None, ())):
        shop.workspace.take_changed_paths()
        shop.save("models/stg_shipping.sql", text)
        assert shop.path("models/lost.sql") in shop.workspace.take_changed_paths()
        assert [each.replacements for each in diagnostics(shop.index, shop.path("models/lost.sql"))] == [offered]


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("dbt_project.yml", "name: p\nvars:\n  m: {%s}", "var('m')"),
        ("vars.yml", "vars:\n  m: {%s}", "var('m')"),
        ("models/m.yml", "models:\n  - name: m\n    config: {+meta: {%s}}", "config.get('meta')"),
    ],
)
@pytest.mark.parametrize(
    ("edited", "sql"), [("b: 1, a: 1", "select b=1 a=1 "), ("a: true, b: 1", "select a=True b=1 ")]
)
def test_values_that_python_calls_equal_are_rendered_again(tmp_path, name, text, value, edited, sql):
    model = f"select {{% for k, v in {value}.items() %}}{{{{ k }}}}={{{{ v }}}} {{% endfor %}}"
    root = write_files(tmp_path, {"dbt_project.yml": "name: p", "models/m.sql": model, name: text % "a: 1, b: 1"})
    with Workspace() as workspace:
        workspace.add_path(root)
        workspace.load()
        workspace.inventory.set_buffer(paths.normal(root / name), text % edited)
        assert workspace.load().file(paths.normal(root / "models/m.sql")).sql == sql
