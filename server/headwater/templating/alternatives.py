"""Joins the versions of one definition that a template gives, so that its relation has the columns of each."""

from collections.abc import Iterator
from typing import Any, TypeGuard

from msgspec import Struct
from msgspec.structs import replace

from headwater.model.files import PlacedChunk
from headwater.model.names import Key, TableName
from headwater.model.queries import Branch, ColumnRef, ColumnSpec, Item, Query, SetOperation, SetOperator, Star
from headwater.model.statements import (
    Block,
    Body,
    Choice,
    Chunk,
    Create,
    Like,
    Output,
    Routine,
    Statement,
    Structure,
    pack,
    statements_in,
)

_OFFSETS = ("start", "end")
_Entry = ColumnSpec | Like


def subject_of(placed: PlacedChunk) -> Key | None:
    """The name that a lone definition gives, which is empty for a bare query. None for any other chunk."""
    match placed.chunk.blocks:
        case [Statement(effect=Output(), packed_body=body)] if body:
            return ()
        case [Statement(effect=Create(name=name), packed_body=body)] if body:
            return name.key
        case [Routine(header=Statement(effect=Create(name=name)))]:
            return name.key
    return None


def adds_columns(earlier: list[PlacedChunk], later: PlacedChunk) -> bool:
    """Whether the later version may have a column that the earlier ones lack."""
    return not set(_outputs([later])) <= set(_outputs(earlier))


def joined(first: PlacedChunk, later: PlacedChunk, version: int) -> PlacedChunk | None:
    """One chunk for two that follow each other. `version` numbers the later one. None if they cannot be made one."""
    shift = later.start - first.start
    one, other = first.chunk.blocks[0], shifted(later.chunk.blocks[0], shift)
    both: Block | None = None
    if isinstance(one, Statement) and isinstance(other, Statement):
        # Where one lists its columns and the other has a query, the index keeps both definitions.
        both = _joined(one, other, version) or Choice(((one,), (other,)))
    elif isinstance(one, Routine) and isinstance(other, Routine) and one.header and other.header:
        header = _joined(one.header, other.header, version) or one.header
        known = {each.name.key for each in one.parameters}
        parameters = (*one.parameters, *(each for each in other.parameters if each.name.key not in known))
        body = (Choice((one.body, other.body)),) if one.body or other.body else ()
        both = replace(one, header=header, parameters=parameters, body=body)
    if both is None:
        return None
    return PlacedChunk(first.start, later.end, Chunk((both,), first.chunk.statement_count, is_adjusted=True))


def _joined(one: Statement, other: Statement, version: int) -> Statement | None:
    body, later_body, left, right = one.body(), other.body(), _query(one), _query(other)
    if left is not None and right is not None:
        branch = Branch(
            SetOperator.UNION, right, other.start, other.start, keeps_duplicates=True, by_name=True, is_alternative=True
        )
        union = SetOperation(left, (branch,))
        body = replace(body, query=union) if isinstance(body, Structure) else union
    elif _is_declared(body) and _is_declared(later_body):
        body = replace(
            body,
            columns=_either(body.columns, later_body.columns, version),
            uses=body.uses + later_body.uses,
            comments=body.comments + later_body.comments,
            is_open=body.is_open or later_body.is_open,
        )
    else:
        return None
    return replace(
        one,
        end=other.end,
        packed_body=pack(body),
        tables=one.tables + other.tables,
        functions=one.functions + other.functions,
        problems=one.problems + other.problems,
        gaps=one.gaps + other.gaps,
        has_ctes=one.has_ctes or other.has_ctes,
    )


def _is_declared(body: Body | None) -> TypeGuard[Structure]:
    return isinstance(body, Structure) and body.query is None and body.clone_of is None


def _either(earlier: tuple[_Entry, ...], later: tuple[_Entry, ...], version: int) -> tuple[_Entry, ...]:
    """The columns of both, each marked with the versions that lack it. A new one keeps its place."""
    earlier_keys, later_keys = set(map(_key, earlier)), set(map(_key, later))
    types = {entry.name.key: entry.type for entry in later if isinstance(entry, ColumnSpec)}
    new_before: dict[object, list[_Entry]] = {}
    new: list[_Entry] = []
    for entry in later:
        if _key(entry) in earlier_keys:
            new_before[_key(entry)], new = new, []
        else:
            new.append(_missing_in(entry, (1 << version) - 1))
    columns: list[_Entry] = []
    for entry in earlier:
        columns += new_before.pop(_key(entry), ())
        if isinstance(entry, ColumnSpec) and types.get(entry.name.key, entry.type).lower() != entry.type.lower():
            entry = replace(entry, type="")
        columns.append(entry if _key(entry) in later_keys else _missing_in(entry, 1 << version))
    return (*columns, *new)


def _key(entry: _Entry) -> object:
    return entry.name.key if isinstance(entry, ColumnSpec) else entry.table.key


def _missing_in(entry: _Entry, versions: int) -> _Entry:
    return replace(entry, missing_in=entry.missing_in | versions) if isinstance(entry, ColumnSpec) else entry


def _query(statement: Statement) -> Query | None:
    body = statement.body()
    return body.query if isinstance(body, Structure) else body


def _outputs(chunks: list[PlacedChunk]) -> Iterator[object]:
    """What decides the names of columns, at any depth: aliases, bare columns and stars."""
    pending: list[object] = [each.body() for placed in chunks for each in statements_in(placed.chunk.blocks)]
    while pending:
        node = pending.pop()
        if isinstance(node, Item) and node.alias:
            yield node.alias.key
        elif isinstance(node, Item) and isinstance(node.value, ColumnRef):
            yield node.value.parts[-1].key
        elif isinstance(node, Star):
            yield tuple(part.key for part in node.qualifier), len(node.exclude)
        elif isinstance(node, Struct) and not isinstance(node, ColumnRef | TableName):
            pending += (getattr(node, name) for name in node.__struct_fields__)
        elif isinstance(node, tuple):
            pending += node


def shifted(node: Any, shift: int) -> Any:
    if isinstance(node, tuple):
        return tuple([shifted(each, shift) for each in node])
    if not isinstance(node, Struct):
        return node
    if isinstance(node, Statement):
        node = replace(node, packed_body=pack(shifted(node.body(), shift)))
    fields = ((name, getattr(node, name)) for name in node.__struct_fields__)
    return type(node)(*[value + shift if name in _OFFSETS else shifted(value, shift) for name, value in fields])
