"""A run of tokens that is read from the left."""

from __future__ import annotations

from collections.abc import Callable, Container

from headwater.dialects.reserved import word_set
from headwater.model.names import Name, TableName
from headwater.syntax.queries.context import Context
from headwater.syntax.queries.failures import Unparsable
from headwater.syntax.words import NUMBER, PLACEHOLDERS, QUOTED, STRING, is_name, is_word

SET_OPERATORS = word_set("UNION INTERSECT EXCEPT MINUS")

_AFTER_BRACKETED_QUERY = SET_OPERATORS | word_set(") ORDER LIMIT OFFSET FETCH")
_NAMED_STATEMENTS = word_set("TABLE INSERT UPDATE DELETE MERGE PIVOT UNPIVOT")
_PATH_SIGNS = frozenset({"-", "*", ":", NUMBER})


class Cursor:
    """Brackets always pair within it. Searches pass over all that is inside them."""

    __slots__ = ("at", "context", "end", "words")

    def __init__(self, context: Context, at: int, end: int) -> None:
        self.context = context
        self.words = context.words
        self.at = at
        self.end = end

    def __len__(self) -> int:
        return max(self.end - self.at, 0)

    def __bool__(self) -> bool:
        return self.at < self.end

    @property
    def word(self) -> str:
        return self.words[self.at] if self.at < self.end else ""

    @property
    def last(self) -> str:
        return self.words[self.end - 1] if self.at < self.end else ""

    @property
    def span(self) -> tuple[int, int]:
        return self.context.span(self.at, self.end)

    @property
    def text(self) -> str:
        return self.context.source(self.at, self.end)

    @property
    def is_group(self) -> bool:
        """Whether all of it is in one pair of round brackets."""
        return self.word == "(" and self.context.after[self.at] == self.end

    def peek(self, distance: int = 1) -> str:
        return self.words[self.at + distance] if self.at + distance < self.end else ""

    def copy(self) -> Cursor:
        return Cursor(self.context, self.at, self.end)

    def unreadable(self) -> Unparsable:
        return self.context.unreadable(self.at)

    # Taking

    def sees(self, *words: str) -> bool:
        stop = self.at + len(words)
        return self.words[self.at] == words[0] and stop <= self.end and tuple(self.words[self.at : stop]) == words

    def take(self, *words: str) -> bool:
        if self.words[self.at] != words[0] or not self.sees(*words):
            return False
        self.at += len(words)
        return True

    def take_any(self, words: Container[str]) -> str:
        word = self.word
        if word not in words:
            return ""
        self.at += 1
        return word

    def skip_all(self, words: Container[str]) -> None:
        while self.word in words:
            self.at += 1

    def skip(self) -> None:
        """Passes a token, with all that it opens."""
        if self.at < self.end:
            self.at = self.context.after[self.at]

    def skip_placeholders(self) -> bool:
        """Passes placeholders that stand where no value can."""
        if self.word not in PLACEHOLDERS:
            return False
        self.context.hides_sql(self.at)
        self.skip_all(PLACEHOLDERS)
        return True

    def expect(self, *words: str) -> None:
        if not self.take(*words):
            raise self.unreadable()

    def finish(self) -> None:
        self.skip_placeholders()
        if self:
            raise self.unreadable()

    def group(self) -> Cursor:
        """Takes a pair of brackets, and gives what is inside."""
        start = self.at
        if start >= self.end or self.context.after[start] == start + 1:
            raise self.unreadable()
        self.at = self.context.after[start]
        return Cursor(self.context, start + 1, self.at - 1)

    def cut(self, stop: int) -> Cursor:
        """Takes all before an index."""
        taken = Cursor(self.context, self.at, stop)
        self.at = stop
        return taken

    def rest(self) -> Cursor:
        return self.cut(self.end)

    def find(self, stops: Container[str], accepts: Callable[[Cursor], object] | None = None) -> int:
        """The index of the first of the keywords that `accepts` agrees to, or the end."""
        context, words, at, end = self.context, self.words, self.at, self.end
        after = context.after
        while at < end:
            if (
                words[at] in stops
                and not (context.follows_dot(at) and is_word(words[at]))
                and (accepts is None or accepts(Cursor(context, at, end)))
            ):
                return at
            at = after[at]
        return end

    def until(self, stops: Container[str], accepts: Callable[[Cursor], object] | None = None) -> Cursor:
        return self.cut(self.find(stops, accepts))

    def split(self) -> list[Cursor]:
        """The entries between commas. An empty entry is left out, and is an error unless the dialect allows it."""
        context, words, end = self.context, self.words, self.end
        after = context.after
        entries = []
        start = at = self.at
        while at < end:
            if words[at] == ",":
                if start < at:
                    entries.append(Cursor(context, start, at))
                else:
                    context.broken(at, "nothing stands before this comma")
                start = at + 1
            at = after[at]
        if start < end:
            entries.append(Cursor(context, start, end))
        elif entries and not context.grammar.trailing_commas:
            context.broken(end - 1, "nothing follows this comma")
        return entries

    # Names

    def name(self) -> Name:
        word = self.word
        if not is_word(word) and word != STRING:
            raise self.unreadable()
        self.at += 1
        return self.context.name(self.at - 1)

    def dotted(self) -> list[Name]:
        """Takes names joined by dots. A dot that no name follows is left."""
        if not is_word(self.word):
            raise self.unreadable()
        context = self.context
        parts = context.name_parts(self.at)
        self.at += 1
        while self.word in (".", ".."):
            word = self.peek()
            if not (is_name(word) or (is_word(word) and context.touches(self.at + 1))):
                break
            if self.word == "..":  # T-SQL and Snowflake may leave the schema out.
                parts.append(context.implied_name(context.default_schema, self.at))
            parts += context.name_parts(self.at + 1)
            self.at += 2
        if self.word == "!" and self.peek(2) == "(" and is_name(self.peek()) and context.grammar.bang_methods:
            parts.append(context.name(self.at + 1))
            self.at += 2
        return parts

    def table_name(self) -> TableName:
        start = self.at
        parts = self.dotted()
        if self._continues_path():
            self.at = start
            parts = self._path()
        elif self.take_any((".", "..")):
            self.context.missing(self.at, "a name")
        return TableName(tuple(parts))

    def _continues_path(self) -> bool:
        word = self.word
        if word == ".":
            return self.peek() == NUMBER
        return word in _PATH_SIGNS and self.context.grammar.dots_split_quoted and self.context.touches(self.at)

    def _path(self) -> list[Name]:
        """A name that the tokenizer took apart at dashes or digits, such as `my-project.logs.2024_*`."""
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

    def names_in_string(self) -> list[Name]:
        """The parts of the dotted name that the string here holds."""
        context, parts = self.context, []
        for part in context.split_name(context.name(self.at), is_quoted=True):
            text = part.text.strip('"`')
            parts.append(Name(text, context.key(text, text != part.text), part.start, part.end))
        return parts

    def names(self) -> tuple[Name, ...]:
        """Takes a bracketed list, and gives the name that each entry starts with."""
        return tuple([entry.name() for entry in self.group().split()])

    # Queries

    def starts_query(self) -> bool:
        """Whether a query starts here, rather than an expression or a join."""
        words, after, at = self.words, self.context.after, self.at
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
            return following != "(" or self.context.grammar.named_expressions
        if word == "VALUES":
            return following in ("(", "ROW", STRING, NUMBER) or following in PLACEHOLDERS
        return word in _NAMED_STATEMENTS and (is_name(following) or following in ("INTO", "FROM") or _pivots(self, at))

    def opens_query(self) -> bool:
        """Whether the bracket here holds a query."""
        return self.word == "(" and self.copy().group().starts_query()


def _pivots(cursor: Cursor, at: int) -> bool:
    return cursor.words[at].endswith("PIVOT") and cursor.words[at + 1] in ("(", STRING)
