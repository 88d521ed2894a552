"""The lineage of a whole workspace, at each level of detail."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping

from headwater.diagnostics.collect import Diagnostic, diagnostics
from headwater.index.index import Index
from headwater.lineage.cte_steps import with_steps
from headwater.lineage.flattening import flattened
from headwater.lineage.graph import graph_of
from headwater.lineage.listing import Listing
from headwater.model.files import Location, SourceFile
from headwater.model.lineage import FORMAT_VERSION, Detail, Lineage, PlacedDiagnostic, ReportedRelation, Summary
from headwater.model.problems import Code

__all__ = ["Detail", "Lineage", "lineage", "place_of", "placed", "placed_diagnostics", "relations_at", "summary"]


def lineage(index: Index, detail: Detail = Detail.RELATIONS, severity: Mapping[str, str] | None = None) -> Lineage:
    relations = relations_at(Listing(graph_of(index)), detail)
    return Lineage(FORMAT_VERSION, detail.value, summary(index), relations, list(placed_diagnostics(index, severity)))


def relations_at(listing: Listing, detail: Detail) -> list[ReportedRelation]:
    if detail is Detail.STEPS:
        return with_steps(listing)
    if detail is Detail.FLAT:
        return flattened(listing)
    relations = [listing.relation(relation) for relation in listing.ids]
    if detail is Detail.TABLES:
        for relation in relations:
            relation.columns, relation.rows, relation.reads = [], [], []
    return relations


def summary(index: Index, paths: Iterable[str] | None = None) -> Summary:
    """Of all files, unless some are given."""
    files = [file for path in (index.paths if paths is None else paths) if (file := index.file(path))]
    scripts = (script for file in files if (script := index.script(file.path)))
    steps = [step for script in scripts for step in script.offsets]
    problems = [problem for step in steps for problem in step.statement.problems]
    problems += [problem for step in steps if (bound := index.bound(step)) for problem in bound.binding.problems]
    return Summary(
        len(files),
        sum(placed.chunk.statement_count for file in files for placed in file.chunks),
        sum(problem.code is Code.UNANALYSED for problem in (*problems, *(p for f in files for p in f.problems))),
        dict(sorted(Counter(file.dialect for file in files).items())),
    )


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


def place_of(index: Index, location: Location) -> tuple[SourceFile, int, int, int, int]:
    """The file, then the line and column of the start and of the end, counted from 1."""
    file = index.file(location.path)
    assert file
    (line, column), (end_line, end_column) = file.lines.position(location.start), file.lines.position(location.end)
    return file, line + 1, column + 1, end_line + 1, end_column + 1
