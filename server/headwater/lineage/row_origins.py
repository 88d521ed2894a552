"""The rows that a value is taken from, and the conditions that they have passed.

A count or a constant has no edge that leads upstream, so the walk goes on through the `FROM` of its `SELECT`.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator

from msgspec import Struct, field

from headwater.base.lines import Span
from headwater.binder.columns import Value
from headwater.binder.trace import Filter, Selection, Trace
from headwater.index.scripts import Step
from headwater.lineage.column_info import one_line
from headwater.lineage.graph import LineageGraph, Node, node_of
from headwater.lineage.writers import statement_name
from headwater.model.bindings import Action
from headwater.model.edges import Role
from headwater.model.queries import Call, ColumnRef, Subquery
from headwater.model.trees import walk

_EFFORT_PER_STATEMENT = 1200
"""Beside one for each byte of its IR."""
_NOT_FILLING = frozenset({Action.UPDATE, Action.DELETE, Action.COMMENT})
_COUNTS = frozenset({"COUNT", "COUNT_BIG", "COUNT_IF", "COUNTIF", "SUM"})


class RowFilter(Struct, frozen=True):
    step: Step
    span: Span
    owner: str
    """The view, routine or file that has it, and the CTE there."""


class RowOrigins(Struct):
    filters: list[RowFilter] = field(default_factory=list)
    """Nearest first."""
    relations: dict[str, bool] = field(default_factory=dict)
    """Those whose rows a count or a constant stands on, nearest first, each with whether others fill it."""
    is_count: bool = False
    is_complete: bool = True

    @property
    def base_tables(self) -> list[str]:
        """Tables that only load each other have no end, so all of them count."""
        return [relation for relation, is_filled in self.relations.items() if not is_filled] or list(self.relations)


def row_origins(
    graph: LineageGraph,
    nodes: Iterable[Node],
    values: Iterable[tuple[Step, Value]] = (),
    *,
    of_constants: bool,
    effort: float = float("inf"),
) -> RowOrigins:
    """Counts are always followed. `of_constants` follows constants too, which is noise beside a real source.

    `effort` bounds how much SQL is bound again.
    """
    return _RowWalk(graph, of_constants, effort).run([*nodes, *values])


class _Statement:
    """A trace, filed for the walk."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.selections = {column: each for each in trace.selects for column in each.table.columns}
        self._filters = {each.value: each for each in trace.filters if each.role is Role.FILTER}

    def filters(self, rows: Value) -> list[Filter]:
        return [self._filters[value] for value, _ in rows.inputs if value in self._filters]

    def selections_behind(self, columns: Iterable[Value]) -> Iterator[Selection]:
        """The nearest that give some columns: one for each branch of a union."""
        todo = list(columns)
        seen = set(todo)
        for column in todo:
            if selection := self.selections.get(column):
                yield selection
            else:
                todo += (fresh := [inner for inner, role in column.inputs if role.is_direct and inner not in seen])
                seen.update(fresh)


_Task = Node | tuple[Step, Value | Selection]
"""A stored column, the rows of a relation, a value of a statement, or the rows of a `SELECT`."""


class _RowWalk:
    def __init__(self, graph: LineageGraph, of_constants: bool, effort: float) -> None:
        self._graph = graph
        self._of_constants = of_constants
        self._effort = effort
        self._statements: dict[Step, _Statement] = {}
        self._filters: dict[tuple[str, str], RowFilter] = {}
        self._found = RowOrigins()

    def run(self, starts: list[_Task]) -> RowOrigins:
        todo, seen = deque(starts), set()
        while todo:
            if (task := todo.popleft()) in seen:
                continue
            seen.add(task)
            if isinstance(task, Node):
                todo += self._of_column(task) if task.column else self._of_relation(task.relation)
            elif statement := self._statement(task[0]):
                step, part = task
                found = (
                    self._of_value(step, statement, part)
                    if isinstance(part, Value)
                    else self._of_selection(step, statement, part)
                )
                # A statement is finished before those that it reads, so that the nearest filters come first.
                for each in reversed(list(found)):
                    (todo.append if isinstance(each, Node) else todo.appendleft)(each)
        self._found.filters = list(self._filters.values())
        return self._found

    def _of_column(self, node: Node) -> Iterator[_Task]:
        for step, _, entry in self._graph.entries(node):
            if (entry.edges or entry.formula) and not node.field and (statement := self._statement(step)):
                deliveries = statement.trace.deliveries
                yield from ((step, each.value) for each in deliveries if Node(each.relation, each.column) == node)
        # These also cover fields, variables, and the columns that `*` stands for.
        yield from (hop.source for hop in self._graph.sources(node) if hop.role.is_direct)

    def _of_value(self, step: Step, statement: _Statement, value: Value) -> Iterator[_Task]:
        if value.stored:
            yield from (node_of(edge) for edge in self._graph.finish(value.edges) if edge.role.is_direct)
            return
        inputs = [inner for inner, role in value.inputs if role.is_direct]
        if selection := statement.selections.get(value):
            self._note(step, statement.filters(selection.table.rows))
            is_count = _counts_rows(value)
            self._found.is_count |= is_count
            if is_count or (self._of_constants and not inputs):
                yield step, selection
        yield from ((step, inner) for inner in inputs)

    def _of_selection(self, step: Step, statement: _Statement, selection: Selection) -> Iterator[_Task]:
        self._note(step, statement.filters(selection.table.rows))
        for source in selection.scope.ranges:
            if source.relations:
                yield from map(Node, source.relations)
            else:
                yield from ((step, each) for each in statement.selections_behind(source.table.columns))

    def _of_relation(self, relation: str) -> Iterator[_Task]:
        graph = self._graph
        reading = {hop.step: hop for hop in graph.inputs(relation) if hop.action not in _NOT_FILLING}
        self._found.relations[relation] = bool(reading)
        for step in reading:
            selections: list[Selection] = []
            if statement := self._statement(step):
                values = (
                    each.value for each in statement.trace.deliveries if each.relation == relation and each.column
                )
                selections += statement.selections_behind(values)
            yield from ((step, each) for each in selections)
            if not selections:  # A copy of a table, or a statement that there is no time for.
                yield from (hop.source for hop in graph.inputs(relation) if hop.step is step)

    def _note(self, step: Step, filters: list[Filter]) -> None:
        index = self._graph.index
        for each in filters:
            span = each.start, each.end
            text, owner = one_line(index, step, span), statement_name(self._graph, step)
            owner = f"{owner}/{each.owner}" if each.owner else owner
            self._filters.setdefault((text, owner), RowFilter(step, span, owner))

    def _statement(self, step: Step) -> _Statement | None:
        if step not in self._statements:
            if self._effort < 0:
                self._found.is_complete = False
                return None
            self._effort -= _EFFORT_PER_STATEMENT + len(step.statement.packed_body)
            self._statements[step] = _Statement(self._graph.index.trace(step))
        return self._statements[step]


def _counts_rows(value: Value) -> bool:
    """Whether its formula has `COUNT(*)` or the like: a total of rows, to which no column gives a value."""
    if value.expression is None:
        return False
    has_source = any(role.is_direct for _, role in value.inputs)
    return any(
        not (has_source and any(isinstance(n, ColumnRef | Subquery) for each in call.arguments for n in walk(each)))
        for call in walk(value.expression)
        if isinstance(call, Call) and call.function in _COUNTS
    )
