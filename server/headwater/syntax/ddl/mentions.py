"""Statements that only mention columns: indexes, statistics, policies, grants and comments."""

from collections.abc import Sequence

from headwater.model.names import Name, TableName
from headwater.model.queries import ColumnRef
from headwater.model.statements import Block, ColumnComment, ColumnUse, Structure
from headwater.syntax.cursor import Cursor
from headwater.syntax.ddl.constraints import at_lone_name, loose_use, read_index_options, read_keys, use_of
from headwater.syntax.ddl.heads import Head
from headwater.syntax.draft import Draft
from headwater.syntax.words import is_identifier


def read_index(cursor: Cursor, draft: Draft, head: Head) -> Sequence[Block]:
    if not cursor.seek("ON") or cursor.word == "CLUSTER":
        return []
    if is_identifier(cursor.peek()) and cursor.peek() != "USING":
        cursor.take_any(("ONLY", "TABLE"))
    table = draft.reads(cursor.object_name())
    before_keys = cursor.until(("(", "WITH", "ON"))
    if cursor.word != "(":
        return []
    has_alias = before_keys and before_keys.word != "USING"
    if has_alias or cursor.copy().seek("FROM") or head.modifiers & {"FULLTEXT", "SEARCH"}:
        return _uses(draft, [loose_use("index", cursor.group(), table)])
    keys = ColumnUse("index", read_keys(cursor.group(), draft), table)
    return _uses(draft, [keys, *read_index_options(cursor, draft, "index", table)])


def read_statistics(cursor: Cursor, draft: Draft, head: Head) -> Sequence[Block]:
    if not cursor.copy().seek("FROM"):
        return read_index(cursor, draft, head)
    cursor.seek("ON")
    keys = cursor.until(("FROM",))
    cursor.advance()
    return _uses(draft, [ColumnUse("statistics", read_keys(keys, draft), draft.reads(cursor.object_name()))])


def read_policy(cursor: Cursor, draft: Draft, _head: Head) -> Sequence[Block]:
    if not cursor.seek("ON"):
        return []
    table = draft.reads(cursor.object_name())
    uses = []
    while cursor:
        if cursor.take_any(("USING", "CHECK")) and cursor.word == "(":
            uses += use_of("policy", cursor.group(), draft, table)
        else:
            cursor.skip()
    return _uses(draft, uses)


def read_grant(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    privileges = cursor.until(("ON",))
    if not cursor.take("ON"):
        return []
    columns: list[Name] = []
    while privileges.seek("("):
        privileges.at -= 1
        columns += privileges.names()
    if not columns:
        return []
    cursor.take("TABLE")
    if cursor.peek() == "::":
        cursor.at += 2
    values = tuple(ColumnRef((column,)) for column in columns)
    return _uses(draft, [ColumnUse("grant", values, draft.reads(cursor.object_name()))])


def read_comment(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    cursor.advance()
    cursor.take("IF", "EXISTS")
    cursor.take("ON")
    cursor.take_any(("MATERIALIZED", "FOREIGN"))
    noun = cursor.take_any(("COLUMN", "TABLE", "VIEW"))
    if not noun or cursor.peek() == "LOG":
        return []
    name = cursor.object_name()
    cursor.take("IS")
    text = cursor.string() or ""
    if noun != "COLUMN":
        return [draft.finish(Structure(comments=(ColumnComment(draft.reads(name), None, text),)))]
    if len(name.parts) < 2:
        return []
    comment = ColumnComment(draft.reads(TableName(name.parts[:-1])), name.last, text)
    return [draft.finish(Structure(comments=(comment,)))]


def read_sequence(cursor: Cursor, draft: Draft, _head: Head) -> Sequence[Block]:
    parts = cursor.object_name().parts if cursor.seek("OWNED", "BY") else ()
    if len(parts) < 2:
        return []
    return _uses(draft, [ColumnUse("sequence", (ColumnRef(parts[-1:]),), draft.reads(TableName(parts[:-1])))])


def read_analyze(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    """`ANALYZE t (a, b)` and `ANALYZE TABLE t COMPUTE STATISTICS FOR COLUMNS a, b`."""
    cursor.advance()
    if cursor.word == "(":
        cursor.skip()
    while cursor.take_any(("ANALYSE", "ANALYZE", "COMPRESSION", "FREEZE", "FULL", "TABLE", "VERBOSE")):
        pass
    if not is_identifier(cursor.word) or cursor.word in ("SELECT", "WITH"):
        return []
    table = cursor.object_name()
    if cursor.word == "(":
        cursor = cursor.group()
    elif not cursor.seek("FOR", "COLUMNS"):
        return []
    columns = [entry.name() for entry in cursor.take_entries() if at_lone_name(entry)]
    values = tuple(ColumnRef((column,)) for column in columns)
    return _uses(draft, [ColumnUse("ANALYZE", values, draft.reads(table))] if values else [])


def read_optimize(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    cursor.advance()
    keys = cursor.copy()
    if not keys.seek("ZORDER", "BY"):
        return []
    values = read_keys(keys.group() if keys.word == "(" else keys, draft)
    return _uses(draft, [ColumnUse("clustering key", values, draft.reads(cursor.object_name()))])


def _uses(draft: Draft, uses: list[ColumnUse]) -> Sequence[Block]:
    return [draft.finish(Structure(uses=tuple(uses)))] if uses else []
