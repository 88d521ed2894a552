"""`CREATE TABLE` and `CREATE VIEW` in all their forms, and whatever else makes a relation from columns or a query."""

import re
from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from headwater.base.patterns import lazy_pattern
from headwater.dialects.reserved import word_set
from headwater.model.extensions import ENUM
from headwater.model.names import FRAGMENT_PREFIX, Name, TableName, is_placeholder
from headwater.model.queries import ColumnSpec, CteRef, Insert, Query, TableRef, With
from headwater.model.statements import Block, ColumnUse, Create, Extend, Kind, Like, Statement, Structure
from headwater.model.trees import all_of
from headwater.syntax import faults
from headwater.syntax.cursor import Cursor
from headwater.syntax.ddl import evolution
from headwater.syntax.ddl.columns import read_column
from headwater.syntax.ddl.constraints import at_constraint, key_uses, read_constraint
from headwater.syntax.ddl.heads import Head
from headwater.syntax.ddl.semantic_views import read_metric_view, read_semantic_view
from headwater.syntax.ddl.types import read_description
from headwater.syntax.draft import Draft
from headwater.syntax.faults import Unparsable
from headwater.syntax.keyword_search import may_hold
from headwater.syntax.queries.ctes import recursive_cte
from headwater.syntax.words import STRING, UNCLOSED, is_identifier

_QUERY_WORDS = word_set("SELECT WITH VALUES FROM TABLE PIVOT UNPIVOT PIVOT_WIDER PIVOT_LONGER")
_KEY_CLAUSES = {
    "PARTITION": "partition key",
    "SUBPARTITION": "partition key",
    "CLUSTER": "clustering key",
    "CLUSTERED": "clustering key",
    "ORDER": "sort key",
    "SORTED": "sort key",
    "SORTKEY": "sort key",
    "SAMPLE": "sampling key",
    "DISTKEY": "distribution key",
    "DISTRIBUTED": "distribution key",
    "PRIMARY": "primary key",
}
_AFTER_KEYS = frozenset(_KEY_CLAUSES) | word_set(
    "AS COMMENT INTO LOCATION OPTIONS PARTITIONED PARTITIONS POPULATE SETTINGS STORED TABLESPACE TBLPROPERTIES TTL "
    "USING WITH SELECT"
)
_METHOD_WORDS = word_set("CONSTRUCTOR FINAL INSTANTIABLE MAP MEMBER NOT ORDER OVERRIDING PRAGMA STATIC")
_VIEW_OPTIONS = word_set("ENCRYPTION RECOMPILE OPTIONS ROWID SCHEMABINDING TAG VIEW_METADATA")
_OPTIONS_WITH_AS = word_set("DEFINED NULL RETURN STORE STORED SYSTEM_TIME TIMESTAMP VERSION")
_LEDGER_COLUMNS = [f"ledger_{end}_{fact}" for fact in ("transaction_id", "sequence_number") for end in ("start", "end")]
_TRAILING = lazy_pattern(
    r"\b(?:WITH\s+(?:(?:NO\s+)?DATA\b(?!\s*(?:AS\b|\())|(?:CASCADED\s+|LOCAL\s+)?CHECK\s+OPTION|READ\s+ONLY"
    r"|NO\s+SCHEMA\s+BINDING)|DISTRIBUTED\s+(?:BY|RANDOMLY|REPLICATED)|COMMENT\s+')",
    re.IGNORECASE,
)
_ENCRYPTED_BODY = lazy_pattern(r"SELECT NULL AS \[NullColumn\]")
"""What SQL Server's tools write for the query of a view that they cannot decrypt."""
_DOUBLE_COMMA = lazy_pattern(r",\s*+,")
_TAIL = 160
"""How far from its end a statement is searched for options."""


