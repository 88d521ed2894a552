"""Walks the tokens of an expression, and writes its outline. The steps that follow an operand are here."""

from __future__ import annotations

from headwater.dialects import functions
from headwater.dialects.reserved import word_set
from headwater.model.problems import Reach
from headwater.syntax.queries import phrases, references
from headwater.syntax.queries.cursor import Cursor
from headwater.syntax.queries.level import SUBSCRIPT, WINDOW
from headwater.syntax.queries.operand_steps import OperandSteps
from headwater.syntax.queries.outline import Outline
from headwater.syntax.queries.phrases import CLOSE, COMMA, OPEN, OPERATOR, VALUE
from headwater.syntax.queries.types import skip_type, skip_units
from headwater.syntax.queries.words import (
    NUMBER,
    OPERATORS,
    PLACEHOLDERS,
    STRING,
    TEMPLATED,
    is_name,
    is_word,
    starts_operand,
)

_AFTER_OPTIONS = word_set(", ORDER PASSING")
_BEFORE_BRACKETS = word_set("FILTER GROUP KEEP OVER")
_TAKES_ALIASES = word_set("XMLATTRIBUTES XMLCOLATTVAL XMLFOREST")


def outline(cursor: Cursor, allows_alias: bool) -> Outline:
    result = Outline(cursor.context)
    _Outliner(result, cursor, "", 0, allows_alias).write()
    return result


def outline_window(specification: Cursor) -> Outline:
    """The outline of a call over the window."""
    result = Outline(specification.context)
    result.tokens += (phrases.keyword("?"), OPEN, CLOSE, phrases.keyword("OVER"), OPEN)
    _Outliner(result, specification.copy(), WINDOW, 1).write()
    result.tokens.append(CLOSE)
    return result


