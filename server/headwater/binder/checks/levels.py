"""What the walk gathers about each level of a query, for the checks to judge."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from headwater.binder.scopes import Scope
from headwater.binder.trace import Selection
from headwater.model.names import Name
from headwater.model.queries import Call, Expression, NamedWindow

SELECT_LIST = "select list"


class Mention(Struct, eq=False):
    """A dotted name in an expression."""

    parts: tuple[Name, ...]
    is_wrapped: bool
    """Whether it is an operand of a computation, and not just tested or listed."""
    is_argument: bool = False
    is_aggregated: bool = False
    """Also set where it is in something that may be an aggregate."""


class Entry(Struct, eq=False):
    """One select item, key or condition, with all that is in it, its subqueries included."""

    clause: str
    expression: Expression
    mentions: Sequence[Mention]
    nodes: Sequence[Expression]
    """All but the names."""
    aggregates: Sequence[Call]
    """Those of its own level."""
    windows: Sequence[Call]


class Level(Struct, eq=False):
    """A `SELECT`, or another place for expressions, such as an `UPDATE`."""

    selection: Selection | None
    depth: int
    is_correlated: bool
    """Whether it sees the columns of a query around it."""
    clause: str = ""
    """Where the walk is."""
    within: str = ""
    """The kind of call that the walk is in."""
    aggregates: list[Call] = []
    windows: list[Call] = []
    named_windows: dict[str, NamedWindow] = {}
    unvisited: dict[str, NamedWindow] = {}
    """The named windows that no call has used so far."""
    entries: dict[str, list[Entry]] = {}
    """By clause."""

    @property
    def is_pipe_step(self) -> bool:
        """Whether it is `|> WHERE` or `|> ORDER BY`, which are lowered to lateral queries that select nothing."""
        select = self.selection.select if self.selection else None
        return select is not None and not select.items and select.source is None

    def of(self, clause: str) -> Sequence[Entry]:
        return self.entries.get(clause, ())


def is_correlated(scope: Scope) -> bool:
    """Whether a `SELECT` sees the columns of a query around it."""
    outer = scope.parent
    while outer is not None and not (outer.ranges or outer.tables):
        outer = outer.parent
    return outer is not None
