"""A list of columns that names can be looked up in: the result of a query, or a stored relation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set

from headwater.binder.columns import NOTHING, Value, visible
from headwater.model.edges import STAR
from headwater.model.names import Name
from headwater.model.shapes import NO_CAVEATS, Caveats


class Table:
    __slots__ = (
        "_by_key", "caveats", "columns", "elements", "ignores_case", "logical_tables", "merged", "rows", "user_types",
    )  # fmt: skip

    def __init__(
        self,
        columns: Sequence[Value],
        rows: Value = NOTHING,
        caveats: Caveats = NO_CAVEATS,
        elements: Sequence[Value] = (),
        ignores_case: bool = False,
    ) -> None:
        self.columns = columns
        self.rows = rows
        """What decides which rows it has."""
        self.caveats = caveats
        self.elements = elements
        """Values of unknown type, whose fields would be columns if they were structs."""
        self.ignores_case = ignores_case
        self.merged: Sequence[Value] = ()
        """Those of its columns that `USING` or `NATURAL` made of two."""
        self.logical_tables: Sequence[str] = ()
        """Those of a semantic view."""
        self.user_types: Set[str] = _NO_KEYS
        """The keys of the types that were looked for to give its columns theirs."""
        self._by_key: dict[str, tuple[Value, ...]] | None = None

    def find(self, name: Name) -> tuple[Value, ...]:
        """The columns that are known to have this name."""
        found = (self._by_key or self._keyed()).get(name.key)
        if found is None and self.ignores_case:
            lowered = name.text.lower()
            return tuple([each for each in self.columns if each.name.lower() == lowered and not each.is_wildcard])
        return found or ()

    def wildcards_for(self, name: Name) -> list[Value]:
        return [column for column in self.wildcards if name.key not in column.excluded]

    @property
    def wildcards(self) -> Sequence[Value]:
        return (self._by_key or self._keyed()).get(_WILDCARDS, ())

    @property
    def width(self) -> int | None:
        """How many columns `*` gives, where that is sure."""
        return None if self.caveats.doubt else self.defined_width

    @property
    def defined_width(self) -> int | None:
        """The width, if the definitions are the ones meant."""
        caveats = self.caveats
        if self.wildcards or self.elements or caveats.is_open or caveats.is_uneven:
            return None
        return len(visible(self.columns))

    def with_columns(self, columns: Sequence[Value]) -> Table:
        return Table(columns, self.rows, self.caveats, self.elements, self.ignores_case)

    def _keyed(self) -> dict[str, tuple[Value, ...]]:
        by_key: dict[str, tuple[Value, ...]] = {
            _WILDCARDS if column.is_wildcard else column.key: (column,) for column in self.columns
        }
        if len(by_key) < len(self.columns):
            namesakes: dict[str, list[Value]] = {key: [] for key in by_key}
            for column in self.columns:
                namesakes[_WILDCARDS if column.is_wildcard else column.key].append(column)
            by_key = {key: tuple(columns) for key, columns in namesakes.items()}
        self._by_key = by_key
        return by_key


_WILDCARDS = "\0"
_NO_KEYS: frozenset[str] = frozenset()


def unknown_table() -> Table:
    """Columns of which nothing is known, not even where they come from."""
    return Table([Value(STAR, STAR, is_wildcard=True)])


def aligned(left: Sequence[Value], right: Sequence[Value]) -> Iterator[tuple[int, Value, bool]]:
    """Matches by position: an index in `left`, a column of `right`, and whether that is their place for sure.

    A wildcard has no known width. Positions hold before the first and after the last, and the rest is pooled.
    """
    left_stars = [index for index, column in enumerate(left) if column.is_wildcard]
    right_stars = [index for index, column in enumerate(right) if column.is_wildcard]
    if left_stars == right_stars and (not left_stars or len(left) == len(right)):
        yield from ((index, column, True) for index, column in enumerate(right[: len(left)]))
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
