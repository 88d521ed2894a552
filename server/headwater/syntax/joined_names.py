"""The name in `IDENTIFIER(:catalog || '.sales.orders')`, with a placeholder for each value that is no string."""

from __future__ import annotations

from collections.abc import Callable

from headwater.base.patterns import lazy_pattern
from headwater.model.names import PLACEHOLDER, Name, TableName

_PIECE = lazy_pattern(
    rf"\s*+(?:'(?P<string>[^']*+)'|(?P<placeholder>{PLACEHOLDER.pattern})|[:$@]?(?P<variable>\w++))\s*+"
)


def joined_name(text: str, offset: int, key: Callable[[str], str]) -> TableName | None:
    """Reads strings and variables with `||` between them. Only a part that lies in one string has a span."""
    parts, position = [("", 0)], 0
    written = text.split("||")
    for each in written:
        if not (piece := _PIECE.fullmatch(each)):
            return None
        held = piece["string"]
        first, *others = held.split(".") if held is not None else [piece["placeholder"] or f"${{{piece['variable']}}}"]
        start = position + max(piece.start("string"), 0)
        parts[-1] = (parts[-1][0] + first, parts[-1][1] if parts[-1][0] else start)
        start += len(first) + 1
        for other in others:
            parts.append((other, start))
            start += len(other) + 1
        position += len(each) + len("||")
    if not all(part for part, _ in parts):
        return None
    names = []
    for part, start in parts:
        bare, end = part.strip('"`'), start + len(part) * text.startswith(part, start)
        names.append(Name(bare, key(bare), offset + start, offset + end))
    return TableName(tuple(names))
