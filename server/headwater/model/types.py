"""The type of a value. What a name means, and how it is spelt, is up to the dialect's type system."""

from __future__ import annotations

from typing import final

from msgspec import Struct

ARRAY = "array"
MAP = "map"
STRUCT = "struct"
TABLE = "table"
"""The rows of a function that gives several columns. No column has this type."""
KEYWORD = "keyword"
"""An argument that is no value, such as a date part. No column has this type either."""
_DEEPEST = 20
_MOST_PARTS = 10_000


@final
class Type(Struct, frozen=True, array_like=True, gc=False, cache_hash=True):
    name: str = ""
    """Empty where nothing is known of how it behaves."""
    sizes: tuple[int, ...] = ()
    """A length, or a precision and a scale."""
    parts: tuple[Type, ...] = ()
    """An array's element, a map's key and value, or a struct's fields."""
    labels: tuple[str, ...] = ()
    """The names of the fields. One may be empty."""
    alias: str = ""
    """What it is called, if it is a user's type or one that the type system does not know."""
    is_literal: bool = False
    """Whether the value is a constant as written, which databases convert more freely."""
    value: str | None = None
    """The constant without its quotes, unless it is long or holds a placeholder."""

    @property
    def is_known(self) -> bool:
        """Whether all of it is, so that an error may rest on it."""
        return bool(self.name) and (not self.parts or all(part.is_known for part in self.parts))

    @property
    def is_vast(self) -> bool:
        """Each view of a chain may wrap the type of the last, or double it."""
        level = self.parts
        for _ in range(_DEEPEST):
            if not 0 < len(level) <= _MOST_PARTS:
                break
            level = tuple([part for each in level for part in each.parts])
        return bool(level)

    @property
    def plain(self) -> Type:
        """The same type, for a value that is no constant."""
        if not (self.is_literal or self.parts):
            return self
        parts = tuple([part.plain for part in self.parts]) if self.parts else ()
        return Type(self.name, self.sizes, parts, self.labels, self.alias)

    def field(self, label: str) -> Type:
        lowered = label.lower()
        found = [part for own, part in zip(self.labels, self.parts, strict=False) if own.lower() == lowered]
        return found[0] if len(found) == 1 else UNKNOWN


UNKNOWN = Type()


def array_of(element: Type) -> Type:
    return Type(ARRAY, parts=(element,))
