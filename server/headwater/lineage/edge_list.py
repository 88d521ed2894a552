"""Lineage as one flat list of edges, which is what tables, diagrams and walks are made from."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from headwater.model.lineage import Detail, Input, Read, ReportedColumn, ReportedRelation, ReportedSource


@dataclass(frozen=True, slots=True, repr=False)
class Edge:
    """One dependency. Data flows from the source to the target.

    An empty column stands for the rows of its relation or, between tables, for all of it.
    """

    source_relation: str
    source_column: str
    source_field: str
    """The dotted path below the column, for a part of a struct."""
    target_relation: str
    target_column: str
    target_field: str
    type: str
    """`direct` or `indirect`. Empty between tables."""
    subtype: str
    certainty: str
    """`proven`, `inferred`, `ambiguous` or `assumed`."""
    via: str
    """What an assumed edge crosses."""
    statement: str
    """The kind of statement that made it."""
    file: str
    functions: tuple[str, ...]
    """Only at the level of steps."""
    count: int
    """How many statements of a query log made it."""
    last_seen: str

    @property
    def source(self) -> str:
        """Such as `raw.orders.amount`."""
        return self.name_of(self.source_relation, self.source_column, self.source_field)

    @property
    def target(self) -> str:
        """Such as `sales.net`, or `sales (rows)`."""
        return self.name_of(self.target_relation, self.target_column, self.target_field)

    def name_of(self, relation: str, column: str, field: str = "") -> str:
        if not column:
            return f"{relation} (rows)" if self.type else relation
        return ".".join(filter(None, (relation, column, field)))

    def __repr__(self) -> str:
        role = " ".join(filter(None, ("indirect" * (self.type == "indirect"), self.subtype))) or self.statement
        doubt = "" if self.certainty == "proven" else f", {self.certainty}"
        return f"{self.source} -> {self.target} ({role}{doubt})"


class Labels:
    """What to call each relation: its name, or its id where another has the very same name."""

    def __init__(self, relations: Sequence[ReportedRelation]) -> None:
        counts = Counter(relation.name for relation in relations)
        self._by_key = {each.key: each.name if counts[each.name] == 1 else each.key for each in relations}

    def of(self, relation: ReportedRelation) -> str:
        return self._by_key[relation.key]

    def behind(self, edge: ReportedSource | Input | Read) -> str:
        return self._by_key.get(edge.relation_id or edge.relation, edge.relation)


def edge_list(relations: Sequence[ReportedRelation], detail: str, labels: Labels | None = None) -> list[Edge]:
    """In the order of the relations, and of their columns. `labels` are those of a whole that these are a part of."""
    labels = labels or Labels(relations)
    return [edge for relation in relations for edge in edges_into(relation, detail, labels)]


def edges_into(relation: ReportedRelation, detail: str, labels: Labels) -> Iterator[Edge]:
    target, own_file = labels.of(relation), relation.file or ""
    parts = [(column.name, field, sources) for column in relation.columns for field, sources in parts_of(column)]
    covered = {labels.behind(read) for read in relation.reads if detail == Detail.STEPS}
    for column, field, sources in (*parts, ("", "", relation.rows)):
        for each in sources:
            covered.add(source := labels.behind(each))
            ends = source, each.column, each.field, target, column, field
            facts = each.type, each.subtype, each.certainty, each.via, each.statement, each.file or own_file
            yield Edge(*ends, *facts, each.functions, each.count, each.last_seen)
    # `COUNT(*)` depends on a relation, and on none of its columns.
    kind = "" if detail == Detail.TABLES else "indirect"
    for whole in relation.inputs:
        if (source := labels.behind(whole)) not in covered:
            facts = kind, "", whole.certainty, whole.via, whole.statement, own_file
            yield Edge(source, "", "", target, "", "", *facts, (), whole.count, whole.last_seen)


def parts_of(column: ReportedColumn) -> list[tuple[str, list[ReportedSource]]]:
    """The sources of each known field, after those of the column that belong to none."""
    if not column.fields:
        return [("", column.sources)]
    placed = {(each.relation, each.relation_id, each.column) for field in column.fields for each in field.sources}
    rest = [each for each in column.sources if (each.relation, each.relation_id, each.column) not in placed]
    return [("", rest), *((field.name, field.sources) for field in column.fields)]
