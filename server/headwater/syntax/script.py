"""The text being read, and what the statements around the present one have said."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from headwater.model.dialects import Rules, rules_of
from headwater.model.names import Name, TableName
from headwater.model.statements import Kind
from headwater.syntax.lexer import Token
from headwater.syntax.lexicon import Lexicon, lexicon_of


@dataclass(slots=True)
class Tally:
    statements: int = 0


@dataclass(slots=True)
class Scope:
    """The routine or block that statements stand in."""

    kind: Kind | None = None
    """None for an anonymous block, and outside all blocks."""
    is_procedural: bool = False
    """Whether plain names may be variables."""
    package: tuple[Name, ...] = ()
    outputs: tuple[TableName, ...] = ()
    """The variables that hold a function's result."""
    returns_rows: bool = False
    """Whether a function gives a whole row or a set of them, rather than one value."""
    values: dict[str, list[list[Token]]] = field(default_factory=dict)
    """By a variable's key, the tokens of each value that it has been given so far. An unknown value has none."""

    executed: dict[str, int] = field(default_factory=dict)
    """How many of a variable's values have been run as SQL."""
    declared: set[str] = field(default_factory=set)

    def note(self, variable: Name, value: list[Token]) -> None:
        self.values.setdefault(variable.key, []).append(value)


@dataclass(slots=True)
class Script:
    text: str
    dialect: str
    lexicon: Lexicon
    rules: Rules
    scope: Scope
    tally: Tally
    is_dynamic: bool = False
    """Whether this is SQL in a string, which the database may never be given as it stands."""

    @classmethod
    def of(cls, text: str, dialect: str) -> Script:
        return cls(text, dialect, lexicon_of(dialect), rules_of(dialect), Scope(), Tally())

    def within(self, scope: Scope) -> Script:
        return replace(self, scope=scope)

    def implied(self, text: str, offset: int) -> Name:
        return Name(text, self.rules.key(text), offset, offset)
