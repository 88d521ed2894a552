"""Finds the SQL that a procedure in JavaScript builds from strings. Nothing else of that language is understood."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from headwater.base.patterns import lazy_pattern
from headwater.model.queries import DynamicSql, Opaque
from headwater.model.statements import Block, Statement, pack
from headwater.syntax.dynamic.evaluation import string_pieces
from headwater.syntax.dynamic.running import Run
from headwater.syntax.dynamic.texts import Hole, Piece, Text, Variant, either, is_within_limits, joined, variants_of
from headwater.syntax.script import ParseState

_HOLE = r"\$\{((?:[^{}]|\{[^{}]*+\}|(?!))*+)\}"
_TOKEN = lazy_pattern(
    r"//[^\n]*+|/\*.*?(?:\*/|\Z)"
    r"|[(,=:]\s*+/(?![/*])(?:[^/\\\n]|\\.|(?!))*+/(?P<pattern>)"
    rf"""|(?P<string>"(?:[^"\\\n]|\\.|(?!))*+"|'(?:[^'\\\n]|\\.|(?!))*+'|`(?:{_HOLE}|[^`\\]|\\.|(?!))*+`)"""
    r"|(?P<name>[\w$]++)|(?P<sign>\+=|[=!<>]=++|=>|\S)",
    re.DOTALL,
)
_ESCAPE = lazy_pattern(r"\\.", re.DOTALL)
_STATEMENT = lazy_pattern(
    r"(?:\s|--[^\n]*+|(?!))*+(?:(?:INSERT|MERGE|COPY)\s++(?:INTO|OVERWRITE)|UPDATE\s++\S++(?:\s++\w++){0,2}?\s++SET"
    r"|DELETE\s++FROM|(?:CREATE|ALTER)(?:\s++\w++){0,4}?\s++(?:TABLE|VIEW)|SELECT\s.*?\sFROM|WITH\s++\S++\s++AS"
    r"|CALL\s++[^\s(]++\s*+(?=\())(?!\w)",
    re.IGNORECASE | re.DOTALL,
)
_BEFORE_MESSAGE = lazy_pattern(r"\b(?:return|throw|Error|log)[\s(]*+\Z")
_CLOSERS = {"(": ")", "[": "]"}


class _Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


class _Variable(NamedTuple):
    text: Text
    depth: int
    """How many braces stand around its assignment."""


def statements_in_javascript(script: ParseState, start: int, end: int) -> tuple[list[Block], list[Piece]]:
    """What the strings that look like statements say, and the pieces of the file that they were made of."""
    blocks: list[Block] = []
    pieces: list[Piece] = []
    done: set[Variant] = set()
    for text, at in _Scanner(script.text, start, end).texts():
        variants = [each for each in variants_of(text).covering if each not in done]
        if any(_STATEMENT.match("".join(p.text if isinstance(p, Piece) else "x" for p in each)) for each in variants):
            node = DynamicSql(Opaque(at.start, at.end), at.start, at.end)
            run = Run(node, text, script, done)
            if not (run.problem and _BEFORE_MESSAGE.search(script.text, max(at.start - 30, start), at.start)):
                blocks += run.in_place_of(Statement(at.start, at.end, None, pack(node)))
            pieces += (part for variant in variants for part in variant if isinstance(part, Piece))
    return blocks, pieces