def read_relation(cursor: Cursor, draft: Draft, head: Head, ctes: Cursor | None = None) -> Sequence[Block]:
    """Reads from the name on. `ctes` is a `WITH` that stands before the `CREATE`."""
    if not cursor or (cursor.word == "AS" and cursor.peek() in _QUERY_WORDS):
        raise _half_typed(cursor, f"the {head.noun.lower()} has no name")
    if "SEMANTIC" in head.modifiers:
        return read_semantic_view(cursor, draft, head)
    name = cursor.object_name()
    draft.effect = head.creates(name)
    definition, options = TableDefinition(draft, head), cursor.copy()
    definition.read(cursor)
    evolves = evolution.enabled_by(options.up_to(cursor), name) if head.noun == "TABLE" else []
    if definition.comment or definition.has_parent:
        draft.effect = replace(head.creates(name, definition.comment), follows_source=definition.has_parent)
    if "RECURSIVE" in head.modifiers:
        return [draft.finish(_read_recursive_view(cursor, draft, name.last, definition.structure()))]
    if definition.has_metrics:
        return [draft.finish(definition.structure(read_metric_view(cursor, draft)))]
    if _ENCRYPTED_BODY.match(cursor.script.text, cursor.start, cursor.stop):
        return [draft.finish(definition.structure())]
    query = None if not cursor else _read_query(cursor, draft, ctes)
    if query and definition.feeds:
        draft.effect = None
        target = TableRef(draft.writes(definition.feeds))
        view = Statement(draft.start, draft.start, head.creates(name))
        return [view, draft.finish(Insert(target, query, by_name=True))]
    if query is None and head.noun == "VIEW" and not (definition.clone_of or definition.provider):
        raise _half_typed(cursor, "the view has no query")
    if query is None and cursor.previous_stop == name.last.end and not head.modifiers & {"STREAMING", "LIVE"}:
        raise _half_typed(cursor, "the table has no columns")
    return [draft.finish(definition.structure(query)), *definition.companions(name), *evolves]


def read_type_definition(cursor: Cursor, draft: Draft, head: Head) -> Sequence[Block]:
    """Reads a composite, table or object type, or an enum. Other types have no columns."""
    name = cursor.object_name()
    cursor.until(("AS", "IS", "UNDER"))
    definition = TableDefinition(draft, head)
    if cursor.advance() == "UNDER":
        definition.read_like(cursor)
    if cursor.word == "ENUM":
        draft.effect = Extend(name.text, base=ENUM)
        return [draft.finish()]
    if (cursor.sees("TABLE", "OF") or cursor.word == "VARRAY") and cursor.seek("OF"):
        return _read_collection(cursor, draft, head.creates(name))
    cursor.take_any(("TABLE", "OBJECT", "STRUCT"))
    if cursor.word != "(":
        return []
    draft.effect = head.creates(name)
    definition.read_elements(cursor.group())
    return [draft.finish(definition.structure())]


def _read_collection(cursor: Cursor, draft: Draft, effect: Create) -> Sequence[Block]:
    """It has the columns of its elements."""
    if not is_identifier(cursor.word):
        return []
    draft.effect = effect
    return [draft.finish(Structure((Like(draft.reads(cursor.object_name()), is_guess=True),)))]


def _half_typed(cursor: Cursor, message: str) -> Unparsable:
    return Unparsable(faults.syntax_error(*cursor.context.span(cursor.at - 1, cursor.at), message))


def _read_query(cursor: Cursor, draft: Draft, ctes: Cursor | None) -> Query:
    if cursor.word == "EXECUTE":
        raise draft.refusal("its query is a prepared statement")
    text, start = cursor.script.text, cursor.start
    tail, stop = max(start, cursor.stop - _TAIL), cursor.stop
    if may_hold(text[tail:stop], "WITH", "DISTRIBUTED", "COMMENT") and _TRAILING.search(text, tail, stop):
        words = ("WITH", "DISTRIBUTED", "COMMENT")
        cursor = cursor.until(words, lambda at: at.start > start and _TRAILING.match(text, at.start))
    if ctes is None:
        return draft.query(cursor)
    return draft.query(cursor.between(ctes.at, cursor.end), cursor.between(ctes.end, cursor.at))


