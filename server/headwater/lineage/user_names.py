"""What a name means when a user types it in a command or a call."""

from collections.abc import Collection

_QUOTES = str.maketrans("", "", '"`[]')


def unquoted(typed: str) -> str:
    if not isinstance(typed, str):  # It may come straight from the Python API.
        raise TypeError(f'a name must be text, such as "orders.amount", not {type(typed).__name__}')
    return typed.translate(_QUOTES)


def fitting(typed: str, names: Collection[str]) -> list[str]:
    """Leading qualifiers may be left out, and letter case counts only where it tells two names apart."""
    lowered = unquoted(typed).lower()
    return sorted(
        [name for name in (typed, unquoted(typed)) if name in names][:1]
        or [name for name in names if name.lower() == lowered]
        or [name for name in names if name.lower().endswith(f".{lowered}")]
    )
