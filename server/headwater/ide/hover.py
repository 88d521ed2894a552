"""What the editor shows for a column, a `*`, a table or a call."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice

from msgspec import Struct

from headwater.base.markdown import code, escaped
from headwater.binder.columns import Value, visible
from headwater.ide.definition import is_stored_data
from headwater.ide.hover_sources import GUESSES, SourcesWriter
from headwater.ide.hover_tags import tags_text
from headwater.ide.hover_text import LONGEST_STEP_FORMULA, MAX_LISTED, Links, cut_list, whose
from headwater.ide.macro_hover import macro_hover
from headwater.ide.signatures import signature_hover
from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.lineage.column_info import (
    column_type,
    formulas,
    inherited_comment,
    one_line,
    value_comment,
    value_type,
)
from headwater.lineage.formula.paragraphs import formula_paragraphs
from headwater.lineage.graph import LineageGraph, Node, graph_of, node_of
from headwater.lineage.tags import tags_of
from headwater.lineage.targets import ColumnTarget, StarTarget, TableTarget, target_at
from headwater.lineage.values import stored_behind
from headwater.lineage.writers import has_several, private_to, statement_name, writings
from headwater.model.edges import STAR, Certainty
from headwater.model.files import Location
from headwater.model.statements import Kind
from headwater.model.variables import is_variable

_MAX_COLUMNS = 40
_INDEXING = "*Indexing is under way. Files that write or alter these tables may not have been read yet.*"


class Hover(Struct, frozen=True):
    location: Location
    markdown: str


def hover(
    index: Index, path: str, offset: int, link: Callable[[Location], str], *, is_indexing: bool = False
) -> Hover | None:
    """`link` gives the URI of a place."""
    target, writer = target_at(index, path, offset), _HoverWriter(graph_of(index), link, is_indexing)
    macro = macro_hover(index, path, offset, link)
    called = macro or (None if isinstance(target, ColumnTarget) else signature_hover(index, path, offset, link))
    if isinstance(target, ColumnTarget):
        paragraphs = writer.column(target)
    elif isinstance(target, StarTarget):
        paragraphs = writer.star(target)
    elif isinstance(target, TableTarget):
        paragraphs = writer.table(target)
    else:
        return Hover(*called) if called else None
    notice = _INDEXING if is_indexing else ""
    return Hover(
        target.location, "\n\n".join(filter(None, (called and called[1], macro and "---", notice, *paragraphs)))
    )


def _title(name: str, type_name: str, owner: str) -> str:
    return f"**{escaped(name)}**" + (f" {code(type_name)}" if type_name else "") + whose(owner)


class _HoverWriter:
    """Each public method gives paragraphs, of which empty ones are left out."""

    def __init__(self, graph: LineageGraph, link: Callable[[Location], str], is_indexing: bool) -> None:
        self._is_indexing = is_indexing
        self._graph = graph
        self._index = graph.index
        self._links = Links(graph, link)
        self._sources = SourcesWriter(graph, self._links)

    def column(self, target: ColumnTarget) -> Iterator[str]:
        if not target.nodes:
            yield from self._local_column(target, target.values[0])
        if len(target.nodes) > 1 and all(use.clause != "USING" for use in target.uses):
            yield f"*This may be any of {len(target.nodes)} columns.*"
        elif target.nodes and target.defined is None and target.uses:
            edges = self._graph.finish(stored_behind(target.uses[0].column).edges)
            if guess := GUESSES.get(max((edge.certainty for edge in edges), default=Certainty.PROVEN)):
                yield f"*Which table has this column is {guess}.*"
        for place, node in enumerate(target.nodes[:MAX_LISTED]):
            yield "---" if place else ""
            yield from self._stored_column(target.step, node)

    def star(self, target: StarTarget) -> Iterator[str]:
        columns = target.star.columns
        known = sum(not column.is_wildcard for column in columns)
        more = ", and more that are not known" if known < len(columns) else ""
        yield f"**\\*** stands for {known} column{'' if known == 1 else 's'}{more}"
        yield cut_list([self._starred(column) for column in columns[:_MAX_COLUMNS]], len(columns))

    def table(self, target: TableTarget) -> Iterator[str]:
        source = target.range
        if source and source.has_alias and target.is_qualifier:
            yield f"**{escaped(source.name)}** is an alias of {escaped(source.description)}"
        for place, relation in enumerate(target.relations[:MAX_LISTED]):
            yield "---" if place else ""
            yield from self._relation(relation)
        if source and not target.relations:
            where = self._index.locate(target.step, source.definition) if source.definition else None
            owner = whose(statement_name(self._graph, target.step))
            yield "" if source.has_alias and target.is_qualifier else f"**{escaped(source.description)}**{owner}"
            yield self._links.defined_at(where) if where else ""
            columns = visible(source.table.columns)
            lines = [self._local_line(target, column) for column in columns[:_MAX_COLUMNS]]
            yield cut_list(lines, len(columns))

    def _stored_column(self, step: Step, node: Node) -> Iterator[str]:
        graph = self._graph
        type_name, comment = column_type(graph, node), inherited_comment(graph, node)
        yield _title(graph.name(node), type_name, private_to(graph, node.relation))
        yield escaped(comment)
        yield tags_text(self._links, tags_of(self._index).at(node))
        written, hops = writings(graph, node), graph.sources(node)
        if has_several(written):
            yield self._sources.written_as(written)
        own = formulas(graph, node)[:MAX_LISTED]
        # The first paragraph has the formulas as they are written, without their writers.
        yield from islice(formula_paragraphs(graph, step, node, own), has_several(written), None)
        if not hops:
            yield self._sourceless(node)
        yield from self._sources.paragraphs(hops, graph.sources(Node(node.relation)), [node], [])

    def _local_column(self, target: ColumnTarget, value: Value) -> Iterator[str]:
        graph, origin = self._graph, value
        while origin.is_copy:
            origin = origin.inputs[0][0]
        hops = graph.value_sources(target.step, [value])
        type_name, comment = (
            value_type(value, self._index.context(target.step).place.dialect),
            value_comment(graph, value),
        )
        is_variable_use = any(is_variable(edge.relation) for edge in value.edges) and value.stored
        name = value.name if is_variable_use or not value.owner else f"{value.owner}.{value.name}"
        yield _title(name, type_name, statement_name(graph, target.step) if value.owner and not value.stored else "")
        yield escaped(comment)
        tags = tags_of(self._index)
        yield tags_text(self._links, (each for hop in hops if hop.role.is_direct for each in tags.through(hop)))
        own = [one_line(self._index, target.step, origin.formula)] if origin.formula else []
        yield from formula_paragraphs(graph, target.step, value, own)
        yield "" if hops else "It comes from no column."
        tables = (each.table for each in self._index.trace(target.step).steps if each.name == value.owner)
        own_rows = graph.value_sources(target.step, (table.rows for table in tables))
        yield from self._sources.paragraphs(hops, own_rows, [], [(target.step, value)])

    def _sourceless(self, node: Node) -> str:
        info = self._graph.relations.get(node.relation)
        if info.definition is None:
            return f"No file defines {escaped(info.name)}, so its columns are known from use."
        if not is_stored_data(self._graph, node):
            return "It comes from no column."
        location = self._links.place(node)
        verdict = "No writer has been found so far." if self._is_indexing else "A source column."
        return f"{verdict} {self._links.defined_at(location)}" if location else verdict

    def _relation(self, relation: str) -> Iterator[str]:
        relations = self._graph.relations
        info, location = relations.get(relation), relations.location(relation)
        kind = "table" if info.kind is Kind.EXTERNAL else info.kind.value.replace("_", " ")
        yield f"{kind} **{escaped(info.name)}**{whose(private_to(self._graph, relation))}"
        yield escaped(relations.comment(relation))
        yield self._links.defined_at(location) if location else "No file defines it, so its columns are known from use."
        columns = [column for column in relations.columns(relation) if column.id != STAR]
        lines = [self._stored_line(Node(relation, column.id), column.name) for column in columns[:_MAX_COLUMNS]]
        yield cut_list(lines, len(columns))
        yield "It may have more columns." if info.definition and info.shape.has_wildcard else ""

    def _stored_line(self, node: Node, name: str) -> str:
        type_name = column_type(self._graph, node)
        return self._links.to(escaped(name), self._links.place(node)) + (f" {code(type_name)}" if type_name else "")

    def _local_line(self, target: TableTarget, column: Value) -> str:
        if column.is_wildcard or column.span is None:
            return self._starred(column)
        formula = None if column.is_copy else column.formula
        text = f" {code(one_line(self._index, target.step, formula), LONGEST_STEP_FORMULA)}" if formula else ""
        return self._links.to(escaped(column.name), self._index.locate(target.step, column.span)) + text

    def _starred(self, column: Value) -> str:
        nodes = [node_of(edge) for edge in column.edges if edge.role.is_direct]
        if column.is_wildcard:
            names = dict.fromkeys(self._graph.relations.get(node.relation).name for node in nodes)
            return f"*the columns of* {escaped(', '.join(names))}" if names else "*columns that are not known*"
        if stored_behind(column).stored and nodes:
            return self._stored_line(nodes[0], self._graph.name(nodes[0]))
        return escaped(f"{column.owner}.{column.name}".removeprefix("."))
