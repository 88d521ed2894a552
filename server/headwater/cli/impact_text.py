"""Dependents and differences as text, one consequence after another."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from headwater.cli.diagnostics_text import Printer
from headwater.cli.output import Line
from headwater.impact.diff.comparison import Comparison
from headwater.impact.diff.wording import heading, verdict
from headwater.impact.results import Consequence, Dependents, Group, ImpactedItem, grouped
from headwater.index.index import Index
from headwater.model.files import Location, SourceFile

Placer = Callable[[Location, SourceFile | None], str]

_MAX_PLACES = 10
_STYLES = {
    Consequence.BREAKS: "bold red",
    Consequence.REBINDS: "bold yellow",
    Consequence.EXPOSURE: "bold yellow",
    Consequence.WARNING: "yellow",
    Consequence.UNKNOWN: "yellow",
}


def dependents_text(index: Index, answer: Dependents, path: str) -> Iterator[Line]:
    yield [(answer.subject, "bold")]
    yield from _groups(answer.groups, Printer(index, path).place)
    if not answer.groups:
        yield [("  Nothing here depends on it.", "dim")]


def comparison_text(index: Index, comparison: Comparison, path: str) -> Iterator[Line]:
    place = Printer(index, path).place
    for change in comparison.changes:
        yield [(heading(change), "bold"), (f"  {place(change.location, None)}" if change.location else "", "dim")]
        yield from _groups(grouped(change.dependents), place)
    if comparison.others:
        yield [("Other findings", "bold")]
        yield from _groups(grouped(comparison.others), place)
    is_unsure = any(effect.consequence in _STYLES for effect in comparison.effects)
    colour = "red" if comparison.breaks_something else "yellow" if is_unsure else "green"
    yield [(verdict(index, comparison), f"bold {colour}")]


def _groups(groups: Sequence[Group], place: Placer) -> Iterator[Line]:
    width = max((len(group.title) for group in groups), default=0)
    for group in groups:
        title = group.title
        for line in _places(group.items, place) if group.consequence in _STYLES else _paths(group.items):
            yield [(f"  {title:{width}}   ", _STYLES.get(group.consequence, "bold blue")), *line]
            title = ""


def _places(items: Sequence[ImpactedItem], place: Placer) -> Iterator[Line]:
    """A file of data may name a column on each of its lines, and a common name stands in hundreds of programs."""
    searched = [item for item in items if item.file]
    shown = [*(item for item in items if not item.file), *searched[:_MAX_PLACES]]
    by_file = groupby(shown, key=lambda item: (item.name, item.location and item.location.path))
    runs = [list(run) for _, run in by_file]
    places = [
        [place(item.location, item.file) if item.location else item.name for item in run[:_MAX_PLACES]] for run in runs
    ]
    width = max(len(each) for own in places for each in own)
    for run, own in zip(runs, places, strict=True):
        for item, where in zip(run, own, strict=False):
            way = f"  (through {' -> '.join(item.path[1:-1])})" if len(item.path) > 2 else ""
            yield [(f"{where:{width}}   ", "cyan"), (item.detail, ""), (way, "dim"), *_doubt(item)]
        if len(run) > _MAX_PLACES:
            yield [(f"… and {len(run) - _MAX_PLACES:,} more in that file", "dim")]
    if len(searched) > _MAX_PLACES:
        yield [(f"… and {len(searched) - _MAX_PLACES:,} more of such files, which --format json lists", "dim")]


def _paths(items: Sequence[ImpactedItem]) -> Iterator[Line]:
    """A dependent that lies on the way to another needs no line of its own."""
    passed = {(item.path[:-1], item.certainty) for item in items}
    reasons = {item.name: f" ({item.detail})" for item in items if item.detail and item.consequence is Consequence.ROWS}
    for item in items:
        if (item.path, item.certainty) not in passed:
            yield [(" -> ".join(name + reasons.get(name, "") for name in item.path[1:]), ""), *_doubt(item)]


def _doubt(item: ImpactedItem) -> Line:
    return [(f"  [{item.certainty.label}]", "yellow")] if item.is_guess else []
