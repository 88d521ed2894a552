"""The `FROM` clause: items, and the joins between them."""

from functools import lru_cache

from msgspec.structs import replace

from headwater.dialects.forms import Form
from headwater.model.names import Name
from headwater.model.problems import Reach
from headwater.model.queries import (
    Alias,
    ArrayJoin,
    ColumnSpec,
    Condition,
    DerivedTable,
    FileSource,
    FromItem,
    FunctionSource,
    Join,
    Joined,
    JoinKind,
    Row,
)
from headwater.syntax.cursor import Cursor
from headwater.syntax.expressions import values as expressions
from headwater.syntax.expressions.items import select_items
from headwater.syntax.queries import aliases, pivots, sources
from headwater.syntax.words import PLACEHOLDERS, is_name

_KINDS = {
    "SEMI": JoinKind.SEMI,
    "ANTI": JoinKind.SEMI,
    "FULL": JoinKind.FULL,
    "RIGHT": JoinKind.RIGHT,
    "LEFT": JoinKind.LEFT,
    "OUTER": JoinKind.LEFT,
}
_AFTER_CONDITION = aliases.JOIN_WORDS | {",", "ON", "PIVOT", "UNPIVOT"}


def from_clause(cursor: Cursor) -> FromItem | None:
    """Takes as much as is a list of `FROM` items."""
    is_dual = cursor.context.dialect.has_dual and cursor.word == "DUAL" and len(cursor) == 1
    if is_dual and cursor.words[cursor.at - 2] != "*" and "DUMMY" not in cursor.words:
        cursor.rest()
        return None
    return joined(cursor)


def joined(cursor: Cursor, first: FromItem | None = None) -> FromItem:
    source = first or _from_item(cursor)
    if cursor.at >= cursor.end:
        return source
    chain = _Chain(source)
    while cursor and chain.read_step(cursor):
        pass
    if not cursor and chain.unjoined:
        cursor.context.uses(Form.JOIN_WITHOUT_CONDITION, chain.unjoined[-1])
    return chain.source()


def _from_item(cursor: Cursor, is_lateral: bool = False) -> FromItem:
    word = cursor.word
    if word in ("", "ON", ",", "JOIN"):
        cursor.context.missing(cursor.at, "a table")
        return FileSource()
    if word == "{":  # ODBC's outer join.
        inside = cursor.group()
        inside.take("OJ")
        return _bracketed(inside, cursor)
    if word == "LATERAL":
        cursor.at += 1
        word, is_lateral = cursor.word, True
    if word == "(" and not cursor.opens_query():
        return pivots.reshaped(_bracketed(cursor.group(), cursor), cursor)
    start, source = cursor.at, sources.source(cursor, is_lateral)
    if cursor.words[start] == "(" and type(source) is DerivedTable and source.alias is None and not _is_wrapped(cursor):
        cursor.context.uses(Form.UNNAMED_SUBQUERY, cursor.at - 1)
    return pivots.reshaped(source, cursor) if cursor.at < cursor.end else source


def _is_wrapped(after: Cursor) -> bool:
    """Whether an alias may yet follow: past a bracket, or in text that could not be read."""
    return after.words[after.at] == ")" if not after else after.word not in _AFTER_CONDITION


def _bracketed(inside: Cursor, cursor: Cursor) -> FromItem:
    source = joined(inside)
    inside.finish()
    alias = sources.decorated_alias(cursor)
    if alias is None:
        return source
    return Joined(source, (), alias) if getattr(source, "alias", None) else sources.with_alias(source, alias)


