"""The tags, classifications and masks that DDL puts on columns."""

from collections.abc import Iterable, Sequence

from headwater.base.patterns import lazy_pattern
from headwater.model.names import TableName
from headwater.model.queries import ColumnTag
from headwater.model.statements import Block, ColumnComment, Structure
from headwater.syntax.cursor import Cursor
from headwater.syntax.draft import Draft
from headwater.syntax.words import STRING, is_identifier

Tags = tuple[ColumnTag, ...]

TAG_WORDS = frozenset({"MASK", "MASKED", "MASKING", "TAG", "TAGS"})
_MASK = "masking_policy"
_CLASSIFICATION = {"LABEL": "sensitivity", "INFORMATION_TYPE": "information_type"}
_PROPERTIES = {"SYS_SENSITIVITY_LABEL_NAME": "sensitivity", "SYS_INFORMATION_TYPE_NAME": "information_type"}
_LISTS = {"POLICY_TAGS": "policy_tag", "DATA_POLICIES": "data_policy", "DATA_GOVERNANCE_TAGS": ""}
"""BigQuery's options. The entries of the last are pairs, which name their own tags."""
_POLICY_NAME = lazy_pattern(r"""['"]name['"]\s*:\s*['"]([^'"]*)""")


def read_tags(cursor: Cursor, origin: str = "", *, removes: bool = False) -> Tags:
    """Reads a clause that starts with one of `TAG_WORDS`."""
    word = cursor.advance()
    if word in ("TAG", "TAGS"):
        entries = cursor.group().take_entries() if cursor.word == "(" else [cursor] if origin else []
        return tuple(tag for entry in entries for tag in read_pair(entry, origin or "WITH TAG", removes=removes))
    if word == "MASKING" and not cursor.take("POLICY"):
        return ()
    origin = "MASKING POLICY" if word == "MASKING" else "MASKED WITH" if word == "MASKED" else "MASK"
    if removes:
        return (ColumnTag(_MASK),)
    if word == "MASKED" and cursor.take("WITH") and cursor.word == "(":
        cursor = cursor.group()
        cursor.seek("FUNCTION", "=")
    if not (is_identifier(cursor.word) or cursor.word == STRING):
        return ()
    start, policy = cursor.start, _name(cursor)
    return _set(_MASK, _MASK, policy, origin, (start, cursor.previous_stop))


def read_tag_change(cursor: Cursor) -> Tags:
    """Reads what follows a column's name in `ALTER`, if that sets or removes tags."""
    if cursor.peek() not in TAG_WORDS or not (verb := cursor.take_any(("SET", "ADD", "UNSET", "DROP"))):
        return ()
    return read_tags(cursor, f"ALTER … SET {cursor.word}", removes=verb in ("UNSET", "DROP"))


def read_pair(cursor: Cursor, origin: str, *, removes: bool) -> Tags:
    """`name`, or `name = value`. Statements may qualify one tag differently, so its key is its last part."""
    if not cursor:
        return ()
    start, name = cursor.start, _name(cursor).lower()
    key = name.rpartition(".")[2]
    if removes:
        return (ColumnTag(key),)
    value = _name(cursor) if cursor.take("=") and cursor else ""
    return _set(key, name, value, origin, (start, cursor.previous_stop))


def at_pair(cursor: Cursor) -> bool:
    """Whether an entry goes on with a list of tags, rather than naming the next column."""
    ahead = cursor.copy()
    if is_identifier(ahead.word):
        ahead.dotted()
    return ahead.at > cursor.at and ahead.word in ("", "=")


def option_tags(options: Cursor) -> Tags:
    """Those in the inside of BigQuery's `OPTIONS (…)`."""
    tags: list[ColumnTag] = []
    while option := options.seek_any(_LISTS):
        tags += [ColumnTag(option)] if options.advance() == "=" else []  # `+=` keeps the earlier ones.
        options.take("=")
        for entry in options.group().take_entries() if options.word == "[" else ():
            span, name = entry.span, _LISTS[option]
            if entry.word == "(":
                entry = entry.group()
                name = (entry.string() or "").rpartition("/")[2].lower()
                entry.take(",")
            value = entry.string() or ""
            value = named[1] if (named := _POLICY_NAME.search(value)) else value
            tags += _set(option, name, value, name.replace("_", " ") if _LISTS[option] else "governance tag", span)[1:]
    return tuple(tags)


def property_tags(name: str, value: Cursor | None) -> Tags:
    """What an extended property of SQL Server says. One that is dropped has no value."""
    if not (key := _PROPERTIES.get(name)):
        return ()
    if value is None:
        return (ColumnTag(key),)
    return _set(key, key, value.copy().string() or "", "extended property", value.span)


def read_set_tag(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    """`SET TAG ON COLUMN t.c name = value`, and `UNSET`."""
    removes = cursor.advance() == "UNSET"
    if not cursor.take("TAG", "ON", "COLUMN"):
        return []
    column = cursor.object_name()
    return _tagging(draft, [column], read_pair(cursor, "SET TAG", removes=removes))


def read_classification(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    """`ADD SENSITIVITY CLASSIFICATION`, which replaces the one before, and `DROP`."""
    cursor.advance()
    if not (cursor.take("SENSITIVITY", "CLASSIFICATION") and cursor.take_any(("TO", "FROM"))):
        return []
    columns = [entry.object_name() for entry in cursor.until(("WITH",)).take_entries()]
    tags, origin = [ColumnTag(key) for key in _CLASSIFICATION.values()], "SENSITIVITY CLASSIFICATION"
    if cursor.take("WITH"):
        options = cursor.group()
        for entry in options.copy().take_entries():
            span = entry.span
            if (key := _CLASSIFICATION.get(entry.advance())) and entry.take("="):
                tags += _set(key, key, entry.string() or "", origin, span)[1:]
        if not any(tag.text for tag in tags):  # It gives only a rank, or ids.
            tags += _set("sensitivity", "sensitivity", "", origin, options.span)[1:]
    return _tagging(draft, columns, tuple(tags))


def read_security_label(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    """A column has one label for each provider."""
    cursor.take("SECURITY", "LABEL")
    key = f"label {cursor.name().text.lower() if cursor.take('FOR') else ''}"
    if not cursor.take("ON", "COLUMN"):
        return []
    column = cursor.object_name()
    cursor.take("IS")
    span, label = cursor.span, cursor.string()
    tags = _set(key, "security_label", label, "SECURITY LABEL", span) if label else (ColumnTag(key),)
    return _tagging(draft, [column], tags)


def _name(cursor: Cursor) -> str:
    if cursor.word == STRING:
        return cursor.string() or ""
    if is_identifier(cursor.word):
        return ".".join(part.text for part in cursor.dotted())
    text = cursor.token.text
    cursor.skip()
    return text


def _set(key: str, name: str, value: str, origin: str, span: tuple[int, int]) -> Tags:
    """The removal of the old value, and then the new one."""
    text = ColumnTag.spelt(name, value)
    return (ColumnTag(key), ColumnTag(key, text, origin, *span)) if text else (ColumnTag(key),)


def _tagging(draft: Draft, columns: Iterable[TableName], tags: Tags) -> Sequence[Block]:
    named = (column for column in columns if len(column.parts) > 1)
    comments = tuple(ColumnComment(draft.reads(TableName(each.parts[:-1])), each.last, "", tags=tags) for each in named)
    return [draft.finish(Structure(comments=comments))] if comments else []
