"""The CTEs of a relation, as cards of the graph view."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from msgspec import structs

from headwater.base.lines import Span
from headwater.binder.columns import NOTHING, Value
from headwater.index.scripts import Step
from headwater.lineage.card_places import value_place
from headwater.lineage.card_tags import card_tags
from headwater.lineage.column_info import SqlOf, one_line, value_type
from headwater.lineage.declared_tags import has_tags
from headwater.lineage.graph import ROWS, Hop, LineageGraph, Node
from headwater.lineage.inner_hops import identity, inner_hops
from headwater.lineage.tags import tags_of
from headwater.model.bindings import Action
from headwater.model.cards import Card, CardColumn, CardSource, CardTag
from headwater.model.edges import Role
from headwater.model.files import Location
from headwater.model.shapes import fresh_id

Locate = Callable[[Location], object]

_LABELS = {role: (role.type, role.subtype) for role in Role}


def card_source(hop: Hop) -> CardSource:
    return CardSource(hop.source.relation, hop.source.column, *_LABELS[hop.role], hop.certainty.label)


def cte_cards(graph: LineageGraph, card: Card, locate: Locate, sql_of: SqlOf) -> list[Card]:
    """What `Card.steps` holds."""
    steps = dict.fromkeys(step for step, _ in graph.relations.writes(card.id))
    # Tracing binds a statement again, so it is spared where there can be no CTE.
    if not any(step.statement.has_ctes for step in steps):
        return []
    cards: list[Card] = []
    found: dict[str, set[CardSource]] = {}
    inputs: set[str] = set()
    for number, step in enumerate(steps):
        statement = _StatementCards(graph, step, f"{card.id}/{number}", locate, sql_of)
        cards += statement.cards()
        for delivery in statement.trace.deliveries:
            if delivery.relation == card.id:
                found.setdefault(delivery.column, set()).update(statement.sources(delivery.value, inputs))
    if not cards:
        return []
    columns = [structs.replace(each, sources=sorted(found.get(each.id) or each.sources)) for each in card.columns]
    inputs |= set(card.inputs).difference(*(cte.inputs for cte in cards))
    return [*cards, structs.replace(card, columns=columns, rows=sorted(found.get(ROWS, ())), inputs=sorted(inputs))]


class _StatementCards:
    def __init__(self, graph: LineageGraph, step: Step, prefix: str, locate: Locate, sql_of: SqlOf) -> None:
        self._graph, self._step, self._locate, self._sql_of = graph, step, locate, sql_of
        self.trace = graph.index.trace(step)
        taken: set[str] = set()
        self._ctes = {fresh_id(f"{prefix}/{cte.name}", taken): cte for cte in self.trace.steps if cte.is_cte}
        self._column_ids: dict[str, list[str]] = {}
        self._owners: dict[object, Node] = {}
        """The node of each CTE's columns and rows. A value belongs to the first CTE that has it."""
        for cte_id, cte in self._ctes.items():
            taken = {ROWS}
            ids = self._column_ids[cte_id] = [fresh_id(column.key, taken) for column in cte.table.columns]
            for column_id, value in zip([*ids, ROWS], [*cte.table.columns, cte.table.rows], strict=True):
                if not value.stored and value is not NOTHING:
                    self._owners.setdefault(identity(value), Node(cte_id, column_id))

    def cards(self) -> Iterable[Card]:
        for cte_id, cte in self._ctes.items():
            inputs: set[str] = set()
            columns = [
                CardColumn(
                    column_id,
                    value.name,
                    sorted(self.sources(value, inputs, Node(cte_id, column_id))),
                    self._place(value_place(self.trace, value)),
                    self._formula(value),
                    value_type(value, self._graph.index.context(self._step).place.dialect),
                    tags=self._tags(value),
                )
                for column_id, value in zip(self._column_ids[cte_id], cte.table.columns, strict=True)
            ]
            rows = sorted(self.sources(cte.table.rows, inputs, Node(cte_id, ROWS)))
            yield Card(cte_id, cte.name, "cte", self._place(cte.span), columns, rows, sorted(inputs - {cte_id}))

    def sources(self, value: Value, inputs: set[str], own: Node | None = None) -> set[CardSource]:
        """The nearest columns of CTEs or stored relations that a value is made of. Their cards join `inputs`."""

        def inner_node(column: Value) -> Node | None:
            owner = self._owners.get(identity(column))
            return None if column is value and owner == own else owner

        hops = [hop for hop, _ in inner_hops(self._graph, self._step, Action.SELECT, value, inner_node)]
        inputs.update(hop.source.relation for hop in hops)
        return {card_source(hop) for hop in hops if hop.source.column != ROWS}

    def _tags(self, value: Value) -> list[CardTag]:
        graph = self._graph
        hops = graph.value_sources(self._step, [value]) if has_tags(graph.index) else ()
        return card_tags(
            graph, (each for hop in hops if hop.role.is_direct for each in tags_of(graph.index).through(hop))
        )

    def _formula(self, value: Value) -> str:
        span = None if value.is_copy else value.formula
        return one_line(self._graph.index, self._step, span, self._sql_of) if span else ""

    def _place(self, span: Span | None) -> object:
        return self._locate(self._graph.index.locate(self._step, span)) if span else None
