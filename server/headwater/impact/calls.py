"""What a function gives to its callers where no edge says so, because it reads no relation."""

from collections.abc import Iterator

from headwater.base.lines import Span
from headwater.index.relations import is_variable
from headwater.index.scripts import Step
from headwater.lineage.graph import ROWS, Hop, LineageGraph, Node
from headwater.lineage.statement_names import calls_of
from headwater.lineage.values import derived_within
from headwater.model.edges import Certainty, Role


def hops_to_callers(graph: LineageGraph, result: Node) -> Iterator[Hop]:
    definition = graph.index.registry.definitions.get(result.relation)
    for step, span in calls_of(graph.index, result.relation) if definition and definition.is_pure else ():
        actions = {write.relation: write.action for write in graph.relations.writes_of(step)}
        for target in _made_of(graph, step, span) or map(Node, actions):
            if target.relation in actions and not is_variable(target.relation):
                role = Role.FILTER if target.column == ROWS else Role.TRANSFORMATION
                yield Hop(result, target, role, Certainty.PROVEN, step, actions[target.relation])


def _made_of(graph: LineageGraph, step: Step, call: Span) -> list[Node]:
    """Empty for a call outside any value, which can then only decide rows."""
    trace = graph.index.trace(step)
    values = (*trace.outputs, *(delivery.value for delivery in trace.deliveries))
    around = [each for each in values if each.formula and each.formula[0] <= call[0] < each.formula[1]]
    derived = derived_within(trace, around)
    return [Node(each.relation, each.column) for each in trace.deliveries if id(each.value) in derived]
