"""Narrows the edges of a written column to one of its fields, or those of a `*` to one column."""

from collections.abc import Sequence

from msgspec import structs

from headwater.binder.columns import contested
from headwater.model.bindings import Written
from headwater.model.edges import STAR, Edge, Role

_DEEPEST_FIELD = 8
"""A deeper field is traced as the struct that holds it, since each union of two fields doubles the paths."""


def descend(entry: Written, path: str) -> tuple[Written, list[str]]:
    """The deepest known field along a path, and the rest of the path."""
    rest = path.split(".") if path else []
    while rest and (field := next((each for each in entry.fields if each.id == rest[0]), None)):
        entry, rest = field, rest[1:]
    return entry, rest


def field_edges(entry: Written, path: str) -> Sequence[Edge]:
    if not path:
        return entry.edges
    entry, rest = descend(entry, path)
    if rest and any(field.id == STAR for field in entry.fields):
        return through_stars(entry.fields, rest[0], ".".join(rest[1:]))
    return [_below(edge, ".".join(rest)) for edge in entry.edges]


def through_stars(entries: Sequence[Written], column: str, field: str) -> Sequence[Edge]:
    """The edges of a column that one of the entries called `*` must stand for."""

    def narrowed(edge: Edge) -> Edge:
        if edge.column == STAR and edge.role.is_direct:
            return _below(structs.replace(edge, column=column), field)
        return _below(_below(edge, column), field)

    groups = list(dict.fromkeys(tuple(map(narrowed, entry.edges)) for entry in entries if entry.id == STAR))
    return groups[0] if len(groups) == 1 else contested(groups)


def _below(edge: Edge, path: str) -> Edge:
    if not path or edge.role is not Role.IDENTITY:
        return edge
    parts = f"{edge.field}.{path}".removeprefix(".").split(".")
    return structs.replace(edge, field=".".join(parts[:_DEEPEST_FIELD]))
