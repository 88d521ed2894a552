"""The ways in which a user names a dialect: a setting, a comment in the file, or `.sqlfluff`."""

import re

from headwater.base.errors import unknown
from headwater.base.patterns import lazy_pattern
from headwater.dialects.table import DIALECTS

_OTHER_NAMES = {
    "greenplum": "postgres",
    "impala": "hive",
    "mariadb": "mysql",
    "mssql": "tsql",
    "plsql": "oracle",
    "postgresql": "postgres",
    "sparksql": "spark",
    "sqlserver": "tsql",
    "t-sql": "tsql",
}
_HEAD_LINES = lazy_pattern(r"(?:[^\r\n]{0,1000}+(?:\r\n?|\n|\Z)){0,10}")
_LONGEST_HEAD = 10 * 1002
_COMMENT = lazy_pattern(r"(?:--|/\*|#)[ \t]*headwater:[ \t]*dialect[ \t]*=[ \t]*[\"']?([\w-]+)", re.IGNORECASE)
_SQLFLUFF = lazy_pattern(r"^[ \t]*dialect[ \t]*[=:][ \t]*(\w+)", re.MULTILINE)


def dialect_named(name: str) -> str:
    """sqlglot's name for a dialect. Raises `InputError` if there is none."""
    if dialect := _known(name):
        return dialect
    raise unknown("dialect", name, DIALECTS)


def dialect_comment(text: str) -> re.Match[str] | None:
    """`-- headwater: dialect=NAME` in the first ten lines. Its group is the name."""
    if "headwater:" not in text[:_LONGEST_HEAD].lower():  # It is asked of every file, and this is quicker.
        return None
    head = _HEAD_LINES.match(text)
    return _COMMENT.search(text, 0, head.end()) if head else None


def sqlfluff_dialect(config: str) -> str | None:
    match = _SQLFLUFF.search(config)
    return _known(match[1]) if match else None


def _known(name: str) -> str | None:
    name = name.strip().lower()
    return name if name in DIALECTS else _OTHER_NAMES.get(name)
