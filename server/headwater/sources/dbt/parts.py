"""Cuts a YAML file of properties into its entries, so that an edit reads only the one that it changes.

It goes by indentation, and so may cut inside a quoted text or a bracket. That part then fails to parse.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

_BLANK_LINES = r"(?: *+(?:#[^\n]*+)?\r?\n|(?!))*+"
_ITEM = r"-(?=[ \r\n])"
_LIST = rf":(?: ++(?:#[^\n]*+)?)?\r?\n{_BLANK_LINES}(?=(?P<indent> *+){_ITEM})"
"""From the end of a key to the line of its first item."""
_PREAMBLE = re.compile(rf"{_BLANK_LINES}(?:--- *+\r?\n{_BLANK_LINES})?")
_OUTER_LINE = re.compile(rf"\n(?=[^ \t\r\n#])(?!{_ITEM})")
_KEY = re.compile(r"[\w-]++(?=:[ \r\n])")
_SECTION = re.compile(rf"[\w-]++{_LIST}")
_TABLES = re.compile(rf"\n(?P<key> *+)tables{_LIST}")
_FIRST_KEY = re.compile(r" *+- ++(?=\w)")
_LONGEST_SOURCE = 2000
"""What a source says before its tables is parsed again with each of them."""


class Cut(NamedTuple):
    start: int
    end: int
    lead: str
    """The text that must come before it for it to mean what it does in its file."""


def cuts_in(text: str) -> Iterator[Cut] | None:
    """They cover the text. None unless it is a mapping with plain and distinct keys."""
    first = preamble.end() if (preamble := _PREAMBLE.match(text)) else 0
    starts = [first, *(line.end() for line in _OUTER_LINE.finditer(text, first))]
    keys = {key[0] for start in starts if (key := _KEY.match(text, start))}
    return _sections(text, starts) if len(keys) == len(starts) else None


def _sections(text: str, starts: list[int]) -> Iterator[Cut]:
    yield Cut(0, starts[0], "")
    for start, end in pairwise([*starts, len(text)]):
        section = _SECTION.match(text, start, end)
        yield Cut(start, section.end() if section else end, "")
        if section:
            lead = f"{section[0].partition(':')[0]}:\n"
            for item in _items(text, section, end, lead):
                yield from _source(text, item) if lead == "sources:\n" else (item,)


def _items(text: str, head: re.Match[str], end: int, lead: str) -> Iterator[Cut]:
    start = head.end()
    for line in _item_line(len(head["indent"])).finditer(text, start, end):
        yield Cut(start, start := line.start() + 1, lead)
    yield Cut(start, end, lead)


def _source(text: str, source: Cut) -> Iterator[Cut]:
    """Each table is a part, if the list of them is the last that the source says."""
    start, end, lead = source
    key, tables = _FIRST_KEY.match(text, start), _TABLES.search(text, start, min(end, start + _LONGEST_SOURCE))
    is_own = key and tables and len(key[0]) == len(tables["key"]) <= len(tables["indent"])
    if tables and is_own and not _shallow_line(len(tables["indent"])).search(text, tables.end(), end):
        yield Cut(start, tables.end(), lead)
        yield from _items(text, tables, end, lead + text[start : tables.end()])
    else:
        yield source


@lru_cache(maxsize=32)
def _item_line(indent: int) -> re.Pattern[str]:
    return re.compile(rf"\n {{{indent}}}{_ITEM}")


@lru_cache(maxsize=32)
def _shallow_line(indent: int) -> re.Pattern[str]:
    """One that is neither an item of a list with this indent, nor inside one."""
    return re.compile(rf"\n(?! {{{indent}}}(?: |{_ITEM})) *+[^\r\n#]")
