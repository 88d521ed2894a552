"""Makes shapes from declarations, and applies `ALTER TABLE` to them."""

import re
from collections.abc import Iterable, Sequence

from msgspec import structs

from headwater.model.edges import STAR
from headwater.model.extensions import type_key
from headwater.model.names import Name
from headwater.model.problems import Doubt, Reason
from headwater.model.queries import ColumnSpec
from headwater.model.shapes import UNEVEN, WILDCARD, Caveats, Shape, ShapeColumn, fresh_id
from headwater.model.statements import (
    AddColumn,
    ChangeColumn,
    ColumnChange,
    DropColumn,
    PossibleGain,
    RenameType,
    SetKey,
    UnknownChange,
)
from headwater.model.types import UNKNOWN, Type

Alteration = tuple[ColumnChange, bool]
"""A change, and whether it is sure to have happened. After an unsure one, a column's old name is still no error."""

_MAY_HAVE_FIELDS = re.compile(
    r"struct|row|record|map|json|variant|super|object|tuple|nested|any"
    r"|^(?!(?:big|small)?int|bool|char|date|float|inet|numeric|real|text|time|uuid|varchar)[\w.]++\[",  # A user's type.
    re.IGNORECASE,
)


def declared_column(spec: ColumnSpec, taken: set[str]) -> ShapeColumn:
    field_ids: set[str] = set()
    return ShapeColumn(
        spec.name.text,
        spec.name.key,
        fresh_id(spec.name.key, taken),
        tuple([declared_column(field, field_ids) for field in spec.fields]),
        bool(spec.type) and not _MAY_HAVE_FIELDS.search(spec.type),
        spec.is_hidden,
        spec.is_automatic,
        spec.computed is not None,
        spec.is_partition,
        missing_in=spec.missing_in,
        declared_type=spec.type,
        is_key=spec.is_key,
        is_constrained=spec.is_constrained,
    )


def altered(shape: Shape, alterations: Iterable[Alteration]) -> Shape:
    columns, retired = list(shape.columns), list(shape.retired)
    taken = {*retired, *(column.id for column in columns)}
    keys, has_partitions = {STAR, *(column.key for column in columns)}, any(column.is_partition for column in columns)
    caveats, type_doubt, has_unknown_key = shape.caveats, shape.type_doubt, shape.has_unknown_key
    for change, is_sure in alterations:
        if isinstance(change, PossibleGain):
            caveats |= Caveats(doubt=Reason(Doubt.MORE_COLUMNS, change.reason))
            continue
        if isinstance(change, RenameType):
            columns = [_with_type_renamed(column, change) for column in columns]
            continue
        if isinstance(change, SetKey):
            columns, has_unknown_key = keyed(columns, change.columns), not change.columns
            continue
        if isinstance(change, ChangeColumn) and change.column.type and not is_sure:
            type_doubt = Reason(Doubt.OTHER_TIME, f'the type of "{change.name.text}" may not have changed by then')
        if isinstance(change, UnknownChange):
            type_doubt = Reason(Doubt.OTHER_TIME, "a change to it could not be read")
        caveats = caveats if is_sure or caveats.is_uneven else caveats | UNEVEN
        if isinstance(change, AddColumn):
            if change.column.name.key in keys or change.after or change.is_first or change.is_late or has_partitions:
                _add(columns, change, taken)
            else:  # A table may gain hundreds, and this needs no search.
                columns.append(declared_column(change.column, taken))
            keys.add(change.column.name.key)
            has_partitions |= change.column.is_partition
            # One that may have been dropped is surely there again.
            back = [column.id for column in columns if column.key == change.column.name.key] if retired else []
            retired = [each for each in retired if each not in back]
        elif not isinstance(change, DropColumn | ChangeColumn):
            columns += [] if any(column.id == STAR for column in columns) else [WILDCARD]
        elif (place := _place(columns, change.name.key)) is not None:
            old = columns.pop(place)
            if isinstance(change, ChangeColumn) and change.is_last and is_sure:
                old = structs.replace(old, is_late=False)
            # A dump of today's schema already has the name that an old upgrade gives.
            if isinstance(change, ChangeColumn) and (change.column.name.key == old.key or _is_free(columns, change)):
                columns.insert(_new_place(columns, change, place), _changed(old, change.column))
                keys.add(change.column.name.key)
            else:
                retired.append(old.id)
            if not is_sure and _place(columns, old.key) is None:
                columns.append(structs.replace(old, is_hidden=True))
    return Shape(tuple(columns), caveats, tuple(retired), shape.ignores_case, type_doubt, has_unknown_key)


def keyed(columns: Sequence[ShapeColumn], key: Sequence[Name]) -> list[ShapeColumn]:
    """The columns under a new primary key."""
    keys = {name.key for name in key}
    return [structs.replace(column, is_key=column.key in keys) for column in columns]


def _with_type_renamed(column: ShapeColumn, change: RenameType) -> ShapeColumn:
    def spelt(written: str) -> str:
        name, *array = written.partition("[")
        return "".join([*name.rpartition(".")[:2], change.new, *array]) if type_key(name) == change.old else written

    def renamed(own: Type) -> Type:
        return structs.replace(own, alias=spelt(own.alias), parts=tuple(map(renamed, own.parts)))

    return structs.replace(column, declared_type=spelt(column.declared_type), type=renamed(column.type))


def _is_free(columns: list[ShapeColumn], change: ChangeColumn) -> bool:
    return all(column.key != change.column.name.key or column.is_hidden for column in columns)


def _add(columns: list[ShapeColumn], change: AddColumn, taken: set[str]) -> None:
    existing = _place(columns, change.column.name.key)
    if existing is not None:
        columns[existing] = structs.replace(columns[existing], is_hidden=change.column.is_hidden)
        return
    last = next((index for index, column in enumerate(columns) if column.is_partition), len(columns))
    column = declared_column(change.column, taken)
    columns.insert(
        _new_place(columns, change, last), structs.replace(column, is_late=True) if change.is_late else column
    )


def _new_place(columns: list[ShapeColumn], change: AddColumn | ChangeColumn, usual: int) -> int:
    if change.is_first:
        return 0
    if isinstance(change, ChangeColumn) and change.is_last:
        return len(columns)
    after = _place(columns, change.after.key) if change.after else None
    return usual if after is None else after + 1


def _changed(old: ShapeColumn, spec: ColumnSpec) -> ShapeColumn:
    if spec.type:
        typed = declared_column(spec, set())
        old = structs.replace(
            old, fields=typed.fields, is_scalar=typed.is_scalar, declared_type=spec.type, type=UNKNOWN
        )
    old = structs.replace(old, is_constrained=True) if spec.is_constrained else old
    return old if spec.name.key == old.key else structs.replace(old, name=spec.name.text, key=spec.name.key)


def _place(columns: list[ShapeColumn], key: str) -> int | None:
    return next((index for index, column in enumerate(columns) if column.key == key), None)
