"""Finds where a change carries a tag somewhere new, or in a more revealing form."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from headwater.base.work import Work
from headwater.diagnostics.collect import is_forbidden
from headwater.diagnostics.forbidden import prohibitions_of
from headwater.impact.diff.pairing import Pairing
from headwater.impact.downstream import place_in
from headwater.index.components import reachable
from headwater.index.scripts import Step
from headwater.lineage.declared_tags import has_tags
from headwater.lineage.graph import LineageGraph, Node
from headwater.lineage.tags import Arrival, Tags, tags_of
from headwater.model.edges import STAR, Certainty, Form
from headwater.model.files import Location
from headwater.model.tags import Mark
from headwater.model.variables import is_variable


class TagFlow(Struct, frozen=True):
    tag: str
    path: tuple[str, ...]
    """The names of the columns, from the tagged one to the destination."""
    form: Form
    old_form: Form | None
    certainty: Certainty
    is_forbidden: bool
    location: Location
    edit: Location | None
    """The last place on the path that was edited."""

    @property
    def is_error(self) -> bool:
        return self.is_forbidden and self.certainty is Certainty.PROVEN


def new_flows(pairing: Pairing, changed: Iterable[Step]) -> Work[list[TagFlow]]:
    """`changed` are the statements of the second state that may give other values."""
    after = pairing.after
    if not has_tags(after.index):
        return []
    tags, carried = tags_of(after.index), dict[Node, list[Arrival]]()
    for relation in _downstream(after, changed):
        for node in after.columns(relation):
            # By hop, as a column's own tag would hide what arrives in it.
            for each in (each for hop in tags.hops(node) for each in tags.through(hop)):
                carried.setdefault(Node(relation, each.node.column), []).append(each)
        yield
    # The first state is lent the tags of the second, so that declaring one is no new flow.
    lent: dict[str, dict[Node, dict[str, Mark]]] = {}
    for each in (each for arrivals in carried.values() for each in arrivals):
        source = _earlier(pairing, each.source)
        if _has(pairing.before, source):
            lent.setdefault(source.relation, {}).setdefault(source, {})[each.mark.tag] = each.mark
    marks = {relation: {node: list(own.values()) for node, own in nodes.items()} for relation, nodes in lent.items()}
    old_tags, flows = Tags(pairing.before.index, marks), list[TagFlow]()
    for node, arrivals in carried.items():
        hops = (hop for each in _predecessors(pairing, node) for hop in old_tags.hops(each))
        flows += _gains(pairing, node, arrivals, [each for hop in hops for each in old_tags.through(hop)])
        yield
    return sorted(flows, key=lambda flow: (not flow.is_forbidden, flow.form, flow.tag, len(flow.path), flow.path))


def _downstream(graph: LineageGraph, changed: Iterable[Step]) -> Iterator[str]:
    """The lasting relations that the statements write, and all that is made of those."""

    def written(steps: Iterable[Step]) -> list[str]:
        return [write.relation for step in steps for write in graph.relations.writes_of(step)]

    def readers(relation: str) -> list[str]:
        return written(graph.index.users(relation))

    for relation in reachable(written(changed), readers):
        info = None if is_variable(relation) else graph.relations.get(relation)
        is_passing = info and info.definition and (info.is_dropped or info.definition.is_private)
        if info and not is_passing and (info.maker is None or graph.is_current(info.maker)):
            yield relation


def _earlier(pairing: Pairing, node: Node) -> Node:
    return Node(pairing.earlier(node.relation), node.column, node.field)


def _has(graph: LineageGraph, node: Node) -> bool:
    declared = graph.relations.declared(node.relation)
    return node.column in declared or (STAR in declared and node.column not in declared[STAR].excluded)


def _predecessors(pairing: Pairing, node: Node) -> list[Node]:
    """What a column was. One with a new name may have been any of those that its relation has lost."""
    old = _earlier(pairing, node)
    if _has(pairing.before, old):
        return [old]
    columns = pairing.before.columns(old.relation)
    return [each for each in columns if not _has(pairing.after, Node(node.relation, each.column))]


def _gains(pairing: Pairing, node: Node, now: list[Arrival], before: Sequence[Arrival]) -> Iterator[TagFlow]:
    """One for each tag. A value from another source is only news if it shows more than the tag did before."""
    forms: dict[tuple[str, Node | None], Form] = {}
    for each in before:
        for key in ((each.mark.tag, each.source), (each.mark.tag, None)):
            forms[key] = min(each.form, forms.get(key, each.form))
    prohibitions, told = prohibitions_of(pairing.after.index), set()
    for each in sorted(now, key=lambda each: (each.form, each.certainty, not prohibitions.forbids(each))):
        tag = each.mark.tag
        was = forms.get((tag, _earlier(pairing, each.source)), forms.get((tag, None)))
        if tag not in told and (was is None or each.form < was):
            told.add(tag)
            yield _flow(pairing, node, each, was)


def _flow(pairing: Pairing, node: Node, arrival: Arrival, was: Form | None) -> TagFlow:
    graph, trail = pairing.after, list(arrival.trail())
    names, hops = [graph.name(each.node) for each in trail], [each.hop for each in trail if each.hop]
    edit = next((place_in(graph, hop.target, hop.step) for hop in hops if pairing.is_new(hop.step)), None)
    place = place_in(graph, node, hops[0].step)
    is_barred = is_forbidden(graph.index, arrival)
    return TagFlow(arrival.mark.tag, (*reversed(names),), arrival.form, was, arrival.certainty, is_barred, place, edit)
