"""A place in a run of tokens, with the small steps that every reader takes."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from contextlib import contextmanager

from headwater.model.names import Name, TableName
from headwater.model.problems import Problem
from headwater.model.urls import as_name
from headwater.syntax.joined_names import joined_name
from headwater.syntax.lexer import Sort, Token, quoted_name, string_interior, string_value, tokens_in
from headwater.syntax.script import ParseState, RoutineScope

_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_ANGLED_TYPES = frozenset({"ARRAY", "MAP", "MULTISET", "ROW", "STRUCT", "TABLE", "UNIONTYPE"})
_PATH_PART = re.compile(r"(?:\$\{[^{}]*\}|\{\{[^{}]*\}\}|[^.])+")
_NOTHING = Token(Sort.END, "", "", 0, 0)
_NO_TOKENS: Iterator[Token] = iter(())


class UnreadableError(Exception):
    """A statement could not be read. Without a problem, the text has yet to be judged."""

    def __init__(self, reason: str, problem: Problem | None = None) -> None:
        super().__init__(reason)
        self.problem = problem


class Cursor:
    """Reads `script.text` from `start` to `end`. Keywords are given in upper case."""

    __slots__ = ("_index", "_source", "_tokens", "end", "script", "token")

    def __init__(self, script: ParseState, start: int, end: int, tokens: list[Token] | None = None) -> None:
        self.script = script
        self.end = end
        self._tokens = tokens or []
        self._source = tokens_in(script.text, start, end, script.lexicon) if tokens is None else _NO_TOKENS
        self._index = 0
        self.token = self.peek(0)

    # Looking

    def peek(self, ahead: int = 1) -> Token:
        index, tokens = self._index + ahead, self._tokens
        if index < 0:
            return _NOTHING
        while index >= len(tokens):
            token = next(self._source, None)
            if token is None:
                return Token(Sort.END, "", "", self.end, self.end)
            tokens.append(token)
        return tokens[index]

    @property
    def word(self) -> str:
        return self.token.word

    @property
    def start(self) -> int:
        return self.token.start

    @property
    def is_done(self) -> bool:
        return self.token.sort is Sort.END

    @property
    def previous(self) -> Token:
        return self._tokens[self._index - 1] if self._index else Token(Sort.END, "", "", self.start, self.start)

    @property
    def text(self) -> str:
        """All that is left."""
        return self.script.text[self.start : self.end]

    def at(self, *phrase: str) -> bool:
        if self.token.word != phrase[0]:
            return False
        return all(self.peek(ahead).word == phrase[ahead] for ahead in range(1, len(phrase)))

    def remaining(self) -> list[Token]:
        self._tokens.extend(self._source)
        return self._tokens[self._index :]

    def copy(self) -> Cursor:
        """A second cursor at this place, to look ahead with."""
        other = Cursor(self.script, self.start, self.end, [])
        other._tokens, other._source, other._index, other.token = self._tokens, self._source, self._index, self.token
        return other

    def up_to(self, later: Cursor) -> Cursor:
        """What lies between this cursor and a copy of it that has moved on."""
        tokens = self._tokens[self._index : later._index]
        return Cursor(self.script, self.start, tokens[-1].end if tokens else self.start, tokens)

    @contextmanager
    def scoped(self, scope: RoutineScope) -> Iterator[None]:
        outer, self.script = self.script, self.script.within(scope)
        try:
            yield
        finally:
            self.script = outer

    # Moving

    def advance(self) -> Token:
        token = self.token
        if token.sort is not Sort.END:
            self._index += 1
            self.token = self.peek(0)
        return token

    def jump_to(self, offset: int) -> None:
        self._tokens, self._index = [], 0
        self._source = tokens_in(self.script.text, offset, self.end, self.script.lexicon)
        self.token = self.peek(0)

    def take(self, *phrase: str) -> bool:
        if not self.at(*phrase):
            return False
        for _ in phrase:
            self.advance()
        return True

    def take_any(self, *choices: str) -> str:
        return self.advance().word if self.token.word in choices else ""

    def skip(self) -> None:
        """Passes one token, or a whole bracket."""
        word = self.token.word
        if word in _CLOSERS and (word != "<" or self.at_angle):
            self.group()
        else:
            self.advance()

    @property
    def at_angle(self) -> bool:
        """Whether this is the `<` of a type."""
        return self.token.word == "<" and self.previous.word in _ANGLED_TYPES and self.peek().is_name

    def group(self, *, holds_statements: bool = False) -> Cursor:
        """Passes the bracket that opens here, and gives its inside."""
        opener = self.token.word
        if opener not in _CLOSERS:
            raise UnreadableError("a bracket was expected")
        closer, depth = _CLOSERS[opener], 1
        start, first = self.advance().end, self._index
        while not self.is_done and (holds_statements or self.token.word != ";"):
            token = self.advance()
            depth += (token.word == opener) - (token.word == closer)
            if not depth:
                return Cursor(self.script, start, token.start, self._tokens[first : self._index - 1])
        raise UnreadableError("a bracket is not closed")

    def until(self, stops: Container[str]) -> Cursor:
        """Passes and gives all before the first of `stops` that is outside brackets and `CASE`."""
        first, cases = self.copy(), 0
        while not self.is_done:
            word = self.token.word
            if word in stops and (not cases or word == ";") and self.previous.word != ".":
                break
            if word == "CASE" and self.previous.word != ".":
                cases += 1
            elif word == "END" and cases:
                cases -= 1
            self.skip()
        return first.up_to(self)

    def seek(self, *phrase: str) -> bool:
        """Moves past the next `phrase` outside brackets, or to the end."""
        while not self.is_done:
            if self.take(*phrase):
                return True
            self.skip()
        return False

    def entries(self, separator: str = ",") -> list[Cursor]:
        """Passes the rest, and gives the entries of the list that it is."""
        found = []
        while not self.is_done:
            if not (entry := self.until((separator,))).is_done:
                found.append(entry)
            self.advance()
        return found

    # Names and strings

    def string(self) -> str | None:
        """Passes the string that is here, if one is. Strings that stand side by side are one."""
        parts = []
        while self.token.sort is Sort.STRING:
            parts.append(string_value(self.advance().text, self.script.lexicon))
        return "".join(parts) if parts else None

    def name(self) -> Name:
        token, key = self.token, self.script.rules.key
        if token.sort is Sort.QUOTED:
            text = as_name(quoted_name(token.text))
        elif token.sort is Sort.STRING:
            text = as_name(string_value(token.text, self.script.lexicon))
        elif token.sort in (Sort.WORD, Sort.VARIABLE, Sort.NUMBER):
            text = token.text
        else:
            raise UnreadableError("a name was expected")
        self.advance()
        return Name(text, key(text, token.sort in (Sort.QUOTED, Sort.STRING)), token.start, token.end)

    def table_name(self) -> TableName:
        if self.at("IDENTIFIER", "("):
            self.advance()
            inside = self.group()
            if joined := joined_name(inside.text, inside.start, self.script.rules.key):
                return joined
            return inside.name_in_string() if inside.token.sort is Sort.STRING else inside.table_name()
        parts = self._name_parts()
        while self.token.word in (".", "..") and self.peek().sort not in (Sort.SYMBOL, Sort.END):
            if self.advance().word == ".." and self.script.rules.default_schema:
                parts.append(self.script.implied(self.script.rules.default_schema, self.start))
            parts += self._name_parts()
        return TableName(tuple(parts))

    def name_in_string(self) -> TableName:
        """Passes a string that holds a dotted name, such as `'dbo.[Order Lines]'`."""
        if self.token.sort is not Sort.STRING:
            raise UnreadableError("the name is not a constant")
        start, end, _ = string_interior(self.script.text, self.start, self.advance().end, self.script.lexicon)
        return Cursor(self.script, start, end).table_name()

    def names(self) -> tuple[Name, ...]:
        """Passes a bracketed list, and gives the name that starts each entry."""
        return tuple(entry.name() for entry in self.group().entries())

    def _name_parts(self) -> list[Name]:
        if not self.script.lexicon.path_names:
            return [self.name()]
        start = self.start
        if self.token.sort is Sort.QUOTED:
            name = self.name()
            if "." not in name.text:
                return [name]
            path, start = name.text, start + 1
        else:
            self.name()
            while self.token.word in ("-", ":") and self.start == self.previous.end:
                self.advance()
                self.name()
            if self.previous.text.endswith("."):  # The number in `project-1.dataset` took the dot.
                self.name()
            path = self.script.text[start : self.previous.end]
        key = self.script.rules.key
        parts = [Name(m[0], key(m[0]), start + m.start(), start + m.end()) for m in _PATH_PART.finditer(path)]
        if not parts:
            raise UnreadableError("a name was expected")
        return parts
