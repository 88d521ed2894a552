"""Walks the statements of a program, and follows what its variables hold. Nothing is run."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress

from headwater.sources.python.calls import Calls, Value
from headwater.sources.python.expressions import Evaluator, Names, bound_in, name_of
from headwater.sources.python.findings import Finding
from headwater.sources.python.literals import Code, parsed
from headwater.syntax.dynamic.texts import Hole, Text, has_pieces, start_of

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_MIGRATES = re.compile(r"up|forwards?|migrate|(?:run_)?upgrade")
_UNDOES = re.compile(r"down|backwards?|downgrade")
"""The names that migration tools call. One that undoes a step is about the tables of another time."""
_JUMPS = (ast.Return, ast.Raise, ast.Continue, ast.Break)


class Program:
    """One file, or the cells of one notebook."""

    def __init__(self, text: str) -> None:
        self.calls = Calls()
        self._text = text
        self._evaluator = Evaluator(Code(text, 0, 0), self.calls)
        self._functions: list[tuple[_Function, Names]] = []
        """Those of the scope that is being read, each with the constants of its class."""

    def read(self, module: ast.Module, start: int, end: int) -> None:
        """`module` was parsed from that span of the text."""
        self._evaluator.code = Code(self._text, start, end)
        names = self._evaluator.names
        with suppress(RecursionError):
            self._scope(module, module.body)
            names = self._evaluator.names
        self._evaluator.names, self.calls.may_not_run = names, False

    def _scope(self, owner: ast.AST, body: Sequence[ast.stmt]) -> None:
        """Its functions are read last, and see only the names that it gives one value."""
        evaluator, self._functions = self._evaluator, []
        self._block(body)
        names, functions = evaluator.names, self._functions
        changing = _changing_in(owner) if functions else set()
        for function, of_class in (each for each in functions if not _UNDOES.fullmatch(each[0].name)):
            self.calls.may_not_run = not _MIGRATES.fullmatch(function.name)
            hidden = changing.union(bound_in(function.args))
            evaluator.names = {name: value for name, value in (names | of_class).items() if name not in hidden}
            self._scope(function, function.body)
        evaluator.names = names

    def _block(self, body: Iterable[ast.stmt]) -> None:
        for statement in body:
            self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        evaluator = self._evaluator
        match node:
            case ast.Expr(value=ast.Constant()):
                pass  # A docstring, or code that is switched off.
            case ast.Assign():
                value = evaluator.value(node.value)
                for target in node.targets:
                    self._assign(target, value)
            case ast.AnnAssign(value=ast.expr() as given):
                self._assign(node.target, evaluator.value(given))
            case ast.AugAssign():
                operation = ast.copy_location(ast.BinOp(node.target, node.op, node.value), node)
                self._assign(node.target, evaluator.value(operation))
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._evaluate([*node.decorator_list, *node.args.defaults])
                self._functions.append((node, {}))
            case ast.ClassDef():
                self._class(node)
            case ast.If():
                evaluator.value(node.test)
                self._branches([node.body, node.orelse])
            case ast.Match():
                evaluator.value(node.subject)
                self._branches([*(case.body for case in node.cases), []])
            case ast.Try() | ast.TryStar():
                self._block(node.body)
                self._branches([node.orelse, *(handler.body for handler in node.handlers)])
                self._block(node.finalbody)
            case ast.With() | ast.AsyncWith():
                self._with(node)
            case ast.For() | ast.AsyncFor() | ast.While():
                self._loop(node)
            case _:
                self._evaluate(ast.iter_child_nodes(node))

    def _evaluate(self, nodes: Iterable[ast.AST]) -> None:
        for node in nodes:
            if isinstance(node, ast.expr):
                self._evaluator.value(node)

    def _assign(self, target: ast.expr, value: Value | None) -> None:
        names = self._evaluator.names
        self._forget(target)
        if isinstance(target, ast.Subscript) and isinstance(target.value, ast.Name):
            names.pop(target.value.id, None)
        elif isinstance(target, ast.Tuple) and isinstance(value, list) and len(value) == len(target.elts):
            for each, part in zip(target.elts, value, strict=True):
                self._assign(each, part)
        # A placeholder is named after the variable, and not after what gave it its value.
        elif isinstance(target, ast.Name) and value is not None and not _is_unknown(value):
            names[target.id] = value

    def _forget(self, target: ast.AST | None) -> None:
        for name in bound_in(target) if target else ():
            self._evaluator.names.pop(name, None)

    def _with(self, node: ast.With | ast.AsyncWith) -> None:
        for item in node.items:
            self._evaluator.value(item.context_expr)
            self._forget(item.optional_vars)
        first = len(self.calls.findings)
        self._block(node.body)
        # A test may hold SQL that is wrong on purpose.
        if any("raises" in name_of(item.context_expr).lower() for item in node.items):
            del self.calls.findings[first:]

    def _class(self, node: ast.ClassDef) -> None:
        outer, first = self._evaluator.names, len(self._functions)
        self._evaluator.names = dict(outer)
        self._block(node.body)
        own = {name: value for name, value in self._evaluator.names.items() if outer.get(name) is not value}
        # An empty one is there for subclasses to fill in.
        constants = {f"{owner}.{name}": value for owner in ("self", "cls") for name, value in own.items() if value}
        for _, of_class in self._functions[first:]:
            of_class.update(constants | of_class)
        self._evaluator.names = outer | {f"{node.name}.{name}": value for name, value in own.items()}

    def _branches(self, arms: Sequence[Sequence[ast.stmt]]) -> None:
        evaluator, calls = self._evaluator, self.calls
        before, outcomes, outer, calls.may_not_run = evaluator.names, [], calls.may_not_run, True
        for arm in arms:
            evaluator.names = dict(before)
            self._block(arm)
            if not (arm and isinstance(arm[-1], _JUMPS)):
                outcomes.append(evaluator.names)
        evaluator.names, calls.may_not_run = {} if outcomes else before, outer
        for name in dict.fromkeys(name for outcome in outcomes for name in outcome):
            values = [outcome[name] for outcome in outcomes if name in outcome]
            if len(values) < len(outcomes):
                values.append(_unknown(name, values[0]))
            is_same = all(each is values[0] for each in values)
            if (value := values[0] if is_same else evaluator.one_of(values)) is not None:
                evaluator.names[name] = value

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While) -> None:
        """What a loop appends to a text is not known."""
        evaluator = self._evaluator
        items = evaluator.value(node.test if isinstance(node, ast.While) else node.iter)
        changed = {name for each in node.body for name in bound_in(each)}
        grown = {
            name: (*text, *_unknown(name, text))
            for name, text in evaluator.names.items()
            if name in changed and isinstance(text, tuple)
        }
        for name in changed:
            evaluator.names.pop(name, None)
        evaluator.names.update(grown)
        if not isinstance(node, ast.While):
            self._assign(node.target, evaluator.one_of(items) if isinstance(items, list) else None)
        self._branches([node.body, []])
        evaluator.names.update(grown)
        for text in filter(has_pieces, grown.values()):
            self.calls.note(Finding(text, start_of(text)))
        self._block(node.orelse)


def _unknown(name: str, near: Value) -> Text:
    at = start_of(near) if isinstance(near, tuple) else 0
    return (Hole(name.rpartition(".")[2], at, at),)


def _is_unknown(value: Value) -> bool:
    return isinstance(value, tuple) and len(value) == 1 and isinstance(value[0], Hole) and not value[0].is_value


def _changing_in(scope: ast.AST) -> set[str]:
    """The names whose value may be another when a function of the scope is called."""
    counts, pending = Counter[str](), list(ast.iter_child_nodes(scope))
    for node in pending:
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            counts[node.id] += 1
        elif not isinstance(node, _Function | ast.ClassDef):
            pending += ast.iter_child_nodes(node)
    changing = {name for name, count in counts.items() if count > 1}
    for node in ast.walk(scope):
        if isinstance(node, ast.Global | ast.Nonlocal):
            changing.update(node.names)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            changing.update((f"self.{node.attr}", f"cls.{node.attr}"))
    return changing


def calls_in(text: str) -> Calls:
    program = Program(text)
    if module := parsed(text):
        program.read(module, 0, len(text))
    return program.calls
