"""A live workspace: it follows the disk and a client's buffers, and runs work on an event loop."""

import asyncio
import logging
import os
from collections.abc import Callable, Coroutine, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from headwater.base import paths
from headwater.base.errors import InputError
from headwater.base.lines import Lines
from headwater.base.work import Work
from headwater.index.index import Index
from headwater.sources.hosts import HostSource
from headwater.workers.lanes import Lanes
from headwater.workers.scheduler import Scheduler
from headwater.workspace.files.search import FileSearch
from headwater.workspace.files.watcher import Watcher
from headwater.workspace.settings.file import encoding_named
from headwater.workspace.workspace import Workspace

_T = TypeVar("_T")
_log = logging.getLogger(__name__)


class WorkspaceChangedError(Exception):
    """An input changed while a question was being answered."""


class Session:
    def __init__(self, loop: asyncio.AbstractEventLoop, lanes: Lanes) -> None:
        self.workspace = Workspace(lanes=lanes)
        self.workspace.index.expects_edits = True
        self.versions: dict[str, int] = {}
        """For each open document, by its path."""
        self.watch_failure = ""
        """Why some changes on disk go unnoticed."""
        self.hints_at_unused_columns = True
        self.wants_lenses = True
        self.on_change: Callable[[], object] | None = None
        self.run = Scheduler(loop, self.workspace.alarm).run
        """What work returns is current until the next `await`."""
        self._loop = loop
        self._tasks: set[asyncio.Task[None]] = set()
        self._option_error = ""
        self._search: tuple[object, FileSearch] | None = None
        self._watcher = Watcher(
            lambda changed: self._post(lambda: self.rescan(changed)),
            lambda reason: self._post(lambda: self._note_watch_failure(reason)),
        )

    @property
    def settings_errors(self) -> list[str]:
        return [error for error in (self._option_error, *self.workspace.inventory.settings_errors) if error]

    def is_dormant(self, path: str) -> bool:
        """Whether a file is in another language, and holds no SQL."""
        document = self.workspace.inventory.documents.get(path)
        return document is not None and document.is_dormant and isinstance(document.source, HostSource)

    # Changes

    def configure(self, dialect: str | None, encoding: str | None) -> None:
        """A name that is not known is left unset, and shows in `settings_errors`."""
        self._option_error = ""
        try:
            self.workspace.dialect = dialect
        except InputError as error:
            self.workspace.dialect, self._option_error = None, f"in the editor's settings: {error}"
        try:
            encoding = encoding and encoding_named(encoding)
        except InputError as error:
            encoding, self._option_error = None, f"in the editor's settings: {error}"
        self.workspace.inventory.set_editor_encoding(encoding)
        self._changed()

    def add_folder(self, root: str) -> None:
        if paths.is_on_disk(root) and root not in self.workspace.inventory.folders and os.path.isdir(root):
            self._watcher.watch(root)
            self.workspace.inventory.add_folder(root)
            self._changed()

    def remove_folder(self, root: str) -> None:
        self._watcher.unwatch(root)
        self.workspace.inventory.remove_folder(root)
        self._changed()

    def set_buffer(self, path: str, text: str, version: int) -> bool:
        """Returns whether that makes any work. Typing in a program with no SQL makes none."""
        was_idle = self.is_dormant(path)
        self.versions[path] = version
        self.workspace.inventory.set_buffer(path, text)
        if was_idle and self.is_dormant(path):
            return False
        self._changed()
        return True

    def close_buffer(self, path: str) -> None:
        self.versions.pop(path, None)
        self.workspace.inventory.set_buffer(path, None)
        self.rescan([path])

    def rescan(self, changed: Iterable[str]) -> None:
        self.workspace.inventory.rescan(changed)
        self._changed()

    async def check_disk(self) -> None:
        """For a question that must not rely on the watcher, which may be late."""
        if await self.run(self.workspace.inventory.check_disk()):
            self._changed()

    # Work

    async def index(self, *, is_background: bool = False) -> Index:
        """Once every file is bound."""
        return await self.run(self.workspace.complete(), is_background=is_background)

    async def prepare(self, path: str, *, everything: bool = False) -> bool:
        """Binds a file and what it reads, or else all files. Returns whether there is such a file."""
        if self.is_dormant(path):
            return False
        index = await self.run(self.workspace.complete() if everything else self.workspace.prepare([path]))
        return index.file(path) is not None

    async def run_unchanged(self, work: Work[_T]) -> _T:
        """Runs work that reads the live index. After an edit its answer would be wrong, so that raises an error."""
        revision = self.workspace.revision

        def guarded() -> Work[_T]:
            while self.workspace.revision == revision:
                try:
                    yield next(work)
                except StopIteration as end:
                    result: _T = end.value
                    return result
            raise WorkspaceChangedError("the workspace changed")

        return await self.run(guarded())

    async def ask(self, question: Callable[[], Work[_T]]) -> _T:
        """Answers about the files as they are on disk now, all bound. It starts again if one changes meanwhile."""
        await self.check_disk()
        while True:
            await self.index()
            with suppress(WorkspaceChangedError):
                return await self.run_unchanged(question())

    def own_file_search(self) -> Work[FileSearch]:
        """It stays inside the folders. Listing their files is slow, so the list is kept until something changes."""
        if self._search is None or self._search[0] != self.workspace.revision:
            self._search = self.workspace.revision, self.workspace.file_search()
        return self._search[1].within_folders()

    def lines(self, path: str) -> Lines:
        file = self.workspace.index.file(path)
        return file.lines if file else Lines("")

    def spawn(self, coroutine: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        def end(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            if not task.cancelled():
                with logging_faults():
                    task.result()

        task = self._loop.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(end)
        return task

    def stop_working(self) -> None:
        self.on_change = None
        for task in self._tasks:
            task.cancel()

    def close(self) -> None:
        self._watcher.close()
        self.workspace.close()

    def _changed(self) -> None:
        self._search = None
        self.workspace.alarm.ring()
        if self.on_change:
            self.on_change()

    def _note_watch_failure(self, reason: str) -> None:
        self.watch_failure = self.watch_failure or reason
        self._changed()

    def _post(self, action: Callable[[], None]) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(action)


@contextmanager
def logging_faults() -> Iterator[None]:
    try:
        yield
    except Exception:
        _log.exception("A fault in Headwater")
