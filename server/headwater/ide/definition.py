"""Go to definition, and go to source column."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache

from headwater.binder.columns import Value
from headwater.index.components import components, reachable
from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.lineage.column_info import copied_from
from headwater.lineage.graph import Hop, LineageGraph, Node, graph_of, node_of
from headwater.lineage.row_origins import row_origins
from headwater.lineage.statement_names import declared_names
from headwater.lineage.targets import ColumnTarget, StarTarget, TableTarget, target_at
from headwater.lineage.values import stored_behind
from headwater.model.bindings import Action
from headwater.model.edges import STAR
from headwater.model.files import Location
from headwater.model.statements import DECLARATION, Kind, Structure
from headwater.model.variables import is_variable


def definition(index: Index, path: str, offset: int) -> list[Location]:
    """One step up: where the nearest CTE, subquery, view or table gives the name, looking through `*`."""
    target, graph = target_at(index, path, offset), graph_of(index)
    if isinstance(target, TableTarget):
        return _table_definition(graph, target)
    if isinstance(target, StarTarget):
        return _unique(each for column in target.star.columns for each in naming_places(graph, target.step, column))
    if not isinstance(target, ColumnTarget):
        return []
    if not target.uses:
        return [target.location]
    places = _unique(each for use in target.uses for each in naming_places(graph, target.step, use.column))
    return places or _variable_declarations(index, target)[-1:]


def declaration(index: Index, path: str, offset: int) -> list[Location]:
    """The base-table columns at the ends of a column's direct edges. For a relation, its base tables.

    With none, those that pick its value, or else the tables whose rows it counts, or else the constant itself.
    """
    target, graph = target_at(index, path, offset), graph_of(index)
    if isinstance(target, TableTarget):
        return _table_declaration(graph, target)
    if isinstance(target, StarTarget):
        starts = _direct_sources(graph, target.star.columns)
    elif isinstance(target, ColumnTarget):
        starts = target.nodes or _direct_sources(graph, target.values)
    else:
        return []
    values = target.star.columns if isinstance(target, StarTarget) else [] if target.nodes else target.values
    ends = base_columns(graph, starts) or _picking_columns(graph, starts, graph.value_sources(target.step, values))
    if ends:
        return _unique(place for node in ends for place in column_places(graph, node)[:1])
    origins = row_origins(graph, starts, [(target.step, value) for value in values], of_constants=False)
    tables = _unique(place for table in origins.base_tables for place in _relation_places(graph, table))
    return tables or _constants(graph, starts) or definition(index, path, offset)


def _picking_columns(graph: LineageGraph, starts: list[Node], own: list[Hop]) -> list[Node]:
    """The base columns behind all that picks a value. Those of its tests come before those of its windows."""
    pickers = [hop for hop in own if not hop.role.is_direct]

    @cache
    def hops_if_made_up(node: Node) -> list[Hop]:
        """A picker may have no base column either, as when one score tests another."""
        return [] if base_columns(graph, [node]) else graph.sources(node)

    first = [*starts, *(hop.source for hop in pickers)]
    for node in reachable(first, lambda each: [hop.source for hop in hops_if_made_up(each)]):
        pickers += [hop for hop in hops_if_made_up(node) if not hop.role.is_direct]
    return base_columns(graph, dict.fromkeys(hop.source for hop in sorted(pickers, key=lambda hop: hop.role)))


def _constants(graph: LineageGraph, starts: list[Node]) -> list[Location]:
    """The formulas at the ends of the direct edges."""
    nodes = reachable(starts, lambda node: [hop.source for hop in graph.sources(node) if hop.role.is_direct])
    entries = ((step, entry) for node in nodes for step, _, entry in graph.entries(node))
    return _unique(graph.index.locate(step, each.formula) for step, each in entries if each.formula and not each.edges)


def naming_places(graph: LineageGraph, step: Step, column: Value) -> Iterator[Location]:
    """Where a value of a statement gets its name."""
    todo, seen, followed = [column], set(), set[str]()
    for current in todo:
        if id(current) in seen:
            continue
        seen.add(id(current))
        if current.span and not current.stored:
            yield graph.index.locate(step, current.span)
        elif current.formula and not current.is_copy:
            yield graph.index.locate(step, current.formula)
        elif current.inputs:
            todo += [inner for inner, role in current.inputs if role.is_direct]
        else:
            for edge in current.edges:
                if is_variable(edge.relation):
                    assignments = graph.relations.joins.expanded([edge.relation], followed)
                    yield from filter(None, map(graph.relations.location, assignments))
                elif edge.role.is_direct:
                    for each in graph.finish([edge]):
                        yield from column_places(graph, node_of(each), current.name)


def column_places(graph: LineageGraph, first: Node, name: str = "") -> list[Location]:
    """Where a stored column gets its name. For one that no file defines, where it is written, or else first read."""
    places: list[Location] = []
    for node in reachable([first], lambda each: () if graph.location(each) else _passed_on_from(graph, each)):
        if location := graph.location(node, name):
            places.append(location)
        elif not _passed_on_from(graph, node):
            places += _undeclared_places(graph, node)
    return places


def base_columns(graph: LineageGraph, starts: Iterable[Node]) -> list[Node]:
    """The columns of tables at the ends of the direct edges. Edges from data files are not followed."""

    def inputs(node: Node) -> list[Node]:
        direct = (hop.source for hop in graph.sources(node) if hop.role.is_direct)
        return [source for source in direct if graph.relations.get(source.relation).kind is not Kind.FILE]

    ends = []
    for group in components(starts, inputs):
        members = set(group)
        if all(source in members for node in group for source in inputs(node)):
            ends += [node for node in group if is_stored_data(graph, node)]
    return ends


def is_stored_data(graph: LineageGraph, node: Node) -> bool:
    """Whether a column holds data from outside, rather than something that a query has made up."""
    maker = graph.relations.get(node.relation).maker
    writes = graph.relations.writes(node.relation)
    is_query = any(step is maker and write.action is Action.SELECT for step, write in writes)
    return not is_query or any(write.action is Action.ALTER for _, write, _ in graph.entries(node))


def _variable_declarations(index: Index, target: ColumnTarget) -> list[Location]:
    """The parameters and declarations above a variable that have its name. Needed until it is assigned."""
    script, key = index.script(target.step.path), target.uses[0].column.key
    if script is None or key not in index.context(target.step).variables:
        return []
    end = script.offsets[target.step] + target.span[0]
    spans = (
        (placed.start + name.start, placed.start + name.end)
        for placed in script.file.chunks
        for name in declared_names(placed.chunk.blocks)
        if name.key == key and placed.start + name.start < end
    )
    return [Location(target.step.path, *script.file.source_map.to_source(*span)) for span in spans]


def _passed_on_from(graph: LineageGraph, node: Node) -> list[Node]:
    """The columns that a definition passes on as this one without naming it."""
    if like := copied_from(graph, node):
        return [like]
    maker = graph.relations.get(node.relation).maker
    if maker and any(step is maker and entry.formula for step, _, entry in graph.entries(node)):
        return []
    sources = [hop.source for hop in graph.sources(node) if hop.step is maker and hop.role.is_direct]
    return sources or ([Node(node.relation, node.column)] if node.field else [])


def _undeclared_places(graph: LineageGraph, node: Node) -> list[Location]:
    index = graph.index
    spans = [(step, entry.span or entry.formula) for step, _, entry in graph.entries(node)]
    if written := [index.locate(step, span) for step, span in spans if span]:
        return written
    if location := graph.relations.location(node.relation):
        return [location]
    for step in graph.readers(node.relation):
        bound = index.bound(step)
        if bound and any((e.relation, e.column) == (node.relation, node.column) for e in bound.binding.reads):
            trace = index.trace(step)
            named = [(u.start, u.end) for u in trace.uses if node in stored_nodes(u.column)]
            stars = [(star.start, star.end) for star in trace.stars if node.column == STAR]
            return [index.locate(step, span) for span in (*named, *stars)][:1]
    return []


def stored_nodes(column: Value) -> list[Node]:
    return [node_of(edge) for edge in stored_behind(column).edges]


def _direct_sources(graph: LineageGraph, columns: Iterable[Value]) -> list[Node]:
    edges = graph.finish(edge for column in columns for edge in column.edges)
    return [node_of(edge) for edge in edges if edge.role.is_direct]


def _table_definition(graph: LineageGraph, target: TableTarget) -> list[Location]:
    source, index = target.range, graph.index
    if source and target.is_qualifier and source.span and source.span != target.span:
        return [index.locate(target.step, source.span)]
    if source and source.definition:
        return [index.locate(target.step, source.definition)]
    return _unique(place for relation in target.relations for place in _relation_places(graph, relation))


def _table_declaration(graph: LineageGraph, target: TableTarget) -> list[Location]:
    starts = [node for relation in target.relations for node in graph.columns(relation)]
    if not target.relations and target.range:
        starts = _direct_sources(graph, target.range.table.columns)
    tables = dict.fromkeys(node.relation for node in base_columns(graph, starts))
    return _unique(place for table in tables for place in _relation_places(graph, table)) or _table_definition(
        graph, target
    )


def _relation_places(graph: LineageGraph, relation: str) -> list[Location]:
    """Where a relation is defined. For one that no file defines, where it is declared, or else loaded."""
    if location := graph.relations.location(relation):
        return [location]
    declarations = (step for step in graph.readers(relation) if _is_declaration(step))
    names = ((step, step.statement.tables[0].last) for step in declarations)
    if places := [graph.index.locate(step, (name.start, name.end)) for step, name in names]:
        return places
    writers = dict.fromkeys(step for step, _ in graph.relations.writes(relation))
    uses = ((step, use) for step in writers for use in graph.index.trace(step).tables if not use.is_qualifier)
    return [graph.index.locate(step, (use.start, use.end)) for step, use in uses if relation in use.range.relations]


def _is_declaration(step: Step) -> bool:
    body = step.statement.body() if step.statement.effect is None else None
    return isinstance(body, Structure) and any(use.purpose == DECLARATION for use in body.uses)


def _unique(locations: Iterable[Location]) -> list[Location]:
    return list(dict.fromkeys(locations))
