"""Lowers the tree that sqlglot makes of an outline. A node that is not known here passes all its columns on."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from msgspec.structs import replace
from sqlglot import exp

from headwater.dialects import functions
from headwater.model.edges import Role
from headwater.model.queries import (
    Call,
    ColumnRef,
    Expression,
    FieldAccess,
    Item,
    Operation,
    Star,
    StructValue,
    WindowRef,
)
from headwater.syntax.queries.outline import CallSite, Outline
from headwater.syntax.queries.references import LITERAL

_TRANSFORMATION = Role.TRANSFORMATION


def operation(role: Role, values: Iterable[Expression], keeps_fields: bool = False) -> Operation:
    """An operation that nests others only where they do something else."""
    operands: list[Expression] = []
    for value in values:
        if (
            type(value) is Operation
            and not value.makes_rows
            and (value.role is _TRANSFORMATION or value.role is role)
            and (value.keeps_fields or not keeps_fields or not value.operands)
        ):
            operands += value.operands
        else:
            operands.append(value)
    if not operands and role is not Role.AGGREGATION and role is not Role.WINDOW:
        return LITERAL
    return Operation(role, tuple(operands), keeps_fields)


def position_of(node: exp.Expr) -> int:
    """The index of the token that a name or a call was made from."""
    position: int = node.meta["start"]
    return position


class Tree:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.context = outline.context

    def lower(self, node: exp.Expr) -> Expression:
        handler = _HANDLERS.get(type(node))
        return handler(self, node) if handler else operation(_TRANSFORMATION, self.leaves([node]))

    def leaves(self, nodes: Iterable[exp.Expr | None]) -> list[Expression]:
        """The values under the nodes, found without recursion: `a + a + …` is as deep as it is long."""
        values = []
        stack = [node for node in nodes if node is not None]
        stack.reverse()
        while stack:
            node = stack.pop()
            if handler := _HANDLERS.get(type(node)):
                values.append(handler(self, node))
            else:
                stack.extend(node.iter_expressions(reverse=True))
        return values

    def _literal(self, node: exp.Expr) -> Expression:
        return LITERAL

    def _inner(self, node: exp.Expr) -> Expression:
        return self.lower(node.this)

    def _identifier(self, node: exp.Expr) -> Expression:
        at = position_of(node)
        return self.outline.holes.get(at) or ColumnRef((self.context.name(at),))

    def _column(self, node: exp.Column) -> Expression:
        if node.args.get("table") is None:
            return self.lower(node.this)
        first, *fields = [node.args[key] for key in ("catalog", "db", "table", "this") if node.args.get(key)]
        value = self.lower(first)
        for field in fields:
            value = self._member(value, field)
        return value

    def _dot(self, node: exp.Dot) -> Expression:
        return self._member(self.lower(node.this), node.expression)

    def _member(self, base: Expression, member: exp.Expr) -> Expression:
        if not isinstance(member, exp.Identifier):
            return operation(_TRANSFORMATION, (base, self.lower(member)))
        at = position_of(member)
        star = self.outline.holes.get(at)
        return replace(star, base=base) if isinstance(star, Star) else FieldAccess(base, self.context.name(at))

    def _subscript(self, node: exp.Bracket) -> Expression:
        index = operation(_TRANSFORMATION, self.leaves(node.expressions))
        return operation(_TRANSFORMATION, (self.lower(node.this), index), keeps_fields=True)

    def _array(self, node: exp.Array) -> Expression:
        elements = [self.lower(element) for element in node.expressions[:1]]
        are_structs = bool(elements) and type(elements[0]) is StructValue
        elements += map(self._row if are_structs else self.lower, node.expressions[1:])
        return operation(_TRANSFORMATION, elements, keeps_fields=True)

    def _row(self, node: exp.Expr) -> Expression:
        """After a first struct that names the fields, the others may be written `(a, b)`."""
        if type(node) is not exp.Tuple:
            return self.lower(node)
        return StructValue(tuple(Item(self.lower(cell), 0, 0) for cell in node.expressions))

    def _case(self, node: exp.Case) -> Expression:
        arms = node.args["ifs"]
        tests = operation(Role.CONDITIONAL, self.leaves([node.this, *[arm.this for arm in arms]]))
        results = [*[arm.args.get("true") for arm in arms], node.args.get("default")]
        return operation(_TRANSFORMATION, (tests, *[self.lower(result) for result in results if result]), True)

    # Calls

    def _call(self, node: exp.Expr) -> Expression:
        """A call, with the clauses that follow its brackets."""
        clauses: list[exp.Expr] = []
        while type(node) in _CLAUSES:
            clauses.append(node)
            node = node.this
        site = self.outline.calls.get(position_of(node)) if type(node) is exp.Anonymous else None
        if site is None:
            value = operation(_TRANSFORMATION, self.leaves(node.expressions)) if not clauses else self.lower(node)
            return operation(_TRANSFORMATION, [value, *[self._clause("", clause) for clause in reversed(clauses)]])
        arguments, order, is_distinct = self.arguments(node)
        extras = [self._clause(site.function, clause) for clause in reversed(clauses)]
        if order:
            extras.insert(0, operation(Role.SORT, order))
        is_window = site.function in functions.WINDOW_FUNCTIONS
        is_aggregate = (is_distinct or bool(extras)) and not is_window
        value = self._applied(site, arguments, is_aggregate)
        if site.function in self.context.grammar.set_returning_functions:
            keeps_fields = site.function in functions.KEEPS_FIELDS
            value = replace(operation(_TRANSFORMATION, (value,), keeps_fields), makes_rows=True)
        if not extras:
            return value
        if type(value) is not Operation:
            return operation(_TRANSFORMATION, (value, *extras))
        return operation(value.role, (*value.operands, *extras), value.keeps_fields)

    def arguments(self, call: exp.Expr) -> tuple[list[Expression], list[Expression], bool]:
        """The arguments, the keys of an `ORDER BY` among them, and whether `DISTINCT` stands there."""
        nodes = list(call.expressions)
        order: list[Expression] = []
        if nodes and type(nodes[-1]) is exp.Order:
            order = self.leaves(nodes[-1].expressions)
            nodes[-1] = nodes[-1].this
        is_distinct = bool(nodes) and type(nodes[0]) is exp.Distinct
        if is_distinct:
            nodes[:1] = nodes[0].expressions
        return [self.lower(node) for node in nodes if node], order, is_distinct

    def _applied(self, site: CallSite, arguments: list[Expression], is_aggregate: bool) -> Expression:
        function = site.function
        combined = functions.COMBINED_AGGREGATE.fullmatch(function) if self.context.grammar.combinators else None
        is_scalar_extreme = function in ("MAX", "MIN") and len(arguments) > 1 and self.context.grammar.scalar_extremes
        if (function in functions.AGGREGATES and not is_scalar_extreme) or combined or "." in function:
            is_aggregate = True
        elif function not in functions.BUILT_IN and function not in self.context.lexer.functions:
            self.context.functions.append(site.name)
            call = Call(site.name, tuple(arguments))
            return Operation(Role.AGGREGATION, (call,)) if is_aggregate else call
        if len(arguments) == 1 and type(arguments[0]) is Star and function.startswith("COUNT"):
            arguments = arguments if arguments[0].qualifier or arguments[0].repeats else []
        for index, role in _indirect_arguments(function, len(arguments), bool(combined and combined["test"])):
            arguments[index] = operation(role, (arguments[index],))
        role = Role.AGGREGATION if is_aggregate else _TRANSFORMATION
        return operation(role, arguments, function in functions.KEEPS_FIELDS)

    def _clause(self, function: str, clause: exp.Expr) -> Expression:
        if type(clause) is exp.Filter:
            return operation(Role.CONDITIONAL, self.leaves([clause.expression]))
        if type(clause) is exp.WithinGroup:
            role = Role.SORT if function in functions.ORDERED_CONCATENATIONS else Role.AGGREGATION
            return operation(role, self.leaves([clause.expression]))
        if clause.args.get("over") == "KEEP":
            return operation(Role.SORT, self.leaves([clause.args.get("order")]))
        return operation(Role.WINDOW, self.window_keys(clause))

    def window_keys(self, window: exp.Expr) -> list[Expression]:
        parts = window.args
        keys = self.leaves([*(parts.get("partition_by") or ()), parts.get("order"), parts.get("spec")])
        if base := parts.get("alias"):
            name = self.lower(base)
            if isinstance(name, ColumnRef):
                keys.insert(0, WindowRef(name.parts[-1]))
        return keys


def _indirect_arguments(function: str, count: int, tests_last: bool) -> list[tuple[int, Role]]:
    """The arguments that only pick the value."""
    tests: Iterable[int] = ()
    if not count:
        return []
    if tests_last:
        tests = (count - 1,)
    elif function in functions.TESTS_FIRST:
        tests = (0,)
    elif function == "DECODE" and count > 2:
        tests = (0, *range(1, count - 1, 2))
    elif function == "MULTIIF":
        tests = range(0, count - 1, 2)
    return [(index, Role.CONDITIONAL) for index in tests]


_CLAUSES = frozenset({exp.Window, exp.Filter, exp.WithinGroup})
_HANDLERS: dict[type, Callable[[Tree, Any], Expression]] = {
    exp.Literal: Tree._literal,
    exp.DataType: Tree._literal,
    exp.Paren: Tree._inner,
    exp.Identifier: Tree._identifier,
    exp.Column: Tree._column,
    exp.Dot: Tree._dot,
    exp.Bracket: Tree._subscript,
    exp.Array: Tree._array,
    exp.Case: Tree._case,
    exp.Anonymous: Tree._call,
    **dict.fromkeys(_CLAUSES, Tree._call),
}
