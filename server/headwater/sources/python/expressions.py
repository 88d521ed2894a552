"""Works out the strings that expressions give, and notes each that may be SQL."""

import ast
import re
from collections.abc import Sequence
from itertools import count

from headwater.base.lines import Span
from headwater.sources.python import formatting
from headwater.sources.python.calls import Call, Calls, Frame, Value
from headwater.sources.python.findings import Finding
from headwater.sources.python.literals import Code
from headwater.syntax.dynamic.texts import (
    Hole,
    Piece,
    Text,
    constant,
    either,
    has_pieces,
    is_within_limits,
    joined,
    replaced,
    separated,
    start_of,
)

_KEEP_RECEIVER = frozenset("bindparams columns lower lstrip render rstrip strip substitute upper".split())
_KEEP_ARGUMENT = frozenset("SQL Template cleandoc dedent list sorted str tuple".split())
_GIVE_VALUE = frozenset("Literal Placeholder float int len".split())
_SHOW_TEXT = re.compile(
    r"_|\w*gettext\w*|print|input|echo|debug|info|warn(?:ing)?|error|exception|critical|compile|add_argument"
    r"|\w*(?:Error|Exception|Warning)"
)
_CHANGE_LIST = frozenset("add append extend insert pop remove update".split())

Names = dict[str, Value]
"""What is known of each variable, and of each `self.name`."""


class Evaluator:
    def __init__(self, code: Code, calls: Calls) -> None:
        self.names: Names = {}
        self.code = code
        self._calls = calls
        self._decisions = count()
        self._field: Span | None = None
        """The field of an f-string that is being read. Python 3.11 gives what is inside no right positions."""

    def one_of(self, arms: Sequence[Value]) -> Value | None:
        texts = [arm for arm in arms if isinstance(arm, tuple)]
        if not texts or len(texts) < len(arms):
            return arms[0] if arms and all(arm is arms[0] for arm in arms) else None
        text = either(next(self._decisions), texts)
        return text if is_within_limits(text) else None

    def value(self, node: ast.expr) -> Value:
        """Of an expression that is no part of a longer string."""
        value = self.part(node)
        is_made_here = not isinstance(node, ast.Name | ast.Attribute | ast.Subscript)
        if is_made_here and isinstance(value, tuple) and has_pieces(value):
            self._calls.note(Finding(value, self._span(node)[1]))
        return value

    def part(self, node: ast.expr) -> Value:
        value = self._known(node)
        return self.hole(node) if value is None or (isinstance(value, tuple) and not is_within_limits(value)) else value

    def text(self, node: ast.expr) -> Text:
        return value if isinstance(value := self.part(node), tuple) else self.hole(node)

    def hole(self, node: ast.expr, *, is_value: bool = False) -> Text:
        return (Hole(name_of(node) or "value", *self._span(node), is_value=is_value),)

    def _span(self, node: ast.expr) -> Span:
        return self._field or self.code.span(node)

    def _known(self, node: ast.expr) -> Value | None:
        match node:
            case ast.Constant(value=str(text)) if self._field:
                return (Piece(text, self._field[0], self._field[0]),)
            case ast.Constant(value=str()) | ast.JoinedStr() if not self._field:
                return self._string(node)
            case ast.Constant(value=int() | float()):
                return self.hole(node, is_value=True)
            case ast.Name(id=name):
                return self.names.get(name)
            case ast.Attribute(value=ast.Name(id=owner), attr=name) if f"{owner}.{name}" in self.names:
                return self.names[f"{owner}.{name}"]
            case ast.Attribute(attr="write"):
                return frame if isinstance(frame := self.part(node.value), Frame) else None
            case ast.Subscript():
                table, key = self.part(node.value), constant(self.part(node.slice))
                return table.get(key) if isinstance(table, dict) and key else None
            case ast.BinOp(op=ast.Add() | ast.Mod()):
                return self._operation(node)
            case ast.IfExp():
                self.value(node.test)
                return self.one_of([self.part(node.body), self.part(node.orelse)])
            case ast.List() | ast.Tuple() | ast.Set():
                return [self.value(each) for each in node.elts]
            case ast.Dict():
                keys = [constant(key and self.part(key)) for key in node.keys]
                return {key: value for key, value in zip(keys, map(self.value, node.values), strict=True) if key}
            case ast.Call():
                return self._call(node)
            case ast.Await():
                return self.part(node.value)
        self._pass_over(node)
        return None

    def _pass_over(self, node: ast.AST) -> None:
        """A lambda or a comprehension has names of its own."""
        outer = self.names
        if isinstance(node, ast.Lambda | ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp):
            own = bound_in(node)
            self.names = {name: value for name, value in outer.items() if name not in own}
        elif isinstance(node, ast.NamedExpr):
            outer.pop(node.target.id, None)
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.value(child)
            else:
                self._pass_over(child)
        self.names = outer

    def _string(self, node: ast.Constant | ast.JoinedStr) -> Text:
        values = node.values if isinstance(node, ast.JoinedStr) else ()
        fields = (each for each in values if isinstance(each, ast.FormattedValue))
        text: list[Text] = []
        for part in self.code.parts(node):
            if isinstance(part, Piece):
                text.append((part,))
            elif field := next(fields, None):
                self._field = part
                text.append(
                    self.hole(field.value, is_value=True) if field.conversion == ord("r") else self.text(field.value)
                )
                self._field = None
        return joined(text)

    def _operation(self, node: ast.BinOp) -> Value | None:
        left, right = self.part(node.left), self.part(node.right)
        if isinstance(node.op, ast.Add):
            if isinstance(left, list) and isinstance(right, list):
                return (left + right)[:1000] + [self.hole(node)] * (len(left) + len(right) > 1000)
            text = left + right if isinstance(left, tuple) and isinstance(right, tuple) else ()
            return text if has_pieces(text) else None
        if not (isinstance(left, tuple) and has_pieces(left)):
            return None
        given = right if isinstance(right, dict) else _numbered(right if isinstance(right, list) else [right])
        return formatting.interpolated(left, _texts_in(given), self._span(node.right))

    def _call(self, node: ast.Call) -> Value | None:
        name = name_of(node.func)
        receiver = self.part(node.func.value) if isinstance(node.func, ast.Attribute) else None
        if not isinstance(node.func, ast.Attribute | ast.Name):
            self.value(node.func)
        read = self.part if _SHOW_TEXT.fullmatch(name) else self.value
        arguments = [read(each) for each in node.args]
        keywords: dict[str, Value] = {}
        for each in node.keywords:
            value = read(each.value)
            keywords |= {each.arg: value} if each.arg else value if isinstance(value, dict) else {}
        call = Call(name, receiver, arguments, keywords, self._span(node))
        if isinstance(receiver, list) and name in _CHANGE_LIST:
            receiver.append(self.hole(node))
        elif isinstance(receiver, dict) and name in _CHANGE_LIST:
            receiver.clear()
        if name in _GIVE_VALUE:
            return self.hole(node.args[0] if node.args else node, is_value=True)
        if any(isinstance(each, ast.Starred) for each in node.args):
            arguments.clear()
        return _on_strings(call) or self._calls.result_of(call)


