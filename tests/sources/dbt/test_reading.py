"""The readers of YAML, seeds and catalogs, on good and bad input."""

import pytest

from headwater.base.work import finish
from headwater.sources.dbt import contents
from headwater.sources.dbt.layout import FileRole, ProjectLayout, read_project_file
from headwater.sources.dbt.properties import Properties, properties_in
from headwater.sources.dbt.reading import digest
from headwater.templating.dbt.yaml_tree import read_yaml

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))


def test_yaml_keeps_positions_and_merges():
    text = "base: &b {name: 'größe 😀', kept: 1}\r\nown:\r\n  <<: *b\r\n  kept: \"two\"\r\n"
    tree, problems = read_yaml(text)
    assert [text[node.start : node.end] for node in (tree["own"]["name"], tree["own"]["kept"])] == ["größe 😀", "two"]
    assert not problems


def test_yaml_values():
    tree, _ = read_yaml("[1, '1', -2.5, True, no, ~, 2024-01-02, 1-2, {a: }]")
    assert tree.plain() == [1, "1", -2.5, True, False, None, "2024-01-02", "1-2", {"a": None}]


@pytest.mark.parametrize(
    "text",
    [BOMB + "vars: {x: *a59}", "vars: &v {a: 1, x: *v}", "vars: " + "[" * 100_000, "name: [a\nb: }", "name: \x01"],
)
def test_a_bad_project_file_gets_one_warning(text):
    assert [problem.severity for problem in read_project_file(text).problems] == ["warning"]


def test_an_alias_bomb_in_properties_is_refused():
    text = f"c: &c [{'{name: x},' * 2000}]\nt: &t {{name: t, columns: *c}}\nmodels: [{'*t,' * 2000}]"
    assert "entries" in finish(properties_in(text)).problems[0].message


def test_what_stands_before_a_mistake_is_kept():
    properties = finish(properties_in("sources:\n- name: raw\n  tables:\n  - name: a\n  - name: b\n   x: ["))
    assert [entry.table.name.text for entry in properties.sources] == ["a", "b"]
    assert len(properties.problems) == 1


@pytest.mark.parametrize(
    "text", ["", "[]", "models: 3", "sources: {name: a, tables: x}", "models: [[], ~, {name: []}]"]
)
def test_properties_of_another_form_say_nothing(text):
    assert finish(properties_in(text)) == Properties()


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a,b\r\n1,2", ["a", "b"]),
        ('\n"x, y", "two\nlines",\n1,2', ["x, y", "two\nlines"]),
        ("id;idle\r1;2", ["id", "idle"]),
        ('a;"b,c"', ["a", "b,c"]),
        ('"a"|"b"', ["a", "b"]),
        ("a;b,c", ["a;b", "c"]),
        ("a\tb", ["a", "b"]),
        ("", []),
    ],
)
def test_seed_headers(text, names):
    columns = contents.seed_columns(digest("seed.CSV", text))
    assert [column.text for column in columns] == [text[column.start : column.end] for column in columns] == names


@pytest.mark.parametrize("text", ["", "[1]", '{"sources": 3}', "[" * 100_000])
def test_a_bad_catalog_is_no_catalog(text):
    assert contents.catalog_in(digest("catalog.json", text)) is None


def test_the_adapter_is_that_of_the_default_target():
    text = "shop: {target: b, outputs: {a: {type: duckdb}, b: {type: snowflake}}}\nconfig: {x: 1}"
    assert contents.adapters_in(digest("profiles.yml", text)) == {"shop": ["snowflake", "duckdb"]}


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("sql/a/b.SQL", FileRole.MODEL),
        ("sql/lib/m.sql", FileRole.MACROS),
        ("sql/s.yaml", FileRole.PROPERTIES),
        ("tests/generic/t.sql", FileRole.MACROS),
        ("tests/t.sql", FileRole.QUERY),
        ("out/catalog.json", FileRole.CATALOG),
        ("out/run/a.sql", FileRole.UNUSED),
        ("models/a.sql", None),
    ],
)
def test_roles(path, role):
    file = read_project_file("model-paths: [./sql/]\nmacro-paths: sql/lib\ntarget-path: out")
    assert ProjectLayout("/shop", file).role_of(f"/shop/{path}") is role
