"""What the plan of one file needs to know of others."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any, Self, TypeVar

_Facts = TypeVar("_Facts")
_T = TypeVar("_T")


class Facts:
    """What each file says to others, and which files have asked."""

    def __init__(self, other: Self | None = None) -> None:
        """It starts from all that `other` knows."""
        self._by_kind: defaultdict[type, dict[str, Any]] = defaultdict(dict)
        self._askers: defaultdict[type, set[str]] = defaultdict(set)
        self._summaries: defaultdict[type, dict[object, Any]] = defaultdict(dict)
        if other:
            self._by_kind.update((kind, dict(own)) for kind, own in other._by_kind.items())
            self._askers.update((kind, set(own)) for kind, own in other._askers.items())

    def note(self, path: str, facts: object) -> set[str]:
        """Takes a file's facts, or None. Returns the files that have to be planned again."""
        changed = [kind for kind, own in self._by_kind.items() if path in own and own[path] != facts]
        for kind in changed:
            del self._by_kind[kind][path]
        if facts is not None and path not in self._by_kind[type(facts)]:
            self._by_kind[type(facts)][path] = facts
            changed.append(type(facts))
        for kind in changed:
            self._summaries.pop(kind, None)
        return {asker for kind in changed for asker in self._askers.pop(kind, ())}

    def summary(self, asker: str, kind: type[_Facts], summarise: Callable[[Mapping[str, _Facts]], _T]) -> _T:
        self._askers[kind].add(asker)
        if summarise not in self._summaries[kind]:
            self._summaries[kind][summarise] = summarise(dict(sorted(self._by_kind[kind].items())))
        summary: _T = self._summaries[kind][summarise]
        return summary


class Relatives:
    """The facts, as one file sees them. That file is planned again when any of a kind that it asked for change."""

    def __init__(self, facts: Facts, asker: str) -> None:
        self._facts = facts
        self._asker = asker

    def summary(self, kind: type[_Facts], summarise: Callable[[Mapping[str, _Facts]], _T]) -> _T:
        """`summarise` is given the facts of one class by path. It is called once for all the files that ask."""
        return self._facts.summary(self._asker, kind, summarise)
