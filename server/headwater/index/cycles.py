"""Decides how to bind statements that depend on each other, and which of them are in error."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from headwater.index.components import components
from headwater.index.definitions import VIEW_KINDS, Context, Definition
from headwater.index.links import Links
from headwater.index.scripts import Step
from headwater.model.names import LOOKML_SCHEMA, REF_SCHEMA, Key
from headwater.model.problems import Code, Problem, Severity
from headwater.model.statements import Kind


class CycleMember(Struct, frozen=True, gc=False):
    """How one statement is bound within a cycle."""

    members: frozenset[Step] = frozenset()
    """The whole component. A change in any member may break the cycle."""
    unready: frozenset[str] = frozenset()
    """The relations in the cycle, whose shapes are not known when it is bound."""
    given_up: frozenset[str] = frozenset()
    """The relations that a loose name in it cannot mean, since they are built from it."""
    problem: Problem | None = None


NOT_IN_CYCLE = CycleMember()


def order_cycle(
    steps: Sequence[Step], links: Mapping[Step, Links], contexts: Mapping[Step, Context]
) -> Iterator[tuple[Step, CycleMember]]:
    """The members of a component, in an order in which they can be bound."""
    members = frozenset(steps)
    makers = {links[step].created: step for step in steps}
    # Of the loose matches that close a cycle, first drop those with a qualifier that the definition lacks.
    given_up = {step: _given_up(links[step], makers, only_overqualified=True) for step in steps}
    if not any(given_up.values()):
        given_up = {step: _given_up(links[step], makers, only_overqualified=False) for step in steps}

    def inputs_of(step: Step) -> list[Step]:
        return [makers[each] for each in links[step].inputs_without(given_up[step]) if each in makers]

    for group in components(steps, inputs_of):
        unready = frozenset(links[step].created for step in group)
        errors = dict(_errors(group, links, contexts))
        for step in group:
            yield step, CycleMember(members, unready, given_up[step], errors.get(step))


def _given_up(links: Links, makers: Mapping[str, Step], *, only_overqualified: bool) -> frozenset[str]:
    def is_doubtful(key: Key, definition: Definition) -> bool:
        if definition.kind is Kind.QUERY:
            has_same_folder = len(key) > 1 and key[-2:] == definition.key[-2:]
            return not has_same_folder and (len(key) > 1 or not only_overqualified)
        return len(key) > len(definition.key) or not only_overqualified

    return frozenset(
        definition.id
        for key, match in links.tables.items()
        for definition in match.definitions
        if match.is_loose
        and definition.id in makers
        and definition.id != links.created
        and is_doubtful(key, definition)
    )


def _errors(
    group: Sequence[Step], links: Mapping[Step, Links], contexts: Mapping[Step, Context]
) -> Iterator[tuple[Step, Problem]]:
    """A cycle is an error only among views, and only by names that surely mean them. A table may exist already."""
    views = {
        created.id: step
        for step in group
        if (created := contexts[step].created) and (created.kind in VIEW_KINDS or created.kind is Kind.MODEL)
    }

    def read_views(step: Step) -> dict[Key, Step]:
        return {
            key: views[match.definitions[0].id]
            for key, match in links[step].tables.items()
            if len(match.definitions) == 1 and match.definitions[0].id in views
            if not match.is_loose and not match.doubt
            if key[0] != LOOKML_SCHEMA  # Views may use each other's fields.
            if REF_SCHEMA not in key or views[match.definitions[0].id] is not step  # An incremental model.
        }

    for cycle in components(views.values(), lambda step: read_views(step).values()):
        members = set(cycle)
        for step in cycle:
            reads, created = read_views(step), contexts[step].created
            name = next((table for table in step.statement.tables if reads.get(table.key) in members), None)
            if name and created:
                through = "" if reads[name.key] is step else f' through "{name.text}"'
                message = f'{created.kind.value.replace("_", " ")} "{created.name}" depends on itself{through}'
                related = (links[reads[name.key]].created,) if through else ()
                span = name.last.start, name.last.end
                yield step, Problem(Code.CYCLE, Severity.ERROR, *span, message, related=related)