def _on_strings(call: Call) -> Value | None:
    receiver, texts = call.receiver, [each for each in call.arguments if isinstance(each, tuple)]
    if call.name in _KEEP_ARGUMENT and call.arguments:
        return call.arguments[0]
    if call.name == "dict":
        return call.keywords
    if call.name == "Identifier":
        return separated((call.word("."),), [_quoted(each) for each in texts])
    if call.name == "Column" and texts:
        return texts[0]
    if not isinstance(receiver, tuple) or (receiver and not has_pieces(receiver)):
        return None
    if call.name == "format":
        return formatting.formatted(receiver, _texts_in(_numbered(call.arguments) | call.keywords), call.span)
    if call.name == "join" and call.arguments and isinstance(items := call.arguments[0], list):
        unknown = (Hole("value", *call.span),)
        return separated(receiver, [each if isinstance(each, tuple) else unknown for each in items])
    if call.name == "replace" and len(texts) == 2:
        return replaced(receiver, texts[0], texts[1])
    return receiver if call.name in _KEEP_RECEIVER else None


def _quoted(name: Text) -> Text:
    """Quotes are left out where they change nothing, so that the name can be renamed."""
    text = constant(name)
    if not text or (text.isidentifier() and text.islower()):
        return name
    start, end = start_of(name), start_of(name[-1:]) + len(constant(name[-1:]) or "")
    return Piece('"', start, start), *name, Piece('"', end, end)


def bound_in(node: ast.AST) -> list[str]:
    """The names that it binds, each as often as it does."""
    found = []
    for each in ast.walk(node):
        if isinstance(each, ast.arg):
            found.append(each.arg)
        elif isinstance(each, ast.Name | ast.Attribute) and not isinstance(each.ctx, ast.Load):
            found.append(each.id if isinstance(each, ast.Name) else f"self.{each.attr}")
    return found


def name_of(node: ast.expr) -> str:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Subscript(slice=ast.Constant(value=str(key))) if key.isidentifier():
            return key
        case ast.Call():
            return name_of(node.func)
    return ""


def _numbered(values: Sequence[Value]) -> dict[str, Value]:
    return {str(number): value for number, value in enumerate(values)}


def _texts_in(values: dict[str, Value]) -> formatting.Arguments:
    return {key: value for key, value in values.items() if isinstance(value, tuple)}
