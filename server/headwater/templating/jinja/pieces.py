"""Cuts a template into tags and text with Jinja's lexer, and finds where each token stands."""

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

    def strings_of(self, argument: str) -> list[TemplateText]:
        """Those in the value of a keyword argument, or of a dictionary's key."""
        found, depth = [], -1
        tokens = [token for token in self.tokens if token[1] != "whitespace"]
        for (start, kind, text), (_, _, following) in pairwise(tokens):
            if depth < 0:
                depth = 0 if text.strip("'\"") == argument and following in ("=", ":") else -1
            elif kind == "operator":
                depth += (text in "([{") - (text in ")]}" or (text == "," and not depth))
            elif kind == "string" and following != ":":
                found.append(TemplateText(start + 1, text[1:-1]))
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
