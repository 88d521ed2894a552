"""The aliases of `FROM` items, and lists of columns."""

from headwater.dialects.reserved import word_set
from headwater.model.queries import Alias, ColumnSpec
from headwater.syntax.cursor import Cursor
from headwater.syntax.words import NUMBER, PLACEHOLDERS, STRING, is_name, is_word

_JOIN_STARTS = word_set("ANTI ARRAY ASOF CROSS DIRECTED FULL INNER LEFT NATURAL OUTER POSITIONAL RIGHT SEMI")
_JOIN_MODIFIERS = _JOIN_STARTS | word_set("ALL ANY HASH LOOKUP LOOP MERGE PASTE REMOTE")
_JOIN_ENDS = word_set("JOIN APPLY STRAIGHT_JOIN")
JOIN_WORDS = _JOIN_STARTS | word_set("ALL ANY GLOBAL JOIN LATERAL PASTE STRAIGHT_JOIN")
"""Each word that may start a join."""

_NEVER_ALIASES = word_set("CROSS FOR GROUP INNER LATERAL NATURAL ORDER SET TABLESAMPLE WITH") | PLACEHOLDERS
_KEYWORDS_BEFORE = {
    **dict.fromkeys(("AT", "BEFORE", "CHANGES", "MATCH_CONDITION", "MATCH_RECOGNIZE"), word_set("(")),
    **dict.fromkeys(("PIVOT", "UNPIVOT"), word_set("( EXCLUDE INCLUDE XML")),
    **dict.fromkeys(("USE", "FORCE", "IGNORE"), word_set("INDEX KEY")),
    **dict.fromkeys(("PARTITION", "SUBPARTITION"), word_set("( BY FOR")),
    **dict.fromkeys(("TIMESTAMP", "VERSION"), word_set("AS")),
    "AS": word_set("OF"),
    **dict.fromkeys(("APPROX", "EXACT"), word_set("NEAREST")),
    "NEAREST": frozenset({"BY", NUMBER}),
    "INDEXED": word_set("BY"),
    "SAMPLE": frozenset({"(", "BERNOULLI", "BLOCK", "ROW", "SYSTEM", NUMBER}),
    "VERSIONS": word_set("BETWEEN PERIOD"),
}
"""Words that are no alias before one of these."""
_AFTER_TYPE = frozenset({*word_set("AS COMMENT DEFAULT EXISTS FOR FORMAT NOT NULL OPTIONS PATH"), STRING})


def join_length(cursor: Cursor) -> int:
    """How many words start a join here."""
    word = cursor.word
    if word in ("JOIN", "STRAIGHT_JOIN"):
        return 1
    if word == "LATERAL":
        return 2 if cursor.peek() == "VIEW" else 0
    if word not in _JOIN_STARTS and word not in cursor.context.dialect.extra_join_words:
        return 0
    length = 1
    while cursor.peek(length) in _JOIN_MODIFIERS:
        length += 1
    return length + 1 if cursor.peek(length) in _JOIN_ENDS else 0


def starts_keyword(cursor: Cursor) -> bool:
    word = cursor.word
    if word in _KEYWORDS_BEFORE:
        return cursor.peek() in _KEYWORDS_BEFORE[word]
    return word in JOIN_WORDS and join_length(cursor) > 0


def alias(cursor: Cursor) -> Alias | None:
    """Takes `AS name (columns)`, of which any part may be missing."""
    if cursor.at >= cursor.end or starts_keyword(cursor):
        return None
    has_as = cursor.take("AS")
    word = cursor.word
    if word == "(" and (has_as or not cursor.opens_query()):
        return Alias(None, column_specs(cursor.group()))
    if has_as:
        if not is_word(word) and word != STRING:
            cursor.context.missing(cursor.at, "a name")
            return None
    elif not is_name(word) or word in _NEVER_ALIASES:
        return None
    name = cursor.name()
    has_columns = cursor.word == "(" and not is_table_hint(cursor)
    return Alias(name, column_specs(cursor.group()) if has_columns else ())


def is_table_hint(cursor: Cursor) -> bool:
    """Whether the bracket holds a T-SQL hint without its `WITH`."""
    return cursor.peek() in ("NOLOCK", "HOLDLOCK", "NOEXPAND", "READUNCOMMITTED", "TABLOCK", "TABLOCKX", "UPDLOCK")


def column_specs(cursor: Cursor) -> tuple[ColumnSpec, ...]:
    """Names with optional types. The columns of a `NESTED PATH` stand in its place."""
    specs: list[ColumnSpec] = []
    for entry in cursor.split():
        if entry.word == "NESTED" and (columns := entry.find(("COLUMNS",))) < entry.end:
            entry.at = columns + 1
            specs += column_specs(entry.group())
        elif len(entry) > 1 or not entry.skip_placeholders():
            specs.append(ColumnSpec(entry.name(), entry.until(_AFTER_TYPE).text))
    return tuple(specs)
