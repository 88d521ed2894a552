"""The relations, CTEs and columns of a file, and a search for them across the workspace."""

from __future__ import annotations

from collections.abc import Iterator
from heapq import nsmallest

from msgspec import Struct

from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.lineage.graph import Node, graph_of
from headwater.lineage.statement_names import named_entries
from headwater.model.files import Location
from headwater.model.statements import Kind

COLUMN, CTE = "column", "cte"
_MAX_MATCHES = 200
_MAX_STEPS_WITH_CTES = 50
"""Listing CTEs binds a statement again. Editors ask after every edit, so a long file goes without them."""


class Symbol(Struct, frozen=True):
    name: str
    kind: str
    """A kind of relation, `COLUMN` or `CTE`."""
    location: Location
    """Of its name."""
    whole: Location
    detail: str = ""
    children: tuple[Symbol, ...] = ()


def document_symbols(index: Index, path: str) -> list[Symbol]:
    script, relations = index.script(path), graph_of(index).relations
    symbols = []
    for step in script.offsets if script else ():
        created = index.context(step).created
        location = relations.location(created.id) if created else None
        if script and created and location:
            ctes = _ctes(index, step) if len(script.offsets) <= _MAX_STEPS_WITH_CTES else ()
            children = sorted((*ctes, *_columns(index, step)), key=lambda symbol: symbol.location)
            whole = _around(index.locate(step, (step.statement.start, step.statement.end)), location)
            kind = created.kind.value
            symbols.append(Symbol(created.name, kind, location, whole, kind.replace("_", " "), tuple(children)))
    return symbols


def workspace_symbols(index: Index, query: str) -> list[Symbol]:
    """Relations whose names hold the query's letters in order, and then columns whose names hold the query."""
    graph, wanted = graph_of(index), query.lower()
    live = [each for each in index.registry.definitions.values() if not each.is_dropped and each.kind is not Kind.TYPE]
    matching = (each for each in live if _has_letters(each.name.lower(), wanted))
    symbols = []
    for each in nsmallest(_MAX_MATCHES, matching, lambda d: (wanted not in d.name.lower(), len(d.name), d.id)):
        if location := graph.relations.location(each.id):
            symbols.append(Symbol(each.name, each.kind.value, location, location))
    table, _, name = wanted.rpartition(".")
    for each in live if len(name) > 2 or table else ():
        if len(symbols) >= _MAX_MATCHES:
            break
        shape = index.final_shape(each) if table in each.name.lower() else None
        for column in shape.columns if shape else ():
            if name in column.key and (location := graph.location(Node(each.id, column.id))):
                symbols.append(Symbol(column.name, COLUMN, location, location, each.name))
    return symbols


def _ctes(index: Index, step: Step) -> Iterator[Symbol]:
    for inner in index.trace(step).steps:
        if inner.is_cte and inner.span:
            places = [(c.name, index.locate(step, c.span)) for c in inner.table.columns if c.span]
            columns = tuple(Symbol(name, COLUMN, place, place) for name, place in places)
            location = index.locate(step, inner.span)
            yield Symbol(inner.name, CTE, location, _around(location, *(place for _, place in places)), "CTE", columns)


def _columns(index: Index, step: Step) -> Iterator[Symbol]:
    for node, entry in named_entries(index, step):
        if entry.span and not node.field:
            location = index.locate(step, entry.span)
            yield Symbol(entry.name, COLUMN, location, location, entry.type)


def _around(*locations: Location) -> Location:
    return Location(locations[0].path, min(each.start for each in locations), max(each.end for each in locations))


def _has_letters(name: str, letters: str) -> bool:
    remaining = iter(name)
    return all(letter in remaining for letter in letters)
