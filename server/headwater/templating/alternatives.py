"""Joins the versions of one query that a template's renderings give, so that its relation has the columns of each."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from headwater.model.files import PlacedChunk
from headwater.model.names import Key, TableName
from headwater.model.queries import Branch, ColumnRef, Item, Query, SetOperation, SetOperator, Star
from headwater.model.statements import Chunk, Create, Output, Statement, Structure, pack

_OFFSETS = ("start", "end")


def subject_of(placed: PlacedChunk) -> Key | None:
    """The name that a lone query defines, which is empty for a bare one. None for any other chunk."""
    match placed.chunk.blocks:
        case [Statement(effect=Output(), packed_body=body)] if body:
            return ()
        case [Statement(effect=Create(name=name), packed_body=body)] if body:
            return name.key
    return None


def adds_columns(first: PlacedChunk, later: PlacedChunk) -> bool:
    """Whether the later version may have a column that the first lacks."""
    return not set(_outputs(_statement(later).body())) <= set(_outputs(_statement(first).body()))


def joined(first: PlacedChunk, later: PlacedChunk) -> PlacedChunk | None:
    """Both as a union by name, in the place of the first. None if one holds no query."""
    shift = later.start - first.start
    one, other = _statement(first), _statement(later)
    body, left, right = one.body(), _query(one), _query(other)
    if left is None or right is None:
        return None
    branch = Branch(SetOperator.UNION, _shifted(right, shift), shift, shift, keeps_duplicates=True, by_name=True)
    union = SetOperation(left, (branch,))
    statement = replace(
        one,
        end=other.end + shift,
        packed_body=pack(replace(body, query=union) if isinstance(body, Structure) else union),
        tables=one.tables + _shifted(other.tables, shift),
        functions=one.functions + _shifted(other.functions, shift),
        problems=one.problems + _shifted(other.problems, shift),
        gaps=one.gaps + _shifted(other.gaps, shift),
        has_ctes=one.has_ctes or other.has_ctes,
    )
    return replace(first, chunk=Chunk((statement,), first.chunk.statement_count, is_adjusted=True))


def _statement(placed: PlacedChunk) -> Statement:
    (statement,) = placed.chunk.blocks
    assert isinstance(statement, Statement), "only a chunk that has a subject is joined"
    return statement


def _query(statement: Statement) -> Query | None:
    body = statement.body()
    return body.query if isinstance(body, Structure) else body


def _outputs(root: object) -> Iterator[object]:
    """What decides the names of columns, at any depth: aliases, bare columns and stars."""
    pending = [root]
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


def _shifted(node: Any, shift: int) -> Any:
    if isinstance(node, tuple):
        return tuple([_shifted(each, shift) for each in node])
    if not isinstance(node, Struct):
        return node
    fields = ((name, getattr(node, name)) for name in node.__struct_fields__)
    return type(node)(*[value + shift if name in _OFFSETS else _shifted(value, shift) for name, value in fields])
