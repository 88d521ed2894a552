"""The state of the walk that writes an outline, between one pair of brackets."""

from __future__ import annotations

from abc import ABC, abstractmethod

from headwater.model.queries import Subquery
from headwater.syntax.queries import operands, phrases
from headwater.syntax.queries.brackets import MAX_DEPTH
from headwater.syntax.queries.cursor import Cursor
from headwater.syntax.queries.outline import Outline
from headwater.syntax.queries.phrases import CLOSE, OPEN, OPERATOR, VALUE
from headwater.syntax.queries.widths import expected_width
from headwater.syntax.queries.words import OPERATORS

WINDOW = "OVER"
SUBSCRIPT = "["
"""The owners of brackets that are no call's."""


class Level(ABC):
    """What stands between one pair of brackets. Each step says whether an operand must come next."""

    __slots__ = (
        "allows_alias",
        "context",
        "cursor",
        "depth",
        "keyword",
        "open_cases",
        "outline",
        "owner",
        "start",
        "tokens",
    )

    def __init__(self, outline: Outline, cursor: Cursor, owner: str, depth: int, allows_alias: bool = False) -> None:
        self.outline = outline
        self.tokens = outline.tokens
        self.context = outline.context
        self.cursor = cursor
        self.start = cursor.at
        self.owner = owner
        """The function whose arguments these are, or the kind of bracket. Empty for plain brackets and for none."""
        self.depth = depth
        self.allows_alias = allows_alias
        self.open_cases = 0
        self.keyword: Cursor | None = None
        """An argument that is no value."""

    @abstractmethod
    def _operand(self) -> bool: ...

    @abstractmethod
    def _after_operand(self) -> bool: ...

    def write(self) -> None:
        cursor = self.cursor
        wants_operand = True
        while cursor.at < cursor.end:
            wants_operand = self._operand() if wants_operand else self._after_operand()
        if wants_operand and self.start < cursor.end:
            self._close_dangling()
        if self.open_cases:
            self.context.missing(cursor.end, "END")
            self.tokens += [phrases.END] * self.open_cases

    def _close_dangling(self) -> None:
        last = self.cursor.words[self.cursor.end - 1]
        if last not in (":", "!") and not (last == "," and self.context.grammar.trailing_commas):
            self.context.missing(self.cursor.end, "an expression")
        self.tokens.append(VALUE)

    def _deepen(self, levels: int) -> int:
        if self.depth + self.open_cases + levels > MAX_DEPTH:
            raise self.context.too_deep(self.cursor.at - 1)
        return self.depth + self.open_cases + levels

    def _nested(self, inside: Cursor, owner: str, keyword: Cursor | None = None) -> None:
        if owner != "TRIM" and inside.starts_query():
            at, span, width = inside.at, inside.span, expected_width(inside, self.start, self.owner)
            self.outline.add_hole(at, Subquery(operands.subquery(inside), False, width, *span))
        else:
            level = type(self)(self.outline, inside, owner, self._deepen(1))
            level.keyword = keyword
            level.write()

    def _bracketed(self, owner: str = "") -> None:
        is_square = self.cursor.word == "["
        self.tokens.append(phrases.OPEN_SQUARE if is_square else OPEN)
        self._nested(self.cursor.group(), owner)
        self.tokens.append(phrases.CLOSE_SQUARE if is_square else CLOSE)

    def _add_operator(self) -> bool:
        if not self.tokens or self.tokens[-1] is not OPERATOR:
            self.tokens.append(OPERATOR)
        return True

    def _operators(self) -> bool:
        """Reads signs that touch as one operator."""
        cursor = self.cursor
        cursor.at += 1
        while cursor.word in OPERATORS and self.context.touches(cursor.at):
            if cursor.word == "?" and not self.context.grammar.json_arrows:
                break
            if cursor.word == "?" and cursor.words[cursor.at - 1] not in ("@", "?"):
                break
            cursor.at += 1
        return self._add_operator()

    def _phrase(self, phrase: phrases.Phrase) -> bool:
        if phrase.tokens == (OPERATOR,):
            return self._add_operator()
        self.tokens += phrase.tokens
        return phrase.wants_operand
