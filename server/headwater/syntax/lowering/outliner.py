"""Walks the tokens of an expression, and writes its outline."""

from __future__ import annotations

from sqlglot.tokenizer_core import TokenType

from headwater.model.names import Name, TableName
from headwater.model.queries import Lambda, Subquery
from headwater.syntax.lowering import arguments, functions, operands, phrases, references, structs
from headwater.syntax.lowering.brackets import MAX_DEPTH
from headwater.syntax.lowering.cursor import Cursor
from headwater.syntax.lowering.outline import CallSite, Outline
from headwater.syntax.lowering.phrases import CLOSE, COMMA, OPEN, OPERATOR, VALUE
from headwater.syntax.lowering.references import LITERAL
from headwater.syntax.lowering.types import skip_type, skip_units
from headwater.syntax.lowering.words import (
    LITERALS,
    NUMBER,
    OPERATORS,
    PLACEHOLDERS,
    RESERVED,
    STRING,
    is_name,
    is_word,
    starts_operand,
    word_set,
)

_CASE, _END = phrases.keyword("CASE"), phrases.keyword("END")
_FRAME_WORDS = {
    "ROWS": TokenType.ROWS,
    "RANGE": TokenType.RANGE,
    **dict.fromkeys(("GROUPS", "UNBOUNDED", "CURRENT"), TokenType.VAR),
}
_NEVER_OPERANDS = word_set(", AND AS ELSE OR THEN")
_AFTER_OPTIONS = word_set(", ORDER PASSING")
_UNUSUAL_NAMES = frozenset(
    {*operands.KEYWORD_OPERANDS, *phrases.PREFIXES, *phrases.BEFORE_OPERAND.by_first_word, *RESERVED, *PLACEHOLDERS}
    | {"ARRAY", "MAP"}
)
_WINDOW = "OVER"
_SUBSCRIPT = "["


def outline(cursor: Cursor, allows_alias: bool) -> Outline:
    result = Outline(cursor.context)
    _Level(result, cursor, "", 0, allows_alias).write()
    return result


def outline_window(specification: Cursor) -> Outline:
    """The outline of a call over the window."""
    result = Outline(specification.context)
    result.tokens += (phrases.keyword("?"), OPEN, CLOSE, phrases.keyword("OVER"), OPEN)
    _Level(result, specification.copy(), _WINDOW, 1).write()
    result.tokens.append(CLOSE)
    return result


