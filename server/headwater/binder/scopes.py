"""What is visible at a place in a query."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

from msgspec import Struct

from headwater.base.lines import Span
from headwater.binder.columns import Value
from headwater.binder.tables import Table
from headwater.dialects.rules import Aliases
from headwater.model.names import Key, Name
from headwater.model.queries import Cte, Item, NamedWindow

AliasFinder = Callable[[Name, bool], Value | None]
"""Gives the select item with an alias. `True` asks ahead of the columns, and also finds a later item."""


class Range(Struct, eq=False, gc=False):
    """A `FROM` item, as a qualifier can name it."""

    name: str
    key: str
    table: Table
    description: str
    """For messages: `view "sales"`."""
    span: Span | None = None
    """Where it gets its name: the alias, or else the table's name."""
    has_alias: bool = False
    full_key: Key = ()
    """The dotted name of a stored relation."""
    relations: tuple[str, ...] = ()
    definition: Span | None = None
    """The name of the CTE that it reads."""
    value: Value | None = None
    """What its bare name means, where that is not a row: an element of an array."""
    unaliased: Range | None = None
    """The same item under its own name, where its alias does not hide that."""

    def answers_to(self, qualifier: Sequence[Name]) -> bool:
        if qualifier[-1].key != self.key:
            return False
        if len(qualifier) == 1:
            return True
        written = reversed([part.key for part in qualifier[:-1]])
        own = reversed(self.full_key[:-1])
        return bool(self.full_key) and all(a == b or not a or not b for a, b in zip(written, own, strict=False))


class Sources(Struct, gc=False):
    """The outcome of a `FROM` clause, or of a part of one."""

    ranges: list[Range]
    tables: list[Table]
    """What bare names and `*` see. `USING` merges columns here, and a semi join adds none."""
    rows: list[Value]
    """What decides their rows."""


class CteEntry(Struct, eq=False):
    cte: Cte
    table: Table | None = None
    is_active: bool = False
    """Whether its own query is being bound."""


class Scope(Struct, eq=False):
    parent: Scope | None = None
    ranges: Sequence[Range] = ()
    tables: Sequence[Table] = ()
    aliases: Aliases = Aliases.HIDDEN
    find_alias: AliasFinder | None = None
    alias_names: Sequence[Name] = ()
    windows: Sequence[NamedWindow] = ()
    ctes: Mapping[str, CteEntry] | None = None
    values: Mapping[str, Value] | None = None
    """Names that hide columns: the parameters of a lambda, or the column that `COLUMNS` stands for."""
    named_expressions: Mapping[str, Item] | None = None
    """ClickHouse's `WITH expression AS name`. Each is bound in the query that uses it."""

    def outwards(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope is not None:
            yield scope
            scope = scope.parent

    def seeing(self, aliases: Aliases) -> Scope:
        """The same scope, for a clause with another view of the select list."""
        if aliases is self.aliases:
            return self
        return Scope(self.parent, self.ranges, self.tables, aliases, self.find_alias, self.alias_names, self.windows)


def scope_over(sources: Sources, parent: Scope) -> Scope:
    return Scope(parent, tuple(sources.ranges), tuple(sources.tables))


def single(source: Range) -> Sources:
    return Sources([source], [source.table], [source.table.rows])
