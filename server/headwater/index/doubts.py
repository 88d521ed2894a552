"""Says why the definition that a name was matched to may not be the table that the SQL meets when it runs."""

from collections.abc import Sequence

from headwater.dialects.table import are_unrelated
from headwater.index import layout, matching
from headwater.index.definitions import VIEW_KINDS, Context, Definition, removes_names
from headwater.index.matching import Ranked
from headwater.index.registry import Registry
from headwater.model.names import Key, has_placeholder
from headwater.model.problems import Doubt, Reason
from headwater.model.statements import Kind


def doubt_about(
    key: Key, text: str, best: Sequence[Ranked], ranked: Sequence[Ranked], context: Context, registry: Registry
) -> Reason | None:
    rank, definition = best[0]
    is_loose = rank in matching.LOOSE or (rank == matching.LESS_QUALIFIED and context.place.is_program)
    is_inexact = rank >= matching.SAME_SCHEMA
    if is_inexact and (
        is_loose or _may_be_its_source(rank, definition, context) or _adds_database(key, best[0], context)
    ):
        return Reason(Doubt.OTHER_TABLE, f'"{text}" was taken to mean "{definition.name}"')
    if reason := _other_place(key, definition, context):
        return Reason(Doubt.OTHER_TABLE, f'"{definition.name}" {reason}')
    if context.is_void and not context.is_undo:
        return Reason(Doubt.OTHER_TIME, "this routine is later replaced or dropped")
    if reason := _other_time(definition, context, registry):
        return Reason(Doubt.OTHER_TIME, f'"{definition.name}" {reason}')
    rival = _rival(key, best[0], ranked, context) if len(ranked) > len(best) else None
    if rival is None:
        return None
    elsewhere = " as it is defined elsewhere" if rival.name == text else ""
    return Reason(Doubt.OTHER_TABLE, f'"{text}" may also mean "{rival.name}"{elsewhere}')


def given_away(table: Definition, registry: Registry) -> Reason | None:
    """The doubt about a table whose name is given to SQL that adds columns to any table."""
    taker, added = registry.of_slot(_additions, table.slot)
    if not added:
        return None
    text = f'"{table.name}" may be given to {taker}, which adds columns'
    return Reason(Doubt.MORE_COLUMNS, text, () if "" in added else added)


def _additions(registry: Registry, slot: str) -> tuple[str, tuple[str, ...]]:
    """What may add columns to the tables of a slot, and the keys of those."""
    routines = (each for name in registry.takers(slot) for each in registry.helpers(name))
    helpers = [each for each in routines if each.handover and each.handover.added_columns]
    handovers = *registry.handovers(slot), *(each.handover for each in helpers)
    added = {key for each in handovers if each for key in each.added_columns}
    return f'"{helpers[0].name}"' if helpers else "dynamic SQL", tuple(sorted(added))


def runs_before(context: Context, table: Definition) -> bool:
    """Whether the statement is done before its timeline makes a table. Views and routines are read later."""
    created = context.created
    if table.kind is not Kind.TABLE or table.place.timeline != context.place.timeline:
        return False
    if (context.body and context.body.owner) or (created and created.kind in VIEW_KINDS):
        return False
    return all(each.id != table.id for each in (created, *context.local.get(table.slot, ())) if each)


def _may_be_its_source(rank: int, query: Definition, context: Context) -> bool:
    """Whether a distant query is named after the table that it reads. The name may then mean that table."""
    if rank != matching.BY_FILE_NAME or not query.built_from:
        return False
    path = query.place.path
    return layout.shared_depth(path, context.place.path) < path.count("/") - 1


def _adds_database(key: Key, match: Ranked, context: Context) -> bool:
    """Whether the name states a database that neither the definition, its folders nor a `USE` does."""
    rank, definition = match
    if rank != matching.SAME_SCHEMA or len(key) <= max(len(definition.key), 2):
        return False
    return context.place.database != key[:1] and key[0].lower() not in definition.place.path.lower().split("/")


def _other_place(key: Key, definition: Definition, context: Context) -> str:
    place = context.place
    if definition.test_folder and not place.path.startswith(definition.test_folder):
        return "is defined only for tests, perhaps with fewer columns"
    if (place.is_program or definition.place.is_program) and has_placeholder(key[-1]):
        return "is only named when a program runs"
    if are_unrelated(definition.place.dialect, place.dialect) and not definition.is_fallback:
        return f"is defined for {definition.place.dialect}, and may differ in {place.dialect}"
    if len(key) == 1 and not (place.spelling or definition.is_fallback):
        project = layout.sibling_project(place.path, definition.place.path)
        return f'is defined in the project "{project}"' if project else ""
    return ""