class _Outliner(OperandSteps):
    __slots__ = ()

    def _after_operand(self) -> bool:
        cursor = self.cursor
        word = cursor.words[cursor.at]
        if word == ",":
            cursor.at += 1
            self.tokens.append(COMMA)
            return True
        if word in OPERATORS:
            return False if cursor.peek() == "::" and cursor.take("?") else self._operators()
        if word == "END" and self.open_cases:
            cursor.at += 1
            self.open_cases -= 1
            self.tokens.append(phrases.END)
            return False
        if self._is_alias(word):
            self.outline.alias = cursor.name()
            return False
        if not is_word(word) and word not in (STRING, "(+)"):
            return self._sign_after_operand(word)
        return self._word_after_operand(word)

    def _is_alias(self, word: str) -> bool:
        cursor = self.cursor
        if not self.allows_alias or cursor.at != cursor.end - 1 or cursor.words[cursor.at - 1] == "OVER":
            return False
        if word == STRING:
            return self.context.grammar.string_aliases and cursor.words[cursor.at - 1] != STRING
        return is_name(word) and word not in ("ISNULL", "NOTNULL") and word not in PLACEHOLDERS

    def _word_after_operand(self, word: str) -> bool:
        cursor = self.cursor
        if word in PLACEHOLDERS and cursor.words[cursor.at - 1] != "OVER":
            cursor.skip_placeholders()
            joins = starts_operand(cursor.word) and cursor.word not in phrases.FOLLOWERS
            return joins and not self._is_alias(cursor.word) and self._add_operator()
        if self._skip_suffix(word):
            return False
        is_argument = self.owner not in ("", WINDOW, SUBSCRIPT)
        if not (is_argument and word == "KEEP" and cursor.peek() != "(") and (
            phrase := phrases.AFTER_OPERAND.take(cursor)
        ):
            may_name_table = phrase.words[-1] == "IN" and self.context.grammar.tables_follow_in and cursor.peek() != "("
            if may_name_table and is_name(cursor.word) and cursor.word not in PLACEHOLDERS:
                self.context.gap(cursor.at, Reach.NAMES, "the name after IN may be a table")
            if self.context.grammar.has_standard_predicates and not is_argument:
                self._check_predicate(phrase.words)
            return self._phrase(phrase)
        if cursor.take("OPERATOR", "("):
            cursor.at = self.context.after[cursor.at - 1]
            return self._add_operator()
        if is_argument and word in phrases.ARGUMENT_SEPARATORS:
            return self._separator()
        if (is_argument and word in phrases.ARGUMENT_OPTIONS) or (word == "AS" and self.depth):
            self._skip_options(word)
            return False
        if self.owner not in _TAKES_ALIASES:
            self.outline.add_word(cursor.at)
        cursor.at += 1
        return False

    def _check_predicate(self, words: tuple[str, ...]) -> None:
        cursor = self.cursor
        is_column = is_name(cursor.word) and cursor.word not in (*PLACEHOLDERS, TEMPLATED) and cursor.peek() != "("
        if not (is_column or cursor.word in (NUMBER, STRING)):
            return
        if words[-1] == "IN":
            self.context.broken(cursor.at, f'"(" must follow IN, not {self.context.shown(cursor.at)}')
        elif words in (("IS",), ("IS", "NOT")):
            self.context.broken(cursor.at, f"IS cannot compare with {self.context.shown(cursor.at)}: use = or <>")

    def _separator(self) -> bool:
        self.cursor.at += 1
        if self.cursor.take("BY"):
            self.cursor.at += 1
        self.tokens.append(COMMA)
        return True

    def _skip_options(self, word: str) -> None:
        options = self.cursor.until(_AFTER_OPTIONS)
        if word == "AS" and self.context.grammar.named_expressions and self.owner not in functions.CASTS:
            self.context.gap(options.at, Reach.NAMES, "an alias within an expression is not followed everywhere")

    def _skip_suffix(self, word: str) -> bool:
        """Passes a collation, a sort operator, a type test or a unit."""
        cursor = self.cursor
        if word == "COLLATE":
            cursor.at += 1
            if not cursor.take(STRING):
                cursor.dotted()
            return True
        if word == "USING" and cursor.peek() in OPERATORS:
            cursor.at += 1
            cursor.skip_all(OPERATORS)
            return True
        if word == "IS" and (cursor.take("IS", "OF") or cursor.take("IS", "NOT", "OF")):
            cursor.take("TYPE")
            cursor.skip()
            self.tokens += (OPERATOR, VALUE)
            return True
        if word in ("D", "F") and cursor.words[cursor.at - 1] == NUMBER and self.context.touches(cursor.at):
            return cursor.take(word)
        return cursor.words[cursor.at - 1] in (NUMBER, STRING, ")", *PLACEHOLDERS) and skip_units(cursor)

    def _sign_after_operand(self, word: str) -> bool:
        cursor = self.cursor
        if word == "(":
            if cursor.words[cursor.at - 1] not in _BEFORE_BRACKETS:  # It must not make a call of what is none.
                self._add_operator()
            self._bracketed(WINDOW if cursor.words[cursor.at - 1] == "OVER" else "")
        elif word == "[":
            self.depth = self._deepen(cursor.words[cursor.at - 1] == "]")
            self._bracketed(SUBSCRIPT)
        elif word == "::":
            self._cast()
        elif word == ".":
            self._field()
        elif word == ":" and self.context.grammar.colon_paths and self.owner != "MAP":
            self._json_path()
        elif word == ":":
            cursor.at += 1
            return self._add_operator()
        elif word == NUMBER and self.owner == WINDOW:
            return True
        else:
            raise cursor.unreadable()
        return False

    def _cast(self) -> None:
        cursor = self.cursor
        cursor.at += 1
        start = cursor.at
        if is_name(cursor.word):
            skip_type(cursor)
        else:
            self.context.missing(start, "a type")
        self.outline.casts.append(self.context.source(start, cursor.at))
        self.tokens += phrases.CAST

    def _field(self) -> None:
        cursor = self.cursor
        cursor.at += 1
        at = cursor.at
        if cursor.take_any((NUMBER, STRING)) or (cursor.take_any((":", "^")) and cursor.name()):
            self.tokens += (phrases.OPEN_SQUARE, VALUE, phrases.CLOSE_SQUARE)
        elif cursor.word == "*":
            self.tokens.append(phrases.DOT)
            self.outline.add_hole(at, references.star(cursor))
        elif is_name(cursor.word) or (is_word(cursor.word) and self.context.touches(at)):
            self.depth = self._deepen(1 if cursor.peek() == "(" else 0)
            self.tokens.append(phrases.DOT)
            name = cursor.name()
            if cursor.word == "(":
                self._call(at, [name])
            else:
                self.outline.add_name(at)
        else:
            self.context.missing(at, "a name")

    def _json_path(self) -> None:
        """Reads `:a.b[i].c` as one subscript, which holds only the indexes."""
        cursor = self.cursor
        self.tokens += (phrases.OPEN_SQUARE, VALUE)
        while cursor.word in (":", ".", "["):
            if cursor.word != "[":
                cursor.at += 1
                if is_word(cursor.word) or cursor.word == NUMBER:
                    cursor.at += 1
            elif cursor.peek() == "*":
                cursor.skip()
            else:
                self.tokens.append(COMMA)
                self._nested(cursor.group(), SUBSCRIPT)
        self.tokens.append(phrases.CLOSE_SQUARE)
