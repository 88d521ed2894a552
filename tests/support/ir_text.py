"""Renders the IR of queries as compact text, for tests to compare.

`_` is a literal, and `name!(…)` a `Call`. An `Operation` is shown by its role: `f`, `agg`, `if`, `over` or `sort`,
with `+` where it keeps fields and `*` where it makes rows. Most other nodes are their class name, and the fields that
differ from the default.
"""

from enum import Enum

from msgspec import Struct
from msgspec.structs import fields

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


def _list(nodes):
    return ", ".join(map(render, nodes))


def _dotted(parts):
    return ".".join(part.text for part in parts)


def _operation(node):
    if node == ir.Operation():
        return "_"
    return (
        f"{_ROLES[node.role]}{'+' if node.keeps_fields else ''}{'*' if node.makes_rows else ''}({_list(node.operands)})"
    )


def _item(node):
    text = render(node.value)
    text += f"::{node.type}" if node.type else ""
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
        if field.name in ("start", "end") or (not field.required and value == field.default):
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
    ir.Call: lambda node: f"{render(node.name)}!({_list(node.arguments)})",
    ir.Condition: lambda node: render(node.value),
    ir.ColumnSpec: lambda node: f"{node.name.text} {node.type}".strip(),
    ir.TableRef: lambda node: " ".join(render(part) for part in (node.name, node.alias, node.offset) if part),
    ir.Operation: _operation,
    ir.Item: _item,
    ir.Alias: _alias,
}


def render(node):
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
