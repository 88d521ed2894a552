"""A join stands for several assignments that may reach one place, as a phi node does in SSA.

Without joins, each statement of a routine that adds to a variable under many `IF`s would list all that came before.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from headwater.index.components import reachable


class Joins:
    """No statement writes a join. Its members are assignments and other joins."""

    def __init__(self, joins: Iterable[tuple[str, tuple[str, ...]]]) -> None:
        self._members = dict(sorted(joins))
        self._holders: dict[str, list[str]] = {}
        for join, members in self._members.items():
            for member in members:
                self._holders.setdefault(member, []).append(join)

    def members(self, variable: str) -> Sequence[str]:
        """Empty unless it is a join."""
        return self._members.get(variable, ())

    def holders(self, variable: str) -> Sequence[str]:
        """The joins of which it is a member."""
        return self._holders.get(variable, ())

    def expanded(self, variables: Iterable[str], seen: set[str]) -> Iterator[str]:
        """The variables in order, with its assignments in the place of a join. It skips `seen`, and adds to it."""
        todo = list(variables)[::-1]
        while todo:
            if (variable := todo.pop()) not in seen:
                seen.add(variable)
                todo += reversed(members := self.members(variable))
                if not members:
                    yield variable

    def with_holders(self, variables: Iterable[str], seen: set[str]) -> list[str]:
        """The variables and the joins that stand for any of them. It skips `seen`, and adds to it."""
        new = (each for each in variables if each not in seen)
        found = list(reachable(new, lambda variable: [each for each in self.holders(variable) if each not in seen]))
        seen.update(found)
        return found
