"""Finds what still names something that is gone, and gets no error for it.

A lost table or function may be defined elsewhere, a migration has its own time, and any field may exist.
"""

from __future__ import annotations

from collections.abc import Iterator

from headwater.features.impact.changes import Change, Difference
from headwater.features.impact.fields import field_breaks, lost_fields
from headwater.features.impact.pairing import Pairing
from headwater.features.impact.rebinding import Upset, named_behind
from headwater.features.impact.statements import has_run_once, table_spans
from headwater.features.statement_names import calls_of
from headwater.index.definitions import VIEW_KINDS
from headwater.index.graph import Graph, Node
from headwater.index.index import Index
from headwater.index.lookup import Lookup
from headwater.index.scripts import Step
from headwater.model.statements import Kind
from headwater.text.lines import Span


def left_behind(pairing: Pairing, change: Change) -> Iterator[tuple[Step, Upset]]:
    old, places = change.old, list[tuple[Step, Span]]()
    if old is None:
        return
    if change.difference is Difference.CHANGED and change.new:
        yield from _lost_fields(pairing, old, change.new)
    if change.difference is Difference.REMOVED:
        places += _lasting_readers(pairing.after, Node(pairing.later(old.relation), old.column))
    if change.difference in (Difference.REMOVED, Difference.RENAMED) and not old.column:
        places += [*_strangers(pairing, old.relation), *_lost_calls(pairing, old.relation)]
    yield from ((step, _missing(span, change.old_name or change.name)) for step, span in places)


def _missing(span: Span, name: str) -> Upset:
    return Upset(span, f'"{name}" no longer exists')


def _lost_fields(pairing: Pairing, old: Node, new: Node) -> Iterator[tuple[Step, Upset]]:
    was = pairing.before.relations.declared(old.relation).get(old.column)
    now = pairing.after.relations.declared(new.relation).get(new.column)
    for path in lost_fields(was.fields, now.fields) if was and now else ():
        field = Node(new.relation, new.column, path)
        for found in field_breaks(pairing.after, field):
            yield found.step, _missing(found.upset.span, pairing.after.name(field))


def _lasting_readers(graph: Graph, node: Node) -> Iterator[tuple[Step, Span]]:
    for step in graph.readers(node.relation):
        if _lasts(graph, step) and graph.relations.get(node.relation).maker is not step:
            yield from ((step, span) for span in _mentions(graph.index, step, node))


def _strangers(pairing: Pairing, relation: str) -> Iterator[tuple[Step, Span]]:
    """The names that no file defines now, and that meant a relation of the first state."""
    before, after = pairing.before.index, pairing.after
    definition = before.registry.definitions[relation]
    for other in after.index.used_relations():
        if other.endswith(definition.key[-1]) and after.relations.get(other).kind is Kind.EXTERNAL:
            key = tuple(other.partition(":")[2].split("."))
            for step in after.readers(other):
                path = pairing.earlier(step.path)
                homes = (path, definition.place.path) if before.file(path) else (definition.place.path,)
                if any(each.id == relation for home in homes for each in before.definitions_named(key, home)):
                    yield from ((step, span) for span in table_spans(after.index, step, other))


def _lost_calls(pairing: Pairing, routine: str) -> Iterator[tuple[Step, Span]]:
    """The calls of a routine of the first state that are still made, and now mean none."""
    before, after = pairing.before.index, pairing.after
    definition = before.registry.definitions[routine]
    keys = {name.key for step, _ in calls_of(before, routine) for name in step.statement.functions}
    for step in sorted(after.index.lookers(definition.slot) if keys else (), key=after.index.position):
        if not after.is_current(step) or has_run_once(after.index, step, routine):
            continue
        lookup = Lookup(after.index.registry, after.index.context(step))
        for name in step.statement.functions:
            if name.key in keys and name.last.key == definition.key[-1] and not lookup.routines(name.key):
                yield step, (name.parts[0].start, name.last.end)


def _mentions(index: Index, step: Step, node: Node) -> list[Span]:
    if not node.column:
        return table_spans(index, step, node.relation)
    stored = ((use, column) for use in index.trace(step).uses if (column := named_behind(use.column)).stored)
    return [
        (use.start, use.end)
        for use, column in stored
        if any((edge.relation, edge.column) == (node.relation, node.column) for edge in column.edges)
    ]


def _lasts(graph: Graph, step: Step) -> bool:
    """Whether a statement is part of a view or a routine, which is still there when later statements run."""
    context = graph.index.context(step)
    return bool(context.body and context.body.owner) or bool(context.created and context.created.kind in VIEW_KINDS)
