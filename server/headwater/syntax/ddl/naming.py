"""Statements that change what a name means without defining columns: drops, renames, synonyms and search paths."""

from collections.abc import Sequence

from msgspec.structs import replace

from headwater.model.names import Name, TableName
from headwater.model.statements import (
    Block,
    Cascade,
    Drop,
    Kind,
    MoveSchema,
    Rename,
    SetSearchPath,
    Statement,
    Structure,
)
from headwater.syntax.cursor import Cursor
from headwater.syntax.ddl.heads import KINDS, ROUTINE_KINDS, Head, read_head
from headwater.syntax.draft import Draft
from headwater.syntax.lexer import string_interior
from headwater.syntax.words import STRING, is_sign

_PATH_SETTINGS = frozenset({"SEARCH_PATH", "CURRENT_SCHEMA", "SCHEMA"})
_SYSTEM_SCHEMAS = ("$user", "pg_catalog", "pg_temp")
_UNUSED_BY_VIEWS = ("EVENT", "INDEX", "POLICY", "PUBLICATION", "RULE", "STATISTICS", "SUBSCRIPTION")


def read_drop(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    noun = read_head(cursor).noun
    cursor.take("IF", "EXISTS")
    if noun == "SCHEMA" and cursor.copy().seek("CASCADE"):
        return [Statement(each.start, each.stop, MoveSchema(each.object_name().last)) for each in cursor.take_entries()]
    kind, cascades = KINDS.get(noun), cursor.last == "CASCADE"
    if kind is None and cursor.script.dialect.drops_take_views:
        takes_views = noun == "OWNED" or (cascades and noun not in _UNUSED_BY_VIEWS)
        return _effect(draft, Cascade()) if takes_views else []
    if kind is None or kind is Kind.TRIGGER:
        return []
    names = [entry.object_name() for entry in cursor.take_entries()]
    return _effect(draft, Drop(tuple(names), kind in ROUTINE_KINDS, kind is Kind.TYPE, cascades)) if names else []


def read_rename(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    """`RENAME TABLE a TO b, c TO d` and `EXCHANGE TABLES a AND b`."""
    is_swap = cursor.advance() == "EXCHANGE"
    if cursor.word in ("USER", "DATABASE", "SCHEMA") and cursor.peek() != "TO":
        return []
    cursor.take_any(("TABLE", "TABLES", "VIEW", "OBJECT", "DICTIONARY", "DICTIONARIES"))
    cursor.take("IF", "EXISTS")
    statements = []
    for entry in cursor.take_entries():
        start, name = entry.start, entry.object_name()
        if entry.take_any(("TO", "AND", "AS")):
            statements.append(Statement(start, entry.stop, Rename(name, entry.object_name(), is_swap)))
    return statements


def read_schema_change(cursor: Cursor, draft: Draft, _head: Head) -> Sequence[Block]:
    """`ALTER SCHEMA old RENAME TO new` and `ALTER SCHEMA new TRANSFER old.name`."""
    cursor.take("IF", "EXISTS")
    schema = cursor.object_name().last
    if cursor.take("RENAME", "TO"):
        return _effect(draft, MoveSchema(schema, cursor.object_name().last))
    if not cursor.take("TRANSFER"):
        return []
    cursor.take("OBJECT", "::")
    name = cursor.object_name()
    moved = Name(name.last.text, name.last.key, schema.end, schema.end)
    return _effect(draft, Rename(name, TableName((schema, moved)))) if not cursor else []


def read_other_name(cursor: Cursor, draft: Draft, head: Head) -> Sequence[Block]:
    """A synonym or a stream: a second name for a table's columns and rows."""
    name = cursor.object_name()
    cursor.until(("FOR", "ON", "CLONE"))
    cursor.advance()
    cursor.take_any(("DYNAMIC", "EXTERNAL", "EVENT"))
    cursor.take_any(("TABLE", "VIEW"))
    if not cursor or cursor.word == "STAGE":
        draft.effect = head.creates(name)
        return [draft.finish(Structure(is_open=True))]
    original = cursor.object_name()
    if len(name.parts) == 1 and original.last.key == name.last.key:  # The bare name finds the original anyway.
        return []
    draft.effect = replace(head.creates(name), follows_source=True)
    return [draft.finish(Structure(clone_of=draft.reads(original)))]


def read_use(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    cursor.advance()
    if not cursor.peek() or cursor.peek() == ".":
        noun = ""
    elif not (noun := cursor.take_any(("DATABASE", "SCHEMA", "CATALOG", "NAMESPACE"))) and cursor.word != "IDENTIFIER":
        return []
    name = cursor.object_name()
    holds_schemas = noun == "CATALOG" or (noun != "SCHEMA" and cursor.script.dialect.use_picks_database)
    return _effect(draft, SetSearchPath((name,), is_database=holds_schemas and len(name.parts) == 1))


def take_path_setting(cursor: Cursor) -> bool:
    """Passes `SET search_path TO`, in any of its spellings, if that is here."""
    if _PATH_SETTINGS.isdisjoint(cursor.words[cursor.at : cursor.at + 5]):
        return False
    ahead = cursor.copy()
    ahead.take("ALTER", "SESSION")
    ahead.take_any(("SET", "RESET"))
    ahead.take_any(("SESSION", "LOCAL"))
    if not ahead.take_any(_PATH_SETTINGS):
        return False
    ahead.take_any(("TO", "="))
    cursor.at = ahead.at
    return True


def read_search_path(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    entries = cursor.take_entries()
    if len(entries) == 1 and entries[0].word == STRING:
        start, end, _ = string_interior(cursor.script.text, *entries[0].span, cursor.script.dialect)
        entries = Cursor.over(cursor.script, start, end).take_entries()
    path = [entry.object_name() for entry in entries if entry.word != "DEFAULT" and not is_sign(entry.word)]
    return _effect(draft, SetSearchPath(tuple(name for name in path if name.text not in _SYSTEM_SCHEMAS)))


def _effect(draft: Draft, effect: Cascade | Drop | MoveSchema | Rename | SetSearchPath) -> Sequence[Block]:
    draft.effect = effect
    return [draft.finish()]
