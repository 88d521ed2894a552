"""Which views of a timeline live, and what each reads, where a view cannot outlive that."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec import structs

from headwater.index.components import reachable
from headwater.index.definitions import ColumnRead, Lapse, LiveView
from headwater.index.multimap import MultiMap

_FIRST_EPOCH = 0, None


class Dependencies:
    """All its state is in tables, as that of a `Catalog` is."""

    def __init__(self) -> None:
        self.views: dict[str, LiveView] = {}
        """In the order in which they were made."""
        self._epoch: dict[None, tuple[int, Lapse | None]] = {}
        """It has its one entry once there has been a view."""
        self._successors: dict[str, str] = {}
        self._readers: MultiMap[str] = MultiMap()
        self._mentions: MultiMap[str] = MultiMap()
        """By slot, the views that may hang on whatever has that name."""

    @property
    def has_had_views(self) -> bool:
        return None in self._epoch

    @property
    def epoch(self) -> int:
        """How often something has happened that may have dropped any view."""
        return self._epoch.get(None, _FIRST_EPOCH)[0]

    @property
    def lapse(self) -> Lapse | None:
        """The last of those."""
        return self._epoch.get(None, _FIRST_EPOCH)[1]

    def copy(self) -> Dependencies:
        other = Dependencies()
        other.views, other._epoch = self.views.copy(), self._epoch.copy()
        other._successors = self._successors.copy()
        other._readers, other._mentions = self._readers.copy(), self._mentions.copy()
        return other

    def add(self, view: LiveView, slots: Iterable[str]) -> None:
        self.views[view.id] = view
        self._epoch.setdefault(None, _FIRST_EPOCH)
        for relation in view.sources:
            self._readers.add(relation, view.id)
        for slot in slots:
            self._mentions.add(slot, view.id)

    def readers(self, relation: str) -> list[str]:
        return self._live(self._readers, relation)

    def mentioning(self, slot: str) -> list[str]:
        return self._live(self._mentions, slot)

    def hand_over(self, old: str, new: str) -> None:
        """`CREATE OR REPLACE` leaves a view its readers."""
        self._successors[old] = new
        for view in self.readers(old):
            self._readers.discard(old, view)
            self._readers.add(new, view)

    def latest(self, relation: str) -> str:
        """The id that a relation has after all its replacements."""
        while relation in self._successors:
            relation = self._successors[relation]
        return relation

    def versions(self, view: str) -> set[str]:
        return {view, *(each for each in self._successors if self.latest(each) == view)}

    def rename(self, relation: str, name: str) -> None:
        if view := self.views.get(relation):
            self.views[relation] = structs.replace(view, name=name)

    def doubt_all(self, lapse: Lapse) -> None:
        if self.has_had_views:
            self._epoch[None] = self.epoch + 1, lapse

    def doubt(self, views: Iterable[str], lapse: Lapse) -> None:
        for view in reachable(list(views), self.readers):
            self.views[view] = structs.replace(self.views[view], lapse=lapse)

    def drop_if(self, read: ColumnRead) -> None:
        """A view that uses a column goes with it, and takes its own readers along. Only binding can tell."""
        for view in map(self.views.__getitem__, reachable([read.view], self.readers)):
            self.views[view.id] = structs.replace(view, dropped_by=(*view.dropped_by, read))

    def _live(self, groups: MultiMap[str], key: str) -> list[str]:
        live = []
        for view in list(groups.get(key)):
            if view in self.views:
                live.append(view)
            else:
                groups.discard(key, view)
        return live
