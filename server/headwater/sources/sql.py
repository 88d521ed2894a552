"""Plain SQL files."""

import re

from msgspec.structs import replace

from headwater.sources.reading import Content, Unread, read_file
from headwater.sources.source import Document, Source

SQL_ENDINGS = (".sql", ".hql", ".ddl", ".psql", ".pgsql", ".tsql", ".prc", ".pks", ".pkb")

_HEAD_BYTES = 64 * 1024
_START = re.compile(
    r"""(?: \s | --[^\r\n]*+ | /\*.*?\*/
          | (?:(?:rem|remark|prompt|set|spool|whenever|define|alter[ ]session)(?=[ \r\n])|/(?!\*))[^\r\n]*+
          |(?!))*+
        (?: (?:create|alter|drop)[ \r\n]\s*+
            (?:(?:or|replace|no|force|(?:non)?edition\w++|global|private|temporary|public|unique|materialized)\s++)*
            (?:table|view|trigger|function|procedure|package|type|sequence|synonym|index)\s
          | (?:insert|merge)[ ]++into\s | comment[ ]++on[ ]++(?:table|column)\s
        )""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
"""Comments and commands of SQL*Plus, then the first words of a statement."""


class PlainSql(Source):
    endings = SQL_ENDINGS


class OracleSql(Source):
    """Other programs use these endings too, so a file counts only if it starts as SQL does."""

    endings = (
        *(".tab", ".tbl", ".vw", ".mvw", ".seq", ".syn", ".trg", ".fnc", ".fun"),
        *(".pck", ".pkg", ".pkh", ".spc", ".bdy", ".pls", ".plb", ".plsql", ".typ", ".tps", ".tpb"),
    )

    def read(self, path: str, encoding: str | None) -> Content | Unread:
        head = read_file(path, encoding, _HEAD_BYTES, may_cut=True)
        if isinstance(head, Content) and not _START.match(head.text):
            return Content()
        return read_file(path, encoding)

    def settled(self, document: Document) -> Document:
        return replace(document, is_dormant=not (document.content.warning or _START.match(document.content.text)))
