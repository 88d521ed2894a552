"""Composes a formula across CTEs and views. Each expression is its own text, with holes at its columns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec import Struct, structs

from headwater.base.lines import Span
from headwater.binder.columns import Value
from headwater.binder.trace import Filter, Trace
from headwater.dialects.table import get_dialect
from headwater.index.scripts import Step
from headwater.lineage.column_info import one_line
from headwater.lineage.formula.brackets import Outermost, needs_brackets, outermost, slots
from headwater.lineage.graph import LineageGraph, Node, node_of
from headwater.model.bindings import Action
from headwater.model.edges import Certainty, Role
from headwater.model.queries import Binary, Expression, Unary
from headwater.model.variables import is_variable
from headwater.syntax.display import on_one_line

LONGEST_FORMULA = 300
_MAX_ALTERNATIVES = 6
_MAX_VISITS = 120
_MAX_EFFORT = 12_000
_EFFORT_PER_STATEMENT = 1200
"""Beside one for each byte of its IR. These limits bound the time that a hover takes."""
_FILLING = frozenset({Action.SELECT, Action.INSERT, Action.CLONE, Action.RENAME})


class Formula(Struct, frozen=True):
    text: str
    filters: tuple[str, ...] = ()
    outermost: Outermost = Outermost()
    choices: tuple[Alternatives, ...] = ()
    """The names in it that stand for one of several formulas."""
    depth: int = 0
    """How many expressions lie one inside the other. A name has none."""


class Alternatives(Struct, frozen=True):
    """A column of a union, or of a table that several statements fill."""

    name: str
    alternatives: tuple[Formula, ...]


class TooLargeError(Exception):
    """The formula is too long to read, or would take too long to find."""


class _Hole(Struct, frozen=True, eq=False):
    start: int
    end: int
    column: Value
    qualifier: Span | None


class _TraceIndex:
    """A trace, filed for the questions that are asked here."""

    def __init__(self, step: Step, trace: Trace) -> None:
        self.step = step
        self.trace = trace
        by_value = {each.value: each for each in trace.filters if each.role is Role.FILTER}
        self.filters: dict[Value, list[Filter]] = {}
        """For a column of a `SELECT`, the conditions of that `SELECT`."""
        for selection in trace.selects:
            if own := [by_value[value] for value, _ in selection.table.rows.inputs if value in by_value]:
                self.filters.update(dict.fromkeys(selection.table.columns, own))
        tables = (each.table for each in trace.steps)
        self._current = {*trace.outputs, *(column for table in tables for column in table.columns)}

    def is_sure(self, column: Value) -> bool:
        """False for a guess at an alias, and for what a recursive CTE reads of itself."""
        return bool(column.stored) or not (column.span or column.formula) or column in self._current

    def holes(self, span: Span, sql: str) -> list[_Hole] | None:
        """None for an expression with a subquery, whose names mean nothing apart from its `FROM`."""
        tables = [use for use in self.trace.tables if span[0] <= use.start < use.end <= span[1]]
        if any(not use.is_qualifier for use in tables):
            return None
        starts = {use.end: use.start for use in tables}
        holes: dict[int, _Hole] = {}
        for use in self.trace.uses:
            if span[0] <= use.start < use.end <= span[1]:
                is_dotted = use.start - 1 in starts and sql[use.start - 1 - span[0]] == "."
                start = starts[use.end] = starts[use.start - 1] if is_dotted else use.start
                holes[start] = _Hole(start, use.end, use.column, use.qualifier.span if use.qualifier else None)
        return [holes[start] for start in sorted(holes)]


class Composer:
    """For one answer: it has a budget, and raises `TooLargeError` when that is spent."""

    def __init__(self, graph: LineageGraph, step: Step) -> None:
        self._graph = graph
        self._index = graph.index
        file = graph.index.file(step.path)
        self._dialect = get_dialect(file.dialect if file else "")
        self._statements = {step: _TraceIndex(step, graph.index.trace(step))}
        self._nodes: dict[Node, Formula] = {}
        self._values: dict[Value, Formula | None] = {}
        self._visits = self._effort = 0

    def of_node(self, node: Node) -> Formula:
        if node not in self._nodes:
            self._visit()
            name = self._nodes[node] = Formula(self._short_name(node))  # A cycle ends at the name.
            alternatives = list(self._fillings(node))
            known = [each for each in alternatives if each]
            self._nodes[node] = _one_of(name.text, known) if known and len(known) == len(alternatives) else name
        return self._nodes[node]

    def of_value(self, step: Step, column: Value) -> Formula | None:
        """None for what cannot be written out: a guess, a variable, a subquery."""
        if column not in self._values:
            self._visit()
            self._values[column] = None
            statement = self._statement(step)
            formula = self._unfiltered(statement, column)
            if formula and (own := statement.filters.get(column)):
                formula = _with_filters(formula, [self._condition(statement, each) for each in own])
            self._values[column] = formula
        return self._values[column]

    def _fillings(self, node: Node) -> Iterator[Formula | None]:
        """What each statement puts into a stored column."""
        graph = self._graph
        hops = [hop for hop in graph.sources(node) if hop.role.is_direct]
        entries = [each for each in graph.entries(node) if each[1].action in _FILLING or each[2].edges]
        if not entries and len(hops) == 1 and hops[0].role is Role.IDENTITY and not hops[0].certainty:
            yield self.of_node(hops[0].source)  # A field, or a column that `*` stands for.
        for step, write, entry in entries:
            edges = entry.edges
            is_copy = not entry.formula and len(edges) == 1 and edges[0].role is Role.IDENTITY
            is_computed = write.action in (Action.CREATE, Action.ALTER)
            if not (write.action in _FILLING or is_computed) or any(hop.source == node for hop in hops):
                yield None
            elif write.action is Action.INSERT and not edges and not entry.formula:
                continue  # Rows of literals are the table's own data.
            elif is_copy and not any(edge.role is Role.FILTER for edge in write.rows):
                yield self._of_edge(edges[0].certainty, node_of(edges[0]))
            else:
                deliveries = self._statement(step).trace.deliveries
                values = [each.value for each in deliveries if Node(each.relation, each.column) == node]
                yield from (self.of_value(step, value) for value in values)

    def _of_edge(self, certainty: Certainty, node: Node) -> Formula | None:
        return self.of_node(node) if certainty is Certainty.PROVEN and not is_variable(node.relation) else None

    def _unfiltered(self, statement: _TraceIndex, column: Value) -> Formula | None:
        step = statement.step
        if column.stored:
            edges = column.edges
            return self._of_edge(edges[0].certainty, node_of(edges[0])) if len(edges) == 1 else None
        if column.is_copy:
            source = column.inputs[0][0]
            return self.of_value(step, source) if not column.formula or statement.is_sure(source) else None
        if column.is_named_by_data or column.is_wildcard:
            return None
        if column.formula:
            return self._expression(statement, column.formula, column.expression) if column.expression else None
        if not column.inputs or any(role is not Role.IDENTITY for _, role in column.inputs):
            return None
        alternatives = [self.of_value(step, inner) for inner, _ in column.inputs[: _MAX_ALTERNATIVES + 1]]
        known = [each for each in alternatives if each]
        name = f"{column.owner}.{column.name}".removeprefix(".")
        return _one_of(name, known) if len(known) == len(alternatives) else None

    def _expression(self, statement: _TraceIndex, span: Span, root: Expression) -> Formula | None:
        step = statement.step
        sql = self._index.sql(step, span)
        if len(on_one_line(sql, self._dialect)) > LONGEST_FORMULA:
            raise TooLargeError
        holes = statement.holes(span, sql)
        if holes is None:
            return None
        places = slots(root)
        own = outermost(root) if isinstance(root, Binary | Unary) and root.start == span[0] else Outermost()
        inner = [self.of_value(step, hole.column) if statement.is_sure(hole.column) else None for hole in holes]
        pieces, done, parts = [], 0, []
        for hole, formula in zip(holes, inner, strict=True):
            if formula is None or _is_told_apart_by_alias(hole, formula, holes, inner):
                continue
            start, end = hole.start - span[0], hole.end - span[0]
            slot = places.get(hole.end)
            has_brackets = sql[:start].rstrip().endswith("(") and sql[end:].lstrip().startswith(")")
            is_loose = slot is not None and not has_brackets and needs_brackets(formula.outermost, slot)
            if not (is_loose or has_brackets) and formula.outermost.precedence is own.precedence:
                own = Outermost(own.precedence, own.operators | formula.outermost.operators)
            pieces += [sql[done:start], f"({formula.text})" if is_loose else formula.text]
            parts.append(formula)
            done = end
        text = on_one_line("".join([*pieces, sql[done:]]), self._dialect)
        if len(text) > LONGEST_FORMULA:
            raise TooLargeError
        filters = tuple(dict.fromkeys(each for part in parts for each in part.filters))
        choices = tuple(dict.fromkeys(each for part in parts for each in part.choices))
        depth = 1 + max((part.depth for part in parts), default=0)
        return Formula(text, filters, own, choices, depth)

    def _condition(self, statement: _TraceIndex, condition: Filter) -> str:
        """In terms of base columns if that is short, and else as it is written."""
        span, nodes, values = (condition.start, condition.end), set(self._nodes), set(self._values)
        try:
            formula = self._expression(statement, span, condition.expression)
        except TooLargeError:
            formula = None
            self._nodes = {node: self._nodes[node] for node in nodes}
            self._values = {value: self._values[value] for value in values}
        return formula.text if formula and not formula.choices else one_line(self._index, statement.step, span)

    def _statement(self, step: Step) -> _TraceIndex:
        if step not in self._statements:
            self._effort += _EFFORT_PER_STATEMENT + len(step.statement.packed_body)
            if self._effort > _MAX_EFFORT:
                raise TooLargeError
            self._statements[step] = _TraceIndex(step, self._index.trace(step))
        return self._statements[step]

    def _visit(self) -> None:
        self._visits += 1
        if self._visits > _MAX_VISITS:
            raise TooLargeError

    def _short_name(self, node: Node) -> str:
        """Without the schema, unless another relation has the same last name."""
        info, name = self._graph.relations.get(node.relation), self._graph.name(node)
        is_shared = info.definition is None or len(self._index.registry.named(info.definition.slot)) > 1
        return name if is_shared else name.removeprefix(info.name.rpartition(".")[0] + ".")


def _one_of(name: str, alternatives: Sequence[Formula]) -> Formula:
    flat = tuple(dict.fromkeys(inner for each in alternatives for inner in alternatives_of(each)))
    if len(flat) > _MAX_ALTERNATIVES:
        raise TooLargeError
    return flat[0] if len(flat) == 1 else Formula(name, choices=(Alternatives(name, flat),))


def alternatives_of(formula: Formula) -> tuple[Formula, ...]:
    """The branches, if the formula is nothing but a choice. Otherwise only itself."""
    if len(formula.choices) != 1 or formula.choices[0].name != formula.text:
        return (formula,)
    return tuple(_with_filters(each, formula.filters) for each in formula.choices[0].alternatives)


def _with_filters(formula: Formula, filters: Sequence[str]) -> Formula:
    return structs.replace(formula, filters=tuple(dict.fromkeys((*formula.filters, *filters))))


def _is_told_apart_by_alias(
    hole: _Hole, formula: Formula, holes: Sequence[_Hole], formulas: Sequence[Formula | None]
) -> bool:
    """As in a self-join, where `a.x - b.x` must not become `t.x - t.x`."""
    return hole.qualifier is not None and any(
        other.qualifier not in (None, hole.qualifier) and own is not None and own.text == formula.text
        for other, own in zip(holes, formulas, strict=True)
    )
