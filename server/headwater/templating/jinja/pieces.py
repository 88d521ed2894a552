"""Cuts a template into tags and text with Jinja's lexer, and finds where each token stands."""

import re
from collections.abc import Container
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from jinja2 import TemplateSyntaxError
from msgspec import Struct

from headwater.templating.jinja.sandbox import sandbox

_OPENER = re.compile(r"\{[{%#]")
_CLOSER_OF = {"{{": re.compile(r"(?=\}\})"), "{%": re.compile(r"(?=%\})"), "{#": re.compile(r"(?=#\})")}
_MAX_FALSE_CLOSERS = 4
"""Those in a tag's strings and dictionaries."""
_SPACES = re.compile(r"\s*")
_OPENERS = frozenset({"variable_begin", "block_begin", "comment_begin", "raw_begin"})
_CLOSERS = frozenset({"variable_end", "block_end", "comment_end"})
_BINDING_TAGS = frozenset({"call", "for", "from", "import", "macro", "set", "with"})
_IMPLIED_NAMES = frozenset({"caller", "kwargs", "loop", "self", "super", "varargs"})


class JinjaToken(NamedTuple):
    start: int
    """From the start of its piece."""
    kind: str
    text: str


class TemplateText(NamedTuple):
    start: int
    text: str


class TemplatePart(Struct, gc=False):
    """A tag, or the text between two."""

    start: int
    end: int
    is_text: bool
    tokens: tuple[JinjaToken, ...] = ()

    @property
    def strings(self) -> list[TemplateText]:
        strings = (each for each in self.tokens if each.kind == "string" and len(each.text) > 2)
        return [TemplateText(self.start + start + 1, text[1:-1]) for start, _, text in strings]

    def strings_of(self, argument: str, keys: Container[str], *, in_calls: bool = False) -> list[TemplateText]:
        """Those that are the value of a keyword argument, or in its lists, or in its dictionaries under `keys`."""
        found = []
        counts: list[bool] = []  # For the value and each open bracket in it, whether a string there is wanted.
        tokens = self.tokens
        for before, (start, kind, text), after in zip(tokens, tokens[1:], tokens[2:], strict=False):
            if not counts:
                counts = [True] if text.strip("'\"") == argument and after[2] in ("=", ":") else []
            elif kind == "string" and after[2] == ":" and len(counts) > 1:
                counts[-1] = counts[-2] and text[1:-1] in keys
            elif kind == "string" and counts[-1] and not {before[2], after[2]} & {"==", "!="}:
                found.append(TemplateText(self.start + start + 1, text[1:-1]))
            elif kind == "operator" and text in ("(", "[", "{"):
                counts.append(counts[-1] and (in_calls or before[1] != "name" or before[2] == "else"))
            elif kind == "operator" and (text in (")", "]", "}") or (text == "," and len(counts) == 1)):
                counts.pop()
        return found

    def uses_any(self, names: frozenset[str]) -> bool:
        return not names.isdisjoint([text for _, kind, text in self.tokens if kind == "name"])


def pieces_of(source: str) -> list[TemplatePart]:
    """Raises `TemplateSyntaxError`, with the offset of the tag in place of a line number.

    Jinja's lexer is slow to pass over text, and most tags recur. So where it can be, it is given each tag alone.
    """
    pieces, position = [], 0
    while opener := _OPENER.search(source, position):
        start = opener.start()
        if (tokens := _tag_at(source, start)) is None:
            return _lexed(source)
        text = source[position:start]
        if text := text.rstrip() if tokens[0].text.endswith("-") else text:
            pieces.append(_text_at(position, text))
        position = start + tokens[-1].start + len(tokens[-1].text)
        pieces.append(TemplatePart(start, position, False, tokens))
        if tokens[-1].text.startswith("-") and (spaces := _SPACES.match(source, position)):
            position = spaces.end()
    return [*pieces, _text_at(position, source[position:])] if position < len(source) else pieces


def _text_at(start: int, text: str) -> TemplatePart:
    return TemplatePart(start, start + len(text), True, (JinjaToken(0, "data", text),))


def _tag_at(source: str, start: int) -> tuple[JinjaToken, ...] | None:
    closers = _CLOSER_OF[source[start : start + 2]].finditer(source, start + 2)
    for closer in islice(closers, _MAX_FALSE_CLOSERS + 1):
        if tokens := tag_tokens(source[start : closer.end() + 2]):
            return tokens
    return None


@lru_cache(maxsize=8192)
def tag_tokens(text: str) -> tuple[JinjaToken, ...]:
    """Empty unless the text is one whole tag."""
    try:
        pieces = _lexed(text)
    except TemplateSyntaxError:
        return ()
    return pieces[0].tokens if len(pieces) == 1 and pieces[0].tokens[-1].kind in _CLOSERS else ()


def _lexed(source: str) -> list[TemplatePart]:
    pieces: list[TemplatePart] = []
    tokens: list[list[JinjaToken]] = []
    position = 0
    try:
        for _, kind, text in sandbox().lex(source):
            start = source.index(text, position)
            position = start + len(text)
            if kind == "whitespace":
                continue
            if kind == "data" or kind in _OPENERS:
                pieces.append(TemplatePart(start, position, is_text=kind == "data"))
                tokens.append([])
            elif kind in _CLOSERS:
                pieces[-1].end = start + len(text.rstrip())
            tokens[-1].append(JinjaToken(start - pieces[-1].start, kind, text))
    except TemplateSyntaxError as error:
        raise TemplateSyntaxError(error.message or "", pieces[-1].start if pieces else 0) from error
    for piece, own in zip(pieces, tokens, strict=True):
        piece.tokens = tuple(own)
    return pieces


def local_names(pieces: list[TemplatePart]) -> frozenset[str]:
    """All the names that the template may bind, and some more."""
    names = set(_IMPLIED_NAMES)
    for piece in pieces:
        tokens = piece.tokens
        if tokens[0].kind == "block_begin" and len(tokens) > 2 and tokens[1].text in _BINDING_TAGS:
            names.add(tokens[2].text)
            pairs = pairwise(tokens[3:])
            names.update(token.text for token, following in pairs if following.text not in ("(", "."))
    return frozenset(names)
