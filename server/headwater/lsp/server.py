"""The language server: what handlers work with, and the loop that feeds them."""

import asyncio
import logging
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, NamedTuple, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from headwater.base.lines import PositionEncoding
from headwater.base.version import __version__
from headwater.base.work import Work
from headwater.index.index import Index
from headwater.lsp.abilities import Abilities
from headwater.lsp.documents import Documents
from headwater.lsp.indexing import Indexing
from headwater.lsp.protocol import Protocol
from headwater.lsp.registry import all_features
from headwater.lsp.session import Session
from headwater.lsp.translation import Translator
from headwater.lsp.uris import path_of
from headwater.workers.scheduler import Scheduler

APPLY_EDIT = "headwater.applyEdit"
"""Stands for a code action, for clients that take only commands."""

_T = TypeVar("_T")
_log = logging.getLogger(__name__)


class FilePosition(NamedTuple):
    """The first arguments of most features: `hover(*cursor, …)`."""

    snapshot: Index
    path: str
    offset: int


class Server(LanguageServer):
    protocol: Protocol
    abilities: Abilities

    def __init__(self, session: Session) -> None:
        super().__init__("headwater", __version__, protocol_cls=Protocol)
        self.session = session
        self.scheduler = Scheduler(session.workspace.alarm)
        self.documents = Documents(session)
        self.indexing = Indexing(self)
        self.has_ended = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()
        session.on_change = self.indexing.wake
        self.protocol.on_initialize = self._initialize
        for method, options, handler in all_features():
            self.feature(method, options)(handler)

    def _initialize(self, params: object, capabilities: lsp.ClientCapabilities) -> None:
        self.abilities = Abilities.of(capabilities)
        if not self.abilities.action_literals:
            self.command(APPLY_EDIT)(_apply_edit)
        self.session.initialize(params)

    @property
    def encoding(self) -> PositionEncoding:
        return PositionEncoding(self.workspace.position_encoding or PositionEncoding.UTF16)

    def translator(self, index: Index | None = None) -> Translator:
        """For the live index, unless another is given."""
        return Translator.of(
            self.session.workspace.index if index is None else index, self.documents.uri, self.encoding
        )

    async def run(self, work: Work[_T]) -> _T:
        """Ahead of background work, in slices. What it returns is current until the next `await`."""
        return await self.scheduler.run(work)

    async def run_unchanged(self, work: Work[_T]) -> _T:
        """Runs work that reads the live index. After an edit its answer would be wrong, so the client is told that."""
        workspace = self.session.workspace
        revision = workspace.revision

        def guarded() -> Work[_T]:
            while workspace.revision == revision:
                try:
                    yield next(work)
                except StopIteration as end:
                    result: _T = end.value
                    return result
            raise JsonRpcException("the workspace changed", lsp.LSPErrorCodes.ContentModified.value)

        return await self.run(guarded())

    async def prepared(self, uri: str, *, everything: bool = False) -> str | None:
        """The path of a document, once it and what it reads are bound, or else all files. None if it is unknown."""
        path, workspace = path_of(uri), self.session.workspace
        index = await self.run(workspace.complete() if everything else workspace.prepare([path]))
        return path if index.file(path) else None

    async def cursor(self, uri: str, position: lsp.Position, *, everything: bool = False) -> FilePosition | None:
        path = await self.prepared(uri, everything=everything)
        return (
            FilePosition(self.session.workspace.index, path, self.translator().offset(path, position)) if path else None
        )

    def spawn(self, coroutine: Coroutine[Any, Any, None]) -> None:
        def end(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            if not task.cancelled():
                with self.logging_faults():
                    task.result()

        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(end)

    def stop_working(self) -> None:
        for task in self._tasks:
            task.cancel()

    def tell(self, level: lsp.MessageType, message: str) -> None:
        self.window_show_message(lsp.ShowMessageParams(level, message))

    @contextmanager
    def logging_faults(self) -> Iterator[None]:
        try:
            yield
        except Exception:
            _log.exception("A fault in Headwater")

    def report_server_error(self, error: Exception, source: object) -> None:
        """pygls would show a pop-up."""
        _log.error("A fault in Headwater: %s", error, exc_info=error)


async def _apply_edit(server: Server, edit: lsp.WorkspaceEdit) -> None:
    await server.workspace_apply_edit_async(lsp.ApplyWorkspaceEditParams(edit))


class _StreamWriter:
    def __init__(self, stream: IO[bytes], on_broken: Callable[[], object]) -> None:
        self._stream = stream
        self._on_broken = on_broken

    def write(self, data: bytes) -> None:
        try:
            self._stream.write(data)
            self._stream.flush()
        except OSError:
            self._on_broken()

    def close(self) -> None:
        self._stream.close()


async def run(session: Session, messages: Iterator[bytes], output: IO[bytes]) -> int:
    """Serves until the client says `exit` or is gone. Returns the exit status."""
    server, loop = Server(session), asyncio.get_running_loop()
    server.protocol.set_writer(_StreamWriter(output, server.has_ended.set))

    def listen() -> None:
        with suppress(RuntimeError):  # The loop has closed.
            for body in messages:
                loop.call_soon_threadsafe(server.protocol.receive, body)
            loop.call_soon_threadsafe(server.has_ended.set)

    threading.Thread(target=listen, name="headwater-input", daemon=True).start()
    await server.has_ended.wait()
    server.stop_working()
    return 0 if server.protocol.is_shut_down else 1
