"""Gives the arguments of a call to the parameters of the routine."""

from collections.abc import Sequence

from headwater.binder.columns import Value, weakened_edges
from headwater.binder.context import Binder
from headwater.model.bindings import Action, RelationView, Resolution, Write, Written
from headwater.model.edges import Certainty
from headwater.model.variables import parameter_id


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


def overloads(routine: Resolution, count: int, named: Sequence[str]) -> list[RelationView]:
    """Those that can take the arguments. One that takes just so many wins."""
    fitting = [each for each in routine.relations if {"", *each.parameters.keys}.issuperset(named)]
    fitting = [each for each in fitting if count <= len(each.parameters.keys)] or fitting
    return [each for each in fitting if count == len(each.parameters.keys)] or fitting
