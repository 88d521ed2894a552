"""The columns that decide rows by feeding a function which gives several, such as `unnest`. No edge says so."""

from __future__ import annotations

import re
from collections.abc import Iterator

from headwater.binder.columns import Value
from headwater.binder.trace import Trace
from headwater.index.index import Index
from headwater.index.relations import is_variable
from headwater.index.scripts import Step
from headwater.lineage.graph import Hop, Node, graph_of, node_of
from headwater.model.edges import Role, fields_overlap

_GENERATOR = re.compile(
    r"""\b(?:unnest|(?:pos)?explode(?:_outer)?|inline(?:_outer)?|array\s*join|generate_s\w+|\w+_to_table|regexp_matches
    |jsonb?_(?:each|array_elements|object_keys|path_query)(?:_text)?)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_SUBQUERY = re.compile(r"\bselect\b", re.IGNORECASE)
_SIGNS = "unnest explode inline array generate_ table( json regexp_matches lateral apply".split()
"""A statement with none of these, and no call of an unknown function, need not be looked into."""


class Generators:
    """Get it with `index.derived`."""

    def __init__(self, index: Index) -> None:
        self._graph = graph_of(index)
        self._by_relation: dict[str, list[Hop]] = {}
        self._by_step: dict[Step, list[Hop]] = {}

    def hops_into(self, node: Node) -> list[Hop]:
        return self._graph.hops_into(node)

    def hops_out(self, node: Node) -> Iterator[Hop]:
        yield from self._graph.hops_out(node)
        yield from self.hops_from(node) if node.column else ()

    def hops_from(self, node: Node) -> list[Hop]:
        if node.relation not in self._by_relation:
            hops = (hop for step in self._graph.readers(node.relation) for hop in self._hops_of(step))
            self._by_relation[node.relation] = [hop for hop in hops if hop.source.relation == node.relation]
        hops_of_relation = self._by_relation[node.relation]
        return [
            hop
            for hop in hops_of_relation
            if hop.source.column == node.column and fields_overlap(hop.source.field, node.field)
        ]

    def _hops_of(self, step: Step) -> list[Hop]:
        graph, statement = self._graph, step.statement
        if step not in self._by_step:
            sql = graph.index.sql(step, (0, statement.end))
            lowered = sql[statement.start :].lower()
            may_have_any = statement.functions or any(sign in lowered for sign in _SIGNS)
            values = _arguments(graph.index.trace(step), sql) if may_have_any else ()
            self._by_step[step] = [
                Hop(node_of(edge), Node(write.relation), Role.TRANSFORMATION, edge.certainty, step, write.action)
                for edge in graph.finish(edge for value in values for edge in value.edges)
                for write in graph.relations.writes_of(step)
                if not is_variable(write.relation)
            ]
        return self._by_step[step]


def _arguments(trace: Trace, sql: str) -> Iterator[Value]:
    formulas = [column.formula for column in trace.outputs if column.formula]
    for use in trace.uses:
        if use.clause == "FROM" and not any(start <= use.start < end for start, end in formulas):
            yield use.column
    yield from generating_items(trace, sql)


def generating_items(trace: Trace, sql: str) -> Iterator[Value]:
    """A function in a subquery of a select item makes no rows for the query around it."""
    for column in trace.outputs:
        call = _GENERATOR.search(sql, *column.formula) if column.formula and not column.is_copy else None
        if call and column.formula and not _SUBQUERY.search(sql, column.formula[0], call.start()):
            yield column