class _Scanner:
    def __init__(self, source: str, start: int, end: int) -> None:
        self._source = source
        found = (match for match in _TOKEN.finditer(source, start, end) if match.lastgroup)
        self._tokens = [_Token(match.lastgroup or "", match[0], *match.span()) for match in found]
        self._tokens += [_Token("", "", end, end)] * 2
        self._at = 0
        self._variables: dict[str, _Variable] = {}
        self._unused: dict[str, _Token] = {}

    def texts(self) -> Iterator[tuple[Text, _Token]]:
        """Each that is used in any other way than to build another, with its place."""
        depth = 0
        while (token := self._tokens[self._at]).kind:
            depth += (token.text == "{") - (token.text == "}")
            is_plain = token.kind == "name" and self._tokens[self._at - 1].text != "."
            if is_plain and self._tokens[self._at + 1].text in ("=", "+="):
                self._assign(token, depth)
            elif token.kind == "string" or self._joiner() or (is_plain and self._is_variable(token)):
                yield self._concatenation(), token
            else:
                self._at += 1
        yield from ((self._variables[name].text, token) for name, token in self._unused.items())

    def _assign(self, name: _Token, depth: int) -> None:
        is_appended, earlier = self._tokens[self._at + 1].text == "+=", self._variables.get(name.text)
        self._at += 2
        first = self._tokens[self._at]
        is_text = first.kind == "string" or self._is_variable(first) or self._joiner()
        if not (is_text or is_appended or self._tokens[self._at + 1].text == "+"):
            if name.text not in self._unused:
                self._variables.pop(name.text, None)
            return
        text = self._concatenation()
        if earlier and is_appended:
            text = joined((earlier.text, text))
        if earlier and (depth > earlier.depth or (name.text in self._unused and not is_appended)):  # It may not run.
            text, depth = either(name.start, [text, earlier.text]), min(depth, earlier.depth)
        if is_within_limits(text):
            self._variables[name.text], self._unused[name.text] = _Variable(text, depth), name

    def _is_variable(self, token: _Token) -> bool:
        return token.text in self._variables and self._tokens[self._at + 1].text not in (".", "(", "[", ":")

    def _concatenation(self) -> Text:
        parts = [self._operand()]
        while self._tokens[self._at].text == "+":
            self._at += 1
            parts.append(self._operand())
        return joined(parts)

    def _operand(self) -> Text:
        token = self._tokens[self._at]
        if token.kind == "string" or self._is_variable(token):
            self._at += 1
            return self._string(token) if token.kind == "string" else self._value(token.text, token.start, token.end)
        if joiner := self._joiner():
            return self._joined_list(joiner)
        self._at += token.kind == "name"
        while (sign := self._tokens[self._at].text) in (".", *_CLOSERS):
            self._at = min(self._at + 2, len(self._tokens) - 2) if sign == "." else self._past_brackets(sign)
        return (
            Hole(
                re.sub(r"\W", "", token.text) or "value", token.start, max(self._tokens[self._at - 1].end, token.start)
            ),
        )

    def _joiner(self) -> int:
        """At `["…", …].join("…")`, the number of the separator's token. Otherwise 0."""
        if self._tokens[self._at].text != "[" or self._tokens[self._at + 1].kind != "string":
            return 0
        end = self._past_brackets("[")
        call = [token.kind if token.kind == "string" else token.text for token in self._tokens[end : end + 5]]
        return end + 3 if call == [".", "join", "(", "string", ")"] else 0

    def _joined_list(self, joiner: int) -> Text:
        parts: list[Text] = []
        while self._tokens[self._at].text in "[," and self._at + 1 < joiner - 4:
            self._at += 1
            parts += self._string(self._tokens[joiner]), self._concatenation()
        if self._at < joiner - 5:
            parts.append((Hole("value", self._tokens[self._at].start, self._tokens[joiner - 4].end),))
        self._at = joiner + 2
        return joined(parts[1:])

    def _past_brackets(self, opener: str) -> int:
        depth = 0
        for at in range(self._at, len(self._tokens) - 2):
            depth += (self._tokens[at].text == opener) - (self._tokens[at].text == _CLOSERS[opener])
            if not depth:
                return at + 1
        return len(self._tokens) - 2

    def _string(self, token: _Token) -> Text:
        parts: list[Text] = []
        start, end = token.start + 1, token.end - 1
        for hole in re.compile(_HOLE).finditer(self._source, start, end) if token.text[0] == "`" else ():
            parts += [self._pieces(start, hole.start()), self._value(hole[1].strip(), *hole.span())]
            start = hole.end()
        return joined((*parts, self._pieces(start, end)))

    def _pieces(self, start: int, end: int) -> Text:
        return tuple(string_pieces(self._source, start, end, _ESCAPE)) if start < end else ()

    def _value(self, expression: str, start: int, end: int) -> Text:
        self._unused.pop(expression, None)
        known = self._variables.get(expression)
        return known.text if known else (Hole(re.sub(r"\W.*", "", expression, flags=re.DOTALL) or "value", start, end),)
