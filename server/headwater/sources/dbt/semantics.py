"""dbt's semantic layer. A metric names measures and dimensions, and those name columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from headwater.model.statements import SEMANTIC_NAME
from headwater.sources.dbt.snippets import Snippet, snippets_in
from headwater.templating.dbt.context import Question
from headwater.templating.dbt.yaml_tree import YamlNode

_SECTIONS = {"entities": "entity", "dimensions": "dimension", "measures": "measure"}
_CALL = re.compile(r"""\b(?:Dimension|TimeDimension|Entity)\(\s*\\?['"]+(\w+)""")
_MEASURES = ("measure", "base_measure", "conversion_measure")
_BUILT_IN = "metric_time"


class Element(NamedTuple):
    """An entity, a dimension or a measure. It has no place, so that it stays equal when its file is edited."""

    name: str
    is_measure: bool
    entities: frozenset[str]
    """Those by which a filter reaches its model."""
    model: Question
    sql: str


class ElementName(NamedTuple):
    """A measure, or a path such as `order__ordered_at__month`, in a metric or a saved query."""

    text: str
    start: int
    end: int
    is_measure: bool

    def is_declared(self, elements: Iterable[Element]) -> bool:
        parts = self.text.lower().split("__")
        # A grain, such as `month`, may follow the name of a dimension.
        names = parts[-2:] if len(parts) > 2 else parts[-1:]
        return _BUILT_IN in parts or any(each.name in names for each in self._kin(elements))

    def meaning(self, elements: Iterable[Element]) -> Element | None:
        """None unless just one fits."""
        parts = ["", *self.text.lower().split("__")]
        pairs = list(pairwise(parts))[-2 if len(parts) > 3 else -1 :]
        for entity, name in reversed(pairs):
            named = [each for each in self._kin(elements) if each.name == name]
            if found := [each for each in named if not entity or entity in each.entities]:
                return found[0] if len(found) == 1 else None
        return None

    def _kin(self, elements: Iterable[Element]) -> Iterator[Element]:
        return (each for each in elements if each.is_measure == self.is_measure)


class Declaration(NamedTuple):
    purpose: str
    name: YamlNode
    expression: YamlNode
    type: str


def declarations(model: YamlNode) -> list[Declaration]:
    """Those of a semantic model, or of a model's own entry, where dbt 1.12 has them."""
    listed = [
        (purpose, each)
        for owner in (model, model["derived_semantics"])
        for section, purpose in _SECTIONS.items()
        for each in owner[section]
    ]
    listed += [("measure", each) for each in model["metrics"] if each["agg"]]
    found = [Declaration(purpose, each["name"], each["expr"], each["type"].text) for purpose, each in listed]
    for column in model["columns"]:
        for purpose in ("entity", "dimension"):
            if each := column[purpose]:
                name, expression = (each["name"], column["name"]) if each["name"] else (column["name"], each["name"])
                found.append(Declaration(purpose, name, expression, each["type"].text or each.text))
    return found


def semantic_snippets(declared: Iterable[Declaration]) -> Iterator[Snippet]:
    """An element with no `expr` is the column of its name."""
    for each in declared:
        yield from snippets_in(each.purpose if each.expression else SEMANTIC_NAME, each.expression or each.name)


def elements_of(node: YamlNode, declared: Sequence[Declaration], model: Question) -> Iterator[Element]:
    own = (each.name.text for each in declared if each.purpose == "entity" and each.type != "foreign")
    entities = frozenset(name.lower() for name in (*own, node["primary_entity"].text))
    for each in declared:
        sql = (each.expression or each.name).text
        yield Element(each.name.text.lower(), each.purpose == "measure", entities, model, sql)


def element_names(metric: YamlNode) -> list[ElementName]:
    """Wherever they stand in a metric or a saved query."""
    found: list[ElementName] = []
    for node in metric.walk():
        calls = _CALL.finditer(node.document.text, node.start, node.end)
        found += (ElementName(call[1], *call.span(1), is_measure=False) for call in calls)
        measures = (node[key]["name"] or node[key] for key in _MEASURES)
        found += (ElementName(each.text, each.start, each.end, is_measure=True) for each in measures if each.text)
    return sorted(found)


def metric_snippets(metric: YamlNode) -> Iterator[Snippet]:
    """Before dbt 1.6, a metric named the columns of its model itself."""
    values = [metric["expression"] or metric["sql"], metric["timestamp"], metric["dimensions"]]
    for value in (*values, *(each["field"] for each in metric["filters"])):
        yield from snippets_in("measure", value)
