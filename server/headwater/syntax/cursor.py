"""A run of tokens that is read from the left."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from operator import itemgetter

from msgspec import Struct

from headwater.dialects.reserved import word_set
from headwater.model.names import Name, TableName
from headwater.syntax.context import ParseContext
from headwater.syntax.faults import Unparsable
from headwater.syntax.joined_names import joined_name
from headwater.syntax.lexer import Token, scan, string_interior
from headwater.syntax.script import ParseState, RoutineScope
from headwater.syntax.words import NUMBER, PLACEHOLDERS, QUOTED, STRING, is_name, is_word

SET_OPERATORS = word_set("UNION INTERSECT EXCEPT MINUS")
DESCRIPTIONS = word_set("DESC DESCRIBE SHOW SUMMARIZE")

_AFTER_BRACKETED_QUERY = SET_OPERATORS | word_set(") ORDER LIMIT OFFSET FETCH")
_NAMED_STATEMENTS = word_set("TABLE INSERT UPDATE DELETE MERGE PIVOT PIVOT_LONGER PIVOT_WIDER UNPIVOT")
_START = itemgetter(1)
_PATH_SIGNS = frozenset({"-", "*", ":", NUMBER})
_AFTER_PART = _PATH_SIGNS | {".", ".."}
QUERY_STARTS = _NAMED_STATEMENTS | DESCRIPTIONS | PLACEHOLDERS | word_set("( FROM SELECT VALUES WITH")


class Cursor(Struct, eq=False, gc=False):
    """`at` and `end` are indexes of tokens, and `start` and `stop` offsets in the text. Keywords are in upper case.

    Searches pass over all that is inside brackets, and raise `Unparsable` at one that is not closed.
    """

    context: ParseContext
    words: list[str]
    """Those of the context."""
    at: int
    end: int

    @classmethod
    def over(cls, script: ParseState, start: int, stop: int) -> Cursor:
        """Lexes a stretch of the script's text."""
        context = ParseContext.of_text(script, start, stop)
        return cls(context, context.words, 0, context.count)

    def __len__(self) -> int:
        return self.end - self.at if self.at < self.end else 0

    def __bool__(self) -> bool:
        return self.at < self.end

    @property
    def word(self) -> str:
        return self.words[self.at] if self.at < self.end else ""

    @property
    def last(self) -> str:
        return self.words[self.end - 1] if self.at < self.end else ""

    @property
    def previous(self) -> str:
        return self.words[self.at - 1]

    @property
    def script(self) -> ParseState:
        return self.context.script

    @property
    def start(self) -> int:
        return self.context.tokens[self.at][1] if self.at < self.end <= self.context.count else self.span[0]

    @property
    def stop(self) -> int:
        return self.context.tokens[self.end - 1][2] if self.at < self.end <= self.context.count else self.span[1]

    @property
    def previous_stop(self) -> int:
        return self.context.span(self.at, self.at)[1]

    @property
    def touches(self) -> bool:
        """Whether a token is here, with nothing between it and the one before."""
        return self.at < self.end and self.context.touches(self.at)

    @property
    def token(self) -> Token:
        if self.at >= self.end:
            return Token("", "", *self.span)
        word, start, stop = self.context.tokens[self.at]
        return Token(word, self.context.text[start:stop], start, stop)

    @property
    def span(self) -> tuple[int, int]:
        return self.context.span(self.at, self.end)

    @property
    def text(self) -> str:
        return self.context.source(self.at, self.end)

    @property
    def is_group(self) -> bool:
        """Whether all of it is in one pair of round brackets."""
        return self.at < self.end and self.words[self.at] == "(" and self.context.after[self.at] == self.end

    def peek(self, distance: int = 1) -> str:
        return self.words[self.at + distance] if self.at + distance < self.end else ""

    def copy(self) -> Cursor:
        return Cursor(self.context, self.words, self.at, self.end)

    def between(self, at: int, end: int) -> Cursor:
        """Other tokens of the same context."""
        return Cursor(self.context, self.words, at, end)

    def up_to(self, later: Cursor) -> Cursor:
        """What lies between this cursor and a copy of it that has moved on."""
        return Cursor(self.context, self.words, self.at, later.at)

    def holds(self, word: str) -> bool:
        """Whether the word is left anywhere, even in brackets."""
        return word in self.context.present and word in self.words[self.at : self.end]

    def remaining(self) -> list[Token]:
        text = self.context.text
        return [Token(word, text[low:high], low, high) for word, low, high in self.context.tokens[self.at : self.end]]

    @contextmanager
    def scoped(self, scope: RoutineScope) -> Iterator[None]:
        outer = self.context
        inner = self.context = outer.within(outer.script.within(scope))
        try:
            yield
        finally:
            self.context = outer if self.context is inner else self.context.within(outer.script)

    def unreadable(self) -> Unparsable:
        return self.context.unreadable(self.at)

    # Taking

    def sees(self, word: str, *others: str) -> bool:
        at = self.at
        if self.words[at] != word:
            return False
        stop = at + 1 + len(others)
        return stop <= self.end and tuple(self.words[at + 1 : stop]) == others

    def take(self, word: str, second: str = "", third: str = "", fourth: str = "") -> bool:
        """Takes all of the words or none. With `*words`, the call would take twice as long."""
        if self.words[self.at] != word or self.at >= self.end:
            return False
        if not second:
            self.at += 1
            return True
        others = (second, third, fourth) if fourth else (second, third) if third else (second,)
        is_here = self.sees(word, *others)
        self.at += is_here * (1 + len(others))
        return is_here

    def advance(self) -> str:
        """Takes one token, and gives its word."""
        if self.at >= self.end:
            return ""
        self.at += 1
        return self.words[self.at - 1]

    def jump_to(self, offset: int) -> None:
        """Goes on from an offset. Where what it passes has put the quotes out of step, the rest is lexed again."""
        context = self.context
        stop = context.stop if self.end == context.count else self.stop
        at = self.at = bisect_left(context.tokens, offset, hi=self.end, key=_START)
        if context.text.startswith(";", offset, stop):
            expected: int | None = offset
        else:
            _, expected, _ = next(scan(context.text, offset, stop, context.dialect), ("", None, None))
        if expected != (context.tokens[at][1] if at < self.end else None) or context.span(at, at)[1] > offset:
            self.context = ParseContext.of_text(context.script, offset, stop)
            self.words, self.at, self.end = self.context.words, 0, len(self.context.tokens)

    def take_any(self, words: Container[str]) -> str:
        word = self.words[self.at] if self.at < self.end else ""
        if word not in words:
            return ""
        self.at += 1
        return word

    def skip_all(self, words: Container[str]) -> None:
        while self.at < self.end and self.words[self.at] in words:
            self.at += 1

    def skip(self) -> None:
        """Passes a token, with all that it opens."""
        if self.at < self.end:
            if self.context.after[self.at] > self.end:
                raise self.unreadable()
            self.at = self.context.after[self.at]

    def skip_placeholders(self) -> bool:
        """Passes placeholders that stand where no value can."""
        if self.at >= self.end or self.words[self.at] not in PLACEHOLDERS:
            return False
        self.context.hides_sql(self.at)
        self.skip_all(PLACEHOLDERS)
        return True

    def expect(self, *words: str) -> None:
        if not self.take(*words):
            raise self.unreadable()

    def finish(self) -> None:
        if self.at < self.end:
            self.skip_placeholders()
            if self:
                raise self.unreadable()

    def group(self) -> Cursor:
        """Takes a pair of brackets, and gives what is inside."""
        start = self.at
        if start >= self.end or not start + 1 < self.context.after[start] <= self.end:
            raise self.unreadable()
        self.at = self.context.after[start]
        return Cursor(self.context, self.words, start + 1, self.at - 1)

    def cut(self, stop: int) -> Cursor:
        """Takes all before an index."""
        taken = Cursor(self.context, self.words, self.at, stop)
        self.at = stop
        return taken

    def rest(self) -> Cursor:
        start, self.at = self.at, self.end
        return Cursor(self.context, self.words, start, self.end)

    def find(self, stops: Container[str], accepts: Callable[[Cursor], object] | None = None) -> int:
        """The index of the first of the keywords that `accepts` agrees to, or the end."""
        context, words, at, end = self.context, self.words, self.at, self.end
        after = context.after
        while at < end:
            if (
                words[at] in stops
                and not (words[at - 1] in (".", ":") and context.follows_dot(at) and is_word(words[at]))
                and (accepts is None or accepts(Cursor(context, words, at, end)))
            ):
                return at
            at = after[at]
        if at > end > self.at:
            raise self.unreadable()
        return end

    def until(self, stops: Container[str], accepts: Callable[[Cursor], object] | None = None) -> Cursor:
        start = self.at
        self.at = self.find(stops, accepts)
        return Cursor(self.context, self.words, start, self.at)

    def expression_until(self, stops: frozenset[str] | tuple[str, ...]) -> Cursor:
        """Like `until`, where the stops may also be words of a `CASE`. A semicolon ends even that."""
        start, cases = self.at, 0
        while self:
            word = "" if self.previous == "." else self.word
            if word in stops and (not cases or word == ";"):
                break
            cases += (word == "CASE") - (word == "END" and cases > 0)
            self.skip()
        return Cursor(self.context, self.words, start, self.at)

    def seek(self, *words: str) -> bool:
        """Moves past the next run of these words, or to the end."""
        self.at = self.find(words[:1], lambda at: at.sees(*words))
        return self.take(*words)

    def seek_any(self, words: Container[str]) -> str:
        """Moves past the next of the words and gives it, or moves to the end."""
        self.until(words)
        return self.advance()

    def take_entries(self) -> list[Cursor]:
        """Takes the rest, and gives the entries between its commas. An empty one is left out, and is no error."""
        found = []
        while self.at < self.end:
            if self.at < (stop := self.find((",",))):
                found.append(Cursor(self.context, self.words, self.at, stop))
            self.at = min(stop + 1, self.end)
        return found

    def split(self) -> list[Cursor]:
        """The entries between commas. An empty entry is left out, and is an error unless the dialect allows it."""
        context, words, end = self.context, self.words, self.end
        after = context.after
        entries = []
        start = at = self.at
        while at < end:
            if words[at] == ",":
                if start < at:
                    entries.append(Cursor(context, words, start, at))
                else:
                    context.broken(at, "nothing stands before this comma")
                start = at + 1
            at = after[at]
        if start < end:
            entries.append(Cursor(context, words, start, end))
        elif entries and not context.dialect.trailing_commas:
            context.broken(end - 1, "nothing follows this comma")
        return entries

    # Names and strings

    def string(self) -> str | None:
        """Takes the string that is here, if one is. Strings that stand side by side are one."""
        start = self.at
        self.skip_all((STRING,))
        return "".join(map(self.context.value, range(start, self.at))) if self.at > start else None

    def name(self) -> Name:
        word = self.words[self.at] if self.at < self.end else ""
        if word == "IDENTIFIER" and (spelt := self.identifier_clause()):
            return spelt[-1]
        if not is_word(word) and word not in (STRING, NUMBER):
            raise self.unreadable()
        self.at += 1
        return self.context.name(self.at - 1)

    def dotted(self) -> list[Name]:
        """Takes names joined by dots. A dot that no name follows is left."""
        context, words, end = self.context, self.words, self.end
        if self.at >= end or not is_word(words[self.at]):
            raise self.unreadable()
        if words[self.at] == "IDENTIFIER" and self.peek(4) not in ("(", ".") and (spelt := self.identifier_clause()):
            return spelt
        parts = context.name_parts(self.at) if context.dialect.path_names else [context.name(self.at)]
        self.at += 1
        while self.at < end and words[self.at] in (".", ".."):
            word = words[self.at + 1] if self.at + 1 < end else ""
            if not (is_name(word) or (is_word(word) and context.touches(self.at + 1))):
                break
            if words[self.at] == "..":  # T-SQL and Snowflake may leave the schema out.
                parts.append(context.implied_name(context.dialect.default_schema, self.at))
            parts += context.name_parts(self.at + 1) if context.dialect.path_names else (context.name(self.at + 1),)
            self.at += 2
        if words[self.at] == "!" and self.peek(2) == "(" and is_name(self.peek()) and context.dialect.bang_methods:
            parts.append(context.name(self.at + 1))
            self.at += 2
        return parts

    def identifier_clause(self) -> list[Name]:
        """Takes `IDENTIFIER('a.b')`, if that is here and holds only strings."""
        if not self.sees("IDENTIFIER", "(", STRING):
            return []
        ahead = Cursor(self.context, self.words, self.at + 1, self.end)
        inside = ahead.group()
        is_constant = all(word in (STRING, "||") for word in self.words[inside.at : inside.end])
        if not (is_constant and (name := inside.name_in_strings())):
            return []
        self.at = ahead.at
        return list(name.parts)

    def table_name(self) -> TableName:
        start = self.at
        parts = self.dotted()
        if self.words[self.at] in _AFTER_PART:
            if self._continues_path():
                self.at = start
                parts = self._path()
            elif self.take_any((".", "..")):
                self.context.missing(self.at, "a name")
        return TableName(tuple(parts))

    def object_name(self) -> TableName:
        """Like `table_name`, where it can be no function, and so may also be a string or `IDENTIFIER(…)`."""
        word = self.word
        if word == "IDENTIFIER" and self.peek() == "(":
            self.at += 1
            inside = self.group()
            return inside.name_in_strings() or inside.table_name()
        return TableName((self.name(),)) if word in (STRING, NUMBER) and self.peek() != "." else self.table_name()

    def _continues_path(self) -> bool:
        word = self.word
        if word == ".":
            return self.peek() == NUMBER
        return word in _PATH_SIGNS and self.context.dialect.path_names and self.context.touches(self.at)

    def _path(self) -> list[Name]:
        """A name that the lexer took apart at dashes or digits, such as `my-project.logs.2024_*`."""
        context, first = self.context, self.at
        parts: list[Name] = []
        while self and (self.at == first or context.touches(self.at)):
            start = self.at
            if self.word == QUOTED:
                parts += context.name_parts(start)
                self.at += 1
                continue
            while (is_word(self.word) or self.word in _PATH_SIGNS or self.word == ".") and self.word != QUOTED:
                self.at += 1
                if not context.touches(self.at):
                    break
            if start == self.at:
                break
            text = context.source(start, self.at).replace(":", ".")
            if text.strip("."):
                pieces = context.split_name(Name(text, "", *context.span(start, self.at)), is_quoted=False)
                parts += pieces
        return parts

    def name_in_strings(self) -> TableName | None:
        """The name in a string, as `'dbo.[Order Lines]'`, or in several values that `||` joins."""
        if len(self) != 1 or self.word != STRING:
            is_joined = self.holds("||") or (
                self.previous == "(" and self.peek(-2) == "IDENTIFIER" and self.word.isupper()
            )
            return joined_name(self.text, self.start, self.context.key) if is_joined else None
        start, stop, _ = string_interior(self.context.text, *self.span, self.context.dialect)
        return Cursor.over(self.script, start, stop).object_name()

    def names(self) -> tuple[Name, ...]:
        """Takes a bracketed list, and gives the name that each entry starts with."""
        return tuple([entry.name() for entry in self.group().split()])

    # Queries

    def starts_query(self) -> bool:
        """Whether a query starts here, rather than an expression or a join."""
        words, at = self.words, self.at
        if words[at] not in QUERY_STARTS:
            return False
        after = self.context.after
        while at < self.end and words[at] == "(":
            if after[at] < self.end and words[after[at]] not in _AFTER_BRACKETED_QUERY:
                return False
            at += 1
        while words[at] in PLACEHOLDERS and words[at + 1] in ("SELECT", "WITH", *PLACEHOLDERS):
            at += 1
        word, following = words[at], words[at + 1]
        if at >= self.end or following == ".":
            return False
        if word in ("SELECT", "FROM"):
            return True
        if word == "WITH":
            return following != "(" or self.context.dialect.named_expressions
        if word == "VALUES":
            is_row = following in ("(", "?", "ROW", STRING, NUMBER) or following in PLACEHOLDERS
            return is_row or (self.context.dialect.bare_rows and _starts_bare_row(following, words[at + 2]))
        if word in DESCRIPTIONS and self.context.dialect.describes_queries:
            return following in ("SELECT", "FROM", "(", STRING) or (is_name(following) and word != "DESC")
        return word in _NAMED_STATEMENTS and (is_name(following) or following in ("INTO", "FROM") or _pivots(self, at))

    def opens_query(self) -> bool:
        """Whether the bracket here holds a query."""
        return self.word == "(" and self.copy().group().starts_query()


def _starts_bare_row(word: str, following: str) -> bool:
    """Whether it is likelier a value than what may follow a column or a table that is called `values`."""
    is_call = is_name(word) and word not in ("ILIKE", "REGEXP", "RLIKE") and following in ("(", "[", STRING)
    return is_call or word in ("CASE", "INTERVAL", "NULL") or (word == "-" and following == NUMBER)


def _pivots(cursor: Cursor, at: int) -> bool:
    return cursor.words[at].endswith("PIVOT") and cursor.words[at + 1] in ("(", STRING)
