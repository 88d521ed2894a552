"""A shape is all that readers know of a relation. It holds no positions, so most edits leave it equal."""

from __future__ import annotations

from msgspec import Struct

from headwater.model.edges import STAR
from headwater.model.problems import Reason
from headwater.model.types import UNKNOWN, Type


class Caveats(Struct, frozen=True, gc=False):
    """Why a list of columns proves less than it seems to. Caveats travel with `*`."""

    is_open: bool = False
    """Whether a mistake, which is reported where it is, may have hidden a column."""
    doubt: Reason | None = None
    """Why this may not be the table that the SQL means. A missing column is then only a warning."""
    is_uneven: bool = False
    """Whether the table may have only some of the columns, as when they are pooled from definitions that differ."""

    def __or__(self, other: Caveats) -> Caveats:
        if other is NO_CAVEATS or other is self:
            return self
        doubt = (
            other.doubt
            if not self.doubt or (other.doubt and self.doubt.columns and not other.doubt.columns)
            else self.doubt
        )
        return Caveats(self.is_open or other.is_open, doubt, self.is_uneven or other.is_uneven)


NO_CAVEATS = Caveats()
OPEN = Caveats(is_open=True)
UNEVEN = Caveats(is_uneven=True)


class ShapeColumn(Struct, frozen=True, array_like=True, gc=False):
    name: str
    key: str
    id: str
    """What edges call it. It is the key that the column first had, made unique."""
    fields: tuple[ShapeColumn, ...] = ()
    is_scalar: bool = False
    """Whether it is known to have no fields."""
    is_hidden: bool = False
    is_automatic: bool = False
    is_computed: bool = False
    is_partition: bool = False
    excluded: frozenset[str] = frozenset()
    """For the `*` column, the keys that it cannot stand for."""
    missing_in: int = 0
    """As in `ColumnSpec`."""
    logical_table: str = ""
    """In a semantic view, the key of what may qualify it."""
    declared_type: str = ""
    """As written."""
    type: Type = UNKNOWN
    """Where the text of a declaration does not tell it: that of a query's column, or a user's type."""
    is_key: bool = False
    """Whether it is part of the primary key."""
    is_late: bool = False
    """As in `AddColumn`."""
    is_constrained: bool = False
    """As in `ColumnSpec`."""


class Shape(Struct, frozen=True, gc=False, cache_hash=True):
    """Columns in order. One with the id `*` stands for any number that are not known by name."""

    columns: tuple[ShapeColumn, ...] = ()
    caveats: Caveats = NO_CAVEATS
    retired: tuple[str, ...] = ()
    """The ids of dropped columns, which a new column must not take."""
    ignores_case: bool = False
    """Whether it is made from columns whose letter case in the database is not known, as those of a seed."""
    type_doubt: Reason | None = None
    """Why its columns may have other types. Unlike a caveat, it goes on to all that is made from it."""
    has_unknown_key: bool = False
    """Whether it has a primary key whose columns are not known."""

    @property
    def has_wildcard(self) -> bool:
        return any(column.id == STAR for column in self.columns)


WILDCARD = ShapeColumn(STAR, STAR, STAR)
UNKNOWN_SHAPE = Shape((WILDCARD,))


def fresh_id(key: str, taken: set[str]) -> str:
    """An id for a column that no other has. It is added to `taken`."""
    column_id, number = key, 1
    while column_id in taken or column_id == STAR:
        number += 1
        column_id = f"{key}#{number}"
    taken.add(column_id)
    return column_id
