"""Spells names from YAML, `ref` and `source` as SQL. A name is case-sensitive only if it comes with quotes."""

import re

from headwater.dialects.record import Dialect
from headwater.dialects.rules import Fold
from headwater.model.names import PLACEHOLDER

TARGET_DATABASE = re.compile(r"\$\{target\.(?:database|dbname|project|catalog)\}")
"""The database that a name means if it states none."""
_QUOTED = re.compile(r'"(.+)"|`(.+)`|\[(.+)\]')


def split_quotes(part: str) -> tuple[str, bool]:
    """A part of a name without its quotes, and whether it had any."""
    quoted = _QUOTED.fullmatch(part)
    return (quoted[quoted.lastindex or 0], True) if quoted else (part, False)


def quote(rules: Dialect, name: object) -> str:
    opening, closing = rules.quotes[0], rules.quotes[1]
    return opening + str(name).replace(closing, closing * 2) + closing


def spell(rules: Dialect, part: str) -> str:
    """A part of a table's name as SQL. It has the key that `key_of` gives."""
    text, key = split_quotes(part)[0], key_of(rules, part)
    if rules.spell(bare := PLACEHOLDER.sub("x", text)) == bare and key == rules.key(text):
        return text
    return quote(rules, stored_name(rules, text, key))


def key_of(rules: Dialect, part: str) -> str:
    return rules.key(*split_quotes(part))


def stored_name(rules: Dialect, text: str, key: str) -> str:
    """A name in the case that the database's catalog gives it."""
    return text if rules.fold is Fold.INSENSITIVE else key.swapcase() if rules.fold is Fold.UPPER else key