def _read_recursive_view(cursor: Cursor, draft: Draft, name: Name, structure: Structure) -> Structure:
    """Reads the view as the recursive CTE that it stands for."""
    implied = Name(name.text, name.key, name.end, name.end)
    columns = tuple(column for column in structure.columns if isinstance(column, ColumnSpec))
    cte = draft.part(cursor, lambda query: recursive_cte(query, implied, columns))
    return replace(structure, query=With((cte,), all_of(CteRef(implied), name.end)))


def at_query(cursor: Cursor) -> bool:
    ahead = 0
    while cursor.peek(ahead) == "(":
        ahead += 1
    word = cursor.peek(ahead)
    if word == "WITH":  # Not a list of options.
        following = cursor.peek(ahead + 1)
        if ahead or following in ("RECURSIVE", "XMLNAMESPACES"):
            return True
        return at_cte(cursor)
    return word == "SELECT"


def at_cte(cursor: Cursor) -> bool:
    """Whether a `WITH` is followed by `name [(columns)] AS (`."""
    if not is_identifier(cursor.peek()) or cursor.peek() in _VIEW_OPTIONS:
        return False
    ahead = 2
    if cursor.peek(ahead) == "(":
        while is_identifier(cursor.peek(ahead + 1)) and cursor.peek(ahead + 2) in (",", ")"):
            ahead += 2
        ahead += 1
    return cursor.peek(ahead) == "AS" and cursor.peek(ahead + 1) in ("(", "MATERIALIZED", "NOT")


