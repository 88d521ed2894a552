"""The steps of the walk where an operand is due."""

from __future__ import annotations

from sqlglot.tokenizer_core import TokenType

from headwater.dialects import functions
from headwater.dialects.reserved import word_set
from headwater.model.names import Name, TableName
from headwater.model.queries import Lambda
from headwater.syntax.queries import arguments, operands, phrases, references, structs
from headwater.syntax.queries.level import SUBSCRIPT, WINDOW, Level
from headwater.syntax.queries.outline import CallSite
from headwater.syntax.queries.phrases import CLOSE, COMMA, OPEN, OPERATOR, VALUE
from headwater.syntax.queries.references import LITERAL
from headwater.syntax.queries.words import (
    LITERALS,
    NUMBER,
    OPERATORS,
    PLACEHOLDERS,
    RESERVED,
    STRING,
    is_name,
    is_word,
    starts_operand,
)

_FRAME_WORDS = {
    "ROWS": TokenType.ROWS,
    "RANGE": TokenType.RANGE,
    **dict.fromkeys(("GROUPS", "UNBOUNDED", "CURRENT"), TokenType.VAR),
}
_NEVER_OPERANDS = word_set(", AND AS ELSE OR THEN")
_BEFORE_TESTS = word_set("AND HAVING NOT ON OR WHERE")
_AFTER_VALUES = frozenset(
    {*phrases.FOLLOWERS, *phrases.ARGUMENT_SEPARATORS, *phrases.ARGUMENT_OPTIONS, *functions.INTERVAL_UNITS}
    | {*PLACEHOLDERS, "FOLLOWING", "NULLS", "PRECEDING"}
)
_UNUSUAL_NAMES = frozenset(
    {*operands.KEYWORD_OPERANDS, *phrases.PREFIXES, *phrases.BEFORE_OPERAND.by_first_word, *RESERVED, *PLACEHOLDERS}
    | {"ARRAY", "MAP"}
)
SPECIAL_NAMES = _UNUSUAL_NAMES.union(_FRAME_WORDS)
"""The words that may be more than a column where an operand is due."""


