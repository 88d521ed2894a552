"""A list of columns that names can be looked up in: the result of a query, or a stored relation."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import repeat
from operator import attrgetter

from msgspec import Struct, field

from headwater.binder.columns import NOTHING, Value
from headwater.model.edges import STAR
from headwater.model.names import Name
from headwater.model.shapes import NO_CAVEATS, Caveats

_WILDCARDS = "\0"
_IS_WILDCARD = attrgetter("is_wildcard")


class Table(Struct, eq=False, gc=False):
    columns: Sequence[Value]
    rows: Value = field(default_factory=lambda: NOTHING)
    """What decides which rows it has."""
    caveats: Caveats = NO_CAVEATS
    elements: Sequence[Value] = ()
    """Values of unknown type, whose fields would be columns if they were structs."""
    ignores_case: bool = False
    merged: Sequence[Value] = ()
    """Those of its columns that `USING` or `NATURAL` made of two."""
    logical_tables: Sequence[str] = ()
    """Those of a semantic view."""
    user_types: Set[str] = frozenset()
    """The keys of the types that were looked for to give its columns theirs."""
    by_key: dict[str, tuple[Value, ...]] | None = None
    """Made by `keyed` when a name is first looked up."""

    def find(self, name: Name) -> tuple[Value, ...]:
        """The columns that are known to have this name."""
        found = (self.by_key or self.keyed()).get(name.key, ())
        return found if found or not self.ignores_case else self._find_in_any_case(name.text.lower())

    def _find_in_any_case(self, lowered: str) -> tuple[Value, ...]:
        return tuple([each for each in self.columns if each.name.lower() == lowered and not each.is_wildcard])

    def wildcards_for(self, name: Name) -> list[Value]:
        return [column for column in self.wildcards if name.key not in column.excluded]

    @property
    def wildcards(self) -> Sequence[Value]:
        return (self.by_key or self.keyed()).get(_WILDCARDS, ())

    @property
    def width(self) -> int | None:
        """How many columns `*` gives, where that is sure."""
        return None if self.caveats.doubt else self.defined_width

    @property
    def defined_width(self) -> int | None:
        """The width, if the definitions are the ones meant."""
        if self.elements or self.caveats.is_open or self.caveats.is_uneven:
            return None
        width = 0
        for column in self.columns:
            if column.is_wildcard:
                return None
            width += not column.is_hidden
        return width

    def with_columns(self, columns: Sequence[Value]) -> Table:
        return Table(columns, self.rows, self.caveats, self.elements, self.ignores_case)

    def keyed(self) -> dict[str, tuple[Value, ...]]:
        by_key: dict[str, tuple[Value, ...]] = {}
        for column in self.columns:
            by_key[_WILDCARDS if column.is_wildcard else column.key] = (column,)
        if len(by_key) < len(self.columns):
            namesakes: dict[str, list[Value]] = {key: [] for key in by_key}
            for column in self.columns:
                namesakes[_WILDCARDS if column.is_wildcard else column.key].append(column)
            by_key = {key: tuple(columns) for key, columns in namesakes.items()}
        self.by_key = by_key
        return by_key


def unknown_table() -> Table:
    """Columns of which nothing is known, not even where they come from."""
    return Table([Value(STAR, STAR, is_wildcard=True)])


def has_wildcard(columns: Iterable[Value]) -> bool:
    return any(map(_IS_WILDCARD, columns))


def aligned(left: Sequence[Value], right: Sequence[Value]) -> Iterable[tuple[int, Value, bool]]:
    """Matches by position: an index in `left`, a column of `right`, and whether that is their place for sure.

    A wildcard has no known width. Positions hold before the first and after the last, and the rest is pooled.
    """
    if has_wildcard(left) or has_wildcard(right):
        return _aligned_around_wildcards(left, right)
    return zip(range(len(left)), right, repeat(True))


def _aligned_around_wildcards(left: Sequence[Value], right: Sequence[Value]) -> Iterator[tuple[int, Value, bool]]:
    left_stars = [index for index, column in enumerate(left) if column.is_wildcard]
    right_stars = [index for index, column in enumerate(right) if column.is_wildcard]
    if left_stars == right_stars and len(left) == len(right):
        yield from ((index, column, True) for index, column in enumerate(right))
        return
    head = min(left_stars[0] if left_stars else len(left), right_stars[0] if right_stars else len(right))
    tail = min(
        len(left) - (left_stars[-1] + 1 if left_stars else head),
        len(right) - (right_stars[-1] + 1 if right_stars else head),
    )
    yield from ((index, right[index], True) for index in range(head))
    yield from ((len(left) - back, right[-back], True) for back in range(tail, 0, -1))
    middle = right[head : len(right) - tail]
    for index in range(head, len(left) - tail):
        namesakes = [column for column in middle if column.key == left[index].key]
        takes_all = left[index].is_wildcard
        candidates = middle if takes_all else namesakes or [column for column in middle if column.is_wildcard]
        yield from ((index, column, column.is_wildcard) for column in candidates)
