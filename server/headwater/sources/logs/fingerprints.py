"""Recognises, without lexing it, a statement that differs from an earlier one only in plain strings and digits.

A fingerprint is the text without digits and without what lies between pairs of `'`. It is cached only once the lexer
has agreed with it. Digits that are not literals, as in `t1` or `GROUP BY 1`, must also be equal.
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


class Lexeme(NamedTuple):
    """A part of a statement, as the real lexer sees it."""

    text: str
    is_dropped: bool
    """Whether it is a comment, or a literal that is masked."""


class _CacheEntry(NamedTuple):
    significant: tuple[int, ...]
    """Which runs of digits matter."""
    pick: Callable[[list[bytes]], Iterable[bytes]]
    results: dict[bytes, str]


class FingerprintCache:
    def __init__(self) -> None:
        self._entries: dict[bytes, _CacheEntry] = {}

    def get(self, sql: str) -> str | None:
        fingerprint, runs = _fingerprint(sql)
        entry = self._entries.get(fingerprint)
        return entry.results.get(b" ".join(entry.pick(runs))) if entry else None

    def add(self, sql: str, lexemes: Iterable[Lexeme], result: str) -> None:
        fingerprint, runs = _fingerprint(sql)
        if fingerprint and (significant := _significant_runs(lexemes)):
            pick = itemgetter(0, *significant)  # With one index it would give no tuple.
            entry = self._entries.setdefault(fingerprint, _CacheEntry(significant, pick, {}))
            if entry.significant == significant:
                entry.results[b" ".join(entry.pick(runs))] = result


def _fingerprint(sql: str) -> tuple[bytes, list[bytes]]:
    """What is left without strings and digits, and the runs of digits. Both are empty if a string's end is unsure."""
    parts = sql.split("'")
    if len(parts) % 2 == 0 or "\\" in sql:
        return b"", []
    code = "'".join(parts[::2])
    # Without the brackets, digits at an end would leave no gap. The 0 gives `itemgetter` something to pick.
    padded = f"0({code})".encode("utf-8", "surrogatepass")
    return b" ".join(padded.translate(_DIGITS_AS_SPACES).split()), padded.translate(_ALL_BUT_DIGITS_AS_SPACES).split()


def _significant_runs(lexemes: Iterable[Lexeme]) -> tuple[int, ...]:
    """Empty if a `'` is anything but the end of a plain string."""
    significant, count, before = [0], 1, ""
    for text, is_dropped in lexemes:
        if "'" not in text:
            runs = len(_DIGIT_RUN.findall(text))
            significant += () if is_dropped else range(count, count + runs)
            count += runs
        elif not (is_dropped and _PLAIN_STRING.fullmatch(text)) or before.endswith(("q", "Q")):
            return ()
        before = text
    return tuple(significant)
