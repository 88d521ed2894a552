"""Finds the names that a mistyped one may have meant."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from heapq import nlargest


def closest(name: str, candidates: Iterable[str], *, most: int = 3, cutoff: float = 0.7) -> list[str]:
    """The candidates that resemble `name`, best first. Letter case makes no difference."""
    by_lower = {candidate.lower(): candidate for candidate in candidates}
    typed = name.lower()
    # In a short name, one swap leaves too little in common for the ratio.
    swaps = [each for each in _swaps(typed) if each in by_lower and each != typed]
    similar = _within_reach(typed, by_lower, cutoff)
    if similar:
        from difflib import get_close_matches

        similar = get_close_matches(typed, similar, most, cutoff)
    matches = dict.fromkeys([*swaps, *similar])
    return [by_lower[match] for match in matches][:most]


def _within_reach(typed: str, candidates: Iterable[str], cutoff: float) -> list[str]:
    """Those that may reach difflib's ratio, which counts no more letters than the longest common subsequence has."""
    places: dict[str, int] = {}
    for place, letter in enumerate(typed):
        places[letter] = places.get(letter, 0) | 1 << place
    found, every = [], (1 << len(typed)) - 1
    for candidate in candidates:
        total = len(typed) + len(candidate)
        if total and 2 * min(len(typed), len(candidate)) / total < cutoff:
            continue
        unmatched = every  # The bit-parallel form of the usual table: each bit that is cleared is a common letter.
        for same in filter(None, map(places.get, candidate)):
            same &= unmatched
            unmatched = (unmatched + same) | (unmatched - same)
        if not total or 2 * (len(typed) - (unmatched & every).bit_count()) / total >= cutoff:
            found.append(candidate)
    return found


def shortlist(name: str, candidates: Collection[str], most: int) -> list[str]:
    """Those that share the most pairs of letters with `name`. `closest` is too slow for thousands."""
    shared: Counter[str] = Counter()
    for pair in sorted({name[place : place + 2] for place in range(len(name) - 1)}):
        shared.update([each for each in candidates if pair in each])
    swaps = [each for each in _swaps(name) if each in candidates]
    return swaps + nlargest(most, shared, lambda each: 4 * shared[each] - abs(len(each) - len(name)))


def _swaps(name: str) -> list[str]:
    places = (place for place in range(len(name) - 1) if not name[place : place + 2].isdigit())
    return [name[:place] + name[place + 1] + name[place] + name[place + 2 :] for place in places]


def one_edit_away(name: str) -> list[str]:
    """Each lower-case name that is one insertion, deletion, substitution or swap away. The relation is symmetric.

    Digits are left alone, since `sales_2023` is not a typo for `sales_2024`.
    """
    splits = [(name[:place], name[place:]) for place in range(len(name) + 1)]
    edits = [head + tail[1:] for head, tail in splits if tail and tail[0] in _LETTERS]
    edits += _swaps(name)
    edits += [head + letter + tail for head, tail in splits for letter in _LETTERS]
    edits += [head + letter + tail[1:] for head, tail in splits if tail and tail[0] in _LETTERS for letter in _LETTERS]
    return [edit for edit in edits if edit != name]


_LETTERS = "abcdefghijklmnopqrstuvwxyz_"


def is_slip(typed: str, meant: str) -> bool:
    """Whether a long name differs only by one wrong key, or by a letter or two too many or too few.

    Names that differ in their digits are a series, such as `line1` and `line2`.
    """
    short, long = sorted((typed, meant), key=len)
    if len(short) < 5 or len(long) - len(short) > 2 or re.sub(r"\D", "", short) != re.sub(r"\D", "", long):
        return False
    letters = iter(long)
    return typed != meant and (all(letter in letters for letter in short) or typed in one_edit_away(meant))
