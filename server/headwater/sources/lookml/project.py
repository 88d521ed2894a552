"""The views and explores of all files, with their `extends` and refinements applied."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from headwater.index.layout import shared_depth
from headwater.sources.lookml.fields import FIELD_KEYS, FIELD_KINDS, Column, columns_of
from headwater.sources.lookml.includes import IMPORTED, Includes
from headwater.sources.lookml.statements import EXTENDED
from headwater.sources.lookml.tree import Node, Text

_NAME = re.compile(r"\+?\w+")
_NAMED = (*FIELD_KINDS, "join")
_TABLES = ("sql_table_name", "derived_table")
_MAX_EXTENDS = 50


class Declarations(Struct, frozen=True):
    """The views, explores and constants of one file."""

    path: str
    nodes: tuple[Node, ...]
    includes: tuple[str, ...]


@dataclass(eq=False)
class Entity:
    """A view or an explore."""

    blocks: list[Node]
    """Its declaration, if a file has that, and then its refinements."""
    merged: Node
    parents: list[Entity]
    children: list[Entity]
    is_whole: bool = True
    """False if it extends or refines what no file declares."""
    generation: int = 0
    """The length of its longest line of parents."""

    @property
    def name(self) -> str:
        return self.blocks[0].text.removeprefix("+")

    @property
    def path(self) -> str:
        return self.blocks[0].value.path

    @cached_property
    def columns(self) -> dict[str, Column]:
        fields = (each for each in self.merged.all(*FIELD_KINDS) if _NAME.fullmatch(each.text))
        return {name: column for field in fields for name, column in columns_of(field, self.is_whole)}

    @property
    def table(self) -> Node:
        """Whichever of `sql_table_name` and `derived_table` comes last."""
        return self.merged[next((each.key for each in reversed(self.merged.children) if each.key in _TABLES), "\0")]


class Project:
    def __init__(self, files: Mapping[str, Declarations]) -> None:
        nodes = [node for file in files.values() for node in file.nodes if _NAME.fullmatch(node.text)]
        self._includes = Includes({file.path: file.includes for file in files.values()})
        self._named: defaultdict[tuple[str, str], list[Entity]] = defaultdict(list)
        self.in_file: defaultdict[str, list[Entity]] = defaultdict(list)
        refinements = [each for each in nodes if each.text.startswith("+")]
        # A file sees more than those that it includes, and so its refinements come after theirs.
        refinements.sort(key=lambda each: len(self._includes.seen_from(each.value.path)))
        for node in (*(each for each in nodes if not each.text.startswith("+")), *refinements):
            self._add(node)
        self._absent: dict[str, Entity] = {}
        self._merged: set[Entity] = set()
        entities = [each for own in self._named.values() for each in own]
        for entity in entities:
            self._merge(entity, 0)
        self.aliases: defaultdict[str, list[Entity | None]] = defaultdict(list)
        """The views that explores know by each name. None is one whose own name is not known."""
        self.unnested: set[Entity | None] = set()
        """The views that a join's own SQL supplies with rows."""
        for explore in (each for each in entities if each.merged.key == "explore"):
            joined = self.joined(explore)
            for alias, view in joined.items():
                self.aliases[alias] += [view] if view not in self.aliases[alias] else []
            self.unnested.update(joined[each.text] for each in explore.merged.all("join") if each["sql"])

    def find(self, kind: str, name: str, path: str) -> list[Entity]:
        """Nearest first."""
        return nearest(self._named.get((kind, name), ()), path)

    def included(self, kind: str, name: str, path: str) -> list[Entity]:
        """Those that a file includes. A model may include any other for it, unless the name may be an imported one."""
        found, seen = self.find(kind, name, path), self._includes.seen_from(path)
        own = [each for each in found if any(block.value.path in seen for block in each.blocks)]
        return own if own or IMPORTED in seen else found

    def joined(self, explore: Entity) -> dict[str, Entity | None]:
        """The views of an explore by their aliases, its own first."""
        node = explore.merged
        own = node["view_name"].text or explore.name
        names = {own: node["from"].text or own}
        names |= {each.text: each["from"].text or each.text for each in node.all("join")}
        views: dict[str, Entity | None] = {alias: self._view(name, explore.path) for alias, name in names.items()}
        return views if explore.is_whole or node["from"] or node["view_name"] else views | {own: None}

    def _view(self, name: str, path: str) -> Entity:
        """One that no file declares has nothing but its name."""
        node = Node("view", Text(name))
        found = self.included("view", name, path)
        return found[0] if found else self._absent.setdefault(name, Entity([node], node, [], [], is_whole=False))

    def _add(self, node: Node) -> None:
        name, path = node.text.removeprefix("+"), node.value.path
        if node.text != name and (found := self.included(node.key, name, path)):
            entity = found[0]
            entity.blocks.append(node)
        else:
            entity = Entity([node], node, [], [], is_whole=node.text == name)
            self._named[node.key, name].append(entity)
        self.in_file[path] += [entity] if entity not in self.in_file[path] else []

    def _merge(self, entity: Entity, depth: int) -> None:
        if entity in self._merged:
            return
        self._merged.add(entity)
        kind = entity.merged.key
        for name in (each.value for block in entity.blocks for each in block["extends"].children):
            found = [each for each in self.included(kind, name.text, name.path) if each is not entity]
            if found and depth < _MAX_EXTENDS:
                self._merge(found[0], depth + 1)
                if found[0].generation < _MAX_EXTENDS:
                    entity.generation = max(entity.generation, found[0].generation + 1)
                    entity.parents.append(found[0])
                    found[0].children.append(entity)
            entity.is_whole &= bool(found) and found[0] in entity.parents and found[0].is_whole
        merged = Node()
        for layer in (*(each.merged for each in entity.parents), *entity.blocks):
            merged = _overridden(merged, layer)
        entity.merged = merged


