"""Finds what a name means in a lineage, and cuts a lineage down to one column and what it comes from."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from headwater.base.errors import InputError, ambiguous, unknown
from headwater.lineage.edge_list import fields_overlap, parts_of
from headwater.lineage.user_names import fitting, unquoted
from headwater.model.lineage import Detail, Lineage, ReportedColumn, ReportedRelation, Source

if TYPE_CHECKING:
    from headwater.index.index import Index

ColumnKey = tuple[str, str]
"""A relation's key, and a column's name."""


def source_key(source: Source) -> ColumnKey:
    return source.relation_id or source.relation, source.column


def columns_by_key(lineage: Lineage) -> dict[ColumnKey, tuple[ReportedRelation, ReportedColumn]]:
    return {(r.key, column.name): (r, column) for r in lineage.relations for column in r.columns}


class Names:
    def __init__(
        self, relations: Sequence[ReportedRelation], *, with_relations: bool, with_columns: bool = True
    ) -> None:
        self._what = " or ".join(["column"] * with_columns + ["relation"] * with_relations)
        self._meanings: defaultdict[str, list[tuple[ReportedRelation, ReportedColumn | None]]] = defaultdict(list)
        self._by_id: dict[str, tuple[ReportedRelation, ReportedColumn | None]] = {}
        self._first_columns = {each.name: f"{each.name}.{each.columns[0].name}" for each in relations if each.columns}
        for relation in relations:
            for column in [*[None] * with_relations, *relation.columns * with_columns]:
                ending = f".{column.name}" if column else ""
                self._meanings[relation.name + ending].append((relation, column))
                if "@" in relation.id:
                    self._by_id[relation.id + ending] = relation, column

    def find(self, name: str) -> list[tuple[ReportedRelation, ReportedColumn | None]]:
        """Several where a relation is defined more than once."""
        if name in self._by_id:
            return [self._by_id[name]]
        found = fitting(name, self._meanings)
        if len(found) > 1:
            raise ambiguous(name, found)
        if found:
            return self._meanings[found[0]]
        for owner in fitting(name, self._first_columns):
            raise InputError(f'"{name}" is a relation; name a column of it, such as "{self._first_columns[owner]}"')
        raise unknown(self._what, name, self._alike(unquoted(name).lower()), lists_all=False)

    def _alike(self, lowered: str) -> set[str]:
        """Names of as many parts. Comparing with each of a large workspace is slow, so one typo is tried first."""
        parts = lowered.count(".") + 1
        alike = {".".join(full.split(".")[-parts:]) for full in self._meanings}
        owner, _, last = lowered.rpartition(".")
        near = {each for each in alike if each.lower().startswith(f"{owner}.") or each.lower().endswith(f".{last}")}
        return near or alike


def level_to_search(detail: Detail) -> Detail:
    """The level at which to look for a column: `flat` leaves out those in the middle of a chain."""
    if detail is Detail.TABLES:
        raise InputError('one column cannot be followed at the detail "tables", which has no columns')
    return Detail.RELATIONS if detail is Detail.FLAT else detail


def narrowed(index: Index, lineage: Lineage, name: str, detail: Detail) -> tuple[Lineage, list[ColumnKey]]:
    """`lineage` is at `level_to_search(detail)`. Also gives the columns that the name means."""
    from headwater.lineage.flattening import flattened
    from headwater.lineage.graph import graph_of
    from headwater.lineage.listing import Listing

    found = Names(lineage.relations, with_relations=False).find(name)
    roots = [(relation.key, column.name) for relation, column in found if column]
    if detail is Detail.FLAT:
        relations = flattened(Listing(graph_of(index)), ends_at={key for key, _ in roots})
        lineage = replace(lineage, detail=detail.value, relations=relations)
    followed = _followed(lineage, roots)
    keys = {key for key, _ in followed}
    relations = [
        replace(relation, columns=_kept(relation, followed), rows=[], reads=[], inputs=[])
        for relation in lineage.relations
        if relation.key in keys
    ]
    return replace(lineage, relations=relations), roots


def _followed(lineage: Lineage, roots: list[ColumnKey]) -> dict[ColumnKey, set[str]]:
    """For each column on the way, the fields that are. The empty one is the whole column."""
    columns = columns_by_key(lineage)
    followed: defaultdict[ColumnKey, set[str]] = defaultdict(set)
    pending = [(root, "") for root in roots]
    while pending:
        key, field = pending.pop()
        if field not in followed[key]:
            followed[key].add(field)
            sources = _sources_of(columns[key][1], {field}) if key in columns else []
            pending += [(source_key(source), source.field) for source in sources]
    return followed


def _sources_of(column: ReportedColumn, fields: set[str]) -> list[Source]:
    if "" in fields:
        return column.sources
    parts = (sources for path, sources in parts_of(column) if any(fields_overlap(path, each) for each in fields))
    return sorted({source for sources in parts for source in sources})


def _kept(relation: ReportedRelation, followed: dict[ColumnKey, set[str]]) -> list[ReportedColumn]:
    return [
        replace(column, sources=_sources_of(column, fields), fields=())
        for column in relation.columns
        if (fields := followed.get((relation.key, column.name)))
    ]
