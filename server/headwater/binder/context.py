"""The state of binding one statement."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from msgspec import Struct, structs

from headwater.base.lines import Span
from headwater.binder.budget import HEAVY, Budget
from headwater.binder.columns import NOTHING, Value, field_of, span_of, typed, weakened
from headwater.binder.scopes import Range, Scope, Sources
from headwater.binder.stored import stored_relation
from headwater.binder.tables import Table, unknown_table
from headwater.binder.trace import Lineup, StarUse, TableUse, Trace, Use, UseKind
from headwater.datatypes.systems import type_system
from headwater.datatypes.user_types import declared_type
from headwater.dialects.signatures import FunctionKind
from headwater.dialects.table import get_dialect, with_visible_aliases
from headwater.model.bindings import Environment, Resolution, Write
from headwater.model.edges import Certainty
from headwater.model.names import Name, TableName
from headwater.model.problems import Doubt, Problem, Reason
from headwater.model.queries import Call, Query
from headwater.model.shapes import OPEN
from headwater.model.statements import Kind
from headwater.model.types import STRUCT, TABLE, Type

QueryBinder = Callable[["Binder", Query, Scope], Table]

_READ = UseKind.READ
_NO_SOURCES = Sources([], [], [])


class PlacedCall(Struct, gc=False):
    """A call that cannot stand everywhere: an aggregate, a window function, or one that gives rows."""

    call: Call
    kind: FunctionKind | None
    clause: str
    inner: Sequence[PlacedCall]
    """Those among its operands."""


class Binder:
    """Holds what the modules of this package share. Each of them binds one construct."""

    def __init__(self, environment: Environment, bind_query: QueryBinder) -> None:
        self.environment = environment
        self.rules = (with_visible_aliases if environment.options.expands_aliases else get_dialect)(environment.dialect)
        self.types = type_system("" if environment.options.is_untyped else environment.dialect)
        self.type_doubt: Reason | None = None
        """Why the tables that the statement has named so far may have other types."""
        self.user_types: set[str] = set()
        """The keys of those that it has asked for."""
        self.relied_on: tuple[str, ...] = ()
        self.trace = Trace()
        self.budget = Budget()
        self.problems: list[Problem] = []
        self.writes: list[Write] = []
        self.relations: dict[str, None] = {}
        self.spellings: dict[str, str] = {}
        self.owner = ""
        """The CTE or subquery being bound."""
        self.cte: int | None = None
        """The innermost CTE being bound. Here a CTE goes by the offset of its name."""
        self.cte_reads: list[tuple[int | None, int]] = []
        self.cte_of_problem: dict[Problem, int] = {}
        self.last_from = _NO_SOURCES
        """The `FROM` clause of the `SELECT` that ended last."""
        self.row_makers: list[Value] = []
        """The set-returning calls of the `SELECT` that is being bound."""
        self.placed: list[PlacedCall] = []
        """Each `SELECT` takes its own away when it ends."""
        self.suspects: list[object] = []
        """The queries and `FROM` items that the second pass must look at."""
        self.sees_variables = True
        """Whether a plain name may be one."""
        self.clause = ""
        self.use_kind = _READ
        self._is_guessing = False
        self._bind_query = bind_query

    def query(self, query: Query, scope: Scope, owner: str | None = None) -> Table:
        """Queries and expressions hold each other. This is the one way back up."""
        outer_owner, outer_clause = self.owner, self.clause
        if owner is not None:
            self.owner = owner
        table = self._bind_query(self, query, scope)
        self.owner, self.clause = outer_owner, outer_clause
        for column in table.columns if owner else ():  # Seen from outside, a constant is a column like any other.
            if column.type.is_literal or (column.type.parts and not column.stored):
                column.type = self.types.settled(column.type)
        return table

    def declared_type(self, text: str) -> Type:
        return declared_type(text, self.types, self.environment.user_types, self.user_types)

    def field(self, struct: Value, name: Name) -> Value:
        return self.budget.field(typed(field_of(struct, name), self.types.field(struct.type, name.text)))

    def fields(self, struct: Value) -> list[Value]:
        """Those of an array of structs, or of a struct that is one of several, only get their types here."""
        whole = struct.type
        if whole.name in (STRUCT, TABLE) and len(whole.parts) == len(struct.fields):
            return [typed(field, part) for field, part in zip(struct.fields, whole.parts, strict=True)]
        return [typed(field, self.types.field(whole, field.name)) for field in struct.fields]

    @contextmanager
    def guessing(self, is_guess: bool) -> Iterator[None]:
        """For SQL whose tables may only be namesakes of the workspace's, and whose rules may be others."""
        outer, problems = self._is_guessing, len(self.problems)
        self._is_guessing |= is_guess
        yield
        self._is_guessing = outer
        if is_guess:
            del self.problems[problems:]

    def use(self, name: Name, column: Value, scope: Scope, qualifier: Range | None = None) -> Value:
        self.trace.uses.append(Use(name.start, name.end, column, self.use_kind, self.clause, scope, qualifier))
        return column

    def use_all(self, start: int, end: int, columns: Sequence[Value]) -> None:
        self.trace.stars.append(StarUse(start, end, columns, self.use_kind, self.clause))

    def rely_on(self, relations: Collection[str]) -> None:
        """Notes that it needs columns of some relations which it may not read."""
        if relations:
            self.relied_on = tuple(sorted({*self.relied_on, *relations}))

    def count_off(self, columns: Sequence[Value]) -> None:
        """Notes that it takes some columns by their places."""
        self.rely_on({edge.relation for column in columns if column.stored for edge in column.edges})

    def line_up(self, span: Span, purpose: str, left: Sequence[Value], right: Sequence[Value]) -> None:
        self.trace.lineups.append(Lineup(*span, purpose, left, right))

    def miss(self, name: Name, scope: Scope, problem: Problem | None, qualifier: Range | None = None) -> Value:
        """Notes a name that was not found."""
        if problem is not None:
            self.problems.append(problem)
        return self.use(name, NOTHING, scope, qualifier)

    def range_of(self, resolution: Resolution | None, name: TableName) -> Range:
        """A stored relation under the name that the statement gives it."""
        last = name.parts[-1]
        if resolution is None or not resolution.relations:
            return Range(last.text, last.key, unknown_table(), f'"{name.text}"', span_of(last))
        environment = self.environment
        stored = stored_relation(
            resolution, environment.options.structs, self.rules, self.types, environment.user_types
        )
        table = stored.table
        for relation in stored.ids:
            self.relations[relation] = None
        if table.user_types:
            self.user_types |= table.user_types
        if self.type_doubt is None and (stored.type_doubt or environment.extensions.retyped):
            self.type_doubt = stored.type_doubt or self._retyped(last, table)
        if self._is_guessing and resolution.relations[0].kind is not Kind.EXTERNAL:
            columns = [weakened(column, Certainty.INFERRED) for column in table.columns]
            table = Table(columns, NOTHING, table.caveats | OPEN, (), ignores_case=True)
        return Range(last.text, last.key, table, stored.description, span_of(last), False, name.key, stored.ids)

    def _retyped(self, name: Name, table: Table) -> Reason | None:
        for own, key in sorted(self.environment.extensions.retyped):
            if own in ("", name.key) and (not key or table.find(Name(key, key, 0, 0))):
                return Reason(Doubt.OTHER_TIME, f'a routine or dynamic SQL may change types in "{name.text}"')
        return None

    def table(self, name: TableName, resolution: Resolution | None = None) -> Range:
        """Looks a table up, and notes the use of its name."""
        source = self.range_of(resolution or self.environment.tables.get(name.key), name)
        self.trace.tables.append(TableUse(name.parts[0].start, name.parts[-1].end, source))
        return source

    def checkpoint(self) -> Callable[[], None]:
        """Returns a function that forgets all that was noted since, for binding something twice."""
        lists: list[list[Any]] = [*structs.astuple(self.trace), self.problems, self.writes]
        lengths = [len(items) for items in lists]

        def roll_back() -> None:
            for items, length in zip(lists, lengths, strict=True):
                self.budget.spend((len(items) - length) * HEAVY)
                del items[length:]

        return roll_back
