"""LineageX's `output.json`."""

from collections.abc import Iterable

from headwater.export.lineage_json import indented
from headwater.lineage.edge_list import Edge, Labels, edges_into
from headwater.model.lineage import Lineage, ReportedRelation

_PICKING_ROWS = ("filter", "join", "group_by", "distinct", "set_operation")


def encode(lineage: Lineage) -> bytes:
    labels, entries = Labels(lineage.relations), {}
    for relation in lineage.relations:
        edges = list(edges_into(relation, lineage.detail, labels))
        name = labels.of(relation)
        is_base = not edges and relation.kind not in ("view", "materialized_view", "query", "cte", "subquery")
        entries[name] = _base_entry(relation, name) if is_base else _entry(relation, name, edges)
    return indented(entries)


def _base_entry(relation: ReportedRelation, name: str) -> dict[str, object]:
    columns = {column.name: [[""], [""]] for column in relation.columns}
    return {"tables": [""], "columns": columns, "table_name": name, "sql": "this is a base table"}


def _entry(relation: ReportedRelation, name: str, edges: list[Edge]) -> dict[str, object]:
    by_column: dict[str, list[Edge]] = {column.name: [] for column in relation.columns}
    for edge in edges:
        by_column.setdefault(edge.target_column, []).append(edge)
    rows = by_column.pop("", [])
    columns = {
        column: [
            _sources(edge for edge in own if edge.subtype not in _PICKING_ROWS),
            _sources([*(edge for edge in own if edge.subtype in _PICKING_ROWS), *rows]),
        ]
        for column, own in by_column.items()
    }
    tables = sorted({edge.source_relation for edge in edges})
    return {"tables": tables, "columns": columns, "table_name": name, "sql": _notes(edges)}


def _sources(edges: Iterable[Edge]) -> list[str]:
    return sorted({f"{edge.source_relation}.{edge.source_column or '*'}" for edge in edges})


def _notes(edges: list[Edge]) -> str:
    """The format has no place for doubt but the text that its viewer shows."""
    notes = [f"See {file}" for file in sorted({edge.file for edge in edges if edge.file})]
    notes += dict.fromkeys(f"{e.certainty}: {e.source} -> {e.target}" for e in edges if e.certainty != "proven")
    return "\n".join(f"-- {' '.join(note.split())}" for note in notes)