class _Chain:
    """The items so far."""

    def __init__(self, first: FromItem) -> None:
        self.first = first
        self.joins: list[Join] = []
        self.awaiting: list[int] = []
        """The joins that an `ON` may still belong to."""
        self.unjoined: list[int] = []
        """The token `JOIN` of each that still lacks its condition."""

    def source(self) -> FromItem:
        return Joined(self.first, tuple(self.joins)) if self.joins else self.first

    def read_step(self, cursor: Cursor) -> bool:
        word = cursor.word
        if word == ",":
            cursor.at += 1
            self._read_comma(cursor)
        elif word == "LATERAL" and cursor.take("LATERAL", "VIEW"):
            self.joins.append(_lateral_view(cursor))
        elif length := aliases.join_length(cursor):
            self._read_join(cursor, length)
        elif word in ("ON", "USING", "MATCH_CONDITION") and self.awaiting:
            self._read_condition(cursor)
        elif word in pivots.RESHAPERS and aliases.starts_keyword(cursor):
            self.first, self.joins, self.awaiting = pivots.reshaped(self.source(), cursor), [], []
        elif cursor.skip_placeholders():
            self._read_hidden_join(cursor)
        else:
            return False
        return True

    def _read_hidden_join(self, cursor: Cursor) -> None:
        """An `ON` with no join shows that the placeholder before it held one."""
        test = cursor.find(("ON",))
        if self.awaiting or test == cursor.end or cursor.find(aliases.JOIN_WORDS, aliases.join_length) < test:
            return
        self.awaiting.append(len(self.joins))
        self.joins.append(Join(JoinKind.INNER, _from_item(cursor) if cursor.at < test else FileSource()))

    def _read_comma(self, cursor: Cursor) -> None:
        if cursor or not cursor.context.dialect.trailing_commas:
            self.awaiting = [len(self.joins)] if cursor.context.dialect.comma_takes_on else []
            self.joins.append(Join(JoinKind.COMMA, _from_item(cursor)))

    def _read_join(self, cursor: Cursor, length: int) -> None:
        start = cursor.at
        words = cursor.words[start : start + length]
        cursor.at += length
        if cursor.sees("BY", "(", "TYPE") and cursor.take("BY"):
            words = cursor.group().last.split("_")
            if "MARK" in words:
                cursor.context.gap(start, Reach.NAMES, "the column that a mark join adds is not followed")
        kind = _kind_of(tuple(words))
        if "ARRAY" in words:
            self.joins.append(
                Join(kind, ArrayJoin(select_items(cursor.until(aliases.JOIN_WORDS, aliases.join_length))))
            )
            return
        natural = cursor.context.name(start + words.index("NATURAL")) if "NATURAL" in words else None
        source = _from_item(cursor, is_lateral="APPLY" in words)
        if cursor.word in ("APPROX", "EXACT", "NEAREST") and cursor.seek("BY"):
            cursor.take_any(("DISTANCE", "SIMILARITY"))
            measure = _on(cursor)
            self.joins.append(
                Join(kind, source, replace(measure, value=Row((measure.value,), measure.start, measure.end)))
            )
            return
        is_complete = natural or "CROSS" in words or "APPLY" in words
        if not is_complete or (not self.awaiting and cursor.word in ("ON", "USING")):
            self.awaiting.append(len(self.joins))
            if is_complete:
                form = Form.NATURAL_JOIN_WITH_CONDITION if natural else Form.CROSS_JOIN_WITH_CONDITION
                cursor.context.uses(form, cursor.at)
            elif "POSITIONAL" not in words:
                self.unjoined.append(start + length - 1)
        self.joins.append(Join(kind, source, natural=natural))

    def _read_condition(self, cursor: Cursor) -> None:
        index = self.awaiting.pop()
        del self.unjoined[-1:]
        join, later = self.joins[index], tuple(self.joins[index + 1 :])
        if later:  # `a JOIN b JOIN c ON … ON …` nests without brackets.
            join = replace(join, source=Joined(join.source, later))
        match = expressions.condition(cursor.group()) if cursor.take("MATCH_CONDITION") else None
        if cursor.take("USING"):
            names = cursor.group() if cursor.word == "(" else cursor.until(aliases.JOIN_WORDS, aliases.join_length)
            join = replace(join, on=match, using=shared_names(names))
            if cursor.take("AS"):
                join = replace(join, using_alias=cursor.name())
        else:
            join = replace(join, on=expressions.both(match, _on(cursor) if cursor.take("ON") else None))
        self.joins[index:] = [join]


@lru_cache(maxsize=64)
def _kind_of(words: tuple[str, ...]) -> JoinKind:
    kind = next((kind for word, kind in _KINDS.items() if word in words), JoinKind.INNER)
    return JoinKind.RIGHT if kind is JoinKind.SEMI and "RIGHT" in words else kind


def shared_names(names: Cursor) -> tuple[Name, ...]:
    """The names after `USING`. Snowflake ignores any qualifier."""
    entries = (entry for entry in names.split() if len(entry) > 1 or not entry.skip_placeholders())
    return tuple(entry.dotted()[-1] if entry.peek() == "." else entry.name() for entry in entries)


def _ends_condition(at: Cursor) -> bool:
    return at.word in (",", "ON") or aliases.starts_keyword(at)


def _on(cursor: Cursor) -> Condition:
    return expressions.condition(cursor.until(_AFTER_CONDITION, _ends_condition))


def _lateral_view(cursor: Cursor) -> Join:
    kind = JoinKind.LEFT if cursor.take("OUTER") else JoinKind.INNER
    start = cursor.at
    function = cursor.table_name()
    cursor.group()
    arguments = expressions.call_arguments(cursor.between(start, cursor.at))
    cursor.context.functions.append(function)

    def has_name() -> bool:
        return is_name(cursor.word) and cursor.word not in PLACEHOLDERS and not aliases.starts_keyword(cursor)

    name = cursor.name() if has_name() else None
    columns = []
    cursor.take("AS")
    while has_name():
        columns.append(ColumnSpec(cursor.name()))
        if cursor.peek(2) in (".", "(") or not cursor.take(","):
            break
    return Join(kind, FunctionSource(function, arguments, Alias(name, tuple(columns))))