def declarations(root: Node, path: str) -> Declarations:
    nodes = tuple(map(_pruned, root.all("view", "explore", "constant")))
    return Declarations(path, nodes, tuple(each.text for each in root.all("include")))


def nearest(entities: Iterable[Entity], path: str) -> list[Entity]:
    def distance(entity: Entity) -> tuple[bool, int]:
        return entity.path != path, -shared_depth(entity.path, path)

    return sorted(entities, key=distance)


def _pruned(node: Node) -> Node:
    """Without the labels, descriptions and links of its fields, which are most of a file."""

    def kept(field: Node) -> Sequence[Node]:
        return [each for each in field.children if each.key in FIELD_KEYS]

    children = (
        replace(each, children=tuple(kept(each))) if each.key in FIELD_KINDS else each for each in node.children
    )
    return replace(node, children=tuple(children))


def _overridden(earlier: Node, later: Node) -> Node:
    """Fields, joins and derived tables are merged parameter by parameter. Any other parameter is replaced."""

    def identity(node: Node) -> tuple[str, str]:
        return ("field" if node.key in FIELD_KINDS else node.key), node.text if node.key in _NAMED else ""

    entries: dict[tuple[str, str], list[Node]] = {}
    for node in earlier.children:
        entries.setdefault(identity(node), []).append(node)
    replaced: set[tuple[str, str]] = set()
    for node in later.children:
        key = identity(node)
        old = entries.pop(key, []) if node.key in _TABLES else entries.get(key, [])
        if old and node.key in (*_NAMED, "derived_table"):
            entries[key] = [_overridden(old[-1], node)]
        elif old and f"${{{EXTENDED}}}" in node.text:
            entries[key] = [replace(node, value=replace(node.value, extended=old[-1].value))]
        else:
            entries[key] = [*old, node] if key in replaced or node.key == "filters" else [node]
        replaced.add(key)
    value = earlier.value if later.key in FIELD_KINDS and not later.children else later.value
    return Node(later.key, value, tuple(each for own in entries.values() for each in own))
