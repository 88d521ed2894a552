"""Keys, checks and indexes: what names a table's columns without moving data."""

from headwater.dialects.reserved import word_set
from headwater.model.names import TableName
from headwater.model.queries import ColumnRef, Expression
from headwater.model.statements import ColumnUse
from headwater.syntax.cursor import Cursor
from headwater.syntax.draft import Draft
from headwater.syntax.faults import has_template
from headwater.syntax.words import NUMBER, is_identifier, is_sign

_KEY_SUFFIXES = word_set("ASC DESC COLLATE NULLS WITH WITHOUT")
_NOT_KEYS = word_set("AUTO HASH KEY LIST NONE RANDOM RANGE REFERENCE ROUNDROBIN SYSTEM")
_SECOND_WORDS = {
    **dict.fromkeys(("CHECK", "EXCLUDE", "REF"), ("(", "USING", "NOT")),
    **dict.fromkeys(("PRIMARY", "FOREIGN"), ("KEY",)),
    **dict.fromkeys(("PERIOD", "SCOPE", "WATERMARK"), ("FOR",)),
    "SUPPLEMENTAL": ("LOG",),
    "NOT": ("NULL",),
}
_PURPOSES = {"PRIMARY": "primary key", "UNIQUE": "unique key", "FOREIGN": "foreign key", "EXCLUDE": "constraint"}


def at_constraint(cursor: Cursor) -> bool:
    """Whether an entry of a table's definition is a constraint or an index, and not a column."""
    word = cursor.word
    if word in ("CONSTRAINT", "UNIQUE") or word in cursor.context.dialect.index_words:
        return True
    return word in _SECOND_WORDS and cursor.peek() in _SECOND_WORDS[word]


def read_constraint(cursor: Cursor, draft: Draft) -> list[ColumnUse]:
    if cursor.take("CONSTRAINT"):
        cursor.take("IF", "NOT", "EXISTS")
        if cursor.word not in (*_PURPOSES, "CHECK"):
            cursor.advance()
    word = cursor.advance()
    if word == "DEFAULT":
        return [ColumnUse("default", (ColumnRef((cursor.name(),)),))] if cursor.seek("FOR") else []
    if word in ("CHECK", "EXPECT"):
        cursor.take("NOT", "FOR", "REPLICATION")
        return use_of("check", cursor.group() if cursor.word == "(" else cursor, draft)
    if word not in _PURPOSES and word not in cursor.script.dialect.index_words and word != "PERIOD":
        return []
    before = cursor.until(("(",))
    if not cursor or word == "PROJECTION" or any(token.word == "TYPE" for token in before.remaining()[1:]):
        return []
    purpose = _PURPOSES.get(word, "period" if word == "PERIOD" else "index")
    return [ColumnUse(purpose, read_keys(cursor.group(), draft)), *read_index_options(cursor, draft, purpose)]


def read_index_options(cursor: Cursor, draft: Draft, purpose: str, table: TableName | None = None) -> list[ColumnUse]:
    """Reads what may follow a list of keys."""
    uses = []
    while cursor:
        if cursor.take_any(("INCLUDE", "STORING")) and cursor.word == "(":
            uses.append(ColumnUse(purpose, read_keys(cursor.group(), draft), table))
        elif cursor.take("WHERE"):
            uses += use_of(purpose, cursor.until(("WITH", "ON", "DEFERRABLE", "TABLESPACE")), draft, table)
        elif cursor.take("REFERENCES"):
            uses += read_reference(cursor, draft)
        else:
            cursor.skip()
    return uses


def read_reference(cursor: Cursor, draft: Draft) -> list[ColumnUse]:
    """Reads what follows `REFERENCES`."""
    table = draft.reads(cursor.object_name())
    return [ColumnUse("foreign key", read_keys(cursor.group(), draft) if cursor.word == "(" else (), table)]


def use_of(purpose: str, expression: Cursor, draft: Draft, table: TableName | None = None) -> list[ColumnUse]:
    item = draft.optional_item(expression)
    return [ColumnUse(purpose, (item.value,), table)] if item else []


def read_keys(keys: Cursor, draft: Draft) -> tuple[Expression, ...]:
    return tuple(value for entry in keys.take_entries() if (value := _read_key(entry, draft)))


def _read_key(entry: Cursor, draft: Draft) -> Expression | None:
    if entry.word == "PERIOD" and is_identifier(entry.peek()) and entry.peek() not in _KEY_SUFFIXES:
        entry.advance()
    has_prefix_length = (entry.peek(), entry.peek(2), entry.peek(3)) == ("(", NUMBER, ")")
    if is_identifier(entry.word) and entry.word != "CASE" and (not is_sign(entry.peek()) or has_prefix_length):
        return ColumnRef((entry.name(),))
    expression = entry.until(_KEY_SUFFIXES)
    closer = max((at for at in range(expression.at, expression.end) if entry.words[at] == ")"), default=expression.end)
    if closer + 1 < expression.end and is_identifier(entry.words[closer + 1]) and expression.last != "END":
        expression.end = closer + 1  # An operator class follows.
    item = draft.optional_item(expression)
    return item.value if item else None


def at_lone_name(entry: Cursor) -> bool:
    """Whether all that is left is a name that was written out."""
    return is_identifier(entry.word) and not entry.peek() and not has_template(entry.text)


def key_uses(purpose: str, keys: Cursor) -> list[ColumnUse]:
    """The uses in a list of keys. An entry is surely a column where it is only a name, or one function of a name."""
    columns, others = [], []
    for entry in keys.take_entries():
        inner = entry.copy()
        if inner.peek() == "(" and inner.advance() not in _NOT_KEYS:
            inner = inner.group()
        if at_lone_name(inner) and inner.word not in _NOT_KEYS:
            columns.append(ColumnRef((inner.name(),)))
        else:
            others.append(loose_use(purpose, entry))
    return [ColumnUse(purpose, tuple(columns)), *others] if columns else others


def loose_use(purpose: str, cursor: Cursor, table: TableName | None = None) -> ColumnUse:
    """Takes each name that is no function for a column, in a clause whose grammar is the database's own."""
    values = []
    while cursor:
        if is_identifier(cursor.word) and cursor.peek() not in ("(", ".", "=") and cursor.previous != ".":
            values.append(ColumnRef((cursor.name(),)))
        else:
            cursor.advance()
    return ColumnUse(purpose, tuple(values), table, is_lenient=True)
