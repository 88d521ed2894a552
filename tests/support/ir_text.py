"""Renders the IR of queries as compact text, for tests to compare.

`_` reads nothing, and `name!(…)` is a function that is not built in. A computation is shown by the role that the binder
gives its operands: `f`, `agg`, `if`, `over` or `sort`, with `+` where it keeps fields and `*` where it makes rows.
Most other nodes are their class name, and the fields that differ from the default.
"""

from contextvars import ContextVar
from dataclasses import dataclass
from enum import Enum
from itertools import groupby

from msgspec import Struct
from msgspec.structs import fields

from headwater.binder import roles
from headwater.dialects.table import get_dialect
from headwater.model import queries as ir
from headwater.model.edges import Role
from headwater.model.names import Name, TableName

_ROLES = {
    Role.TRANSFORMATION: "f",
    Role.AGGREGATION: "agg",
    Role.CONDITIONAL: "if",
    Role.WINDOW: "over",
    Role.SORT: "sort",
}


_COMPUTED = {ir.Literal, ir.Opaque, ir.Unary, ir.Binary, ir.Call, ir.Cast, ir.Case, ir.Subscript, ir.Row, ir.Array}
_DIALECT = ContextVar("dialect", default=get_dialect("postgres"))  # noqa: B039 - It is frozen.


@dataclass
class _Operation:
    role: Role
    operands: list
    keeps_fields: bool
    makes_rows: bool = False
    function: TableName | None = None


def _list(nodes):
    return ", ".join(map(render, nodes))


def _dotted(parts):
    return ".".join(part.text for part in parts)


def _reduced(node, dialect):
    """A computation as (role, operands, marks). It nests others only where they do something else."""
    if type(node) not in _COMPUTED:
        return node
    is_call = type(node) is ir.Call
    traits = roles.traits(node.function, len(node.arguments), dialect) if is_call else None
    keeps_fields = traits.keeps_fields if is_call else type(node) in roles.KEEP_FIELDS
    role = roles.role_of_arguments(node, traits) if is_call else Role.TRANSFORMATION
    groups = groupby(roles.operands(node, dialect), key=lambda operand: operand[1])
    operands = []
    for own, group in groups:
        parts = [_reduced(operand, dialect) for operand, _ in group]
        operands += parts if own is role else [_operation(own, parts)]
    if is_call and node.window and not any(own is Role.WINDOW for _, own in roles.operands(node, dialect)):
        operands.append(_operation(Role.WINDOW, []))
    if is_call and node.window and node.window.base:
        operands[-1].operands.insert(0, node.window.base)
    operation = _operation(role, operands, keeps_fields)
    operation.function = node.name if is_call and not node.is_built_in else None
    operation.makes_rows = is_call and traits.makes_rows
    return operation


def _operation(role, parts, keeps_fields=False):
    operands = []
    for part in parts:
        is_alike = isinstance(part, _Operation) and part.role in (Role.TRANSFORMATION, role)
        is_plain = is_alike and not (part.makes_rows or part.function)
        is_flat = is_plain and (part.keeps_fields or not keeps_fields or not part.operands)
        operands += part.operands if is_flat else [part]
    return _Operation(role, operands, keeps_fields)


def _show_operation(node):
    if not (node.operands or node.function) and node.role not in (Role.AGGREGATION, Role.WINDOW):
        return "_"
    name = f"{_dotted(node.function.parts)}!" if node.function else ""
    role = "" if name and node.role is Role.TRANSFORMATION else _ROLES[node.role]
    operands = [each for each in map(render, node.operands) if each != "_"]
    return f"{name}{role}{'+' * node.keeps_fields}{'*' * node.makes_rows}({', '.join(operands)})"


def _item(node):
    text = render(node.value)
    text += f"::{node.value.type}" if type(node.value) is ir.Cast else ""
    text += f" as {node.alias.text}" if node.alias else ""
    text += f" as ({_list(node.names)})" if node.names else ""
    return text + (" open" if node.is_open else "")


def _alias(node):
    return (node.name.text if node.name else "") + (f"({_list(node.columns)})" if node.columns else "")


def _generic(node):
    """Fields that have their default are left out, and those that have none go without their name."""
    shown = []
    for field in fields(node):
        value = getattr(node, field.name)
        if field.name in ("start", "end", "may_repeat", "takes_defaults", "fills_part", "has_numbered_labels") or (
            not field.required and value == field.default
        ):
            continue
        shown.append(
            render(value) if field.required else field.name if value is True else f"{field.name}={render(value)}"
        )
    return f"{type(node).__name__}({' '.join(shown)})" if shown else type(node).__name__


_RENDERERS = {
    Name: lambda node: node.text,
    TableName: lambda node: _dotted(node.parts),
    tuple: lambda node: f"[{_list(node)}]",
    ir.ColumnRef: lambda node: _dotted(node.parts),
    ir.VariableRef: lambda node: f"var({_dotted(node.parts)})",
    ir.Condition: lambda node: render(node.value),
    ir.ColumnSpec: lambda node: f"{node.name.text} {node.type}".strip(),
    ir.TableRef: lambda node: " ".join(render(part) for part in (node.name, node.alias, node.offset) if part),
    _Operation: _show_operation,
    ir.Item: _item,
    ir.Alias: _alias,
}


def rendered(node, dialect):
    """Which functions aggregate or make rows depends on the dialect."""
    token = _DIALECT.set(get_dialect(dialect))
    try:
        return render(node)
    finally:
        _DIALECT.reset(token)


def render(node):
    node = _reduced(node, _DIALECT.get())
    if type(node) in _RENDERERS:
        return _RENDERERS[type(node)](node)
    if isinstance(node, Struct):
        return _generic(node)
    return str(node.value if isinstance(node, Enum) else node)


def walk(node):
    """Every struct in the IR, outermost first."""
    stack = [node]
    while stack:
        node = stack.pop()
        if isinstance(node, tuple):
            stack += reversed(node)
        elif isinstance(node, Struct):
            yield node
            stack += [getattr(node, name) for name in reversed(node.__struct_fields__)]
