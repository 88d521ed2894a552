"""Loads a workspace once, from what a command or a program was given."""

import os
from collections.abc import Callable

from msgspec.structs import replace

from headwater.base import paths
from headwater.base.errors import InputError
from headwater.lineage.report import summary
from headwater.model.files import SourceFile
from headwater.model.settings import Settings
from headwater.sources.catalogs.snapshot import Schema, schema_text
from headwater.sources.logs.files import is_log
from headwater.sources.registry import PROJECT_SOURCES, source_of
from headwater.workspace.files.discovery import FileFinder
from headwater.workspace.files.inventory import Transform
from headwater.workspace.settings.file import SETTINGS_FILE, parse_settings
from headwater.workspace.settings.folder import folder_around
from headwater.workspace.workspace import Progress, Workspace

OnProgress = Callable[[Progress], object] | None

_SCHEMA_FILE = "<schema>"


def load_alone(workspace: Workspace, path: str, on_progress: OnProgress) -> list[str]:
    """Loads a folder or a file. Gives the files of the index."""
    _add_alone(workspace, path)
    return load_read(workspace, None, on_progress)


def load_around(workspace: Workspace, path: str, on_progress: OnProgress) -> list[str]:
    """Loads a folder, or a file with its surroundings. Gives the files of the index that `path` stands for."""
    return load_read(workspace, read_around(workspace, path, on_progress), on_progress)


def read_around(workspace: Workspace, path: str, on_progress: OnProgress) -> str | None:
    """The first half of `load_around`, which parses nothing. For a file, it gives the workspace's spelling of it."""
    file = paths.normal(path)
    if not os.path.isfile(file) or is_log(file):
        _add_alone(workspace, path)
        workspace.run(workspace.read_files(), on_progress)
        return None
    root = _root_of(paths.parent(file))
    for place in [root] if root else _files_beside(file):
        workspace.add_path(place)
    workspace.run(workspace.read_files(), on_progress)
    # A second spelling of one file would define all its relations twice.
    found = workspace.inventory.documents
    same = (each for each in sorted(found) if os.path.exists(each) and os.path.samefile(each, file))
    file = file if file in found else next(same, file)
    if file not in found or found[file].is_dormant:
        workspace.add_path(file)
        workspace.run(workspace.read_files())
    return file


def load_read(workspace: Workspace, file: str | None, on_progress: OnProgress) -> list[str]:
    """The second half of `load_around`."""
    index = workspace.load(on_progress)
    if file is None:
        return sorted(index.paths)
    if not index.file(file) and workspace.inventory.folders and source_of(file).holds_sql(file):
        # Its project leaves it out, as dbt does what is in `target/`. So it is read alone.
        for root in list(workspace.inventory.folders):
            workspace.inventory.remove_folder(root)
        workspace.add_path(file)
        workspace.load(on_progress)
    # What is wrong in included SQL is marked in the included file.
    loaded = index.file(file)
    return [file, *(each.path for each in loaded.included.files if index.file(each.path))] if loaded else []


def load_whole(workspace: Workspace, path: str, on_progress: OnProgress) -> list[str]:
    """As `load_around`, but a folder brings its surroundings too, since any file there may read what it defines."""
    folder = paths.normal(path)
    root = _root_of(folder) if os.path.isdir(folder) else None
    if root is None or root == folder:
        return load_around(workspace, path, on_progress)
    workspace.add_path(root)
    workspace.run(workspace.read_files())
    if not any(paths.below(folder, each) for each in workspace.inventory.documents):
        workspace.add_path(folder)  # It is ignored or excluded, and still the one that was asked for.
    return sorted(each for each in workspace.load(on_progress).paths if paths.below(folder, each))


def load_together(
    places: list[str], texts: dict[str, str], dialect: str | None, schema: Schema | None, transform: Transform | None
) -> tuple[Workspace, Settings]:
    """A complete, closed workspace. Texts that bring no settings share those of the first file."""
    with Workspace(dialect=dialect, transform=transform) as workspace:
        workspace.inventory.top = paths.common_folder(places) if len(places) > 1 else ""
        for place in places:
            workspace.add_path(place)
        workspace.run(workspace.read_files())
        settings = replace(workspace.settings_of(min(workspace.inventory.documents, default="")), exclude=[])
        if SETTINGS_FILE in texts:
            settings = parse_settings(texts.pop(SETTINGS_FILE))
        workspace.inventory.add_texts(texts, settings)
        workspace.load()
        if schema:
            # It comes last, as its names must fold as those of the files do, whose dialect may have to be detected.
            counts = summary(workspace.index).dialects
            text = schema_text(schema, workspace.dialect or max(counts, key=counts.__getitem__, default=None))
            workspace.inventory.add_texts({_SCHEMA_FILE: text}, replace(settings, exclude=[], rewrite=[], override=[]))
            workspace.load()
    return workspace, settings


def names_from(path: str) -> Callable[[SourceFile], str]:
    """Names files from a folder that the user gave, or from the folder of a file."""
    is_folder = os.path.isdir(path)
    folder = paths.normal(path) if is_folder else paths.parent(paths.normal(path))

    def name_of(file: SourceFile) -> str:
        if is_folder and (paths.below(folder, file.path) == file.relative_path or not paths.is_on_disk(file.path)):
            return file.relative_path
        return paths.encodable(os.path.relpath(file.path, folder).replace(os.sep, "/"))

    return name_of


def require_sql(path: str, *workspaces: Workspace) -> None:
    """Raises `InputError` if no SQL was read, so that a wrong path cannot pass for a clean one."""
    reason = ""
    for workspace in workspaces:
        documents = workspace.inventory.documents
        named = documents.get(paths.normal(path)) if os.path.isfile(path) else None
        for document in [named] if named else documents.values():
            if named or (document.source.holds_sql(document.path) and not document.is_dormant):
                if document.content.text or not document.content.warning:
                    return
                reason = reason or f" that could be read ({document.name}: {document.content.warning})"
    raise InputError(f'there are no SQL files in "{path}"{reason}')


def _add_alone(workspace: Workspace, path: str) -> None:
    if os.path.lexists(path) and is_log(path):
        raise InputError(f'"{path}" is not a SQL file: read a query log with `headwater lineage`')
    workspace.add_path(path)


def _root_of(inner: str) -> str | None:
    """The folder of the settings that hold in a folder, or else its project or repository. Never the home folder."""
    above = paths.ancestors(inner)[:-1]
    above = [folder for folder in above if not paths.holds_home(folder)]
    for marks in ([SETTINGS_FILE], [*(source.project_file for source in PROJECT_SOURCES), ".git"]):
        for folder in above:
            if any(os.path.exists(paths.join(folder, mark)) for mark in marks):
                return folder
    return None


def _files_beside(file: str) -> list[str]:
    """The inputs in a file's own folder. Nothing says that the folders below it belong together."""
    folder = folder_around(file)
    try:
        places = [paths.join(folder.root, name) for name in sorted(os.listdir(folder.root))]
    except OSError:
        return []
    finder = FileFinder(folder)
    found = (each for place in places if os.path.isfile(place) for each in finder.find(place))
    return [each.path for each in found if each and not each.warning]
