"""Finds the names that a mistyped one may have meant."""

from collections.abc import Iterable
from difflib import get_close_matches


def closest(name: str, candidates: Iterable[str], *, most: int = 3, cutoff: float = 0.7) -> list[str]:
    """The candidates that resemble `name`, best first. Letter case makes no difference."""
    by_lower = {candidate.lower(): candidate for candidate in candidates}
    return [by_lower[match] for match in get_close_matches(name.lower(), by_lower, most, cutoff)]
