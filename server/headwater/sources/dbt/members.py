"""One file of a dbt project, and what it says. Each property is parsed once, when it is first needed."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from headwater.base import paths
from headwater.model.problems import Problem
from headwater.sources.dbt import contents, dialects
from headwater.sources.dbt.layout import FileRole, ProjectLayout, read_variables_file, without_jinja_ending
from headwater.sources.dbt.reading import digest
from headwater.sources.source import Document
from headwater.templating.dbt.blocks import blocks_in

_T = TypeVar("_T")


def _from_text(parse: Callable[[str], _T]) -> cached_property[_T]:
    return cached_property(lambda member: parse(member.text))


@dataclass(frozen=True, eq=False)
class Member:
    document: Document
    layout: ProjectLayout
    role: FileRole

    @property
    def path(self) -> str:
        return self.document.path

    @cached_property
    def text(self) -> str:
        """An editor's buffer holds the whole file, where the disk gave only the part that is wanted."""
        return digest(paths.name_of(self.path), self.document.content.text)

    @cached_property
    def name(self) -> str:
        block = next(blocks_in(self.text, "snapshot"), None) if self.role is FileRole.SNAPSHOT else None
        return block.name if block else posixpath.splitext(without_jinja_ending(paths.name_of(self.path)))[0]

    @cached_property
    def variables(self) -> tuple[dict[str, Any], tuple[Problem, ...]]:
        return read_variables_file(self.text, self.layout.file.name)

    uses = _from_text(contents.uses_in)
    settings = _from_text(contents.settings_in)
    clues = _from_text(dialects.clues_in)
    macros = _from_text(lambda text: list(blocks_in(text, "macro")))
    properties = _from_text(contents.properties_in)
    docs = _from_text(contents.docs_in)
    catalog = _from_text(contents.catalog_in)
    dependencies = _from_text(contents.dependencies_in)
    may_bring_models = _from_text(contents.may_bring_models)
    ceilings = _from_text(contents.ceilings_in)
    adapters = _from_text(contents.adapters_in)
