"""Finds the SQL in dbt's YAML that names columns: in tests, constraints, keys and semantic models."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from headwater.base.lines import Span
from headwater.model.statements import SEMANTIC_NAME
from headwater.templating.dbt.keys import INNER_KEYS, is_key, key_settings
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


class Snippet(NamedTuple):
    purpose: str
    span: Span
    other: Span | None = None
    """Where a `ref` or a `source` says whose columns they are, if not the entry's own."""


def enforces_contract(entry: YamlNode) -> bool:
    return entry["config"]["contract"]["enforced"].text.lower() == "true"


def entry_snippets(entry: YamlNode, text: str, *, is_snapshot: bool = False) -> Iterator[Snippet]:
    """Those of a model, a seed, a snapshot or the table of a source."""
    config = entry["config"]
    has_contract = enforces_contract(entry)
    for owner in (entry, *entry["columns"]):
        for test in (*owner["tests"], *owner["data_tests"]):
            yield from _in_test(test, text, is_on_column=owner is not entry)
        for constraint in owner["constraints"] if has_contract else ():
            yield from _snippets("constraint", constraint["columns"], text)
            if constraint["type"].text == "check":
                yield from _snippets("constraint", constraint["expression"], text)
    settings = {name: node.text for name, node in config.items()}
    for name, purpose in key_settings(settings, is_snapshot=is_snapshot).items():
        for value in config[name]:
            for key in (each for node in (value, *(value[inner] for inner in INNER_KEYS)) for each in node):
                yield from _snippets(purpose, key, text) if is_key(key.text) else ()


def semantic_snippets(model: YamlNode, text: str) -> Iterator[Snippet]:
    """An element with no `expr` is the column of its name."""
    for section, purpose in (("entities", "entity"), ("dimensions", "dimension"), ("measures", "measure")):
        for element in model[section]:
            expression = element["expr"]
            yield from _snippets(purpose if expression else SEMANTIC_NAME, expression or element["name"], text)


def _in_test(test: YamlNode, text: str, *, is_on_column: bool) -> Iterator[Snippet]:
    named = [(test["test_name"].text, test)] if test["test_name"] else test.items()[:1]
    for full_name, body in named:
        name, arguments, config = full_name.rpartition(".")[2], body["arguments"] or body, body["config"] or body
        if config["enabled"].text.lower() not in ("", "true") or arguments["quote_columns"].text.lower() == "true":
            continue
        yield from _snippets("test", config["where"] or body["where"], text)
        is_expectation = name.startswith("expect_column_")
        for argument in (*_TEST_ARGUMENTS.get(name, ()), *(["row_condition"] if is_expectation else [])):
            # On a column, the expression is only what follows the column's name.
            if not (is_on_column and argument == "expression"):
                yield from _snippets("test", arguments[argument], text)
        if name in _OTHER_MODEL:
            other, *theirs = (arguments[argument] for argument in _OTHER_MODEL[name])
            for node in theirs:
                yield from (each._replace(other=(other.start, other.end)) for each in _snippets("test", node, text))


def _snippets(purpose: str, value: YamlNode, text: str) -> Iterator[Snippet]:
    """Only text that stands in the file as it is has positions: none with escapes, and none with Jinja."""
    for node in value:
        is_block = text.startswith(("|", ">"), node.start) and "\n" in text[node.start : node.end]
        start = text.index("\n", node.start) if is_block else node.start
        if node.text and not _TEMPLATED.search(node.text) and text[start : node.end].split() == node.text.split():
            yield Snippet(purpose, (start, node.end))
