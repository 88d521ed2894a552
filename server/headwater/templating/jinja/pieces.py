"""Cuts a template into tags and text with Jinja's lexer, and finds where each token stands."""

from collections.abc import Container
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from jinja2 import Environment, TemplateSyntaxError

_OPENERS = frozenset({"variable_begin", "block_begin", "comment_begin", "raw_begin"})
_CLOSERS = frozenset({"variable_end", "block_end", "comment_end"})
_BINDING_TAGS = frozenset({"call", "for", "from", "import", "macro", "set", "with"})
_IMPLIED_NAMES = frozenset({"caller", "kwargs", "loop", "self", "super", "varargs"})


class JinjaToken(NamedTuple):
    start: int
    kind: str
    text: str


class TemplateText(NamedTuple):
    start: int
    text: str


@dataclass
class TemplatePart:
    """A tag, or the text between two."""

    start: int
    end: int
    is_text: bool
    tokens: list[JinjaToken] = field(default_factory=list)

    @property
    def strings(self) -> list[TemplateText]:
        return [
            TemplateText(start + 1, text[1:-1]) for start, kind, text in self.tokens if kind == "string" and text[2:]
        ]

    def strings_of(self, argument: str, keys: Container[str], *, in_calls: bool = False) -> list[TemplateText]:
        """Those that are the value of a keyword argument, or in its lists, or in its dictionaries under `keys`."""
        found = []
        counts: list[bool] = []  # For the value and each open bracket in it, whether a string there is wanted.
        tokens = [token for token in self.tokens if token[1] != "whitespace"]
        for before, (start, kind, text), after in zip(tokens, tokens[1:], tokens[2:], strict=False):
            if not counts:
                counts = [True] if text.strip("'\"") == argument and after[2] in ("=", ":") else []
            elif kind == "string" and after[2] == ":" and len(counts) > 1:
                counts[-1] = counts[-2] and text[1:-1] in keys
            elif kind == "string" and counts[-1] and not {before[2], after[2]} & {"==", "!="}:
                found.append(TemplateText(start + 1, text[1:-1]))
            elif kind == "operator" and text in ("(", "[", "{"):
                counts.append(counts[-1] and (in_calls or before[1] != "name" or before[2] == "else"))
            elif kind == "operator" and (text in (")", "]", "}") or (text == "," and len(counts) == 1)):
                counts.pop()
        return found

    @property
    def is_expression(self) -> bool:
        return (self.tokens[0].kind, self.tokens[-1].kind) == ("variable_begin", "variable_end")

    def uses_any(self, names: frozenset[str]) -> bool:
        return any(kind == "name" and text in names for _, kind, text in self.tokens)


def pieces_of(source: str, environment: Environment) -> list[TemplatePart]:
    """Raises `TemplateSyntaxError`, with the offset of the tag in place of a line number."""
    pieces: list[TemplatePart] = []
    position = 0
    try:
        for _, kind, text in environment.lex(source):
            start = source.index(text, position)
            position = start + len(text)
            if kind == "data" or kind in _OPENERS:
                pieces.append(TemplatePart(start, position, is_text=kind == "data"))
            elif kind in _CLOSERS:
                pieces[-1].end = start + len(text.rstrip())
            if kind != "whitespace":
                pieces[-1].tokens.append(JinjaToken(start, kind, text))
    except TemplateSyntaxError as error:
        raise TemplateSyntaxError(error.message or "", pieces[-1].start if pieces else 0) from error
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
