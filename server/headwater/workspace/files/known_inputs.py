"""Tells whether a file is one that Headwater reads, in any workspace and whatever ignores it."""

import os
from contextlib import suppress

from headwater.base import paths
from headwater.base.errors import InputError
from headwater.sources.catalogs import exports
from headwater.sources.dbt import layout
from headwater.sources.logs import executions
from headwater.sources.logs.files import holds_saved_log
from headwater.sources.reading import read_optional
from headwater.sources.tabular.opening import open_table
from headwater.sources.tabular.table import ExpectedColumns
from headwater.workspace.files.discovery import IGNORE_FILE, is_input
from headwater.workspace.settings.file import SETTINGS_FILE
from headwater.workspace.settings.folder import SQLFLUFF_FILE

SETTINGS_FILES = (SETTINGS_FILE, IGNORE_FILE, SQLFLUFF_FILE, layout.IGNORE_FILE)
_DBT_FILES = (layout.PROJECT_FILE, layout.PROFILES_FILE)
_PACKED_ENDINGS = (".parquet", ".gz", ".xls", ".xlsx")


def is_known_input(file: str) -> bool:
    """By its name, its place in a dbt project, or what it holds."""
    spellings = {paths.normal(file), paths.normal(os.path.realpath(file))}
    return (
        any(_is_named_as_input(path) or _has_dbt_role(path) for path in spellings)
        or holds_saved_log(file)
        or _has_header(file, executions.EXPECTED)
        or _has_header(file, exports.EXPECTED)
    )


def _is_named_as_input(path: str) -> bool:
    name = paths.name_of(path).lower()
    is_sql = is_input(layout.without_jinja_ending(name))
    return is_sql or name in (*SETTINGS_FILES, *_DBT_FILES) or name.endswith(_PACKED_ENDINGS)


def _has_dbt_role(path: str) -> bool:
    for folder in paths.ancestors(paths.parent(path)):
        if os.path.isfile(project := paths.join(folder, layout.PROJECT_FILE)):
            site = layout.ProjectHome(folder, layout.read_project_file(read_optional(project)))
            if site.role_of(path) not in (None, layout.FileRole.UNUSED):
                return True
    return False


def _has_header(file: str, expected: ExpectedColumns) -> bool:
    with suppress(InputError), open_table(file, expected) as table:
        return expected.score(table.columns) > 0
    return False
