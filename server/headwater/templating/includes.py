"""The other files that a template outside dbt names in `include` and `import`. The workspace finds and reads them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

_TAG = re.compile(
    r"""\{\#.*?(?:\#\}|\Z)
      | \{%[-+]?\s*+(?P<verb>include|import|from)\b\s*+(?P<names>\[[^\]{}]*+\] | '[^'\n]*+' | "[^"\n]*+")""",
    re.VERBOSE | re.DOTALL,
)
_STRING = re.compile(r"""(['"])(.+?)\1""")


class Request(NamedTuple):
    origin: str
    """The path of the file that holds the tag."""
    name: str


class TemplateFile(Struct, frozen=True, array_like=True):
    request: Request
    path: str
    text: str


class Includes(Struct, frozen=True, array_like=True):
    """What one template may use. Paths count from the top of its workspace folder."""

    path: str = ""
    files: tuple[TemplateFile, ...] = ()


def names_in(text: str) -> Iterator[tuple[str, bool]]:
    """Each name that is written out, and whether it is included. One that is computed shows only in rendering."""
    for tag in _TAG.finditer(text) if "{%" in text else ():
        for _, name in _STRING.findall(tag["names"] or ""):
            yield name, tag["verb"] == "include"
