"""A map from keys to sets that is cheap to copy."""

from __future__ import annotations

from collections.abc import Collection, Hashable, KeysView
from typing import Generic, TypeVar

V = TypeVar("V", bound=Hashable)


class MultiMap(Generic[V]):
    """A copy shares each set with its original until either changes it. Sets keep the order of insertion."""

    __slots__ = ("_owned", "_sets")

    def __init__(self) -> None:
        self._sets: dict[str, dict[V, None] | tuple[V]] = {}
        """Most have one member, for which a tuple takes a fifth of the memory."""
        self._owned: set[str] | None = None
        """The keys whose sets no copy shares. None until the first copy."""

    def __contains__(self, key: str) -> bool:
        return key in self._sets

    def keys(self) -> KeysView[str]:
        return self._sets.keys()

    def get(self, key: str) -> Collection[V]:
        return self._sets.get(key, ())

    def add(self, key: str, value: V) -> None:
        self.add_under((key,), value)

    def add_under(self, keys: Collection[str], value: V) -> None:
        sets = self._sets
        for key in keys:
            values = sets.get(key)
            if values is None:
                sets[key] = (value,)
            elif self._owned is None and type(values) is dict:
                values[value] = None
            else:
                self._writable(key)[value] = None

    def discard(self, key: str, value: V) -> None:
        values = self._sets.get(key, ())
        if value in values and len(values) > 1:
            del self._writable(key)[value]
        elif value in values:
            del self._sets[key]

    def move(self, value: V, old_keys: Collection[str], new_keys: Collection[str]) -> None:
        """Files a value under other keys."""
        if old_keys != new_keys:
            for key in old_keys:
                self.discard(key, value)
            self.add_under(new_keys, value)

    def copy(self) -> MultiMap[V]:
        other: MultiMap[V] = MultiMap()
        other._sets = self._sets.copy()
        self._owned, other._owned = set(), set()
        return other

    def _writable(self, key: str) -> dict[V, None]:
        values = self._sets[key]
        if not isinstance(values, dict) or (self._owned is not None and key not in self._owned):
            values = self._sets[key] = dict.fromkeys(values)
            if self._owned is not None:
                self._owned.add(key)
        return values
