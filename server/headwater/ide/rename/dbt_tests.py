"""The names in dbt's YAML that no statement reads: each `ref(…)`, and the `field` of a relationship."""

import re
from collections.abc import Iterator, Sequence

from headwater.base.paths import is_yaml
from headwater.dialects.table import get_dialect
from headwater.index.definitions import DBT_KINDS
from headwater.index.index import Index
from headwater.lineage.graph import ROWS, Node
from headwater.model.files import Location
from headwater.model.names import REF_SCHEMA

_REF = r"""ref\(\s*['"](?P<model>\w+)['"]\s*\)"""
_TO, _FIELD = rf"""\bto:\s*"?{_REF}"?""", r"""\bfield:\s*['"]?(?P<field>\w+)['"]?"""
_REFS = [re.compile(rf"\b{_REF}")]
_RELATIONSHIPS = [re.compile(rf"{first}[\s,]+{second}") for first, second in ((_TO, _FIELD), (_FIELD, _TO))]


def places_in_yaml(index: Index, nodes: Sequence[Node], name: str) -> Iterator[Location]:
    """`nodes` are the relations, or the columns, that have the name."""
    definitions = index.registry.definitions
    models = {each.relation for each in nodes if each.relation in definitions and not each.field}
    models = {each for each in models if definitions[each].kind in DBT_KINDS}
    if not models:
        return
    patterns, group = (_REFS, "model") if nodes[0].column == ROWS else (_RELATIONSHIPS, "field")
    for file in filter(None, map(index.file, filter(is_yaml, index.paths))):
        for match in (match for pattern in patterns for match in pattern.finditer(file.text)):
            meant = index.definitions_named((REF_SCHEMA, get_dialect(file.dialect).key(match["model"])), file.path)
            if match[group].lower() == name.lower() and any(each.id in models for each in meant):
                yield Location(file.path, *match.span(group))
