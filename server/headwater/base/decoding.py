"""Turns the bytes of a file into text. chardet tells the encoding."""

import codecs
import encodings.aliases
import io
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import IO, NamedTuple

HEAD_SIZE = 8192
"""How many bytes tell what kind of file it is."""
BLOCK_SIZE = 2**20

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
# One for each script: a few words cannot tell two Latin code pages apart, and a name must read alike in every file.
_GUESSES = ("cp1252", "cp1251", "cp1253", "cp932", "cp949", "gb18030", "big5hkscs")
_SUPERSETS = {"shift_jis": "cp932", "euc_kr": "cp949", "gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950"}
"""Windows extends these standards, and files that are labelled with one often use the extension."""
PADDING = "\0\x1a"
REPLACED = "\ufffd"


class NotTextError(ValueError):
    """The bytes are those of a binary file."""


class Charset(NamedTuple):
    codec: str
    is_guess: bool = False

    def doubt(self, text: str = "") -> str:
        """Why the text may be wrongly decoded, or empty if it is surely right."""
        if self.is_guess:
            return f"this file is not UTF-8, and its encoding was guessed to be {self.codec}"
        is_damaged = self.codec not in _UNICODE and REPLACED in text
        return f"some bytes of this file are not valid in {self.codec}" if is_damaged else ""


def charset_of(blocks: Iterable[bytes], named: str | None = None) -> Charset:
    """`named` is the codec of files that are not Unicode. Raises `NotTextError`."""
    # Plain ASCII is no evidence, and a large export may have its first accent near the end.
    codec = _detected(next((block for block in blocks if not block.isascii() or 0 in block), b""))
    if codec is None:
        raise NotTextError
    if codec in _UNICODE:
        return Charset(codec)
    return Charset(named) if named and named not in _UNICODE else Charset(codec, is_guess=True)


@lru_cache(maxsize=1)  # Most files give no evidence.
def _detected(evidence: bytes) -> str | None:
    import chardet

    candidates = _UNICODE + _GUESSES
    found = chardet.detect(evidence, max_bytes=len(evidence) + 1, include_encodings=candidates, compat_names=False)
    return found["encoding"]


def decode(data: bytes, named: str | None = None) -> tuple[str, Charset]:
    """The text has no byte order mark. Its line ends stay as they are."""
    charset = charset_of([data], named)
    return data.decode(charset.codec, "replace").lstrip("\ufeff").rstrip(PADDING), charset


def decode_stream(stream: IO[bytes], named: str | None = None) -> tuple[io.TextIOWrapper, Charset]:
    """For a file that is too large to hold. The stream must be at its start."""
    charset = charset_of(iter(lambda: stream.read(BLOCK_SIZE) + stream.readline(BLOCK_SIZE), b""), named)
    stream.seek(0)
    return io.TextIOWrapper(stream, charset.codec, "replace"), charset


def codec_named(name: str) -> str:
    """Takes Python's names, and VS Code's, which have no punctuation. Raises `LookupError`."""
    bare = re.sub(r"[\W_]", "", name.lower()).replace("windows", "cp").removesuffix("bom")
    known = (*encodings.aliases.aliases, *encodings.aliases.aliases.values(), "koi8_u", "koi8_t", "cp874")
    codec = codecs.lookup(next((each for each in known if each.replace("_", "") == bare), name)).name
    try:
        b"a ".decode(codec, "replace")  # Some codecs, such as hex, are no encodings of text.
    except UnicodeError:
        raise LookupError(name) from None
    return _SUPERSETS.get(codec, codec)
