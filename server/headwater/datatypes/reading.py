"""Reads a type as it is written, in the notation of any dialect."""

from collections.abc import Callable
from typing import NamedTuple

from headwater.dialects.record import Dialect
from headwater.model.names import has_placeholder
from headwater.model.types import ARRAY, MAP, STRUCT, TABLE, UNKNOWN, Type, array_of
from headwater.syntax.lexer import lex, quoted_name
from headwater.syntax.words import NUMBER, QUOTED, STRING, is_identifier

Namer = Callable[[str, tuple[int, ...], tuple[Type, ...]], Type | None]
"""Gives the type for lower-case words, with the numbers or the types in its brackets."""
MAX = -1
"""The size of `varchar(max)`."""

_STRUCTS = {"struct": STRUCT, "row": STRUCT, "tuple": STRUCT, "object": STRUCT, "record": STRUCT, "table": TABLE}
_CLOSERS = {"(": ")", "<": ">", "[": "]"}
_AFTER_TYPE = frozenset({"ARRAY", "COLLATE", "COMMENT", "DEFAULT", "FORMAT", "NOT", "NULL", "OPTIONS"})
_DEEPEST = 50


class _Token(NamedTuple):
    word: str
    text: str
    start: int
    end: int


def read_type(text: str, dialect: Dialect, named: Namer) -> Type:
    """What `named` does not know keeps its text as its alias."""
    if not text or has_placeholder(text):
        return UNKNOWN
    tokens = [_Token(word, text[start:end], start, end) for word, start, end in lex(text, 0, len(text), dialect)]
    return _Reader(text, named).type(tokens, 0)


class _Reader:
    def __init__(self, text: str, named: Namer) -> None:
        self._text = text
        self._named = named

    def type(self, tokens: list[_Token], depth: int) -> Type:
        if not tokens or depth > _DEEPEST:
            return UNKNOWN
        words: list[str] = []
        inside: list[list[_Token]] = []
        at = 0
        while at < len(tokens) and tokens[at].word != "[" and not (words and tokens[at].word in _AFTER_TYPE):
            if tokens[at].word in _CLOSERS:
                entries, at = _entries(tokens, at)
                inside = inside or entries
            else:
                token = tokens[at]
                words.append(quoted_name(token.text) if token.word == QUOTED else token.text.lower())
                at += 1
        found = self._composed(" ".join(words).replace(" . ", "."), inside, depth + 1)
        if found is None:
            found = Type(alias=" ".join(self._text[tokens[0].start : tokens[at - 1].end].split()))
        return _with_dimensions(found, tokens[at:])

    def _composed(self, name: str, inside: list[list[_Token]], depth: int) -> Type | None:
        if inside and name in _STRUCTS:
            labels, parts = zip(*(self._field(entry, depth) for entry in inside), strict=True)
            return Type(_STRUCTS[name], (), parts, labels)
        if all(entry[0].word in (NUMBER, "MAX") for entry in inside):
            texts = [entry[0].text for entry in inside]
            return self._named(name, tuple([int(each[:9]) if each.isdecimal() else MAX for each in texts]), ())
        parts = tuple([self.type(entry, depth) for entry in inside])
        if (name, len(parts)) in ((ARRAY, 1), (MAP, 2)):
            return Type(name, (), parts)
        return self._named(name, (), parts)

    def _field(self, entry: list[_Token], depth: int) -> tuple[str, Type]:
        following = entry[1].word if len(entry) > 1 else ""
        if following != ":" and not (following and is_identifier(following)):
            return "", self.type(entry, depth)
        label = quoted_name(entry[0].text) if entry[0].word in (QUOTED, STRING) else entry[0].text
        return label, self.type(entry[2 if following == ":" else 1 :], depth)


def _entries(tokens: list[_Token], opener: int) -> tuple[list[list[_Token]], int]:
    """The entries of the list that opens at a token, and the place after it."""
    entries: list[list[_Token]] = [[]]
    depth = 0
    for at in range(opener + 1, len(tokens)):
        word = tokens[at].word
        depth += (word in _CLOSERS) - (word in _CLOSERS.values())
        if depth < 0:
            return list(filter(None, entries)), at + 1
        if word == "," and not depth:
            entries.append([])
        else:
            entries[-1].append(tokens[at])
    return list(filter(None, entries)), len(tokens)


def _with_dimensions(element: Type, rest: list[_Token]) -> Type:
    """Applies the `[]`, `[3]` or `ARRAY` after a type."""
    words = [token.word for token in rest[:_DEEPEST]]
    for at, word in enumerate(words):
        if word == "[":
            size = rest[at + 1].text if words[at + 1 : at + 2] == [NUMBER] else ""
            element = Type(ARRAY, (int(size[:9]),) if size.isdecimal() else (), (element,))
        elif word == "ARRAY" and words[at + 1 : at + 2] != ["["]:
            element = array_of(element)
        elif word not in ("]", "ARRAY", NUMBER):
            break
    return element
