"""Compares two bindings of the same SQL: what stops working, and what silently comes to mean something else."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

from headwater.base.lines import Span
from headwater.binder.bind import bind
from headwater.binder.columns import NOTHING, Value
from headwater.binder.trace import Lineup, Trace, Use
from headwater.impact.results import Consequence, ImpactedItem, Route
from headwater.impact.statements import owner_of
from headwater.index.scripts import Step
from headwater.lineage.graph import LineageGraph
from headwater.lineage.values import named_behind
from headwater.model.bindings import Binding, Environment
from headwater.model.edges import Certainty, Edge
from headwater.model.problems import ABOUT_DEFINITIONS, Code, Doubt, Problem, Severity
from headwater.model.statements import Create

_DISPELLED = {Doubt.BESIDE_GAP, Doubt.FUNCTION, *ABOUT_DEFINITIONS}
"""The doubts that do not hold for a name which was a column before the change."""


class BoundStatement(Struct, eq=False):
    """A statement, bound in one environment."""

    step: Step
    binding: Binding
    trace: Trace

    @classmethod
    def of(cls, step: Step, environment: Environment) -> BoundStatement:
        return cls(step, *bind(step.statement, environment))


class Breakage(Struct, frozen=True, gc=False):
    """A place that stops working or, if it is silent, comes to mean something else."""

    step: Step
    span: Span
    reason: str = ""
    is_silent: bool = False
    certainty: Certainty = Certainty.PROVEN
    edges: tuple[Edge, ...] = ()
    """The stored columns that stood there in either binding."""
    route: Route = Route(())
    """From what has changed to the column that the statement reads."""
    use: Use | None = None
    """Set where the statement names the column."""
    is_mismatch: bool = False
    """Whether it is about types."""

    def item(self, graph: LineageGraph, detail: str) -> ImpactedItem:
        relation, name = owner_of(graph, self.step)
        consequence = Consequence.REBINDS if self.is_silent else Consequence.BREAKS
        location, _ = graph.index.written(self.step, self.span)
        return self.route.to(name, self.certainty).dependent(consequence, detail, location, relation)


def breakages(old: BoundStatement, new: BoundStatement) -> list[Breakage]:
    """Each place counts once: as broken if it is, and otherwise as rebound."""
    found: list[Breakage] = []
    for breakage in (
        *_new_problems(old, new),
        *_repeated_names(old, new),
        *_rebound_names(old, new),
        *_natural_keys(old, new),
        *_moved_columns(old, new),
    ):
        if not any(other.span[0] <= breakage.span[1] and breakage.span[0] <= other.span[1] for other in found):
            found.append(breakage)
    return found


def is_sure_after_change(problem: Problem) -> bool:
    """What a change takes away is never doubted."""
    return _DISPELLED.issuperset(problem.doubts) if problem.doubts else problem.severity is Severity.ERROR


def _new_problems(old: BoundStatement, new: BoundStatement) -> Iterator[Breakage]:
    known = {(problem.code, problem.start) for problem in old.binding.problems}
    for problem in new.binding.problems:
        if (problem.code, problem.start) not in known:
            uses = [use for use in old.trace.uses if use.start == problem.start]
            uses += [use for use in new.trace.uses if use.start == problem.start]
            certainty = Certainty.PROVEN if is_sure_after_change(problem) else Certainty.INFERRED
            edges = tuple(edge for use in uses for edge in use.column.edges)
            span, is_mismatch = (problem.start, problem.end), problem.code is Code.TYPE_MISMATCH
            yield Breakage(new.step, span, problem.message, False, certainty, edges, is_mismatch=is_mismatch)


def _repeated_names(old: BoundStatement, new: BoundStatement) -> Iterator[Breakage]:
    """Most databases refuse a table or a view that has two columns of one name."""
    effect = new.step.statement.effect
    if not isinstance(effect, Create) or old.binding.shape is None or new.binding.shape is None:
        return
    if len({column.key for column in new.binding.shape.columns}) == len(new.binding.shape.columns):
        return
    if any(problem.code is Code.DUPLICATE_NAME for problem in new.binding.problems):
        return  # The binder has said so.
    before, after = (
        Counter(column.key for column in shape.columns) for shape in (old.binding.shape, new.binding.shape)
    )
    for key, count in after.items():
        if count > 1 >= before[key]:
            values = (each.value for each in new.trace.deliveries if each.value.key == key)
            edges = tuple(edge for value in values for edge in value.edges)
            reason = f'"{effect.name.text}" would have {count} columns called "{key}"'
            span = effect.name.last.start, effect.name.last.end
            yield Breakage(new.step, span, reason, False, Certainty.INFERRED, edges)


def _rebound_names(old: BoundStatement, new: BoundStatement) -> Iterator[Breakage]:
    before: dict[int, list[Use]] = {}
    for use in old.trace.uses:
        before.setdefault(use.start, []).append(use)
    # A key that one side of `USING` has lost is reported there, and not again wherever it is read.
    lost = {was.column.key for use in new.trace.uses if use.column is NOTHING for was in before.get(use.start, ())}
    for use in new.trace.uses:
        if not before.get(use.start):
            continue
        earlier = before[use.start].pop(0)
        was, now = named_behind(earlier.column), named_behind(use.column)
        is_sure = was.key not in lost and _is_known(was) and _is_known(now) and now.key not in new.binding.spellings
        if is_sure and _meaning(was) != _meaning(now):
            outer = " of the outer query" if _depth(use) > _depth(earlier) else ""
            reason = f'"{was.name}" then means {_described(now)}{outer}, and no longer {_described(was)}'
            yield Breakage(new.step, (use.start, use.end), reason, True, Certainty.PROVEN, (*was.edges, *now.edges))


def _is_known(column: Value) -> bool:
    return column is not NOTHING and bool(column.owner or column.span or column.stored) and not _is_guess(column)


def _is_guess(column: Value) -> bool:
    return column.span is None and not column.owner and any(edge.certainty for edge in column.edges)


def _meaning(column: Value) -> object:
    if column.span and not column.stored:
        return column.span[0]
    return column.owner.rpartition(".")[2].lower()


def _depth(use: Use) -> int:
    """How many queries out a name was found."""
    levels = [level for level in use.scope.outwards() if level.tables]
    owners = (depth for depth, level in enumerate(levels) if any(use.column in each.columns for each in level.tables))
    return next(owners, 0)


def _described(column: Value) -> str:
    if column.owner and column.owner != "subquery":
        return f"{column.owner}.{column.name}"
    return f"the {'variable' if column.stored else 'alias'} {column.name}"


def _natural_keys(old: BoundStatement, new: BoundStatement) -> Iterator[Breakage]:
    joins = ([star for star in each.trace.stars if star.clause == "NATURAL JOIN"] for each in (old, new))
    for was, now in zip(*joins, strict=False):
        places = _places_now(was.columns, now.columns)
        lost = [column for column, place in zip(was.columns, places, strict=True) if place is None]
        gained = [column for place, column in enumerate(now.columns) if place not in places]
        if changed := gained or lost:
            reason = f'NATURAL JOIN {"gains" if gained else "loses"} the key "{changed[0].name}"'
            edges = tuple(edge for each in changed for edge in each.edges)
            yield Breakage(new.step, (now.start, now.end), reason, True, edges=edges)


def _moved_columns(old: BoundStatement, new: BoundStatement) -> Iterator[Breakage]:
    before = {lineup.start: lineup for lineup in old.trace.lineups}
    for lineup in new.trace.lineups:
        yield from _shifted(new.step, before[lineup.start], lineup) if lineup.start in before else ()


def _shifted(step: Step, old: Lineup, new: Lineup) -> Iterator[Breakage]:
    """The first column whose position now matches it with another column, or with none. A rename is no move."""
    span = new.start, new.end
    if any(column.is_wildcard for column in (*old.left, *old.right, *new.left, *new.right)):
        if _imbalance(old) != _imbalance(new):
            reason = f"{new.purpose} goes by position, and one side changes width"
            yield Breakage(step, span, reason, False, Certainty.INFERRED)
        return
    left, right = _places_now(old.left, new.left), _places_now(old.right, new.right)
    for place, (one, other) in enumerate(zip(old.left, old.right, strict=False)):
        if left[place] == right[place]:
            continue
        kept, partners, at = (
            (one, new.right, left[place]) if left[place] is not None else (other, new.left, right[place])
        )
        lost = other if kept is one else one
        partner = f'"{partners[at].name}"' if at is not None and at < len(partners) else "nothing"
        reason = f'{new.purpose} then matches "{kept.name}" with {partner}, and not with "{lost.name}"'
        yield Breakage(step, span, reason, True)
        return


def _imbalance(lineup: Lineup) -> int:
    left, right = (sum(1 - len(column.excluded) for column in side) for side in (lineup.left, lineup.right))
    return left - right


def _places_now(old: Sequence[Value], new: Sequence[Value]) -> list[int | None]:
    """Where each column has gone. A new name in the place of a lost one is taken for the same column."""
    before, after = _numbered(old), _numbered(new)
    if len(old) != len(new):
        return [after.get(key) for key in before]
    if sum(one.key != other.key for one, other in zip(old, new, strict=True)) == 1:
        return list(range(len(old)))  # Its namesakes are numbered anew, but they have not moved.
    fresh = {place for key, place in after.items() if key not in before}
    return [after.get(key, place if place in fresh else None) for key, place in before.items()]


def _numbered(columns: Sequence[Value]) -> dict[tuple[str, int], int]:
    """The place of each column, by its name and how many before it share that."""
    seen: Counter[str] = Counter()
    places = {}
    for place, column in enumerate(columns):
        places[column.key, seen[column.key]] = place
        seen[column.key] += 1
    return places
