"""Statements that change what a name means without defining columns: drops, renames, synonyms and search paths."""

from collections.abc import Sequence

from msgspec.structs import replace

from headwater.model.names import Name, TableName
from headwater.model.statements import Block, Drop, Kind, MoveSchema, Rename, SetSearchPath, Statement, Structure
from headwater.syntax.cursor import Cursor
from headwater.syntax.ddl.heads import KINDS, ROUTINE_KINDS, Head, read_head
from headwater.syntax.draft import Draft
from headwater.syntax.lexer import Sort, string_interior

_SYSTEM_SCHEMAS = ("$user", "pg_catalog", "pg_temp")


def read_drop(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    noun = read_head(cursor).noun
    cursor.take("IF", "EXISTS")
    if noun == "SCHEMA" and cursor.copy().seek("CASCADE"):
        return [Statement(each.start, each.end, MoveSchema(each.table_name().last)) for each in cursor.entries()]
    kind = KINDS.get(noun)
    if kind is None or kind is Kind.TRIGGER:
        return []
    names = [entry.table_name() for entry in cursor.entries()]
    return _effect(draft, Drop(tuple(names), is_routine=kind in ROUTINE_KINDS)) if names else []


def read_rename(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    """`RENAME TABLE a TO b, c TO d` and `EXCHANGE TABLES a AND b`."""
    is_swap = cursor.advance().word == "EXCHANGE"
    if cursor.word in ("USER", "DATABASE", "SCHEMA") and cursor.peek().word != "TO":
        return []
    cursor.take_any("TABLE", "TABLES", "VIEW", "OBJECT", "DICTIONARY", "DICTIONARIES")
    cursor.take("IF", "EXISTS")
    statements = []
    for entry in cursor.entries():
        start, name = entry.start, entry.table_name()
        if entry.take_any("TO", "AND", "AS"):
            statements.append(Statement(start, entry.end, Rename(name, entry.table_name(), is_swap)))
    return statements


def read_schema_change(cursor: Cursor, draft: Draft, _head: Head) -> Sequence[Block]:
    """`ALTER SCHEMA old RENAME TO new` and `ALTER SCHEMA new TRANSFER old.name`."""
    cursor.take("IF", "EXISTS")
    schema = cursor.table_name().last
    if cursor.take("RENAME", "TO"):
        return _effect(draft, MoveSchema(schema, cursor.table_name().last))
    if not cursor.take("TRANSFER"):
        return []
    cursor.take("OBJECT", "::")
    name = cursor.table_name()
    moved = Name(name.last.text, name.last.key, schema.end, schema.end)
    return _effect(draft, Rename(name, TableName((schema, moved)))) if cursor.is_done else []


def read_other_name(cursor: Cursor, draft: Draft, head: Head) -> Sequence[Block]:
    """A synonym or a stream: a second name for a table's columns and rows."""
    name = cursor.table_name()
    cursor.until(("FOR", "ON", "CLONE"))
    cursor.advance()
    cursor.take_any("DYNAMIC", "EXTERNAL", "EVENT")
    cursor.take_any("TABLE", "VIEW")
    if cursor.is_done or cursor.word == "STAGE":
        draft.effect = head.creates(name)
        return [draft.finish(Structure(is_open=True))]
    original = cursor.table_name()
    if len(name.parts) == 1 and original.last.key == name.last.key:  # The bare name finds the original anyway.
        return []
    draft.effect = replace(head.creates(name), follows_source=True)
    return [draft.finish(Structure(clone_of=draft.reads(original)))]


def read_use(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    cursor.advance()
    if cursor.peek().sort is Sort.END or cursor.peek().word == ".":
        noun = ""
    elif not (noun := cursor.take_any("DATABASE", "SCHEMA", "CATALOG", "NAMESPACE")) and cursor.word != "IDENTIFIER":
        return []
    name = cursor.table_name()
    holds_schemas = noun == "CATALOG" or (noun != "SCHEMA" and cursor.script.lexicon.use_picks_database)
    return _effect(draft, SetSearchPath((name,), is_database=holds_schemas and len(name.parts) == 1))


def take_path_setting(cursor: Cursor) -> bool:
    """Passes `SET search_path TO`, in any of its spellings, if that is here."""
    ahead = cursor.copy()
    ahead.take("ALTER", "SESSION")
    ahead.take_any("SET", "RESET")
    ahead.take_any("SESSION", "LOCAL")
    if not ahead.take_any("SEARCH_PATH", "CURRENT_SCHEMA", "SCHEMA"):
        return False
    ahead.take_any("TO", "=")
    cursor.jump_to(ahead.start)
    return True


def read_search_path(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    entries = cursor.entries()
    if len(entries) == 1 and cursor.previous.sort is Sort.STRING:
        start, end, _ = string_interior(
            cursor.script.text, cursor.previous.start, cursor.previous.end, cursor.script.lexicon
        )
        entries = Cursor(cursor.script, start, end).entries()
    path = [entry.table_name() for entry in entries if entry.word != "DEFAULT" and entry.token.sort is not Sort.SYMBOL]
    return _effect(draft, SetSearchPath(tuple(name for name in path if name.text not in _SYSTEM_SCHEMAS)))


def _effect(draft: Draft, effect: Drop | MoveSchema | Rename | SetSearchPath) -> Sequence[Block]:
    draft.effect = effect
    return [draft.finish()]
