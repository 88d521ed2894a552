"""Reads LookML into a tree of parameters. The `lkml` library is not used, as it keeps lines but no offsets."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

_TOKEN = re.compile(
    r"""(?:[\s,;\ufeff]++|\#[^\r\n]*+|(?!))*+(?:
        (?P<sql_key>sql\w*+|\w+_sql|html|expression\w*+)\s*+:\s*+(?P<sql>(?:[^;]++|;(?!;)|(?!))*+);;
      | (?P<key>[\w.+-]++)\s*+:
      | "(?P<string>(?:[^"\\]++|\\.|(?!))*+)"
      | (?P<word>[^\s,;:"\#{}\[\]]++)
      | (?P<open>[{\[]) | (?P<close>[}\]]) | \Z
    )""",
    re.VERBOSE | re.DOTALL,
)
_MAX_DEPTH = 20


class Text(Struct, frozen=True, array_like=True):
    """A value, and where it is written."""

    text: str = ""
    path: str = ""
    start: int = 0
    extended: Text | None = None
    """The value that it overrides, for which `${EXTENDED}` stands."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Node(Struct, frozen=True):
    """`key: value`, `key: value { children }` or `key: [children]`. A plain entry of a list has no key."""

    key: str = ""
    value: Text = Text()
    children: tuple[Node, ...] = ()
    start: int = 0
    """Of the key, unless the value is SQL."""

    def all(self, *keys: str) -> Iterator[Node]:
        return (each for each in self.children if each.key in keys)

    def __getitem__(self, key: str) -> Node:
        """The last parameter of that name, or an empty node."""
        return next((each for each in reversed(self.children) if each.key == key), _ABSENT)

    def __bool__(self) -> bool:
        return self is not _ABSENT

    @property
    def text(self) -> str:
        return self.value.text


_ABSENT = Node()


def read_lookml(text: str, path: str) -> Node | None:
    """None if the text is not valid."""
    levels: list[list[Node]] = [[]]
    at, wants_value = 0, False
    while (token := _TOKEN.match(text, at)) and (kind := token.lastgroup):
        at, level = token.end(), levels[-1]
        if kind == "sql":
            level.append(Node(token["sql_key"], Text(token[kind].rstrip(), path, token.start(kind))))
        elif kind == "key":
            level.append(Node(token[kind], Text("", path, at), (), token.start(kind)))
        elif kind == "open" and level and len(levels) < _MAX_DEPTH:
            levels.append([])
        elif kind == "close" and len(levels) > 1:
            children = tuple(levels.pop())
            levels[-1][-1] = replace(levels[-1][-1], children=children)
        elif kind in ("string", "word"):
            value = Text(token[kind], path, token.start(kind))
            if wants_value:
                level[-1] = replace(level[-1], value=value)
            else:
                level.append(Node("", value))
        else:
            return None
        wants_value = kind == "key"
    return Node(children=tuple(levels[0])) if token and len(levels) == 1 else None
