"""What workers do: render, split and parse. Each step runs under a deadline."""

from msgspec import Struct, msgpack

from headwater.base.lines import Span
from headwater.model.files import PlacedChunk
from headwater.model.statements import Chunk
from headwater.sources.snippets import PackedHost, laid_out
from headwater.syntax.reader import read_chunk
from headwater.syntax.splitting.resplitting import Resplitter
from headwater.syntax.splitting.splitter import split
from headwater.templating.render import RenderOptions, needs_rendering, render
from headwater.templating.results import Rendered
from headwater.workers.process import deadline

# About ten times what the parser needs.
_BASE_SECONDS = 2.0
_SECONDS_PER_CHARACTER = 50e-6

_LONG_TEXT = 50_000
_RESPLITTER = Resplitter()
"""The worker for urgent work gets one version of a file after another."""


class ParseInput(Struct, frozen=True, array_like=True):
    """All that decides how a text is parsed. Its hash is the key in the cache."""

    text: str
    options: RenderOptions
    spans: tuple[Span, ...] = ()
    """Its pieces, where they are known. The text is then plain SQL."""
    host: PackedHost | None = None
    """Given where the text is in another language."""

    @property
    def dialect(self) -> str:
        return self.options.dialect


class Pieces(Struct, frozen=True, array_like=True):
    rendered: Rendered | None
    """None where the text is its own SQL."""
    spans: list[Span]


class ParsedFile(Struct, frozen=True, array_like=True):
    rendered: Rendered | None
    chunks: tuple[PlacedChunk, ...]


def known_pieces(given: ParseInput) -> Pieces | None:
    return Pieces(None, list(given.spans)) if given.spans else None


def find_pieces(given: ParseInput) -> Pieces:
    if pieces := known_pieces(given):
        return pieces
    with deadline(_allowance(given.text)):
        rendered, parts = _sql_of(given)
    sql = rendered.sql if rendered else given.text
    with deadline(_allowance(sql)):
        if len(sql) > _LONG_TEXT and parts == [(0, len(sql))]:
            return Pieces(rendered, _RESPLITTER.split(sql, given.dialect))
        spans = [(low + start, low + end) for low, high in parts for start, end in split(sql[low:high], given.dialect)]
        return Pieces(rendered, spans)


def _sql_of(given: ParseInput) -> tuple[Rendered | None, list[Span]]:
    """With its parts. A quote or a bracket that is left open in one must not take in the next."""
    if given.host is not None:
        return laid_out(given.host.unpacked().snippets(given.text, given.options))
    if not needs_rendering(given.text, given.options):
        return None, [(0, len(given.text))]
    rendered = render(given.text, given.options)
    hooks = [(hook.start, hook.end) for hook in rendered.hooks]
    return rendered, [(0, hooks[0][0] if hooks else len(rendered.sql)), *hooks]


def parse_pieces(texts: list[str], dialect: str) -> list[Chunk]:
    return [_chunk(text, dialect) for text in texts]


def parse_files(inputs: list[ParseInput]) -> list[bytes]:
    """The `ParsedFile` of each, packed as the cache holds it.

    Each step is taken for all of them in turn, which keeps its code in the processor's caches.
    """
    found = [find_pieces(given) for given in inputs]
    parsed = [_parsed(given, pieces) for given, pieces in zip(inputs, found, strict=True)]
    return list(map(msgpack.encode, parsed))


def _parsed(given: ParseInput, pieces: Pieces) -> ParsedFile:
    sql = pieces.rendered.sql if pieces.rendered else given.text
    placed = [PlacedChunk(start, end, _chunk(sql[start:end], given.dialect)) for start, end in pieces.spans]
    return ParsedFile(pieces.rendered, tuple(placed))


def _chunk(text: str, dialect: str) -> Chunk:
    with deadline(_allowance(text)):
        return read_chunk(text, dialect)


def _allowance(text: str) -> float:
    return _BASE_SECONDS + _SECONDS_PER_CHARACTER * len(text)
