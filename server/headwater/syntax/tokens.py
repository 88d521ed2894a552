"""An array of tokens, and what each says: its place, its text and its name."""

from functools import lru_cache

from headwater.base.lines import Span
from headwater.base.patterns import lazy_pattern
from headwater.dialects.record import Dialect
from headwater.model.names import Name
from headwater.model.urls import as_name
from headwater.syntax import lexer
from headwater.syntax.lexer import Lexeme
from headwater.syntax.script import ParseState
from headwater.syntax.words import NUMBER, QUOTED, STRING

_PADDING = [""] * 6
"""Lets a reader look a few words past either end."""
_NAME_PART = lazy_pattern(r"(?:\{\{[^{}]*\}\}|\$?\{[^{}]*\}|\$\([^()]*\)|[^.])+")
_IN_QUOTES = (QUOTED, STRING)
_VALUES = {STRING: "this string", NUMBER: "this number", QUOTED: "this quoted name"}
_SHOWN_LENGTH = 30


class Tokens:
    """A token goes by its index. Offsets count from the start of `script.text`."""

    __slots__ = ("after", "count", "dialect", "fold", "key", "script", "start", "stop", "text", "tokens", "words")

    def __init__(
        self, script: ParseState, tokens: list[Lexeme], words: list[str], after: list[int], span: Span
    ) -> None:
        self.script = script
        self.text = script.text
        self.dialect = script.dialect
        self.key = script.dialect.key
        self.fold = script.dialect.folding
        self.tokens = tokens
        self.count = len(tokens)
        self.words = words + _PADDING
        self.after = after
        """For each token, the index after it and all that it opens."""
        self.start, self.stop = span
        """The span of the text that they were made from."""

    def span(self, at: int, end: int) -> tuple[int, int]:
        """Where the tokens are. No tokens are at the end of the one before."""
        if 0 <= at < end <= self.count:
            return self.tokens[at][1], self.tokens[end - 1][2]
        end = min(end, self.count)
        stop = self.tokens[end - 1][2] if end > 0 else self.start
        return (self.tokens[at][1] if at < end else stop), stop

    def source(self, at: int, end: int) -> str:
        start, stop = self.span(at, end)
        return self.text[start:stop]

    def value(self, at: int) -> str:
        """A token without its quotes."""
        word, start, end = self.tokens[at]
        if word == STRING:
            return lexer.string_value(self.text[start:end], self.dialect)
        return lexer.quoted_name(self.text[start:end]) if word == QUOTED else self.text[start:end]

    def shown(self, at: int) -> str:
        """A token, for a message. Messages end up in the logs of CI, so they quote no value."""
        if (noun := _VALUES.get(self.words[at])) and len(self.value(at)) > 1:
            return noun
        return '"' + " ".join(self.source(at, at + 1)[:_SHOWN_LENGTH].split()) + '"'

    def touches(self, at: int) -> bool:
        """Whether nothing stands between a token and the one before it."""
        return 0 < at < self.count and self.tokens[at][1] == self.tokens[at - 1][2]

    def follows_dot(self, at: int) -> bool:
        """Whether a word is a part of a dotted name or a JSON path, whatever it says."""
        previous = self.words[at - 1]
        return (previous == "." or (previous == ":" and self.dialect.colon_paths)) and self.touches(at)

    def name(self, at: int) -> Name:
        word, start, end = self.tokens[at]
        text = self.text[start:end]
        if word in _IN_QUOTES:
            text, key = _quoted_name(text, self.dialect) if word == QUOTED else _named(self.value(at), self.dialect)
            return Name(text, key, start, end)
        fold = self.fold
        return Name(text, fold(text), start, end)

    def implied_name(self, text: str, at: int) -> Name:
        """A name that the database supplies, placed after a token."""
        return self.script.implied(text, self.span(at, at + 1)[1])

    def split_name(self, whole: Name, is_quoted: bool) -> list[Name]:
        """The parts between the dots of one name. The outer parts take its quotes into their spans."""
        first = whole.start + is_quoted
        return [
            Name(
                found.group(),
                self.key(found.group(), is_quoted),
                first + found.start() if found.start() else whole.start,
                first + found.end() if found.end() < len(whole.text) else whole.end,
            )
            for found in _NAME_PART.finditer(whole.text)
        ] or [whole]

    def name_parts(self, at: int) -> list[Name]:
        """The names in one token: several, where a whole path may stand in one pair of quotes."""
        name = self.name(at)
        if self.words[at] == QUOTED and self.dialect.path_names and "." in name.text:
            return self.split_name(name, is_quoted=True)
        return [name]


@lru_cache(maxsize=4096)
def _quoted_name(written: str, dialect: Dialect) -> tuple[str, str]:
    """Generated scripts quote every name."""
    return _named(lexer.quoted_name(written), dialect)


def _named(value: str, dialect: Dialect) -> tuple[str, str]:
    """The text and the key of a name, from what its quotes hold."""
    text = as_name(value)
    return text, dialect.key(text, True)
