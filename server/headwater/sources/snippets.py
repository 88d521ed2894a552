"""The pieces of SQL in a file of another language, and the one script that they make."""

from collections.abc import Container, Iterable, Iterator, Sequence
from pkgutil import resolve_name

from msgspec import Struct, msgpack
from msgspec.structs import replace

from headwater.base.lines import Span
from headwater.base.source_map import Origin
from headwater.model.files import PlacedChunk, SourceFile
from headwater.model.problems import Code, Doubt, Gap, Problem, Reach, Reason, Severity
from headwater.model.queries import ColumnSpec
from headwater.model.statements import (
    AddColumn,
    Alter,
    ChangeColumn,
    Choice,
    Chunk,
    ColumnChange,
    ColumnUse,
    Create,
    DropColumn,
    Kind,
    PossibleGain,
    Statement,
    Structure,
    pack,
    statements_in,
    with_statements,
)
from headwater.syntax.dynamic.assembly import sure_changes
from headwater.syntax.reader import state_of
from headwater.syntax.snippets import column_list_in
from headwater.templating.combining import unsure
from headwater.templating.mapped_sql import MappedSql, SqlBuilder
from headwater.templating.render import RenderOptions, follow, needs_rendering, render
from headwater.templating.renderings import adjusted, softened
from headwater.templating.results import SEPARATOR, Rendered, Snippet


class Host(Struct, frozen=True):
    """Finds the SQL in a text. It runs in a worker, and its fields are a part of the key in the cache."""

    def snippets(self, text: str, options: RenderOptions) -> Iterable[Snippet]:
        """In the order in which they run. It never raises: a text that is not valid has none."""
        raise NotImplementedError

    def packed(self) -> "PackedHost":
        return PackedHost(f"{type(self).__module__}:{type(self).__name__}", msgpack.encode(self, order="sorted"))


class PackedHost(Struct, frozen=True, array_like=True):
    """A host on its way to a worker, which imports only the kinds that it meets."""

    class_name: str
    fields: bytes

    def unpacked(self) -> Host:
        host: Host = msgpack.decode(self.fields, type=resolve_name(self.class_name))
        return host


def unread(reason: str) -> Snippet:
    problem = Problem(Code.UNANALYSED, Severity.WARNING, 0, 0, f"this file was not analysed: {reason}")
    return Snippet(Rendered("", problems=(problem,)))


def as_written(mapped: MappedSql) -> Rendered:
    return Rendered(mapped.sql, mapped.source_map)


def as_template(mapped: MappedSql, options: RenderOptions) -> Rendered:
    """Renders a piece as a SQL file would be."""
    written = as_written(mapped)
    return follow(written, render(mapped.sql, options)) if needs_rendering(mapped.sql, options) else written


def laid_out(snippets: Iterable[Snippet]) -> tuple[Rendered, list[Span]]:
    """Their SQL end to end, and the span of each that is to be parsed as statements."""
    own = tuple(snippets)
    starts = zip(own, _starts(own), strict=True)
    spans = [(start, start + len(each.rendered.sql)) for each, start in starts if not each.purpose]
    return Rendered("".join(each.rendered.sql + SEPARATOR for each in own), snippets=own), spans


def with_snippets(host: SourceFile, snippets: Sequence[Snippet], chunks: Sequence[PlacedChunk]) -> SourceFile:
    """`chunks` are those of what `laid_out` gave."""
    builder, placed, problems, at = SqlBuilder(host.text), list[PlacedChunk](), list(host.problems), 0
    doubts, functions = dict[int, Reason](), set[int]()
    for snippet, start in zip(snippets, _starts(snippets), strict=True):
        first, rendered = at, snippet.rendered
        while at < len(chunks) and chunks[at].start < start + len(rendered.sql):
            at += 1
        own = tuple(each.shifted(-start) for each in chunks[first:at])
        part = replace(host, sql=rendered.sql, source_map=rendered.source_map, chunks=own)
        part = _as_use(part, snippet) if snippet.purpose else adjusted(part, rendered)
        if snippet.is_sure or _is_readable(part):
            placed += (_finished(each, snippet).shifted(builder.length) for each in part.chunks)
            doubts.update((each.start + builder.length, snippet.doubt) for each in part.chunks if snippet.doubt)
            functions.update(each.start + builder.length for each in part.chunks if snippet.may_not_run)
            problems += rendered.problems
            builder.extend(MappedSql(part.sql, part.source_map))
            end = part.source_map.to_source(len(part.sql), len(part.sql))[1]
            builder.add(SEPARATOR, end, end)
    sql, source_map = builder.finish()
    copies = {(each.source_start, each.source_end) for each in source_map.segments if each.origin < Origin.GENERATED}
    return replace(
        host,
        sql=sql,
        source_map=source_map,
        chunks=tuple(placed),
        problems=tuple(dict.fromkeys(problems)),
        sql_spans=tuple(sorted(copies)),
        doubts=doubts | dict(_changed_later(placed, functions) if host.options.is_program else ()),
    )


