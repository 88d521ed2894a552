"""The places that may depend on a name, though no edge says so."""

from __future__ import annotations

import re
from collections.abc import Iterator

from headwater.features.impact.answers import Consequence, Dependent, Sliced
from headwater.features.impact.statements import owner_of, start_of, table_spans
from headwater.index.graph import Graph, Node
from headwater.index.scripts import Step
from headwater.model.edges import STAR, Certainty
from headwater.model.files import Location, SourceFile
from headwater.model.names import PLACEHOLDER, is_placeholder
from headwater.model.problems import Code
from headwater.model.statements import Kind

_UNREAD = frozenset({Code.UNANALYSED, Code.SYNTAX, Code.TEMPLATE, Code.UNREADABLE_FILE})
_STAR = re.compile(r"(?:\bselect|\bdistinct|[,.])\s*\*", re.IGNORECASE)


def blind_spots(graph: Graph, subject: Node) -> Sliced[list[Dependent]]:
    search, index = _Search(graph, subject), graph.index
    found: list[Dependent] = []
    for path in list(index.paths):
        if script := index.script(path):
            found += search.unread_file(script.file)
            for step in script.offsets:
                if step.statement.problems or step.statement.is_partial:
                    found += search.unread_statement(step)
        yield
    for relation in list(index.used_relations()):
        if relation not in index.registry.definitions:
            found += search.placeholder_readers(relation)
            yield
    return sorted(found, key=lambda each: each.location or Location("", 0, 0))


class _Search:
    def __init__(self, graph: Graph, subject: Node) -> None:
        self._graph = graph
        self._subject = subject
        self._table = graph.relations.get(subject.relation).name.rpartition(".")[2]
        self._column = graph.relations.column_name(subject.relation, subject.column) if subject.column else ""
        self._name = subject.field.rpartition(".")[2] or self._column or self._table

    def unread_file(self, file: SourceFile) -> Iterator[Dependent]:
        """A template that could not be rendered has no statements."""
        problem = next((each for each in file.problems if each.code in _UNREAD), None)
        is_lost = problem and (problem.code is Code.UNREADABLE_FILE or not _word(self._name).search(file.sql))
        mention = self._mention(file.text) if is_lost else None
        if problem and (mention or (is_lost and not file.text)):
            location = Location(file.path, *(mention or (0, 0)))
            yield self._unknown(file.relative_path, f"not analysed: {problem.message}", location)

    def unread_statement(self, step: Step) -> Iterator[Dependent]:
        graph, statement = self._graph, step.statement
        reasons = [problem.message for problem in statement.problems if problem.code in _UNREAD]
        if not (reasons or statement.is_partial) or not graph.is_current(step):
            return
        if mention := self._mention(graph.index.sql(step, (statement.start, statement.end))):
            location = graph.index.locate(step, (statement.start + mention[0], statement.start + mention[1]))
            detail = f"not analysed: {reasons[0]}" if reasons else "analysed only in part"
            yield self._unknown(owner_of(graph, step)[1], detail, location)

    def placeholder_readers(self, relation: str) -> Iterator[Dependent]:
        graph = self._graph
        info = graph.relations.get(relation)
        if relation == self._subject.relation or info.kind is not Kind.EXTERNAL or not self._may_be(info.name):
            return
        for step in graph.readers(relation):
            if not self._subject.column or self._may_use_column(step, relation):
                spans = table_spans(graph.index, step, relation)
                location = graph.index.locate(step, spans[0]) if spans else start_of(graph.index, step)
                yield self._unknown(owner_of(graph, step)[1], f"{info.name} may be {self._table}", location)

    def _may_use_column(self, step: Step, relation: str) -> bool:
        bound = self._graph.index.bound(step)
        if bound is None:
            return False
        read = (edge.column for edge in bound.binding.reads if edge.relation == relation)
        written = (entry.id for write in bound.binding.writes if write.relation == relation for entry in write.columns)
        return any(column.lower() in (STAR, self._column.lower()) for column in (*read, *written))

    def _may_be(self, name: str) -> bool:
        """Whether a name with placeholders could turn out to be that of the subject's relation."""
        if is_placeholder(name):
            return True
        pieces = PLACEHOLDER.sub("\0", name).rpartition(".")[2].lower().split("\0")
        table = self._table.lower()
        is_alike = table.startswith(pieces[0]) and table.endswith(pieces[-1]) and all(each in table for each in pieces)
        return bool(PLACEHOLDER.search(name)) and is_alike and (len(pieces) > 1 or pieces[0] == table)

    def _mention(self, sql: str) -> tuple[int, int] | None:
        """A `*` beside the relation's name may pass a column on without naming it."""
        match = _word(self._name).search(sql) or (_word(self._table).search(sql) if _STAR.search(sql) else None)
        return match.span() if match else None

    def _unknown(self, name: str, detail: str, location: Location) -> Dependent:
        path = self._graph.name(self._subject), name
        return Dependent(Consequence.UNKNOWN, name, detail, Certainty.ASSUMED, path, location)


def _word(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE)
