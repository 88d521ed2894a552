"""Compares two states of an index: what was added, removed and changed, and what each of those does downstream."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from headwater.features.impact.answers import Consequence, Dependent, Route, Sliced
from headwater.features.impact.casualties import Casualties
from headwater.features.impact.changes import Change, Differ, Difference
from headwater.features.impact.pairing import Pairing
from headwater.features.impact.spread import downstream
from headwater.features.impact.statements import owner_of, start_of
from headwater.index.components import components
from headwater.index.graph import Graph, Node
from headwater.index.index import Index
from headwater.index.lookup import EXTERNAL_PREFIX
from headwater.index.relations import is_variable
from headwater.index.scripts import Step
from headwater.model.bindings import FILE_PREFIX, Environment
from headwater.model.edges import Certainty
from headwater.model.shapes import Shape
from headwater.model.statements import Alter


class Comparison(Struct, frozen=True):
    """Every place in it is one of the second state."""

    changes: list[Change]
    others: list[Dependent]
    """New errors that no change explains, and edited statements that could not be compared."""

    @property
    def effects(self) -> list[Dependent]:
        return [*(effect for change in self.changes for effect in change.effects), *self.others]

    @property
    def breaks_something(self) -> bool:
        return any(effect.consequence is Consequence.BREAKS for effect in self.effects)


def compare(before: Index, after: Index, roots: tuple[str, str] = ("", "")) -> Sliced[Comparison]:
    """Both must be settled. Where they are of two copies of a folder, `roots` are the paths of those."""
    pairing = Pairing(before, after, roots)
    yield from pairing.run()
    rebound, redirected = yield from _affected(pairing)
    changes = list(_relation_changes(pairing))
    unread = [step for step in pairing.inserted if _is_unread(pairing.after, step)]
    skipped = {relation for step in unread for relation in _touched_by(pairing.after, step)}
    differ = Differ(pairing)
    for relation in (yield from _edited_relations(pairing, redirected)):
        if relation not in skipped:
            changes += yield from differ.changes(relation)
    casualties = Casualties(pairing, rebound)
    yield from casualties.find(changes)
    for change in changes:
        if change.difference is Difference.CHANGED and change.new:
            change.effects += yield from downstream(pairing.after, {change.new: Route((change.name,))})
    return Comparison(changes, [*casualties.unexplained, *(_not_compared(pairing.after, step) for step in unread)])


def _affected(pairing: Pairing) -> Sliced[tuple[list[tuple[Step, Step]], list[Step]]]:
    """Of the statements whose text is the same: those that see other columns, and those that read other relations."""
    rebound, redirected = [], []
    gone = {definition.id for definition in pairing.removed}
    come = {definition.id for definition in pairing.added}
    renamed = set(pairing.renamed)
    for old, new in pairing.kept:
        was, now = pairing.before.index.bound(old), pairing.after.index.bound(new)
        if was and now and was.binding is not now.binding:
            if _shapes(was.environment) != _shapes(now.environment):
                rebound.append((old, new))
            before = {pairing.later(each) for each in was.binding.relations if not is_variable(each)}
            after = {each for each in now.binding.relations if not is_variable(each)}
            # A table that gains or loses its definition is still the same table. A reader of a lost name breaks.
            is_same = not (gone.isdisjoint(was.binding.relations) and come.isdisjoint(after))
            is_undefined = all(each.startswith(EXTERNAL_PREFIX) for each in after - before)
            if before != after and not is_same and not (is_undefined and (before - after) & renamed):
                redirected.append(new)
        yield
    return rebound, redirected


def _shapes(environment: Environment) -> list[Shape]:
    named = (*environment.tables.values(), *environment.functions.values(), *environment.trigger_rows.values())
    return [each.shape for resolution in (*named, environment.subject) if resolution for each in resolution.relations]


def _relation_changes(pairing: Pairing) -> Iterator[Change]:
    before, after = pairing.before, pairing.after
    for node in (Node(definition.id) for definition in pairing.removed):
        yield Change(Difference.REMOVED, before.name(node), node, None, None)
    for node in map(Node, pairing.renamed):
        old, location = Node(pairing.earlier(node.relation)), after.relations.location(node.relation)
        yield Change(Difference.RENAMED, after.name(node), old, node, location, before.name(old))
    for node in (Node(definition.id) for definition in pairing.added):
        yield Change(Difference.ADDED, after.name(node), None, node, after.relations.location(node.relation))


def _edited_relations(pairing: Pairing, redirected: list[Step]) -> Sliced[list[str]]:
    """Those that both states have, each after the others that it reads."""
    before, after = pairing.before, pairing.after
    touched = {pairing.later(each): None for step in pairing.deleted for each in _touched_by(before, step)}
    touched |= {each: None for step in (*pairing.inserted, *redirected) for each in _touched_by(after, step)}
    for definition in (*pairing.removed, *pairing.added):
        touched.pop(pairing.later(definition.id), None)
    edited = {each: None for each in touched if _exists(before, pairing.earlier(each)) and _exists(after, each)}

    def inputs(relation: str) -> list[str]:
        bounds = (after.index.bound(step) for step, _ in after.relations.writes(relation))
        return [each for bound in bounds if bound for each in bound.binding.relations if each in after_ids]

    after_ids = {*edited, *after.index.registry.definitions}
    ordered = []
    for group in components(edited, inputs):
        ordered += [relation for relation in group if relation in edited]
        yield
    return ordered


def _touched_by(graph: Graph, step: Step) -> list[str]:
    """The relations that a statement defines, loads or alters."""
    context, bound = graph.index.context(step), graph.index.bound(step)
    if bound is None or context.is_void:
        return []
    relations = [write.relation for write in bound.binding.writes if not is_variable(write.relation)]
    if isinstance(step.statement.effect, Alter) and bound.environment.subject:
        relations += [each.id for each in bound.environment.subject.relations]
    return [*relations, *([context.created.id] if context.created else [])]


def _exists(graph: Graph, relation: str) -> bool:
    """A table that no file defines is there in any state."""
    if maker := graph.index.registry.makers.get(relation):
        return graph.is_current(maker)
    return relation.startswith((EXTERNAL_PREFIX, FILE_PREFIX))


def _is_unread(graph: Graph, step: Step) -> bool:
    """Whether too little is known of a statement to say what its columns are: it is half typed, say."""
    statement, bound = step.statement, graph.index.bound(step)
    shape = bound.binding.shape if bound else None
    has_lost_a_name = bool(bound and bound.binding.problems and shape and shape.caveats.is_open)
    return graph.is_current(step) and (bool(statement.problems) or statement.is_partial or has_lost_a_name)


def _not_compared(graph: Graph, step: Step) -> Dependent:
    relation, name = owner_of(graph, step)
    detail, location = f"{name} was edited, and could not be analysed in full", start_of(graph.index, step)
    return Route((name,), Certainty.ASSUMED).dependent(Consequence.UNKNOWN, detail, location, relation)
