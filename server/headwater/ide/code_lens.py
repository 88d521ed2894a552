"""The count of dependents above each relation."""

from collections.abc import Iterator

from headwater.impact.dependents import direct_readers
from headwater.impact.statements import owner_of, start_of
from headwater.index.index import Index
from headwater.lineage.graph import graph_of
from headwater.model.files import Location
from headwater.model.statements import Kind

_NEVER_READ = frozenset({Kind.PROCEDURE, Kind.TRIGGER, Kind.FUNCTION})


def lens_places(index: Index, path: str) -> Iterator[tuple[str, Location]]:
    """Each permanent relation that a file defines, with the place of its name."""
    script, relations = index.script(path), graph_of(index).relations
    for step in script.offsets if script else ():
        created = index.context(step).created
        definition = index.registry.definitions.get(created.id) if created else None
        if definition and not (definition.is_dropped or definition.is_private or definition.kind in _NEVER_READ):
            yield definition.id, relations.location(definition.id) or start_of(index, step)


def dependent_count(index: Index, relation: str) -> int:
    """How many other relations, routines and scripts name a relation themselves."""
    graph = graph_of(index)
    return len({owner_of(graph, step)[0] or step.path for step in direct_readers(graph, relation)} - {relation})
