"""Joins the versions of one definition that a template gives, so that its relation has the columns of each."""

from functools import cache, lru_cache
from typing import Any, TypeGuard

from msgspec import Struct
from msgspec.structs import astuple, replace

from headwater.model.files import PlacedChunk
from headwater.model.names import Key, Name, TableName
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

_SCALARS = frozenset({int, str, bool, type(None)})
_LEAVES = _SCALARS | {Name, ColumnRef, TableName}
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
    return not _outputs(later.chunk) <= frozenset().union(*[_outputs(each.chunk) for each in earlier])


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


def _outputs(chunk: Chunk) -> frozenset[object]:
    return frozenset().union(*[_body_outputs(each) for each in statements_in(chunk.blocks)])


@lru_cache(maxsize=8)
def _body_outputs(statement: Statement) -> frozenset[object]:
    """What decides the names of columns, at any depth: aliases, bare columns and stars."""
    found: set[object] = set()
    pending: list[Any] = [statement.body()]
    while pending:
        node = pending.pop()
        kind = type(node)
        if kind in _LEAVES:
            continue
        if kind is tuple:
            pending += node
        elif kind is Item and node.alias:
            found.add(node.alias.key)
        elif kind is Item and isinstance(node.value, ColumnRef):
            found.add(node.value.parts[-1].key)
        elif kind is Star:
            found.add((tuple(part.key for part in node.qualifier), len(node.exclude)))
        elif isinstance(node, Struct):
            pending += astuple(node)
    return frozenset(found)


def shifted(node: Any, shift: int) -> Any:
    if isinstance(node, tuple):
        return tuple([shifted(each, shift) for each in node])
    if not isinstance(node, Struct):
        return node
    if isinstance(node, Statement):
        node = replace(node, packed_body=pack(shifted(node.body(), shift)))
    values = [each if type(each) in _SCALARS else shifted(each, shift) for each in astuple(node)]
    for number in _offsets_among(node.__struct_fields__):
        values[number] += shift
    return type(node)(*values)


@cache
def _offsets_among(fields: tuple[str, ...]) -> list[int]:
    return [number for number, name in enumerate(fields) if name in ("start", "end")]
