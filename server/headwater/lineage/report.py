"""The lineage of a whole workspace, at each level of detail."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from headwater.index.index import Index
from headwater.lineage.cte_steps import with_steps
from headwater.lineage.flattening import flattened
from headwater.lineage.listing import Listing
from headwater.model.lineage import Detail, ReportedRelation, Summary
from headwater.model.problems import Code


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
        len({index.locate(step, (gap.start, gap.end)) for step in steps if (gap := step.statement.unreported_gap)}),
    )
