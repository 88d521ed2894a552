"""SQLMesh's text as tokens and brackets, which is all that its blocks and macros need."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from headwater.base.source_map import Origin, SourceMap
from headwater.dialects.table import get_dialect
from headwater.model.names import FRAGMENT_PREFIX
from headwater.templating.mapped_sql import SqlBuilder

UNKNOWN_QUERY = f"SELECT {FRAGMENT_PREFIX}query}}"

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_GENERIC_TYPES = ("ARRAY", "STRUCT", "MAP")


class Node(NamedTuple):
    """A token. An opening bracket also holds what follows it, up to its `closer`."""

    text: str
    start: int
    end: int
    lead: str = " "
    """The space and the comments before it."""
    inside: tuple["Node", ...] = ()
    closer: "Node | None" = None
    is_generated: bool = False

    @property
    def word(self) -> str:
        return self.text.upper()

    @property
    def stop(self) -> int:
        """Where it ends, with all that it holds."""
        return (self.closer or self).end

    @property
    def is_name(self) -> bool:
        return self.text[0].isalpha() or self.text[0] in '_"`'

    @property
    def is_string(self) -> bool:
        return len(self.text) > 1 and self.text[0] == self.text[-1] == "'"

    def made(self, text: str, lead: str = " ") -> "Node":
        """SQL that stands for this token."""
        return Node(text, self.start, self.stop, lead, is_generated=True)

    def unquoted(self) -> "Node":
        if len(self.text) > 2 and self.text[0] == self.text[-1] in "'\"`":
            return self._replace(text=self.text[1:-1], start=self.start + 1, end=self.end - 1)
        return self


Nodes = Sequence[Node]


@cache
def _pattern(dialect: str) -> re.Pattern[str]:
    record = get_dialect(dialect)
    escape = r"\\.|" if record.backslash_escapes else ""
    comment = "|".join(map(re.escape, record.line_comments))
    triple = r"'{3}.*?'{3}|\"{3}.*?\"{3}|" if record.triple_quotes else ""
    bracketed = r"\[[^\W\d][\w ]*+\]|" if "[" in record.name_quotes else ""
    return re.compile(
        rf"""((?:\s|(?:{comment})[^\r\n]*+|/\*.*?\*/|(?!))*+)
        (   JINJA_(?:QUERY|STATEMENT)_BEGIN\b.*?(?:\bJINJA_END\b|\Z)
          | {triple}{bracketed} @?'(?:{escape}[^']|''|(?!))*+' | @?"(?:{escape}[^"]|""|(?!))*+" | `[^`]*+` | \$\$.*?\$\$
          | @@\w++ | (?:\w++|[@$]\{{[^{{}}\n]*+\}}|@(?=\w)|(?!))++ | :: | := | -> | => | [<>!]= | <> | . | \Z
        )""",
        re.VERBOSE | re.DOTALL | re.IGNORECASE,
    )


def statements_in(text: str, dialect: str, source_map: SourceMap | None = None, start: int = 0) -> Iterator[list[Node]]:
    """Each as it is asked for. A semicolon closes every bracket, so that a broken statement spares the next."""
    levels: list[list[Node]] = [[]]

    def close(closer: Node | None) -> None:
        inside = tuple(levels.pop())
        levels[-1][-1] = levels[-1][-1]._replace(inside=inside, closer=closer)

    for match in _pattern(dialect).finditer(text, start):
        node = Node(match[2], *(source_map.to_source(*match.span(2)) if source_map else match.span(2)), match[1])
        if node.text in (";", ""):
            while len(levels) > 1:
                close(None)
            if levels[0]:
                yield levels[0]
            levels[0] = []
        elif len(levels) > 1 and node.text == _CLOSERS.get(levels[-2][-1].text, ">"):
            close(node)
        else:
            is_type = node.text == "<" and not node.lead and levels[-1] and levels[-1][-1].word in _GENERIC_TYPES
            levels[-1].append(node)
            if is_type or node.text in _CLOSERS:
                levels.append([])


def entries_of(nodes: Nodes) -> list[list[Node]]:
    """What commas part. None is empty."""
    entries: list[list[Node]] = [[]]
    for node in nodes:
        if node.text == ",":
            entries.append([])
        else:
            entries[-1].append(node)
    return [each for each in entries if each]


def listed(nodes: Nodes) -> list[list[Node]]:
    """The entries of a list in brackets. A lone value is a list of one."""
    is_list = len(nodes) == 1 or (len(nodes) == 2 and nodes[0].word == "ARRAY")
    return entries_of(nodes[-1].inside if is_list and nodes[-1].text in ("(", "[") else nodes)


def joined(entries: Iterable[Nodes], separator: str = ",") -> list[Node]:
    nodes: list[Node] = []
    for entry in filter(None, entries):
        nodes += [*([after(nodes[-1], separator)] if nodes else []), *led(entry)]
    return nodes


def led(nodes: Nodes, lead: str = " ") -> list[Node]:
    return [nodes[0]._replace(lead=lead), *nodes[1:]] if nodes else []


def before(node: Node, sql: str) -> Node:
    return Node(sql, node.start, node.start, is_generated=True)


def after(node: Node, sql: str) -> Node:
    return Node(sql, node.stop, node.stop, is_generated=True)


def placed(node: Node, place: Node) -> Node:
    """SQL from the settings, which stands at a token of the file."""
    inside = tuple(placed(each, place) for each in node.inside)
    return place.made(node.text)._replace(inside=inside, closer=node.closer and place.made(node.closer.text))


def tokens_of(nodes: Nodes) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from tokens_of(node.inside)
        if node.closer:
            yield node.closer


def text_of(nodes: Nodes) -> str:
    return "".join(each.text for each in tokens_of(nodes))


def write(nodes: Nodes, source: str, builder: SqlBuilder) -> None:
    """Text that stands in `source` as it is becomes one copy."""
    start = end = 0
    for node in tokens_of(nodes):
        is_copy = not node.is_generated and source[node.start : node.end] == node.text
        has_lead = is_copy and source.endswith(node.lead, 0, node.start)
        first = node.start - len(node.lead) if has_lead else node.start
        if not has_lead or first != end:
            builder.copy(start, end)
            builder.add("" if has_lead else node.lead, node.start, node.start)
            start = first
        end = node.end
        if not is_copy:
            builder.add(node.text, node.start, node.end, Origin.GENERATED)
            start = end
    builder.copy(start, end)
