"""Says which statements and relations of one state of an index are which in another."""

from __future__ import annotations

from collections.abc import Iterator

from headwater.features.impact.answers import Sliced
from headwater.index.definitions import Definition
from headwater.index.graph import graph_of
from headwater.index.index import Index
from headwater.index.matching import without_default_schema
from headwater.index.scripts import Step
from headwater.model.names import Key
from headwater.model.statements import Kind

_Piece = tuple[str, str, tuple[Step, ...]]
"""The dialect, the text and the steps of a chunk."""


class Pairing:
    def __init__(self, before: Index, after: Index, roots: tuple[str, str]) -> None:
        self.before, self.after = graph_of(before), graph_of(after)
        self.kept: list[tuple[Step, Step]] = []
        """Statements with the same text, which are not sure to be bound alike."""
        self.deleted: list[Step] = []
        self.inserted: list[Step] = []
        """An edited statement is both deleted and inserted."""
        self.removed: list[Definition] = []
        self.added: list[Definition] = []
        self.renamed: list[str] = []
        self._roots = roots
        self._later: dict[str, str] = {}
        self._earlier: dict[str, str] = {}

    def later(self, name: str) -> str:
        """What a path, or a relation's id, of the first state is in the second."""
        return self._later.get(name) or name.replace(*self._roots, 1)

    def earlier(self, name: str) -> str:
        return self._earlier.get(name) or name.replace(self._roots[1], self._roots[0], 1)

    def run(self) -> Sliced[None]:
        yield from self._pair_statements()
        yield from self._pair_definitions()

    def _pair_statements(self) -> Sliced[None]:
        before, after = self.before.index, self.after.index
        old: list[_Piece] = []
        new: list[_Piece] = []
        for path in dict.fromkeys([*after.paths, *map(self.later, before.paths)]):
            script = after.script(path)
            if script and script is before.script(path):
                self.kept += [(step, step) for step in script.offsets if before.bound(step) is not after.bound(step)]
            else:
                lost, gained = self._match(list(_pieces(before, self.earlier(path))), list(_pieces(after, path)))
                old += lost
                new += gained
            yield
        old, new = self._match(old, new)  # What has moved to another file.
        self.deleted, self.inserted = ([step for *_, steps in pieces for step in steps] for pieces in (old, new))

    def _match(self, old: list[_Piece], new: list[_Piece]) -> tuple[list[_Piece], list[_Piece]]:
        """Pairs off the pieces that are alike, and gives the rest."""
        waiting: dict[tuple[str, str], list[_Piece]] = {}
        for piece in reversed(old):
            waiting.setdefault(piece[:2], []).append(piece)
        rest = []
        for piece in new:
            twins = waiting.get(piece[:2])
            if twins and [step.statement for step in twins[-1][2]] == [step.statement for step in piece[2]]:
                self.kept += zip(twins.pop()[2], piece[2], strict=True)
            else:
                rest.append(piece)
        return [piece for pieces in waiting.values() for piece in pieces], rest

    def _pair_definitions(self) -> Sliced[None]:
        before, after = self.before.index.registry.definitions, self.after.index.registry.definitions
        newcomers: dict[Key, list[Definition]] = {}
        for definition in after.values():
            twin = before.get(self.earlier(definition.id))
            if _lasts(definition) and not (twin and _lasts(twin)):
                newcomers.setdefault(definition.key, []).append(definition)
            yield
        for definition in filter(_lasts, before.values()):
            twin = after.get(self.later(definition.id))
            if twin and _lasts(twin):
                self.renamed += [twin.id] if _name(twin) != _name(definition) else []
            elif heirs := newcomers.get(definition.key):
                heir = heirs.pop(0)
                self._later[definition.id], self._earlier[heir.id] = heir.id, definition.id
            else:
                self.removed.append(definition)
            yield
        self.added = [definition for definitions in newcomers.values() for definition in definitions]


def _name(definition: Definition) -> Key:
    """The folders of a bare query are no part of its name."""
    is_query = definition.kind is Kind.QUERY
    return definition.key[-1:] if is_query else without_default_schema(definition.key, definition.place)


def _lasts(definition: Definition) -> bool:
    return not definition.is_dropped and not definition.is_private


def _pieces(index: Index, path: str) -> Iterator[_Piece]:
    if script := index.script(path):
        for placed, steps in zip(script.file.chunks, script.steps, strict=True):
            yield script.file.dialect, script.file.sql[placed.start : placed.end], steps
