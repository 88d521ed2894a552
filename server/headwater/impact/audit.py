"""Where tagged values go, and where they could not be followed."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

from msgspec import Struct

from headwater.base.suggest import closest
from headwater.base.work import Work
from headwater.diagnostics.collect import is_forbidden
from headwater.diagnostics.forbidden import prohibitions_of
from headwater.impact.downstream import spans_in
from headwater.impact.mentions import SearchTerms
from headwater.impact.personal_names import looks_personal
from headwater.impact.results import ImpactedItem, Route
from headwater.impact.statements import is_private, start_of
from headwater.impact.unfollowed import gap, unfollowed
from headwater.impact.unknowns import UnknownSearch
from headwater.index.components import reachable
from headwater.index.index import Index
from headwater.lineage.cards import graph_view
from headwater.lineage.graph import LineageGraph, Node, graph_of
from headwater.lineage.tags import SETTINGS, Arrival, Tags, tags_of
from headwater.lineage.unread import unread_places
from headwater.model.bindings import Action
from headwater.model.edges import STAR, Certainty, Form
from headwater.model.files import Location
from headwater.model.tags import is_named


class Flow(Struct, frozen=True):
    tag: str
    source: str
    column: str
    form: Form
    certainty: Certainty
    path: tuple[str, ...]
    location: Location | None
    is_forbidden: bool


class Tagged(Struct, frozen=True):
    tag: str
    column: str
    origin: str
    location: Location | None


class Audit(Struct):
    tagged: list[Tagged] = []
    flows: list[Flow] = []
    gaps: list[ImpactedItem] = []
    """What may hide further flows."""
    unread: int = 0
    """How many places of the whole workspace were not analysed in full, whether or not they name a tagged column."""
    suggestions: list[str] = []
    """Where nothing is tagged, the source columns whose names sound personal."""
    searches: list[SearchTerms] = []
    """What is still to be looked for in the files that the index does not hold."""


def audit(index: Index) -> Work[Audit]:
    """The index must be settled."""
    graph, tags = graph_of(index), tags_of(index)
    nodes = [node for relation in graph_view(index).ids for node in _columns(graph, relation)]
    found: dict[tuple[str, Node, Node], Arrival] = {}
    for node in nodes:
        for each in tags.at(node):
            # A column that `*` brings may also be known from use, and a struct is listed whole.
            end = Node(each.node.relation, each.node.column) if each.hop else each.source
            found.setdefault((each.mark.tag, each.source, end), each)
        yield
    # A tagged column may since have been dropped, or be one of those that no file names.
    for tag, source, mark in {(each.mark.tag, each.source, each.mark) for each in found.values()}:
        found.setdefault((tag, source, source), Arrival(mark, source))
    arrivals = sorted(found.values(), key=lambda each: (each.mark.tag, graph.name(each.source), each.form))
    routes: dict[Arrival, Route] = {}
    answer = Audit(unread=sum(1 for _ in unread_places(index)))
    for each in arrivals:
        if each.hop:
            answer.flows.append(_flow(graph, each, _route(graph, each, routes)))
        else:
            place = each.mark.location or graph.location(Node(each.source.relation, each.source.column))
            answer.tagged.append(Tagged(each.mark.tag, graph.name(each.source), each.mark.origin, place))
    answer.gaps += _unused_settings(graph, tags, nodes, answer.tagged)
    answer.gaps += _unknown_columns(graph, tags, nodes)
    holders = {
        Node(each.node.relation, each.node.column): _route(graph, each, routes)
        for each in arrivals
        if each.form is not Form.AGGREGATED
    }
    answer.gaps += yield from unfollowed(graph, holders)
    answer.searches = [terms for node in holders for terms in UnknownSearch(graph, node).terms()]
    if not answer.tagged:
        answer.suggestions = yield from _suggestions(graph, tags, nodes)
    return answer


def _suggestions(graph: LineageGraph, tags: Tags, nodes: list[Node]) -> Work[list[str]]:
    """A column that its definition makes from another such column will be reached from there."""
    names = {node: graph.relations.column_name(node.relation, node.column) for node in nodes}
    telling = set(filter(looks_personal, set(names.values())))
    personal = {node: None for node, name in names.items() if name in telling}
    found: dict[str, None] = {}
    for node in personal:
        made_of = (hop.source for hop in tags.hops(node) if hop.action in (Action.CREATE, Action.SELECT))
        upstream = reachable(made_of, lambda each: (hop.source for hop in tags.hops(each)))
        if not is_private(graph, node.relation) and not any(each != node and each in personal for each in upstream):
            found[graph.name(node)] = None
        yield
    return list(found)


def _columns(graph: LineageGraph, relation: str) -> list[Node]:
    unknown = [Node(relation, STAR)] if STAR in graph.relations.declared(relation) else []
    return list(dict.fromkeys([*(node for node in graph.columns(relation) if node.column != STAR), *unknown]))


def _flow(graph: LineageGraph, arrival: Arrival, route: Route) -> Flow:
    is_barred = is_forbidden(graph.index, arrival)
    names = graph.name(arrival.source), graph.name(arrival.node)
    place = None
    if hop := arrival.hop:
        span = next(filter(None, spans_in(graph, hop.target, hop.step)), None)
        place = graph.index.locate(hop.step, span) if span else start_of(graph.index, hop.step)
    return Flow(arrival.mark.tag, *names, arrival.form, arrival.certainty, route.path, place, is_barred)


def _route(graph: LineageGraph, last: Arrival, known: dict[Arrival, Route]) -> Route:
    for each in reversed(list(takewhile(lambda each: each not in known, last.trail()))):
        name = graph.name(each.node)
        known[each] = known[each.previous].to(name, each.certainty) if each.previous else Route((name,))
    return known[last]


def _unused_settings(
    graph: LineageGraph, tags: Tags, nodes: list[Node], tagged: list[Tagged]
) -> Iterator[ImpactedItem]:
    """A slip in a name would otherwise read as a clean result."""
    for tag, pattern in tags.patterns:
        if pattern not in tags.matched:
            parts = pattern.name.count(".") + 1
            names = {".".join(graph.name(node).split(".")[-parts:]) for node in nodes} if pattern.is_exact else ()
            hint = "".join(f'; did you mean "{each}"?' for each in closest(pattern.name, names, most=1))
            yield gap(SETTINGS, f'"{pattern.text}", under {tag}, fits no column{hint}')
    known = {each.tag for each in tagged}
    for rule in (rule for policy in graph.index.policies for rule in policy.forbid):
        if not any(is_named(tag, rule.tag) for tag in known):
            yield gap(SETTINGS, f'[[forbid]] names the tag "{rule.tag}", which no column has')
    for rule in prohibitions_of(graph.index).idle_rules():
        yield gap(SETTINGS, f'a [[forbid]] of "{rule.tag}" fits no file: {rule.files!r}')


def _unknown_columns(graph: LineageGraph, tags: Tags, nodes: list[Node]) -> Iterator[ImpactedItem]:
    """A glob cannot be tried on columns that no file names."""
    if all(pattern.is_exact for _, pattern in tags.patterns):
        return
    hops = {hop.source.relation: hop for node in nodes for hop in tags.hops(node) if hop.source.column == STAR}
    for relation, hop in hops.items():
        if not tags.hops(hop.source):
            name = graph.relations.get(relation).name
            detail = f"this passes on all of {name}, whose columns no file gives, so a glob may miss some"
            yield gap(name, detail, start_of(graph.index, hop.step))