def _other_time(definition: Definition, context: Context, registry: Registry) -> str:
    place, slot = context.place, definition.slot
    if definition.is_successor:
        return "was replaced after this was written"
    made = definition.place
    is_from_program = made.is_program and not (made.path == place.path and definition in context.local.get(slot, ()))
    if is_from_program and (definition.is_remade or registry.patches(slot) or len(registry.named(slot)) > 1):
        return "is made by a program, and made or changed elsewhere too"
    if slot in context.unordered:
        return "is changed by another migration of this version, which may run first"
    is_own = definition.place.timeline == place.timeline
    is_dropped = definition.is_dropped and definition in context.local.get(slot, ())
    earlier = context.patches.get(slot, ())
    if is_dropped or (earlier and not is_own and any(patch.is_drop for patch in earlier)):
        return "was dropped or replaced earlier in this script"
    has_lost_columns = bool(definition.alterations) and removes_names(definition.alterations)
    if is_own and place.timeline in registry.partial_series and _is_in_dump(definition, context, registry):
        return "is also in a schema, and these upgrades may not be all that it has had"
    if is_own:
        is_early = (definition.has_predecessor or has_lost_columns) and runs_before(context, definition)
        is_unmade = place.is_migration and all(each.id != definition.id for each in context.local.get(slot, ()))
        return "is made or changed after this runs" if is_early or (is_unmade and has_lost_columns) else ""
    is_step = made.era and made.is_migration  # Migrations in several folders are still in order.
    if place.era and not (made.path.startswith(place.era) or (is_step and place.is_migration)):
        return "is defined elsewhere, perhaps as it was before or after this script"
    if place.is_program and made.era and not made.is_migration:
        return "is defined by one upgrade, and may have changed since"
    if made.era and layout.is_retired(made.era) and not place.path.startswith(made.era):
        return "is defined by a retired script"
    if (definition.is_remade or has_lost_columns) and place.is_migration and made.is_migration:
        return "is changed by other migrations, which may run later"
    if _is_changed_later(definition, context, registry):
        return "is defined elsewhere, perhaps as later changes leave it"
    return ""


def _is_in_dump(definition: Definition, context: Context, registry: Registry) -> bool:
    """Whether a table that an earlier upgrade made is also defined outside any upgrade."""
    others = (each for each in registry.named(definition.slot) if each.kind is Kind.TABLE and not each.test_folder)
    is_earlier = definition.place.era and definition.place.path != context.place.path
    return bool(is_earlier) and any(not each.place.era for each in others)


def _is_changed_later(definition: Definition, context: Context, registry: Registry) -> bool:
    """Whether an upgrade script may use columns that the table's definition, a dump of today's schema, lacks."""
    place, slot = context.place, definition.slot
    earlier = context.patches.get(slot, ())
    for patch in registry.patches(slot):
        is_in_step = place.is_migration or patch.place.timeline == place.timeline
        if is_in_step and removes_names(patch.alterations) and patch not in earlier:
            return True
    successors = registry.successors(slot)
    return bool(successors) and any(runs_before(context, each) for each in successors)


def _rival(key: Key, winner: Ranked, ranked: Sequence[Ranked], context: Context) -> Definition | None:
    """A definition that lost by the rules, and that the author may still have meant."""
    path, local, created = context.place.path, context.local.get(key[-1], ()), context.created
    best_rank, chosen = winner
    depth = layout.shared_depth(path, chosen.place.path)
    for rank, other in sorted(ranked, key=lambda each: (each[0], each[1].id)):  # They come in the order of edits.
        if other.id == chosen.id or other.is_dropped or (created and other.id == created.id):
            continue
        if other.is_in_routine:
            is_as_near = rank <= best_rank and layout.shared_depth(path, other.place.path) >= depth
            if other in local or (is_as_near and not chosen.is_in_routine and not other.is_optional):
                return other
            continue
        is_plain = other.kind is not Kind.QUERY and not other.test_folder
        nearness = layout.shared_depth(path, other.place.path) - depth
        if is_plain and len(key) == 1 and nearness > 0:
            return other
        if is_plain and nearness >= 0 and rank <= matching.SAME_SCHEMA and _lacks_only_database(other, chosen):
            return other
    return None


def _lacks_only_database(one: Definition, other: Definition) -> bool:
    """Whether two definitions have one name, of which only one states the database, as `USE` does."""
    shorter, longer = sorted((one.key, other.key), key=len)
    return len(longer) == 3 and longer[1:] == shorter
