"""The JSON of an `.ipynb` file, with the positions that `json` does not give."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from headwater.base.lines import Span
from headwater.base.paths import encodable
from headwater.templating.mapped_sql import MappedSql, SqlBuilder

_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"[\s,:]*+")
_IN_STRING = re.compile(r"""(?P<plain>[^\\"]++)|\\u[dD][89abAB]..\\u....|\\u....|\\.""")
_LINE = re.compile(r"[^\r\n]++")
_KEPT_METADATA = ("language", "language_info", "kernelspec", "vscode", "application/vnd.databricks.v1+notebook")


class _Node(NamedTuple):
    value: Any
    start: int
    end: int


class Notebook:
    """Raises `ValueError` for a text that is none."""

    def __init__(self, text: str) -> None:
        self._text = text
        try:
            self._top = self._members(_Node(json.loads(text), len(text) - len(text.lstrip()), len(text)))
            self._cells = [self._members(cell) for cell in self._items(self._top["cells"])]
        except (KeyError, RecursionError) as error:
            raise ValueError from error

    def without_outputs(self) -> str:
        """Only its code and the names of its languages are left, on the lines and in the columns that they had."""
        parts, done = list[str](), 0
        for start, end in sorted(self._unwanted()):
            *lines, last = _LINE.split(self._text[start:end])
            # Only the width of its last line bears on what follows.
            width = end - max(start, self._text.rfind("\n", start, end) + 1, self._text.rfind("\r", start, end) + 1)
            parts += self._text[done:start], *lines, last, "0".rjust(width)
            done = end
        return "".join(parts) + self._text[done:]

    def code_cells(self) -> Iterator[tuple[MappedSql, str]]:
        """Each with its language."""
        default = _language(self._top) or "python"
        for cell in filter(_is_code, self._cells):
            source = cell["source"]
            builder = SqlBuilder(self._text)
            for line in self._items(source) if isinstance(source.value, list) else [source]:
                for part in (
                    _IN_STRING.finditer(self._text, line.start, line.end) if isinstance(line.value, str) else ()
                ):
                    if part["plain"]:
                        builder.copy(*part.span())
                    else:
                        builder.add(encodable(json.loads(f'"{part[0]}"')), *part.span())
            yield builder.finish(), _language(cell) or default

    def _unwanted(self) -> Iterator[Span]:
        for owner in (self._top, *self._cells):
            kept = ("cells", "cell_type", "source" if _is_code(owner) else "")
            for key, node in owner.items():
                if key == "metadata" and isinstance(node.value, dict):
                    yield from (each[1:] for name, each in self._members(node).items() if name not in _KEPT_METADATA)
                elif key not in kept:
                    yield node[1:]

    def _members(self, node: _Node) -> dict[str, _Node]:
        if not isinstance(node.value, dict):
            raise ValueError
        items = self._items(node)
        return {key.value: value for key, value in zip(items, items, strict=True)}

    def _items(self, node: _Node) -> Iterator[_Node]:
        """Of an object, its keys and its values by turns."""
        at = node.start + 1
        while isinstance(node.value, dict | list) and (gap := _BETWEEN.match(self._text, at)):
            if self._text[gap.end()] in "]}":
                break
            value, at = _DECODER.raw_decode(self._text, gap.end())
            yield _Node(value, gap.end(), at)


def _is_code(cell: dict[str, _Node]) -> bool:
    return "source" in cell and "cell_type" in cell and cell["cell_type"].value == "code"


def _language(owner: dict[str, _Node]) -> str:
    match owner["metadata"].value if "metadata" in owner else None:
        case (
            {"vscode": {"languageId": str(name)}}
            | {"language": str(name)}
            | {"application/vnd.databricks.v1+notebook": {"language": str(name)}}
            | {"language_info": {"name": str(name)}}
            | {"kernelspec": {"language": str(name)}}
        ):
            return "sql" if name.lower().endswith("sql") else name.lower().rstrip("3")
    return ""
