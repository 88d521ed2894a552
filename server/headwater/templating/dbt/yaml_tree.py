"""Reads YAML into a tree that keeps positions.

It is built from the parser's events, without recursion and sharing each alias, so no text exhausts stack or memory.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from msgspec import Struct

from headwater.base.lines import Span
from headwater.base.work import Work, finish
from headwater.model.problems import Code, Problem, Severity

MAX_DEPTH = 100
SPARE_VISITS = 50_000
"""How many more entries may be read from a file than it has characters, counting each use of an alias."""
_EVENTS_IN_STEP = 200
_CONSTANTS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False, "null": None, "~": None}


class YamlError(Exception):
    def __init__(self, reason: str, offset: int = 0) -> None:
        self.problem = Problem(Code.UNREADABLE_FILE, Severity.WARNING, offset, offset, f"invalid YAML: {reason}")


class _Document:
    def __init__(self, text: str, visits: int) -> None:
        self.text = text
        self.visits_left = visits
        self.nothing = YamlNode("", self)
        self.lacks_anchor = False

    def spend(self, visits: int) -> None:
        self.visits_left -= visits
        if self.visits_left < 0:
            raise YamlError("its aliases expand to too many entries")


class YamlNode(Struct, eq=False):
    """A missing key gives an empty node, so a file with the wrong structure raises no error."""

    value: "str | list[YamlNode] | dict[str, YamlNode]"
    document: _Document
    start: int = 0
    end: int = 0
    is_quoted: bool = False
    keys: list["YamlNode"] = []
    """Those of a mapping, as they are written."""

    def __getitem__(self, key: str) -> "YamlNode":
        value = self.value
        if type(value) is dict and key in value and ((found := value[key]).value or found.is_quoted):
            return found
        return self.document.nothing

    def __bool__(self) -> bool:
        return bool(self.value) or self.is_quoted

    def __iter__(self) -> Iterator["YamlNode"]:
        """The entries of a list. A lone value counts as a list of one."""
        if not self.value and not self.is_quoted:
            return iter(())
        entries = self.value if isinstance(self.value, list) else [self]
        self.document.spend(len(entries))
        return iter(entries)

    def items(self) -> list[tuple[str, "YamlNode"]]:
        if not isinstance(self.value, dict):
            return []
        self.document.spend(len(self.value))
        return list(self.value.items())

    def walk(self) -> set["YamlNode"]:
        """This node and all those below it, each once however many aliases it has."""
        found, pending = {self}, [self]
        while pending:
            value = pending.pop().value
            if not isinstance(value, str):
                pending += (new := set(value.values() if isinstance(value, dict) else value) - found)
                found |= new
        return found

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    @property
    def written(self) -> Span | None:
        """Where its text stands in the file as it is, white space apart. None if it has escapes."""
        text = self.document.text
        is_block = text.startswith(("|", ">"), self.start) and "\n" in text[self.start : self.end]
        start = text.index("\n", self.start) if is_block else self.start
        return (start, self.end) if self.text and text[start : self.end].split() == self.text.split() else None

    def plain(self, depth: int = 0) -> Any:
        """As Python's own values. Dates stay text."""
        if depth > MAX_DEPTH:
            raise YamlError(f"it nests more than {MAX_DEPTH} deep", self.start)
        if isinstance(self.value, dict):
            return {key: node.plain(depth + 1) for key, node in self.items()}
        if isinstance(self.value, list):
            return [node.plain(depth + 1) for node in self]
        self.document.spend(len(self.value) // 100)
        return self.value if self.is_quoted else _scalar(self.value)


def _scalar(text: str) -> object:
    if text.lstrip("-").replace(".", "", 1).isdecimal() and len(text) < 18 and text.count("-") < 2:
        return float(text) if "." in text else int(text)
    return _CONSTANTS.get(text.lower(), text or None)


def read_yaml(text: str) -> tuple[YamlNode, tuple[Problem, ...]]:
    """The first document. After a mistake, as much of it as came before."""
    return finish(parse_yaml(text))


def parse_yaml(text: str, lead: str = "", spare: int = SPARE_VISITS) -> Work[tuple[YamlNode, tuple[Problem, ...]]]:
    """`lead` is parsed before the text. Positions count from its end, and no alias leads into it."""
    builder = _Builder(_Document(text, len(text) + spare), len(lead))
    if not (lead or text):
        return builder.root, ()
    import yaml

    events = yaml.parse(lead + text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    try:
        while builder.take(islice(events, _EVENTS_IN_STEP)):
            yield
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        reason = getattr(error, "problem", None) or getattr(error, "reason", "")
        return builder.root, (YamlError(reason, min(mark.index - len(lead), len(text)) if mark else 0).problem,)
    except YamlError as error:
        return builder.root, (error.problem,)
    return builder.root, ()


class _Builder:
    def __init__(self, document: _Document, origin: int) -> None:
        self._document = document
        self._origin = origin
        self._documents: list[YamlNode] = []
        self._open: list[YamlNode] = [YamlNode(self._documents, document)]
        self._key: YamlNode | None = None
        """The one in the innermost mapping that waits for its value."""
        self._outer_keys: list[YamlNode | None] = []
        self._anchors: dict[str, YamlNode] = {}

    @property
    def root(self) -> YamlNode:
        return self._documents[0] if self._documents else self._document.nothing

    def take(self, events: Iterable[Any]) -> bool:
        """Returns whether there may be more."""
        kind, origin = "StreamEndEvent", self._origin
        for event in events:
            kind = type(event).__name__
            if kind == "ScalarEvent":
                quotes = event.style in ('"', "'")
                start, end = event.start_mark.index - origin + quotes, event.end_mark.index - origin - quotes
                if event.anchor:
                    start = max(start, end - len(event.value))
                self._add(YamlNode(event.value, self._document, start, end, bool(event.style)), event.anchor)
            elif kind in ("MappingStartEvent", "SequenceStartEvent"):
                self._enter({} if kind == "MappingStartEvent" else [], event)
            elif kind in ("MappingEndEvent", "SequenceEndEvent"):
                self._key = self._outer_keys.pop()
                self._merge(self._open.pop().value)
            elif kind == "AliasEvent":
                self._document.lacks_anchor |= event.anchor not in self._anchors
                self._add(self._anchors.get(event.anchor) or YamlNode("", self._document), None)
        return kind != "StreamEndEvent"

    def _enter(self, collection: list[YamlNode] | dict[str, YamlNode], event: Any) -> None:
        start = event.start_mark.index - self._origin
        if len(self._open) > MAX_DEPTH:
            raise YamlError(f"it nests more than {MAX_DEPTH} deep", start)
        self._add(node := YamlNode(collection, self._document, start, start), event.anchor)
        self._open.append(node)
        self._outer_keys.append(self._key)
        self._key = None

    def _add(self, node: YamlNode, anchor: str | None) -> None:
        if anchor and node.start >= 0:
            self._anchors[anchor] = node
        parent, key = self._open[-1], self._key
        if isinstance(parent.value, list):
            parent.value.append(node)
        elif key is None:
            self._key = node
        elif isinstance(parent.value, dict):
            parent.value[key.text] = node
            parent.keys.append(key)
            self._key = None

    def _merge(self, collection: object) -> None:
        if isinstance(collection, dict) and "<<" in collection:
            for base in collection.pop("<<"):
                for key, node in base.items():
                    collection.setdefault(key, node)
