"""Queries and the statements that write rows. What is not the query's own is taken out before it is lowered."""

import re
from collections.abc import Sequence

from headwater.base.lines import Span
from headwater.dialects.reserved import word_set
from headwater.model.names import Name, TableName
from headwater.model.statements import Assign, Block, Create, Kind, Output, Statement, Structure
from headwater.syntax import faults
from headwater.syntax.cursor import Cursor, UnreadableError
from headwater.syntax.ddl import spatial
from headwater.syntax.ddl.heads import is_private, read_head
from headwater.syntax.ddl.tables import read_relation
from headwater.syntax.draft import Draft
from headwater.syntax.lexer import Sort
from headwater.syntax.transfers import read_location, unload

WRITING_VERBS = word_set("INSERT REPLACE UPDATE DELETE MERGE UPSERT")

_VERBS = WRITING_VERBS | word_set("SELECT VALUES CREATE")
_AFTER_FILE = word_set("FROM WHERE GROUP ORDER LIMIT UNION")
_MAY_HOLD_MORE = re.compile(r"(?:into|insert|update|delete|merge|create)\b|@\w+\s*[-+*/%&|^]?=")
_DUMP_SETTING = re.compile(r"SELECT (?:pg_catalog\.)?(?:setval|set_config)\('[^']*+', [^()]*+\)\s*+(?:;|\Z)")
_RETURNS_INTO = re.compile(r"\bRETURN(?:ING)?\b", re.IGNORECASE)


