"""The workspace that one client has opened, and its link to the disk. It needs no pygls, so it can start first."""

import asyncio
import os
from collections.abc import Callable, Iterable
from contextlib import suppress

from headwater.base import paths
from headwater.base.errors import InputError
from headwater.lsp.uris import path_of, uri_of
from headwater.workers.lanes import Lanes
from headwater.workspace.files.watcher import Watcher
from headwater.workspace.settings.file import encoding_named
from headwater.workspace.workspace import Workspace


class Session:
    def __init__(self, loop: asyncio.AbstractEventLoop, lanes: Lanes) -> None:
        self.workspace = Workspace(lanes=lanes)
        self.watch_failure = ""
        """Why some changes on disk go unnoticed."""
        self.hints_at_unused_columns = True
        self.wants_lenses = True
        self.on_change: Callable[[], object] | None = None
        self._loop = loop
        self._option_error = ""
        self._watcher = Watcher(
            lambda changed: self._post(lambda: self.look_again(changed)),
            lambda reason: self._post(lambda: self._note_watch_failure(reason)),
        )

    @property
    def settings_errors(self) -> list[str]:
        return [error for error in (self._option_error, *self.workspace.inventory.settings_errors) if error]

    def initialize(self, params: object) -> None:
        """Takes the parameters of `initialize` as plain JSON. Taking them again changes nothing."""
        if not isinstance(params, dict):
            return
        self.configure(params.get("initializationOptions") or {})
        for uri in _folder_uris(params):
            self.add_folder(uri)

    def configure(self, options: object) -> None:
        """Takes `{"dialect": …, "encoding": …, "unusedColumns": …, "codeLens": …}`, bare or under `headwater`."""
        section = options.get("headwater", options) if isinstance(options, dict) else None
        if not isinstance(section, dict):
            return
        self.hints_at_unused_columns = section.get("unusedColumns") is not False
        self.wants_lenses = section.get("codeLens") is not False
        name, self._option_error = str(section.get("dialect") or ""), ""
        try:
            self.workspace.dialect = None if name == "auto" else name
        except InputError as error:
            self.workspace.dialect, self._option_error = None, f"in the editor's settings: {error}"
        try:
            encoding = encoding_named(str(section["encoding"])) if section.get("encoding") else None
        except InputError as error:
            encoding, self._option_error = None, f"in the editor's settings: {error}"
        self.workspace.inventory.set_editor_encoding(encoding)
        self.changed()

    def add_folder(self, uri: str) -> None:
        root = path_of(uri)
        if paths.is_on_disk(root) and root not in self.workspace.inventory.folders and os.path.isdir(root):
            self._watcher.watch(root)
            self.workspace.inventory.add_folder(root)
            self.changed()

    def remove_folder(self, uri: str) -> None:
        self._watcher.unwatch(root := path_of(uri))
        self.workspace.inventory.remove_folder(root)
        self.changed()

    def look_again(self, changed: Iterable[str]) -> None:
        self.workspace.inventory.look_again(changed)
        self.changed()

    def changed(self) -> None:
        """To be called after any change of the workspace's inputs."""
        self.workspace.alarm.ring()
        if self.on_change:
            self.on_change()

    def close(self) -> None:
        self._watcher.close()
        self.workspace.close()

    def _note_watch_failure(self, reason: str) -> None:
        self.watch_failure = self.watch_failure or reason
        self.changed()

    def _post(self, action: Callable[[], None]) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(action)


def _folder_uris(params: dict[str, object]) -> list[str]:
    folders, root_uri, root_path = (params.get(key) for key in ("workspaceFolders", "rootUri", "rootPath"))
    if isinstance(folders, list) and folders:
        uris = [folder.get("uri") for folder in folders if isinstance(folder, dict)]
    else:
        uris = [root_uri or (uri_of(paths.normal(root_path)) if isinstance(root_path, str) and root_path else None)]
    return [uri for uri in uris if isinstance(uri, str)]
