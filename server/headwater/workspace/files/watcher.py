"""Notices changes on disk, as not every editor reports them."""

import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from headwater.base import paths
from headwater.workspace.files.discovery import FOREIGN_FOLDERS

_QUIET_SECONDS = 0.05
_LONGEST_DELAY_SECONDS = 0.5
_START_TIMEOUT_SECONDS = 0.3
# Reading a file is an event too, so listening to all of them would never end.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileAttribEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]


class Watcher:
    """Gathers changed paths until things are quiet. Its callbacks are called on threads of its own."""

    def __init__(self, on_change: Callable[[set[str]], object], on_failure: Callable[[str], object]) -> None:
        self._on_change = on_change
        self._on_failure = on_failure
        self._observers: dict[str, BaseObserver] = {}
        self._changed: set[str] = set()
        self._last_event = 0.0
        self._lock = threading.Lock()
        self._warnings = _WarningHandler(on_failure)
        logging.getLogger("watchdog").addHandler(self._warnings)

    def watch(self, root: str) -> None:
        """Read the folder after this. If a large one is slow to be watched, it is reported as changed once it is."""
        self.unwatch(root)
        observer = self._observers[root] = Observer()
        is_late = threading.Event()
        starter = threading.Thread(target=self._start, args=(observer, root, is_late), daemon=True)
        starter.start()
        starter.join(_START_TIMEOUT_SECONDS)
        if starter.is_alive():
            is_late.set()

    def unwatch(self, root: str) -> None:
        if observer := self._observers.pop(root, None):
            threading.Thread(target=_stop, args=(observer,), daemon=True).start()

    def close(self) -> None:
        logging.getLogger("watchdog").removeHandler(self._warnings)
        for root in list(self._observers):
            self.unwatch(root)

    def _start(self, observer: BaseObserver, root: str, is_late: threading.Event) -> None:
        # If the root is a link, the files directly in it would send no events.
        real_root = paths.real(root)
        handler = _Handler(root, real_root, self._note)
        try:
            observer.schedule(handler, real_root, recursive=True, event_filter=_CHANGES, follow_symlink=True)
            observer.start()
        except OSError as error:
            self._on_failure(error.strerror or str(error))
        if is_late.is_set():
            self._note(root)

    def _note(self, path: str) -> None:
        with self._lock:
            if not self._changed:
                threading.Thread(target=self._report_when_quiet, daemon=True).start()
            self._changed.add(path)
            self._last_event = time.monotonic()

    def _report_when_quiet(self) -> None:
        latest = time.monotonic() + _LONGEST_DELAY_SECONDS
        time.sleep(_QUIET_SECONDS)
        while (delay := min(self._last_event + _QUIET_SECONDS, latest) - time.monotonic()) > 0:
            time.sleep(delay)
        with self._lock:
            changed, self._changed = self._changed, set()
        self._on_change(changed)


class _Handler(events.FileSystemEventHandler):
    def __init__(self, root: str, real_root: str, note: Callable[[str], None]) -> None:
        self._root = root
        self._real_root = real_root
        self._note = note

    def dispatch(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._note(self._root)
            return
        for path in filter(None, (event.src_path, event.dest_path)):
            relative = paths.below(self._real_root, paths.normal(os.fsdecode(path)))
            if relative is not None and FOREIGN_FOLDERS.isdisjoint(relative.split("/")):
                self._note(paths.join(self._root, relative))


class _WarningHandler(logging.Handler):
    """When the system's limit on watches is reached after the start, watchdog only logs a warning."""

    def __init__(self, on_failure: Callable[[str], object]) -> None:
        super().__init__(logging.WARNING)
        self._on_failure = on_failure

    def emit(self, record: logging.LogRecord) -> None:
        if record.getMessage().startswith("Unable to"):
            self._on_failure(record.getMessage())


def _stop(observer: BaseObserver) -> None:
    with suppress(OSError, RuntimeError):
        observer.stop()