class TableDefinition:
    """What stands between a relation's name and its query."""

    def __init__(self, draft: Draft, head: Head) -> None:
        self._draft = draft
        self._head = head
        self._columns: list[ColumnSpec | Like] = []
        self._uses: list[ColumnUse] = []
        self._is_open = False
        self._has_list = False
        self._lists_only_options = False
        self.has_parent = False
        self.has_metrics = False
        self.provider = ""
        self._history: TableName | None = None
        self.clone_of: TableName | None = None
        self.feeds: TableName | None = None
        self.comment = ""

    def read(self, cursor: Cursor) -> None:
        """Reads up to the query, or to the end if there is none."""
        name_end = cursor.previous_stop
        if "EXTERNAL" in self._head.modifiers and (row := cursor.script.dialect.external_row):
            self._columns.append(ColumnSpec(cursor.script.implied(row, name_end)))
        while cursor and not at_query(cursor):
            if cursor.word == "AS" and cursor.previous not in _OPTIONS_WITH_AS:
                cursor.advance()
                if self._read_after_as(cursor):
                    return
            elif cursor.word == "(" and (cursor.previous_stop == name_end or self._expects_list(cursor)):
                self.read_elements(cursor.group())
            elif cursor.word == UNCLOSED or cursor.word == ")":
                raise self._draft.refusal("it is not balanced")
            else:
                self._read_option(cursor)

    def read_elements(self, elements: Cursor) -> None:
        self._has_list = True
        self._is_open |= _may_hide_columns(elements) or (not elements and "FOREIGN" in self._head.modifiers)
        if _DOUBLE_COMMA.search(elements.text):
            self._report_empty_entry(elements)
        for entry in elements.take_entries():
            if entry.take("LIKE"):
                self.read_like(entry)
            elif self._head.noun == "TYPE" and entry.word in _METHOD_WORDS and entry.peek(2) != "":
                continue
            elif at_constraint(entry):
                self._uses += read_constraint(entry, self._draft)
            elif not (self._lists_only_options or _is_only_placeholders(entry)):
                self._columns.append(read_column(entry, self._draft, self._uses))

    def structure(self, query: Query | None = None) -> Structure:
        is_empty = not (self._has_list or query or self.clone_of or any(type(c) is Like for c in self._columns))
        is_open = self._is_open or is_empty or "VIRTUAL" in self._head.modifiers
        return Structure(tuple(self._columns), query, self.clone_of, tuple(self._uses), is_open=is_open)

    def companions(self, name: TableName) -> list[Statement]:
        """The statements that the definition implies."""
        if not self._history:
            return []
        draft = Draft(self._draft.script, self._history.parts[0].start, self._history.last.end)
        draft.effect = Create(self._history, Kind.TABLE, if_not_exists=True, follows_source=True, is_implied=True)
        return [draft.finish(Structure(clone_of=draft.reads(_implied(name, draft.start))))]

    def _report_empty_entry(self, elements: Cursor) -> None:
        for first, second in pairwise(elements.remaining()):
            if first.word == second.word == "," and not elements.script.text[first.end : second.start].strip():
                self._draft.warn(faults.syntax_error(second.start, second.end, "nothing stands before this comma"))
                return

    def _expects_list(self, cursor: Cursor) -> bool:
        """Whether a bracket that does not follow the name holds the columns all the same."""
        lists_partitions = cursor.peek() in ("PARTITION", "SUBPARTITION") and cursor.peek(2) not in (",", ")")
        if self._has_list or self._lists_only_options or lists_partitions:
            return False
        is_after_option = cursor.previous in (")", "GRANTS", STRING)
        is_after_option |= is_placeholder(cursor.context.source(cursor.at - 1, cursor.at)) and cursor.peek(-2) not in (
            "BY",
            "=",
        )
        return is_after_option or cursor.peek(-2) in ("CLUSTER", ",") or self.feeds is not None

    def _read_after_as(self, cursor: Cursor) -> bool:
        """Tells whether a query starts here."""
        if not cursor:
            raise _half_typed(cursor, "a query must follow AS")
        if cursor.take("CLONE", "OF") or cursor.take("REPLICA", "OF"):
            self.clone_of = self._draft.reads(cursor.object_name())
        elif cursor.take_any(("NODE", "EDGE", "FILETABLE")):
            self._is_open |= not self._has_list
        elif cursor.script.dialect.as_copies_structure and cursor.word not in _QUERY_WORDS and cursor.word != "(":
            self.read_like(cursor)
        else:
            return True
        return False

    def _read_option(self, cursor: Cursor) -> None:
        word, following = cursor.word, cursor.peek()
        if cursor.take("PARTITION", "OF") or (cursor.previous != "AS" and cursor.take("OF")):
            self.read_like(cursor)
            self._lists_only_options = self.has_parent = True
            self._is_open |= word == "OF" and cursor.script.dialect.object_tables
            if cursor.word == "(":
                self.read_elements(cursor.group())
        elif cursor.take("PARTITIONED", "BY") and cursor.word == "(":
            self._read_partitions(cursor.group())
        elif cursor.take("PARTITION", "COLUMNS"):  # Without a list, they are whatever the paths of the files hold.
            self._is_open |= cursor.word != "("
            if cursor.word == "(":
                self._read_partitions(cursor.group())
        elif word in _KEY_CLAUSES and (following in ("BY", "KEY") or word.endswith("KEY")):
            self._read_keys(cursor)
        elif cursor.sees("INHERITS", "("):
            cursor.advance()
            parents = [Like(self._draft.reads(entry.object_name())) for entry in cursor.group().take_entries()]
            self._columns[:0] = parents
            self.has_parent = True
        elif word == "(":
            self.read_properties(cursor.group())
        else:
            cursor.skip()
            self._read_argument(word, cursor)

    def _read_argument(self, word: str, cursor: Cursor) -> None:
        if word == "LIKE":
            self.read_like(cursor)
        elif (word == "CLONE" or (word == "COPY" and cursor.word not in ("GRANTS", "TAGS"))) and not self._has_list:
            self.clone_of = self._draft.reads(cursor.object_name())
        elif word == "TO" and "MATERIALIZED" in self._head.modifiers and cursor.script.dialect.views_feed_tables:
            self.feeds = cursor.object_name()
        elif word == "COMMENT":
            cursor.take("=")
            self.comment = cursor.string() or self.comment
        elif word == "LANGUAGE" and cursor.word == "YAML":
            self.has_metrics = True
        elif word == "USING":
            self.provider = cursor.word
        elif word in ("SERDE", "TEMPLATE") and not self._has_list:
            self._is_open = True

    def read_properties(self, properties: Cursor) -> None:
        self.comment = read_description(properties.copy()) or self.comment
        while properties:
            if properties.take("HISTORY_TABLE", "="):
                self._history = properties.object_name()
            elif properties.take("LEDGER", "=", "ON"):
                self._add_hidden(_LEDGER_COLUMNS, properties)
            else:
                properties.advance()

    def _add_hidden(self, names: Sequence[str], at: Cursor) -> None:
        declared = {column.name.key for column in self._columns if isinstance(column, ColumnSpec)}
        implied = (at.script.implied(name, at.previous_stop) for name in names if name not in declared)
        self._columns += [ColumnSpec(name, "bigint", is_automatic=True, is_hidden=True) for name in implied]

    def _read_keys(self, cursor: Cursor) -> None:
        purpose = _KEY_CLAUSES[cursor.advance()]
        cursor.take_any(("BY", "KEY"))
        if cursor.peek() in ("(", "COLUMNS") and cursor.take_any(("RANGE", "LIST", "HASH", "KEY", "LINEAR")):
            cursor.take("COLUMNS")
        ends = ("LAYOUT", "LIFETIME", "SOURCE") if self._head.noun == "DICTIONARY" else _AFTER_KEYS
        self._uses += key_uses(purpose, cursor.group() if cursor.word == "(" else cursor.until(ends))

    def _read_partitions(self, partitions: Cursor) -> None:
        for entry in partitions.take_entries():
            if is_identifier(entry.peek()):
                self._columns.append(replace(read_column(entry, self._draft, self._uses), is_partition=True))
                continue
            reorders = entry.script.dialect.partitions_come_last and self.provider not in ("DELTA", "ICEBERG")
            if reorders and not entry.peek():
                self._move_to_end(entry.copy().name())
            self._uses += key_uses("partition key", entry)

    def _move_to_end(self, name: Name) -> None:
        for index, column in enumerate(self._columns):
            if isinstance(column, ColumnSpec) and column.name.key == name.key:
                del self._columns[index]
                self._columns.append(replace(column, is_partition=True))
                return

    def read_like(self, cursor: Cursor) -> None:
        name = cursor.object_name()
        if cursor.script.dialect.as_copies_structure and cursor.word == "(":  # A table function.
            self._is_open = True
        else:
            self._columns.append(Like(self._draft.reads(name)))


def _is_only_placeholders(entry: Cursor) -> bool:
    return all(is_placeholder(entry.context.source(at, at + 1)) for at in range(entry.at, entry.end))


def _may_hide_columns(elements: Cursor) -> bool:
    """Whether a placeholder starts an entry or a line. Elsewhere it is a type or a value."""
    if not faults.has_template(elements.text):
        return False
    cursor = elements.copy()
    while cursor:
        gap = cursor.script.text[cursor.previous_stop : cursor.start]
        is_first = cursor.previous == "," or cursor.start == elements.start or "\n" in gap
        if is_first and (is_placeholder(cursor.token.text) or cursor.token.text.startswith(FRAGMENT_PREFIX)):
            return True
        cursor.skip()
    return False


def _implied(name: TableName, offset: int) -> TableName:
    return TableName(tuple(Name(part.text, part.key, offset, offset) for part in name.parts))
