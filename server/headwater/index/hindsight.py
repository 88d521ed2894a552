"""Views and routines outlast the statements that make them, and so also see some of what their timeline does later."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from msgspec import structs

from headwater.index.catalog import Catalog
from headwater.index.definitions import VIEW_KINDS, Context, Definition, retypings
from headwater.index.effects import takes_new_types
from headwater.index.scripts import Step
from headwater.model.statements import AddColumn, Chunk, Create, Kind, Statement


def may_need_hindsight(chunk: Chunk) -> bool:
    """Whether it may hold a view, a routine, or a table that follows its source."""
    for block in chunk.blocks:
        if type(block) is not Statement:
            return True
        if type(effect := block.effect) is Create and (effect.follows_source or effect.kind is not Kind.TABLE):
            return True
    return False


def apply_hindsight(catalog: Catalog, steps: Iterable[Step], *, is_series: bool) -> Iterator[None]:
    """The catalog is as the whole timeline leaves it."""
    contexts = catalog.timeline.contexts
    for step in steps:
        context = contexts[step]
        created, owner = context.created, context.body.owner if context.body else None
        is_lasting = owner or (created and (created.kind in VIEW_KINDS or created.follows_source))
        if is_lasting and (new := _in_the_end(catalog, context, owner, is_series)) is not context:
            contexts[step] = new
        yield


def conclude(catalog: Catalog, name: str, *, is_series: bool) -> None:
    """Notes what holds for the timeline as a whole."""
    timeline = catalog.timeline
    if timeline.loaded:
        timeline.loaded.update(catalog.notes.read_then_written.items())
    if is_series and any(not patch.is_in_routine for patches in timeline.patches.values() for patch in patches):
        timeline.partial_series[name] = None


def _in_the_end(catalog: Catalog, context: Context, owner: Definition | None, is_series: bool) -> Context:
    final, created = catalog.timeline.definitions, context.created
    reader = owner or (created if created and created.kind in VIEW_KINDS else None)
    is_gone = reader is not None and final.get(reader.id, reader).is_dropped
    if is_gone and owner:
        context = structs.replace(context, is_void=True)
    if not context.local:
        return context
    seen = [each for definitions in context.local.values() for each in definitions]
    if all(not each.is_dropped and final.get(each.id, each) is each for each in seen):
        return context
    changes = [partial(_successor, catalog, reader)] if reader and not is_gone else []
    if created and created.follows_source:
        changes.append(partial(_at_any_time, catalog))
    if created and takes_new_types(created):
        changes.append(partial(_retyped, catalog, created.id))
    if is_series and owner and not created:
        changes.append(partial(_widened, catalog))
    local = context.local
    for change in changes:
        local = {slot: tuple(map(change, definitions)) for slot, definitions in local.items()}
    return context if local == context.local else structs.replace(context, local=local)


def _successor(catalog: Catalog, reader: Definition, table: Definition) -> Definition:
    """Views and routines read by name, so those that survive read whichever table has that name in the end."""
    if table.is_private or not catalog.timeline.definitions.get(table.id, table).is_dropped:
        return table
    successors = catalog.namesakes(table)
    return (
        structs.replace(successors[-1], is_successor=True) if successors and successors[-1].id != reader.id else table
    )


def _at_any_time(catalog: Catalog, table: Definition) -> Definition:
    """A child table, a history table or a synonym also has the columns that its source gains later."""
    since = catalog.timeline.definitions.get(table.id, table).alterations[len(table.alterations) :]
    late = [(structs.replace(c, is_late=True) if isinstance(c, AddColumn) else c, False) for c, _ in since]
    return structs.replace(table, alterations=(*table.alterations, *late))


def _retyped(catalog: Catalog, view: str, table: Definition) -> Definition:
    """A view that is bound anew takes the types that its tables get while it lives. A reader may come before that."""
    end = catalog.outlived.get(view, {}).get(table.id)
    since = catalog.timeline.definitions.get(table.id, table).alterations[len(table.alterations) : end]
    return structs.replace(table, alterations=(*table.alterations, *retypings(since))) if since else table


def _widened(catalog: Catalog, table: Definition) -> Definition:
    """A routine's names are only looked up when it runs, so it also sees the columns that later migrations add."""
    since = catalog.timeline.definitions.get(table.id, table).alterations[len(table.alterations) :]
    added = [(change, False) for change, _ in since if isinstance(change, AddColumn)]
    return structs.replace(table, alterations=(*table.alterations, *added)) if added else table
