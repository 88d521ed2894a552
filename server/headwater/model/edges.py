"""How one column depends on another, and how sure that is."""

from enum import IntEnum

from msgspec import Struct


class Role(IntEnum):
    """What a source does. The direct roles come first, from the weakest change to the strongest."""

    IDENTITY = 0
    TRANSFORMATION = 1
    AGGREGATION = 2
    CONDITIONAL = 3
    WINDOW = 4
    SORT = 5
    FILTER = 6
    JOIN = 7
    GROUP_BY = 8
    DISTINCT = 9
    SET_OPERATION = 10

    @property
    def is_direct(self) -> bool:
        return self < _FIRST_INDIRECT

    @property
    def type(self) -> str:
        return "direct" if self.is_direct else "indirect"

    @property
    def subtype(self) -> str:
        return self.name.lower()


_FIRST_INDIRECT = Role.CONDITIONAL


def compose(outer: Role, inner: Role) -> Role:
    """The role along two steps, `outer` being nearer the result. A path is direct only if every step is."""
    return outer if outer >= _FIRST_INDIRECT or outer > inner else inner


class Certainty(IntEnum):
    """From the most certain to the least, so a chain has the `max` of its edges."""

    PROVEN = 0
    INFERRED = 1
    AMBIGUOUS = 2
    ASSUMED = 3

    @property
    def label(self) -> str:
        return self.name.lower()


class Form(IntEnum):
    """How much of a source its value shows, from the most to the least. A chain has the `max` of its edges."""

    READABLE = 0
    HASHED = 1
    AGGREGATED = 2

    @property
    def label(self) -> str:
        return self.name.lower()


STAR = "*"
"""The column that stands for all those of a relation that are not known by name."""


class Edge(Struct, frozen=True, array_like=True, gc=False, cache_hash=True):
    """A source column, and what it does for whatever holds the edge."""

    relation: str
    """The source relation's id."""
    column: str
    """The column's id in that relation, which outlasts a rename."""
    role: Role = Role.IDENTITY
    certainty: Certainty = Certainty.PROVEN
    field: str = ""
    """The dotted path below `column`, for a part of a struct."""
    rivals: tuple[str, ...] = ()
    """The other relations that could own the column. Evidence from elsewhere may settle it."""
    form: Form = Form.READABLE
    """Only a direct edge has another."""


def fields_overlap(one: str, other: str) -> bool:
    """Whether two paths below one column share any field. The empty path is the whole column."""
    return not one or not other or f"{one}.".startswith(f"{other}.") or f"{other}.".startswith(f"{one}.")
