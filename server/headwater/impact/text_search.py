"""Finds a name in text whose meaning is not known. A rename warns of such places, and dependents end with them."""

from __future__ import annotations

import re
from collections.abc import Collection, Container, Iterable, Iterator
from functools import cached_property

from msgspec import Struct

from headwater.base.lines import Span
from headwater.base.paths import is_yaml
from headwater.base.work import Work, finish
from headwater.binder.trace import Use
from headwater.dialects.reserved import word_set
from headwater.dialects.table import get_dialect
from headwater.index.index import Index
from headwater.index.scripts import Script, Step
from headwater.lineage.graph import graph_of
from headwater.lineage.statement_names import declared_names, effect_names, named_entries
from headwater.lineage.targets import steps_at
from headwater.model.files import Location, PlacedChunk
from headwater.model.problems import Code
from headwater.model.statements import Create, Kind
from headwater.model.variables import is_variable
from headwater.syntax import searches
from headwater.syntax.lexer import Token
from headwater.syntax.words import QUOTED, STRING

UNREAD_CODES = frozenset({Code.UNANALYSED, Code.SYNTAX, Code.TEMPLATE, Code.UNREADABLE_FILE})

_LIKE_SQL = re.compile(
    r"\bselect\b.+\bfrom\b|\b(?:insert|merge)\s+into\b|\bupdate\b.+\bset\b|\bdelete\s+from\b", re.I | re.S
)
_LIKE_CLAUSE = re.compile(
    r"'\s++(?:(?:where|and|or|having|on)\s[^']*?(?:[=<>]|\b(?:in|is|like|between)\b)|(?:order|group)\s++by\b)", re.I
)
"""A piece that may be appended to dynamic SQL where the text's value is not followed."""
_TAKES_NAMES = re.compile(
    r"\b(?:object_id|col_length|identifier|pg_get_serial_sequence|(?:to_)?regclass|to_jsonb?|row_to_json)\b", re.I
)
"""Beside these, a string may be the name of a table or a column."""
_KEYWORDS = word_set(
    "action character comment current data date datetime day first format hour index interval json key language last "
    "level location minute money month name number order quarter range result return row rows second source start "
    "target text time timestamp type user uuid value version week xml year zone"
)
"""Common names that are also words of SQL."""
_WORD = re.compile(r"\w+")
_FEW_TABLES = 50
_NAME_OR_PROSE = re.compile(r"[\s-]*(?:#|(?:name|description|label):)")


class TextMatch(Struct, frozen=True, gc=False):
    location: Location
    step: Step | None
    """None in a statement that is passed over, as `GRANT` is."""


def word_pattern(*names: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)", re.IGNORECASE)


def failure_of(step: Step) -> str:
    """Why a statement may use any name. Empty if it was read."""
    reasons = (f"not analysed: {each.message}" for each in step.statement.problems if each.code in UNREAD_CODES)
    return next(reasons, "analysed only in part" if step.statement.is_partial else "")


def holds(script: Script, word: str) -> bool:
    """A quick test of whether a file's text or its SQL has a word, even within another."""
    word, text, sql = word.lower(), script.lowered_text, script.lowered_sql
    return word in text or (sql is not text and word in sql)


def _has_word(text: str, word: str) -> bool:
    """Many times faster than `word_pattern`, which tries each position."""
    start = text.find(word)
    while start >= 0:
        if not (_WORD.match(text, start + len(word)) or (start and _WORD.match(text, start - 1))):
            return True
        start = text.find(word, start + 1)
    return False


def _longest_word(name: str) -> str:
    word: str = max(_WORD.findall(name), key=len, default="")
    return word


