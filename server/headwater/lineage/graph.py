"""The lineage graph, one hop at a time and in both directions.

Bindings hold raw edges. Here they are finished as an answer is made: variables are looked through, `*` is filled in,
and evidence from the whole workspace settles which of several tables without definitions owns a column.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct, structs

from headwater.binder.columns import contested
from headwater.index.definitions import VIEW_KINDS
from headwater.index.index import Index
from headwater.index.relations import Relations, is_variable
from headwater.index.scripts import Step
from headwater.model.bindings import POSITION_PREFIX, WHOLE_VALUE, Action, Write, Written
from headwater.model.edges import STAR, Certainty, Edge, Role, compose
from headwater.model.files import Location

ROWS = ""
"""The column of a node that stands for which rows a relation has."""


class Node(Struct, frozen=True, order=True, gc=False):
    """A column, a field of one, or the rows of a relation."""

    relation: str
    column: str = ROWS
    field: str = ""


class Hop(Struct, frozen=True, gc=False):
    """A finished edge, with the statement that made it."""

    source: Node
    target: Node
    role: Role
    certainty: Certainty
    step: Step
    action: Action


class LineageGraph:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.relations = Relations(index)
        self._sources: dict[Node, list[Hop]] = {}
        self._fields_met: dict[Node, set[str]] = {}
        self._entries: dict[str, dict[str, list[tuple[Step, Write, Written]]]] = {}

    def name(self, node: Node) -> str:
        """`relation.column.field`, as users know it."""
        relation = self.relations.get(node.relation).name
        column = self.relations.column_name(node.relation, node.column) if node.column else ""
        return ".".join(part for part in (relation, column, node.field) if part)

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
        narrowed = [(step, write, _descend(entry, node.field)) for step, write, entry in found]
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
        """The hops into a column, or into the rows of a relation."""
        hops = self._sources.get(node)
        if hops is None:
            raw = self._row_edges(node.relation) if node.column == ROWS else self._column_edges(node)
            found = {
                Hop(node_of(edge), node, edge.role, edge.certainty, step, write.action): None
                for step, write, edges in raw
                for edge in self.finish(edges)
            }
            hops = self._sources[node] = list(found)
        return hops

    def dependents(self, node: Node) -> list[Hop]:
        """The hops out of a column. A column of a struct reaches only the fields that are made of it."""
        return list(dict.fromkeys(self.hops_out(node)))

    def hops_out(self, node: Node) -> Iterator[Hop]:
        """Like `dependents`, for work that has to pause. A hop may come twice."""
        for target in self._candidates(node):
            for hop in self.sources(self._widened(target) if target.field else target):
                source = hop.source
                if source.relation == node.relation and source.column == node.column and overlap(source, node):
                    yield hop

    def readers(self, relation: str) -> list[Step]:
        """Today's statements that name a relation, in the order of the text."""
        index = self.index
        return sorted((step for step in index.users(relation) if self.is_current(step)), key=index.position)

    def is_current(self, step: Step) -> bool:
        """Whether a statement is part of today's lineage, and not of a rollback or of a view that is gone."""
        context = self.index.context(step)
        if context.is_void or context.created is None:
            return not context.is_void
        final = self.index.registry.definitions.get(context.created.id, context.created)
        return not (final.is_dropped and final.kind in VIEW_KINDS)

    def finish(self, edges: Iterable[Edge]) -> list[Edge]:
        """Looks through variables, and lets evidence settle rivals."""
        finished: list[Edge] = []
        for edge in edges:
            if is_variable(edge.relation):
                finished += [settled for each in self._through_variables(edge) if (settled := self._settle(each))]
            elif not edge.rivals:
                finished.append(edge)
            elif settled := self._settle(edge):
                finished.append(settled)
        return finished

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
            yield step, write, _field_edges(entry, node.field)
        if node.column not in self.relations.declared(node.relation):
            named = {id(write) for _, write, _ in entries}
            for step, write in self.relations.writes(node.relation):
                if id(write) not in named:
                    yield step, write, _through_stars(write.columns, node.column, node.field)

    def _row_edges(self, relation: str) -> Iterator[tuple[Step, Write, Sequence[Edge]]]:
        for step, write in self.relations.writes(relation):
            yield step, write, write.rows
            # What picks the rows of a cursor picks those that are written from it.
            todo, seen = _variables_in(write), set()
            while todo:
                if (variable := todo.pop()) not in seen:
                    seen.add(variable)
                    for _, assignment in self.relations.writes(variable):
                        yield step, write, assignment.rows
                        todo += _variables_in(assignment)

    def _through_variables(self, first: Edge) -> Iterator[Edge]:
        todo, seen = [first], {first}
        while todo:
            outer = todo.pop()
            if not is_variable(outer.relation):
                yield outer
                continue
            for _, write in self.relations.writes(outer.relation):
                for inner in _variable_edges(write, outer.column):
                    certainty = max(outer.certainty, inner.certainty)
                    edge = structs.replace(inner, role=compose(outer.role, inner.role), certainty=certainty)
                    if edge not in seen and len(edge.field) < _LONGEST_FIELD_PATH:
                        seen.add(edge)
                        todo.append(edge)

    def _widened(self, node: Node) -> Node:
        """The whole column, once too many of its fields were met. A struct that holds itself has no end of them."""
        whole = Node(node.relation, node.column)
        met = self._fields_met.setdefault(whole, set())
        if len(met) < _MAX_FIELDS:
            met.add(node.field)
        return node if node.field in met else whole

    def _candidates(self, node: Node) -> Iterator[Node]:
        """The nodes that may have a hop from this one."""
        todo, seen = [node.relation], {node.relation}
        while todo:
            relation = todo.pop()
            columns = None if is_variable(relation) else (node.column, STAR)
            for step in sorted(self.index.users(relation), key=self.index.position):
                for write in self.relations.writes_of(step):
                    targets = list(_targets_in(write, relation, columns, node))
                    if not is_variable(write.relation):
                        yield from targets
                    elif targets and write.relation not in seen:
                        seen.add(write.relation)
                        todo.append(write.relation)