def _starts(snippets: Iterable[Snippet]) -> Iterator[int]:
    start = 0
    for each in snippets:
        yield start
        start += len(each.rendered.sql) + len(SEPARATOR)


def _as_use(part: SourceFile, snippet: Snippet) -> SourceFile:
    found = column_list_in(state_of(part.sql, part.dialect))
    if found is None:
        return replace(part, chunks=())
    table, values = found
    body = Structure(uses=(ColumnUse(snippet.purpose, values, table, is_setting=True),))
    chunk = Chunk((Statement(0, len(part.sql), None, pack(body), (table,)),), is_adjusted=True)
    return replace(part, chunks=(PlacedChunk(0, len(part.sql), chunk),))


def _is_readable(part: SourceFile) -> bool:
    statements = [each for placed in part.chunks for each in statements_in(placed.chunk.blocks)]
    problems = (problem for each in statements for problem in each.problems)
    return bool(statements) and not any(each.code in (Code.SYNTAX, Code.UNANALYSED) for each in problems)


def _finished(placed: PlacedChunk, snippet: Snippet) -> PlacedChunk:
    if snippet.reader:
        placed = placed.with_blocks(with_statements(placed.chunk.blocks, lambda each: _use_by_program(each, snippet)))
    elif any(isinstance(each.effect, Alter) for each in statements_in(placed.chunk.blocks)):
        placed = placed.with_blocks(with_statements(placed.chunk.blocks, lambda each: [_known(each, snippet)]))
    placed = softened(placed, snippet.gap) if snippet.gap else placed
    if snippet.may_not_run and any(map(_needs_free_name, statements_in(placed.chunk.blocks))):
        return placed.with_blocks([Choice((placed.chunk.blocks, ()))])
    return unsure(placed) if snippet.may_not_run else placed


def _known(statement: Statement, snippet: Snippet) -> Statement:
    """What may never run takes no column away from other files."""
    if not isinstance(effect := statement.effect, Alter):
        return statement
    changes = [sure for change in effect.changes for sure in sure_changes(change)]
    if snippet.may_not_run:
        changes = [kept for change in changes for kept in _without_loss(change)]
    return replace(statement, effect=replace(effect, changes=tuple(changes)))


def _without_loss(change: ColumnChange) -> list[ColumnChange]:
    if not isinstance(change, DropColumn | ChangeColumn):
        return [change]
    mention = ChangeColumn(change.name, ColumnSpec(change.name), if_exists=True)
    if isinstance(change, DropColumn):
        return [mention]
    return [change] if change.column.name.key == change.name.key else [mention, AddColumn(change.column)]


def _changed_later(chunks: Sequence[PlacedChunk], functions: Container[int]) -> Iterator[tuple[int, Reason]]:
    """A program's code need not run in the order of its text. `functions` has the starts of the chunks in them."""
    altered, made = set[str](), set[str]()
    for placed in reversed(chunks):
        statements = list(statements_in(placed.chunk.blocks))
        changed = altered | made if placed.start in functions else altered
        if table := next((name for each in statements for name in each.tables if name.last.key in changed), None):
            yield placed.start, Reason(Doubt.OTHER_TIME, f'the program also changes "{table.text}" further down')
        for effect in (each.effect for each in statements):
            if isinstance(effect, Alter | Create):
                (altered if isinstance(effect, Alter) else made).add(effect.name.last.key)


def _needs_free_name(statement: Statement) -> bool:
    """Of two such statements for one table, either may be the one that runs."""
    effect = statement.effect
    return isinstance(effect, Create) and effect.kind is Kind.TABLE and not (effect.replaces or effect.is_temporary)


def _use_by_program(statement: Statement, snippet: Snippet) -> list[Statement]:
    gaps = (Gap(table.last.start, table.last.end, Reach.ANYTHING, snippet.reader) for table in statement.tables)
    gain = (PossibleGain("data-frame code writes it"),)
    changes = (Statement(statement.end, statement.end, Alter(table, gain)) for table in statement.tables)
    return [
        replace(statement, effect=None, gaps=(*gaps, *statement.gaps)),
        *(changes if snippet.may_add_columns else ()),
    ]
