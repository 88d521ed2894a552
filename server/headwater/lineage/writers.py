"""Who gives a column its values, and whose a private table is."""

from __future__ import annotations

import re
from collections import Counter

from msgspec import Struct

from headwater.base.lines import Span
from headwater.index.scripts import Step
from headwater.lineage.column_info import SqlOf, one_line
from headwater.lineage.graph import LineageGraph, Node
from headwater.model.bindings import DEFINING
from headwater.model.files import Location
from headwater.model.variables import is_variable, variable_name

_LARGEST_ROW = 4000
"""In bytes of IR. It bounds the time that a hover takes."""


class Writing(Struct, frozen=True):
    """One thing that is put into a column, and all who do that."""

    text: str
    """The formula, or else the name of what is copied. Empty for rows of literals, and for what is not known."""
    is_formula: bool
    writers: dict[str, Location | None]
    """By the name of each routine or file."""


def writings(graph: LineageGraph, node: Node, sql_of: SqlOf | None = None) -> list[Writing]:
    """Formulas come first, and one of each writer before any writer's second, as only the first few may be shown."""
    index, found = graph.index, dict[str, Writing]()
    for step, write, entry in graph.entries(node):
        if write.action in DEFINING and not (entry.edges or entry.formula):
            continue
        formula = entry.formula or _in_values(graph, step, node)
        if formula:
            text = one_line(index, step, formula, sql_of)
        else:
            names = (
                _as_written(graph, step, variable_name(edge.relation))
                if is_variable(edge.relation)
                else graph.name(Node(edge.relation, edge.column, edge.field))
                for edge in entry.edges
                if edge.role.is_direct
            )
            text = ", ".join(dict.fromkeys(names))
        span = formula or entry.span
        writing = found.setdefault(text, Writing(text, bool(formula), {}))
        writing.writers.setdefault(writer_name(graph, step), index.locate(step, span) if span else None)
    turns: Counter[str] = Counter()

    def rank(writing: Writing) -> tuple[int, bool, bool]:
        turns.update(writing.writers.keys())
        return min(turns[writer] for writer in writing.writers), not writing.is_formula, not writing.text

    return sorted(sorted(found.values(), key=lambda each: (not each.is_formula, not each.text)), key=rank)


def _in_values(graph: LineageGraph, step: Step, node: Node) -> Span | None:
    """The expression in a routine's one row of `VALUES`. The rows of a script are data, and may be many."""
    if not graph.index.context(step).body or len(step.statement.packed_body) > _LARGEST_ROW:
        return None
    deliveries = graph.index.trace(step).deliveries
    value = next((each.value for each in deliveries if Node(each.relation, each.column) == node), None)
    while value and len(value.inputs) == 1 and (value.is_copy or not value.formula):
        value = value.inputs[0][0]
    return value.formula if value and not value.is_copy else None


def _as_written(graph: LineageGraph, step: Step, key: str) -> str:
    """A variable's id has lost its letter case."""
    sql = graph.index.sql(step, (step.statement.start, step.statement.end))
    return match[0] if (match := re.search(rf"{re.escape(key)}(?!\w)", sql, re.IGNORECASE)) else key


def has_several(found: list[Writing]) -> bool:
    return len(found) > 1 or any(len(each.writers) > 1 for each in found)


def writer_name(graph: LineageGraph, step: Step) -> str:
    """The routine around a statement, or else its file. A routine that several files define has both."""
    body, file = graph.index.context(step).body, graph.index.file(step.path)
    path = file.relative_path if file else step.path
    if not (body and body.owner):
        return path
    namesakes = [each for each in graph.index.registry.named(body.owner.slot) if each.name == body.owner.name]
    is_also_elsewhere = any(each.place.path != body.owner.place.path for each in namesakes)
    return f"{body.owner.name} ({path.rpartition('/')[2]})" if is_also_elsewhere else body.owner.name


def statement_name(graph: LineageGraph, step: Step) -> str:
    """The relation that a statement defines, if that lasts. Otherwise as `writer_name`."""
    context = graph.index.context(step)
    if context.created and not (context.created.is_private or context.body):
        return graph.relations.get(context.created.id).name
    return writer_name(graph, step)


def private_to(graph: LineageGraph, relation: str) -> str:
    """The routine or script that a table variable or a temporary table belongs to. Empty for other relations."""
    info = graph.relations.get(relation)
    return writer_name(graph, info.maker) if info.maker and info.definition and info.definition.is_private else ""