class OperandSteps(Level):
    __slots__ = ()

    def _operand(self) -> bool:
        cursor = self.cursor
        at = cursor.at
        word = cursor.words[at]
        if self.owner and (wants_operand := self._argument_start()) is not None:
            return wants_operand
        if word in LITERALS:
            cursor.at += 1
            self.tokens.append(VALUE)
            return False
        if word in _UNUSUAL_NAMES and (wants_operand := self._keyword(word)) is not None:
            return wants_operand
        if is_word(word):
            self._named()
            return False
        return self._signed_operand(word)

    def _argument_start(self) -> bool | None:
        cursor = self.cursor
        at, following = cursor.at, cursor.peek()
        if self.keyword and at == self.keyword.at:
            cursor.at = self.keyword.end
            if cursor.words[cursor.at - 1] == "FROM":
                return True
            self.tokens.append(VALUE)
            return False
        if cursor.words[at - 1] not in ("(", ",") and cursor.word != "FROM":
            return None
        if cursor.word == "RETURNING" and is_name(following):
            self.tokens.append(VALUE)
            return False
        is_leading = cursor.word in functions.LEADING_KEYWORDS.get(self.owner, ())
        if cursor.word == "FROM" or (is_leading and (starts_operand(following) or following == "FROM")):
            cursor.at += 1
            return True
        if "->" not in (following, cursor.peek(2)) and cursor.word not in ("(", "LAMBDA"):
            return None
        if parameters := arguments.lambda_parameters(cursor, self.owner):
            self.outline.add_hole(at, Lambda(parameters, operands.value_of(cursor.until((",",)))))
            return False
        return None

    def _keyword(self, word: str) -> bool | None:
        """Reads a word that may be more than a name. Gives None where it is not."""
        cursor = self.cursor
        at, following = cursor.at, cursor.peek()
        if following == "." and word not in RESERVED:
            return None
        if word == "CASE":
            cursor.at += 1
            self._deepen(1)
            self.open_cases += 1
            self.tokens.append(phrases.CASE)
            if following in PLACEHOLDERS and cursor.peek() in ("ELSE", "END"):  # It holds each `WHEN`.
                self.context.hides_sql(cursor.at)
                self.tokens += (phrases.keyword("WHEN"), VALUE, phrases.keyword("THEN"))
            return True
        if phrase := phrases.BEFORE_OPERAND.take(cursor):
            return self._phrase(phrase)
        if word in operands.KEYWORD_OPERANDS and self._keyword_operand(word):
            return False
        if word in _NEVER_OPERANDS and not (following == "(" and self.context.grammar.lambdas):
            return self._missing_operand()
        if word in PLACEHOLDERS:
            return self._leading_placeholder()
        if word in ("ARRAY", "MAP"):
            return self._collection()
        if word in phrases.PREFIXES and self._is_prefix(following):
            cursor.at += 1
            return word in ("ALL", "UNIQUE") or self._add_operator()
        if word in RESERVED and following != "(":
            raise self.context.unreadable(at)
        return None

    def _is_prefix(self, following: str) -> bool:
        """Whether an operand follows, rather than an alias or an operator."""
        cursor = self.cursor
        if following in ("(", "CASE", STRING, NUMBER):
            return following != "(" or cursor.word != "ALL"
        if not is_name(following) or following in _AFTER_VALUES:
            return False
        may_be_alias = self.allows_alias and not cursor.peek(2)
        return not may_be_alias or cursor.word in ("BINARY", "CONNECT_BY_ROOT", "PRIOR")

    def _keyword_operand(self, word: str) -> bool:
        """Tells whether the word started an operand that has a reader of its own."""
        at, ahead = self.cursor.at, self.cursor.copy()
        value = operands.KEYWORD_OPERANDS[word](ahead)
        if value is not None:
            self.cursor.at = ahead.at
            self.outline.add_hole(at, value)
        return value is not None

    def _missing_operand(self) -> bool:
        self.context.missing(self.cursor.at, "an expression")
        self.tokens.append(VALUE)
        return False

    def _leading_placeholder(self) -> bool | None:
        """Passes a placeholder that an operand follows: it ends in an operator or a comma."""
        following = self.cursor.peek()
        is_alias = self.allows_alias and is_name(following) and not self.cursor.peek(2)
        is_operand = is_name(following) or following in (NUMBER, STRING, "CASE")
        if is_alias or not is_operand or following in _AFTER_VALUES:
            return None
        self.cursor.skip_placeholders()
        return self._add_operator()

    def _collection(self) -> bool | None:
        """Passes the word before `[1, 2]`, with any type, or reads `MAP {k: v}`."""
        at, ahead = self.cursor.at, self.cursor.copy()
        ahead.at += 1
        if ahead.word == "<":
            ahead.skip()
        is_map = self.cursor.word == "MAP"
        if ahead.word in PLACEHOLDERS:  # Such as `MAP {}`.
            self.cursor.at = ahead.at
            return True
        if ahead.word != ("{" if is_map else "[") and not (ahead.word == "(" and ahead.at > at + 2):
            return None
        self.cursor.at = ahead.at
        if is_map:
            self._bracketed("MAP")
        return not is_map

    def _named(self) -> None:
        cursor, outline = self.cursor, self.outline
        at, word, following = cursor.at, cursor.word, cursor.peek()
        if self.owner == WINDOW and word in _FRAME_WORDS and following not in ("", ".", ","):
            outline.add_word(at, _FRAME_WORDS[word])
            cursor.at += 1
            return
        if following in ("=>", ":=") or (following == "::" and self.context.grammar.static_methods):
            cursor.at += 2
            while cursor and self._operand():
                pass
            return
        if operands.may_be_typed_literal(word, following) and (written := operands.literal_type(cursor)):
            outline.typed_literals[at] = written
            outline.add_hole(at, LITERAL)
            return
        parts = cursor.dotted()
        if cursor.word == "(":
            self._call(at, parts)
        else:
            self._reference(at, parts)

    def _reference(self, at: int, parts: list[Name]) -> None:
        cursor = self.cursor
        value = references.reference(self.context, parts, at, cursor.at)
        if cursor.word == "." and cursor.peek() not in (NUMBER, STRING, ":", "^"):
            cursor.at += 1
            if cursor.word == "*":
                value = references.star(cursor, tuple(parts))
            else:
                self.context.missing(cursor.at, "a name")
                value = LITERAL
        elif cursor.word == "%" and operands.is_cursor_attribute(cursor):
            cursor.at += 2
            value = LITERAL
        self.outline.add_hole(at, value)

    def _call(self, at: int, parts: list[Name]) -> None:
        cursor, context = self.cursor, self.context
        function = cursor.words[cursor.at - 1]
        site = CallSite(self._built_in(function, parts), TableName(tuple(parts)))
        inside = cursor.group()
        keyword = None
        if site.function in arguments.HAS_KEYWORD_ARGUMENT:
            keyword = arguments.keyword_argument(function, inside)
            site.type = keyword.text if keyword and arguments.is_cast_type(function) else ""
        elif site.function in functions.CASTS:
            site.type = context.source(inside.find(("AS",)) + 1, inside.end)
        self.outline.add_call(at, site)
        self.tokens.append(OPEN)
        self._nested(inside, function, keyword)
        while cursor.word == "(":  # As in `quantile(0.9)(x)`.
            self.tokens.append(COMMA)
            self._nested(cursor.group(), function)
        self.tokens.append(CLOSE)
        if cursor.word == "FROM" and cursor.peek() in ("FIRST", "LAST") and function == "NTH_VALUE":
            cursor.at += 2

    def _built_in(self, function: str, parts: list[Name]) -> str:
        if len(parts) == 1 or (len(parts) == 2 and parts[0].text.upper() in functions.SYSTEM_SCHEMAS):
            return function
        dotted = f"{parts[0].text.upper()}.{function}"
        return dotted if dotted in functions.SKETCH_AGGREGATES else ""

    def _signed_operand(self, word: str) -> bool:
        cursor = self.cursor
        at = cursor.at
        if word == "(":
            self._bracketed()
        elif word == "[":
            self._list()
        elif word == "{":
            self._braced()
        elif word == "*":
            cursor.at += cursor.sees("*", "COLUMNS", "(")
            is_star = cursor.word == "*"
            self.outline.add_hole(at, references.star(cursor) if is_star else references.columns_star(cursor, False))
        elif cursor.take("?", NUMBER) or cursor.take("?") or cursor.take(".", NUMBER):
            self.tokens.append(VALUE)
        elif word == ":" and self.owner == SUBSCRIPT:
            cursor.at += 1
            return True
        elif word == "," or (cursor.words[at - 1] in _BEFORE_TESTS and self._at_comparison()):
            return self._missing_operand()
        elif word in OPERATORS and not (word == "=" and cursor.words[at - 1] not in OPERATORS):
            return self._operators()
        else:
            raise cursor.unreadable()
        return False

    def _at_comparison(self) -> bool:
        """Whether an operator is here that no database lets stand before its only operand."""
        word, following = self.cursor.word, self.cursor.peek()
        return word == "=" or word + following in ("<>", "<=", ">=", "!=") or (word == ">" and following != ">")

    def _list(self) -> None:
        inside = self.cursor.copy().group()
        if inside.find(("FOR",), lambda at: at.peek(2) in ("IN", ",")) == inside.end:
            self._bracketed()
        else:
            self.outline.add_hole(self.cursor.at, operands.comprehension(self.cursor.group()))

    def _braced(self) -> None:
        at = self.cursor.at
        inside = self.cursor.group()
        if inside.peek() == ":":
            self.outline.add_hole(at, structs.braced_struct(inside))
        else:  # An ODBC escape, or Snowflake's `{*}`.
            inside.take("FN")
            self.tokens.append(OPEN)
            self._nested(inside, "")
            self.tokens += (OPERATOR, VALUE, CLOSE)
