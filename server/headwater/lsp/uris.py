"""Converts between URIs and the paths that identify files."""

import os
import re
import sys
from urllib.parse import quote, unquote

from headwater.base import paths

_FILE_URI = re.compile(r"file:(?://(?P<host>[^/]*))?(?P<path>/.*)", re.IGNORECASE | re.DOTALL)
_DRIVE = re.compile(r"/[A-Za-z]:")


def path_of(uri: str) -> str:
    """A buffer that is not a file is identified by its URI."""
    match = _FILE_URI.fullmatch(uri)
    path = unquote(match["path"], errors=sys.getfilesystemencodeerrors()) if match else ""
    if not match or "\0" in path:
        return paths.encodable(uri)
    if match["host"] and match["host"] != "localhost":
        path = f"//{unquote(match['host'])}{path}"
    elif sys.platform == "win32" and _DRIVE.match(path):
        path = path[1:]
    return paths.normal(path)


def uri_of(path: str) -> str:
    if not paths.is_on_disk(path):
        return path
    if path.startswith("/"):
        return ("file:" if path.startswith("//") else "file://") + quote(os.fsencode(path))
    return f"file:///{path[:2]}{quote(os.fsencode(path[2:]))}"
