"""An open notebook. Its cells are laid out as the JSON of a `.ipynb` file, which is the one buffer that is analysed."""

import json
import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from headwater.base.lines import Lines

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]*\Z")


@dataclass(frozen=True)
class Cell:
    uri: str
    language: str
    text: str
    version: int

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)


class _Line(NamedTuple):
    """A line of a cell, which is one string of the JSON."""

    start: int
    """In the JSON, after the quote."""
    cell: Cell
    start_in_cell: int
    text: str


class Notebook:
    """Each value that its source blanks out is on one line, so offsets here are those of the analysed text."""

    def __init__(self, cells: list[Cell], metadata: dict[str, Any]) -> None:
        self.cells = {cell.uri: cell for cell in cells}
        self.metadata = metadata
        self._lines: list[_Line] = []
        text = '{"cells": ['
        for cell in cells:
            language = json.dumps({"vscode": {"languageId": cell.language}})
            text += f'\n{{"cell_type": "code", "metadata": {language}, "source": ['
            for line in _LINE.finditer(cell.text):
                self._lines.append(_Line(len(text) + 2, cell, line.start(), line[0]))
                text += f'\n"{_escaped(line[0])}"'
                if not line[0].endswith(("\r", "\n")):
                    break
                text += ","
            text += "\n]}" if cell is cells[-1] else "\n]},"
        self.text = f'{text}\n], "metadata": {json.dumps(metadata)}, "nbformat": 4, "nbformat_minor": 4}}\n'

    def offset(self, cell: Cell, offset_in_cell: int) -> int:
        line = next(
            each for each in reversed(self._lines) if each.cell is cell and each.start_in_cell <= offset_in_cell
        )
        return line.start + len(_escaped(line.text[: offset_in_cell - line.start_in_cell]))

    def in_cell(self, offset: int) -> tuple[Cell, int]:
        """A place between the lines of cells counts as the end of the line before it. There must be a cell."""
        line = self._lines[max(bisect_right(self._lines, offset, key=lambda each: each.start) - 1, 0)]
        ends = range(1, len(line.text) + 1)
        column = bisect_right(ends, offset - line.start, key=lambda end: len(_escaped(line.text[:end])))
        return line.cell, line.start_in_cell + column


def _escaped(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]
