"""Lineage at each level of detail, each part worked out when it is first asked for."""

from functools import cached_property

from headwater.index.index import Index
from headwater.lineage.edge_list import Edge, Labels, edge_list
from headwater.lineage.flattening import flattened
from headwater.lineage.graph import graph_of
from headwater.lineage.listing import Listing
from headwater.lineage.narrowing import Names
from headwater.lineage.report import relations_at
from headwater.lineage.walk import EdgeEnd, Network
from headwater.model.lineage import Detail, ReportedColumn, ReportedRelation

_Found = list[tuple[ReportedRelation, ReportedColumn | None]]


class Level:
    def __init__(self, relations: list[ReportedRelation], detail: Detail, labels: Labels | None = None) -> None:
        self.relations = relations
        self.labels = labels or Labels(relations)
        self._detail = detail
        self._networks: dict[bool, Network] = {}

    @cached_property
    def edges(self) -> list[Edge]:
        return edge_list(self.relations, self._detail, self.labels)

    @cached_property
    def names(self) -> Names:
        return Names(self.relations, with_relations=True, with_columns=self._detail is not Detail.TABLES)

    @cached_property
    def relation_names(self) -> Names:
        return Names(self.relations, with_relations=True, with_columns=False)

    def network(self, *, is_direct: bool) -> Network:
        if is_direct not in self._networks:
            self._networks[is_direct] = Network(e for e in self.edges if not (is_direct and e.type == "indirect"))
        return self._networks[is_direct]


class Levels:
    def __init__(self, index: Index) -> None:
        self._listing = Listing(graph_of(index))
        self._levels: dict[Detail, Level] = {}

    def __getitem__(self, detail: Detail) -> Level:
        if detail not in self._levels:
            # What is left out of the flat level still counts, so that a relation has one name at every level.
            labels = self[Detail.RELATIONS].labels if detail is Detail.FLAT else None
            self._levels[detail] = Level(relations_at(self._listing, detail), detail, labels)
        return self._levels[detail]

    def upstream(self, name: str, detail: Detail, depth: int | None, *, is_direct: bool) -> list[Edge]:
        level, found = self._find(name, detail)
        if detail is Detail.FLAT:
            level = self._flat(flattened(self._listing, ends_at={relation.key for relation, _ in found}))
        return level.network(is_direct=is_direct).upstream(_places(level, found), depth, with_rows=not is_direct)

    def downstream(self, name: str, detail: Detail, depth: int | None, *, is_direct: bool) -> list[Edge]:
        level, found = self._find(name, detail)
        if detail is Detail.FLAT:
            starts = {(relation.key, part) for relation, column in found for part in _parts(relation, column)}
            level = self._flat(flattened(self._listing, starts_at=starts))
        return level.network(is_direct=is_direct).downstream(_places(level, found), depth)

    def _find(self, name: str, detail: Detail) -> tuple[Level, _Found]:
        """A flat answer may start in the middle of a chain, which the flat level itself leaves out."""
        level = self[Detail.RELATIONS if detail is Detail.FLAT else detail]
        return level, level.names.find(name)

    def _flat(self, relations: list[ReportedRelation]) -> Level:
        return Level(relations, Detail.FLAT, self[Detail.RELATIONS].labels)


def _places(level: Level, found: _Found) -> list[EdgeEnd]:
    return [EdgeEnd(level.labels.of(relation), part) for relation, column in found for part in _parts(relation, column)]


def _parts(relation: ReportedRelation, column: ReportedColumn | None) -> list[str]:
    """A whole relation is its columns, and its rows."""
    return [column.name] if column else [*(each.name for each in relation.columns), ""]
