"""Lineage with every hop: the CTEs and subqueries of each statement stand in it as relations."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from msgspec import structs

from headwater.binder.columns import Column as Value
from headwater.binder.trace import Trace
from headwater.features.listing import Listing, via
from headwater.index.graph import ROWS, Hop, Node, node_of
from headwater.index.scripts import Step
from headwater.model.bindings import Action
from headwater.model.edges import Certainty, Role, compose
from headwater.model.lineage import Column, Relation, Source

_CALL = re.compile(r"'[^']*'|([^\W\d][\w.]*)\s*\(")
_NO_FUNCTIONS = frozenset(
    "all and any as between by else exists filter from group in is not on or over select then when where".split()
)


def with_steps(listing: Listing) -> list[Relation]:
    relations: list[Relation] = []
    for relation_id in listing.ids:
        relation, graph = listing.relation(relation_id), listing.graph
        own_path = definition.place.path if (definition := graph.relations.get(relation_id).definition) else ""
        taken: Counter[str] = Counter()
        found: dict[str, set[Source]] = {}
        for step, action in {step: write.action for step, write in graph.relations.writes(relation_id)}.items():
            trace = graph.index.trace(step)
            statement = _Statement(listing, step, action, trace, relation.key, taken)
            relations += statement.relations()
            for delivery in trace.deliveries:
                if delivery.relation == relation_id:
                    found.setdefault(delivery.column, set()).update(statement.sources(delivery.value, own_path))
        for column, shape_column in zip(relation.columns, graph.relations.columns(relation_id), strict=True):
            column.sources, column.fields = sorted(found.get(shape_column.id, column.sources)), ()
        relation.rows = sorted(found.get(ROWS, ()))
        relations.append(relation)
    return relations


class _Statement:
    """The steps of one statement. A step is named after the relation that the statement writes: `sales/recent`."""

    def __init__(
        self, listing: Listing, step: Step, action: Action, trace: Trace, prefix: str, taken: Counter[str]
    ) -> None:
        self._listing, self._step, self._action, self._trace = listing, step, action, trace
        self._rows = {id(inner.table.rows) for inner in trace.steps}
        self._names: list[str] = []
        self._owners: dict[object, str] = {}
        for inner in trace.steps:
            taken[inner.name] += 1
            name = f"{prefix}/{inner.name}" + (f"#{taken[inner.name]}" if taken[inner.name] > 1 else "")
            self._names.append(name)
            for column in inner.table.columns:
                if not column.stored:
                    self._owners.setdefault(identity(column), name)

    def relations(self) -> Iterator[Relation]:
        path = self._step.path
        for name, inner in zip(self._names, self._trace.steps, strict=True):
            columns = [Column(each.name, sorted(self.sources(each, path))) for each in inner.table.columns]
            rows = sorted(self.sources(inner.table.rows, path))
            yield Relation(
                name, "cte" if inner.is_cte else "subquery", self._listing.file_name(path), columns, rows, []
            )

    def sources(self, value: Value, own_path: str) -> set[Source]:
        """The nearest columns of steps or stored relations that a value is made of."""
        found: set[Source] = set()
        todo: list[tuple[Value, Role, tuple[str, ...]]] = [(value, Role.IDENTITY, ())]
        seen: set[tuple[int, Role]] = set()
        while todo:
            current, role, functions = todo.pop()
            if (id(current), role) in seen or (current is not value and id(current) in self._rows):
                continue
            seen.add((id(current), role))
            if current is not value and not current.stored and (owner := self._owners.get(identity(current))):
                found.add(self._step_source(owner, current, role, functions, value))
            elif current.inputs:
                functions += self._functions(current)
                todo += [(inner, compose(role, inner_role), functions) for inner, inner_role in current.inputs]
            else:
                found.update(self._stored_sources(current, role, functions, own_path, value))
        return found

    def _step_source(self, owner: str, column: Value, role: Role, functions: tuple[str, ...], value: Value) -> Source:
        certainty = added_doubt(column, value)
        return Source(
            owner,
            column.name,
            role.type,
            role.subtype,
            certainty.label,
            self._action.value,
            via=via(certainty),
            functions=functions,
        )

    def _stored_sources(
        self, column: Value, role: Role, functions: tuple[str, ...], own_path: str, value: Value
    ) -> Iterator[Source]:
        for edge in self._listing.graph.finish(column.edges):
            certainty = max(edge.certainty, added_doubt(column, value))
            hop = Hop(node_of(edge), Node(""), compose(role, edge.role), certainty, self._step, self._action)
            yield structs.replace(self._listing.source(hop, own_path), functions=functions)

    def _functions(self, column: Value) -> tuple[str, ...]:
        if column.is_copy or column.formula is None:
            return ()
        names = _CALL.findall(self._listing.graph.index.sql(self._step, column.formula))
        return tuple(dict.fromkeys(name.upper() for name in names if name and name.lower() not in _NO_FUNCTIONS))


def identity(column: Value) -> object:
    """The same for a column of a recursive CTE in each round of its binding."""
    return (column.owner, column.key, column.span, column.formula) if column.span or column.formula else id(column)


def added_doubt(column: Value, value: Value) -> Certainty:
    """How much less sure the value's edges are than those of a column that it is made of."""
    own = {(edge.relation, edge.column): edge.certainty for edge in column.edges}
    worse = [e.certainty for e in value.edges if e.certainty > own.get((e.relation, e.column), Certainty.ASSUMED)]
    return max(worse, default=Certainty.PROVEN)
