"""Tells the problems that follow from a statement's gaps from those that stand without them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from headwater.binder.trace import Trace
from headwater.model.problems import Code, Doubt, Gap, Problem, Reach


def weigh(problems: Sequence[Problem], gaps: Sequence[Gap], trace: Trace) -> Iterator[Problem]:
    """Each problem, with the doubt that the gaps cast on it."""
    gaps = sorted(gaps, key=lambda gap: gap.start)
    starts, ends = [gap.start for gap in gaps], list(accumulate((gap.end for gap in gaps), max))
    reaches = {gap.reach for gap in gaps}
    of_stored_tables = {use.start for use in trace.uses if use.qualifier and use.qualifier.relations}
    for problem in problems:
        before = bisect_right(starts, problem.start)
        if before and problem.start < ends[before - 1]:
            yield problem.doubted(Doubt.NOT_UNDERSTOOD)
        elif reaches == {Reach.ITSELF}:
            yield problem
        elif problem.code is not Code.UNKNOWN_COLUMN or problem.start not in of_stored_tables:
            yield problem.doubted(Doubt.NOT_UNDERSTOOD)
        elif Reach.ANYTHING in reaches:
            yield problem.doubted(Doubt.BESIDE_GAP, "Part of this statement is not understood, so this is not sure.")
        else:
            yield problem
