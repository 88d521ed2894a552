"""Reads the `MODEL`, `AUDIT` and `METRIC` blocks."""

import re
from collections.abc import Iterator

from headwater.dialects.reserved import word_set
from headwater.model.statements import DESCRIPTION
from headwater.sources.sqlmesh.tree import Node, Nodes, entries_of, listed, text_of

Properties = dict[str, list[Node]]

_START = re.compile(r"(?:\s|--[^\r\n]*+|/\*.*?\*/|(?!))*+(?:MODEL|AUDIT|METRIC)\s*+\(", re.IGNORECASE | re.DOTALL)
_KEYS = {
    "grain": "grain",
    "grains": "grain",
    "references": "reference",
    "partitioned_by": "partition key",
    "clustered_by": "cluster key",
    "unique_key": "unique key",
    "updated_at_name": "time column",
}
_AUDIT_ARGUMENTS = word_set("column columns source_column target_column criteria condition")
_NO_COLUMN = word_set("AUTO NONE *")


def starts_with_block(text: str) -> bool:
    return _START.match(text) is not None


def is_block(statement: Nodes) -> bool:
    return len(statement) > 1 and statement[0].word in ("MODEL", "AUDIT", "METRIC") and statement[1].text == "("


def properties_of(brackets: Node) -> Properties:
    """Each entry is a key and a value. Where they are a call's arguments, a sign stands between them."""
    return {
        key.unquoted().text.lower(): value[1:] if value[0].text in (":=", "=", "=>") else value
        for key, *value in entries_of(brackets.inside)
        if value
    }


def word_of(properties: Properties, key: str) -> str:
    return properties[key][0].unquoted().text if properties.get(key) else ""


def kind_settings(model: Properties) -> Properties:
    return properties_of(model["kind"][-1]) if model.get("kind") else {}


def audits_of(model: Properties) -> Iterator[tuple[str, Properties]]:
    """The name and the arguments of each."""
    for call in listed(model.get("audits", [])):
        yield call[0].text.lower(), properties_of(call[-1])


def column_uses(model: Properties) -> Iterator[tuple[str, Nodes]]:
    """Each expression over the model's own columns, with its purpose."""
    kind = kind_settings(model)
    settings = [(purpose, each[key]) for key, purpose in _KEYS.items() for each in (model, kind) if key in each]
    # A format may follow the time column.
    settings += (("time column", each) for each in listed(kind.get("time_column", []))[:1])
    settings.append(("checked column", kind.get("columns", [])))
    settings += ((DESCRIPTION, each[:1]) for each in listed(model.get("column_descriptions", [])))
    for _, arguments in audits_of(model):
        settings += (("audit", value) for name, value in arguments.items() if name in _AUDIT_ARGUMENTS)
    for purpose, value in settings:
        yield from ((purpose, each) for each in _expressions(value))


def metric_uses(metric: Properties) -> Iterator[tuple[Nodes, Node]]:
    """The table and the column of each name such as `shop.orders.amount`."""
    pending: list[Nodes] = [metric.get("expression", [])]
    for nodes in pending:
        pending += (node.inside for node in nodes if node.inside)
        shape = "".join("n" if node.is_name else node.text[0] if node.text in (".", "(") else " " for node in nodes)
        for name in re.finditer(r"n(?:\.n){2,3}(?![.(])", shape):
            yield nodes[name.start() : name.end() - 2], nodes[name.end() - 1]


def _expressions(value: Nodes) -> Iterator[Nodes]:
    for entry in listed(value):
        if len(entry) == 1 and entry[0].inside:
            yield from _expressions(entry)
        elif len(entry) == 1 and (entry[0].is_string or " AS " in entry[0].word):
            yield [entry[0].unquoted()]
        elif text_of(entry).upper() not in _NO_COLUMN:
            yield entry
