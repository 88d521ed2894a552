"""Blanks the control tags of the templates that are not run, Go's and SqlRender's. The text keeps its length.

Branches that hold whole statements are all kept. Within a statement they would clash, so only the first is.
"""

import re
from typing import NamedTuple

from headwater.base.lines import Span

_GO_TAG = r"""\{\{-?\s*+(?:
    (?P<open>(?:if|range|with|define|block)\s) | (?P<other>else\b) | (?P<close>end\b(?=\s*+-?\}\}))
  | (?P<comment>/\* | \$\w++\s*+:?=)
)[^{}]*+\}\}"""
_SQLRENDER_TAG = r"""
    (?P<other>\}\s*+:\s*+\{ | \}\s*+\{[^{}@]*+@\w++\s*+(?:==|IN\b)[^{}]*+\}\s*+\?\s*+\{)
  | (?P<open>\{[^{}]*+\}\s*+\?\s*+\{) | (?P<comment>\{DEFAULT\s[^{}]*+\}) | \{[^{}]*+\} | (?P<close>\})
"""
_NOT_LINE_END = re.compile(r"[^\r\n]")


class _TemplateLanguage(NamedTuple):
    marker: re.Pattern[str]
    """Matches only in a template of this language."""
    tags: re.Pattern[str]
    has_placeholders: bool
    """Whether its tags read as placeholders. Those within a statement are then kept, to mark its text as unsure."""


_LANGUAGES = (
    _TemplateLanguage(re.compile(r"\{\{-?\s*+end\s*+-?\}\}"), re.compile(_GO_TAG, re.VERBOSE), has_placeholders=True),
    _TemplateLanguage(
        re.compile(r"\{(?:DEFAULT\s++@|[^{}@]*+@[^{}]*+\}\s*+\?\s*+\{)"),
        re.compile(_SQLRENDER_TAG, re.VERBOSE),
        has_placeholders=False,
    ),
)


def has_branches(text: str) -> bool:
    return "{" in text and any(language.marker.search(text) for language in _LANGUAGES)


def without_branches(text: str) -> str:
    for language in _LANGUAGES if "{" in text else ():
        if language.marker.search(text):
            text = _blanked(text, _unwanted(text, language))
    return text


def _unwanted(text: str, language: _TemplateLanguage) -> list[Span]:
    spans: list[Span] = []
    open_blocks: list[list[re.Match[str]]] = []  # For each open block, its tags so far.
    for tag in language.tags.finditer(text):
        if tag["open"]:
            open_blocks.append([tag])
        elif open_blocks and (tag["other"] or tag["close"]):
            open_blocks[-1].append(tag)
            spans += _unwanted_in_block(text, open_blocks.pop(), language) if tag["close"] else ()
        elif tag["comment"]:
            spans.append(tag.span())
    return spans


def _unwanted_in_block(text: str, tags: list[re.Match[str]], language: _TemplateLanguage) -> list[Span]:
    first, second, last = tags[0], tags[1], tags[-1]
    if text.find(";", first.end(), last.start()) >= 0:
        return [tag.span() for tag in tags]
    later_branches = (second.start(), last.start())
    return [later_branches] if language.has_placeholders else [first.span(), later_branches, last.span()]


def _blanked(text: str, spans: list[Span]) -> str:
    parts, offset = [], 0
    for start, end in sorted(spans):
        if end > offset:
            parts += [text[offset:start], _NOT_LINE_END.sub(" ", text[max(start, offset) : end])]
            offset = end
    return "".join([*parts, text[offset:]])
