"""Picks among the overloads of a function or an operator, by what it costs to convert the arguments."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec import structs

from headwater.dialects.signatures import Overload
from headwater.model.types import UNKNOWN, Type

VARIABLE = "variable"
"""The name of a type that a capital letter stands for in a catalog. The letter is its alias."""
ANY = "any"

Cost = Callable[[Type, Type], int | None]


class CallSite(NamedTuple):
    """A call, as far as types go."""

    name: str
    """In upper case."""
    arguments: tuple[Type, ...]
    parameters: tuple[str, ...] = ()
    """As in `Call`."""
    ordered: tuple[Type, ...] = ()
    """The keys of `WITHIN GROUP`."""
    is_in_from: bool = False


class Candidate(NamedTuple):
    """An overload that takes the number and the names of a call's arguments."""

    overload: Overload
    formals: tuple[Type, ...]
    """One for each argument."""
    result: Type


def candidates(site: CallSite, overloads: Sequence[Overload], pattern: Callable[[str], Type]) -> list[Candidate]:
    found = []
    for overload in overloads:
        if overload.takes(len(site.arguments)) and (written := _formals_for(site, overload)) is not None:
            found.append(Candidate(overload, tuple(map(pattern, written)), pattern(overload.result)))
    return found


def _formals_for(site: CallSite, overload: Overload) -> list[str] | None:
    formals, count = overload.formals, len(site.arguments)
    if len(formals) == count and not site.parameters:
        return [formal.type for formal in formals]
    spare = max(count - len(formals), 0)
    types = [formal.type for formal in formals for _ in range(1 + spare * formal.is_variadic)][:count]
    by_name = {formal.name.lower(): formal.type for formal in formals}
    if not all(name.lower() in by_name for name in site.parameters if name):
        return None
    return [
        by_name[name.lower()] if name else each for name, each in zip(site.parameters, types, strict=False)
    ] or types


def matched(arguments: Sequence[Type], formals: Sequence[Type], cost: Cost) -> tuple[int, dict[str, list[Type]]] | None:
    """What it costs to pass the arguments, and the types that each variable stands for. An unknown one always fits."""
    total, bound = 0, dict[str, list[Type]]()
    for argument, formal in zip(arguments, formals, strict=True):
        for given, wanted in _leaves(argument, formal):
            if wanted.name == VARIABLE:
                bound.setdefault(wanted.alias, []).append(given)
            if wanted.name in (VARIABLE, ANY):
                total += 1  # So that an overload for just this type wins.
            elif given.name and wanted.name:
                if (own := cost(given, wanted)) is None:
                    return None
                total += 2 * own
                for variable in _variables(wanted):  # As when NULL stands for an array.
                    bound.setdefault(variable, [])
            else:
                for variable in _variables(wanted):
                    bound.setdefault(variable, []).append(UNKNOWN)
    return total, bound


def _leaves(given: Type, wanted: Type) -> Iterator[tuple[Type, Type]]:
    if wanted.parts and given.name == wanted.name and len(given.parts) == len(wanted.parts):
        for pair in zip(given.parts, wanted.parts, strict=True):
            yield from _leaves(*pair)
    else:
        yield given, wanted


def _variables(pattern: Type) -> list[str]:
    return (
        [pattern.alias] if pattern.name == VARIABLE else [each for part in pattern.parts for each in _variables(part)]
    )


def substituted(pattern: Type, values: Mapping[str, Type]) -> Type:
    if pattern.name == VARIABLE:
        return values.get(pattern.alias, UNKNOWN)
    if not pattern.parts:
        return pattern
    return structs.replace(pattern, parts=tuple([substituted(part, values) for part in pattern.parts]))


def agreed(types: Sequence[Type]) -> Type:
    """The one type that all are, or else the unknown one."""
    return types[0] if types and all(each == types[0] for each in types) else UNKNOWN
