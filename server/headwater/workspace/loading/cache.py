"""Results of earlier runs, in SQLite. A cache that fails in any way only misses.

A value may hold any part of the user's SQL. So it is encrypted with its key, a digest of all that went into it, and
only a digest of that key is stored: to read an entry takes the very files that it was made from.
"""

import hashlib
import logging
import os
import sqlite3
import sys
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from headwater.base import version
from headwater.base.work import Work, finish

Entry = tuple[bytes, bytes]
"""A key and its value."""

_MAX_BYTES = 512 * 2**20
_NONCE_BYTES = 16
_BYTES_AT_ONCE = 2**18
_ENTRIES_AT_ONCE = 10
_ENTRIES_AT_CLOSE = 200
_LOCK_PATIENCE_SECONDS = 0.05
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")
_SET_UP = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS entries (key BLOB UNIQUE, value BLOB);
"""
_log = logging.getLogger(__name__)


def default_location() -> Path:
    if base := os.environ.get("XDG_CACHE_HOME"):
        return Path(base, "headwater", "cache.sqlite")
    from platformdirs import user_cache_path

    return user_cache_path("headwater", appauthor=False) / "cache.sqlite"


def new_key() -> "hashlib._Hash":
    """A hash to feed with all that went into an entry. It already covers the code."""
    return _code_fingerprint().copy()


@cache
def _code_fingerprint() -> "hashlib._Hash":
    """Installing another version, or the compiled build, changes a library's folder. Importing it would be slow."""
    stamps = [*_stamps_in(os.path.dirname(os.path.dirname(version.__file__)), is_deep=True)]
    for library in ("sqlglot", "jinja2", "yaml"):
        if (spec := find_spec(library)) and spec.origin:
            stamps += _stamps_in(os.path.dirname(spec.origin), is_deep=False)
    return hashlib.sha256(ascii((version.__version__, sys.version, sorted(stamps))).encode())


def _stamps_in(folder: str, *, is_deep: bool) -> Iterator[tuple[str, int, int]]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir():
                yield entry.path, entry.stat().st_size, entry.stat().st_mtime_ns
            elif is_deep and entry.name != "__pycache__":
                yield from _stamps_in(entry.path, is_deep=True)


class Cache:
    def __init__(self, location: Path | None, most_bytes: int = _MAX_BYTES) -> None:
        """With no location, nothing is kept."""
        self._location = location
        self._most_bytes = most_bytes
        self._connection: sqlite3.Connection | None = None
        self._was_rebuilt = False
        self._unwritten: deque[Callable[[], Entry]] = deque()
        self._rows: list[Entry] = []
        """Those that `flush` has sealed, and has yet to write."""

    def get(self, key: bytes) -> bytes | None:
        try:
            connection = self._connect()
            query = "SELECT value FROM entries WHERE key = ?"
            row = connection.execute(query, (_label(key),)).fetchone() if connection else None
        except (sqlite3.Error, OSError) as error:
            self._recover(error)
            return None
        if not row or not isinstance(row[0], bytes):
            return None
        try:
            return zlib.decompress(_crypted(key, row[0][:_NONCE_BYTES], row[0][_NONCE_BYTES:]))
        except zlib.error:  # Its checksum tells of damage inside a value, which SQLite does not notice.
            return None

    def put(self, entries: Iterable[Entry]) -> None:
        self._write([finish(_sealed(*entry)) for entry in entries])

    def _write(self, rows: list[Entry]) -> None:
        try:
            if rows and (connection := self._connect()):
                with connection:
                    connection.executemany("INSERT OR REPLACE INTO entries (key, value) VALUES (?, ?)", rows)
                    self._evict(connection)
        except (sqlite3.Error, OSError) as error:
            self._recover(error)

    def put_later(self, entry: Callable[[], Entry]) -> None:
        """It is made and written by `flush` or `close`, when nobody is waiting for an answer."""
        if self._location:
            self._unwritten.append(entry)

    def flush(self, at_once: int = _ENTRIES_AT_ONCE) -> Work[None]:
        """It loses nothing if it is abandoned."""
        while self._unwritten or self._rows:
            if self._unwritten and len(self._rows) < at_once:
                with suppress(UnicodeEncodeError):  # A file's name is not Unicode.
                    self._rows.append((yield from _sealed(*self._unwritten[0]())))
                self._unwritten.popleft()
            else:
                rows, self._rows = self._rows, []
                self._write(rows)
                yield

    def close(self) -> None:
        finish(self.flush(_ENTRIES_AT_CLOSE))
        self._disconnect()

    def _disconnect(self) -> None:
        if self._connection:
            with suppress(sqlite3.Error):
                self._connection.close()
        self._connection = None

    def _connect(self) -> sqlite3.Connection | None:
        if self._connection is None and self._location:
            self._location.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._connection = sqlite3.connect(self._location, _LOCK_PATIENCE_SECONDS, check_same_thread=False)
            try:
                self._connection.executescript(_SET_UP)
            except sqlite3.Error:
                self._disconnect()
                raise
        return self._connection

    def _evict(self, connection: sqlite3.Connection) -> None:
        """Drops the oldest entries, a few at a time so that no one write takes long."""
        size = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, "
        oldest = "DELETE FROM entries WHERE rowid IN (SELECT rowid FROM entries ORDER BY rowid LIMIT 20)"
        while connection.execute(size + "pragma_page_size").fetchone()[0] > self._most_bytes:
            if not connection.execute(oldest).rowcount:
                return

    def _recover(self, error: Exception) -> None:
        """Starts a damaged cache afresh, once. Does without one that cannot be used."""
        kind = getattr(error, "sqlite_errorname", "")
        is_locked = kind.startswith(("SQLITE_BUSY", "SQLITE_LOCKED"))
        if is_locked and self._connection:
            return
        _log.info("The cache at %s cannot be used: %s", self._location, error)
        self._disconnect()
        if kind.startswith(_DAMAGE) and not self._was_rebuilt:
            self._was_rebuilt = True
            for ending in ("", "-wal", "-shm"):
                with suppress(OSError):
                    Path(f"{self._location}{ending}").unlink()
        else:
            self._location = None


def _sealed(key: bytes, value: bytes) -> Work[Entry]:
    packer, pieces, nonce = zlib.compressobj(1), [], os.urandom(_NONCE_BYTES)
    for start in range(0, len(value), _BYTES_AT_ONCE):
        yield
        pieces.append(packer.compress(value[start : start + _BYTES_AT_ONCE]))
    return _label(key), nonce + _crypted(key, nonce, b"".join([*pieces, packer.flush()]))


def _label(key: bytes) -> bytes:
    return hashlib.blake2b(key, digest_size=20).digest()


def _crypted(key: bytes, nonce: bytes, data: bytes) -> bytes:
    """Encrypts, or decrypts, with SHAKE as a stream cipher."""
    stream = hashlib.shake_128(nonce + key).digest(len(data))
    return (int.from_bytes(data) ^ int.from_bytes(stream)).to_bytes(len(data))
