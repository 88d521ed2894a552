"""Works out what the unsaved edits do, once typing has paused. Any change abandons the work."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from lsprotocol import types as lsp

from headwater.base.work import Work, collect
from headwater.diagnostics.collect import Diagnostic, configured
from headwater.impact.diff.comparison import compare
from headwater.impact.diff.edit_notes import edit_notes
from headwater.index.index import Index

if TYPE_CHECKING:
    from headwater.lsp.server import Server

_PAUSE_SECONDS = 0.3


class EditWatch:
    def __init__(self, server: Server) -> None:
        self.refreshes_lenses = False
        """Set once the client has asked for any."""
        self._server = server
        self._workspace = server.session.workspace
        self._is_due = asyncio.Event()
        self._notes: dict[str, tuple[str, list[Diagnostic]]] = {}
        """For each file, its text when they were made, and its notes."""
        self._saved: tuple[object, Index] | None = None
        """The index of the saved texts, with what it depends on."""

    def notes_on(self, path: str) -> list[Diagnostic]:
        """None are left once the file has changed: their places would be wrong."""
        text, notes = self._notes.get(path, ("", []))
        file = self._workspace.index.file(path)
        return notes if file and file.text == text else []

    def wake(self) -> None:
        self._is_due.set()

    async def run(self) -> None:
        while True:
            await self._is_due.wait()
            while self._is_due.is_set():
                self._is_due.clear()
                await asyncio.sleep(_PAUSE_SECONDS)
            with self._server.logging_faults():
                await self._server.scheduler.run(self._until_woken(self._publish()), is_background=True)

    def _until_woken(self, work: Work[None]) -> Work[None]:
        for pause in work:
            yield pause
            if self._is_due.is_set():
                return

    def _publish(self) -> Work[None]:
        after = yield from self._workspace.complete()
        self._refresh_lenses()
        notes: list[Diagnostic] = []
        if before := (yield from self._saved_state()):
            comparison = yield from compare(before, after)
            notes = yield from collect(edit_notes(before, after, comparison))
        yield from self._server.indexing.publisher.publish_again(self._replace_notes(after, notes))

    def _replace_notes(self, index: Index, notes: list[Diagnostic]) -> set[str]:
        """Gives the files whose diagnostics may differ."""
        by_path: dict[str, list[Diagnostic]] = {}
        for note in notes:
            by_path.setdefault(note.location.path, []).append(note)
        before, self._notes = self._notes, {}
        for path, own in by_path.items():
            if file := index.file(path):
                self._notes[path] = file.text, configured(file, own, self._workspace.settings_of(path).severity)
        return before.keys() | self._notes.keys()

    def _saved_state(self) -> Work[Index | None]:
        workspace = self._workspace
        texts = workspace.inventory.saved_under_buffers()
        key = texts, workspace.inventory.scan_count, workspace.dialect
        if all(text is None for text in texts.values()):
            self._saved = None
        elif self._saved is None or self._saved[0] != key:
            self._saved = key, (yield from workspace.what_if(texts))
        return self._saved[1] if self._saved else None

    def _refresh_lenses(self) -> None:
        """An edit of one file changes the counts in others."""
        abilities = self._server.client_capabilities.workspace
        if self.refreshes_lenses and abilities and abilities.code_lens and abilities.code_lens.refresh_support:
            self._server.protocol.send_request(lsp.WORKSPACE_CODE_LENS_REFRESH)
