"""One file of a dbt project, and what it says. Each property is parsed once, when it is first needed."""

import posixpath
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from headwater.base import paths
from headwater.dialects.detection import Clues
from headwater.model.problems import Problem
from headwater.sources.dbt import contents, dialects
from headwater.sources.dbt.layout import FileRole, ProjectLayout, read_variables_file, without_jinja_ending
from headwater.sources.dbt.reading import digest
from headwater.sources.source import Document
from headwater.templating.dbt.blocks import JinjaBlock, blocks_in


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

    @cached_property
    def uses(self) -> contents.Uses:
        return contents.uses_in(self.text)

    @cached_property
    def alias(self) -> str:
        return contents.alias_in(self.text)

    @cached_property
    def clues(self) -> Clues:
        return dialects.clues_in(self.text)

    @cached_property
    def named_adapters(self) -> frozenset[str]:
        return dialects.adapters_named_in(self.text)

    @cached_property
    def macros(self) -> list[JinjaBlock]:
        return list(blocks_in(self.text, "macro"))

    @cached_property
    def properties(self) -> contents.Properties:
        return contents.properties_in(self.text)

    @cached_property
    def docs(self) -> dict[str, str]:
        return contents.docs_in(self.text)

    @cached_property
    def catalog(self) -> dict[str, list[contents.CatalogColumn]] | None:
        return contents.catalog_in(self.text)

    @cached_property
    def dependencies(self) -> list[str]:
        return contents.dependencies_in(self.text)

    @cached_property
    def ceilings(self) -> list[tuple[str, tuple[int, ...]]]:
        return contents.ceilings_in(self.text)

    @cached_property
    def adapters(self) -> dict[str, str]:
        return contents.adapters_in(self.text)
