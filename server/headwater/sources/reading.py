"""Reads one file from disk. Whatever is wrong with it becomes a warning."""

import os
import re
import stat
from enum import Enum, auto

from msgspec import Struct

from headwater.base.decoding import NotTextError, decode
from headwater.model.problems import Code, Problem, Severity

MEGABYTE = 2**20
LARGE_FILE = 4 * MEGABYTE
"""A file of more bytes than this is streamed, and loses its rows of data."""
MAX_TEXT = 32 * MEGABYTE
"""A file with more characters of SQL than this is refused."""
ENCODING_ADVICE = 'Save it as UTF-8, or set "encoding" in headwater.toml and in the editor.'

_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


class Content(Struct, frozen=True, array_like=True):
    text: str = ""
    warning: str = ""
    doubt: str = ""
    """Why the text may be wrongly decoded."""

    @property
    def problems(self) -> tuple[Problem, ...]:
        found = [Problem(Code.UNREADABLE_FILE, Severity.WARNING, 0, 0, self.warning)] if self.warning else []
        # A text that is all ASCII is the same in any encoding.
        if self.doubt and (first := _NOT_ASCII.search(self.text)):
            found.append(Problem(Code.ENCODING, Severity.WARNING, *first.span(), self.doubt, ENCODING_ADVICE))
        return tuple(found)


class Unread(Enum):
    MISSING = auto()
    LARGE = auto()


def refused(reason: str) -> Content:
    return Content(warning=f"this file was not read: {reason}")


BINARY = refused("it is not text")
TOO_LONG = refused(f"it holds more than {MAX_TEXT // MEGABYTE} MB of SQL")


def decoded(data: bytes, encoding: str | None = None) -> Content:
    try:
        text, charset = decode(data, encoding)
    except NotTextError:
        return BINARY
    return Content(text, doubt=charset.doubt(text))


def read_file(
    path: str, encoding: str | None = None, limit: int = LARGE_FILE, *, may_cut: bool = False
) -> Content | Unread:
    """Of a file with more bytes than `limit`, it reads the start if it `may_cut`, and otherwise nothing."""
    try:
        status = os.stat(path)
        # Opening a pipe or a device could block for ever.
        if not stat.S_ISREG(status.st_mode):
            return refused("it is not a regular file")
        if status.st_size > limit and not may_cut:
            return Unread.LARGE
        with open(path, "rb", buffering=0) as file:
            return decoded(file.read(limit if status.st_size > limit else -1), encoding)
    except (FileNotFoundError, NotADirectoryError):
        return refused("it is a link to nothing") if os.path.islink(path) else Unread.MISSING
    except OSError as error:
        return refused(reason_of(error))


def read_optional(path: str) -> str:
    """The text of a file that only gives hints, or nothing."""
    content = read_file(path)
    return content.text if isinstance(content, Content) else ""


def reason_of(error: OSError) -> str:
    reason = error.strerror or str(error)
    return reason[:1].lower() + reason[1:]
