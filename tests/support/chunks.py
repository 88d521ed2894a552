"""Renders what the readers make of a script as compact text, one line for each block."""

from enum import Enum

from msgspec import Struct

from headwater.model import queries, statements
from headwater.model.names import Name, TableName
from headwater.model.trees import children
from headwater.syntax.reader import read_chunk
from headwater.syntax.splitting.splitter import split

_COMPUTED = (
    queries.Literal,
    queries.Opaque,
    queries.Unary,
    queries.Binary,
    queries.Cast,
    queries.Case,
    queries.Subscript,
    queries.Row,
    queries.Array,
)


def _is_computed(node):
    return isinstance(node, _COMPUTED) or (isinstance(node, queries.Call) and node.is_built_in)


def render_script(sql, dialect):
    lines = []
    for start, end in split(sql, dialect):
        text = sql[start:end]
        lines += _blocks(read_chunk(text, dialect).blocks, text)
    return "\n".join(lines)


def _blocks(blocks, text):
    return [line for block in blocks for line in _block(block, text)]


def _indented(blocks, text):
    return [f"  {line}" for line in _blocks(blocks, text)]


def _block(block, text):
    match block:
        case statements.Choice(arms):
            return [
                line for index, arm in enumerate(arms) for line in ("or" if index else "either", *_indented(arm, text))
            ]
        case statements.Loop(body):
            return ["loop", *_indented(body, text)]
        case statements.Routine():
            head = _statement(block.header, text) if block.header else "block"
            head += f" takes {_show(tuple(each.name for each in block.parameters))}" if block.parameters else ""
            head += f" on {block.trigger_table.text}" if block.trigger_table else ""
            head += f" rows {_show(block.row_names)}" if block.row_names else ""
            return [head, *_indented(block.body, text)]
    is_implied_declaration = isinstance(block.effect, statements.Declare) and block.start == block.end
    return [] if is_implied_declaration else [_statement(block, text)]


def _statement(statement, text):
    body = statement.body()
    parts = [_effect(statement.effect)] if statement.effect else []
    parts += [_show(body)] if body else []
    parts += [f"!{problem.code} at {text[problem.start : problem.end][:20]}" for problem in statement.problems]
    return " ".join(parts).rstrip()


def _effect(effect):
    if isinstance(effect, statements.Create):
        return " ".join([effect.kind.value, effect.name.text, *_options(effect, "name", "kind")])
    return _show(effect)


def _options(node, *shown):
    """The fields that differ from their defaults."""
    defaults = dict(zip(reversed(node.__struct_fields__), reversed(node.__struct_defaults__), strict=False))
    for field in node.__struct_fields__:
        value = getattr(node, field)
        if field in (*shown, "start", "end", "replaces", "takes_defaults") or (
            field in defaults and value == defaults[field]
        ):
            continue
        yield field if value is True else f"{field}={_show(value)}" if field in defaults else _show(value)


def _leaves(node):
    """What a computation reads."""
    found = []
    for child in children(node):
        found += _leaves(child) if _is_computed(child) else [child]
    return tuple(found)


def _show(node):
    match node:
        case Name() | TableName():
            return node.text
        case tuple():
            return f"({', '.join(map(_show, node))})"
        case queries.ColumnSpec():
            return " ".join(filter(None, [node.name.text, node.type, *_options(node, "name", "type")]))
        case queries.ColumnRef() | queries.VariableRef():
            return ".".join(part.text for part in node.parts)
        case queries.Item() | queries.Condition():
            return _show(node.value)
        case queries.Star():
            return "*"
        case _ if _is_computed(node):
            return f"f{_show(_leaves(node))}"
        case queries.Call():
            return f"Call({node.name.text} {_show(node.arguments)})"
        case statements.Receiver():
            return node.variable.text
        case queries.TableRef():
            return node.name.text
        case queries.Select():
            return f"select{_show(node.items)}" + (f" from {_show(node.source)}" if node.source else "")
        case statements.Structure():
            return " ".join(filter(None, [node.columns and _show(node.columns), *_options(node, "columns")]))
        case statements.ColumnUse():
            return f"{node.purpose} {node.table.text if node.table else ''}{_show(node.values)}"
        case Enum():
            return node.name
        case Struct():
            options = " ".join(_options(node))
            return type(node).__name__ + (f"[{options}]" if options else "")
    return repr(node)
