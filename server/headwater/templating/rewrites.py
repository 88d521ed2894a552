"""Applies the `[[rewrite]]` settings. A group that is copied into the replacement keeps its own position."""

import re
from functools import cache

from headwater.model.settings import Rewrite
from headwater.templating.mapped_sql import MappedSql, SqlBuilder

# The other alternatives skip escapes that only look like a group: an octal one, or an escaped backslash.
_ESCAPE = re.compile(r"\\(?:g<(?P<name>\w+)>|[0-3][0-7]{2}|(?P<number>[1-9]\d?)|.)", re.DOTALL)


def rewrite(text: str, rule: Rewrite) -> MappedSql:
    """What `re.sub` gives, with a map. Raises `re.error` or `IndexError` for a bad rule."""
    builder, position = SqlBuilder(text), 0
    for match in re.finditer(rule.pattern, text):
        builder.copy(position, match.start())
        for literal, group in _pieces(rule.replace):
            builder.add(match.expand(literal), *match.span())
            if group is not None and match[group]:
                builder.copy(*match.span(group))
        position = match.end()
    builder.copy(position, len(text))
    mapped = builder.finish()
    return MappedSql(text) if mapped.sql == text else mapped


@cache
def _pieces(replacement: str) -> list[tuple[str, int | str | None]]:
    """Each stretch of literal text, with the group that follows it."""
    pieces: list[tuple[str, int | str | None]] = []
    position = 0
    for escape in _ESCAPE.finditer(replacement):
        if group := escape["name"] or escape["number"]:
            pieces.append((replacement[position : escape.start()], int(group) if group.isdecimal() else group))
            position = escape.end()
    return [*pieces, (replacement[position:], None)]
