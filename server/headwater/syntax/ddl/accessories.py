"""Reads statements that give a relation what the IR does not keep: indexes, triggers, grants, owners, comments."""

import re
from typing import NamedTuple

from headwater.base.lines import Span
from headwater.base.patterns import lazy_pattern
from headwater.model.names import Name, TableName
from headwater.syntax.cursor import Cursor
from headwater.syntax.ddl.heads import read_head
from headwater.syntax.faults import Unparsable
from headwater.syntax.reader import cursor_over
from headwater.syntax.words import is_identifier

_HEAD = lazy_pattern(
    r"\b(?:GRANT|REVOKE|COMMENT\s++ON|REFRESH|SECURITY\s++LABEL|INDEX|TRIGGER|RULE|ALTER)\b", re.IGNORECASE
)
_PARTS = ("INDEX", "TRIGGER", "RULE")
_LONGEST = 20_000


class Accessory(NamedTuple):
    verb: str
    span: Span
    targets: tuple[TableName, ...] = ()
    """None for a statement that names only an index."""
    place: Span = (0, 0)
    """What names the targets."""
    noun: str = ""
    """`INDEX`, `TRIGGER` or `RULE`, if it is about one."""
    names: tuple[str, ...] = ()
    """The keys of those."""
    new_name: str = ""
    schemas: tuple[str, ...] = ()
    """Of `ALL TABLES IN SCHEMA`."""
    function: TableName | None = None
    is_of_query: bool = False
    """Whether `CREATE OR REPLACE` overrides it."""
    words: frozenset[str] = frozenset()
    """The keys of its other names, among which are its columns."""


def read_accessory(text: str, dialect: str) -> Accessory | None:
    """`text` is one statement."""
    if len(text) > _LONGEST or not _HEAD.search(text):
        return None
    try:
        cursor = cursor_over(text, dialect)
        cursor.end -= cursor.last == ";"
        whole, reader = cursor.copy(), _READERS.get(cursor.word)
        found = reader(cursor, Accessory(cursor.word, cursor.span)) if reader else None
    except Unparsable:
        return None
    names = (whole.context.name(at) for at in range(whole.at, whole.end) if is_identifier(whole.words[at]))
    return found and found._replace(words=frozenset(name.key for name in names if not _is_in(name, found.place)))


def _is_in(name: Name, span: Span) -> bool:
    return span[0] <= name.start < span[1]


def _on(found: Accessory, name: TableName) -> Accessory:
    return found._replace(targets=(name,), place=(name.parts[0].start, name.last.end))


def _read_create(cursor: Cursor, found: Accessory) -> Accessory | None:
    noun = read_head(cursor).noun
    if noun not in _PARTS:
        return None
    cursor.take("CONCURRENTLY")
    cursor.take("IF", "NOT", "EXISTS")
    names = () if cursor.word == "ON" else (cursor.name().key,)
    cursor.seek("TO" if noun == "RULE" else "ON")
    cursor.take("ONLY")
    found = _on(found._replace(noun=noun, names=names), cursor.object_name())
    if noun == "TRIGGER" and cursor.seek_any(("FUNCTION", "PROCEDURE")):
        return found._replace(function=cursor.object_name())
    return found


def _read_part(cursor: Cursor, found: Accessory, noun: str) -> Accessory:
    """From the name of an index, a trigger or a rule on."""
    cursor.take("CONCURRENTLY")
    cursor.take("IF", "EXISTS")
    names = [cursor.object_name().last.key]
    while cursor.take(","):
        names.append(cursor.object_name().last.key)
    found = found._replace(noun=noun, names=tuple(names))
    found = _on(found, cursor.object_name()) if cursor.take("ON") else found
    return found._replace(new_name=cursor.name().key) if cursor.take("RENAME", "TO") else found


def _read_change(cursor: Cursor, found: Accessory) -> Accessory | None:
    noun = read_head(cursor).noun
    if noun in _PARTS:
        return _read_part(cursor, found, noun)
    if found.verb == "DROP" or noun not in ("TABLE", "VIEW"):
        return None
    cursor.take("IF", "EXISTS")
    cursor.take("ONLY")
    cursor.take("CONCURRENTLY")
    found = _on(found, cursor.object_name())
    if cursor.sees("RENAME", "TO") or cursor.sees("SET", "SCHEMA"):
        return None
    return found._replace(is_of_query=cursor.word == "RENAME" or cursor.peek() == "(")


def _read_comment(cursor: Cursor, found: Accessory) -> Accessory | None:
    cursor.seek("ON")
    cursor.take("MATERIALIZED")
    noun = cursor.advance()
    if noun in _PARTS:
        return _read_part(cursor, found, noun)
    if noun not in ("COLUMN", "TABLE", "VIEW"):
        return None
    parts = cursor.object_name().parts[: -1 if noun == "COLUMN" else None]
    return _on(found, TableName(parts)) if parts else None


def _read_grant(cursor: Cursor, found: Accessory) -> Accessory | None:
    if not cursor.seek("ON"):
        return None
    objects = cursor.until(("TO", "FROM"))
    found = found._replace(place=objects.span)
    is_all = objects.take("ALL", "TABLES", "IN", "SCHEMA")
    objects.take("TABLE")
    names = []
    for entry in objects.take_entries():
        names.append(entry.object_name())
        if entry:  # `SCHEMA s`, `FUNCTION f(…)` and the like.
            return None
    return found._replace(schemas=tuple([n.last.key for n in names])) if is_all else found._replace(targets=(*names,))


_READERS = {
    "CREATE": _read_create,
    **dict.fromkeys(("ALTER", "DROP", "REFRESH"), _read_change),
    **dict.fromkeys(("COMMENT", "SECURITY"), _read_comment),
    **dict.fromkeys(("GRANT", "REVOKE"), _read_grant),
}