_LONGEST_FIELD_PATH = 1000
_MAX_FIELDS = 500
_DEEPEST_FIELD = 8
"""A deeper field is traced as the struct that holds it, since each union of two fields doubles the paths."""


def graph_of(index: Index) -> LineageGraph:
    """The graph of an index as it is now. It is shared, and so is what it has worked out, until the index changes."""
    return index.derived(LineageGraph)


def node_of(edge: Edge) -> Node:
    return Node(edge.relation, edge.column, edge.field)


def overlap(one: Node, other: Node) -> bool:
    """Whether two parts of the same column share any field."""
    shorter, longer = sorted((one.field, other.field), key=len)
    return not shorter or f"{longer}.".startswith(f"{shorter}.")


def _targets_in(write: Write, relation: str, columns: tuple[str, str] | None, node: Node) -> Iterator[Node]:
    def reads(edges: Sequence[Edge]) -> bool:
        return any(edge.relation == relation and (columns is None or edge.column in columns) for edge in edges)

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


def _descend(entry: Written, path: str) -> tuple[Written, list[str]]:
    """The deepest known field along a path, and the rest of the path."""
    rest = path.split(".") if path else []
    while rest and (field := next((each for each in entry.fields if each.id == rest[0]), None)):
        entry, rest = field, rest[1:]
    return entry, rest


def _field_edges(entry: Written, path: str) -> Sequence[Edge]:
    if not path:
        return entry.edges
    entry, rest = _descend(entry, path)
    if rest and any(field.id == STAR for field in entry.fields):
        return _through_stars(entry.fields, rest[0], ".".join(rest[1:]))
    return [_below(edge, ".".join(rest)) for edge in entry.edges]


def _through_stars(entries: Sequence[Written], column: str, field: str) -> Sequence[Edge]:
    """The edges of a column that one of the entries called `*` must stand for."""

    def narrowed(edge: Edge) -> Edge:
        if edge.column == STAR and edge.role.is_direct:
            return _below(structs.replace(edge, column=column), field)
        return _below(_below(edge, column), field)

    groups = list(dict.fromkeys(tuple(map(narrowed, entry.edges)) for entry in entries if entry.id == STAR))
    return groups[0] if len(groups) == 1 else contested(groups)


def _below(edge: Edge, path: str) -> Edge:
    if not path or edge.role is not Role.IDENTITY:
        return edge
    parts = f"{edge.field}.{path}".removeprefix(".").split(".")
    return structs.replace(edge, field=".".join(parts[:_DEEPEST_FIELD]))


def _variable_edges(write: Write, column: str) -> Sequence[Edge]:
    entries: Sequence[Written] = write.columns
    if column.startswith(POSITION_PREFIX) and column[1:].isdigit():
        before = entries[: int(column[1:]) + 1]
        entries = [entry for entry in before if entry.id == STAR] or before[-1:]
    elif column not in (WHOLE_VALUE, STAR):
        named = [entry for entry in entries if entry.id == column]
        if not named and (edges := _through_stars(entries, column, "")):
            return edges
        # A lone value may be a struct that has such a field. A record has only the fields that it was given.
        entries = named or (entries if len(entries) == 1 and write.action is Action.ASSIGN else ())
    return [edge for entry in entries for edge in entry.edges]


def _variables_in(write: Write) -> list[str]:
    edges = (*write.rows, *(edge for entry in write.columns for edge in entry.edges))
    return [edge.relation for edge in edges if is_variable(edge.relation)]
