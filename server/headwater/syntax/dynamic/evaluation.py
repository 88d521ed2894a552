"""Works out the text that an expression gives."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count

from msgspec.structs import replace

from headwater.base.patterns import lazy_pattern
from headwater.dialects.reserved import word_set
from headwater.model.queries import (
    Array,
    Binary,
    Call,
    Case,
    Cast,
    ColumnRef,
    Expression,
    Literal,
    Opaque,
    Select,
    Subquery,
    Subscript,
    Unary,
    VariableRef,
)
from headwater.model.trees import walk
from headwater.syntax.dynamic.texts import (
    Hole,
    Piece,
    Text,
    constant,
    either,
    has_pieces,
    is_within_limits,
    joined,
    replaced,
    separated,
    substituted,
    variants_of,
)
from headwater.syntax.lexer import scan, string_interior
from headwater.syntax.script import ParseState
from headwater.syntax.words import NUMBER, STRING

Values = Mapping[str, Text]
"""By a variable's key. One that is missing is not known, and one that is empty has no value yet."""

_KEEP_TEXT = word_set("BTRIM LOWER LTRIM NOOP RTRIM SIMPLE_SQL_NAME SQL_OBJECT_NAME STRING TO_CLOB TRIM UNNEST UPPER")
_NUMBERS_AS_TEXT = word_set("STR TO_CHAR TO_VARCHAR")
_FIRST_NOT_NULL = word_set("COALESCE IFNULL ISNULL NVL")
_TEST_FIRST = word_set("CHOOSE ELT IF IFF IIF NVL2")
_FORMATS = word_set("FORMAT FORMATMESSAGE FORMAT_MESSAGE FORMAT_STRING PRINTF")
_QUOTE_NAMES = word_set("ENQUOTE_NAME QUOTENAME QUOTE_IDENT")
_QUOTE_VALUES = word_set("ENQUOTE_LITERAL QUOTE QUOTE_LITERAL QUOTE_NULLABLE")
_CHARACTERS = word_set("CHAR CHR NCHAR")
_SPECIFIER = lazy_pattern(r"%(?:(?P<number>\d{1,4})\$)?-?\d*+(?:\.\d++)?(?P<type>[%ILsdifgtT])")
_WHITESPACE = {"n": "\n", "r": "\r", "t": "\t"}
_PLAIN_NAME = lazy_pattern(r"[^\W\d]\w*")


def string_pieces(text: str, start: int, end: int, escapes: re.Pattern[str] | None) -> Iterator[Piece]:
    """What the inside of a string stands for. An escape has two characters."""
    is_empty = start == end
    for escape in escapes.finditer(text, start, end) if escapes else ():
        if start < escape.start():
            yield Piece(text[start : escape.start()], start, escape.start())
        yield Piece(_WHITESPACE.get(escape[0][1], escape[0][1]), *escape.span())
        start = escape.end()
    if start < end or is_empty:
        yield Piece(text[start:end], start, end)


def variables_in(expression: Expression) -> tuple[VariableRef, ...]:
    """Outside a query, every name is one."""
    return tuple([VariableRef(node.parts) for node in walk(expression) if isinstance(node, ColumnRef | VariableRef)])


def hole_for(expression: Expression, start: int, end: int, *, is_value: bool = False) -> Text:
    variables = variables_in(expression)
    last = variables[0].parts[-1] if variables else expression.name.last if isinstance(expression, Call) else None
    return (Hole(re.sub(r"\W", "", last.text) if last else "value", start, end, variables, is_value),)


