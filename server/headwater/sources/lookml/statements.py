"""What a LookML file becomes, once its names are resolved. `writing.py` makes SQL of it."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto

from msgspec import Struct

from headwater.sources.lookml.tree import Text

REFERENCE = re.compile(r"\$\{\s*+([\w.]++)(?:::\w++)?\s*+\}")
TABLE, EXTENDED, SQL_TABLE_NAME = "TABLE", "EXTENDED", "SQL_TABLE_NAME"


class Form(Enum):
    EXPRESSION = auto()
    SQL = auto()
    """A query or the name of a table. Each branch of its Liquid gives another version of the statement."""
    NAME = auto()
    """The name of a column or a relation, as written or as `Part.spelling` says."""
    ALIAS = auto()
    """As a name, where a reserved word needs quotes."""
    FIELD = auto()
    """The name of a field, without `${…}`."""


class Part(Struct, frozen=True, array_like=True):
    form: Form
    text: Text
    spelling: str = ""
    """Stands for a name that is only implied by the text."""


Parts = tuple[Part | str, ...]


class Target(Struct, frozen=True, array_like=True):
    """What a reference stands for."""

    sql: Parts
    is_qualifier: bool = False
    """Whether the last word of the reference follows it."""


class Statement(Struct, frozen=True, array_like=True):
    place: Text
    """Stands for whatever another file gives to it."""
    versions: tuple[Parts, ...]
    """Several where the table is one of several."""
    targets: dict[str, Target]
    """By the text of a reference. Any other is a placeholder."""
    constants: dict[str, str]
    gap: str = ""


def references(parts: Iterable[Part | str]) -> Iterator[str]:
    for part in parts:
        if isinstance(part, Part) and part.form is Form.FIELD:
            yield part.spelling or part.text.text
        elif isinstance(part, Part) and part.form in (Form.EXPRESSION, Form.SQL):
            text: Text | None = part.text
            while text:
                yield from REFERENCE.findall(text.text)
                text = text.extended


def listed(entries: Iterable[Parts], separator: str = ", ") -> Parts:
    return tuple(part for entry in entries for part in (separator, *entry))[1:]
