"""The lineage graph, one hop at a time and in both directions.

Bindings hold raw edges. Here they are finished as an answer is made: variables are looked through, `*` is filled in,
and evidence from the whole workspace settles which of several tables without definitions owns a column.
"""

from __future__ import annotations

from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence

from msgspec import Struct, structs

from headwater.base.lines import Span
from headwater.base.work import Work, finish
from headwater.binder.columns import Value
from headwater.index.definitions import ROUTINE_KINDS, VIEW_KINDS
from headwater.index.index import Index
from headwater.index.lookup import Lookup
from headwater.index.relations import Relations
from headwater.index.scripts import Step
from headwater.lineage.fields import descend, field_edges, through_stars
from headwater.lineage.reads import Reads
from headwater.lineage.values import derived_within
from headwater.lineage.variables import VariableFlow
from headwater.model.bindings import Action, Write, Written
from headwater.model.edges import STAR, Certainty, Edge, Form, Role, fields_overlap
from headwater.model.files import Location
from headwater.model.variables import is_variable

ROWS = ""
"""The column of a node that stands for which rows a relation has."""


class Node(Struct, frozen=True, order=True, gc=False):
    """A column, a field of one, or the rows of a relation."""

    relation: str
    column: str = ROWS
    field: str = ""

    def below(self, field: str) -> Node:
        return Node(self.relation, self.column, f"{self.field}.{field}".lstrip("."))


LOCAL = Node("", "value")
"""Stands for a value within a statement, such as a column of a CTE."""


class Hop(Struct, frozen=True, gc=False):
    """A finished edge, with the statement that made it. One from rows to rows says that a relation is read."""

    source: Node
    target: Node
    role: Role
    certainty: Certainty
    step: Step
    action: Action
    form: Form = Form.READABLE
    """The most revealing, of the ways in which the statement makes it."""


