"""What Python's operations on strings give, where parts of them are not known."""

import re
from collections.abc import Mapping
from itertools import count

from headwater.base.lines import Span
from headwater.syntax.dynamic.texts import Hole, Piece, Text, substituted

_FIELD = re.compile(r"\{\{|\}\}|\{(?P<key>\w*+)(?P<path>[.\[][^{}!:]*+)?(?:!(?P<conversion>\w))?(?::[^{}]*+)?\}")
_SPECIFIER = re.compile(r"%(?:\((?P<key>\w++)\))?[-+ #0]*+\d*+(?:\.\d++)?(?P<type>[%sdifr])")

Arguments = Mapping[str, Text]
"""By name, or by position as a numeral."""


def formatted(template: Text, arguments: Arguments, span: Span) -> Text:
    numbers = count()

    def field(match: re.Match[str]) -> Text:
        if match["key"] is None:
            return (Piece(match[0][0], span[0], span[0]),)
        key = match["key"] or str(next(numbers))
        return _argument({} if match["path"] else arguments, key, span, is_value=match["conversion"] == "r")

    return substituted(template, _FIELD, field)


def interpolated(template: Text, arguments: Arguments, span: Span) -> Text:
    numbers = count()

    def field(match: re.Match[str]) -> Text:
        if match["type"] == "%":
            return (Piece("%", span[0], span[0]),)
        return _argument(arguments, match["key"] or str(next(numbers)), span, is_value=match["type"] != "s")

    return substituted(template, _SPECIFIER, field)


def _argument(arguments: Arguments, key: str, span: Span, *, is_value: bool) -> Text:
    name = "value" if key.isdecimal() else key
    return (Hole(name, *span, is_value=is_value),) if is_value or key not in arguments else arguments[key]
