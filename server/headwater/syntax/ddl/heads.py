"""The words of a `CREATE` up to the name of what it makes."""

from msgspec import Struct

from headwater.dialects.reserved import word_set
from headwater.model.names import TableName
from headwater.model.statements import Create, Kind
from headwater.syntax.cursor import Cursor
from headwater.syntax.words import VARIABLE, is_identifier

_MODIFIERS = word_set(
    "AGGREGATE ALTER BITMAP BLOCKCHAIN CLUSTERED COLUMN COLUMNSTORE CONSTRAINT DIMENSION DUPLICATED DYNAMIC "
    "EDITIONABLE EDITIONING EXTERNAL FACT FORCE FOREIGN FULLTEXT GLOBAL HYBRID ICEBERG IGNORE IMMUTABLE INCREMENTAL "
    "INTERACTIVE JSON LIVE LOCAL MANAGED MATERIALIZED MULTISET MULTIVALUE NO NOFORCE NONCLUSTERED NONEDITIONABLE OR "
    "PRIMARY PRIVATE PUBLIC RECURSIVE REFERENCE REFRESH REPLACE ROWSTORE SEARCH SECURE SET SHARDED SNAPSHOT SPATIAL "
    "SEMANTIC STREAMING TEMP TEMPORARY TRANSACTIONAL TRANSIENT UNIQUE UNLOGGED VECTOR VIRTUAL VOLATILE WINDOW XML"
)
_TEMPORARY = word_set("TEMP TEMPORARY VOLATILE")
KINDS = {
    "TABLE": Kind.TABLE,
    "DICTIONARY": Kind.TABLE,
    "VIEW": Kind.VIEW,
    "STREAM": Kind.VIEW,
    "SYNONYM": Kind.VIEW,
    "TYPE": Kind.TYPE,
    "FUNCTION": Kind.FUNCTION,
    "MACRO": Kind.FUNCTION,
    "PROC": Kind.PROCEDURE,
    "PROCEDURE": Kind.PROCEDURE,
    "TRIGGER": Kind.TRIGGER,
}
ROUTINE_KINDS = (Kind.FUNCTION, Kind.PROCEDURE, Kind.TRIGGER)


class Head(Struct):
    noun: str
    """What is made, such as `TABLE` or `INDEX`."""
    modifiers: set[str]
    """Also the verb."""
    if_not_exists: bool

    def creates(self, name: TableName, comment: str = "") -> Create:
        kind = KINDS[self.noun]
        if kind is Kind.VIEW and "MATERIALIZED" in self.modifiers:
            kind = Kind.MATERIALIZED_VIEW
        # Every session sees the definition of a global temporary table.
        is_temporary = not (_TEMPORARY.isdisjoint(self.modifiers) or "GLOBAL" in self.modifiers)
        replaces = not self.modifiers.isdisjoint(("REPLACE", "ALTER"))
        return Create(name, kind, is_temporary or is_private(name), self.if_not_exists, comment, replaces=replaces)


def is_private(name: TableName) -> bool:
    """Whether the name itself makes a table temporary."""
    last = name.last.text
    is_marked = last.startswith(("#", "@")) and not last.startswith("##")
    return is_marked or (len(name.parts) == 2 and name.parts[0].key in ("pg_temp", "_session"))


def read_head(cursor: Cursor) -> Head:
    """Passes the verb and all else before the name."""
    modifiers = {cursor.advance()}
    while (word := cursor.word) in _MODIFIERS or word in ("ALGORITHM", "DEFINER", "SQL"):
        cursor.at += 1
        modifiers.add(word)
        if cursor.take("=") or (word == "SQL" and cursor.take("SECURITY")):
            _skip_value(cursor)
    noun = cursor.advance()
    if noun == "TABLE" and cursor.word == "FUNCTION" and is_identifier(cursor.peek()) and cursor.peek() != "AS":
        noun = cursor.advance()
        modifiers.add("TABLE")
    if noun in ("PACKAGE", "TYPE") and cursor.take("BODY"):
        modifiers.add(noun)
        noun = "PACKAGE"
    if noun == "CORTEX" and cursor.take("SEARCH", "SERVICE"):  # An index over a query.
        noun = "VIEW"
    if noun == "VIEW" and cursor.take("LOG", "ON"):
        noun = "LOG"
    return Head(noun, modifiers, cursor.take("IF", "NOT", "EXISTS"))


def _skip_value(cursor: Cursor) -> None:
    """Passes a word or an account, such as `app`@`%`."""
    cursor.advance()
    while cursor.touches:
        cursor.skip()
    if cursor.word == "@" or cursor.word == VARIABLE:
        _skip_value(cursor)