class LineageGraph:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.relations = Relations(index)
        self._variables = VariableFlow(self.relations)
        self.reads = Reads(index, self.relations, self._variables, self.finish)
        self._sources: dict[Node, list[Hop]] = {}
        self._sources_by_column: dict[Node, dict[tuple[str, str], list[Hop]]] = {}
        self._variable_targets: dict[Node, dict[Node, None]] = {}
        self._fields_met: dict[Node, set[str]] = {}
        self._entries: dict[str, dict[str, list[tuple[Step, Write, Written]]]] = {}
        self._taken: dict[tuple[Step, str], list[tuple[Write, set[str]]]] = {}
        self._namers: dict[str, list[tuple[Step, list[str]]]] = {}
        self._users: dict[str, list[tuple[str, Step]]] = {}

    def name(self, node: Node) -> str:
        """`relation.column.field`, as users know it."""
        relation = self.relations.get(node.relation).name
        column = self.relations.column_name(node.relation, node.column) if node.column else ""
        return ".".join(part for part in (relation, column, node.field) if part)

    def columns(self, relation: str) -> list[Node]:
        return [Node(relation, column.id) for column in self.relations.columns(relation)]

    def entries(self, node: Node) -> list[tuple[Step, Write, Written]]:
        """What each statement says of a column, or of one of its fields."""
        by_column = self._entries.get(node.relation)
        if by_column is None:
            by_column = self._entries[node.relation] = {}
            for step, write in self.relations.writes(node.relation):
                for entry in write.columns:
                    by_column.setdefault(entry.id, []).append((step, write, entry))
        found = by_column.get(node.column, [])
        if not node.field:
            return found
        narrowed = [(step, write, descend(entry, node.field)) for step, write, entry in found]
        return [(step, write, entry) for step, write, (entry, rest) in narrowed if not rest]

    def location(self, node: Node, name: str = "") -> Location | None:
        """Where a column was last given that name, or else any. None if `*` passes it on, or no file defines it."""
        maker = self.relations.get(node.relation).maker
        named = [
            (step, entry.span, entry.name)
            for step, write, entry in self.entries(node)
            if entry.span and (step is maker or write.action is Action.ALTER)
        ]
        named = [each for each in named if each[2].lower() == name.lower()] or named
        return self.index.locate(*named[-1][:2]) if named else None

    def sources(self, node: Node) -> list[Hop]:
        """The hops from columns into a column, or into the rows of a relation."""
        if node not in self._sources:
            for _ in self._find_sources(node):
                pass
        return self._sources[node]

    def inputs(self, relation: str) -> list[Hop]:
        """The hops into a relation's rows from the rows of all that it reads, even if it takes no column."""
        writes, reads = self.relations.writes(relation), self.reads.relations
        return [_input_hop(step, write, *read) for step, write in writes for read in reads(step, write)]

    def value_sources(self, step: Step, values: Iterable[Value]) -> list[Hop]:
        """The hops into `LOCAL`, for some values of a statement."""
        edges = self.finish(self._with_passed([edge for value in values for edge in value.edges], step))
        return [Hop(node_of(each), LOCAL, each.role, each.certainty, step, Action.SELECT, each.form) for each in edges]

    def hops_into(self, node: Node) -> list[Hop]:
        return self.sources(node) if node.column else [*self.sources(node), *self.inputs(node.relation)]

    def hops_out(self, node: Node) -> Iterator[Hop]:
        """The inverse of `hops_into`, found lazily, so a hop may come twice.

        A column of a struct reaches only the fields that are made of it.
        """
        return filter(None, self.search_out(node, ()))

    def search_out(self, node: Node, reached: Container[Node]) -> Iterator[Hop | None]:
        """As `hops_out`, perhaps without the hops to what is `reached`. None is a pause."""
        if node.column == ROWS:
            yield from self._hops_to_readers(node.relation, reached)
            return
        seen = set()
        for target in self._targets_of(node):
            if target and target not in seen:
                seen.add(target)
                if (capped := self._capped(target) if target.field else target) not in reached:
                    hops = (yield from self._by_source(capped)).get((node.relation, node.column), ())
                    yield from (hop for hop in hops if fields_overlap(hop.source.field, node.field))
            yield None
        yield from self._hops_to_callers(node)

    def users(self, relation: str) -> list[tuple[str, Step]]:
        """The statements that name a relation or a variable that is set from it, each after the id that it names."""
        return finish(self.find_users(relation))

    def find_users(self, relation: str) -> Work[list[tuple[str, Step]]]:
        """As `users`, with pauses."""
        if relation not in self._users:
            found, names, seen = [], [relation], {relation}
            for read in names:
                for step, variables in self._naming(read):
                    found.append((read, step))
                    if variables:
                        names += self.relations.joins.with_holders(variables, seen)
                yield
            self._users[relation] = found
        return self._users[relation]

    def readers(self, relation: str) -> list[Step]:
        """Today's statements that name a relation, in the order of the text."""
        index = self.index
        return sorted((step for step in index.users(relation) if self.is_current(step)), key=index.position)

    def calls(self, routine: str) -> Iterator[tuple[Step, Span]]:
        """The places in today's statements that call a routine."""
        index = self.index
        definition = index.registry.definitions.get(routine)
        if definition is None or definition.kind not in ROUTINE_KINDS:
            return
        for step in sorted(filter(self.is_current, index.lookers(definition.slot)), key=index.position):
            lookup = Lookup(index.registry, index.context(step))
            for name in step.statement.functions:
                if any(each.id == routine for each in lookup.routines(name.key)):
                    yield step, (name.parts[0].start, name.last.end)

    def is_current(self, step: Step) -> bool:
        """Whether a statement is part of today's lineage, and not of a rollback or of a view that is gone."""
        context = self.index.context(step)
        if context.is_void or context.created is None:
            return not context.is_void
        final = self.index.registry.definitions.get(context.created.id, context.created)
        return not (final.is_dropped and final.kind in VIEW_KINDS)

    def finish(self, edges: Iterable[Edge], boundary: str = "") -> list[Edge]:
        """Looks through variables, and picks among a column's possible owners by what other statements use.

        `boundary` is as in `VariableFlow.origins`.
        """
        finished: list[Edge] = []
        for edge in edges:
            if is_variable(edge.relation):
                origins = (each for each in self._variables.origins(edge, boundary) if not is_variable(each.relation))
                finished += filter(None, map(self._settle, origins))
            elif not edge.rivals:
                finished.append(edge)
            elif settled := self._settle(edge):
                finished.append(settled)
        return finished

    def _find_sources(self, node: Node) -> Work[None]:
        raw = self.reads.row_edges(node.relation) if node.column == ROWS else self._column_edges(node)
        boundary = self.reads.boundary(node.relation)
        found: dict[Hop, Form] = {}
        for step, write, edges in raw:
            for edge in self.finish(self._with_passed(edges, step), boundary) if edges else ():
                source, form = Node(edge.relation, edge.column, edge.field), edge.form
                hop = Hop(source, node, edge.role, edge.certainty, step, write.action)
                found[hop] = min(found.get(hop, form), form) if form else form
            yield
        self._sources[node] = [structs.replace(hop, form=form) if form else hop for hop, form in found.items()]

    def _hops_to_readers(self, relation: str, reached: Container[Node]) -> Iterator[Hop | None]:
        users = yield from self.find_users(relation)
        for step in dict.fromkeys(step for _, step in users):
            for write in self._stored_writes(step):
                if Node(write.relation) not in reached:
                    reads = self.reads.relations(step, write)
                    yield from (_input_hop(step, write, *each) for each in reads if each[0] == relation)
            yield None

    def _naming(self, read: str) -> list[tuple[Step, list[str]]]:
        """The statements that name a relation or a variable, in order, each with the variables that it sets."""
        if read not in self._namers:
            index, writes_of = self.index, self.relations.writes_of
            self._namers[read] = [
                (step, [write.relation for write in writes_of(step) if is_variable(write.relation)])
                for step in sorted(index.users(read), key=index.position)
                if not index.context(step).is_void
            ]
        return self._namers[read]

    def _with_passed(self, edges: Sequence[Edge], step: Step) -> Sequence[Edge]:
        if not step.statement.functions:
            return edges
        return [*edges, *(each for edge in edges for each in self._variables.passed(edge, step))]

    def _stored_writes(self, step: Step) -> list[Write]:
        return [write for write in self.relations.writes_of(step) if not is_variable(write.relation)]

    def _targets_of(self, node: Node) -> Iterator[Node | None]:
        """The nodes that may have a hop from a column. None is a pause."""
        for step, _ in self._naming(node.relation):
            yield None
            for write, columns in self._writes_from(step, node.relation):
                if node.column in columns or STAR in columns:
                    yield from _targets_in(write, node.relation, (node.column, STAR), node)
        for target in (yield from self._targets_of_variables(Node(node.relation, STAR, node.field))):
            yield from (target, Node(target.relation, node.column, node.field)) if target.column == STAR else (target,)

    def _writes_from(self, step: Step, relation: str) -> list[tuple[Write, set[str]]]:
        """The writes of a statement, each with the columns that it takes from a relation."""
        found = self._taken.get((step, relation))
        if found is None:
            writes = self._stored_writes(step)
            found = self._taken[step, relation] = [(write, _columns_taken(write, relation)) for write in writes]
        return found

    def _targets_of_variables(self, every_column: Node) -> Work[Collection[Node]]:
        """The nodes that the variables which are set from a relation may reach, or its arguments to table functions."""
        if every_column not in self._variable_targets:
            found: dict[Node, None] = {}
            for read, step in (yield from self.find_users(every_column.relation)):
                for through in (*filter(is_variable, [read]), *self._variables.arguments(step)):
                    for write in self._stored_writes(step):
                        found.update(dict.fromkeys(_targets_in(write, through, None, every_column)))
                yield
            self._variable_targets[every_column] = found
        return self._variable_targets[every_column]

    def _by_source(self, target: Node) -> Work[Mapping[tuple[str, str], list[Hop]]]:
        if target not in self._sources:
            yield from self._find_sources(target)
        if target not in self._sources_by_column:
            found = self._sources_by_column[target] = {}
            for hop in self.sources(target):
                found.setdefault((hop.source.relation, hop.source.column), []).append(hop)
        return self._sources_by_column[target]

    def _settle(self, edge: Edge) -> Edge | None:
        if not edge.rivals or edge.column == STAR:
            return edge
        known = self.relations.known_from_use
        has_rival = any(edge.column in known(rival) for rival in edge.rivals)
        if edge.column not in known(edge.relation):
            return None if has_rival else edge
        is_only_guess = edge.certainty is Certainty.AMBIGUOUS and not has_rival
        return structs.replace(edge, certainty=Certainty.INFERRED) if is_only_guess else edge

    def _column_edges(self, node: Node) -> Iterator[tuple[Step, Write, Sequence[Edge]]]:
        entries = self.entries(Node(node.relation, node.column))
        for step, write, entry in entries:
            yield step, write, field_edges(entry, node.field)
        if node.column not in self.relations.declared(node.relation):
            named = {id(write) for _, write, _ in entries}
            for step, write in self.relations.writes(node.relation):
                if id(write) not in named:
                    yield step, write, through_stars(write.columns, node.column, node.field)

    def _hops_to_callers(self, result: Node) -> Iterator[Hop]:
        """From the result of a function that reads no relation. It is no source, so no edge leads to it."""
        definition = self.relations.get(result.relation).definition
        for step, (start, _) in self.calls(result.relation) if definition and definition.is_pure else ():
            trace, actions = self.index.trace(step), {w.relation: w.action for w in self.relations.writes_of(step)}
            values = (*trace.outputs, *(each.value for each in trace.deliveries))
            derived = derived_within(trace, [v for v in values if v.formula and v.formula[0] <= start < v.formula[1]])
            targets = [Node(each.relation, each.column) for each in trace.deliveries if id(each.value) in derived]
            # A call outside any value can only decide rows.
            for target in targets or map(Node, actions):
                if target.relation in actions and not is_variable(target.relation):
                    role = Role.FILTER if target.column == ROWS else Role.TRANSFORMATION
                    yield Hop(result, target, role, Certainty.PROVEN, step, actions[target.relation])

    def _capped(self, node: Node) -> Node:
        """The whole column, once too many of its fields were met. A recursive struct has infinitely many."""
        whole = Node(node.relation, node.column)
        met = self._fields_met.setdefault(whole, set())
        if len(met) < _MAX_FIELDS:
            met.add(node.field)
        return node if node.field in met else whole


