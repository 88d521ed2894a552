"""The names that a relation has beside its own: those by which the SQL reaches it, and its label."""

from collections.abc import Iterator

from headwater.lineage.graph import LineageGraph
from headwater.lineage.listing import Listing
from headwater.lineage.user_names import fitting, unquoted


def relations_behind(graph: LineageGraph, typed: str) -> list[tuple[str, str]]:
    """The ids of the relations that the start of a name means, each with the rest of it: nothing, or a dot and more."""
    if "@" in typed:
        name, _, place = typed.partition("@")
        labels = ((relation, *label.partition("@")[::2]) for relation, label in Listing(graph).labels.items())
        found = [
            (relation, place.removeprefix(file))
            for relation, own, file in labels
            if file and f"{place}.".startswith(f"{file}.") and fitting(name, [own])
        ]
        if found:
            return found
    parts = unquoted(typed).split(".")
    for count in range(len(parts), 0, -1):
        if reached := sorted(set(_reached_by(graph, parts[:count]))):
            return [(relation, "".join(f".{part}" for part in parts[count:])) for relation in reached]
    return []


def own_names(listing: Listing, typed: str) -> list[str]:
    """The same name, as it is for each relation that it may mean."""
    relations, found = listing.graph.relations, relations_behind(listing.graph, typed)
    return [listing.labels.get(relation, relations.get(relation).name) + rest for relation, rest in found]


def _reached_by(graph: LineageGraph, parts: list[str]) -> Iterator[str]:
    index, last, wanted = graph.index, parts[-1], ".".join(parts).lower()
    for step in {step for slot in (last, last.lower(), last.swapcase()) for step in index.lookers(slot)}:
        bound = index.bound(step)
        for name in step.statement.tables if bound else ():
            written = ".".join(part.text if part.end > part.start else "" for part in name.parts)
            is_spelt = wanted in (name.text.lower(), written.lower())
            resolution = bound.environment.tables.get(name.key) if bound and is_spelt else None
            yield from (each.id for each in (resolution.relations if resolution else ()))
