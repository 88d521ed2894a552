"""Differences as text, one change after another."""

from collections.abc import Iterator

from headwater.cli.impact_text import STYLES, groups_text
from headwater.cli.output import Line
from headwater.cli.places import placer
from headwater.impact.diff.comparison import Comparison
from headwater.impact.diff.formulas import before_and_after
from headwater.impact.diff.wording import arrival, heading, verdict
from headwater.impact.results import grouped
from headwater.index.index import Index


def comparison_text(index: Index, comparison: Comparison, path: str) -> Iterator[Line]:
    place = placer(index, path)
    for change in comparison.changes:
        yield [(heading(change), "bold"), (f"  {place(change.location, None)}" if change.location else "", "dim")]
        if change.is_by_variable:  # The statement that loads the column shows nothing of it.
            before, after = before_and_after(comparison.pairing, change)
            yield [
                ("  Through a variable", "dim"),
                (f": {before} is now {after}" if before != after and before and after else "", ""),
            ]
        yield from groups_text(grouped(change.dependents), place)
    if comparison.others:
        yield [("Other findings", "bold")]
        yield from groups_text(grouped(comparison.others), place)
    if comparison.tag_flows:
        yield [("New flows of tagged data", "bold")]
    for flow in comparison.tag_flows:
        yield [
            (f"  {flow.path[-1]}: ", ""),
            (arrival(flow), "bold red" if flow.is_error else "yellow"),
            (f"  {place(flow.location, None)}", "dim"),
        ]
    is_unsure = comparison.tag_flows or any(effect.consequence in STYLES for effect in comparison.effects)
    colour = "red" if comparison.breaks_something else "yellow" if is_unsure else "green"
    yield [(verdict(index, comparison), f"bold {colour}")]
