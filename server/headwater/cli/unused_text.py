"""What is unused, as text: in the order of removal, then what is final, then what was held back."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from headwater.cli.output import Line, counted
from headwater.cli.places import Placer, placer
from headwater.impact.unused import UnusedItem, UnusedReport
from headwater.index.index import Index

_SHOWN = 20
_FEEDS_SHOWN = 3
_WIDEST = 60
_REASONS = {
    "unknown": "could not tell",
    "written": "written, and never read",
    "tested": "named only by a test",
    "disabled": "disabled in dbt, or named by a disabled model",
    "namesake": "may be the same as a relation that is needed",
    "last": "the last column of a relation whose rows are read",
    "feeds": "needed by something that is held back",
}


def unused_text(index: Index, report: UnusedReport, path: str) -> Iterator[Line]:
    place = placer(index, path)
    for step, items in groupby(report.unused, key=lambda each: each.step):
        yield [("Nothing reads these" if step == 1 else f"Step {step}: these only feed what is above", "bold")]
        yield from _rows(list(items), place)
    if report.final:
        yield [("Final: nothing here reads these, but something outside may", "bold")]
        yield from _rows(report.final[:_SHOWN], place)
        if more := report.final[_SHOWN:]:
            yield [(f"  … and {len(more):,} more, which --format json lists", "dim")]
    if report.held_back:
        yield [("Held back: --format json lists each, with its reason", "bold yellow")]
        for reason, count in Counter(each.hold.reason for each in report.held_back if each.hold).most_common():
            yield [(f"  {count:,} {_REASONS[reason]}", "")]
    if report.unused:
        yield [("Readers outside these files count only if an exposure or a saved query log shows them.", "dim")]
    columns = sum(each.is_column for each in report.unused)
    found = f"{counted(columns, 'column')} and {counted(len(report.unused) - columns, 'relation')}"
    yield [(f"{found} unused, {len(report.final):,} final, {len(report.held_back):,} held back", "bold")]


def _rows(items: Sequence[UnusedItem], place: Placer) -> Iterator[Line]:
    names = [each.name if each.is_column else f"{each.name} ({each.kind.replace('_', ' ')})" for each in items]
    width = min(max(map(len, names)), _WIDEST)
    for name, item in zip(names, items, strict=True):
        remark = "; ".join([*_few("feeds", item.feeds), *_few("only it needs", item.feeders), *item.notes])
        yield [(f"  {name:{width}}  ", ""), (place(item.location, None), "dim"), (remark and f"  {remark}", "")]


def _few(lead: str, names: Sequence[str]) -> list[str]:
    more = f" and {len(names) - _FEEDS_SHOWN:,} more" if names[_FEEDS_SHOWN:] else ""
    return [f"{lead} {', '.join(names[:_FEEDS_SHOWN])}{more}"] if names else []
