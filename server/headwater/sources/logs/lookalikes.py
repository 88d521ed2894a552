"""Knows a statement again, without lexing it, if only plain strings and digits tell it from one that has been lexed.

The cut is rough: at every `'` and around every run of digits. It is trusted for a statement only once the real lexer
has agreed with it, and the digits that matter, as in `t1` or `GROUP BY 1`, must be the same.
"""

import re
from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import NamedTuple

_DIGITS = b"0123456789"
_SPACES = b" \t\n\r\v\f"
# `bytes.split` is several times quicker than a pattern, but it only cuts at spaces.
_DIGITS_AS_SPACES = bytes.maketrans(_DIGITS + _SPACES, b" " * len(_DIGITS) + _DIGITS[: len(_SPACES)])
_ALL_BUT_DIGITS_AS_SPACES = bytes(byte if byte in _DIGITS else ord(" ") for byte in range(256))
_DIGIT_RUN = re.compile("[0-9]+")
_PLAIN_STRING = re.compile("'[^']*'")


class Stretch(NamedTuple):
    """A part of a statement, as the real lexer sees it."""

    text: str
    is_dropped: bool
    """Whether it is a comment, or a literal that leaves only a stand-in."""


class _Family(NamedTuple):
    telling: tuple[int, ...]
    """Which runs of digits matter."""
    pick: Callable[[list[bytes]], Iterable[bytes]]
    results: dict[bytes, str]


class Lookalikes:
    def __init__(self) -> None:
        self._families: dict[bytes, _Family] = {}

    def recall(self, sql: str) -> str | None:
        frame, runs = _rough_cut(sql)
        family = self._families.get(frame)
        return family.results.get(b" ".join(family.pick(runs))) if family else None

    def learn(self, sql: str, stretches: Iterable[Stretch], result: str) -> None:
        frame, runs = _rough_cut(sql)
        if frame and (telling := _telling_runs(stretches)):
            pick = itemgetter(0, *telling)  # With one index it would give no tuple.
            family = self._families.setdefault(frame, _Family(telling, pick, {}))
            if family.telling == telling:
                family.results[b" ".join(family.pick(runs))] = result


def _rough_cut(sql: str) -> tuple[bytes, list[bytes]]:
    """What is left without strings and digits, and the runs of digits. Both are empty if a string's end is unsure."""
    parts = sql.split("'")
    if len(parts) % 2 == 0 or "\\" in sql:
        return b"", []
    code = "'".join(parts[::2])
    # Without the brackets, digits at an end would leave no gap. The 0 gives `itemgetter` something to pick.
    padded = f"0({code})".encode("utf-8", "surrogatepass")
    return b" ".join(padded.translate(_DIGITS_AS_SPACES).split()), padded.translate(_ALL_BUT_DIGITS_AS_SPACES).split()


def _telling_runs(stretches: Iterable[Stretch]) -> tuple[int, ...]:
    """Empty if a `'` is anything but the end of a plain string."""
    telling, count, before = [0], 1, ""
    for text, is_dropped in stretches:
        if "'" not in text:
            runs = len(_DIGIT_RUN.findall(text))
            telling += () if is_dropped else range(count, count + runs)
            count += runs
        elif not (is_dropped and _PLAIN_STRING.fullmatch(text)) or before.endswith(("q", "Q")):
            return ()
        before = text
    return tuple(telling)
