"""The line that ends a report: how much was read, how, and how much was not."""

from headwater.cli.output import Line, counted
from headwater.model.lineage import Summary


def summary_line(summary: Summary) -> Line:
    if not summary.files:
        return [("No SQL files were found.", "yellow")]
    counts = summary.dialects
    by_use = sorted(counts, key=lambda name: -counts[name])
    dialects = ", ".join(name if len(counts) == 1 else f"{name} {counts[name]:,}" for name in by_use)
    return [
        (f"{counted(summary.files, 'file')} ({dialects}), {counted(summary.statements, 'statement')}, ", "dim"),
        (f"{summary.unanalysed:,} not analysed", "yellow" if summary.unanalysed else "dim"),
    ]