class _Files:
    """What the searches of one index share, as a comparison makes one for each changed column."""

    def __init__(self, index: Index) -> None:
        self._scripts = index.scripts
        self._hooked = [each.file for each in self._scripts if each.file.borrowed]
        self._naming: dict[str, list[str]] = {}
        self._words: dict[str, list[tuple[str, str]]] | None = None
        self._index = index
        self._bound_names: dict[Step, tuple[list[Span], list[Use]]] = {}
        self.unparsed = {each.file.path for each in self._scripts if each.may_be_unread}

    def is_in_hook(self, path: str, start: int, word: str) -> bool:
        """Whether a word of a YAML file is analysed as a part of a dbt hook."""
        hooks = ((file, hook) for file in self._hooked for hook in file.borrowed if hook.place.path == path)
        return any(
            low == high and word not in file.hook_words
            for file, hook in hooks
            if hook.place.start <= start < hook.place.end
            for low, high in hook.source_map.to_rendered(start + 1 - hook.place.start)
        )

    def bound_names(self, step: Step) -> tuple[list[Span], list[Use]]:
        """The places of the names that a statement's binding knows, and the uses that come from no stored column."""
        if step not in self._bound_names:
            index, trace = self._index, self._index.trace(step)
            spans = [(use.start, use.end) for use in trace.uses] + [(use.start, use.end) for use in trace.tables]
            spans += [column.span for column in trace.outputs if column.span]
            spans += [entry.span for _, entry in named_entries(index, step) if entry.span]
            names = (*step.statement.functions, *(name for name, _ in effect_names(index, step)))
            spans += [(name.parts[0].start, name.last.end) for name in names]
            of_variables = [use for use in trace.uses if all(is_variable(edge.relation) for edge in use.column.edges)]
            self._bound_names[step] = spans, of_variables
        return self._bound_names[step]

    def naming(self, table: str) -> Work[list[str]]:
        if table not in self._naming:
            word, files = _longest_word(table), self._lowered
            if word and len(self._naming) > _FEW_TABLES:
                files = (yield from self._by_word()).get(word, [])
            self._naming[table] = [path for path, text in files if table in text]
            yield
        return self._naming[table]

    def _by_word(self) -> Work[dict[str, list[tuple[str, str]]]]:
        """Slow to make, but a scan of all the text for each table would grow with the square of the workspace."""
        if self._words is None:
            found: dict[str, list[tuple[str, str]]] = {}
            for file in self._lowered:
                for word in set(_WORD.findall(file[1])):
                    found.setdefault(word, []).append(file)
                yield
            self._words = found
        return self._words

    @cached_property
    def _lowered(self) -> list[tuple[str, str]]:
        """Each path, with the text in which names are sought."""
        return [
            (each.file.path, each.lowered_text if is_yaml(each.file.path) else each.lowered_sql)
            for each in self._scripts
        ]


def prepare_searches(index: Index) -> None:
    """Does ahead of time what the first search of an index would have to."""
    finish(index.derived(_Files).naming(""))


