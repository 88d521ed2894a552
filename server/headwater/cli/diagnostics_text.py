"""Diagnostics as a compiler prints them."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from rich.cells import cell_len

from headwater.cli.output import Line, counted
from headwater.cli.places import placer
from headwater.cli.summary import summary_line
from headwater.diagnostics.collect import SAME_CAUSE, Diagnostic
from headwater.index.index import Index
from headwater.lineage import excerpts
from headwater.lineage.report import summary
from headwater.model.files import Location, SourceFile
from headwater.model.problems import Severity
from headwater.service.reports import Report

_STYLES = {Severity.ERROR: "bold red", Severity.WARNING: "bold yellow", Severity.INFORMATION: "bold blue"}
_CONTEXT = 100
"""How many characters of a long line are shown on each side of the start of a span."""


def check_text(index: Index, reports: dict[str, Report], shown: list[Diagnostic], path: str) -> Iterator[Line]:
    printer = Printer(index, path)
    counts = Counter(diagnostic.severity for report in reports.values() for diagnostic in report.diagnostics)
    for first, *others in _by_cause(shown):
        yield from printer.diagnostic(first)
        yield from printer.repeats(first, others)
        yield []
    yield summary_line(summary(index, reports))
    errors, warnings = counts[Severity.ERROR], counts[Severity.WARNING]
    style = _STYLES[Severity.ERROR] if errors else _STYLES[Severity.WARNING] if warnings else "bold green"
    yield [(f"{counted(errors, 'error')}, {counted(warnings, 'warning')}", style)]


def _by_cause(shown: list[Diagnostic]) -> Iterator[list[Diagnostic]]:
    """Those of several files that miss the same thing in one definition go together, in the place of the first."""
    groups: defaultdict[object, list[Diagnostic]] = defaultdict(list)
    for each in shown:
        groups[each.cause, each.severity].append(each)
    for each in shown:
        group = groups[each.cause, each.severity]
        if each.cause is None or group[0].location.path == group[-1].location.path:
            yield [each]
        elif each is group[0]:
            yield group


class Printer:
    """Names files from the path that the user gave, so that a terminal can open them."""

    def __init__(self, index: Index, path: str) -> None:
        self._index = index
        self._place = placer(index, path)

    def place(self, location: Location, outside: SourceFile | None = None) -> str:
        return self._place(location, outside)

    def diagnostic(self, diagnostic: Diagnostic) -> Iterator[Line]:
        style = _STYLES.get(diagnostic.severity, "bold")
        label = f"{diagnostic.severity}[{diagnostic.code}]"
        yield [(f"{self.place(diagnostic.location)}: ", "bold"), (label, style), (f": {diagnostic.message}", "")]
        yield from self._excerpt(diagnostic.location, style)
        if diagnostic.hint:
            yield [("  hint: ", "cyan"), (diagnostic.hint, "")]
        for related in diagnostic.related:
            if related.message != SAME_CAUSE:
                yield [(f"  {self.place(related.location)}: {related.message}", "dim")]

    def repeats(self, first: Diagnostic, others: list[Diagnostic]) -> Iterator[Line]:
        if others:
            files = len({each.location.path for each in (first, *others)})
            yield [(f"  the same in {counted(len(others), 'more place')}, in {files} files in all:", "")]
        yield from ([(f"    {self.place(each.location)}", "dim")] for each in others)

    def _excerpt(self, location: Location, style: str) -> Iterator[Line]:
        file = self._index.file(location.path)
        assert file
        if location.end == 0:
            return
        around = self._index.derived(excerpts.Excerpts).around(location, _CONTEXT, _CONTEXT)
        head, tail = (each.replace("\t", " ") for each in around)
        if not (head + tail).strip():
            return
        before = excerpts.shown(head)
        carets = "^" * max(cell_len(excerpts.shown(tail[: min(location.end - location.start, _CONTEXT)])), 1)
        number = str(file.lines.line_at(location.start) + 1)
        yield [(f"  {number} | ", "dim"), (before + excerpts.shown(tail), "")]
        yield [(f"  {' ' * len(number)} | ", "dim"), (" " * cell_len(before) + carets, style)]
