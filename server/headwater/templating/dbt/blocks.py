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
_CODE = re.compile(r"\{#.*?(?:#\}|\Z)|\{[{%](?P<code>.*?)(?:[}%]\}(?![,)\]])|\Z)", re.DOTALL)


class JinjaBlock(NamedTuple):
    name: str
    name_start: int
    source: str
    """With its opening and closing tags."""


def code_spans(text: str) -> list[Span]:
    """The inside of each tag that is no comment."""
    return [tag.span("code") for tag in _CODE.finditer(text) if tag["code"]]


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
