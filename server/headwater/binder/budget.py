"""Bounds the work on one statement, since the binder runs in the server's own process and has no deadline.

Only work that can outgrow the statement's text is counted: what a `*` or a struct multiplies, and what is bound again.
"""

import re

from headwater.binder.columns import Value

MAX_STEPS = 500_000
"""A step is about what it takes to copy one column."""

MAX_STRUCT_DEPTH = 50
HEAVY = 10
"""The steps of what costs more: a field, a column of a new relation, a name that is bound again."""

_PATTERN_PART = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\]|(?!))*+\]|\(\?|[*+?}][?+]?|.", re.DOTALL)


class OverBudgetError(Exception):
    """Its message says what the statement does."""


class Budget:
    __slots__ = ("_left",)

    def __init__(self) -> None:
        self._left = MAX_STEPS

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise OverBudgetError("expands to too many columns")

    def struct(self, value: Value) -> Value:
        """Pays for each path to a field. Fields are shared, so a struct that is cheap to make can be vast to walk."""
        structs = [value]
        for _ in range(MAX_STRUCT_DEPTH + 1):
            self.spend(sum(len(struct.fields) for struct in structs) * HEAVY)
            structs = [field for struct in structs for field in struct.fields]
            if not structs:
                return value
        raise OverBudgetError("nests structs too deeply")

    def field(self, value: Value) -> Value:
        """Pays for each path that a field may come by, since a union of two fields doubles them."""
        self.spend(len(value.edges) * HEAVY)
        return value


def search_steps(pattern: str, length: int, most: int) -> int:
    """How many ways, up to `most`, a search by a valid regular expression may try in a name of some length."""
    # Each open group has the ways of its finished alternatives, of the present one so far, and of its last part.
    groups: list[tuple[int, int]] = []
    finished, before, last = 0, 1, 1
    for part in _PATTERN_PART.findall(pattern):
        if part[0] == "(":
            groups.append((finished, before * last))
            finished, before, last = 0, 1, 1
        elif part == ")" and groups:
            last = finished + before * last
            finished, before = groups.pop()
        elif part == "|":
            finished, before, last = finished + before * last, 1, 1
        elif part[0] == "?":
            last += 1
        elif part[0] in "*+}":
            last = (length + 1) * last ** min(length, most.bit_length())
        else:
            before, last = before * last, 1
        if max(finished, before, last) >= most:
            return most
    return min((finished + before * last) * (length + 1), most)
