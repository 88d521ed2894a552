"""Renders the branches of the templates that are not run, Go's and SqlRender's, by blanking what is not taken."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from headwater.base.lines import Span
from headwater.base.patterns import lazy_pattern
from headwater.templating.jinja.run import Answers, BranchExplorer, RenderRun

MAX_VERSIONS = 16

_GO_TAG = r"""\{\{-?\s*+(?:
    (?P<open>(?:if|range|with|define|block)\s) | (?P<other>else\b) | (?P<close>end\b(?=\s*+-?\}\}))
  | (?P<comment>/\* | \$\w++\s*+:?=)
)[^{}]*+\}\}"""
_SQLRENDER_TAG = r"""
    (?P<other>\}\s*+:\s*+\{ | \}\s*+\{[^{}@]*+@\w++\s*+(?:==|IN\b)[^{}]*+\}\s*+\?\s*+\{)
  | (?P<open>\{[^{}]*+\}\s*+\?\s*+\{) | (?P<comment>\{DEFAULT\s[^{}]*+\}) | \{[^{}]*+\} | (?P<close>\})
"""
_NOT_LINE_END = lazy_pattern(r"[^\r\n]")
_NAME_PART = lazy_pattern(r"[\w.]")
_AROUND_TEST = lazy_pattern(r"\A[\s{}-]*+(?:else\s++)?(?:if\s)?|[\s{}?-]++\Z")
_NEGATION = lazy_pattern(r"\A(?:not\s|!)(?=\s*+[.$@][\w.]++\Z)|\Ane(?=\s)|!=")


class _TemplateLanguage(NamedTuple):
    marker: re.Pattern[str]
    """Matches only in a template of this language."""
    tags: re.Pattern[str]
    has_placeholders: bool
    """Whether its tags read as placeholders. They are then kept where they mark the text as unsure."""


_LANGUAGES = (
    _TemplateLanguage(
        lazy_pattern(r"\{\{-?\s*+end\s*+-?\}\}"), lazy_pattern(_GO_TAG, re.VERBOSE), has_placeholders=True
    ),
    _TemplateLanguage(
        lazy_pattern(r"\{(?:DEFAULT\s++@|[^{}@]*+@[^{}]*+\}\s*+\?\s*+\{)"),
        lazy_pattern(_SQLRENDER_TAG, re.VERBOSE),
        has_placeholders=False,
    ),
)


class _Arm(NamedTuple):
    tag: Span
    test: str
    is_negated: bool


@dataclass
class _Block:
    arms: list[_Arm] = field(default_factory=list)
    close: Span = (0, 0)
    keeps_tags: bool = False


class Versions(NamedTuple):
    texts: list[str]
    """Each as long as the template."""
    is_complete: bool
    """Whether each arm is in one of them."""


def has_branches(text: str) -> bool:
    return "{" in text and any(language.marker.search(text) for language in _LANGUAGES)


def versions_of(text: str) -> Versions:
    """Enough versions to take each arm. Blocks with the same test take the same side."""
    blocks, comments = _parse(text)
    contested = {arm.test for block in blocks for arm in block.arms[:-1]}
    explorer, texts = BranchExplorer(), list[str]()
    answers: Answers | None = {}
    while answers is not None and len(texts) < MAX_VERSIONS:
        run = RenderRun(explorer=explorer, answers=dict(answers))
        texts.append(_blanked(text, [*comments, *_not_taken(blocks, contested, run)]))
        answers = explorer.next_answers(run.answers)
    return Versions(list(dict.fromkeys(texts)), is_complete=answers is None)


def _parse(text: str) -> tuple[list[_Block], list[Span]]:
    """The blocks, each before those that it holds, and the tags that give no text."""
    blocks, comments = [], []
    for language in (each for each in _LANGUAGES if each.marker.search(text)):
        open_blocks: list[_Block] = []
        for tag in language.tags.finditer(text):
            if tag["open"]:
                open_blocks.append(_Block([_arm(tag)]))
            elif open_blocks and tag["other"]:
                open_blocks[-1].arms.append(_arm(tag))
            elif open_blocks and tag["close"]:
                blocks.append(block := open_blocks.pop())
                block.close = tag.span()
                block.keeps_tags = language.has_placeholders and _is_unsure(text, block)
            elif tag["comment"]:
                comments.append(tag.span())
    return sorted(blocks, key=lambda block: block.arms[0].tag), comments


def _is_unsure(text: str, block: _Block) -> bool:
    """Within a statement: a loop, an arm that may be left out, or a part of a name."""
    (start, inside), (closing, end) = block.arms[0].tag, block.close
    is_choice = len(block.arms) > 1 and not block.arms[0].test.startswith("range ")
    is_in_name = _NAME_PART.search(text[max(start - 1, 0) : start] + text[end : end + 1]) is not None
    return text.find(";", inside, closing) < 0 and (is_in_name or not is_choice)


def _arm(tag: re.Match[str]) -> _Arm:
    written = _AROUND_TEST.sub("", " ".join(tag[0].split())).strip()
    test, count = _NEGATION.subn(lambda found: {"ne": "eq", "!=": "=="}.get(found[0], ""), written, count=1)
    return _Arm(tag.span(), test.strip(), is_negated=bool(count))


def _not_taken(blocks: list[_Block], contested: set[str], run: RenderRun) -> Iterator[Span]:
    """A last arm whose test no other block doubts is taken whenever it is reached, as that loses nothing."""
    skipped: list[Span] = []
    for block in blocks:
        opening, (closing, end) = block.arms[0].tag, block.close
        skipped = [span for span in skipped if span[1] > opening[0]]
        if any(start <= opening[0] for start, _ in skipped):
            continue
        stops = [*(arm.tag[0] for arm in block.arms[1:]), closing]
        taken = (
            (arm.tag[1], stop)
            for arm, stop in zip(block.arms, stops, strict=True)
            if arm.test not in contested or run.decide(arm.test, not arm.is_negated) != arm.is_negated
        )
        start, stop = next(taken, (closing, closing))
        own = [(opening[1], start), (stop, closing)]
        skipped += own
        yield from own if block.keeps_tags else [opening, *own, (closing, end)]


def _blanked(text: str, spans: list[Span]) -> str:
    parts, offset = [], 0
    for start, end in sorted(spans):
        if end > offset:
            parts += [text[offset:start], _NOT_LINE_END.sub(" ", text[max(start, offset) : end])]
            offset = end
    return "".join([*parts, text[offset:]])
