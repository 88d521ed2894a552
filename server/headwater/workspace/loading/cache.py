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
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from headwater.base import version

_MAX_BYTES = 512 * 2**20
_NONCE_BYTES = 16
_LOCK_PATIENCE_SECONDS = 0.05
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")
_SET_UP = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS entries (key BLOB UNIQUE, checksum INTEGER, value BLOB);
"""
_log = logging.getLogger(__name__)


def default_location() -> Path:
    if base := os.environ.get("XDG_CACHE_HOME"):
        return Path(base, "headwater", "cache.sqlite")
    from platformdirs import user_cache_path

    return user_cache_path("headwater", appauthor=False) / "cache.sqlite"


def new_key() -> hashlib.blake2b:
    """A hash to feed with all that went into an entry. It already covers the code."""
    return _code_fingerprint().copy()


@cache
def _code_fingerprint() -> hashlib.blake2b:
    fingerprint = hashlib.blake2b(f"{version.__version__} {sys.version}".encode(), digest_size=20)
    for file in sorted(Path(version.__file__).parents[1].rglob("*")):
        if "__pycache__" not in file.parts:
            with suppress(OSError):
                fingerprint.update(file.read_bytes())
    # Installing another version, or the compiled build, changes a library's folder. Importing it would be slow.
    for library in ("sqlglot", "jinja2"):
        if (spec := find_spec(library)) and spec.origin:
            with suppress(OSError):
                folder = Path(spec.origin).parent
                files = sorted((file.name, file.stat().st_mtime_ns) for file in folder.iterdir() if file.is_file())
                fingerprint.update(repr(files).encode())
    return fingerprint


class Cache:
    def __init__(self, location: Path | None, most_bytes: int = _MAX_BYTES) -> None:
        """With no location, nothing is kept."""
        self._location = location
        self._most_bytes = most_bytes
        self._connection: sqlite3.Connection | None = None
        self._was_rebuilt = False

    def get(self, key: bytes) -> bytes | None:
        try:
            connection = self._connect()
            query = "SELECT checksum, value FROM entries WHERE key = ?"
            row = connection.execute(query, (_label(key),)).fetchone() if connection else None
        except (sqlite3.Error, OSError) as error:
            self._recover(error)
            return None
        # SQLite does not notice damage inside a value.
        if not row or not isinstance(row[1], bytes):
            return None
        value = _crypted(key, row[1][:_NONCE_BYTES], row[1][_NONCE_BYTES:])
        return value if row[0] == _checksum(key, value) else None

    def put(self, entries: Iterable[tuple[bytes, bytes]]) -> None:
        nonce = os.urandom(_NONCE_BYTES)
        rows = [(_label(key), _checksum(key, value), nonce + _crypted(key, nonce, value)) for key, value in entries]
        try:
            if rows and (connection := self._connect()):
                with connection:
                    connection.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)
                    self._evict(connection)
        except (sqlite3.Error, OSError) as error:
            self._recover(error)

    def close(self) -> None:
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
                self.close()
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
        self.close()
        if kind.startswith(_DAMAGE) and not self._was_rebuilt:
            self._was_rebuilt = True
            for ending in ("", "-wal", "-shm"):
                with suppress(OSError):
                    Path(f"{self._location}{ending}").unlink()
        else:
            self._location = None


def _label(key: bytes) -> bytes:
    return hashlib.blake2b(key, digest_size=20).digest()


def _crypted(key: bytes, nonce: bytes, data: bytes) -> bytes:
    """Encrypts, or decrypts, with SHAKE as a stream cipher."""
    stream = hashlib.shake_128(nonce + key).digest(len(data))
    return (int.from_bytes(data) ^ int.from_bytes(stream)).to_bytes(len(data))


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))
