"""What a dialect's built-in functions and operators take and give. Each line of a file in `catalogs/` is one overload:

    round(value: numeric, places?: integer) -> numeric
    concat(...values: any) -> text
    aggregate array_agg(T) -> array<T>
    operator +(date, integer) -> date
    keyword current_date() -> date

A parameter with `?` may be left out. One with `...` takes one or more values, or any number with `?` too. A capital
letter stands for one type throughout a line, and the result `?` is not known.
"""

from enum import StrEnum
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from headwater.base.patterns import lazy_pattern


class FunctionKind(StrEnum):
    SCALAR = "scalar"
    AGGREGATE = "aggregate"
    WINDOW = "window"
    TABLE = "table"
    """It gives rows."""
    OPERATOR = "operator"
    KEYWORD = "keyword"
    """It needs no brackets."""


class Formal(NamedTuple):
    """A parameter of an overload."""

    name: str
    type: str
    is_optional: bool = False
    is_variadic: bool = False


class Overload(NamedTuple):
    name: str
    kind: FunctionKind
    formals: tuple[Formal, ...]
    result: str

    def takes(self, count: int) -> bool:
        fewest = sum(not formal.is_optional for formal in self.formals)
        return count >= fewest and (count <= len(self.formals) or any(formal.is_variadic for formal in self.formals))


_LINE = lazy_pattern(r"(?:([a-z]+) )?([^(]+)\((.*)\) -> (.+)")
_NAME = lazy_pattern(r"(?m)^(?!#)(?:[a-z]+ )?([^(\n]+)\(.*")
_FORMAL = lazy_pattern(r"(\.\.\.)?(?:(\w*)(\?)?: )?(.+)")


class Catalog:
    """Lines are only read when their name comes up, as a statement uses few of thousands."""

    def __init__(self, text: str) -> None:
        self._lines: dict[str, list[str]] = {}
        self._overloads: dict[str, tuple[Overload, ...]] = {}
        for line in _NAME.finditer(text):
            self._lines.setdefault(line[1].upper(), []).append(line[0])

    @property
    def names(self) -> list[str]:
        """In upper case."""
        return list(self._lines)

    def overloads(self, name: str) -> tuple[Overload, ...]:
        """`name` is in upper case."""
        if name not in self._overloads and name in self._lines:
            self._overloads[name] = tuple(map(_overload, self._lines[name]))
        return self._overloads.get(name, ())


@cache
def catalog(name: str) -> Catalog:
    """`name` is a dialect's `type_system`."""
    return Catalog(files(__package__).joinpath("catalogs", f"{name}.txt").read_text("utf-8") if name else "")


def _overload(line: str) -> Overload:
    match = _LINE.fullmatch(line)
    assert match, f"a catalog has the malformed line {line!r}"
    return Overload(match[2], FunctionKind(match[1] or "scalar"), tuple(map(_formal, _entries(match[3]))), match[4])


def _entries(text: str) -> list[str]:
    entries: list[str] = []
    for piece in text.split(", ") if text else ():
        if entries and sum(map(entries[-1].count, "<(")) > sum(map(entries[-1].count, ">)")):
            entries[-1] += f", {piece}"
        else:
            entries.append(piece)
    return entries


def _formal(entry: str) -> Formal:
    match = _FORMAL.fullmatch(entry)
    assert match, "an entry is never empty"
    return Formal(match[2] or "", match[4], bool(match[3]), bool(match[1]))
