"""Gives the arguments of a call to the parameters of the routine, and finds what it gives back."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec import structs

from headwater.binder.columns import Value, weakened_edges
from headwater.binder.context import Binder
from headwater.datatypes.overloads import agreed
from headwater.model.bindings import Action, RelationView, Resolution, Write, Written
from headwater.model.edges import Certainty, Edge
from headwater.model.queries import Call, FunctionSource
from headwater.model.shapes import ShapeColumn
from headwater.model.statements import RESULT
from headwater.model.types import UNKNOWN, Type
from headwater.model.variables import (
    RUNS,
    WHOLE_VALUE,
    assignment_id,
    is_variable,
    output_stem,
    parameter_id,
    routine_taking,
)

RETURN = "return"
"""The one column of a function that gives a value."""


def pass_arguments(binder: Binder, routine: Resolution, values: Sequence[Value], named: Sequence[str]) -> None:
    """`named` has the parameter of each argument, where any is given by name."""
    fitting = overloads(routine, len(values), named)
    certainty = Certainty.AMBIGUOUS if len(fitting) > 1 else Certainty.PROVEN
    for overload in fitting:
        signature = overload.parameters
        for position, value in enumerate(values):
            key = signature.key_of(position, named[position] if named else "")
            if value.edges and key in signature.inputs:
                entries = [
                    Written(each.key, each.name, weakened_edges(each.edges, certainty))
                    for each in value.fields or [value]
                ]
                binder.writes.append(Write(parameter_id(overload.id, key), Action.ASSIGN, tuple(entries)))


def routine_result(binder: Binder, call: Call | FunctionSource) -> list[tuple[ShapeColumn, Type]] | None:
    """The columns that a function of the workspace gives, if all its overloads that fit give the same.

    None for any other function.
    """
    environment = binder.environment
    if not (routine := environment.routines.get(call.name.key) or environment.functions.get(call.name.key)):
        return None
    results = [_result_of(binder, each) for each in overloads(routine, len(call.arguments), call.parameters)]
    names = [[column.key for column, _ in result] for result in results]
    if not results or any(each != names[0] for each in names):
        return []
    return [(same[0][0], agreed([given for _, given in same])) for same in zip(*results, strict=True)]


def _result_of(binder: Binder, function: RelationView) -> list[tuple[ShapeColumn, Type]]:
    columns = function.shape.columns
    if function.has_foreign_types:
        return [(each, UNKNOWN) for each in columns]
    return [(each, binder.declared_type(each.declared_type) if each.declared_type else each.type) for each in columns]


def returned_cursor(binder: Binder, routine: Resolution, count: int, named: Sequence[str]) -> tuple[Edge, ...]:
    """The edges to the cursor that a function hands back, if it does."""
    fitting = overloads(routine, count, named)
    if not all(each.parameters.returns_cursor for each in fitting):
        return ()
    certainty = Certainty.AMBIGUOUS if len(fitting) > 1 else Certainty.PROVEN
    outputs = [assignment_id(output_stem(each.id), RESULT) for each in fitting]
    binder.relations.update(dict.fromkeys(outputs))
    return tuple([Edge(output, WHOLE_VALUE, certainty=certainty) for output in outputs])


def note_runs(binder: Binder, rows: Value) -> None:
    """What a statement does, it does for each row of the loops around it, and in each call of its routine.

    A function in a query is also called for each of that query's `rows`.
    """
    environment = binder.environment
    runs = environment.variables.get(RUNS, ())
    if not ((runs and binder.writes) or environment.functions):
        return
    always, in_loops = _run_edges(runs)
    picked = rows.edges
    for place, write in enumerate(binder.writes):
        is_table = not is_variable(write.relation)
        if is_table and environment.functions:
            picked += write.rows
        if edges := always if is_table else in_loops:
            binder.writes[place] = structs.replace(write, rows=write.rows + edges)
            _note_relations(binder, edges)
    for resolution in environment.functions.values() if always or picked else ():
        for routine in resolution.relations:
            binder.writes.append(Write(parameter_id(routine.id, RUNS), Action.ASSIGN, (), picked + always))
            _note_relations(binder, always)


@lru_cache(maxsize=256)
def _run_edges(runs: tuple[str, ...]) -> tuple[tuple[Edge, ...], tuple[Edge, ...]]:
    """All of them, and those of loops alone. The statements of one block share them."""
    always = tuple([Edge(each, RUNS) for each in runs])
    return always, tuple([edge for edge in always if not routine_taking(edge.relation)])


def _note_relations(binder: Binder, edges: Sequence[Edge]) -> None:
    for edge in edges:
        binder.relations[edge.relation] = None


def overloads(routine: Resolution, count: int, named: Sequence[str]) -> list[RelationView]:
    """Those that can take the arguments. One that takes just so many wins."""
    fitting = [each for each in routine.relations if {"", *each.parameters.keys}.issuperset(named)]
    fitting = [each for each in fitting if count <= len(each.parameters.keys) or each.parameters.variadic] or fitting
    return [each for each in fitting if count == len(each.parameters.keys)] or fitting