class Evaluator:
    def __init__(self, script: ParseState) -> None:
        self._script = script
        self._decisions = count()

    def choice(self, arms: Sequence[Text]) -> Text:
        return either(self.new_decision(), arms)

    def new_decision(self) -> int:
        return next(self._decisions)

    def text_of(self, node: Expression, values: Values, around: tuple[int, int]) -> Text:
        """`around` stands in for the span of a node that has none."""
        if isinstance(node, ColumnRef | VariableRef):
            known = values.get(node.parts[0].key) if len(node.parts) == 1 else None
            return known or hole_for(node, node.parts[0].start, node.parts[-1].end)
        span = (node.start, node.end) if isinstance(node, Literal | Opaque | Binary | Call | Cast | Case) else around
        text = self._known_text(node, values, lambda operand: self.text_of(operand, values, span))
        return text if text is not None and is_within_limits(text) else hole_for(node, *span)

    def _known_text(self, node: Expression, values: Values, text_of: Callable[[Expression], Text]) -> Text | None:
        match node:
            case Literal(type=""):
                return self._literal(node)
            case Opaque() if self._script.text.startswith(":", node.start):  # Outside a block, `:name` is one.
                return values.get(self._script.dialect.key(self._script.text[node.start + 1 : node.end])) or None
            case Binary() if set(node.operators) <= {"+", "||"}:
                text = joined(map(text_of, node.operands))
                return text if has_pieces(text) else None
            case Unary(operator=":="):
                return text_of(node.operand)
            case Cast():
                return _as_text(text_of(node.operand))
            case Case():
                return self._one_of([*map(text_of, node.results), *([text_of(node.default)] if node.default else [])])
            case Array():  # A loop or a subscript takes one of its elements.
                return self._one_of(list(map(text_of, node.elements)))
            case Subscript():
                return text if has_pieces(text := text_of(node.base)) else None
            case Subquery(query=Select(items=[item])):
                return text_of(item.value)
            case Call(arguments=[_, *_]):
                return self._call(node, [text_of(argument) for argument in node.arguments])
        return None

    def _literal(self, node: Literal) -> Text | None:
        text, dialect = self._script.text, self._script.dialect
        pieces: list[Piece] = []
        for word, start, end in scan(text, node.start, node.end, dialect):
            if word == NUMBER:
                return hole_for(node, start, end, is_value=True)
            if word != STRING:
                return () if word == "NULL" else None
            first, last, quote = string_interior(text, start, end, dialect)
            prefix = text[start:first].lower()
            has_backslashes = (dialect.backslash_escapes or prefix.startswith("e")) and "r" not in prefix
            escapes = re.compile(rf"{quote}{quote}|\\[\Wntr]" if has_backslashes else quote * 2) if quote else None
            pieces += string_pieces(text, first, last, escapes)
        return tuple(pieces)

    def _one_of(self, arms: Sequence[Text]) -> Text | None:
        """A `NULL` would make the whole text one, which is then not run."""
        arms = [arm for arm in arms if arm]
        return self.choice(arms) if any(map(has_pieces, arms)) else None

    def _call(self, call: Call, arguments: list[Text]) -> Text | None:
        function, first = call.name.last.text.upper(), arguments[0]
        if function in _KEEP_TEXT:
            return first
        if function in _NUMBERS_AS_TEXT:
            return _as_text(first)
        if function == "CONCAT":
            return joined(arguments)
        if function == "CONCAT_WS":
            return separated(first, arguments[1:])
        if function in _FIRST_NOT_NULL:
            return first if constant(first) else self._one_of([each for each in arguments if constant(each) != ""])
        if function in _TEST_FIRST:
            return self._one_of(arguments[1:])
        if function in _FORMATS:
            return self._formatted(first, arguments[1:]) if has_pieces(first) else None
        if function == "REPLACE" and len(arguments) == 3:
            return replaced(first, arguments[1], arguments[2], ignores_case=self._script.dialect.replace_ignores_case)
        if function in _QUOTE_VALUES or (function == "QUOTENAME" and constant(arguments[-1]) == "'"):
            return _quoted_value(first, call.start, call.end)
        if function in _QUOTE_NAMES:
            return self._quoted_name(first)
        if function in _CHARACTERS and isinstance(code := call.arguments[0], Literal):
            digits = self._script.text[code.start : code.end]
            return (Piece(chr(int(digits)), call.start, call.end),) if re.fullmatch(r"\d{1,3}", digits) else None
        return (Piece(" ", call.start, call.end),) if function == "SPACE" else None

    def _formatted(self, template: Text, arguments: Sequence[Text]) -> Text | None:
        variants = variants_of(template)
        arms = [self._filled(variant, arguments) for variant in variants.covering]
        return self.choice(arms) if variants.is_whole else None

    def _filled(self, template: Text, arguments: Sequence[Text]) -> Text:
        position = 0

        def argument(specifier: re.Match[str]) -> Text:
            nonlocal position
            at = next(part.start for part in template if isinstance(part, Piece))
            if specifier["type"] == "%":
                return (Piece("%", at, at),)
            position = int(specifier["number"] or position + 1)
            given = arguments[position - 1] if 0 < position <= len(arguments) else (Hole("value", at, at),)
            if specifier["type"] in "LT":
                return _quoted_value(given, at, at)
            if specifier["type"] == "I":
                return self._quoted_name(given)
            return given if specifier["type"] in "st" else _as_text(given)

        return substituted(template, _SPECIFIER, argument)

    def _quoted_name(self, name: Text) -> Text:
        dialect, first, last = self._script.dialect, name[:1], name[-1:]
        text = constant(name)
        is_plain = not text or (_PLAIN_NAME.fullmatch(text) and dialect.spell(text, dialect.key(text, True)) == text)
        match first, last:
            case [Piece(start=start)], [Piece(end=end)] if not is_plain:
                return Piece(dialect.quotes[0], start, start), *name, Piece(dialect.quotes[1], end, end)
        return name


def _as_text(text: Text) -> Text:
    """What has to be made a string was a number or a date."""
    return (replace(text[0], is_value=True),) if len(text) == 1 and isinstance(text[0], Hole) else text


def _quoted_value(text: Text, start: int, end: int) -> Text:
    """The value's own quotes would have to be doubled, and its text is of no use, so it becomes one hole."""
    holes = [part for part in text if isinstance(part, Hole)]
    variables = tuple([variable for hole in holes for variable in hole.variables])
    hole = replace(holes[0], variables=variables) if holes else Hole("value", start, end)
    return Piece("'", hole.start, hole.start), hole, Piece("'", hole.end, hole.end)
