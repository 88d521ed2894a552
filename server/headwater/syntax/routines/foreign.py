"""The bodies of routines that are written in other languages."""

import re
from collections.abc import Iterator

from headwater.base.patterns import lazy_pattern
from headwater.dialects.reserved import word_set
from headwater.model.names import TableName
from headwater.model.statements import Block, PossibleGain, Statement
from headwater.syntax import faults
from headwater.syntax.cursor import Cursor
from headwater.syntax.ddl import evolution
from headwater.syntax.dynamic.javascript import statements_in_javascript
from headwater.syntax.lexer import Token
from headwater.syntax.script import ParseState
from headwater.syntax.unquoting import unquoted
from headwater.syntax.words import is_identifier

_JAVASCRIPT = word_set("JAVASCRIPT JS PLV8")
_WRITES_TABLE = lazy_pattern(
    r"\b(?:(?:INSERT|MERGE|COPY)\s++(?:INTO|OVERWRITE)|UPDATE\s++\S++\s++SET|DELETE\s++FROM|save_?as_?table"
    r"|CREATE\s++(?:OR\s++REPLACE\s++)?(?:TABLE|VIEW))\b",
    re.IGNORECASE,
)
_RESHAPES_TABLE = lazy_pattern(r"\b(?:REPLACE|ALTER)\s++TABLE\s++(?P<name>[^\s(;`']++)", re.IGNORECASE)


def read_foreign_body(script: ParseState, body: Token, language: str) -> list[Block]:
    """The SQL in JavaScript's strings, and a warning for any other code that seems to write a table."""
    inside = unquoted(script, [body]).context
    is_readable = language in _JAVASCRIPT
    blocks, pieces = statements_in_javascript(inside.script, inside.start, inside.stop) if is_readable else ([], [])
    for write in _WRITES_TABLE.finditer(inside.text, inside.start, inside.stop):
        if not any(piece.start <= write.start() < piece.end for piece in pieces):
            problem = faults.unanalysed_statement(*write.span(), f"it is run by code in {language.lower()}")
            blocks.append(Statement(body.start, body.end, problems=(problem,)))
            break
    return [*blocks, *_reshaped(script, body, language)]


def _reshaped(script: ParseState, body: Token, language: str) -> Iterator[Statement]:
    """The tables that it seems to remake or to alter may have any columns afterwards."""
    gain = PossibleGain(f"code in {language.lower()} remakes or alters it")
    for found in _RESHAPES_TABLE.finditer(script.text, body.start, body.end):
        name = Cursor.over(script, *found.span("name"))
        if is_identifier(name.word):
            yield evolution.change(name, TableName(tuple(name.dotted())), gain)