class UnreadSearch:
    """Any mention in an unparsed statement counts. In another statement, only if it also names an owner."""

    def __init__(
        self,
        index: Index,
        name: str,
        owners: Collection[str],
        known: Container[tuple[str, int]],
        *,
        is_column: bool,
        tables: Collection[str] = (),
    ) -> None:
        """`known` has the paths and offsets of words to skip. `tables` names owners that are gone."""
        self._index, self._name, self._lowered, self._known = index, name, name.lower(), known
        self._owners, relations = owners, graph_of(index).relations
        self._tables = {each.rpartition(".")[2].lower() for each in tables or (relations.get(o).name for o in owners)}
        self._needs_qualifier = self._lowered in _KEYWORDS or (is_column and self._lowered in self._tables)
        self._users = {step for owner in owners for step in index.users(owner)}

    def paths(self) -> Work[set[str]]:
        """The files in which it may find something."""
        files = self._index.derived(_Files)
        found = files.unparsed | {step.path for step in self._users}
        yield
        for table in self._tables:
            found.update((yield from files.naming(table)))
        return found

    def in_script(self, script: Script) -> Work[list[TextMatch]]:
        file = script.file
        if is_yaml(file.path) and file.sql_spans is None:
            return (yield from self._in_yaml(script))
        if not file.logged and self._lowered in script.lowered_sql:
            return (yield from self._in_sql(script))
        return []

    def _in_yaml(self, script: Script) -> Work[list[TextMatch]]:
        """In dbt's metrics, the arguments of tests, and the like. An entry's own name, and prose, are skipped."""
        file, found = script.file, []
        for match in self._word.finditer(file.text) if self._names_a_table(script.lowered_text) else ():
            yield
            line = file.lines.line_text(file.lines.line_at(match.start()))
            if (file.path, match.start()) in self._known or _NAME_OR_PROSE.match(line):
                continue
            if self._index.derived(_Files).is_in_hook(file.path, match.start(), self._lowered):
                continue
            steps = steps_at(script, match.start(), match.start())
            if not any(self._is_bound(step, match.start() - script.offsets[step]) for step in steps):
                found.append(TextMatch(Location(file.path, *match.span()), None))
        return found

    def _in_sql(self, script: Script) -> Work[list[TextMatch]]:
        file, found = script.file, list[TextMatch]()
        file_names_table: bool | None = None
        for placed, steps in zip(file.chunks, script.steps, strict=True):
            text = file.sql[placed.start : placed.end].lower()
            if self._lowered in text:
                is_near = not self._users.isdisjoint(steps) or self._names_a_table(text)
                if not is_near and _LIKE_CLAUSE.search(text):
                    if file_names_table is None:
                        file_names_table = self._names_a_table(script.lowered_sql)
                    is_near = file_names_table
                if is_near or any(map(failure_of, steps)):
                    found += yield from self._in_chunk(script, placed, is_near)
                yield
        return found

    def _names_a_table(self, lowered: str) -> bool:
        tables: Iterable[str] = self._tables
        if len(self._tables) > _FEW_TABLES:
            words = self._tables_by_word.keys() & {"", *_WORD.findall(lowered)}
            tables = (table for word in words for table in self._tables_by_word[word])
        return any(_has_word(lowered, table) for table in tables)

    @cached_property
    def _word(self) -> re.Pattern[str]:
        """A search often ends before it needs a pattern, and compiling one takes longer than that."""
        return word_pattern(self._name)

    @cached_property
    def _tables_by_word(self) -> dict[str, list[str]]:
        """A column may be passed on by thousands of views."""
        found: dict[str, list[str]] = {}
        for table in self._tables:
            found.setdefault(_longest_word(table), []).append(table)
        return found

    @cached_property
    def _quoted_table(self) -> re.Pattern[str]:
        return re.compile(rf"""['.]["\[]?{word_pattern(*self._tables).pattern}["\]]?'""", re.IGNORECASE)

    def _in_chunk(self, script: Script, placed: PlacedChunk, is_near: bool) -> Work[list[TextMatch]]:
        file, found = script.file, []
        tokens = tokens_of_code(script, placed.start, placed.end)
        token: Token | None = None
        for start, mention in (yield from self._unbound_words(script, placed, is_near)):
            token = token if token and start < token.end else next((each for each in tokens if start < each.end), None)
            if token is None or start < token.start:
                continue  # It is in a comment.
            if (mention.step and failure_of(mention.step)) or self._may_be_the_name(file.sql, placed, token):
                found.append(mention)
            yield
        return found

    def _unbound_words(self, script: Script, placed: PlacedChunk, is_near: bool) -> Work[list[tuple[int, TextMatch]]]:
        """Each with its offset in the file's SQL."""
        file, found = script.file, []
        variables = {placed.start + name.end for name in declared_names(placed.chunk.blocks)}
        for match in self._word.finditer(file.sql, placed.start, placed.end):
            yield
            location = Location(file.path, *file.source_map.to_source(*match.span()))
            if match.end() in variables or any((file.path, location.start - quote) in self._known for quote in (0, 1)):
                continue
            steps, offset = list(steps_at(script, match.start(), match.start())), match.start() - placed.start
            has_failed = bool(steps and failure_of(steps[0]))
            if has_failed or (is_near and not any(self._is_bound(step, offset) for step in steps)):
                found.append((match.start(), TextMatch(location, steps[0] if steps else None)))
        return found

    def _is_bound(self, step: Step, offset: int) -> bool:
        spans, of_variables = self._index.derived(_Files).bound_names(step)
        if uses := [use for use in of_variables if use.start <= offset < use.end]:
            return not any(self._may_be_field_of_row(step, use) for use in uses)
        return any(start <= offset < end for start, end in spans) or self._defines_another_table(step)

    def _defines_another_table(self, step: Step) -> bool:
        """Its other words are then the names of its own columns and indexes."""
        effect = step.statement.effect
        if not isinstance(effect, Create) or effect.kind is not Kind.TABLE or step in self._users:
            return False
        sql = self._index.sql(step, (step.statement.start, step.statement.end))
        return not self._names_a_table(sql.lower())

    def _may_be_field_of_row(self, step: Step, use: Use) -> bool:
        """A variable has no shape, so `row.name` is known only by its row type, or by where its value comes from."""
        edges = use.column.edges
        if self._index.sql(step, (use.start - 1, use.start)) != "." or not all(is_variable(e.relation) for e in edges):
            return False
        fillings = (self._index.bound(writer) for edge in edges for writer in self._index.writers(edge.relation))
        if any(row_type in self._owners for each in fillings if each for row_type in each.binding.relied_on):
            return True
        sources = graph_of(self._index).finish(edges)
        is_named_here = use.column.span or use.column.inputs
        return any(edge.relation in self._owners for edge in sources) or not (sources or is_named_here)

    def _may_be_the_name(self, sql: str, placed: PlacedChunk, token: Token) -> bool:
        if token.word == STRING:
            is_name = token.text.rstrip("']").lower().endswith(self._lowered) and " " not in token.text
            signs = [_TAKES_NAMES] if self._lowered in self._tables else [_TAKES_NAMES, self._quoted_table]
            is_argument = is_name and any(each.search(sql, placed.start, placed.end) for each in signs)
            return bool(is_argument or _LIKE_SQL.search(token.text) or _LIKE_CLAUSE.match(token.text.lstrip("Nn")))
        is_qualified = sql[token.start - 1 : token.start] == "."
        return token.word == QUOTED or (token.is_name and (is_qualified or not self._needs_qualifier))


def tokens_of_code(script: Script, start: int, end: int) -> Iterator[Token]:
    return searches.tokens_of_code(script.file.sql, start, end, get_dialect(script.file.dialect))
