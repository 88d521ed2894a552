"""Rewrites a template's tree, so that it runs through the sandbox and reports where its output comes from."""

import re
from collections.abc import Iterator
from itertools import groupby

from jinja2 import nodes
from jinja2.visitor import NodeTransformer

from headwater.templating.jinja.pieces import TemplateText
from headwater.templating.jinja.sandbox import sandbox

SHARED = "<shared>"
"""Starts the name that stands for a tag which is compiled by itself."""
_SELECT = re.compile(r"\bselect\b", re.IGNORECASE)
_CAPTURES = (nodes.Macro, nodes.CallBlock, nodes.FilterBlock, nodes.AssignBlock)


def _part(node: nodes.Expr) -> tuple[int, bool, str] | None:
    """What `_emit` takes for a node, if it takes it."""
    match node:
        case nodes.TemplateData():
            return node.lineno, True, node.data
        case nodes.Filter(name="<shared>", node=nodes.Const(value=tag)):
            return node.lineno, False, tag
    return None


def _traced_output(children: list[nodes.Expr]) -> Iterator[nodes.Node]:
    for is_data, group in groupby(children, key=lambda child: _part(child) is not None):
        if is_data:
            yield nodes.ExprStmt(hook("emit", nodes.Const(tuple(map(_part, group)))))
        else:
            for child in group:
                yield from (nodes.ExprStmt(_mark(child)), nodes.Output([child]))


def _mark(node: nodes.Node) -> nodes.Expr:
    return hook("mark", nodes.Const(node.lineno))


def hook(name: str, value: nodes.Expr, *arguments: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(value, f"<{name}>", list(arguments), [], None, None)


def _holds_query(body: list[nodes.Node]) -> bool:
    return any(_SELECT.search(text.data) for node in body for text in node.find_all(nodes.TemplateData))


def _width(target: nodes.Node) -> nodes.Const:
    return nodes.Const(len(target.items) if isinstance(target, nodes.Tuple) else 0)


class Instrument(NodeTransformer):
    """Routes through the sandbox what Jinja would do directly, and marks the position before each statement."""

    def __init__(self, path: str, *, is_traced: bool, numbers_strings: bool = False) -> None:
        """If it `numbers_strings`, each string in the tree is the number of one that is given when it runs."""
        self.captured: list[TemplateText] = []
        self.snapshots: dict[int, str] = {}
        self._path = path
        self._is_traced = is_traced
        self._numbers_strings = numbers_strings
        self._is_in_macro = False

    def visit(self, node: nodes.Node, *args: object, **kwargs: object) -> nodes.Node | list[nodes.Node]:
        outer = self._is_traced, self._is_in_macro
        if isinstance(node, nodes.If) and self._is_traced and _holds_query(node.body):
            node.test = nodes.Or(node.test, hook("seeks query", nodes.Const(None)))
        if isinstance(node, _CAPTURES):
            self._is_traced, self._is_in_macro = False, self._is_in_macro or isinstance(node, nodes.Macro)
        self.generic_visit(node)
        self._is_traced, self._is_in_macro = outer
        if isinstance(node, nodes.Expr):
            return self._expression(node)
        if not isinstance(node, nodes.Stmt):
            return node
        statements = self._statement(node)
        if not self._is_traced or isinstance(node, nodes.Scope):
            return statements
        if isinstance(node, nodes.Output) and statements[0] is node:
            return list(_traced_output(node.nodes))
        if isinstance(node, nodes.If):
            # An `elif` is an `If` in a list that may hold nothing else, so the mark goes in the test.
            node.test = nodes.Or(_mark(node), node.test)
            return node
        return [nodes.ExprStmt(_mark(node)), *statements]

    def _statement(self, node: nodes.Stmt) -> list[nodes.Node]:
        match node:
            case nodes.Output(nodes=[nodes.Filter(name="<snapshot>", node=nodes.Const(value=name))]):
                self.snapshots[node.lineno] = name
                return [nodes.Output([nodes.Const(";" if len(self.snapshots) > 1 else "")], lineno=node.lineno)]
            case nodes.For():
                weight = sum(len(text.data) for text in node.find_all(nodes.TemplateData))
                node.iter = hook("loop", node.iter, _width(node.target), nodes.Const(weight))  # type: ignore[arg-type]
            case nodes.Assign(target=nodes.Tuple()):
                node.node = hook("unpack", node.node, _width(node.target))  # type: ignore[arg-type]
            case nodes.Include():
                flags = nodes.Const(node.ignore_missing), nodes.Const(self._is_traced)
                return [nodes.Output([self._other_file("include", node, *flags)])]
            case nodes.Extends():
                return [nodes.Output([hook("unknown sql", nodes.Const("include"))])]
            case nodes.Import():
                return [_assign(node.target, self._other_file("import", node, nodes.Const(node.target)))]
            case nodes.FromImport():
                module = self._other_file("import", node, nodes.Const("import"))
                pairs = ((name, name) if isinstance(name, str) else name for name in node.names)
                return [_assign(alias, hook("imported", module, nodes.Const(name))) for name, alias in pairs]
        return [node]

    def _other_file(
        self, name: str, node: nodes.Include | nodes.Import | nodes.FromImport, *arguments: nodes.Expr
    ) -> nodes.Expr:
        context = nodes.DerivedContextReference() if node.with_context else nodes.Const(None)
        return hook(name, node.template, nodes.Const(self._path), context, *arguments)

    def _expression(self, node: nodes.Expr) -> nodes.Expr:
        result: nodes.Expr = node
        match node:
            case nodes.TemplateData() if not self._is_traced and not self._is_in_macro and node.data.strip():
                self.captured.append(
                    TemplateText(node.lineno + len(node.data) - len(node.data.lstrip()), node.data.strip())
                )
            case nodes.Name() if node.name.startswith(SHARED):
                result = hook("shared", nodes.Const(node.name.removeprefix(SHARED)))
            case nodes.Const(value=str()) if self._numbers_strings:
                result = hook("string", nodes.Const(int(node.value)))
            case nodes.Concat():
                result = hook("concatenate", nodes.List(node.nodes))
            case nodes.Compare(ops=[operand]):
                name = operand.op.removeprefix("not")
                result = hook("compare", node.expr, nodes.Const(name), operand.expr)
                result = result if name == operand.op else nodes.Not(result)
            case nodes.Getitem(arg=nodes.Slice(start=start, stop=stop, step=step)):
                result = hook("slice", node.node, *(bound or nodes.Const(None) for bound in (start, stop, step)))
            case nodes.Filter(node=nodes.Expr() as value) if (
                node.name not in sandbox().filters and node.name != "<snapshot>"
            ):
                result = hook("unknown filter", value, nodes.Const(node.name))
            case nodes.Test() if node.name not in sandbox().tests:
                result = hook("unknown filter", node.node, nodes.Const(node.name))
        result.lineno = node.lineno
        return result


def _assign(name: str, value: nodes.Expr) -> nodes.Node:
    return nodes.Assign(nodes.Name(name, "store"), value)
