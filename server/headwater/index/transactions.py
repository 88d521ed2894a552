"""Undoes the DDL of a transaction that a script rolls back."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import structs

from headwater.index.catalog import Savepoint
from headwater.index.definitions import Place
from headwater.index.effects import Effects
from headwater.index.scripts import Script
from headwater.index.steering import has_branches
from headwater.model.statements import Block, Effect, Loop, Routine, Statement, Transaction, TransactionVerb


class _Mark(NamedTuple):
    name: str
    is_start: bool
    state: Savepoint
    place: Place


def rolls_back(script: Script) -> bool:
    """Where a client or a template picks between `COMMIT` and `ROLLBACK`, the work is meant to last."""
    effects = [step.statement.effect for step in script.offsets if type(step.statement.effect) is Transaction]
    if not any(map(_is_rollback, effects)) or has_branches(script.file):
        return False
    return any(_surely_rolls_back(placed.chunk.blocks) for placed in script.file.chunks)


def _is_rollback(effect: Effect | None) -> bool:
    return type(effect) is Transaction and effect.verb is TransactionVerb.ROLLBACK


def _surely_rolls_back(blocks: Iterable[Block]) -> bool:
    """One under a condition, or in a routine that is only defined, undoes nothing."""
    for block in blocks:
        if isinstance(block, Statement) and _is_rollback(block.effect):
            return True
        inner = block.body if isinstance(block, Loop) or (isinstance(block, Routine) and not block.header) else ()
        if _surely_rolls_back(inner):
            return True
    return False


class Transactions:
    """Those of one file."""

    def __init__(self, effects: Effects, script: Script) -> None:
        self._effects = effects
        self._rolls_back = rolls_back(script)
        self._marks: list[_Mark] = []

    def apply(self, effect: Transaction) -> None:
        effects, marks = self._effects, self._marks
        if effects.catalog.is_routine or not self._rolls_back:
            return
        named = [place for place, mark in enumerate(marks) if effect.name and mark.name == effect.name]
        match effect.verb:
            case TransactionVerb.COMMIT:
                marks.clear()
            case TransactionVerb.SAVE | TransactionVerb.BEGIN:
                is_start = effect.verb is TransactionVerb.BEGIN
                marks.append(_Mark(effect.name, is_start, effects.catalog.savepoint(), effects.place))
            case TransactionVerb.RELEASE if named:
                del marks[named[-1] :]
            case TransactionVerb.ROLLBACK if marks and (named or not effect.name) and not effects.is_conditional:
                place = named[-1] if named else 0
                self._roll_back(marks[place])
                del marks[place + (bool(named) and not marks[place].is_start) :]

    def _roll_back(self, mark: _Mark) -> None:
        effects = self._effects
        effects.catalog.roll_back(mark.state)
        if effects.place.database == mark.place.database:  # `SET search_path` is undone, and `USE` is not.
            then = mark.place
            effects.place = structs.replace(effects.place, search_path=then.search_path, spelling=then.spelling)