_MAX_FIELDS = 500


def graph_of(index: Index) -> LineageGraph:
    """The graph of an index as it is now. It is shared, and so is what it has worked out, until the index changes."""
    return index.derived(LineageGraph)


def node_of(edge: Edge) -> Node:
    return Node(edge.relation, edge.column, edge.field)


def _input_hop(step: Step, write: Write, read: str, certainty: Certainty) -> Hop:
    return Hop(Node(read), Node(write.relation), Role.IDENTITY, certainty, step, write.action)


def _columns_taken(write: Write, relation: str) -> set[str]:
    for_values = {edge.column for entry in write.columns for edge in entry.edges if edge.relation == relation}
    return for_values.union([edge.column for edge in write.rows if edge.relation == relation])


def _targets_in(write: Write, relation: str, columns: tuple[str, str] | None, node: Node) -> Iterator[Node]:
    """The nodes of a write that may have a hop from `node`, which it reads as some `columns` of a relation."""

    def reads(edges: Sequence[Edge]) -> bool:
        for edge in edges:  # noqa: SIM110 (a generator would take three times as long)
            if edge.relation == relation and (columns is None or edge.column in columns):
                return True
        return False

    def parts(entry: Written, path: str) -> Iterator[str]:
        fields = [field for field in entry.fields if reads(field.edges)]
        is_whole = len(fields) == len(entry.fields) or any(field.id == STAR for field in fields)
        if is_whole and not (fields and node.field):
            is_copy = any(edge.role is Role.IDENTITY and not edge.field and reads((edge,)) for edge in entry.edges)
            yield ".".join(part for part in (path, node.field if is_copy else "") if part)
        else:
            yield from (found for field in fields for found in parts(field, f"{path}.{field.id}".removeprefix(".")))

    if columns is None or reads(write.rows):
        yield Node(write.relation)
    for entry in write.columns:
        if reads(entry.edges):
            yield from (Node(write.relation, entry.id, path) for path in parts(entry, ""))
            if entry.id == STAR:
                yield Node(write.relation, node.column, node.field)
