"""Turns the bytes of a file into text, however it was saved."""

import codecs
import re

HEAD_SIZE = 8192
"""How many bytes tell a wide encoding, or a binary file."""

# UTF-32 comes first, as its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
# Which bytes of each four are zero in ASCII text.
_WIDE_BY_ZEROS: dict[tuple[bool, ...], str] = {
    (False, True, True, True): "utf-32-le",
    (True, True, True, False): "utf-32-be",
    (False, True, False, True): "utf-16-le",
    (True, False, True, False): "utf-16-be",
}
_ALL_BUT_CONTROLS = b"\t\n\v\f\r\x1b" + bytes(range(0x20, 0x100))
_HIGH_BYTE = re.compile(rb"[\x80-\xff]")
# Accented letters stand alone or in twos within words. Chinese characters take two bytes each, and stand apart.
_CHINESE_RUN = re.compile(rb"(?:[\x81-\xfe]{2}){2,}|(?<![A-Za-z\x80-\xff])[\xa1-\xfe]{2}(?![A-Za-z\x80-\xff])")
_NO_BREAK_SPACE = b"\xa0"
_PADDING = "\0\x1a"


class NotTextError(ValueError):
    """The bytes are those of a binary file."""


def decode(data: bytes) -> str:
    """The text, without its byte order mark. Line ends stay as they are."""
    return data.decode(encoding_of(data), "replace").lstrip("\ufeff").rstrip(_PADDING)


def encoding_of(data: bytes) -> str:
    """The codec for a file, from all its bytes or from the first ones. It leaves a byte order mark in the text."""
    head = data[:HEAD_SIZE]
    encoding = next((name for mark, name in _MARKS if head.startswith(mark)), None) or _wide_encoding(head)
    sample = head.decode(encoding or "latin-1", "replace").rstrip(_PADDING)
    if len(sample.encode("latin-1", "ignore").translate(None, _ALL_BUT_CONTROLS)) > len(sample) // 25:
        raise NotTextError
    return encoding or _narrow_encoding(data)


def _wide_encoding(head: bytes) -> str | None:
    if 0 not in head:
        return None
    lanes = (head[lane::4] for lane in range(4))
    return _WIDE_BY_ZEROS.get(tuple(3 * lane.count(0) > len(lane) for lane in lanes))


def _narrow_encoding(data: bytes) -> str:
    if data.isascii():
        return "utf-8"
    as_utf8 = data.decode("utf-8", "replace")
    faults = as_utf8.count("\ufffd") - data.count("\ufffd".encode())
    foreign = len(as_utf8) - len(as_utf8.encode("ascii", "ignore"))
    # A few stray bytes do not unmake a file that is otherwise UTF-8.
    if 5 * faults <= foreign:
        return "utf-8"
    chinese = sum(len(run) for run in _CHINESE_RUN.findall(data) if run.strip(_NO_BREAK_SPACE))
    return "gb18030" if 2 * chinese > len(_HIGH_BYTE.findall(data)) else "cp1252"
