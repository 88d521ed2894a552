"""Looks through the types that a workspace defines, and finds those to which it gives operators and casts."""

from collections.abc import Iterable
from functools import lru_cache

from msgspec import structs

from headwater.datatypes.system import TypeSystem
from headwater.model.extensions import CAST, ENUM, Extensions, UserTypes, type_key
from headwater.model.types import STRUCT, Type

_EVERY_TYPE = "*"
_DEEPEST = 8
"""A type may be made of itself while it is being typed."""


def declared_type(text: str, system: TypeSystem, known: UserTypes, asked: set[str]) -> Type:
    """The type that a text stands for. `asked` gains the key of each name that was looked for."""
    given = _parsed(system, text)
    return resolved(given, system, known, asked) if given.parts or not given.name else given


@lru_cache(maxsize=4096)
def _parsed(system: TypeSystem, text: str) -> Type:
    return system.parse(text)


def resolved(given: Type, system: TypeSystem, known: UserTypes, asked: set[str], depth: int = 0) -> Type:
    if not system.has_user_types or depth > _DEEPEST:
        return given
    if given.name or not given.alias:
        parts = tuple([resolved(part, system, known, asked, depth + 1) for part in given.parts])
        return given if parts == given.parts else structs.replace(given, parts=parts)
    asked.add(key := type_key(given.alias))
    meaning = known.meanings.get(key)
    if meaning is None:
        return given
    if isinstance(meaning, str):
        found = Type("enum") if meaning == ENUM else system.parse(meaning)
    else:
        found = Type(STRUCT, (), tuple([system.parse(text) for _, text in meaning]), tuple([n for n, _ in meaning]))
    return structs.replace(resolved(found, system, known, asked, depth + 1), alias=given.alias)


def is_extended(system: TypeSystem, extensions: Extensions, operator: str, operands: Iterable[Type]) -> bool:
    """Whether an operator or a cast of the workspace's may make the database accept the operands."""
    marks = _marks(system, extensions) if extensions.operations else frozenset()
    return any((each, name) in marks for given in operands for name in _names(given) for each in (operator, CAST))


def _names(given: Type) -> list[str]:
    return [_EVERY_TYPE, given.name, type_key(given.alias), *(name for part in given.parts for name in _names(part))]


@lru_cache(maxsize=16)
def _marks(system: TypeSystem, extensions: Extensions) -> frozenset[tuple[str, str]]:
    """One type stands for each operation: a user's if it has one, as built-in ones are far more often used."""
    marks: set[tuple[str, str]] = set()
    for operation, *written in extensions.operations:
        types = [system.parse(text) for text in written if text]
        types = [each.parts[0] if each.parts else each for each in types]
        names = [type_key(each.alias) for each in types if not each.name] or [each.name for each in types]
        marks.update((operation, name) for name in names[:1] or [_EVERY_TYPE] if name)
    return frozenset(marks)
