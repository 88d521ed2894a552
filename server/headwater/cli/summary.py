"""The line that ends a report: how much was read, how, and how much was not."""

from headwater.cli.output import Line, counted
from headwater.model.lineage import Summary


def summary_line(summary: Summary) -> Line:
    counts = summary.dialects
    by_use = sorted(counts, key=lambda name: -counts[name])
    dialects = ", ".join(name if len(counts) == 1 else f"{name} {counts[name]:,}" for name in by_use)
    files = counted(summary.files, "file") + (f" ({dialects})" if dialects else "")
    return [
        (f"{files}, {counted(summary.statements, 'statement')}, ", "dim"),
        (f"{summary.unanalysed:,} not analysed", "yellow" if summary.unanalysed else "dim"),
        (f", {summary.partly_checked:,} partly checked" if summary.partly_checked else "", "yellow"),
    ]
