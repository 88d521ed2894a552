"""Parses Python, and says where each character of a string is written. `ast` only has the span of the whole."""

import ast
import re
import warnings
from collections.abc import Iterator

from headwater.base.lines import Span
from headwater.base.paths import encodable
from headwater.syntax.dynamic.texts import Piece

_LINE_END = re.compile(r"\r\n?|\n")
_OPENING = re.compile(r"""#[^\r\n]*+|(?P<prefix>[A-Za-z]{0,2})(?P<quote>'''|\"\"\"|['"])""")
_SPECIAL = re.compile(
    r"""\\(?:\r\n|N\{[\w -]++\}|x\w\w|u\w{4}|U\w{8}|[0-7]{1,3}|[^{}])|\{\{|\}\}|[{'"]""", re.DOTALL | re.ASCII
)
_IN_FIELD = re.compile(r"""[{}]|'[^'\n]*+'|"[^"\n]*+\"""")
_ESCAPED = "\r\n\\'\"abfnrtvNxuU01234567"


def parsed(code: str) -> ast.Module | None:
    """None for code that is not valid."""
    # A space stands for a byte-order mark. A form feed is as wide, and is no indentation.
    code = f"\f{code[1:]}" if code[:1] == " " and code[1:2].strip() else code
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(code)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


class Code:
    """A text, of which the part from `start` on was parsed."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self._text = text
        self._starts = [start, *(each.end() for each in _LINE_END.finditer(text, start, end)), end]

    def span(self, node: ast.expr) -> Span:
        start = self._offset(node.lineno, node.col_offset)
        return start, max(start, self._offset(node.end_lineno or 1, node.end_col_offset or 0))

    def _offset(self, line: int, size: int) -> int:
        """`ast` counts a line's bytes."""
        start = self._starts[line - 1]
        return start + len(self._text[start : start + size].encode()[:size].decode(errors="ignore"))

    def parts(self, node: ast.Constant | ast.JoinedStr) -> Iterator[Piece | Span]:
        """Of adjacent strings: their characters, and the span of each field of an f-string."""
        at, end = self.span(node)
        while opening := _OPENING.search(self._text, at, end):
            at = opening.end()
            if opening["quote"]:
                parts, at = self._inside(at, end, opening["prefix"].lower(), opening["quote"])
                yield from (part for part in parts if not isinstance(part, Piece) or part.text)

    def _inside(self, start: int, end: int, prefix: str, quote: str) -> tuple[list[Piece | Span], int]:
        text, at, parts = self._text, start, list[Piece | Span]()
        while (special := _SPECIAL.search(text, at, end)) and not text.startswith(quote, special.start()):
            sign, at = special[0], special.end()
            part: Piece | Span
            if sign[0] == "\\" and "r" not in prefix and sign[1] in _ESCAPED:
                part = Piece(_unescaped(sign), *special.span())
            elif sign == "{" and "f" in prefix:
                at = self._field_end(at, end)
                part = (special.start(), at)
            elif sign[0] in "{}" and "f" in prefix:
                part = Piece(sign[0], *special.span())
            else:
                continue
            parts += Piece(text[start : special.start()], start, special.start()), part
            start = at
        stop = special.start() if special else end
        return [*parts, Piece(text[start:stop], start, stop)], stop + len(quote)

    def _field_end(self, at: int, end: int) -> int:
        depth = 1
        for sign in _IN_FIELD.finditer(self._text, at, end):
            depth += (sign[0] == "{") - (sign[0] == "}")
            if not depth:
                return sign.end()
        return end


def _unescaped(escape: str) -> str:
    return "" if escape[1] in "\r\n" else encodable(escape.encode().decode("unicode_escape", "replace"))
