"""Blanks the control tags of the templates that are not run, Go's and SqlRender's. The text keeps its length.

Branches that hold whole statements are all kept. Within a statement they would clash, so only the first is.
"""

import re
from dataclasses import dataclass

_GO_TAG = r"""\{\{-?\s*+(?:
    (?P<open>(?:if|range|with|define|block)\s) | (?P<other>else\b) | (?P<close>end\b(?=\s*+-?\}\}))
  | /\* | \$\w++\s*+:?=
)[^{}]*+\}\}"""
_SQLRENDER_TAG = r"""
    (?P<other>\}\s*+:\s*+\{ | \}\s*+\{[^{}@]*+@\w++\s*+(?:==|IN\b)[^{}]*+\}\s*+\?\s*+\{)
  | (?P<open>\{[^{}]*+\}\s*+\?\s*+\{) | \{DEFAULT\s[^{}]*+\} | (?P<kept>\{[^{}]*+\}) | (?P<close>\})
"""
_LANGUAGES = (
    (re.compile(r"\{\{-?\s*+end\s*+-?\}\}"), re.compile(_GO_TAG, re.VERBOSE)),
    (re.compile(r"\{(?:DEFAULT\s++@|[^{}@]*+@[^{}]*+\}\s*+\?\s*+\{)"), re.compile(_SQLRENDER_TAG, re.VERBOSE)),
)
"""What gives each language away, and its tags."""
_NOT_LINE_END = re.compile(r"[^\r\n]")


@dataclass
class _Branch:
    start: int
    is_first: bool


def has_branches(text: str) -> bool:
    return "{" in text and any(sign.search(text) for sign, _ in _LANGUAGES)


def without_branches(text: str) -> str:
    for sign, tags in _LANGUAGES if "{" in text else ():
        if sign.search(text):
            text = _blanked(text, _unwanted(text, tags))
    return text


def _unwanted(text: str, tags: re.Pattern[str]) -> list[tuple[int, int]]:
    spans = []
    open_branches: list[_Branch] = []
    for tag in tags.finditer(text):
        if tag.lastgroup == "kept" or (tag["close"] and not open_branches):
            continue
        spans.append(tag.span())
        if (tag["other"] or tag["close"]) and open_branches:
            branch = open_branches.pop()
            if not branch.is_first and text.find(";", branch.start, tag.start()) < 0:
                spans.append((branch.start, tag.start()))
        if tag["open"] or tag["other"]:
            open_branches.append(_Branch(tag.end(), is_first=bool(tag["open"])))
    return spans


def _blanked(text: str, spans: list[tuple[int, int]]) -> str:
    parts, offset = [], 0
    for start, end in sorted(spans):
        if end > offset:
            parts += [text[offset:start], _NOT_LINE_END.sub(" ", text[max(start, offset) : end])]
            offset = end
    return "".join([*parts, text[offset:]])
