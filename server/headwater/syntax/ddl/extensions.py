"""`CREATE DOMAIN`, `OPERATOR`, `CAST`, `EXTENSION` and `AGGREGATE`, which change what types allow."""

import re
from collections.abc import Sequence

from headwater.base.patterns import lazy_pattern
from headwater.model.extensions import CAST
from headwater.model.statements import Block, Create, Extend, Kind, Routine, Structure
from headwater.syntax.cursor import Cursor
from headwater.syntax.ddl.heads import Head
from headwater.syntax.ddl.types import read_type
from headwater.syntax.draft import Draft
from headwater.syntax.words import is_identifier

_ADDS_CASTS = lazy_pattern(r"""^"?(?:orafce|ivorysql|mysqlcompat|babelfish|\w*implicit_cast)""", re.IGNORECASE)
"""The extensions that make one database act like another."""


def read_domain(cursor: Cursor, draft: Draft, head: Head) -> Sequence[Block]:
    name = cursor.object_name()
    cursor.take("AS")
    draft.effect = Extend(name.text, base=read_type(cursor, name.last).type)
    return [draft.finish()]


def read_cast(cursor: Cursor, draft: Draft, head: Head) -> Sequence[Block]:
    if cursor.word != "(":
        return []
    inside = cursor.group()
    source = inside.until(("AS",)).text
    inside.take("AS")
    draft.effect = Extend(source, CAST, inside.text)
    return [draft.finish()]


def read_operator(cursor: Cursor, draft: Draft, head: Head) -> Sequence[Block]:
    if cursor.word in ("CLASS", "FAMILY") and is_identifier(cursor.peek()):
        return []
    operator = "".join(cursor.until(("(",)).text.rpartition(".")[2].split())
    options = {entry.advance(): entry for entry in cursor.group().take_entries()} if cursor else {}
    left, right = (options[side].text.lstrip("= ") if side in options else "" for side in ("LEFTARG", "RIGHTARG"))
    draft.effect = Extend(left, operator, right)
    return [draft.finish()]


def read_extension(cursor: Cursor, draft: Draft, head: Head) -> Sequence[Block]:
    if not _ADDS_CASTS.search(cursor.text):
        return []
    draft.effect = Extend("", CAST)
    return [draft.finish()]


def read_aggregate(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    """It is a function of which only the name is known."""
    draft.effect = Create(cursor.object_name(), Kind.FUNCTION)
    signature = "".join(cursor.group().text.lower().split()) if cursor.word == "(" else ""
    return [Routine((), draft.finish(Structure(is_open=True)), signature=f"({signature})")]
