"""What a drawing of lineage shows, whichever language it is then written in."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from headwater.lineage.edge_list import Edge, Labels, edge_list
from headwater.model.edges import Certainty
from headwater.model.lineage import Lineage

_ROWS_LABEL = "(rows)"
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_LONGEST_LABEL = 300


@dataclass
class Box:
    """A relation."""

    id: str
    label: str
    ports: dict[str, str] = field(default_factory=dict)
    """An id for each column, by name. The empty name is the rows."""

    def port(self, column: str) -> str:
        return self.ports.setdefault(column, f"{self.id}c{len(self.ports)}")

    @property
    def lines(self) -> list[tuple[str, str]]:
        """The id and the label of each port, with the rows last."""
        names = sorted(self.ports, key=lambda name: not name)
        return [(self.ports[name], _shown(name) or _ROWS_LABEL) for name in names]


@dataclass(frozen=True)
class End:
    box: str
    port: str
    """Empty between tables."""


@dataclass(frozen=True)
class Link:
    """All the edges of one type from one column to another."""

    source: End
    target: End
    label: str
    is_indirect: bool
    is_guess: bool


def diagram(lineage: Lineage) -> tuple[list[Box], list[Link]]:
    labels = Labels(lineage.relations)
    boxes: dict[str, Box] = {}

    def box(name: str) -> Box:
        if name not in boxes:
            boxes[name] = Box(f"r{len(boxes)}", _shown(name))
        return boxes[name]

    def end(name: str, column: str, edge: Edge) -> End:
        return End(box(name).id, box(name).port(column) if edge.type else "")

    for relation in lineage.relations:
        own = box(labels.of(relation))
        for column in relation.columns:
            own.port(column.name)
    bundles: defaultdict[tuple[End, End, bool], list[Edge]] = defaultdict(list)
    for edge in edge_list(lineage.relations, lineage.detail, labels):
        source = end(edge.source_relation, edge.source_column, edge)
        target = end(edge.target_relation, edge.target_column, edge)
        bundles[source, target, edge.type == "indirect"].append(edge)
    return list(boxes.values()), [_link(*key, edges) for key, edges in bundles.items()]


def _link(source: End, target: End, is_indirect: bool, edges: list[Edge]) -> Link:
    roles = dict.fromkeys(edge.subtype.replace("_", " ") for edge in edges if edge.subtype not in ("", "identity"))
    surest = min(Certainty[edge.certainty.upper()] for edge in edges)
    is_guess = surest is not Certainty.PROVEN
    return Link(source, target, ", ".join([*roles, *[surest.label] * is_guess]), is_indirect, is_guess)


def _shown(name: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", name[:_LONGEST_LABEL]) + "…" * (len(name) > _LONGEST_LABEL)
