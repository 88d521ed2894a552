"""Which assignments may have given each variable its value, at one place in a script."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, MutableMapping, Sequence
from typing import TypeVar

from msgspec import Struct, structs

from headwater.index.scripts import Step
from headwater.model.names import TableName
from headwater.model.variables import (
    VARIABLE_PREFIX,
    assignment_id,
    is_from_elsewhere,
    is_session_key,
    join_id,
    session_id,
    shared_id,
)

_Value = TypeVar("_Value")
JoinTable = MutableMapping[str, tuple[str, ...]]

MAX_REACHING = 8
"""More values of one variable than this become a join."""


def assignment_stem(step: Step) -> str:
    return f"{VARIABLE_PREFIX}{step.name}"


class Variables(Struct, frozen=True, gc=False):
    """Each change gives a new one, so statements share it while nothing is assigned."""

    values: Mapping[str, tuple[str, ...]] = {}
    shared: Mapping[str, str] = {}
    """For those that other routines see too, the id under which they do."""

    def declared(self, first_values: Mapping[str, tuple[str, ...]], scope: str) -> Variables:
        """`scope` names the block, if it has routines in it."""
        if not scope:
            shared = self.shared if self.shared.keys().isdisjoint(first_values) else _without(self.shared, first_values)
            return Variables({**self.values, **first_values}, shared)
        ids = {key: shared_id(scope, key) for key in first_values}
        values = {key: (*given, ids[key]) for key, given in first_values.items()}
        return Variables({**self.values, **values}, {**self.shared, **ids})

    def assigned(
        self, step: Step, targets: Iterable[TableName], package: str, joins: JoinTable, *, overwrites: bool
    ) -> Variables:
        """In a package, a name that is not declared is one of its specification's."""
        values, shared = dict(self.values), self.shared
        for target in targets:
            key = target.parts[0].key
            if package and key not in values:
                shared = {**shared, key: shared_id(package, key)}
                values[key] = (shared[key],)
            earlier = () if overwrites and len(target.parts) == 1 else values.get(key, ())
            own = (assignment_id(assignment_stem(step), key),)
            values[key] = _any_of(earlier + own, key, joins) if earlier else own
        return Variables(values, shared)

    def in_session(self, targets: Iterable[TableName]) -> Variables:
        """Where `@x` belongs to the connection, any routine that is called may set it."""
        keys = (target.parts[0].key for target in targets)
        ids = {key: session_id(key, in_routines=True) for key in keys if is_session_key(key) and key not in self.shared}
        return structs.replace(self, shared={**self.shared, **ids}) if ids else self

    def after_others_ran(self) -> Variables:
        """Any routine may have set the variables that it sees."""
        if not self.shared:
            return self
        changed = {key: (*self.values[key], id_) for key, id_ in self.shared.items() if id_ not in self.values[key]}
        return structs.replace(self, values={**self.values, **changed}) if changed else self

    def outside(self, outer: Variables, own: Collection[str]) -> Variables:
        """After a block. Assignments to the variables around it last, and its `own` do not."""
        return Variables({**outer.values, **_without(self.values, own)}, {**outer.shared, **_without(self.shared, own)})


NO_VARIABLES = Variables()


def added_up(outcomes: Sequence[Variables], joins: JoinTable) -> Variables:
    """After a choice."""
    if all(outcome is outcomes[0] for outcome in outcomes):
        return outcomes[0]
    total, shared = dict(outcomes[0].values), outcomes[0].shared
    for outcome in outcomes[1:]:
        shared = shared if outcome.shared is shared else {**outcome.shared, **shared}
        for key, assignments in outcome.values.items():
            if total.setdefault(key, assignments) is not assignments:
                total[key] = _any_of((*total[key], *assignments), key, joins)
    return Variables(total, shared)


def _any_of(values: tuple[str, ...], key: str, joins: JoinTable) -> tuple[str, ...]:
    """What other routines give stays out of a join, since a search may have to stop there."""
    values = tuple(dict.fromkeys(values))
    own = tuple([each for each in values if not is_from_elsewhere(each)]) if len(values) > MAX_REACHING else ()
    if len(own) <= MAX_REACHING:
        return values
    joins[join := join_id(own, key)] = own
    return tuple(dict.fromkeys([each if is_from_elsewhere(each) else join for each in values]))


def _without(mapping: Mapping[str, _Value], keys: Collection[str]) -> dict[str, _Value]:
    return {key: value for key, value in mapping.items() if key not in keys}
