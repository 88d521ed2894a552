"""Finds calls whose name is one slip from that of a known function. The database may define it, so it only warns."""

from collections.abc import Iterator
from functools import lru_cache

from headwater.base.source_map import Origin
from headwater.base.suggest import one_edit_away
from headwater.dialects import functions
from headwater.dialects.signatures import FunctionKind, catalog
from headwater.dialects.table import get_dialect
from headwater.index.definitions import routine_slot
from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.model.names import TableName
from headwater.model.problems import Code, Problem, Severity

_SHORTEST_NAME = 5
"""Of the function that is meant. Most short names are one slip from another."""


def function_slips(index: Index, step: Step) -> Iterator[Problem]:
    system = get_dialect(index.context(step).place.dialect).type_system
    for name in step.statement.functions:
        last = name.parts[-1]
        if (len(name.parts) == 1 and _is_built_in(system, last.text)) or _is_defined(index, step, name):
            continue
        if index.origin(step, (last.start, last.end)) is Origin.COPIED and (meant := _meant(index, step, name, system)):
            meant = meant.upper() if last.text.isupper() else meant
            message, hint = f'there is no known function "{name.text}"', f'Did you mean "{meant}"?'
            yield Problem(Code.UNKNOWN_FUNCTION, Severity.WARNING, last.start, last.end, message, hint, (meant,))


def _is_defined(index: Index, step: Step, name: TableName) -> bool:
    """A type or a variable may look like a function, and so may a routine that only its own script sees."""
    key, context, registry = name.last.key, index.context(step), index.registry
    is_local = routine_slot(key) in context.local or key in context.variables
    return name.last.end <= name.last.start or is_local or registry.has(routine_slot(key)) or registry.has(key)


def _meant(index: Index, step: Step, name: TableName, system: str) -> str:
    if len(name.parts) == 1 and (built_in := _built_in_near(system, name.last.text.lower())):
        return built_in
    slots = index.registry.near(routine_slot(name.last.key)) if len(name.last.key) >= _SHORTEST_NAME else []
    near = (each for slot in slots for each in index.routines_named((*name.key[:-1], slot.removesuffix("()")), step))
    # A routine whose name ends in one more letter, or starts with one, is more often a sibling than a slip.
    own = name.last.key
    names = (each.name.rpartition(".")[2] for each in near if own[0] == each.key[-1][0] and own[-1] == each.key[-1][-1])
    return next(names, "")


@lru_cache(maxsize=1024)
def _is_built_in(system: str, written: str) -> bool:
    name = written.lower().upper()
    # Spatial extensions have far more functions than any catalog lists.
    return written.lower().startswith("st_") or name in functions.BUILT_IN or bool(catalog(system).overloads(name))


@lru_cache(maxsize=1024)
def _built_in_near(system: str, name: str) -> str | None:
    known = catalog(system)
    # A name that differs only by an underscore is more often an extension's, as pgTAP's `is_empty` is.
    near = (e for e in one_edit_away(name) if len(e) >= _SHORTEST_NAME and e.replace("_", "") != name.replace("_", ""))
    called = (each for each in near if any(o.kind is not FunctionKind.KEYWORD for o in known.overloads(each.upper())))
    return next(called, None)
