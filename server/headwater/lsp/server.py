"""The language server: what handlers work with, and the loop that feeds them."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, NamedTuple

from lsprotocol import types as lsp

from headwater.ide.host_strings import sql_span_around
from headwater.index.index import Index
from headwater.lsp.capabilities import Capabilities
from headwater.lsp.connection import Connection
from headwater.lsp.initialization import initialize
from headwater.lsp.params import LspPosition
from headwater.lsp.registry import all_features
from headwater.lsp.status import StatusReporter
from headwater.model.files import Location
from headwater.service.diagnostics import LiveDiagnostics
from headwater.service.host_edits import is_guest
from headwater.service.indexer import Indexer
from headwater.service.session import Session

APPLY_EDIT = "headwater.applyEdit"
"""Stands for a code action, for clients that take only commands."""


class FilePosition(NamedTuple):
    """The first arguments of most features: `hover(*cursor, …)`."""

    snapshot: Index
    path: str
    offset: int


class Server(Connection):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.diagnostics = LiveDiagnostics(session, self.publish)
        self.status = StatusReporter(self, self.diagnostics)
        self.indexer = Indexer(session, self.diagnostics, self.status)
        self.has_ended = asyncio.Event()
        self.protocol.on_initialize = self._initialize
        for method, options, handler in all_features():
            self.feature(method, options)(handler)

    def _initialize(self, params: object, capabilities: lsp.ClientCapabilities) -> None:
        self.capabilities = Capabilities(capabilities)
        if not self.capabilities.action_literals:
            self.command(APPLY_EDIT)(_apply_edit)
        initialize(self.session, params)

    def set_buffer(self, path: str, text: str, version: int) -> None:
        if self.session.set_buffer(path, text, version):
            self.indexer.put_first(path)

    async def prepared(self, uri: str, *, everything: bool = False) -> str | None:
        """The path of a document, once it is bound. None if it is unknown."""
        return path if await self.session.prepare(path := self.path_of(uri), everything=everything) else None

    async def cursor(
        self, uri: str, at: lsp.Position | LspPosition, *, everything: bool = False
    ) -> FilePosition | None:
        """None outside the SQL of a file that another tool serves. That answer does not wait for other files."""
        if everything and is_guest(self.session.workspace, self.path_of(uri)) and not await self.cursor(uri, at):
            return None
        if (path := await self.prepared(uri, everything=everything)) is None:
            return None
        offset = self.translator().offset(path, uri, at)
        is_ours = self.answers_at(Location(path, offset, offset))
        return FilePosition(self.session.workspace.index, path, offset) if is_ours else None

    def answers_at(self, place: Location) -> bool:
        workspace = self.session.workspace
        file = workspace.index.file(place.path)
        return not is_guest(workspace, place.path) or bool(file and sql_span_around(file, place.start, place.end))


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
    session.stop_working()
    return 0 if server.protocol.is_shut_down else 1
