"""The lineage of a whole workspace, at each level of detail."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping

from headwater.features.diagnostics import diagnostics
from headwater.features.flattening import flattened
from headwater.features.listing import Listing
from headwater.features.steps import with_steps
from headwater.index.graph import graph_of
from headwater.index.index import Index
from headwater.model.lineage import FORMAT_VERSION, Detail, Lineage, PlacedDiagnostic, Relation, Summary
from headwater.model.problems import Code

__all__ = ["Detail", "Lineage", "lineage", "placed_diagnostics", "summary"]


def lineage(index: Index, detail: Detail = Detail.RELATIONS, severity: Mapping[str, str] | None = None) -> Lineage:
    relations = _relations(Listing(graph_of(index)), detail)
    return Lineage(FORMAT_VERSION, detail.value, summary(index), relations, list(placed_diagnostics(index, severity)))


def _relations(listing: Listing, detail: Detail) -> list[Relation]:
    if detail is Detail.STEPS:
        return with_steps(listing)
    if detail is Detail.FLAT:
        return flattened(listing)
    relations = [listing.relation(relation) for relation in listing.ids]
    if detail is Detail.TABLES:
        for relation in relations:
            relation.columns, relation.rows, relation.reads = [], [], []
    return relations


def summary(index: Index) -> Summary:
    files = [file for path in index.paths if (file := index.file(path))]
    scripts = (script for path in index.paths if (script := index.script(path)))
    problems = (problem for script in scripts for step in script.offsets for problem in step.statement.problems)
    return Summary(
        len(files),
        sum(placed.chunk.statement_count for file in files for placed in file.chunks),
        sum(problem.code is Code.UNANALYSED for problem in (*problems, *(p for f in files for p in f.problems))),
        dict(sorted(Counter(file.dialect for file in files).items())),
    )


def placed_diagnostics(index: Index, severity: Mapping[str, str] | None = None) -> Iterator[PlacedDiagnostic]:
    for file in sorted((file for path in index.paths if (file := index.file(path))), key=lambda file: file.path):
        for each in diagnostics(index, file.path, severity):
            start, end = file.lines.position(each.location.start), file.lines.position(each.location.end)
            line, column, end_line, end_column = (number + 1 for number in (*start, *end))
            yield PlacedDiagnostic(
                file.relative_path,
                line,
                column,
                end_line,
                end_column,
                each.severity.value,
                each.code.value,
                each.message,
                each.hint,
            )
