"""Rewrites a template's tree, so that it runs through the sandbox and reports where its output comes from."""

import re
from collections.abc import Iterator

from jinja2 import nodes
from jinja2.visitor import NodeTransformer

from headwater.templating.jinja.pieces import TemplateText
from headwater.templating.jinja.sandbox import sandbox

_SELECT = re.compile(r"\bselect\b", re.IGNORECASE)
_CAPTURES = (nodes.Macro, nodes.CallBlock, nodes.FilterBlock, nodes.AssignBlock)


Part = tuple[int, bool, str]
"""A position, whether it is text, and the text or the shared tag."""


class Stretch(str):
    """Text, and tags that are compiled by themselves. Jinja's parser takes it for one piece of text."""

    parts: list[Part]

    def __new__(cls, parts: list[Part]) -> "Stretch":
        stretch = super().__new__(cls, " " + " ".join([text for _, is_text, text in parts if is_text]))
        stretch.parts = parts
        return stretch


def hook(name: str, value: nodes.Expr, *arguments: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(value, f"<{name}>", list(arguments), [], None, None)


def _parts_of(node: nodes.TemplateData) -> list[Part]:
    return node.data.parts if isinstance(node.data, Stretch) else [(node.lineno, True, node.data)]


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
        self.constants: list[object] = []
        """Positions and stretches. The tree has only their numbers, so that other templates may have the same."""
        self.quoted_positions: list[int] = []
        """Those that Jinja puts into messages."""
        self._path = path
        self._is_traced = is_traced
        self._numbers_strings = numbers_strings
        self._is_in_macro = False

    def visit(self, node: nodes.Node, *args: object, **kwargs: object) -> nodes.Node | list[nodes.Node]:
        if type(node) is nodes.TemplateData:
            return node if self._is_traced else list(self._untraced(node))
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
            return list(self._traced(node.nodes))
        if isinstance(node, nodes.If):
            # An `elif` is an `If` in a list that may hold nothing else, so the mark goes in the test.
            node.test = nodes.Or(self._mark(node), node.test)
            return node
        return [nodes.ExprStmt(self._mark(node)), *statements]

    def _constant(self, value: object) -> nodes.Const:
        self.constants.append(value)
        return nodes.Const(len(self.constants) - 1)

    def _mark(self, node: nodes.Node) -> nodes.Expr:
        return hook("mark", self._constant(node.lineno))

    def _traced(self, children: list[nodes.Expr]) -> Iterator[nodes.Node]:
        for child in children:
            if isinstance(child, nodes.TemplateData):
                yield nodes.ExprStmt(hook("emit", self._constant(_parts_of(child))))
            else:
                yield from (nodes.ExprStmt(self._mark(child)), nodes.Output([child]))

    def _untraced(self, node: nodes.TemplateData) -> Iterator[nodes.Node]:
        for start, is_text, text in _parts_of(node):
            if is_text and not self._is_in_macro and text.strip():
                self.captured.append(TemplateText(start + len(text) - len(text.lstrip()), text.strip()))
            yield (nodes.TemplateData(text) if is_text else hook("shared", nodes.Const(text))).set_lineno(start)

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
            case nodes.CondExpr(expr2=None):
                self.quoted_positions.append(node.lineno)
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
