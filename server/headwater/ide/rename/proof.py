"""Checks a rename on a what-if index: nothing collides, nothing new is wrong, and each name means what it did."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, zip_longest

from headwater.base.lines import Span
from headwater.base.work import Work
from headwater.binder.trace import Trace
from headwater.diagnostics.collect import diagnostics
from headwater.ide.rename.history import PastMigrations
from headwater.ide.rename.plan import RenamePlan
from headwater.ide.rename.refusal import RefusedError, where
from headwater.impact.text_search import word_pattern
from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.lineage.graph import Node, graph_of, node_of
from headwater.lineage.name_origins import Symbol, symbols_of, table_symbols, used_symbols
from headwater.model.edges import Certainty, Edge
from headwater.model.edits import Edit
from headwater.model.problems import Severity
from headwater.model.statements import Kind
from headwater.model.variables import is_variable

Meaning = tuple[Span, Hashable]
"""A place in a statement, and what it means in terms that a rename leaves alone."""


def prove(before: Index, after: Index, rename: RenamePlan, past: PastMigrations | None = None) -> Iterator[None]:
    """Raises `RefusedError`. Other work may be done at each yield. What has run in the `past` is not looked at."""
    pairs = yield from _changed_steps(before, after, rename)
    made = ((before.context(old).created, after.context(new).created) for old, new in pairs)
    first = _Meanings(before, rename, {path: _Shift(edits) for path, edits in rename.edits.items()}, {})
    second = _Meanings(after, rename, {}, {new.id: old.id for old, new in made if old and new})
    pairs = [pair for pair in pairs if past is None or past.lasts(before, pair[0])]
    change = None
    for old, new in pairs:
        old_trace, new_trace = before.trace(old), after.trace(new)
        if clashes := second.clashes(new, new_trace) - first.clashes(old, old_trace):
            place = where(before, before.locate(old, _start_of(old)))
            raise RefusedError(f'The name would collide with another {next(iter(clashes))} "{rename.new}" at {place}.')
        if change is None:
            meanings = zip_longest(first.meanings(old, old_trace), second.meanings(new, new_trace))
            spans = (was[0] if was else _start_of(old) for was, now in meanings if _differ(was, now))
            change = next((before.locate(old, span) for span in spans), None)
        yield
    for path in dict.fromkeys(old.path for old, _ in pairs):
        if past is None or not past.has_run(before, path):
            _check_diagnostics(before, after, path, rename.moves.get(path, path))
        yield
    if change is not None and (file := before.file(change.path)):
        word = file.text[change.start : change.end]
        subject = f'"{word}"' if word and "\n" not in word and "'" not in word else "the statement"
        raise RefusedError(f"After the rename, {subject} at {where(before, change)} would mean something else.")


def prove_migration(before: Index, after: Index, rename: RenamePlan) -> Iterator[None]:
    """That with a new migration nothing new is wrong. Raises `RefusedError`."""
    pairs = yield from _changed_steps(before, after, rename)
    for path in dict.fromkeys(old.path for old, _ in pairs):
        _check_diagnostics(before, after, path, rename.moves.get(path, path))
        yield
    for path in rename.created:
        for each in diagnostics(after, path):
            if each.severity is Severity.ERROR:
                raise RefusedError(f"The new migration would fail: {each.message}.")


class _Shift:
    """Where the offsets of a file are after its edits."""

    def __init__(self, edits: Sequence[Edit]) -> None:
        self._ends = [edit.location.end for edit in edits]
        self._growth = [0, *accumulate(len(edit.text) - edit.location.end + edit.location.start for edit in edits)]

    def __call__(self, offset: int) -> int:
        return offset + self._growth[bisect_right(self._ends, offset)]


class _Meanings:
    """Describes one state so that both compare: identifiers by their new offsets, and relations by their old ids."""

    def __init__(self, index: Index, rename: RenamePlan, shifts: Mapping[str, _Shift], ids: Mapping[str, str]) -> None:
        self._index = index
        self._graph = graph_of(index)
        self._either_name = word_pattern(rename.old, rename.new)
        self._shifts = shifts
        self._ids = ids
        self._positions: dict[str, dict[str, int]] = {}
        self._nodes: dict[Node, Hashable] = {}

    def meanings(self, step: Step, trace: Trace) -> Iterator[Meaning]:
        for table in trace.tables:
            yield (table.start, table.end), self._describe(step, table_symbols(table))
        for use in trace.uses:
            owner = [use.qualifier.span] if use.qualifier and use.qualifier.span else []
            yield (use.start, use.end), self._describe(step, [*used_symbols(use), *owner])
        for star in trace.stars:
            yield (star.start, star.end), tuple(self._describe(step, symbols_of(column)) for column in star.columns)
        writes = self._graph.relations.writes_of(step)
        # A trigger's function writes each of its tables, in the order of their names.
        for write in sorted(writes, key=lambda write: self._ids.get(write.relation, write.relation)):
            yield _start_of(step), self._edges(write.rows)
            is_undefined = self._graph.relations.get(write.relation).kind is Kind.EXTERNAL
            for entry in write.columns:
                is_by_name = is_undefined and all(edge.certainty is Certainty.PROVEN for edge in entry.edges)
                column = entry.id if is_by_name and entry.edges else self._node(Node(write.relation, entry.id))
                yield entry.span or _start_of(step), (column, self._edges(entry.edges))

    def clashes(self, step: Step, trace: Trace) -> Counter[str]:
        """How often a name stands twice where it should stand once, by what it names."""
        writes = self._graph.relations.writes_of(step)
        lists = [[column.key for column in each.table.columns] for each in trace.steps]
        lists += [[column.key for column in self._graph.relations.get(w.relation).shape.columns] for w in writes]
        bound = self._index.bound(step)
        lists += [[column.key for column in bound.binding.shape.columns]] if bound and bound.binding.shape else []
        scopes = [*(each.scope for each in trace.selects), *(use.scope for use in trace.uses)]
        aliases = {id(scope.ranges): [source.key for source in scope.ranges] for scope in scopes}.values()
        return Counter({"column": sum(map(_repeats, lists)), "table or alias": sum(map(_repeats, aliases))})

    def _describe(self, step: Step, symbols: Iterable[Symbol]) -> Hashable:
        return frozenset(self._named(each) if isinstance(each, Node) else self._offset(step, each) for each in symbols)

    def _named(self, node: Node) -> Hashable:
        """No column of an undefined table is renamed, but a constant of dynamic SQL may also name one."""
        return node if self._graph.relations.get(node.relation).kind is Kind.EXTERNAL else self._node(node)

    def _offset(self, step: Step, span: Span) -> int:
        place, _ = self._index.written(step, span)
        return shift(place.start) if (shift := self._shifts.get(place.path)) else place.start

    def _edges(self, edges: Iterable[Edge]) -> Hashable:
        return frozenset((self._node(node_of(edge)), edge.role, edge.certainty) for edge in self._graph.finish(edges))

    def _node(self, node: Node) -> Hashable:
        return self._nodes.get(node) or self._nodes.setdefault(node, self._by_position(node))

    def _by_position(self, node: Node) -> Hashable:
        relation = node.relation
        if relation not in self._positions:
            self._positions[relation] = {
                column.id: place for place, column in enumerate(self._graph.relations.get(relation).shape.columns)
            }
        place = self._positions[relation].get(node.column)
        column = self._nameless(node.column) if place is None else place
        owner = self._graph.relations.get(relation).name if is_variable(relation) else self._ids.get(relation, relation)
        return owner, column, tuple(map(self._nameless, node.field.split(".")))

    def _nameless(self, key: str) -> str:
        """Some databases name a column after its expression, so the name may be only a part of the key."""
        return self._either_name.sub("", key)


def _changed_steps(before: Index, after: Index, rename: RenamePlan) -> Work[list[tuple[Step, Step]]]:
    changed = []
    for path in sorted(before.paths):
        old, new = before.script(path), after.script(rename.moves.get(path, path))
        if old is None:
            continue
        if new is None or len(new.offsets) != len(old.offsets):
            raise RefusedError(f"After the rename, {old.file.relative_path} would not be read as it is now.")
        pairs = zip(old.offsets, new.offsets, strict=True)
        changed += [pair for pair in pairs if before.bound(pair[0]) is not after.bound(pair[1])]
        yield
    return changed


def _check_diagnostics(before: Index, after: Index, old_path: str, new_path: str) -> None:
    def serious(index: Index, path: str) -> dict[tuple[str, str, int], str]:
        found: dict[tuple[str, str, int], str] = {}
        counts: Counter[tuple[str, str]] = Counter()
        for each in diagnostics(index, path):
            if each.severity in (Severity.ERROR, Severity.WARNING):
                counts[key := (where(index, each.location).rpartition(":")[2], each.code)] += 1
                found[*key, counts[key]] = f"{where(index, each.location)}: {each.message}"
        return found

    now = serious(after, new_path)
    known = serious(before, old_path) if now else {}
    for key, message in now.items():
        if key not in known:
            raise RefusedError(f"The rename would break {message}.")


def _differ(was: Meaning | None, now: Meaning | None) -> bool:
    return was is None or now is None or was[1] != now[1]


def _repeats(keys: list[str]) -> int:
    return len(keys) - len(set(keys))


def _start_of(step: Step) -> Span:
    return step.statement.start, step.statement.start
