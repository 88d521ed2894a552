"""Reads SQL inside strings where it stands, so that its names keep their places in the file."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from headwater.syntax.cursor import Cursor
from headwater.syntax.lexer import Token, string_interior
from headwater.syntax.script import ParseState


def unquoted(script: ParseState, strings: Sequence[Token]) -> Cursor:
    """A cursor over what the strings hold, one after another. All that stands between them becomes spaces."""
    start, end, quote = string_interior(script.text, strings[0].start, strings[0].end, script.dialect)
    if len(strings) == 1 and not (quote and _escapes(script, strings[0], quote).search(script.text, start, end)):
        return Cursor.over(script, start, end)
    parts = [script.text[:start]]
    offset = start
    for token in strings:
        first, end, quote = string_interior(script.text, token.start, token.end, script.dialect)
        text = script.text[first:end]
        parts += [" " * (first - offset), _unescaped(text, quote, _escapes(script, token, quote)) if quote else text]
        offset = end
    return Cursor.over(replace(script, text="".join(parts)), start, end)


def _escapes(script: ParseState, token: Token, quote: str) -> re.Pattern[str]:
    has_backslashes = script.dialect.backslash_escapes or token.text[0] in "eE"
    return re.compile(rf"{quote}{quote}|\\." if has_backslashes else quote * 2, re.DOTALL)


def _unescaped(text: str, quote: str, escapes: re.Pattern[str]) -> str:
    """The text with each escape resolved. The room that this frees is put after the inner string that held it."""
    parts = []
    offset = padding = 0
    is_inside = False
    for escape in escapes.finditer(text):
        parts.append(text[offset : escape.start()])
        offset = escape.end()
        character = {"n": "\n", "t": " ", "r": " "}.get(escape[0][1], escape[0][1])
        parts.append(character)
        padding += 1
        is_inside ^= character == quote
        is_doubled = character == quote and text.startswith(escape[0], offset)
        if not is_inside and not is_doubled:
            parts.append(" " * padding)
            padding = 0
    return "".join([*parts, text[offset:], " " * padding])
