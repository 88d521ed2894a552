"""The text being read, and what the statements around the present one have said."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from headwater.base.patterns import lazy_pattern
from headwater.dialects.record import Dialect
from headwater.model.names import Name, TableName
from headwater.model.queries import Expression, Item, Query
from headwater.model.statements import Block, Jump, Kind

_NAME_IN_VARIABLE = lazy_pattern(r"\((?:(?<=IDENTIFIER\()|(?<=TABLE\()(?=:))", re.IGNORECASE)


class TextBudget(Struct):
    """How many more characters of dynamic SQL may be read, so that a piece stays within its deadline."""

    left: int

    def allows(self, characters: int) -> bool:
        is_within = characters <= self.left
        self.left -= characters * is_within
        return is_within


class Tally(Struct):
    budget: TextBudget
    statements: int = 0
    dynamic_statements: int = 0
    last_jump: Jump = Jump.NONE
    """That of the statement that was just read."""


class RoutineScope(Struct):
    """The routine or block that statements stand in."""

    kind: Kind | None = None
    """None for an anonymous block, and outside all blocks."""
    is_procedural: bool = False
    """Whether plain names may be variables."""
    package: tuple[Name, ...] = ()
    is_method: bool = False
    """Whether it is in the body of an object type, whose attributes may stand wherever a column can."""
    outputs: tuple[TableName, ...] = ()
    """The variables that hold a function's result, or that a procedure hands back."""
    result_columns: tuple[Name, ...] = ()
    """The columns that a procedure declares for the table that it returns."""
    returns_rows: bool = False
    """Whether a function gives a whole row or a set of them, rather than one value."""
    declared: set[str] = field(default_factory=set)
    tables: set[str] = field(default_factory=set)
    """The keys of the variables that are tables."""
    row_types: dict[str, TableName] = field(default_factory=dict)
    """By key, the type of each variable that may be a record, or a collection of records."""
    cursors: set[str] = field(default_factory=set)
    """The keys of the variables that were opened for a query."""
    returns_cursor: bool = False
    aliases: dict[str, str] = field(default_factory=dict)
    """The key of the variable that another key, such as `$1`, stands for."""

    def declares(self, name: Name) -> bool:
        return name.key in self.declared


class Readers(NamedTuple):
    """Statements, queries and expressions hold each other. This is the one way back up. Each takes a cursor."""

    statements: Callable[..., list[Block]]
    body: Callable[..., list[Block]]
    """Reads the body of a routine, where that is not in a string."""
    query: Callable[..., Query]
    item: Callable[..., Item]
    expression: Callable[..., Expression]


class ParseState(Struct):
    text: str
    dialect_name: str
    dialect: Dialect
    readers: Readers
    scope: RoutineScope
    tally: Tally
    is_dynamic: bool = False
    """Whether this is SQL in a string, which the database may never be given as it stands."""

    def within(self, scope: RoutineScope) -> ParseState:
        return replace(self, scope=scope)

    def names_in_variables(self, start: int, end: int) -> bool:
        """Whether a stretch of the text may take the name of a table from a variable."""
        return self.dialect.has_identifier_clause and _NAME_IN_VARIABLE.search(self.text, start, end) is not None

    def unaliased(self, name: Name) -> Name:
        """With the key of the variable that it stands for. In dynamic SQL, `$1` is a value of `USING` instead."""
        key = None if self.is_dynamic else self.scope.aliases.get(name.key)
        return Name(name.text, key, name.start, name.end) if key else name

    def implied(self, text: str, offset: int) -> Name:
        return Name(text, self.dialect.key(text), offset, offset)
