"""Finds a statement that follows one whose semicolon was left out, as in a worksheet that is run piece by piece."""

from __future__ import annotations

import re

from headwater.base.patterns import lazy_pattern
from headwater.dialects.reserved import word_set
from headwater.syntax.cursor import Cursor
from headwater.syntax.ddl.tables import at_cte

_SURE_START = (
    r"(?:INSERT\s++(?:INTO|OVERWRITE|IGNORE|ALL|FIRST|OR\s++(?:REPLACE|IGNORE))|(?:MERGE|REPLACE|COPY)\s++INTO"
    r"|DELETE\s++FROM|UPDATE\s++(?!SET\b)[^\s(]++(?:\s++\w++){0,2}?\s++SET|CREATE\s++\w++|LOAD\s++DATA|TRUNCATE\s++TABLE"
    r"|(?:ALTER|DROP)\s++(?:(?:DYNAMIC|EXTERNAL|ICEBERG|MATERIALIZED)\s++)?(?:TABLE|VIEW))\b"
)
_STARTS_LINE = lazy_pattern(rf"\n[ \t]*+(?=[ACDILMRTU]){_SURE_START}", re.IGNORECASE)
_STARTS_HERE = lazy_pattern(_SURE_START, re.IGNORECASE)
_HOLDS_NO_QUERY = word_set("CALL COMMENT COMMIT DROP GRANT MSCK REFRESH REVOKE TRUNCATE USE VACUUM")
_HOSTS = word_set("AUDIT DESC DESCRIBE EXPLAIN LOCK LOCKING NOAUDIT SHOW")
"""What may hold the words of another statement anywhere."""
_HOST_PHRASES = {("CREATE", "SCHEMA"), ("ALTER", "EXTENSION"), ("ALTER", "PUBLICATION"), ("ALTER", "DATASHARE")}
_GRANTS = word_set("DENY GRANT REVOKE")
_LEADS_ON = word_set(", . AS DO ELSE FOR ON OR THEN")
_MAIN_VERBS = word_set("CREATE DELETE FROM INSERT MERGE SELECT UPDATE")


def next_statement(statement: Cursor) -> Cursor | None:
    """From the first further statement that starts a line, outside all brackets."""
    text, (start, stop) = statement.context.text, statement.span
    ends_at_query = statement.word in _HOLDS_NO_QUERY
    if not (ends_at_query or _STARTS_LINE.search(text, start, stop)):
        return None
    cursor = statement.copy()
    if not _pass_opening(cursor) or text.find("\n", start, stop) < 0:
        return None
    depth = 0
    ctes: Cursor | None = None
    while cursor.at < cursor.end:
        word = cursor.words[cursor.at]
        depth += (word == "(") - (word == ")")
        if not depth and "\n" in text[cursor.previous_stop : cursor.start] and cursor.previous not in _LEADS_ON:
            if _STARTS_HERE.match(text, cursor.start, cursor.stop) or (ends_at_query and word == "SELECT"):
                return ctes or cursor
            ctes = cursor.copy() if word == "WITH" and at_cte(cursor) else ctes
        elif not depth and word == "WITH" and cursor.previous == "AS":  # Its main verb starts no new statement.
            _pass_opening(cursor)
            continue
        if not depth and word == "SELECT":
            ctes = None
        cursor.advance()
    return None


def _pass_opening(cursor: Cursor) -> bool:
    """Passes the verb, with any CTEs or privileges. Tells whether the words of a statement would start a new one."""
    if (
        cursor.word in _HOSTS
        or (cursor.word, cursor.peek()) in _HOST_PHRASES
        or not (cursor.word.isalpha() and cursor.word.isupper())
    ):
        return False
    if cursor.word in _GRANTS:
        cursor.until(("TO", "FROM"))
    elif cursor.word == "WITH":
        depth = 0
        while cursor and (depth or cursor.word not in _MAIN_VERBS):
            word = cursor.advance()
            depth += (word == "(") - (word == ")")
    return cursor.advance() != "FROM"  # One source may feed several inserts.
