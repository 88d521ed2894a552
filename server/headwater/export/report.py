"""The report that the formats are written from: lineage and diagnostics, with places as lines and columns."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from headwater.diagnostics.collect import Diagnostic, diagnostics
from headwater.index.index import Index
from headwater.lineage.graph import graph_of
from headwater.lineage.listing import Listing
from headwater.lineage.report import relations_at, summary
from headwater.model.files import Location, SourceFile
from headwater.model.lineage import FORMAT_VERSION, Detail, Lineage, PlacedDiagnostic


def lineage(index: Index, detail: Detail = Detail.RELATIONS, severity: Mapping[str, str] | None = None) -> Lineage:
    relations = relations_at(Listing(graph_of(index)), detail)
    return Lineage(FORMAT_VERSION, detail.value, summary(index), relations, list(placed_diagnostics(index, severity)))


def placed_diagnostics(index: Index, severity: Mapping[str, str] | None = None) -> Iterator[PlacedDiagnostic]:
    for path in sorted(index.paths):
        yield from (placed(index, each) for each in diagnostics(index, path, severity))


def placed(
    index: Index, diagnostic: Diagnostic, name_of: Callable[[SourceFile], str] | None = None
) -> PlacedDiagnostic:
    file, line, column, end_line, end_column = place_of(index, diagnostic.location)
    texts = diagnostic.severity.value, diagnostic.code.value, diagnostic.message, diagnostic.hint
    return PlacedDiagnostic(
        name_of(file) if name_of else file.relative_path, line, column, end_line, end_column, *texts
    )


def place_of(
    index: Index, location: Location, outside: SourceFile | None = None
) -> tuple[SourceFile, int, int, int, int]:
    """The file, then the line and column of the start and of the end, counted from 1."""
    file = outside or index.file(location.path)
    assert file
    (line, column), (end_line, end_column) = file.lines.position(location.start), file.lines.position(location.end)
    return file, line + 1, column + 1, end_line + 1, end_column + 1
