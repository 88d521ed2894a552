"""Writes a column's formula for a hover: as it stands, and then in full, or else step by step."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from headwater.base.markdown import code, escaped
from headwater.binder.columns import Value
from headwater.index.scripts import Step
from headwater.lineage.column_info import one_line
from headwater.lineage.formula.compose import LONGEST_FORMULA, Composer, Formula, TooLargeError, alternatives_of
from headwater.lineage.graph import LineageGraph, Node

_MAX_FILTERS = 3
_MAX_CHOICES = 2
_MAX_STEPS = 6
_LONGEST_PART = 100


def formula_paragraphs(graph: LineageGraph, step: Step, subject: Node | Value, written: Sequence[str]) -> Iterator[str]:
    """`written` has the nearest expressions that do more than copy. `step` holds a column, or is near a node."""
    yield "  \n".join(code(text, LONGEST_FORMULA) for text in written)
    composer = Composer(graph, step)
    try:
        whole = composer.of_node(subject) if isinstance(subject, Node) else composer.of_value(step, subject)
    except TooLargeError:
        whole = None
    if whole is None:
        yield _steps(graph, step, subject, written)
    elif len(alternatives := alternatives_of(whole)) > 1:
        yield _listed("One of", alternatives)
    else:
        yield _in_full(whole, written)
        for choice in whole.choices[:_MAX_CHOICES]:
            yield _listed(f"{code(choice.name)} is one of", choice.alternatives)


def _in_full(whole: Formula, written: Sequence[str]) -> str:
    """Only where it says more than the expression as it is written, and the tree of sources."""
    if whole.depth <= bool(written):
        return f"Only where {_conditions(whole)}" if whole.filters else ""
    return f"In full {_filtered(whole)}"


def _listed(heading: str, alternatives: Sequence[Formula]) -> str:
    return "\n".join([heading, *(f"- {_filtered(each)}" for each in alternatives)])


def _filtered(formula: Formula) -> str:
    return code(formula.text, LONGEST_FORMULA) + (f" where {_conditions(formula)}" if formula.filters else "")


def _conditions(formula: Formula) -> str:
    more = len(formula.filters) - _MAX_FILTERS
    shown = [code(each, _LONGEST_PART) for each in formula.filters[:_MAX_FILTERS]]
    return " and ".join(shown + [f"{more} more"] * (more > 0))


def _steps(graph: LineageGraph, step: Step, subject: Node | Value, written: Sequence[str]) -> str:
    """Those inside the statement that makes the column. The tree of sources has those of other relations."""
    values = [subject] if isinstance(subject, Value) else []
    if isinstance(subject, Node) and (maker := graph.relations.get(subject.relation).maker):
        step, deliveries = maker, graph.index.trace(maker).deliveries
        values = [each.value for each in deliveries if Node(each.relation, each.column) == subject]
    texts = (
        (f"{column.owner}.{column.name}", one_line(graph.index, step, column.formula))
        for column in _nearest_first(values)
        if column.formula and column.span and column.owner and not column.is_copy
    )
    steps = list(islice(((name, text) for name, text in texts if text not in written), _MAX_STEPS + 1))
    lines = [f"- {escaped(name)} {code(text, _LONGEST_PART)}" for name, text in dict.fromkeys(steps[:_MAX_STEPS])]
    return "\n".join(["Steps", *lines, *["- …"] * (len(steps) > _MAX_STEPS)]) if steps else ""


def _nearest_first(values: list[Value]) -> Iterator[Value]:
    todo, seen = list(values), set(values)
    for column in todo:
        yield column
        fresh = dict.fromkeys(inner for inner, _ in column.inputs if inner not in seen)
        seen.update(fresh)
        todo += fresh
