"""Compiles a template so that it reports where its output comes from. A broken tag is skipped.

Jinja's parser copies each token's line number to its nodes. It is given offsets instead, so nodes and errors have them.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby

from jinja2 import Template, TemplateSyntaxError, nodes, pass_context
from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream
from jinja2.parser import Parser
from jinja2.runtime import Context
from jinja2.visitor import NodeTransformer

from headwater.base.lines import Span
from headwater.templating.jinja.pieces import TemplatePart, TemplateText, local_names, pieces_of
from headwater.templating.jinja.run import CURRENT
from headwater.templating.jinja.sandbox import Sandbox

_REPAIRS = 3
_SHARED = "<shared>"
_BLOCK_TAG = re.compile(r"\{%(?:(?!\{%).)*?%\}", re.DOTALL)
_ANY_TAG = re.compile(r"\{[{%#](?:(?:(?!\{[{%]).)*?[}%#]\}|[^\n]*)", re.DOTALL)
_SELECT = re.compile(r"\bselect\b", re.IGNORECASE)
_CAPTURES = (nodes.Macro, nodes.CallBlock, nodes.FilterBlock, nodes.AssignBlock)


@dataclass
class CompiledTemplate:
    template: Template
    pieces: list[TemplatePart]
    captured: list[TemplateText]
    """The text of `set`, `call` and `filter` blocks, which some other tag prints."""
    snapshots: dict[int, str]
    """The name of each snapshot, by the start of its tag."""
    error: tuple[Span, str] | None = None

    def piece_at(self, offset: int) -> TemplatePart:
        return self.pieces[max(bisect_right(self.pieces, offset, key=lambda piece: piece.start) - 1, 0)]


class _DbtBlocks(Extension):
    """A snapshot is its body. The other blocks define things that give no SQL."""

    tags = {"snapshot", "docs", "test", "data_test", "materialization"}  # noqa: RUF012

    def parse(self, parser: Parser) -> nodes.Node:
        tag = next(parser.stream)
        name = parser.stream.current.value
        while parser.stream.current.type not in ("block_end", "eof"):
            next(parser.stream)
        body = parser.parse_statements((f"name:end{tag.value}",), drop_needle=True)
        if tag.value != "snapshot":
            return nodes.Scope([], lineno=tag.lineno)
        return nodes.Scope([nodes.Output([_hook("snapshot", nodes.Const(name))], lineno=tag.lineno), *body])


@cache
def sandbox() -> Sandbox:
    environment = Sandbox()
    environment.add_extension(_DbtBlocks)
    environment.filters.update({_SHARED: _render_shared, "<emit>": _emit})
    return environment


@lru_cache(maxsize=8192)
def compile_macro(source: str, path: str = "") -> Template:
    """A template whose output is not traced. Raises `TemplateSyntaxError`."""
    return _compile(_with_line_feeds(source), path, is_traced=False).template


def render_untraced(source: str, names: dict[str, object]) -> str:
    template = compile_macro(source)
    return "".join(template.root_render_func(template.new_context(names, shared=True)))


def compile_traced(source: str, path: str = "") -> CompiledTemplate:
    """Blanks out broken tags until the rest compiles, and keeps the first error. Includes start from `path`."""
    source, first_error = _with_line_feeds(source), None
    for attempt in range(_REPAIRS + 1):
        try:
            compiled = _compile(source, path, is_traced=True)
        except TemplateSyntaxError as error:
            tag = _broken_tag(source, error.lineno)
            first_error = first_error or (tag.span() if tag else _last_block(source), error.message or "")
            if tag and attempt < _REPAIRS - 1:
                source = source[: tag.start()] + _blank(tag) + source[tag.end() :]
            else:
                source = _BLOCK_TAG.sub(_blank, source)
        else:
            break
    else:
        compiled = _compile(_ANY_TAG.sub(_blank, source), path, is_traced=True)
    compiled.error = first_error
    return compiled


def _broken_tag(source: str, offset: int) -> re.Match[str] | None:
    """The tag at an error, or an earlier one that was never closed."""
    earlier = (tag for tag in _ANY_TAG.finditer(source) if tag.start() <= offset)
    return next((tag for tag in earlier if offset < tag.end() or not tag[0].endswith("}")), None)


def _last_block(source: str) -> Span:
    return [(0, 0), *(tag.span() for tag in _BLOCK_TAG.finditer(source))][-1]


def _blank(tag: re.Match[str]) -> str:
    return " " * len(tag[0])


def _with_line_feeds(source: str) -> str:
    """Jinja would shorten each CRLF, and so move all that follows."""
    return source.replace("\r\n", " \n").replace("\r", "\n")


def _compile(source: str, path: str, *, is_traced: bool) -> CompiledTemplate:
    environment = sandbox()
    pieces = pieces_of(source, environment)
    parser = Parser(environment, "")
    parser.stream = TokenStream(_tokens(source, pieces, shares_tags=is_traced), None, None)
    instrument = _Instrument(path, is_traced)
    tree = parser.parse()
    instrument.visit(tree)
    tree.set_environment(environment)
    try:
        template = environment.from_string(tree)
    except SyntaxError as error:  # Python's own limits, such as twenty nested loops, or a `break` outside one.
        raise TemplateSyntaxError(error.msg, len(source)) from error
    return CompiledTemplate(
        template, pieces or [TemplatePart(0, 0, is_text=True)], instrument.captured, instrument.snapshots
    )


def _tokens(source: str, pieces: list[TemplatePart], *, shares_tags: bool) -> Iterator[Token]:
    """A tag that uses no local name is compiled once for all templates, and is replaced by one name token."""
    wrap, bound = sandbox().lexer.wrap, local_names(pieces)
    for piece in pieces:
        tag = source[piece.start : piece.end]
        if shares_tags and piece.is_expression and not piece.uses_any(bound) and _compiles(tag):
            yield Token(piece.start, "variable_begin", "")
            yield Token(piece.start, "name", _SHARED + tag)
            yield Token(piece.start, "variable_end", "")
        else:
            yield from wrap(piece.tokens)


def _compiles(tag: str) -> bool:
    try:
        compile_macro(tag)
    except TemplateSyntaxError:
        return False
    return True


@pass_context
def _render_shared(context: Context, tag: str) -> str:
    return render_untraced(tag, context.parent)


@pass_context
def _emit(context: Context, parts: tuple[tuple[int, bool, str], ...]) -> None:
    """Adds a stretch of text and shared tags to the output. It is data, as code for each would be slow to compile."""
    run = CURRENT.get()
    for run.position, is_text, text in parts:
        run.spend(len(text))
        run.parts.append((run.position, text if is_text else _render_shared(context, text)))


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
            yield nodes.ExprStmt(_hook("emit", nodes.Const(tuple(map(_part, group)))))
        else:
            for child in group:
                yield from (nodes.ExprStmt(_mark(child)), nodes.Output([child]))


def _mark(node: nodes.Node) -> nodes.Expr:
    return _hook("mark", nodes.Const(node.lineno))


def _hook(name: str, value: nodes.Expr, *arguments: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(value, f"<{name}>", list(arguments), [], None, None)


def _holds_query(body: list[nodes.Node]) -> bool:
    return any(_SELECT.search(text.data) for node in body for text in node.find_all(nodes.TemplateData))


def _width(target: nodes.Node) -> nodes.Const:
    return nodes.Const(len(target.items) if isinstance(target, nodes.Tuple) else 0)


class _Instrument(NodeTransformer):
    """Routes through the sandbox what Jinja would do directly, and marks the position before each statement."""

    def __init__(self, path: str, is_traced: bool) -> None:
        self.captured: list[TemplateText] = []
        self.snapshots: dict[int, str] = {}
        self._path = path
        self._is_traced = is_traced
        self._is_in_macro = False

    def visit(self, node: nodes.Node, *args: object, **kwargs: object) -> nodes.Node | list[nodes.Node]:
        outer = self._is_traced, self._is_in_macro
        if isinstance(node, nodes.If) and self._is_traced and _holds_query(node.body):
            node.test = nodes.Or(node.test, _hook("seeks query", nodes.Const(None)))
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
                node.iter = _hook("loop", node.iter, _width(node.target), nodes.Const(weight))  # type: ignore[arg-type]
            case nodes.Assign(target=nodes.Tuple()):
                node.node = _hook("unpack", node.node, _width(node.target))  # type: ignore[arg-type]
            case nodes.Include():
                flags = nodes.Const(node.ignore_missing), nodes.Const(self._is_traced)
                return [nodes.Output([self._other_file("include", node, *flags)])]
            case nodes.Extends():
                return [nodes.Output([_hook("unknown sql", nodes.Const("include"))])]
            case nodes.Import():
                return [_assign(node.target, self._other_file("import", node, nodes.Const(node.target)))]
            case nodes.FromImport():
                module = self._other_file("import", node, nodes.Const("import"))
                pairs = ((name, name) if isinstance(name, str) else name for name in node.names)
                return [_assign(alias, _hook("imported", module, nodes.Const(name))) for name, alias in pairs]
        return [node]

    def _other_file(
        self, hook: str, node: nodes.Include | nodes.Import | nodes.FromImport, *arguments: nodes.Expr
    ) -> nodes.Expr:
        context = nodes.DerivedContextReference() if node.with_context else nodes.Const(None)
        return _hook(hook, node.template, nodes.Const(self._path), context, *arguments)

    def _expression(self, node: nodes.Expr) -> nodes.Expr:
        result: nodes.Expr = node
        match node:
            case nodes.TemplateData() if not self._is_traced and not self._is_in_macro and node.data.strip():
                self.captured.append(
                    TemplateText(node.lineno + len(node.data) - len(node.data.lstrip()), node.data.strip())
                )
            case nodes.Name() if node.name.startswith(_SHARED):
                result = _hook("shared", nodes.Const(node.name.removeprefix(_SHARED)))
            case nodes.Concat():
                result = _hook("concatenate", nodes.List(node.nodes))
            case nodes.Compare(ops=[operand]):
                name = operand.op.removeprefix("not")
                result = _hook("compare", node.expr, nodes.Const(name), operand.expr)
                result = result if name == operand.op else nodes.Not(result)
            case nodes.Getitem(arg=nodes.Slice(start=start, stop=stop, step=step)):
                result = _hook("slice", node.node, *(bound or nodes.Const(None) for bound in (start, stop, step)))
            case nodes.Filter(node=nodes.Expr() as value) if (
                node.name not in sandbox().filters and node.name != "<snapshot>"
            ):
                result = _hook("unknown filter", value, nodes.Const(node.name))
            case nodes.Test() if node.name not in sandbox().tests:
                result = _hook("unknown filter", node.node, nodes.Const(node.name))
        result.lineno = node.lineno
        return result


def _assign(name: str, value: nodes.Expr) -> nodes.Node:
    return nodes.Assign(nodes.Name(name, "store"), value)
