"""Where very many definitions share a name, as the copies of a schema do, finds the few that a lookup has to weigh.

Definitions that differ only in their files fare alike in a lookup, until the nearest wins. So one of each sort can
stand for all that are far away: if it wins, the lookup must look further.
"""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Hashable, Iterable, Iterator

from headwater.dialects.table import get_dialect
from headwater.index.definitions import Definition, Place
from headwater.model.names import LOOKML_SCHEMA, Key, is_placeholder
from headwater.model.statements import Kind

_Sorts = dict[Hashable, list[Definition]]


class Namesakes:
    """The public definitions of one slot."""

    def __init__(self, definitions: Iterable[Definition]) -> None:
        self._by_path: list[tuple[str, str, Definition]] = []
        self._by_schema: dict[str, _Sorts] = {}
        self._qualified: _Sorts = {}
        """Those with a schema, by all but their qualifiers. That is how a bare name sees those off its path."""
        for definition in definitions:
            self.add(definition)

    def add(self, definition: Definition) -> None:
        key, traits = definition.key, _traits(definition)
        insort(self._by_path, (definition.place.path, definition.id, definition))
        self._by_schema.setdefault(_schema(definition), {}).setdefault((key, traits), []).append(definition)
        if _schema(definition):
            form = len(key), key[0] == LOOKML_SCHEMA, all(map(is_placeholder, key[:-1]))
            self._qualified.setdefault((form, traits), []).append(definition)

    def within(self, folder: str) -> list[Definition]:
        """The folder ends with a slash, or is empty for all."""
        start = bisect_left(self._by_path, (folder,))
        end = bisect_left(self._by_path, (folder[:-1] + "0",)) if folder else None  # "0" follows the slash.
        return [definition for _, _, definition in self._by_path[start:end]]

    def in_schema(self, schema: str) -> Iterator[Definition]:
        """With those that state none, and so may be in it."""
        return (
            each
            for own in dict.fromkeys([schema, ""])
            for alike in self._by_schema.get(own, {}).values()
            for each in alike
        )

    def samples(self, key: Key, place: Place, folder: str) -> list[Definition]:
        """Outside a folder, one of each sort that a name may mean."""
        if len(key) > 1:
            schemas = {"", key[-2]} if states_schema(key) else set(self._by_schema)
        else:
            schemas = {"", get_dialect(place.dialect).default_schema, *(entry[-1] for entry in place.search_path)}
        sorts: list[Iterable[Definition]] = [a for schema in schemas for a in self._by_schema.get(schema, {}).values()]
        if len(key) == 1 and not schemas.issuperset(self._by_schema):
            sorts += [(e for e in alike if _schema(e) not in schemas) for alike in self._qualified.values()]
        found = (next((each for each in alike if not each.place.path.startswith(folder)), None) for alike in sorts)
        return [each for each in found if each]


def states_schema(key: Key) -> bool:
    """Whether a name can mean no table of another schema."""
    return len(key) > 1 and bool(key[-2]) and not is_placeholder(key[-2])


def folders_around(place: Place) -> Iterator[str]:
    """From the nearest that holds all its timeline, out to the empty one."""
    series, is_series, _ = place.timeline.partition("\0")
    end = len(series) + 1 if is_series else len(place.path)
    while (end := place.path.rfind("/", 0, end)) >= 0:
        yield place.path[: end + 1]
    yield ""


def _schema(definition: Definition) -> str:
    return definition.key[-2] if len(definition.key) > 1 and definition.kind is not Kind.QUERY else ""


def _traits(definition: Definition) -> Hashable:
    """All that a lookup from another timeline asks of it, beside its name and its nearness."""
    if definition.kind is Kind.QUERY or definition.is_implied:
        return definition.id  # Its own path matters.
    place = definition.place
    standing = definition.is_dropped, definition.is_in_routine, definition.is_fallback, place.is_program
    return definition.kind, standing, definition.built_from, definition.test_folder, definition.edition, place.dialect
