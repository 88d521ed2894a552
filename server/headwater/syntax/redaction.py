"""Hides all of a text but what is known to be safe to pass on: names, keywords, punctuation and small numbers.

A word is a name if the IR has it. So a password stays hidden wherever it stands, even in text that is misread.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise

from msgspec import Struct, structs

from headwater.base.lines import Span
from headwater.base.patterns import lazy_pattern
from headwater.base.source_map import SourceMap
from headwater.base.work import Work, finish
from headwater.dialects.keywords import KEYWORDS
from headwater.dialects.record import Dialect
from headwater.dialects.reserved import word_set
from headwater.dialects.table import get_dialect
from headwater.model.files import PlacedChunk
from headwater.model.names import Name
from headwater.model.queries import Cast, ColumnSpec, FileSource, Item
from headwater.model.statements import Extend, Statement
from headwater.model.urls import without_credentials
from headwater.syntax import quoting
from headwater.syntax.lexer import tokens_in
from headwater.syntax.words import QUOTED, STRING, UNCLOSED, is_identifier

_WORD = lazy_pattern(r"\w+")
_HARMLESS_STRING = lazy_pattern(
    r"[\W_]{0,3}|(?:[0-9]{1,3} )?(?:year|quarter|month|week|day|hour|minute|second)s?", re.IGNORECASE
)
_SMALL_NUMBER = lazy_pattern(r"(?:\.?[0-9]){1,4}")
_CALLED = lazy_pattern(r"(?:\.\w++|(?!))*+\s*+\(|\{\{")
_SET = lazy_pattern(r" *+:?=(?!=)|:(?!\S)")
_QUOTED_TWICE = lazy_pattern(r"(?:''|\\')(.*?)(?:''|\\')", re.DOTALL)
_QUERY = lazy_pattern(r"(?:SELECT|WITH|INSERT|UPDATE|DELETE|MERGE)\b|\w+(?:\s+\w+){0,4}\s+(?:TABLE|VIEW)\b", re.I)
_BEFORE_QUOTED_NAME = word_set("as constraint language pg_catalog returns")
_BEFORE_BODY = word_set("as do immediate")
_BEFORE_NAME = word_set("collate constraint exec index")
"""The IR has no use for these names."""
_AFTER_ROWS = word_set("from select set where")
_NAMING_CALL = lazy_pattern(r"\b(?:ref|source|var|env_var)\( *\Z|\b(?:ref|source)\([^(),]*, *\Z")
_OPENER = lazy_pattern(r"""\$\w*\$|'''(?!')|\"\"\"(?!")|.""", re.DOTALL)
_LOOK_BACK = 200
_TOKENS_AT_ONCE = 50
_DEEPEST_QUOTES = 20
"""Deeper ones are hidden whole. A scan that ran out of stack would leave all the rest unhidden."""
_SCALARS = frozenset({int, str, bool})


class Redactor:
    """Knows the names in some chunks of `sql`. It redacts that SQL, or with a source map the text that it came from."""

    def __init__(
        self, sql: str, dialect: str, chunks: Iterable[PlacedChunk], source_map: SourceMap | None = None
    ) -> None:
        self._dialect = get_dialect(dialect)
        self._names: set[str] = set()
        self.name_spans: list[Span] = []
        finish(self.learn(sql, chunks, source_map))

    def learn(self, sql: str, chunks: Iterable[PlacedChunk], source_map: SourceMap | None = None) -> Work[None]:
        """Takes in the names of more chunks."""
        for placed in chunks:
            yield from self._read(sql, placed, source_map or SourceMap())
        self.name_spans.sort()

    def _read(self, sql: str, placed: PlacedChunk, source_map: SourceMap) -> Work[None]:
        names, offset = self._names, placed.start
        todo: list[object] = [placed.chunk.blocks]
        while todo:
            node = todo.pop()
            if type(node) in _SCALARS:
                continue
            if type(node) is tuple:
                todo += node
            elif type(node) is Name:
                if (text := node.text.lower()) not in names:
                    names.update((text, *_WORD.findall(text)))
                if node.end > node.start:
                    self.name_spans.append(source_map.to_source(offset + node.start, offset + node.end))
            elif type(node) is FileSource and node.location:
                todo += structs.replace(node.location, text=without_credentials(node.location.text)), node.alias
            elif isinstance(node, Struct):
                todo += filter(None, structs.astuple(node))
                if type(node) is Statement:
                    todo.append(node.body())
                    if node.problems:
                        names.update(self._words_of_query(sql, offset + node.start, offset + node.end))
                    yield
                elif type(node) is Item:
                    names.update(_WORD.findall(node.implied_name.lower()))
                elif type(node) is Extend:
                    names.update(_WORD.findall(f"{node.type_name} {node.base}".lower()))
                elif type(node) is ColumnSpec or type(node) is Cast:
                    names.update(_WORD.findall(node.type.lower()))

    def _words_of_query(self, sql: str, start: int, end: int) -> Iterator[str]:
        """A query that could not be read has no IR. Its words count as names, unless they may be a setting's value."""
        tokens = list(tokens_in(sql, start, end, self._dialect)) if _QUERY.match(sql, start) else []
        pairs = list(pairwise(tokens))
        # Where quotes are misread, what looks like code may be the inside of a string.
        is_misread = any(b.word == UNCLOSED or (a.word == STRING and b.is_name and a.end == b.start) for a, b in pairs)
        for before, token in pairs:
            if token.word == "VALUES" or (is_misread and token.word == STRING):
                return
            if is_identifier(token.word) and token.word != QUOTED and before.word not in ("=", "=>", "PASSWORD"):
                yield token.text.lower()

    def hidden(self, text: str, start: int, end: int) -> Iterator[Span]:
        """The stretches to hide, in order. Quotes and the marks of comments stay."""
        return (span for span in self.scan(text, start, end) if span[0] < span[1])

    def scan(self, text: str, start: int, end: int) -> Iterator[Span]:
        """As `hidden`, with an empty stretch now and then to tell how far it has come."""
        return self._hidden(text[start:end], start, _pattern(self._dialect))

    def _hidden(self, text: str, offset: int, pattern: re.Pattern[str], depth: int = 0) -> Iterator[Span]:
        previous, is_in_rows, name_end = "", False, -1
        is_in_tag = pattern is _IN_TAG
        for number, match in enumerate(pattern.finditer(text), 1):
            kind = match.lastgroup
            start, end = match.span(kind or 0)
            if not number % _TOKENS_AT_ONCE:
                yield offset + start, offset + start
            written = text[start:end].lower()
            if kind == "word":
                is_in_rows = written == "values" or (is_in_rows and written not in _AFTER_ROWS)
                if (
                    written in self._names
                    or previous in _BEFORE_NAME
                    or (name_end == start - 1 and text[name_end] in ":.")
                ):
                    name_end = end  # What follows it may be a path into JSON.
                elif not (is_in_tag or written in KEYWORDS or _is_marked_as_name(text, start, end)):
                    yield offset + start, offset + end
            elif kind == "number":
                if (is_in_rows or not _SMALL_NUMBER.fullmatch(written)) and written not in self._names:
                    yield offset + start, self._before_name(offset + start, offset + end)
            elif kind == "tag":
                yield from self._hidden(text[start:end], offset + start, _IN_TAG, depth)
            elif kind == "quoted":
                is_ref = is_in_tag and _NAMING_CALL.search(text, max(start - _LOOK_BACK, 0), start)
                is_name = text[start] in self._dialect.name_quotes and previous in _BEFORE_QUOTED_NAME
                if not (is_ref or is_name):
                    yield from self._in_quotes(text[start:end], offset + start, previous, depth)
            elif kind and written:
                yield offset + start, offset + end
            elif written == ";":
                is_in_rows = False
            previous = written

    def _before_name(self, start: int, end: int) -> int:
        """Where a number ends, given that a name may touch it, as in `TOP 1a`."""
        at = bisect_left(self.name_spans, (start + 1, 0))
        return min(end, self.name_spans[at][0]) if at < len(self.name_spans) else end

    def _in_quotes(self, quoted: str, start: int, previous: str, depth: int) -> Iterator[Span]:
        opener = _OPENER.match(quoted)
        width = opener.end() if opener and opener.end() * 2 <= len(quoted) else 1
        inside, first = quoted[width:-width], start + width
        spans, end = self.name_spans, start + len(quoted)
        at = bisect_left(spans, (start, 0))
        has_name = at < len(spans) and spans[at][1] <= end
        if _HARMLESS_STRING.fullmatch(inside) or ((has_name or quoted[0] != "'") and inside.lower() in self._names):
            return
        if has_name and (kept := without_credentials(inside)).lower() in self._names:
            yield from ((first + low, first + high) for low, high in _left_out(inside, kept))
        elif depth < _DEEPEST_QUOTES and (has_name or (quoted[0] == "$" and previous in _BEFORE_BODY)):
            code = inside if quoted[0] == "$" else _QUOTED_TWICE.sub(r" '\1' ", inside)
            yield from self._hidden(code, first, _pattern(self._dialect), depth + 1)
        else:
            yield first, first + len(inside)


def _is_marked_as_name(text: str, start: int, end: int) -> bool:
    """A variable, a placeholder or a part of its name, the type of a cast, a function, or the name of a setting."""
    before = text[max(start - 2, 0) : start].rjust(2)
    has_sign = before in ("::", "${", "$(", "}}") or (before[1] in "@:&?" and before[0] in " \t\n(,=@")
    return bool(has_sign or _CALLED.match(text, end) or (before[1] in " \t\n(,.{" and _SET.match(text, end)))


def _left_out(location: str, kept: str) -> Iterator[Span]:
    """What stands before the part of a location from its host on, and after it."""
    scheme, separator, rest = kept.partition("://")
    head = len(scheme + separator)
    found = location.find(rest, head) if location.startswith(scheme + separator) else -1
    if found < 0:
        yield 0, len(location)
    else:
        yield from (span for span in ((head, found), (found + len(rest), len(location))) if span[0] < span[1])


_VALUES = r"(?P<number>\.?[0-9]\w*+(?:\.[0-9]\w*+|(?!))*+(?:(?<=[eE])[+-][0-9]++)?)|(?P<word>\w++)"
_JINJA_STRING = r"""'(?:[^'\\]|\\.|(?!))*+'|"(?:[^"\\]|\\.|(?!))*+\""""
_STRING_WITH_TAGS = r"'[^'{\n]*+(?:\{\{[^{}\n]*+\}\}[^'{\n]*+|(?!))++'(?!')"
_IN_TAG = lazy_pattern(rf"""(?P<quoted>{_JINJA_STRING})|['"](?P<rest>.*)|{_VALUES}""", re.DOTALL)


@cache
def _pattern(dialect: Dialect) -> re.Pattern[str]:
    quotes = re.escape(dialect.string_quotes + dialect.name_quotes)
    dollars = rf"|(?P<dollar>{quoting.DOLLAR_TAG}).*?(?P=dollar)" * dialect.dollar_quotes
    comment = r"(?:(?!\*/|/\*).|/\*.*?\*/|(?!))*+" if dialect.nested_comments else r"(?:(?!\*/).|(?!))*+"
    return re.compile(
        rf"""\{{[{{%](?P<tag>(?:{_JINJA_STRING}|(?![}}%]\}}|\{{[{{%])[^'"]|(?!))*+)[}}%]\}}"""
        r"|\{\#(?P<note>.*?)(?:\#\}|\Z)"
        rf"|(?:{'|'.join(dialect.line_comments)})(?<!://) ?(?P<line>[^\r\n]*+)"
        rf"|/\*{'(?!M?!)' * dialect.versioned_comments}(?P<block>{comment})"
        r"|\b(?:[nN]?[qQ]|[eEnNxX]|[rRbB]{1,2})(?=['\"])"
        rf"|(?P<quoted>{_STRING_WITH_TAGS}|{quoting.string_pattern(dialect)}|{quoting.name_pattern(dialect)}{dollars})"
        rf"|[{quotes}](?P<rest>.*)|{_VALUES}|;",
        re.DOTALL,
    )
