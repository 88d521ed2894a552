"""Makes the table of a stored relation from its shape, once for all the statements that read it."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from msgspec import Struct

from headwater.binder.columns import NOTHING, Value, through
from headwater.binder.tables import Table
from headwater.datatypes.system import TypeSystem
from headwater.datatypes.user_types import declared_type
from headwater.dialects.record import Dialect
from headwater.model.bindings import RelationView, Resolution
from headwater.model.edges import STAR, Certainty, Edge, Role
from headwater.model.extensions import UserTypes
from headwater.model.names import Name
from headwater.model.problems import Doubt, Reason
from headwater.model.shapes import NO_CAVEATS, UNEVEN, Caveats, ShapeColumn
from headwater.model.statements import Kind
from headwater.model.types import ARRAY, UNKNOWN, Type

Structs = tuple[tuple[str, tuple[str, ...]], ...]

_IDENTITY, _PROVEN = Role.IDENTITY, Certainty.PROVEN
_BARE_SIZED_TYPE = re.compile(r"[\w ]*(?:binary|bit|char|dec|num)[\w ]*", re.IGNORECASE)
_NOUNS = {kind: kind.value for kind in Kind} | {Kind.MATERIALIZED_VIEW: "materialized view", Kind.EXTERNAL: "table"}


class StoredRelation(Struct, frozen=True, eq=False, gc=False):
    """What a name means, whichever statement uses it."""

    table: Table
    ids: tuple[str, ...]
    description: str
    """For messages: `view "sales"`."""
    type_doubt: Reason | None
    """Why its columns may have other types."""


@lru_cache(maxsize=256)
def stored_relation(
    resolution: Resolution, structs: Structs, rules: Dialect, types: TypeSystem, known: UserTypes
) -> StoredRelation:
    """Where definitions tie, it has the columns of any of them, with an edge to each that has it."""
    relations = resolution.relations
    asked: set[str] = set()

    def type_of(written: str) -> Type:
        return declared_type(written, types, known, asked)

    table = Table((), NOTHING, Caveats(doubt=resolution.doubt) if resolution.doubt else NO_CAVEATS)
    certainty = _PROVEN if len(relations) == 1 or resolution.is_union else Certainty.AMBIGUOUS
    ids, columns, doubts = [], [], [resolution.doubt]
    for relation in relations:
        ids.append(relation.id)
        columns += _stored_columns(relation, certainty, structs, rules, type_of)
        doubts += relation.shape.type_doubt, relation.shape.caveats.doubt
        table.caveats |= relation.shape.caveats
        table.ignores_case |= relation.ignores_case
    first = relations[0]
    if len(relations) == 1:
        table.columns = columns
        table.logical_tables = sorted({each.logical_table for each in first.shape.columns if each.logical_table})
    else:
        table.columns = _pooled(columns, resolution.is_union)
        if len({tuple(column.key for column in relation.shape.columns) for relation in relations}) > 1:
            table.caveats |= UNEVEN
    if asked:
        table.user_types = asked
    doubt = _type_doubt(doubts) if any(doubts) else None
    return StoredRelation(table, tuple(ids), f'{_NOUNS[first.kind]} "{first.name}"', doubt)


def _type_doubt(doubts: Sequence[Reason | None]) -> Reason | None:
    """That a table may have more columns says nothing against the types of those that it has."""
    return next((doubt for doubt in doubts if doubt and doubt.doubt is not Doubt.MORE_COLUMNS), None)


def _pooled(columns: Sequence[Value], is_union: bool) -> list[Value]:
    pooled: dict[str, Value] = {}
    for column in columns:
        first = pooled.setdefault(column.key, column)
        if first is not column:
            first.edges += column.edges
            first.type = first.type if first.type == column.type else UNKNOWN
    if is_union and (unknown := pooled.get(STAR)):
        for column in filter(lambda each: each is not unknown, pooled.values()):
            column.edges += through([unknown], Name(column.name, column.key, 0, 0)).edges
    return list(pooled.values())


def _stored_columns(
    relation: RelationView, certainty: Certainty, structs: Structs, rules: Dialect, type_of: Callable[[str], Type]
) -> list[Value]:
    relation_id, owner, values = relation.id, relation.name, []
    may_lose_types = relation.is_listed or relation.has_foreign_types
    for column in _with_structs(relation, structs, rules.key) if structs else relation.shape.columns:
        edge, own = Edge(relation_id, column.id, _IDENTITY, certainty), column.type
        if column.declared_type and own == UNKNOWN:
            own = type_of(column.declared_type)
        if may_lose_types and (
            relation.has_foreign_types or (own.sizes and _BARE_SIZED_TYPE.fullmatch(column.declared_type))
        ):
            own = Type(alias=column.declared_type or column.type.alias)  # A copy of it is still told by this name.
        fields = (
            _stored_fields(column.fields or _fields_of_type(own), edge, owner, own)
            if column.fields or own.parts
            else ()
        )
        value = Value(column.name, column.key, (edge,), (), fields, None, None, owner, own, False, column.is_scalar)
        value.stored, value.is_hidden, value.excluded = column, column.is_hidden, column.excluded
        value.is_wildcard = column.id == STAR
        values.append(value)
    return values


def _fields_of_type(given: Type) -> tuple[ShapeColumn, ...]:
    """Those of a composite type that the workspace defines, or of an array of one."""
    struct = given.parts[0] if given.name == ARRAY else given
    labelled = zip(struct.labels, struct.parts, strict=False) if struct.alias else ()
    return tuple([ShapeColumn(label, label, label, _fields_of_type(part)) for label, part in labelled])


def _stored_fields(declared: Sequence[ShapeColumn], whole: Edge, owner: str, struct: Type) -> tuple[Value, ...]:
    fields = []
    for field in declared:
        is_wildcard = field.id == STAR
        path = whole.field if is_wildcard else f"{whole.field}.{field.key}".removeprefix(".")
        edge = Edge(whole.relation, whole.column, whole.role, whole.certainty, path)
        own = struct.field(field.name)
        nested = _stored_fields(field.fields, edge, owner, own)
        fields.append(
            Value(
                field.name,
                field.key,
                (edge,),
                fields=nested,
                owner=owner,
                is_scalar=field.is_scalar,
                is_wildcard=is_wildcard,
                type=own,
                stored=field,
            )
        )
    return tuple(fields)


def _with_structs(relation: RelationView, structs: Structs, key_of: Callable[[str], str]) -> list[ShapeColumn]:
    """The relation's columns, with the fields that the settings give to some."""
    columns = list(relation.shape.columns)
    own_parts = relation.name.lower().split(".")[::-1]
    for path, names in structs:
        table, _, name = path.rpartition(".")
        if any(a != b for a, b in zip(table.lower().split(".")[::-1], own_parts, strict=False)):
            continue
        key, fields = key_of(name), tuple(ShapeColumn(field, key_of(field), key_of(field)) for field in names)
        place = next((index for index, column in enumerate(columns) if column.key == key), None)
        if place is not None and not columns[place].fields:
            columns[place] = ShapeColumn(columns[place].name, key, columns[place].id, fields)
        elif place is None and relation.shape.has_wildcard:
            columns.append(ShapeColumn(name, key, key, fields, is_hidden=True))
    return columns
