"""Compiles a template so that it reports where its output comes from. A broken tag is skipped.

Jinja's parser copies each token's line number to its nodes. It is given offsets instead, so nodes and errors have them.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from operator import attrgetter
from typing import Any

from jinja2 import Template, TemplateSyntaxError, nodes, pass_context
from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream
from jinja2.parser import Parser
from jinja2.runtime import Context

from headwater.base.lines import Span
from headwater.templating.jinja.instrument import SHARED, Instrument, hook
from headwater.templating.jinja.pieces import TemplatePart, TemplateText, local_names, pieces_of, tag_tokens
from headwater.templating.jinja.run import CURRENT
from headwater.templating.jinja.sandbox import Sandbox, sandbox

_REPAIRS = 3
_BLOCK_TAG = re.compile(r"\{%(?:(?!\{%).)*?%\}", re.DOTALL)
_ANY_TAG = re.compile(r"\{[{%#](?:(?:(?!\{[{%]).)*?[}%#]\}|[^\n]*)", re.DOTALL)
_START = attrgetter("start")
_STRINGS = "<strings>"
"""The variable that holds the strings of a tag."""

Names = dict[str, object]
_Part = tuple[int, bool, str]
"""A position, whether it is text, and the text or the shared tag."""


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
    environment.filters[SHARED] = pass_context(lambda context, tag: _render_shared(tag, context.parent))
    environment.filters["<emit>"] = pass_context(lambda context, parts: _emit(parts, context.parent))
    environment.filters["<string>"] = pass_context(lambda context, number: context.vars[_STRINGS][number])
    return environment


def context_of(template: Template, names: Names) -> Context:
    return Context(template.environment, names, None, template.blocks)


def _run(template: Template, names: Names) -> Iterator[str]:
    return template.root_render_func(context_of(template, names))


@lru_cache(maxsize=8192)
def compile_macro(source: str, path: str = "") -> Template:
    """A template whose output is not traced. Raises `TemplateSyntaxError`."""
    source = _with_line_feeds(source)
    tokens = (token for piece in pieces_of(source) for token in _converted(piece))
    return _generate(tokens, Instrument(path, is_traced=False), len(source))


def render_untraced(source: str, names: Names) -> str:
    return "".join(_run(compile_macro(source), names))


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
    bound, parts = local_names(pieces), list[_Part]()
    code = [piece for piece in pieces if piece.tokens[0].kind != "comment_begin"]
    for piece in code:
        text = source[piece.start : piece.end]
        if piece.is_text or (not piece.uses_any(bound) and _shared_tag(text)):
            parts.append((piece.start, piece.is_text, text))
    pieces = pieces or [TemplatePart(0, 0, is_text=True)]
    if len(parts) == len(code):
        return CompiledTemplate(partial(_emit, parts), pieces, [], {})
    instrument = Instrument(path, is_traced=True)
    template = _generate(_tokens(code, parts), instrument, len(source))
    return CompiledTemplate(partial(_run, template), pieces, instrument.captured, instrument.snapshots)


def _tokens(pieces: list[TemplatePart], parts: list[_Part]) -> Iterator[Token]:
    shared = {start: tag for start, is_text, tag in parts if not is_text}
    for piece in pieces:
        if tag := shared.get(piece.start):
            yield Token(piece.start, "variable_begin", "")
            yield Token(piece.start, "name", SHARED + tag)
            yield Token(piece.start, "variable_end", "")
        else:
            yield from _converted(piece)


def _converted(piece: TemplatePart) -> Iterator[Token]:
    return sandbox().lexer.wrap([(piece.start + start, kind, text) for start, kind, text in piece.tokens])


def _generate(tokens: Iterable[Token], instrument: Instrument, end: int) -> Template:
    environment = _environment()
    parser = Parser(environment, "")
    parser.stream = TokenStream(tokens, None, None)
    tree = parser.parse()
    instrument.visit(tree)
    tree.set_environment(environment)
    try:
        return environment.from_string(tree)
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
    return _generate((Token(0, *token) for token in form), Instrument("", is_traced=False, numbers_strings=True), 0)


def _render_shared(text: str, names: Names) -> str:
    tag = _shared_tag(text)
    assert tag
    context = context_of(tag.template, names)
    context.vars[_STRINGS] = tag.strings
    return "".join(tag.template.root_render_func(context))


def _emit(parts: Iterable[_Part], names: Names) -> tuple[()]:
    """Adds a stretch of text and shared tags to the output. It is data, as code for each would be slow to compile."""
    run = CURRENT.get()
    for run.position, is_text, text in parts:
        run.spend(len(text))
        run.parts.append((run.position, text if is_text else _render_shared(text, names)))
    return ()
