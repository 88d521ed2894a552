"""The places where a tagged value arrives readable, though `[[forbid]]` says that it must not."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from operator import attrgetter

from headwater.base import paths
from headwater.base.globs import globs_of
from headwater.base.lines import Span
from headwater.index.components import reachable
from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.lineage.card_places import value_place
from headwater.lineage.graph import Node, graph_of
from headwater.lineage.tags import Arrival, tags_of
from headwater.model.edges import Certainty, Form
from headwater.model.files import SourceFile
from headwater.model.problems import Code, Problem, Severity
from headwater.model.settings import Forbid
from headwater.model.tags import is_named
from headwater.model.variables import is_variable

_MAX_NAMED = 3


class Prohibitions:
    def __init__(self, index: Index) -> None:
        self._index, self._graph = index, graph_of(index)
        self._rules = [(policy, rule, globs_of(rule.files)) for policy in index.policies for rule in policy.forbid]

    def forbids(self, arrival: Arrival) -> bool:
        hop = arrival.hop
        tags = self.tags_barred(hop.step, hop.target.relation) if hop and arrival.form is Form.READABLE else ()
        return any(is_named(arrival.mark.tag, tag) for tag in tags)

    def tags_barred(self, step: Step, relation: str) -> list[str]:
        """A rule holds for what its files write, and for what they define. A temporary table is not where it stays."""
        if not self._rules or is_variable(relation) or not self._graph.is_current(step):
            return []
        definition = self._graph.relations.get(relation).definition
        if definition and (definition.is_private or definition.is_dropped):
            return []
        files = filter(None, map(self._index.file, {step.path, definition.place.path if definition else step.path}))
        return [rule.tag for file in files for rule in self._rules_for(file)]

    def idle_rules(self) -> list[Forbid]:
        """Those whose globs fit no file."""
        used = {id(rule) for script in self._index.scripts for rule in self._rules_for(script.file)}
        return [rule for _, rule, _ in self._rules if id(rule) not in used]

    def _rules_for(self, file: SourceFile) -> Iterator[Forbid]:
        for policy, rule, globs in self._rules:
            name = paths.below(policy.root, file.path) if policy.root else file.relative_path
            if name and globs.verdict(paths.join(policy.prefix, name)):
                yield rule

    def problems_of(self, step: Step) -> Iterator[Problem]:
        graph, tags = self._graph, tags_of(self._index)
        by_place: dict[Span, list[Arrival]] = {}
        for write in graph.relations.writes_of(step) if self._rules else ():
            if not self.tags_barred(step, write.relation):
                continue
            kept = {column.id for column in graph.relations.columns(write.relation)}
            for node in (Node(write.relation, entry.id) for entry in write.columns if entry.id in kept):
                hops = tags.hops(node)
                found = [each for hop in hops if hop.step is step for each in tags.through(hop) if self.forbids(each)]
                if found:
                    by_place.setdefault(self.place(step, node), []).extend(found)
        return (self._problem(span, arrivals) for span, arrivals in by_place.items())

    def files_after(self, changed: Collection[str]) -> set[str]:
        """The files whose problems may differ when others change, though no shape does."""
        index, relations = self._index, self._graph.relations
        if not (self._rules and changed):
            return set()
        scripts, seen = list(map(index.script, changed)), set[str]()
        # What a file wrote before it was removed is no longer known.
        first = (step for script in (scripts if all(scripts) else index.scripts) if script for step in script.offsets)

        def next_steps(step: Step) -> Iterator[Step]:
            written = relations.joins.with_holders([write.relation for write in relations.writes_of(step)], seen)
            return (user for relation in written for user in index.users(relation))

        return {
            step.path
            for step in reachable(first, next_steps)
            if any(self.tags_barred(step, write.relation) for write in relations.writes_of(step))
        }

    def place(self, step: Step, node: Node) -> Span:
        trace = self._index.trace(step)
        values = (
            each.value for each in trace.deliveries if (each.relation, each.column) == (node.relation, node.column)
        )
        places = (value_place(trace, value) for value in values)
        return next(filter(None, places), (step.statement.start, step.statement.start))

    def _problem(self, span: Span, arrivals: list[Arrival]) -> Problem:
        graph, surest = self._graph, min(arrivals, key=attrgetter("certainty"))
        names = list(dict.fromkeys(graph.name(each.node) for each in (surest, *arrivals)))
        message = f'"{graph.name(surest.source)}" is tagged {surest.mark.tag}, and arrives readable in "{names[0]}"'
        if more := len(names) - 1:
            listed = ", ".join(names[1 : 1 + _MAX_NAMED]) + ", …" * (more > _MAX_NAMED)
            message += f"; tagged values also arrive in {listed}"
        if surest.certainty is not Certainty.PROVEN:
            hint = f"[[forbid]] does not allow that, but the path is only {surest.certainty.label}."
            return Problem(Code.FORBIDDEN_FLOW, Severity.WARNING, *span, message, hint)
        hint = "[[forbid]] in headwater.toml does not allow that here. Hash it, aggregate it or leave it out."
        return Problem(Code.FORBIDDEN_FLOW, Severity.ERROR, *span, message, hint)


def prohibitions_of(index: Index) -> Prohibitions:
    return index.derived(Prohibitions)
