"""The names in a statement that its trace lacks: what it makes, drops, declares, calls or puts a trigger on."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from itertools import chain

from headwater.base.lines import Span
from headwater.index.index import Index
from headwater.index.lookup import Lookup
from headwater.index.scripts import Step
from headwater.lineage.graph import Node, graph_of
from headwater.model.bindings import Action, Written
from headwater.model.names import Name, TableName
from headwater.model.statements import (
    AttachTrigger,
    Block,
    Choice,
    Create,
    Declare,
    Drop,
    Kind,
    Rename,
    Routine,
    Statement,
)

_NAMING = frozenset({Action.CREATE, Action.ALTER, Action.SELECT})


def named_entries(index: Index, step: Step) -> Iterator[tuple[Node, Written]]:
    """The stored columns and fields that a step gives their names."""
    for write in graph_of(index).relations.writes_of(step):
        todo = [(Node(write.relation, entry.id), entry) for entry in write.columns if write.action in _NAMING]
        for node, entry in todo:
            if entry.span:
                yield node, entry
            todo += [(node.below(field.id), field) for field in entry.fields]


def effect_names(index: Index, step: Step) -> list[tuple[TableName, tuple[str, ...]]]:
    """The names that a statement makes, renames, drops or puts a trigger on, each with the relations that it means."""
    context, bound = index.context(step), index.bound(step)
    lookup = Lookup(index.registry, context)

    def table(name: TableName) -> tuple[TableName, tuple[str, ...]]:
        match = lookup.table(name.key, name.text, is_written=True)
        return name, tuple(each.id for each in match.definitions) or (match.external_id,)

    def routine(name: TableName) -> tuple[TableName, tuple[str, ...]]:
        return name, tuple(each.id for each in lookup.routines(name.key))

    own = context.created or context.subject or (context.body.owner if context.body else None)
    subject = bound.environment.subject if bound else None
    ids = tuple(each.id for each in subject.relations) if subject else (own.id,) if own else ()
    match step.statement.effect:
        case Create(name=name, kind=Kind.TRIGGER):
            return [(name, ids), *map(table, _trigger_tables(index, step))]
        case Create(name=name) | Rename(new_name=name, is_swap=False):
            return [(name, ids)]
        case Drop() as drop:
            return [routine(each) if drop.is_routine else table(each) for each in drop.names]
        case AttachTrigger() as trigger:
            return [table(trigger.table), routine(trigger.function)]
    return []


def is_trigger(step: Step) -> bool:
    effect = step.statement.effect
    return isinstance(effect, AttachTrigger) or (isinstance(effect, Create) and effect.kind is Kind.TRIGGER)


def drops_and_triggers(index: Index, relations: Collection[str]) -> Iterator[tuple[Step, Span]]:
    """The places that name some relations, in statements that are not among their users."""
    definitions = index.registry.definitions
    slots = {definitions[relation].slot for relation in relations if relation in definitions}
    for step in sorted({step for slot in slots for step in index.lookers(slot)}, key=index.position):
        if isinstance(step.statement.effect, Drop) or is_trigger(step):
            for name, meant in effect_names(index, step):
                if not set(meant).isdisjoint(relations):
                    yield step, (name.parts[0].start, name.last.end)


def declared_names(blocks: Iterable[Block]) -> Iterator[Name]:
    """Variables and parameters."""
    for block in _blocks_in(blocks):
        if isinstance(block, Routine):
            yield from (parameter.name for parameter in block.parameters)
        elif isinstance(block, Statement) and isinstance(block.effect, Declare):
            yield from block.effect.names


def _trigger_tables(index: Index, header: Step) -> Iterator[TableName]:
    script = index.script(header.path)
    assert script is not None, "a step is in a script"
    place = bisect_right(script.file.chunks, script.offsets[header], key=lambda placed: placed.start) - 1
    for block in _blocks_in(script.file.chunks[place].chunk.blocks):
        if isinstance(block, Routine) and block.header is header.statement and block.trigger_table:
            yield block.trigger_table


def _blocks_in(blocks: Iterable[Block]) -> Iterator[Block]:
    """At any depth, in the order of the text."""
    for block in blocks:
        yield block
        if isinstance(block, Choice):
            yield from _blocks_in(chain.from_iterable(block.arms))
        elif not isinstance(block, Statement):
            yield from _blocks_in(block.body)