def read_query(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    """Reads a statement that starts as a query does. Only a few of them need tokens."""
    if _DUMP_SETTING.match(cursor.script.text, cursor.start):
        return []
    if spatial.CALL.match(cursor.script.text, cursor.start):
        return spatial.read_call(cursor, draft)
    draft.effect = Output()
    if not _MAY_HOLD_MORE.search(cursor.text.lower()):
        return [draft.finish(draft.query(cursor))]
    whole = cursor.copy()
    if cursor.text.count("(") != cursor.text.count(")") and faults.unbalanced(draft.script, cursor.start, cursor.end):
        return [draft.finish(draft.query(whole))]  # Only the lowering can repair it.
    _seek_verb(cursor)
    if cursor.word == "CREATE":
        ctes_end = cursor.start
        head = read_head(cursor)
        if head.noun not in ("TABLE", "VIEW"):
            raise UnreadableError("CTEs stand before it")
        return read_relation(cursor, draft, head, ctes_end)
    if cursor.word in WRITING_VERBS:
        return _read_write(cursor, draft, whole)
    return [_read_select(cursor, draft, whole)]


def read_write(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    return _read_write(cursor, draft, cursor.copy())


def read_targets(cursor: Cursor) -> tuple[TableName, ...]:
    """Passes a list of variables."""
    targets = [read_target(cursor)]
    while cursor.take(","):
        targets.append(read_target(cursor))
    for target in targets:
        cursor.script.scope.note(target.parts[0], [])
    return tuple(targets)


def read_target(cursor: Cursor) -> TableName:
    """Passes a variable, a field of one, or an element of one, which stands for the whole."""
    first, *others = cursor.table_name().parts
    while cursor.word == "[" or (cursor.word == "(" and cursor.start == cursor.previous.end):
        cursor.skip()
        while cursor.take("."):
            cursor.advance()
    return TableName((variable_name(first), *others))


def variable_name(name: Name) -> Name:
    """The name without the colon that marks it as a variable."""
    return Name(name.text[1:], name.key[1:], name.start + 1, name.end) if name.text.startswith(":") else name


def _seek_verb(cursor: Cursor) -> None:
    """Moves past any CTEs, or past the `FROM` that starts a multiple insert."""
    if cursor.word not in ("WITH", "FROM"):
        return
    cursor.until(_VERBS)
    while cursor.word in WRITING_VERBS and cursor.peek().word in ("(", "AS"):  # A function, or the name of a CTE.
        cursor.advance()
        cursor.until(_VERBS)


def _seek_into(cursor: Cursor) -> bool:
    while cursor.until(("INTO", "BULK")) and cursor.word == "BULK" and cursor.peek().word != "COLLECT":
        cursor.advance()
    return not cursor.is_done


def _read_write(cursor: Cursor, draft: Draft, whole: Cursor) -> Sequence[Block]:
    draft.effect = None
    script, blanks = draft.script, []
    if script.scope.is_procedural and _RETURNS_INTO.search(cursor.text):
        cursor.until(("RETURNING", "RETURN"))
        if _seek_into(cursor):
            blanks.append(_read_into_variables(cursor, draft))
    return [draft.finish(draft.query(whole, blanks))]


def _read_select(cursor: Cursor, draft: Draft, whole: Cursor) -> Statement:
    script = draft.script
    if script.lexicon.has_batches and (blanks := _read_assignments(cursor.copy(), draft)):
        return draft.finish(draft.query(whole, blanks))
    while cursor.take("("):
        pass
    if cursor.word != "SELECT" or not _seek_into(cursor):
        return draft.finish(draft.query(whole))
    start = cursor.start
    if cursor.peek().word in ("OUTFILE", "DUMPFILE"):
        draft.effect = None
        cursor.jump_to(cursor.peek().end)
        location = read_location(cursor)
        cursor.until(_AFTER_FILE)
        return unload(draft, draft.query(whole, [(start, cursor.start)]), location)
    names_table = cursor.peek().word in ("TEMP", "TEMPORARY", "TABLE") and cursor.peek(2).word not in ("FROM", ",")
    if names_table or not (script.scope.is_procedural or cursor.peek().sort is Sort.VARIABLE):
        return draft.finish(Structure(query=draft.query(whole, [_read_into_table(cursor, draft)])))
    return draft.finish(draft.query(whole, [_read_into_variables(cursor, draft)]))


def _read_into_table(cursor: Cursor, draft: Draft) -> Span:
    start = cursor.advance().start
    modifiers = set()
    while cursor.peek().word not in ("FROM", ".") and (
        word := cursor.take_any("GLOBAL", "LOCAL", "TEMP", "TEMPORARY", "UNLOGGED", "TABLE")
    ):
        modifiers.add(word)
    name = cursor.table_name()
    if cursor.take("ON"):  # A filegroup.
        cursor.advance()
    draft.effect = Create(name, Kind.TABLE, is_private(name) or bool(modifiers & {"TEMP", "TEMPORARY"}))
    return start, cursor.previous.end


def _read_into_variables(cursor: Cursor, draft: Draft) -> Span:
    start = cursor.start
    is_bulk = cursor.take("BULK", "COLLECT")
    cursor.take("INTO")
    cursor.take("STRICT")
    draft.effect = Assign(read_targets(cursor), is_cursor=is_bulk)
    return start, cursor.previous.end


def _read_assignments(cursor: Cursor, draft: Draft) -> list[Span]:
    """Reads the variables of `SELECT @a = x, @b = y`, and gives the spans of all but the values."""
    if not cursor.take("SELECT"):
        return []
    cursor.take_any("DISTINCT", "ALL")
    if cursor.take("TOP"):
        cursor.skip()
        cursor.take("PERCENT")
        cursor.take("WITH", "TIES")
    targets, blanks, keeps_value = [], [], False
    for entry in cursor.until(("FROM", "WHERE")).entries():
        is_compound = entry.peek().sort is Sort.SYMBOL and entry.peek(2).word == "="
        if entry.token.sort is not Sort.VARIABLE or not (is_compound or entry.peek().word == "="):
            return []
        whole_entry = entry.remaining()
        name = entry.name()
        entry.seek("=")
        targets.append(TableName((name,)))
        blanks.append((name.start, entry.previous.end))
        draft.script.scope.note(name, whole_entry if is_compound else entry.remaining())
        keeps_value |= is_compound
    if targets:
        draft.effect = Assign(tuple(targets), keeps_value=keeps_value)
    return blanks
