"""The tokens of the text that is being lowered, and what has been found in it so far."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from headwater.dialects.table import get_dialect
from headwater.model.names import FRAGMENT_PREFIX, Name, TableName
from headwater.model.problems import Gap, Problem, Reach
from headwater.model.queries import Expression, Item, Query
from headwater.model.urls import as_name
from headwater.syntax import brackets, lexer
from headwater.syntax.queries.failures import Unparsable, syntax_error, unanalysed
from headwater.syntax.words import (
    FRAGMENT,
    NUMBER,
    PLACEHOLDER,
    PLACEHOLDERS,
    QUOTED,
    STRING,
    TEMPLATED,
    UNCLOSED,
    VARIABLE,
)

if TYPE_CHECKING:
    from headwater.syntax.queries.cursor import Cursor

MAX_RETRIES = 4
"""How many placeholders are blanked in turn, to read a statement that fails with them."""

_PADDING = [""] * 6
"""Lets a reader look a few words past either end."""
_NAME_PART = re.compile(r"(?:\$?\{[^{}]*\}|\$\([^()]*\)|[^.])+")
_IN_QUOTES = (QUOTED, STRING)
_VALUES = {STRING: "this string", NUMBER: "this number", QUOTED: "this quoted name"}
HIDDEN_SQL = "a placeholder may stand for any SQL"
_SHOWN_LENGTH = 30


@dataclass
class CteScope:
    """A CTE that names may refer to."""

    visible_from: int
    """The index of the first token that sees it."""
    body: range = field(default=range(0))
    is_recursive: bool = False


class Context:
    """Queries and expressions hold each other, so each reaches the other's reader through here."""

    def __init__(
        self,
        text: str,
        offset: int,
        dialect: str,
        colon_variables: bool,
        read_query: Callable[[Cursor], Query],
        read_item: Callable[[Cursor], Item],
        read_expression: Callable[..., Expression],
    ) -> None:
        self.text = text
        self.offset = offset
        self.grammar = get_dialect(dialect)
        self.key = get_dialect(dialect).key
        self.default_schema = get_dialect(dialect).default_schema
        self.dialect = dialect
        self.read_expression = read_expression
        self.depth = 0
        self.aliases: set[int] = set()
        self.repeating_stars = 0
        self.read_query = read_query
        self.read_item = read_item

        self.tables: list[TableName] = []
        self.targets: list[TableName] = []
        self.functions: list[TableName] = []
        self.ctes: list[dict[str, CteScope]] = []
        self.subqueries: dict[int, Query] = {}
        self.error: Problem | None = None
        self.warning: Problem | None = None

        self.tokens = lexer.lex(text, 0, len(text), self.grammar)
        if not colon_variables and ":" in text:
            self.tokens = [(PLACEHOLDER if w == VARIABLE and text[s] == ":" else w, s, e) for w, s, e in self.tokens]
        self.words = [token[0] for token in self.tokens]
        if self.words[-1:] == [UNCLOSED]:
            start = self.tokens[-1][1]
            if text[start] in "'\"`" and "\\" not in text:
                raise Unparsable(syntax_error(offset + start, offset + start + 1, "this quote is never closed"))
            raise Unparsable(
                unanalysed(offset + start, offset + start + 1, "a string or a comment here could not be read")
            )
        self.has_hidden_sql = FRAGMENT_PREFIX in text and (FRAGMENT in self.words or TEMPLATED in self.words)
        """Whether a placeholder stands for more than a value, so that nothing is surely broken."""
        self.gaps: list[Gap] = []
        if self.has_hidden_sql:
            self.hides_sql(next(at for at, word in enumerate(self.words) if word in (FRAGMENT, TEMPLATED)))
        self.after = self._pair_brackets()
        """For each token, the index after it and all that it opens."""
        self.words += _PADDING

    def _pair_brackets(self) -> list[int]:
        try:
            while (after := brackets.pair(self.words)) is None:
                self.tokens, token, message = brackets.balance(self.tokens)
                self.words = [token[0] for token in self.tokens]
                self.error = syntax_error(self.offset + token[1], self.offset + token[2], message)
                self.gaps.append(Gap(self.error.start, self.error.end, Reach.ANYTHING, message))
        except brackets.TooDeepError as error:
            raise self.too_deep(error.args[0]) from None
        if self.grammar.angle_types and "<" in self.words:
            brackets.pair_angles(self.words, after)
        return after

    # Places and names

    def span(self, at: int, end: int) -> tuple[int, int]:
        """Where the tokens are. No tokens are at the end of the one before."""
        end = min(end, len(self.tokens))
        stop = self.offset + (self.tokens[end - 1][2] if end else 0)
        return (self.offset + self.tokens[at][1] if at < end else stop), stop

    def source(self, at: int, end: int) -> str:
        start, stop = self.span(at, end)
        return self.text[start - self.offset : stop - self.offset]

    def touches(self, at: int) -> bool:
        """Whether nothing stands between a token and the one before it."""
        return 0 < at < len(self.tokens) and self.tokens[at][1] == self.tokens[at - 1][2]

    def follows_dot(self, at: int) -> bool:
        """Whether a word is a part of a dotted name or a JSON path, whatever it says."""
        previous = self.words[at - 1]
        return (previous == "." or (previous == ":" and self.grammar.colon_paths)) and self.touches(at)

    def name(self, at: int) -> Name:
        word, start, end = self.tokens[at]
        if word in _IN_QUOTES:
            text = as_name(self.value(at))
            return Name(text, self.key(text, True), self.offset + start, self.offset + end)
        text = self.text[start:end]
        return Name(text, self.key(text), self.offset + start, self.offset + end)

    def value(self, at: int) -> str:
        """A token without its quotes."""
        word, text = self.words[at], self.source(at, at + 1)
        if word == STRING:
            return lexer.string_value(text, self.grammar)
        return lexer.quoted_name(text) if word == QUOTED else text

    def implied_name(self, text: str, at: int) -> Name:
        """A name that the database supplies, placed after a token."""
        position = self.span(at, at + 1)[1]
        return Name(text, self.key(text), position, position)

    def split_name(self, whole: Name, is_quoted: bool) -> list[Name]:
        """The parts between the dots of one name. The outer parts take its quotes into their spans."""
        first = whole.start + is_quoted
        return [
            Name(
                found.group(),
                self.key(found.group(), is_quoted),
                first + found.start() if found.start() else whole.start,
                first + found.end() if found.end() < len(whole.text) else whole.end,
            )
            for found in _NAME_PART.finditer(whole.text)
        ] or [whole]

    def name_parts(self, at: int) -> list[Name]:
        """The names in one token: several, where a whole path may stand in one pair of quotes."""
        name = self.name(at)
        if self.grammar.dots_split_quoted and "." in name.text and self.words[at] == QUOTED:
            return self.split_name(name, is_quoted=True)
        return [name]

    # Problems

    def shown(self, at: int) -> str:
        """A token, for a message. Messages end up in the logs of CI, so they quote no value."""
        if (noun := _VALUES.get(self.words[at])) and len(self.value(at)) > 1:
            return noun
        return '"' + " ".join(self.source(at, at + 1)[:_SHOWN_LENGTH].split()) + '"'

    def gap(self, at: int, reach: Reach, reason: str) -> None:
        """Notes that what stands at a token is not fully understood."""
        self.gaps.append(Gap(*self.span(at, at + 1), reach, reason))

    def broken(self, at: int, message: str) -> None:
        """Notes that the text is surely broken at a token, and was repaired. Only the first such place counts."""
        self.gap(at, Reach.ANYTHING, message)
        self.error = self.error or syntax_error(*self.span(at, at + 1), message)

    def missing(self, before: int, what: str) -> None:
        """Notes that something must stand before a token, and does not."""
        if before:
            self.broken(before - 1, f"{what} must follow {self.shown(before - 1)}")
        else:
            raise self.unreadable(before)

    def hides_sql(self, at: int) -> None:
        """Notes that a placeholder stands where no value can."""
        self.has_hidden_sql = True
        self.gap(at, Reach.ANYTHING, HIDDEN_SQL)

    def skipped(self, failure: Unparsable, reach: Reach = Reach.ANYTHING) -> None:
        """Notes that a part was left out, and the rest was read."""
        self.gaps.append(Gap(failure.problem.start, failure.problem.end, reach, failure.problem.message))
        self.warning = self.warning or failure.problem

    def unreadable(self, at: int) -> Unparsable:
        if not self.tokens:
            return Unparsable(unanalysed(self.offset, self.offset, "there is no SQL to read"))
        at = min(at, len(self.tokens) - 1)
        return Unparsable(unanalysed(*self.span(at, at + 1), f"the SQL at {self.shown(at)} could not be read"))

    def too_deep(self, at: int) -> Unparsable:
        message = f"the SQL is nested more than {brackets.MAX_DEPTH} levels deep"
        return Unparsable(unanalysed(*self.span(at, at + 1), message))

    def suspect_placeholders(self) -> list[tuple[int, int]]:
        """Where in the text the placeholders nearest to a problem are. Any of them may stand for a clause."""
        problem = self.sure_error() or self.warning
        if problem is None:
            return []
        tokens = [token for token, word in zip(self.tokens, self.words, strict=False) if word in PLACEHOLDERS]
        tokens.sort(key=lambda token: abs(self.offset + token[1] - problem.start))
        return [token[1:] for token in tokens[:MAX_RETRIES]]

    def sure_error(self) -> Problem | None:
        return None if self.has_hidden_sql else self.error
