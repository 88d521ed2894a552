"""Cuts a lineage down to one column and what it comes from."""

from collections import defaultdict
from functools import partial

from msgspec.structs import replace

from headwater.base.errors import InputError
from headwater.index.index import Index
from headwater.lineage.edge_list import parts_of
from headwater.lineage.flattening import flattened
from headwater.lineage.graph import Node, graph_of
from headwater.lineage.levels import ReportedGraph
from headwater.lineage.listing import Listing
from headwater.lineage.other_names import own_names
from headwater.lineage.user_names import Names
from headwater.lineage.walk import Direction, walk
from headwater.model.edges import fields_overlap
from headwater.model.lineage import ColumnKey, Detail, Lineage, ReportedColumn


def level_to_search(detail: Detail) -> Detail:
    """The level at which to look for a column: `flat` leaves out those in the middle of a chain."""
    if detail is Detail.TABLES:
        raise InputError('one column cannot be followed at the detail "tables", which has no columns')
    return Detail.RELATIONS if detail is Detail.FLAT else detail


def narrowed(index: Index, lineage: Lineage, name: str, detail: Detail) -> tuple[Lineage, list[ColumnKey]]:
    """`lineage` is at `level_to_search(detail)`. Also gives the columns that the name means."""
    listing = Listing(graph_of(index))
    found = Names(lineage.relations, partial(own_names, listing), with_relations=False).find(name)
    roots = [(relation.key, column.name) for relation, column in found if column]
    relations = lineage.relations
    if detail is Detail.FLAT:
        relations = flattened(listing, ends_at={key for key, _ in roots})
    level = ReportedGraph(relations, detail)
    starts = [Node(level.labels.of(relation), column.name) for relation, column in found if column]
    fields: defaultdict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for node in (*starts, *(each.node for each in walk(level, starts, Direction.UP, lambda hop: hop.source.column))):
        fields[node.relation][node.column].add(node.field)
    kept = [
        replace(
            each, columns=[_cut(c, own[c.name]) for c in each.columns if c.name in own], rows=[], reads=[], inputs=[]
        )
        for each in relations
        if (own := fields.get(level.labels.of(each)))
    ]
    return replace(lineage, detail=detail.value, relations=kept), roots


def _cut(column: ReportedColumn, fields: set[str]) -> ReportedColumn:
    """Keeps the sources of some of its fields."""
    parts = parts_of(column)
    kept = [sources for path, sources in parts if any(fields_overlap(path, each) for each in fields)]
    sources = column.sources if len(kept) == len(parts) else sorted({source for each in kept for source in each})
    return replace(column, sources=sources, fields=())
