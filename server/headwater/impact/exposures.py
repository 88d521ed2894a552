"""The dbt exposures that read a relation which a change affects."""

from collections.abc import Iterable, Iterator

from headwater.base.paths import is_yaml
from headwater.impact.results import Consequence, ImpactedItem, Route
from headwater.impact.statements import start_of
from headwater.lineage.graph import LineageGraph
from headwater.model.statements import Structure

_HARMLESS = (Consequence.WARNING, Consequence.UNKNOWN)


def exposures(
    graph: LineageGraph, own: Iterable[tuple[str, Route]], effects: Iterable[ImpactedItem]
) -> Iterator[ImpactedItem]:
    """`own` has the relations that change themselves. Each exposure comes once, by its most certain route."""
    reached = [
        (each.relation, Route(each.path, each.certainty)) for each in effects if each.consequence not in _HARMLESS
    ]
    routes: dict[str, Route] = {}
    for relation, route in sorted([*own, *reached], key=lambda each: each[1].certainty):
        routes.setdefault(relation, route)
    seen = set()
    for relation, route in routes.items():
        steps = [step for step in graph.index.users(relation) if is_yaml(step.path) and step not in seen]
        for step in sorted(steps, key=graph.index.position):
            seen.add(step)
            if isinstance(body := step.statement.body(), Structure) and (exposure := body.exposure):
                detail = f'{exposure.type} "{exposure.name}"' + (
                    f", owned by {exposure.owner}" if exposure.owner else ""
                )
                yield route.to(exposure.name).dependent(Consequence.EXPOSURE, detail, start_of(graph.index, step))
