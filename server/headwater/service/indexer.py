"""Keeps a session's index and diagnostics up to date in the background."""

import asyncio
import gc
from typing import Protocol

from headwater.service.diagnostics import LiveDiagnostics
from headwater.service.session import Session, logging_faults

_SILENT_SECONDS = 0.5
"""Work that ends sooner shows no progress."""
_TYPING_PAUSE_SECONDS = 0.3


class IndexingListener(Protocol):
    def on_busy(self) -> None: ...

    def on_idle(self) -> None: ...

    def on_typing_paused(self) -> None:
        """The index is complete then."""


class Indexer:
    def __init__(self, session: Session, diagnostics: LiveDiagnostics, listener: IndexingListener) -> None:
        self.is_behind = True
        """True at the start, cached diagnostics or not, and after a change that takes more than a moment."""
        self._session = session
        self._diagnostics = diagnostics
        self._listener = listener
        self._is_due = asyncio.Event()
        self._edited: set[str] = set()
        self._edit_review: asyncio.Task[None] | None = None
        session.on_change = self._wake

    def put_first(self, path: str) -> None:
        """Publishes the diagnostics of an edited file before any others."""
        if path in self._session.versions and path not in self._edited:
            self._edited.add(path)
            self._session.spawn(self._publish_edited(path))

    async def run(self) -> None:
        self._listener.on_busy()
        with logging_faults():
            if await self._session.run(self._diagnostics.publish_cached(), is_background=True):
                self._listener.on_idle()
        await self._catch_up()
        # The index lasts, and the garbage collector would stall requests by walking it.
        gc.freeze()
        self._edit_review = self._session.spawn(self._review_edits())
        while True:
            await self._is_due.wait()
            self._is_due.clear()
            timer = asyncio.get_running_loop().call_later(_SILENT_SECONDS, self._fall_behind)
            await self._catch_up()
            timer.cancel()

    def _fall_behind(self) -> None:
        self.is_behind = True
        self._listener.on_busy()

    def _wake(self) -> None:
        self._is_due.set()
        if self._edit_review:
            self._edit_review.cancel()
            self._edit_review = self._session.spawn(self._review_edits())

    async def _publish_edited(self, path: str) -> None:
        try:
            await self._session.run(self._diagnostics.publish_one(path))
        finally:
            self._edited.discard(path)

    async def _catch_up(self) -> None:
        with logging_faults():
            await self._session.run(self._diagnostics.publish_all(), is_background=True)
        self.is_behind = False
        self._listener.on_idle()

    async def _review_edits(self) -> None:
        """Any change cancels this."""
        await asyncio.sleep(_TYPING_PAUSE_SECONDS)
        await self._session.index(is_background=True)
        self._listener.on_typing_paused()
        await self._session.run(self._diagnostics.publish_edit_notes(), is_background=True)
        await self._session.run(self._diagnostics.cache_reports(), is_background=True)
        await self._session.run(self._session.workspace.cache.flush(), is_background=True)
