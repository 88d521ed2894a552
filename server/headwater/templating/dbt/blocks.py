"""Finds the macros, tests, docs and snapshots of a file without parsing it, so a broken one hides no other."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from headwater.base.lines import Span

_TAG = re.compile(
    r"""\{\#.*?(?:\#\}|\Z)
      | \{%[-+]?\s*raw\s*[-+]?%\}.*?(?:endraw|\Z)
      | \{%[-+]?\s*(?P<kind>macro|test|docs|snapshot)\s+(?P<name>\w+)
      | \{%[-+]?\s*end(?P<end>macro|test|docs|snapshot)\s*[-+]?%\}""",
    re.VERBOSE | re.DOTALL,
)
_OPENER = re.compile(r"\{(?:#.*?(?:#\}|\Z)|(?P<code>[{%]))", re.DOTALL)
"""The brace stands before the alternatives, which makes the search many times faster."""
_IN_CODE = re.compile(r"""'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|%\}|\}\}?|\{|\Z""")


class JinjaBlock(NamedTuple):
    name: str
    name_start: int
    source: str
    """With its opening and closing tags."""


def code_spans(text: str) -> list[Span]:
    """The inside of each tag that is no comment."""
    return list(_code_spans(text))


def code_span_at(text: str, offset: int) -> Span | None:
    span = next((each for each in _code_spans(text) if offset <= each[1]), None)
    return span if span and span[0] <= offset else None


def _code_spans(text: str) -> Iterator[Span]:
    at = 0
    while opener := _OPENER.search(text, at):
        at = _code_end(text, opener.end()) if opener["code"] else opener.end()
        if at > opener.end():
            yield opener.end(), at


def _code_end(text: str, start: int) -> int:
    """The braces of a dictionary, and those in a string, do not end a tag."""
    depth = 0
    for sign in _IN_CODE.finditer(text, start):
        if sign[0] == "%}" or (sign[0] == "}}" and depth < 2):
            return sign.start() + (depth if sign[0] == "}}" else 0)
        depth = max(depth + (sign[0] == "{") - len(sign[0]) * (sign[0] in ("}", "}}")), 0)
    return len(text)


def blocks_in(text: str, kind: str) -> Iterator[JinjaBlock]:
    """A block with no end stops at the next one."""
    opening = None
    for tag in _TAG.finditer(text):
        if opening and kind in (tag["kind"], tag["end"]):
            yield JinjaBlock(
                opening["name"], opening.start("name"), text[opening.start() : tag.end() if tag["end"] else tag.start()]
            )
            opening = None
        if tag["kind"] == kind:
            opening = tag
    if opening:
        yield JinjaBlock(opening["name"], opening.start("name"), text[opening.start() :])
