"""One file of a dbt project, and what it says. Each property is parsed once, when it is first needed."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from headwater.base import paths
from headwater.base.work import Work
from headwater.model.problems import Problem
from headwater.model.statements import Chunk
from headwater.sources.dbt import contents, dialects
from headwater.sources.dbt.configs import Config, has_hooks
from headwater.sources.dbt.layout import (
    NODES,
    TEMPLATES,
    FileRole,
    ProjectLayout,
    read_variables_file,
    without_jinja_ending,
)
from headwater.sources.dbt.parts import cuts_in
from headwater.sources.dbt.properties import NODE_SECTIONS, Entry, Properties, properties_in, properties_in_part
from headwater.sources.dbt.reading import digest
from headwater.sources.memo import Memo
from headwater.sources.source import Document
from headwater.templating.dbt.blocks import blocks_in

_T = TypeVar("_T")
_NOTHING = Properties()
_ITEMS_IN_STEP = 20
READ_AHEAD: dict[FileRole, tuple[str, ...]] = {
    **dict.fromkeys(TEMPLATES, ("outline",)),
    FileRole.PROPERTIES: ("properties", "entries"),
    FileRole.MACROS: ("macros",),
    FileRole.DOCS: ("docs",),
}
"""The properties of a member that are too slow to work out for a whole project at once."""
_RANKS = {f"{section}:\n": rank for rank, section in enumerate(NODE_SECTIONS)}


class Definition(NamedTuple):
    chunk: Chunk
    given: object
    answers: list[tuple[Callable[..., object], tuple[object, ...], object]]
    """Each question that was put to the project, with its arguments and its answer."""


class Part(Struct, eq=False):
    """An entry of a YAML file, or more where that cannot be read alone. It outlasts edits of the others."""

    text: str
    lead: str
    properties: Properties
    """Their positions count from its start."""
    definition: "Definition | None" = None
    """Its statements, as they were last made."""


class PlacedEntry(NamedTuple):
    entry: Entry
    path: str
    origin: int
    """Where its part starts, if it has hooks. Otherwise 0, so that it stays equal when it moves."""


def _from_text(parse: Callable[[str], _T]) -> cached_property[_T]:
    return cached_property(lambda member: member.memo.call(parse, member.text))


class Member:
    def __init__(
        self, document: Document, layout: ProjectLayout, role: FileRole, memo: Memo, previous: "Member | None" = None
    ) -> None:
        self.document, self.layout, self.role, self.memo = document, layout, role, memo
        self.path = document.path
        # An editor's buffer holds the whole file, where the disk gave only the part that is wanted.
        self.text = digest(paths.name_of(self.path), document.content.text)
        block = next(blocks_in(self.text, "snapshot"), None) if role is FileRole.SNAPSHOT else None
        stem = posixpath.splitext(without_jinja_ending(paths.name_of(self.path)))[0]
        self.name = block.name if block else paths.encodable(stem)
        self.parts: list[tuple[int, Part]] = []
        """Those of a YAML file that say something, each after its start, once it has been `read`."""
        self._known: dict[tuple[str, str], Part | None] = previous._known if previous else {}

    @cached_property
    def config(self) -> Config:
        """What `dbt_project.yml` sets for it."""
        return self.layout.config_of(self.path, self.role, self.name)

    @cached_property
    def variables(self) -> tuple[dict[str, Any], tuple[Problem, ...]]:
        return self.memo.call(read_variables_file, self.text, self.layout.file.name)

    outline = _from_text(contents.outline_of)
    clues = _from_text(dialects.clues_in)
    macros = _from_text(contents.macros_in)
    docs = _from_text(contents.docs_in)
    catalog = cached_property(lambda member: contents.catalog_in(member.text))
    dependencies = _from_text(contents.dependencies_in)
    may_bring_models = _from_text(contents.may_bring_models)
    ceilings = _from_text(contents.ceilings_in)
    adapters = _from_text(contents.adapters_in)

    @cached_property
    def ranked_parts(self) -> list[tuple[int, Part]]:
        """Where a model and a seed have one name, the seed's entry counts, wherever it stands."""
        return sorted(self.parts, key=lambda each: _RANKS.get(each[1].lead, 0))

    @cached_property
    def properties(self) -> Properties:
        """Those of all its parts. Only the problems have their positions in the file."""
        parts = [part.properties for _, part in self.ranked_parts]
        problems = [
            replace(each, start=start + each.start, end=start + each.end)
            for start, part in self.parts[-1:]
            for each in part.properties.problems
        ]
        fields = (tuple(chain.from_iterable(map(attrgetter(name), parts))) for name in Properties.__struct_fields__)
        return replace(Properties(*fields), problems=tuple(problems))

    @cached_property
    def entries(self) -> list[tuple[str | tuple[str, str], PlacedEntry]]:
        """Each after the name of its node, or its model and version."""

        def placed(entry: Entry, start: int) -> PlacedEntry:
            return PlacedEntry(entry, self.path, start if entry.config and has_hooks(entry.config) else 0)

        parts = [(start, part.properties) for start, part in self.ranked_parts]
        return [
            *((each.name.text, placed(each, start)) for start, own in parts for each in own.nodes),
            *(((each.model, each.number), placed(each.entry, start)) for start, own in parts for each in own.versions),
        ]

    def read(self) -> Work[None]:
        """Finds the `parts`, and works out now what would hold up the making of its project."""
        if self.role is FileRole.PROPERTIES:
            parts = yield from self._read_parts()
            if parts is None:
                parts = [(0, Part(self.text, "", (yield from self.memo.run(properties_in, self.text))))]
            self.parts = parts
        for name in READ_AHEAD[self.role]:
            getattr(self, name)

    def _read_parts(self) -> Work[list[tuple[int, Part]] | None]:
        """None if the file must be read whole."""
        if (cuts := cuts_in(self.text)) is None:
            return None
        parts: list[tuple[int, Part | None]] = []
        known, is_going = dict[tuple[str, str], Part | None](), True
        for number, (start, end, lead) in enumerate(cuts):
            key = self.text[start:end], lead
            # Those after a mistake say nothing, but are kept for when it is mended.
            if key in self._known:
                known[key] = self._known[key]
            elif is_going and key not in known:
                known[key] = yield from self._part(*key)
            if is_going:
                part = known[key]
                is_going = part is not None and not part.properties.problems
                parts.append((start, part))
            if not number % _ITEMS_IN_STEP:
                yield
        self._known = known
        start, last = parts.pop()
        if last and last.properties.problems:
            # What follows may change the mistake, or show that it was a wrong cut.
            rest = yield from self._part(self.text[start:], last.lead)
            last = rest if rest and rest.properties.problems else None
        if last is None:
            return None
        return [(start, part) for start, part in (*parts, (start, last)) if part and part.properties != _NOTHING]

    def _part(self, text: str, lead: str) -> Work[Part | None]:
        properties = yield from self.memo.run(properties_in_part, text, lead)
        return None if properties is None else Part(text, lead, properties)


class MembersByRole(defaultdict[FileRole, list[Member]]):
    """Those of one project, in the order of their paths."""

    def __init__(self) -> None:
        super().__init__(list)
        self.all: list[Member] = []
        self.nodes: list[Member] = []

    def add(self, member: Member) -> None:
        self[member.role].append(member)
        self.all.append(member)
        if member.role in NODES:
            self.nodes.append(member)


def in_steps(items: Sequence[_T]) -> Iterator[Sequence[_T]]:
    """As many at a time as may each be looked at between two pauses."""
    return (items[start : start + _ITEMS_IN_STEP] for start in range(0, len(items), _ITEMS_IN_STEP))
