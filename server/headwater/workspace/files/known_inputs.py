"""Tells whether a file is one that Headwater reads, in any workspace and whatever ignores it."""

from headwater.base import paths
from headwater.sources.registry import PROJECT_SOURCES, SOURCES
from headwater.workspace.files.discovery import IGNORE_FILE
from headwater.workspace.settings.file import SETTINGS_FILE
from headwater.workspace.settings.folder import SQLFLUFF_FILE

SETTINGS_FILES = (SETTINGS_FILE, IGNORE_FILE, SQLFLUFF_FILE, *(source.ignore_file for source in PROJECT_SOURCES))


def is_known_input(file: str) -> bool:
    return any(
        paths.name_of(path).lower() in SETTINGS_FILES or any(source.recognises(path) for source in SOURCES)
        for path in {paths.normal(file), paths.real(file)}
    )
