"""Prepares the tokens of one expression for sqlglot's parser.

Given a dialect's own tokens, sqlglot drops and reorders the arguments of the functions that it knows, takes date parts
for columns, and forgets where things stood. So it gets an outline. Each call is of an unknown function, types are
left out, and each name, star, struct and subquery is a hole whose value is kept here. A token's position in the
outline is its index in the statement.
"""

from __future__ import annotations

from dataclasses import dataclass

from sqlglot.tokenizer_core import Token, TokenType

from headwater.model.names import Name, TableName
from headwater.model.queries import Expression
from headwater.syntax.queries.context import Context

_NAME = TokenType.IDENTIFIER


@dataclass(slots=True)
class CallSite:
    function: str
    """The name in upper case, or empty for one that only the workspace could define."""
    name: TableName
    type: str = ""
    """What it casts to."""


class Outline:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.tokens: list[Token] = []
        self.holes: dict[int, Expression] = {}
        self.calls: dict[int, CallSite] = {}
        self.casts: list[str] = []
        """The types after `::`, from left to right."""
        self.typed_literals: dict[int, str] = {}
        self.alias: Name | None = None

    def add_name(self, at: int) -> None:
        self.tokens.append(Token(_NAME, "", 1, 1, at, at))

    def add_hole(self, at: int, value: Expression) -> None:
        self.holes[at] = value
        self.tokens.append(Token(_NAME, "", 1, 1, at, at))

    def add_word(self, at: int, kind: TokenType = TokenType.VAR) -> None:
        """Adds a word that the parser may take for a keyword or a name."""
        self.tokens.append(Token(kind, self.context.words[at], 1, 1, at, at))

    def add_call(self, at: int, site: CallSite) -> None:
        self.calls[at] = site
        self.tokens.append(Token(TokenType.VAR, "?", 1, 1, at, at))
