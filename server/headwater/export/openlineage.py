"""OpenLineage's static events, one a line: a job for each relation that is made from others, and else a dataset."""

import os
from collections.abc import Iterable
from datetime import UTC, datetime

from msgspec import json

from headwater.base.errors import InputError
from headwater.base.version import __version__
from headwater.lineage.edge_list import Edge, Labels, edges_into
from headwater.model.edges import STAR
from headwater.model.lineage import Lineage, ReportedRelation

Json = dict[str, object]

_DEFAULT_NAMESPACE = "default"
_PRODUCER = f"pkg:generic/headwater@{__version__}"
_SPEC = "https://openlineage.io/spec"
_PARTLY_KNOWN = ("external", "source", "file")
_NOT_STORED = ("query", "cte", "subquery")


def encode(lineage: Lineage, namespace: str | None = None) -> bytes:
    events = _Events(lineage, namespace or _DEFAULT_NAMESPACE)
    return b"".join(json.encode(events.about(relation)) + b"\n" for relation in lineage.relations)


class _Events:
    def __init__(self, lineage: Lineage, namespace: str) -> None:
        self._detail, self._namespace, self._time = lineage.detail, namespace, _event_time()
        self._labels = Labels(lineage.relations)
        # A catalog knows a stored relation by its name, however many files define it.
        self._stored_names = {
            self._labels.of(relation): relation.name
            for relation in lineage.relations
            if not relation.temporary and relation.kind not in _NOT_STORED
        }

    def about(self, relation: ReportedRelation) -> Json:
        label = self._labels.of(relation)
        edges = list(edges_into(relation, self._detail, self._labels))
        facets = _schema_facet(relation) | self._lineage_facet(edges)
        dataset = self._dataset(label) | ({"facets": facets} if facets else {})
        if not edges:
            return self._event("DatasetEvent", dataset=dataset)
        sources = sorted({self._name(edge.source_relation) for edge in edges})
        job = {"namespace": self._namespace, "name": label}
        return self._event("JobEvent", job=job, inputs=list(map(self._dataset, sources)), outputs=[dataset])

    def _event(self, kind: str, **content: object) -> Json:
        schema = f"{_SPEC}/2-0-2/OpenLineage.json#/$defs/{kind}"
        return {"eventTime": self._time, "producer": _PRODUCER, "schemaURL": schema, **content}

    def _name(self, label: str) -> str:
        return self._stored_names.get(label, label)

    def _dataset(self, label: str) -> Json:
        return {"namespace": self._namespace, "name": self._name(label)}

    def _lineage_facet(self, edges: list[Edge]) -> Json:
        by_column: dict[str, list[Edge]] = {}
        for edge in edges:
            if edge.source_column:
                by_column.setdefault(edge.target_column, []).append(edge)
        if not by_column:
            return {}
        rows = self._inputs(by_column.pop("", []))
        fields = {column: {"inputFields": self._inputs(own)} for column, own in by_column.items()}
        return {"columnLineage": _facet("ColumnLineageDatasetFacet", fields=fields, dataset=rows)}

    def _inputs(self, edges: Iterable[Edge]) -> list[Json]:
        roles: dict[tuple[str, str], list[Json]] = {}
        for edge in edges:
            field = ".".join(filter(None, (edge.source_column, edge.source_field)))
            known = roles.setdefault((self._name(edge.source_relation), field), [])
            if (role := _transformation(edge)) not in known:
                known.append(role)
        return [{**self._dataset(name), "field": field, "transformations": own} for (name, field), own in roles.items()]


def _transformation(edge: Edge) -> Json:
    role: Json = {"type": edge.type.upper(), "subtype": edge.subtype.upper()}
    if edge.certainty != "proven":
        role["description"] = ": ".join(filter(None, (edge.certainty, edge.via)))
    return role


def _schema_facet(relation: ReportedRelation) -> Json:
    """None where only some columns are known, as it would replace all that a catalog has."""
    if relation.kind in _PARTLY_KNOWN or not relation.columns or any(each.name == STAR for each in relation.columns):
        return {}
    facts = ({"name": each.name, "type": each.type, "description": each.comment} for each in relation.columns)
    fields = [{key: value for key, value in fact.items() if value} for fact in facts]
    return {"schema": _facet("SchemaDatasetFacet", fields=fields)}


def _facet(kind: str, **content: object) -> Json:
    return {"_producer": _PRODUCER, "_schemaURL": f"{_SPEC}/facets/1-2-0/{kind}.json#/$defs/{kind}", **content}


def _event_time() -> str:
    seconds = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        time = datetime.fromtimestamp(int(seconds), UTC) if seconds else datetime.now(UTC)
    except (ValueError, OverflowError, OSError):
        raise InputError(f'SOURCE_DATE_EPOCH must be a number of seconds since 1970, not "{seconds}"') from None
    return time.isoformat(timespec="seconds")