class _Level:
    """What stands between one pair of brackets. Each step says whether an operand must come next."""

    __slots__ = ("allows_alias", "context", "cursor", "depth", "keyword", "open_cases", "outline", "owner", "tokens")

    def __init__(self, outline: Outline, cursor: Cursor, owner: str, depth: int, allows_alias: bool = False) -> None:
        self.outline = outline
        self.tokens = outline.tokens
        self.context = outline.context
        self.cursor = cursor
        self.owner = owner
        """The function whose arguments these are, or the kind of bracket. Empty for plain brackets and for none."""
        self.depth = depth
        self.allows_alias = allows_alias
        self.open_cases = 0
        self.keyword: Cursor | None = None
        """An argument that is no value."""

    def write(self) -> None:
        cursor, start = self.cursor, self.cursor.at
        wants_operand = True
        while cursor.at < cursor.end:
            wants_operand = self._operand() if wants_operand else self._after_operand()
        if wants_operand and start < cursor.end:
            self._close_dangling()
        if self.open_cases:
            self.context.missing(cursor.end, "END")
            self.tokens += [_END] * self.open_cases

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
            self.outline.add_hole(inside.at, Subquery(operands.subquery(inside)))
        else:
            level = _Level(self.outline, inside, owner, self._deepen(1))
            level.keyword = keyword
            level.write()

    def _bracketed(self, owner: str = "") -> None:
        is_square = self.cursor.word == "["
        self.tokens.append(phrases.OPEN_SQUARE if is_square else OPEN)
        self._nested(self.cursor.group(), owner)
        self.tokens.append(phrases.CLOSE_SQUARE if is_square else CLOSE)

    # Where an operand is due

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
            self.tokens.append(_CASE)
            return True
        if phrase := phrases.BEFORE_OPERAND.take(cursor):
            return self._phrase(phrase)
        if word in operands.KEYWORD_OPERANDS:
            return self._keyword_operand(word)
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
        if not is_name(following) or following == "END" or following in phrases.AFTER_OPERAND.by_first_word:
            return False
        may_be_alias = self.allows_alias and not cursor.peek(2)
        return not may_be_alias or cursor.word in ("BINARY", "CONNECT_BY_ROOT", "PRIOR")

    def _keyword_operand(self, word: str) -> bool | None:
        at, ahead = self.cursor.at, self.cursor.copy()
        value = operands.KEYWORD_OPERANDS[word](ahead)
        if value is None:
            return None
        self.cursor.at = ahead.at
        self.outline.add_hole(at, value)
        return False

    def _missing_operand(self) -> bool:
        self.context.missing(self.cursor.at, "an expression")
        self.tokens.append(VALUE)
        return False

    def _leading_placeholder(self) -> bool | None:
        """Passes a placeholder that an operand follows: it ends in an operator or a comma."""
        following = self.cursor.peek()
        is_operand = following in (NUMBER, STRING, "CASE") or (
            is_name(following)
            and following not in phrases.AFTER_OPERAND.by_first_word
            and (self.cursor.peek(2) in (".", "(", *OPERATORS, *RESERVED) or not (self.allows_alias or self.depth))
            and following not in ("END", "COLLATE", *functions.INTERVAL_UNITS, *PLACEHOLDERS)
        )
        if not is_operand:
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
        if ahead.word != ("{" if is_map else "[") and not (ahead.word == "(" and ahead.at > at + 2):
            return None
        self.cursor.at = ahead.at
        if is_map:
            self._bracketed("MAP")
        return not is_map

    def _named(self) -> None:
        cursor, outline = self.cursor, self.outline
        at, word, following = cursor.at, cursor.word, cursor.peek()
        if self.owner == _WINDOW and word in _FRAME_WORDS and following not in ("", ".", ","):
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
        elif word == ":" and self.owner == _SUBSCRIPT:
            cursor.at += 1
            return True
        elif word == ",":
            return self._missing_operand()
        elif word in OPERATORS and not (word == "=" and cursor.words[at - 1] not in OPERATORS):
            return self._operators()
        else:
            raise cursor.unreadable()
        return False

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

    # After an operand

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

    def _after_operand(self) -> bool:
        cursor = self.cursor
        word = cursor.words[cursor.at]
        if word == ",":
            cursor.at += 1
            self.tokens.append(COMMA)
            return True
        if word in OPERATORS:
            return self._operators()
        if word == "END" and self.open_cases:
            cursor.at += 1
            self.open_cases -= 1
            self.tokens.append(_END)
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
            joins = starts_operand(cursor.word) and cursor.word not in ("END", *phrases.AFTER_OPERAND.by_first_word)
            return joins and not self._is_alias(cursor.word) and self._add_operator()
        if self._skip_suffix(word):
            return False
        is_argument = self.owner not in ("", _WINDOW, _SUBSCRIPT)
        if not (is_argument and word == "KEEP" and cursor.peek() != "(") and (
            phrase := phrases.AFTER_OPERAND.take(cursor)
        ):
            return self._phrase(phrase)
        if cursor.take("OPERATOR", "("):
            cursor.at = self.context.after[cursor.at - 1]
            return self._add_operator()
        if is_argument and word in phrases.ARGUMENT_SEPARATORS:
            return self._separator()
        if (is_argument and word in phrases.ARGUMENT_OPTIONS) or (word == "AS" and self.depth):
            self._skip_options(word)
            return False
        self.outline.add_word(cursor.at)
        cursor.at += 1
        return False

    def _separator(self) -> bool:
        self.cursor.at += 1
        if self.cursor.take("BY"):
            self.cursor.at += 1
        self.tokens.append(COMMA)
        return True

    def _skip_options(self, word: str) -> None:
        self.cursor.until(_AFTER_OPTIONS)
        if word == "AS" and self.context.grammar.named_expressions and self.owner not in functions.CASTS:
            self.context.is_partial = True  # The alias is a name that the binder does not hear of.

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
            self._bracketed(_WINDOW if cursor.words[cursor.at - 1] == "OVER" else "")
        elif word == "[":
            self.depth = self._deepen(cursor.words[cursor.at - 1] == "]")
            self._bracketed(_SUBSCRIPT)
        elif word == "::":
            self._cast()
        elif word == ".":
            self._field()
        elif word == ":" and self.context.grammar.colon_paths and self.owner != "MAP":
            self._json_path()
        elif word == ":":
            cursor.at += 1
            return self._add_operator()
        elif word == NUMBER and self.owner == _WINDOW:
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
            self._call(at, [name]) if cursor.word == "(" else self.outline.add_name(at)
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
                self._nested(cursor.group(), _SUBSCRIPT)
        self.tokens.append(phrases.CLOSE_SQUARE)
