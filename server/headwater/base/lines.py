"""Converts between offsets, which count code points, and lines and columns in any position encoding."""

import re
from array import array
from bisect import bisect_right
from enum import StrEnum

Span = tuple[int, int]
"""A start and an exclusive end, in code points."""

# Not `str.splitlines`, which also breaks at form feeds and U+2028, as editors do not.
_LINE_END = re.compile(r"\r\n?|\n")


class PositionEncoding(StrEnum):
    """The unit in which columns are counted."""

    UTF8 = "utf-8"
    UTF16 = "utf-16"
    UTF32 = "utf-32"

    def width(self, text: str) -> int:
        if self is PositionEncoding.UTF32 or text.isascii():
            return len(text)
        if self is PositionEncoding.UTF8:
            return len(text.encode("utf-8", "surrogatepass"))
        return len(text.encode("utf-16-le", "surrogatepass")) // 2


class Lines:
    """The line table of one text. Lines and columns count from 0."""

    def __init__(self, text: str) -> None:
        self._text = text
        # A dump may have ten million lines, and a list would take five times the memory.
        self._starts = array("q", [0])
        self._starts.extend(map(re.Match.end, _LINE_END.finditer(text)))

    def line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def line_text(self, line: int) -> str:
        """A line without its line end. Past the last, it is empty."""
        if line >= len(self._starts):
            return ""
        end = self._starts[line + 1] if line + 1 < len(self._starts) else len(self._text)
        return self._text[self._starts[line] : end].rstrip("\r\n")

    def position(self, offset: int, encoding: PositionEncoding = PositionEncoding.UTF32) -> tuple[int, int]:
        line = self.line_at(offset)
        return line, encoding.width(self._text[self._starts[line] : offset])

    def offset(self, line: int, column: int, encoding: PositionEncoding = PositionEncoding.UTF32) -> int:
        """The offset of a position. One past the end of its line, or of the text, gives that end."""
        if line >= len(self._starts):
            return len(self._text)
        text = self.line_text(line)
        if encoding is PositionEncoding.UTF32 or text.isascii():
            return self._starts[line] + min(column, len(text))
        for index, character in enumerate(text):
            column -= encoding.width(character)
            if column < 0:
                return self._starts[line] + index
        return self._starts[line] + len(text)
