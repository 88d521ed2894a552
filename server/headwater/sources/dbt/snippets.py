"""Finds the SQL in dbt's YAML that names columns: in tests, constraints, keys and unit tests."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from headwater.base.lines import Span
from headwater.model.statements import UNIT_TEST
from headwater.templating.dbt.keys import INNER_KEYS, KEY_SETTINGS, is_key
from headwater.templating.dbt.yaml_tree import YamlNode

_OWN_COLUMN = ("column_name",)
_GROUPED = ("column_name", "group_by_columns")
_TEST_ARGUMENTS = {
    **dict.fromkeys(("unique", "not_null", "accepted_values", "relationships", "accepted_range"), _OWN_COLUMN),
    **dict.fromkeys(("at_least_one", "not_constant", "not_null_proportion", "sequential_values"), _GROUPED),
    "equality": ("compare_columns",),
    "expression_is_true": ("expression",),
    "mutually_exclusive_ranges": ("lower_bound_column", "upper_bound_column", "partition_by"),
    "recency": ("field", "group_by_columns"),
    "relationships_where": ("column_name", "from_condition"),
    "unique_combination_of_columns": ("combination_of_columns",),
    "expect_column_pair_values_A_to_be_greater_than_B": ("column_A", "column_B"),
    "expect_column_pair_values_to_be_equal": ("column_A", "column_B"),
    "expect_compound_columns_to_be_unique": ("column_list",),
    "expect_multicolumn_sum_to_equal": ("column_list",),
}
"""For the tests of dbt, dbt_utils and dbt_expectations: the arguments that name columns of the tested model."""
_OTHER_MODEL = {"relationships": ("to", "field"), "relationships_where": ("to", "field", "to_condition")}
"""The argument that names another model, then those that name its columns."""
_TEMPLATED = re.compile(r"\{|\b__\w+__\b")
"""Jinja, or a placeholder that a project's own `get_where_subquery` replaces."""
_LINE = re.compile(r"\S[^\r\n]*")
_CELL = re.compile(r'[^\s,"](?:[^,"]*[^\s,"])?')


class GenericTest(NamedTuple):
    name: str
    """By which `dbt_project.yml` configures it."""
    is_enabled: bool | None
    """None unless its own entry says."""


class Snippet(NamedTuple):
    purpose: str
    span: Span
    other: Span | None = None
    """Where a `ref` or a `source` says whose columns they are, if not the entry's own."""
    test: GenericTest | None = None


class KeyValue(NamedTuple):
    setting: str
    span: Span


def enforces_contract(entry: YamlNode) -> bool:
    return entry["config"]["contract"]["enforced"].text.lower() == "true"


def tests_of(owner: YamlNode, subject: str) -> Iterator[tuple[GenericTest, str, YamlNode]]:
    """Each with its kind and its settings. `subject` is the model's name, and after an underscore any column's."""
    for test in (*owner["tests"], *owner["data_tests"]):
        named = [(test["test_name"].text, test)] if test["test_name"] else test.items()[:1] or [(test.text, test)]
        for kind, body in named:
            switch = (body["config"]["enabled"] or body["enabled"]).text.lower()
            name = body["name"].text or f"{kind.replace('.', '_')}_{subject}"
            yield GenericTest(name, switch == "true" if switch else None), kind.rpartition(".")[2], body


def entry_snippets(entry: YamlNode, columns: Iterable[YamlNode], model: str, has_contract: bool) -> Iterator[Snippet]:
    """Those of a model, a seed, a snapshot or the table of a source."""
    for owner in (entry, *columns):
        for test, kind, body in tests_of(owner, model if owner is entry else f"{model}_{owner['name'].text}"):
            yield from (each._replace(test=test) for each in _in_test(kind, body, is_on_column=owner is not entry))
        for constraint in owner["constraints"] if has_contract else ():
            yield from snippets_in("constraint", constraint["columns"])
            if constraint["type"].text == "check":
                yield from snippets_in("constraint", constraint["expression"])


def key_values(config: YamlNode) -> Iterator[KeyValue]:
    """Whether dbt uses them depends on the rest of a model's configuration."""
    for name, setting in config.items():
        for value in setting if name.removeprefix("+") in KEY_SETTINGS else ():
            for key in (each for node in (value, *(value[inner] for inner in INNER_KEYS)) for each in node):
                if is_key(key.text) and key.plain() is not None:
                    yield from (KeyValue(name.removeprefix("+"), each.span) for each in snippets_in("", key))


def row_snippets(fixture: YamlNode) -> Iterator[Snippet]:
    """The names of the columns in a unit test's own rows."""
    rows = fixture["rows"]
    yield from (Snippet(UNIT_TEST, span) for row in rows for key in row.keys if (span := key.written))
    if fixture["format"].text == "csv" and (span := rows.written) and (line := _LINE.search(rows.document.text, *span)):
        yield from (Snippet(UNIT_TEST, cell.span()) for cell in _CELL.finditer(rows.document.text, *line.span()))


def _in_test(kind: str, body: YamlNode, *, is_on_column: bool) -> Iterator[Snippet]:
    arguments = body["arguments"] or body
    if arguments["quote_columns"].text.lower() == "true":
        return
    yield from snippets_in("test", body["config"]["where"] or body["where"])
    for argument in (*_TEST_ARGUMENTS.get(kind, ()), *(["row_condition"] if kind.startswith("expect_column_") else [])):
        # On a column, the expression is only what follows the column's name.
        if not (is_on_column and argument == "expression"):
            yield from snippets_in("test", arguments[argument])
    if kind in _OTHER_MODEL:
        other, *theirs = (arguments[argument] for argument in _OTHER_MODEL[kind])
        for node in theirs if other.text else ():
            yield from (each._replace(other=(other.start, other.end)) for each in snippets_in("test", node))


def snippets_in(purpose: str, value: YamlNode) -> Iterator[Snippet]:
    """Only text that stands in the file as it is has positions: none with escapes, and none with Jinja."""
    for node in value:
        if (span := node.written) and not _TEMPLATED.search(node.text):
            yield Snippet(purpose, span)
