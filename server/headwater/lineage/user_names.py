"""What a name means when a user types it in a command or a call."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

from headwater.base.errors import InputError, ambiguous, unknown
from headwater.model.lineage import ReportedColumn, ReportedRelation
from headwater.model.names import LOOKML_PREFIX

_QUOTES = str.maketrans("", "", '"`[]')


Respell = Callable[[str], list[str]]
"""Gives a name as it is with its relation's own name, where it starts with another."""


def unquoted(typed: str) -> str:
    if not isinstance(typed, str):  # It may come straight from the Python API.
        raise TypeError(f'a name must be text, such as "orders.amount", not {type(typed).__name__}')
    return typed.translate(_QUOTES)


def fitting(typed: str, names: Collection[str]) -> list[str]:
    """Leading qualifiers may be left out, and letter case counts only where it tells two names apart."""
    lowered = unquoted(typed).lower()
    found = sorted(
        [name for name in (typed, unquoted(typed)) if name in names][:1]
        or [name for name in names if name.lower() == lowered]
        or [name for name in names if name.lower().endswith(f".{lowered}")]
    )
    # A LookML view is often named like its table, which is then the one meant.
    return [name for name in found if not name.startswith(LOOKML_PREFIX)] or found


class Names:
    def __init__(
        self,
        relations: Sequence[ReportedRelation],
        respell: Respell,
        *,
        with_relations: bool,
        with_columns: bool = True,
    ) -> None:
        self._respell = respell
        self._what = " or ".join(["column"] * with_columns + ["relation"] * with_relations)
        self._meanings: defaultdict[str, list[tuple[ReportedRelation, ReportedColumn | None]]] = defaultdict(list)
        self._by_id: dict[str, tuple[ReportedRelation, ReportedColumn | None]] = {}
        self._first_columns = {each.name: f"{each.name}.{each.columns[0].name}" for each in relations if each.columns}
        for relation in relations:
            for column in [*[None] * with_relations, *relation.columns * with_columns]:
                ending = f".{column.name}" if column else ""
                self._meanings[relation.name + ending].append((relation, column))
                if "@" in relation.id:
                    self._by_id[relation.id + ending] = relation, column

    def find(self, name: str) -> list[tuple[ReportedRelation, ReportedColumn | None]]:
        """Several where a relation is defined more than once."""
        if name in self._by_id:
            return [self._by_id[name]]
        found = fitting(name, self._meanings)
        if len(found) > 1:
            raise ambiguous(name, found)
        if found:
            return self._meanings[found[0]]
        if found := self._respell(name):
            by_id = [self._by_id[each] for each in found if each in self._by_id]
            own = (full for each in found if each not in self._by_id for full in fitting(each, self._meanings))
            if meanings := [*by_id, *(meaning for full in own for meaning in self._meanings[full])]:
                return meanings
        for owner in fitting(name, self._first_columns):
            raise InputError(f'"{name}" is a relation; name a column of it, such as "{self._first_columns[owner]}"')
        raise unknown(self._what, name, self._alike(unquoted(name).lower()), lists_all=False)

    def _alike(self, lowered: str) -> set[str]:
        """Names of as many parts. Comparing with each of a large workspace is slow, so one typo is tried first."""
        parts = lowered.count(".") + 1
        alike = {".".join(full.split(".")[-parts:]) for full in self._meanings}
        owner, _, last = lowered.rpartition(".")
        near = {each for each in alike if each.lower().startswith(f"{owner}.") or each.lower().endswith(f".{last}")}
        return near or alike
