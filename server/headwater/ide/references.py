"""Every downstream use of a column or a relation, nearest first."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from msgspec import Struct

from headwater.binder.columns import Value
from headwater.binder.trace import StarUse, Trace, Use
from headwater.ide.definition import definition
from headwater.ide.highlights import same_table_places
from headwater.index.components import components
from headwater.index.index import Index
from headwater.index.relations import is_variable
from headwater.index.scripts import Step
from headwater.lineage.graph import ROWS, LineageGraph, Node, graph_of, node_of, overlap
from headwater.lineage.statement_names import calls_of, drops_and_triggers
from headwater.lineage.targets import ColumnTarget, StarTarget, TableTarget, target_at, trace_of
from headwater.model.bindings import Action
from headwater.model.edges import STAR, Edge, Role
from headwater.model.files import Location


class Mention(Struct, frozen=True, eq=False, gc=False):
    """A place that uses a stored column, or a value that its statement derives from it."""

    step: Step
    use: Use | StarUse
    column: Value
    edge: Edge
    """From the stored column to the value that is used there."""


def references(index: Index, path: str, offset: int, include_declaration: bool = False) -> Iterator[Location]:
    """It is lazy, and holds only while the index does not change."""
    seen: set[Location] = set()
    for location in _references(index, path, offset, include_declaration):
        if location not in seen and location.start < location.end:
            seen.add(location)
            yield location


def mentions(graph: LineageGraph, nodes: Iterable[Node]) -> Iterator[Mention]:
    """The places that use some stored columns, within the statements that read or write those columns themselves."""
    wanted: dict[str, dict[str, list[Node]]] = {}
    for node in nodes:
        wanted.setdefault(node.relation, {}).setdefault(node.column, []).append(node)
    for relation, columns in wanted.items():
        if not columns.keys() <= graph.relations.declared(relation).keys():
            columns.setdefault(STAR, [Node(relation, STAR)])  # A `*` passes on the columns that are not declared.
    for step in _steps_that_may_use(graph, wanted):
        trace, bound = graph.index.trace(step), graph.index.bound(step)
        has_variables = bound is not None and bool(bound.environment.variables)
        for use, column in _used_columns(trace):
            for edge in graph.finish(column.edges) if has_variables else column.edges:
                same = wanted[edge.relation].get(edge.column) if edge.relation in wanted else None
                if same and any(_is_used(node, use, edge) for node in same) and graph.finish([edge]):
                    yield Mention(step, use, column, edge)
                    break


def derived_within(trace: Trace, values: Sequence[Value]) -> set[int]:
    """The ids of the values of a statement that are some of its values, or are made of them."""
    places = {(value.span, value.key) for value in values if value.span}
    roots = {id(value) for value in values}
    derived: set[int] = set()
    for column in _values_in(trace):
        # A recursive CTE is bound several times over, so a column is also known by its place.
        is_root = id(column) in roots or (column.span, column.key) in places
        if is_root or any(id(inner) in derived for inner, _ in column.inputs):
            derived.add(id(column))
    return derived


def _values_in(trace: Trace) -> list[Value]:
    """All the values of a statement that are used or delivered, each after those that it is made of."""
    roots = [*(column for _, column in _used_columns(trace)), *(each.value for each in trace.deliveries)]
    return [group[0] for group in components(roots, lambda column: [inner for inner, _ in column.inputs])]


def _references(index: Index, path: str, offset: int, include_declaration: bool) -> Iterator[Location]:
    target, graph = target_at(index, path, offset), graph_of(index)
    if include_declaration:
        is_definition = isinstance(target, ColumnTarget) and target.defined is not None
        yield from [target.location] if target and is_definition else definition(index, path, offset)
    if isinstance(target, TableTarget):
        readers = [step for relation in target.relations for step in graph.readers(relation)]
        yield from same_table_places(index, target, dict.fromkeys([*readers, target.step]))
        yield from (index.locate(*place) for place in drops_and_triggers(index, target.relations))
        yield from (index.locate(*call) for relation in target.relations for call in calls_of(index, relation))
    elif isinstance(target, StarTarget):
        values = _values_in(trace_of(index, target.step))
        yield from _from_values(graph, target.step, [value for value in values if value.formula == target.span])
    elif isinstance(target, ColumnTarget):
        if target.nodes and not target.defined:
            yield from _downstream(graph, target.nodes)
        else:
            yield from _from_values(graph, target.step, target.values, target.nodes)


def _from_values(
    graph: LineageGraph, step: Step, values: Sequence[Value], own: Sequence[Node] = ()
) -> Iterator[Location]:
    """The uses of values of one statement: there, and then downstream of what the statement makes of them.

    `own` are the stored columns or fields that the values are.
    """
    trace = trace_of(graph.index, step)
    derived = derived_within(trace, values)
    spans = {(use.start, use.end) for use, column in _used_columns(trace) if id(column) in derived}
    yield from (graph.index.locate(step, span) for span in sorted(spans))
    nodes = (Node(each.relation, each.column) for each in trace.deliveries if id(each.value) in derived)
    holders = {Node(node.relation, node.column) for node in own}
    yield from _downstream(graph, [*own, *(node for node in nodes if node.column != ROWS and node not in holders)])


def _downstream(graph: LineageGraph, nodes: Sequence[Node]) -> Iterator[Location]:
    level, seen = list(nodes), set(nodes)
    while level:
        for step, group in groupby(mentions(graph, level), key=lambda mention: mention.step):
            spans = sorted({(mention.use.start, mention.use.end) for mention in group})
            yield from (graph.index.locate(step, span) for span in spans)
        targets = dict.fromkeys(hop.target for node in level for hop in graph.dependents(node))
        level = [target for target in targets if target.column not in (ROWS, STAR) and target not in seen]
        seen.update(level)


def _is_used(node: Node, use: Use | StarUse, edge: Edge) -> bool:
    """A struct that is named only on the way to one field does not use its other fields."""
    if isinstance(use, Use) and use.is_prefix and (edge.role is not Role.IDENTITY or len(node.field) > len(edge.field)):
        return False
    return overlap(node_of(edge), node)


def _used_columns(trace: Trace) -> Iterator[tuple[Use | StarUse, Value]]:
    yield from ((use, use.column) for use in trace.uses)
    yield from ((star, column) for star in trace.stars for column in star.columns)


def _steps_that_may_use(graph: LineageGraph, wanted: dict[str, dict[str, list[Node]]]) -> list[Step]:
    index = graph.index
    steps: dict[Step, None] = {}
    relations = list(wanted)
    for relation in relations:
        columns = wanted.get(relation)
        for step in graph.readers(relation):
            bound = index.bound(step)
            if step in steps or bound is None:
                continue
            writes = bound.binding.writes
            only_reads = len(writes) == 1 and writes[0].action is Action.SELECT and writes[0].relation != relation
            reads = (edge for edge in bound.binding.reads if edge.relation == relation)
            if not only_reads or any(columns is None or edge.column in columns for edge in reads):
                steps[step] = None
                relations += [write.relation for write in writes if is_variable(write.relation)]
    return list(steps)
