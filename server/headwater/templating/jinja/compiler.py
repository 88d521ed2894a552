"""Compiles a template so that it reports where its output comes from. A broken tag is skipped.

Jinja's parser copies each token's line number to its nodes. It is given offsets instead, so nodes and errors have them.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import chain
from operator import attrgetter
from typing import Any

from jinja2 import Template, TemplateSyntaxError, nodes, pass_context, pass_eval_context
from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream
from jinja2.parser import Parser
from jinja2.runtime import Context

from headwater.base.lines import Span
from headwater.templating.jinja.instrument import Instrument, Part, Stretch, hook
from headwater.templating.jinja.pieces import TemplatePart, TemplateText, local_names, pieces_of, tag_tokens
from headwater.templating.jinja.run import CURRENT
from headwater.templating.jinja.sandbox import Sandbox, sandbox

_REPAIRS = 3
_BLOCK_TAG = re.compile(r"\{%(?:(?!\{%).)*?%\}", re.DOTALL)
_ANY_TAG = re.compile(r"\{[{%#](?:(?:(?!\{[{%]).)*?[}%#]\}|[^\n]*)", re.DOTALL)
_START = attrgetter("start")
_MAX_SHARED_TREES = 1024
_shared_trees: dict[str, Template] = {}

Names = dict[str, object]


@dataclass
class CompiledTemplate:
    render: Callable[[Names], Iterable[object]]
    """Gives the SQL that it does not add to the current run by itself."""
    pieces: list[TemplatePart]
    captured: list[TemplateText]
    """The text of `set`, `call` and `filter` blocks, which some other tag prints."""
    snapshots: dict[int, str]
    """The name of each snapshot, by the start of its tag."""
    error: tuple[Span, str] | None = None

    def piece_at(self, offset: int) -> TemplatePart:
        return self.pieces[max(bisect_right(self.pieces, offset, key=_START) - 1, 0)]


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
        return nodes.Scope([nodes.Output([hook("snapshot", nodes.Const(name))], lineno=tag.lineno), *body])


@cache
def _environment() -> Sandbox:
    """The sandbox, with the tags and the filters that compiled code uses."""
    environment = sandbox()
    environment.add_extension(_DbtBlocks)
    environment.filters.update({"<shared>": _shared, "<emit>": _emit_stretch, "<string>": _constant, "<mark>": _mark})
    return environment


def context_of(template: Template, names: Names, constants: Sequence[object] = ()) -> Context:
    context = Context(template.environment, names, None, template.blocks)
    context.eval_ctx.constants = constants  # type: ignore[attr-defined]
    return context


def _run(template: Template, constants: Sequence[object], names: Names) -> Iterator[str]:
    return template.root_render_func(context_of(template, names, constants))


@lru_cache(maxsize=8192)
def compile_macro(source: str, path: str = "") -> Template:
    """A template whose output is not traced. Raises `TemplateSyntaxError`."""
    source = _with_line_feeds(source)
    tokens = (token for piece in pieces_of(source) for token in _converted(piece))
    return _generate(_tree(tokens, Instrument(path, is_traced=False)), len(source))


def render_untraced(source: str, names: Names) -> str:
    return "".join(_run(compile_macro(source), (), names))


def compile_traced(source: str, path: str = "") -> CompiledTemplate:
    """Blanks out broken tags until the rest compiles, and keeps the first error. Includes start from `path`."""
    source, first_error = _with_line_feeds(source), None
    for attempt in range(_REPAIRS + 1):
        try:
            compiled = _compile(source, path)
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
        compiled = _compile(_ANY_TAG.sub(_blank, source), path)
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


def _compile(source: str, path: str) -> CompiledTemplate:
    """A tag that uses no local name is shared: it is compiled by itself, once for all templates."""
    pieces = pieces_of(source)
    bound, stretch, tokens = local_names(pieces), list[Part](), list[Iterable[Token]]()
    for piece in pieces:
        text = source[piece.start : piece.end]
        if piece.is_text or (not piece.uses_any(bound) and _shared_tag(text)):
            stretch.append((piece.start, piece.is_text, text))
        elif piece.tokens[0].kind not in ("comment_begin", "raw_begin"):
            tokens += _as_text(stretch), _converted(piece)
            stretch = []
    pieces = pieces or [TemplatePart(0, 0, is_text=True)]
    if not tokens:
        return CompiledTemplate(partial(_emit, stretch), pieces, [], {})
    instrument = Instrument(path, is_traced=True)
    tree = _tree(chain(*tokens, _as_text(stretch)), instrument)
    # Many templates differ only in their stretches.
    if (key := repr((tree, instrument.quoted_positions))) not in _shared_trees:
        if len(_shared_trees) >= _MAX_SHARED_TREES:
            _shared_trees.clear()
        _shared_trees[key] = _generate(tree, len(source))
    render = partial(_run, _shared_trees[key], instrument.constants)
    return CompiledTemplate(render, pieces, instrument.captured, instrument.snapshots)


def _as_text(parts: list[Part]) -> list[Token]:
    """It has the position of the last, where Jinja reports a block that is never closed."""
    return [Token(parts[-1][0], "data", Stretch(parts))] if parts else []


def _converted(piece: TemplatePart) -> Iterator[Token]:
    return sandbox().lexer.wrap([(piece.start + start, kind, text) for start, kind, text in piece.tokens])


def _tree(tokens: Iterable[Token], instrument: Instrument) -> nodes.Template:
    parser = Parser(_environment(), "")
    parser.stream = TokenStream(tokens, None, None)
    tree = nodes.Template(parser.subparse(), lineno=1)
    instrument.visit(tree)
    return tree


def _generate(tree: nodes.Template, end: int) -> Template:
    tree.set_environment(_environment())
    try:
        return _environment().from_string(tree)
    except SyntaxError as error:  # Python's own limits, such as twenty nested loops, or a `break` outside one.
        raise TemplateSyntaxError(error.msg, end) from error


@dataclass(slots=True)
class _SharedTag:
    template: Template
    strings: list[str]


@lru_cache(maxsize=8192)
def _shared_tag(text: str) -> _SharedTag | None:
    """None unless it is an expression that compiles. Tags that differ only in their strings have the same code."""
    written = tag_tokens(text)
    if not written or written[0].kind != "variable_begin":
        return None
    form: list[tuple[str, object]] = []
    strings: list[str] = []
    try:
        if any(token.text == "if" for token in written):  # Its code holds its position, for a message.
            return _SharedTag(compile_macro(text), strings)
        for _, kind, value in sandbox().lexer.wrap(written):
            if kind != "string":
                form.append((kind, value))
            elif form[-1][0] == "string":
                strings[-1] += value
            else:
                form.append((kind, str(len(strings))))
                strings.append(value)
        return _SharedTag(_compile_form(tuple(form)), strings)
    except TemplateSyntaxError:
        return None


@lru_cache(maxsize=8192)
def _compile_form(form: tuple[tuple[str, Any], ...]) -> Template:
    """Each string among the tokens holds only its number."""
    instrument = Instrument("", is_traced=False, numbers_strings=True)
    return _generate(_tree((Token(0, *token) for token in form), instrument), 0)


def _render_shared(text: str, names: Names) -> str:
    tag = _shared_tag(text)
    assert tag
    return "".join(_run(tag.template, tag.strings, names))


def _emit(parts: Iterable[Part], names: Names) -> tuple[()]:
    """Adds a stretch of text and shared tags to the output. It is data, as code for each would be slow to compile."""
    run = CURRENT.get()
    for run.position, is_text, text in parts:
        run.spend(len(text))
        run.parts.append((run.position, text if is_text else _render_shared(text, names)))
    return ()


# The filters that `Instrument` puts in.


@pass_eval_context
def _constant(evaluation: Any, number: int) -> Any:
    return evaluation.constants[number]


@pass_eval_context
def _mark(evaluation: Any, number: int) -> None:
    CURRENT.get().position = evaluation.constants[number]


@pass_context
def _emit_stretch(context: Context, number: int) -> None:
    _emit(_constant(context.eval_ctx, number), context.parent)


@pass_context
def _shared(context: Context, tag: str) -> str:
    return _render_shared(tag, context.parent)
