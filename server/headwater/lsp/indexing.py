"""Keeps the index and the diagnostics up to date in the background, and tells the user how that is going."""

from __future__ import annotations

import asyncio
import gc
from itertools import count
from typing import TYPE_CHECKING

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from headwater.lsp.edit_watch import EditWatch
from headwater.lsp.publisher import Publisher
from headwater.lsp.translation import Json

if TYPE_CHECKING:
    from headwater.lsp.server import Server

STATUS = "headwater/status"
_SILENT_SECONDS = 0.5
"""Work that ends sooner shows no progress."""
_REPORT_SECONDS = 0.25


class Indexing:
    def __init__(self, server: Server) -> None:
        self.publisher = Publisher(server)
        self.edit_watch = EditWatch(server)
        self._server = server
        self._workspace = server.session.workspace
        self._is_due = asyncio.Event()
        self._is_shown: asyncio.Event | None = None
        """While progress is shown, the event that ends it."""
        self._edited: set[str] = set()
        self._tokens = count(1)
        self._status: Json = {}
        self._told: set[str] = set()
        self._has_watch_fallback = False

    def wake(self) -> None:
        self._is_due.set()
        self.edit_watch.wake()

    def put_first(self, path: str) -> None:
        """Publishes the diagnostics of an edited file before any others."""
        if path in self._server.documents.versions and path not in self._edited:
            self._edited.add(path)
            self._server.spawn(self._publish_edited(path))

    async def run(self) -> None:
        scheduler = self._server.scheduler
        self._show_progress()
        self._tell_of_faults()
        with self._server.logging_faults():
            if await scheduler.run(self.publisher.publish_remembered(), is_background=True):
                self._end_progress()
        await self._catch_up()
        # The index lasts, and walking it would stall requests.
        gc.freeze()
        self._server.spawn(self.edit_watch.run())
        while True:
            await self._is_due.wait()
            self._is_due.clear()
            timer = asyncio.get_running_loop().call_later(_SILENT_SECONDS, self._show_progress)
            await self._catch_up()
            timer.cancel()

    async def _publish_edited(self, path: str) -> None:
        try:
            await self._server.scheduler.run(self.publisher.publish_one(path))
        finally:
            self._edited.discard(path)

    async def _catch_up(self) -> None:
        with self._server.logging_faults():
            await self._server.scheduler.run(self.publisher.publish_all(), is_background=True)
        self._tell_of_faults()
        self._end_progress()

    def _show_progress(self) -> None:
        self._is_shown = asyncio.Event()
        self._send_status()
        window = self._server.client_capabilities.window
        if window and window.work_done_progress:
            self._server.spawn(self._report_progress(self._is_shown))

    def _end_progress(self) -> None:
        if self._is_shown:
            self._is_shown.set()
        self._is_shown = None
        self._send_status()

    async def _report_progress(self, is_over: asyncio.Event) -> None:
        token, progress = f"headwater-indexing-{next(self._tokens)}", self._server.work_done_progress
        try:
            await progress.create_async(token)
        except JsonRpcException:
            return
        progress.begin(token, lsp.WorkDoneProgressBegin(title="Indexing SQL", percentage=0))
        while not is_over.is_set():
            try:
                await asyncio.wait_for(is_over.wait(), _REPORT_SECONDS)
            except TimeoutError:
                loaded, files = self._workspace.progress
                message = f"{loaded:,} of {files:,} files" if loaded < files else "tracing columns"
                # The last tenth is for binding.
                percentage = 90 * loaded // max(files, 1)
                progress.report(token, lsp.WorkDoneProgressReport(message=message, percentage=percentage))
        progress.end(token, lsp.WorkDoneProgressEnd())
        progress.tokens.pop(token, None)

    def _send_status(self) -> None:
        status = {
            "indexing": self._is_shown is not None,
            "files": len(self._workspace.inventory.documents),
            "statements": self.publisher.statements,
            "unanalysed": self.publisher.unanalysed,
        }
        if status != self._status:
            self._status = status
            self._server.protocol.send_plain(STATUS, status)

    def _tell_of_faults(self) -> None:
        session = self._server.session
        errors = set(session.settings_errors)
        for error in sorted(errors - self._told):
            self._server.tell(lsp.MessageType.Error, f"Headwater is using its default settings. {error}")
        self._told = errors
        if session.watch_failure and not self._has_watch_fallback:
            self._has_watch_fallback = True
            self._fall_back_on_client(session.watch_failure)

    def _fall_back_on_client(self, reason: str) -> None:
        capabilities = self._server.client_capabilities.workspace
        watching = capabilities and capabilities.did_change_watched_files
        if watching and watching.dynamic_registration:
            options = {"watchers": [{"globPattern": "**/*"}]}
            registration = lsp.Registration("headwater-watch", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            self._server.client_register_capability(lsp.RegistrationParams([registration]))
            return
        advice = "It will see a change made outside the editor when that file is closed or saved, or after a restart."
        self._server.tell(lsp.MessageType.Warning, f"Headwater cannot watch all files ({reason}). {advice}")
