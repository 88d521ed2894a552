"""What depends on a column or a relation, by consequence: what breaks, and whose values or rows change."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator

from msgspec import structs

from headwater.base.work import Work
from headwater.impact.downstream import downstream, place_in
from headwater.impact.dropped_objects import is_left_behind
from headwater.impact.exposures import exposures
from headwater.impact.fields import field_breaks
from headwater.impact.rebinding import Breakage
from headwater.impact.results import DROP, RENAME, Consequence, Dependents, ImpactedItem, Route, grouped
from headwater.impact.statements import (
    RAN_ONCE,
    excerpt,
    harmless_because,
    has_run_once,
    is_own_setting,
    places_that_name,
)
from headwater.impact.subjects import Subject
from headwater.impact.trial import Trial
from headwater.impact.unknowns import UnknownSearch, public_names
from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.lineage.excerpts import Excerpts
from headwater.lineage.graph import ROWS, LineageGraph, Node, graph_of
from headwater.lineage.values import derived_within, named_behind
from headwater.model.bindings import DEFINING
from headwater.model.variables import is_variable

_BOTH = (DROP, RENAME)


def dependents(index: Index, subject: Subject) -> Work[Dependents]:
    """The index must be settled. `finish` runs this in one go."""
    graph = graph_of(index)
    items = list(_local_breaks(graph, subject))
    starts: dict[Node, Route] = {}
    star_copies: set[Node] = set()
    for node in subject.nodes:
        found, passed_on = yield from breaks(graph, node)
        items += found
        star_copies |= passed_on
        parts = [node] if node.column else [node, *graph.columns(node.relation)]
        starts.update((part, Route((graph.name(part),))) for part in parts)
    items = list(dict.fromkeys([*items, *_local_results(graph, subject, starts)]))
    yield
    items += yield from downstream(graph, starts, star_copies)
    items += list(exposures(graph, ((node.relation, starts[node]) for node in subject.nodes), items))
    yield
    unknown: list[ImpactedItem] = []
    searches, star_readers = [], {each.relation for each in star_copies}
    for node in subject.nodes:
        search = UnknownSearch(graph, node)
        unknown += yield from search.run(star_readers, items)
        searches += search.terms(public_names(graph, star_readers))
    return Dependents(subject.name, grouped([*items, *dict.fromkeys(unknown)]), tuple(searches))


def breaks(graph: LineageGraph, node: Node) -> Work[tuple[list[ImpactedItem], set[Node]]]:
    """What breaks or rebinds if a node is dropped or renamed, and the columns that `*` makes of it."""
    if node.field or not node.column:
        items = []
        for each in field_breaks(graph, node) if node.field else _relation_breaks(graph, node.relation):
            items += yield from _outcome(graph, node, each, _BOTH)
        return items, set()
    outcomes, star_copies = yield from _tried(graph, node)
    items = []
    while outcomes:  # Each holds much of a trace, and freeing them all at once would take long.
        items += yield from _outcome(graph, node, *outcomes.popleft())
    return items, star_copies


def _tried(graph: LineageGraph, node: Node) -> Work[tuple[deque[tuple[Breakage, tuple[str, ...]]], set[Node]]]:
    """Each place that breaks, with the changes that break it. Then the columns that `*` makes of the column."""
    drop = Trial(graph, node, DROP)
    rename = Trial(graph, node, RENAME, drop)
    outcomes: dict[object, tuple[Breakage, tuple[str, ...]]] = {}
    for change, trial in zip(_BOTH, (drop, rename), strict=True):
        for each in (yield from trial.run()):
            key = each.step, each.span, each.is_silent
            first, when = outcomes.get(key, (each, ()))
            outcomes[key] = first, (*when, change)
            yield
    return deque(outcomes.values()), set(rename.routes)


def direct_readers(graph: LineageGraph, relation: str) -> list[Step]:
    """The statements that name a relation and will run again, apart from its own definition."""
    maker = graph.relations.get(relation).maker
    steps = (
        step for step in graph.readers(relation) if step is not maker and not is_own_setting(graph, step, relation)
    )
    return [step for step in steps if not has_run_once(graph.index, step, relation)]


def _relation_breaks(graph: LineageGraph, relation: str) -> Iterator[Breakage]:
    route = Route((graph.name(Node(relation)),))
    for step, span in places_that_name(graph, relation):
        if step is not graph.relations.get(relation).maker:
            yield Breakage(step, span, certainty=graph.reads.name_certainty(step, relation), route=route)


def _local_breaks(graph: LineageGraph, subject: Subject) -> Iterator[ImpactedItem]:
    """The names in the subject's own statement that mean it."""
    if (step := subject.step) is None:
        return
    places = {value.span for value in subject.values if value.span}
    for use in graph.index.trace(step).uses:
        if named_behind(use.column).span in places:
            yield _dependent(graph, Breakage(step, (use.start, use.end), route=Route((subject.name,))), _BOTH)


def _local_results(graph: LineageGraph, subject: Subject, starts: dict[Node, Route]) -> Iterator[ImpactedItem]:
    """What a statement makes of one of its own values. Each is added to `starts`."""
    if (step := subject.step) is None:
        return
    trace = graph.index.trace(step)
    derived = derived_within(trace, subject.values)
    for delivery in trace.deliveries:
        if id(delivery.value) in derived and not is_variable(delivery.relation):
            node = Node(delivery.relation, delivery.column)
            if node in subject.nodes and subject.name == graph.name(node):
                continue  # A LookML field is its own delivery.
            route = starts[node] = Route((subject.name, graph.name(node)))
            kind = Consequence.STAR if node in subject.nodes else Consequence.VALUES
            kind = Consequence.ROWS if node.column == ROWS else kind
            yield route.dependent(kind, "", place_in(graph, node, step), node.relation)


def _outcome(graph: LineageGraph, subject: Node, found: Breakage, when: tuple[str, ...]) -> Work[list[ImpactedItem]]:
    """A migration that has run cannot break. The indexes, keys and computed columns that it left behind can."""
    yield from graph.index.derived(Excerpts).prepare(graph.index.locate(found.step, found.span))
    yield
    item, use = _dependent(graph, found, when), found.use
    if reason := harmless_because(graph.index, found.step, found.span):
        return [structs.replace(item, consequence=Consequence.WARNING, detail=reason, when=())]
    if not has_run_once(graph.index, found.step, subject.relation):
        return [item]
    if use and (is_left := is_left_behind(graph, found.step, use)) is not None:
        return [item] if is_left else []
    if all(write.action in DEFINING for write in graph.relations.writes_of(found.step)):
        return []
    return [structs.replace(item, consequence=Consequence.UNKNOWN, detail=RAN_ONCE, when=())]


def _dependent(graph: LineageGraph, found: Breakage, when: tuple[str, ...]) -> ImpactedItem:
    is_plain = not found.reason or (found.use and not found.is_silent)
    place, _ = graph.index.written(found.step, found.span)
    if not is_plain:
        detail = found.reason
    elif place == graph.index.locate(found.step, found.span):
        detail = excerpt(graph.index, place)
    else:
        detail = "a hook names it"
    return structs.replace(found.item(graph, detail), when=when)
