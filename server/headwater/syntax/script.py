"""The text being read, and what the statements around the present one have said."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from headwater.dialects.record import Dialect
from headwater.model.names import Name, TableName
from headwater.model.queries import Expression, Item, Query
from headwater.model.statements import Block, Kind
from headwater.syntax.lexer import Token


@dataclass(slots=True)
class StatementCount:
    statements: int = 0


@dataclass(slots=True)
class RoutineScope:
    """The routine or block that statements stand in."""

    kind: Kind | None = None
    """None for an anonymous block, and outside all blocks."""
    is_procedural: bool = False
    """Whether plain names may be variables."""
    package: tuple[Name, ...] = ()
    is_method: bool = False
    """Whether it is in the body of an object type, whose attributes may stand wherever a column can."""
    outputs: tuple[TableName, ...] = ()
    """The variables that hold a function's result."""
    result_columns: tuple[Name, ...] = ()
    """The columns that a procedure declares for the table that it returns."""
    returns_rows: bool = False
    """Whether a function gives a whole row or a set of them, rather than one value."""
    values: dict[str, list[list[Token]]] = field(default_factory=dict)
    """By a variable's key, the tokens of each value that it has been given so far. An unknown value has none."""

    executed: dict[str, int] = field(default_factory=dict)
    """How many of a variable's values have been run as SQL."""
    declared: set[str] = field(default_factory=set)

    def declares(self, name: Name) -> bool:
        return name.key in self.declared or name.key in self.values

    def note(self, variable: Name, value: list[Token]) -> None:
        self.values.setdefault(variable.key, []).append(value)


class Readers(NamedTuple):
    """Statements, queries and expressions hold each other. This is the one way back up. Each takes a cursor."""

    statements: Callable[..., list[Block]]
    body: Callable[..., list[Block]]
    """Reads the body of a routine, where that is not in a string."""
    query: Callable[..., Query]
    item: Callable[..., Item]
    expression: Callable[..., Expression]


@dataclass(slots=True)
class ParseState:
    text: str
    dialect_name: str
    dialect: Dialect
    readers: Readers
    scope: RoutineScope
    tally: StatementCount
    is_dynamic: bool = False
    """Whether this is SQL in a string, which the database may never be given as it stands."""

    def within(self, scope: RoutineScope) -> ParseState:
        return replace(self, scope=scope)

    def implied(self, text: str, offset: int) -> Name:
        return Name(text, self.dialect.key(text), offset, offset)
