"""The tags that a column has: its own, and those that come with the values it is made of."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from headwater.dialects.functions import HASHES
from headwater.dialects.table import get_dialect
from headwater.index.components import components
from headwater.index.index import Index
from headwater.lineage.declared_tags import declared_marks, has_tags
from headwater.lineage.graph import Hop, Node, graph_of
from headwater.model.bindings import DEFINING, Action
from headwater.model.edges import STAR, Certainty, Form, Role, fields_overlap
from headwater.model.shapes import ShapeColumn
from headwater.model.tags import ColumnPattern, Mark

SETTINGS = "headwater.toml"


class Arrival(Struct, frozen=True, eq=False):
    """A tagged value at a column, by its most revealing path. At the tagged column itself it has no `hop`."""

    mark: Mark
    source: Node
    form: Form = Form.READABLE
    certainty: Certainty = Certainty.PROVEN
    hop: Hop | None = None
    previous: Arrival | None = None

    @property
    def node(self) -> Node:
        """Where it is. Among columns that are not known, a value keeps its name."""
        node = self.hop.target if self.hop else self.source
        return Node(node.relation, self.source.column) if node.column == STAR else node

    def trail(self) -> Iterator[Arrival]:
        """This one, and those before it back to the tagged column."""
        arrival: Arrival | None = self
        while arrival:
            yield arrival
            arrival = arrival.previous


_Arrivals = dict[tuple[str, Node], Arrival]
"""By tag and source."""


class Tags:
    """It looks upstream, so a question costs only what lies behind its column. Get one from `tags_of`."""

    def __init__(self, index: Index, lent: Mapping[str, dict[Node, list[Mark]]] | None = None) -> None:
        """`lent` has further marks, by relation."""
        self._graph, self._lent = graph_of(index), lent or {}
        written = dict.fromkeys(
            (tag, text) for policy in index.policies for tag, texts in policy.tags.items() for text in texts
        )
        self.patterns = [(tag, ColumnPattern(text)) for tag, text in written]
        self.matched: set[ColumnPattern] = set()
        """The patterns that fit some column that has been looked at."""
        dialects = {script.file.dialect for script in index.scripts} if written else ()
        self._default_schemas = {get_dialect(each).default_schema for each in dialects} - {""}
        self._known: dict[Node, _Arrivals] = {}
        self._declared: dict[str, dict[Node, list[Mark]]] = {}

    def at(self, node: Node) -> list[Arrival]:
        if not (self._lent or has_tags(self._graph.index)):
            return []
        for group in components([node], lambda each: [hop.source for hop in self.hops(each)], self._known):
            self._solve(group)
        return list(self._known[node].values())

    def hops(self, node: Node) -> list[Hop]:
        """Only those that give the value."""
        return [hop for hop in self._graph.sources(node) if hop.role.is_direct]

    def through(self, hop: Hop) -> Iterator[Arrival]:
        """What one hop brings."""
        return self._passed(hop, self.at(hop.source))

    def _passed(self, hop: Hop, arrivals: Sequence[Arrival]) -> Iterator[Arrival]:
        form = self._form_of(hop)
        for each in arrivals:
            if (sureness := self._sureness(hop, each.source)) is not None:
                certainty = max(each.certainty, hop.certainty, sureness)
                yield Arrival(each.mark, each.source, max(each.form, form), certainty, hop, each)

    def _form_of(self, hop: Hop) -> Form:
        """A `hash` that the workspace defines may hide nothing."""
        index, step = self._graph.index, hop.step
        named = (name for name in step.statement.functions if name.last.text.upper() in HASHES)
        is_own = hop.form is Form.HASHED and any(index.routines_named(name.key, step) for name in named)
        return Form.READABLE if is_own else hop.form

    def _sureness(self, hop: Hop, source: Node) -> Certainty | None:
        """Whether a hop from columns or fields that no file lists takes the tagged one. None if it does not."""
        relations = self._graph.relations
        if hop.source.column != STAR or source.column == STAR:
            column = relations.declared(source.relation).get(source.column)
            # `payload:id` is a hop from all of `payload`.
            is_part = source.field and not (hop.source.field or (column and column.fields))
            return Certainty.AMBIGUOUS if is_part and hop.role is not Role.IDENTITY else Certainty.PROVEN
        if hop.target.column != STAR:  # A whole row has it. A load by position puts it in some column.
            return Certainty.AMBIGUOUS if hop.role is Role.IDENTITY else Certainty.PROVEN
        columns = relations.get(hop.target.relation).shape.columns
        if not any(source.column == each.id or source.column in each.excluded for each in columns):
            return Certainty.PROVEN
        return Certainty.AMBIGUOUS if len({each.source for each in self.hops(hop.target)}) > 1 else None

    def _solve(self, group: list[Node]) -> None:
        """A group of several is a cycle, in which what one column gains goes on to the others."""
        found: dict[Node, _Arrivals] = {node: {} for node in group}
        within: dict[Node, list[Hop]] = {node: [] for node in group}
        for node in group:
            outer: list[Hop] = []
            for hop in self.hops(node):
                (within[hop.source] if hop.source in found else outer).append(hop)
            for own, is_by_glob in self._own(node):
                if not (is_by_glob and self._is_only_made_of(node, own.mark.tag, outer)):
                    found[node].setdefault((own.mark.tag, own.source), own)
            for hop in outer:
                self._add(hop, self._known[hop.source], found[node])
        todo = dict.fromkeys(group)
        while todo:
            node, _ = todo.popitem()
            todo |= {hop.target: None for hop in within[node] if self._add(hop, found[node], found[hop.target])}
        self._known |= found

    def _add(self, hop: Hop, source: _Arrivals, target: _Arrivals) -> bool:
        """Whether the target gained anything."""
        has_gained = False
        for each in self._passed(hop, list(source.values())) if source else ():
            known = target.get(key := (each.mark.tag, each.source))
            if known is None or (each.form, each.certainty) < (known.form, known.certainty):
                target[key], has_gained = each, True
        return has_gained

    def _is_only_made_of(self, node: Node, tag: str, hops: list[Hop]) -> bool:
        """`md5(email) AS email` fits `*.email`, and is no new source. An `UPDATE` leaves other rows as they were."""
        entries = self._graph.entries(Node(node.relation, node.column))
        loads = {step for step, write, _ in entries if write.action not in DEFINING}
        is_traced = loads <= {hop.step for hop in self.hops(node)}
        is_loaded = is_traced and any(hop.action is not Action.UPDATE for hop in hops)
        return is_loaded and all(any(tag == known for known, _ in self._known[hop.source]) for hop in hops)

    def _own(self, node: Node) -> Iterator[tuple[Arrival, bool]]:
        """Each mark on a column or on a part of it, and whether it is there only by a glob."""
        if node.relation not in self._declared:
            own = self._declared[node.relation] = declared_marks(self._graph, node.relation)
            own |= {each: own.get(each, []) + marks for each, marks in self._lent.get(node.relation, {}).items()}
        declared = self._graph.relations.declared(node.relation)
        for source, marks in self._declared[node.relation].items():
            is_among_unknown = node.column == STAR and source.column not in declared
            if is_among_unknown or (source.column == node.column and fields_overlap(source.field, node.field)):
                yield from ((Arrival(mark, source), False) for mark in marks)
        for tag, pattern in self.patterns:
            for source in self._fitting(pattern, node):
                self.matched.add(pattern)
                yield Arrival(Mark(tag, SETTINGS), source), not pattern.is_exact

    def _fitting(self, pattern: ColumnPattern, node: Node) -> list[Node]:
        relations, whole = self._graph.relations, Node(node.relation, node.column)
        owners, declared = self._names_of(node.relation), relations.declared(node.relation)
        # A column that was renamed holds what it held before.
        columns = {relations.column_name(node.relation, node.column), *(e.name for *_, e in self._graph.entries(whole))}
        names = [f"{owner}.{column}" for owner in owners for column in columns]
        if any(map(pattern.matches, names)):
            return [whole]
        if node.column == STAR:
            column, _, field = max(map(pattern.below, owners)).partition(".")
            known = (*declared, *relations.known_from_use(node.relation))
            key = next((each for each in known if each.lower() == column), column)
            return [Node(node.relation, key, field)] if column and key not in declared else []
        steps = node.field.split(".")
        paths = [".".join(steps[:depth]) for depth in range(1, len(steps) + 1)]
        paths += (*map(pattern.below, names), *_field_paths(declared.get(node.column)))
        near = (path for path in dict.fromkeys(paths) if path and fields_overlap(path, node.field))
        return [whole.below(path) for path in near if any(pattern.matches(f"{name}.{path}") for name in names)]

    def _names_of(self, relation: str) -> list[str]:
        """A name with no schema also goes by the default one, as in `dbo.users`."""
        name = self._graph.relations.get(relation).name
        return [name] if "." in name else [name, *(f"{schema}.{name}" for schema in self._default_schemas)]


def _field_paths(column: ShapeColumn | None) -> Iterator[str]:
    for field in column.fields if column else ():
        yield field.id
        yield from (f"{field.id}.{path}" for path in _field_paths(field))


def tags_of(index: Index) -> Tags:
    return index.derived(Tags)
