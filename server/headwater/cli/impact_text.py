"""Dependents as text, one consequence after another."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from headwater.cli.output import Line
from headwater.cli.places import Placer, placer
from headwater.impact.results import Consequence, Dependents, Group, ImpactedItem, Lead
from headwater.index.index import Index

_FOLDS = {
    Lead.SQL: (20, "of such places, which --format json lists"),
    Lead.OTHER_FILE: (10, "of such files, which --format json lists"),
    Lead.DYNAMIC: (3, "of such statements, which --format json lists"),
    Lead.PLACEHOLDER: (3, "of such placeholders, which --format json lists"),
}
"""How many of a kind are shown, and what the rest are called."""
_IN_ONE_FILE = (10, "in that file")
STYLES = {
    Consequence.BREAKS: "bold red",
    Consequence.REBINDS: "bold yellow",
    Consequence.EXPOSURE: "bold yellow",
    Consequence.WARNING: "yellow",
    Consequence.UNKNOWN: "yellow",
}


def dependents_text(index: Index, answer: Dependents, path: str) -> Iterator[Line]:
    yield [(answer.subject, "bold")]
    yield from groups_text(answer.groups, placer(index, path))
    if not answer.groups:
        yield [("  Nothing here depends on it.", "dim")]


def groups_text(groups: Sequence[Group], place: Placer) -> Iterator[Line]:
    width = max((len(group.title) for group in groups), default=0)
    for group in groups:
        title = group.title
        for line in places_text(group.items, place) if group.consequence in STYLES else _paths(group.items):
            yield [(f"  {title:{width}}   ", STYLES.get(group.consequence, "bold blue")), *line]
            title = ""


def places_text(items: Sequence[ImpactedItem], place: Placer) -> Iterator[Line]:
    """A file of data may name a column on each of its lines, and weak leads may come in hundreds."""
    runs = []
    is_unknown = items[0].consequence is Consequence.UNKNOWN
    for _, own in groupby(
        items, lambda item: item.lead if is_unknown else (item.name, item.location and item.location.path)
    ):
        run = list(own)
        limit, rest = _FOLDS[run[0].lead] if is_unknown else _IN_ONE_FILE
        shown = [(place(item.location, item.file) if item.location else item.name, item) for item in run[:limit]]
        runs.append((shown, f"… and {len(run) - limit:,} more {rest}" if len(run) > limit else ""))
    width = max(len(where) for shown, _ in runs for where, _ in shown)
    for shown, more in runs:
        for where, item in shown:
            way = f"  (through {' -> '.join(item.path[1:-1])})" if len(item.path) > 2 else ""
            yield [(f"{where:{width}}   ", "cyan"), (item.detail, ""), (way, "dim"), *_doubt(item)]
        if more:
            yield [(more, "dim")]


def _paths(items: Sequence[ImpactedItem]) -> Iterator[Line]:
    """A dependent that lies on the way to another needs no line of its own."""
    passed = {(item.path[:-1], item.certainty) for item in items}
    reasons = {item.name: f" ({item.note})" for item in items if item.note}
    for item in items:
        if (item.path, item.certainty) not in passed:
            yield [(" -> ".join(name + reasons.get(name, "") for name in item.path[1:]), ""), *_doubt(item)]


def _doubt(item: ImpactedItem) -> Line:
    return [(f"  [{item.certainty.label}]", "yellow")] if item.is_guess else []
