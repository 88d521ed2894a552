"""Answers a template's question about a relation's columns from the index."""

from headwater.datatypes.systems import type_system
from headwater.index.index import Index
from headwater.model.edges import STAR
from headwater.model.names import Key
from headwater.model.statements import Kind
from headwater.templating.dbt.context import DbtColumn, DbtShape


def shape_in(index: Index, key: Key, path: str) -> DbtShape | None:
    """None where nothing is known. `path` is the file that asks."""
    definition = next(iter(index.definitions_named(key, path)), None)
    shape = index.final_shape(definition) if definition else None
    named = [column for column in shape.columns if column.id != STAR and not column.is_hidden] if shape else []
    if definition is None or shape is None or not named:
        return None
    bound = index.bound(index.registry.makers[definition.id])
    if bound and bound.cycle_member.problem:
        return None  # Each answer would change the next, without end.
    written = [entry for write in (bound.binding.writes if bound else ()) for entry in write.columns]
    system = type_system(definition.place.dialect)
    types = {each.id: each.declared_type or system.spell(each.type) for each in named}
    # A column that is named after a placeholder is only a sample of those that there are.
    columns = tuple(DbtColumn(each.name, each.key, types.get(each.id, "")) for each in named if "${" not in each.name)
    is_open = shape.has_wildcard or shape.caveats.is_open or len(columns) < len(named)
    is_model = definition.kind is Kind.MODEL
    passes_star = any(entry.id == STAR and entry.edges for entry in written)
    return DbtShape(columns, is_open, has_wildcard=passes_star if is_model else shape.has_wildcard)
