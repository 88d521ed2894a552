"""dbt as a source."""

import os
from collections.abc import Callable, Mapping

from headwater.base import paths
from headwater.sources.dbt.layout import (
    JINJA_ENDINGS,
    PROFILES_FILE,
    PROJECT_FILE,
    FileRole,
    ProjectLayout,
    read_project_file,
    without_jinja_ending,
)
from headwater.sources.dbt.planner import DbtPlanner
from headwater.sources.dbt.reading import read_input
from headwater.sources.memo import Memo
from headwater.sources.projects import Emit, Layout, ProjectSource
from headwater.sources.reading import Content, Unread, read_optional
from headwater.sources.source import Document


class Dbt(ProjectSource):
    project_file = PROJECT_FILE
    ignore_file = ".dbtignore"
    # Models end in `.sql`, and are read from disk as plain SQL is.
    endings = (*JINJA_ENDINGS, ".csv", ".js", ".json", ".md", ".py", ".tsv", ".yaml", ".yml")

    def claims(self, path: str) -> bool:
        """Only profiles count outside a project."""
        return paths.name_of(path) == PROFILES_FILE

    def holds_sql(self, path: str) -> bool:
        return without_jinja_ending(path).lower().endswith(".sql")

    def holds_secrets(self, path: str) -> bool:
        return paths.name_of(path) == PROFILES_FILE

    def recognises(self, path: str) -> bool:
        if self.holds_sql(path) or paths.name_of(path).lower() in (PROJECT_FILE, PROFILES_FILE):
            return True
        files = (paths.join(folder, PROJECT_FILE) for folder in paths.ancestors(paths.parent(path)))
        projects = (
            ProjectLayout(paths.parent(file), read_project_file(read_optional(file)))
            for file in filter(os.path.isfile, files)
        )
        return any(project.role_of(path) not in (None, FileRole.UNUSED) for project in projects)

    def read(self, path: str, encoding: str | None) -> Content | Unread:
        return read_input(path, encoding)

    def layout(self, root: str, project_text: str, outer: Layout | None, memo: Memo) -> ProjectLayout | None:
        file = read_project_file(project_text, memo)
        return outer.nested(root, file) if isinstance(outer, ProjectLayout) else ProjectLayout(root, file)

    def places_in(self, project_text: str) -> object:
        file = read_project_file(project_text)
        return file.folders, file.target, file.installed, file.allows_jinja_endings

    def planner(
        self, documents: Mapping[str, Document], emit: Emit, flag: Callable[[], str | None], memo: Memo
    ) -> DbtPlanner:
        return DbtPlanner(documents, emit, flag, memo)
