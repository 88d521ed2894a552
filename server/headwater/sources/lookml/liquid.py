"""Picks one branch of each Liquid condition. Nothing is evaluated."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_TAG = re.compile(r"\{%-?\s*+(\w++)((?:[^%{]++|%(?!\})|\{(?!%)|(?!))*+)%\}|\{\{((?:[^{}]++|\$?\{\w*+\}|(?!))*+)\}\}")
_OPENING = ("if", "unless", "case")
_BRANCH = ("elsif", "else", "when")
_HIDING = ("comment", "capture")
_SQL = {
    **dict.fromkeys(("condition", "incrementcondition"), "(("),
    **dict.fromkeys(("endcondition", "endincrementcondition"), "\n) = ${filter})"),
    **dict.fromkeys(("assign", "for", "endfor", "break", "continue", "raw", "endraw"), ""),
}
_MAX_VERSIONS = 12

Piece = tuple[int, int, str | None]
"""A span, and the SQL that stands for it if it is a tag."""


@dataclass
class _Block:
    branches: list[list[Piece]]
    is_hidden: bool = False


def versions(text: str) -> list[list[Piece]]:
    """The first takes the first branch of each condition, the second the second, and so on."""
    found: list[list[Piece]] = []
    for number in range(_MAX_VERSIONS if "{%" in text else 1):
        if (pieces := _version(text, number)) in found:
            break
        found.append(pieces)
    return found


def _version(text: str, number: int) -> list[Piece]:
    blocks = [_Block([[]])]
    for start, end, tag, body in _tokens(text):
        if tag in (*_OPENING, *_HIDING):
            blocks.append(_Block([[]], tag in _HIDING))
        elif tag in _BRANCH and len(blocks) > 1:
            blocks[-1].branches.append([])
        elif tag and tag.removeprefix("end") in (*_OPENING, *_HIDING) and len(blocks) > 1:
            block = blocks.pop()
            branches = block.branches[tag == "endcase" :] or [[]]
            blocks[-1].branches[-1] += [] if block.is_hidden else branches[min(number, len(branches) - 1)]
        else:
            name = next(iter(re.findall(r"[\w.]+", body)), "liquid")
            blocks[-1].branches[-1].append((start, end, None if tag is None else _SQL.get(tag, f"${{{name}}}")))
    return [piece for block in blocks for piece in block.branches[0]]


def _tokens(text: str) -> Iterator[tuple[int, int, str | None, str]]:
    at = 0
    for tag in _TAG.finditer(text):
        yield at, tag.start(), None, ""
        yield *tag.span(), tag[1] or "", tag[2] or tag[3] or ""
        at = tag.end()
    yield at, len(text), None, ""
