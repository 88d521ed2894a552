"""Cuts the client's stream into messages."""

import re
from collections.abc import Iterator
from typing import IO

_LENGTH = re.compile(rb"content-length:[ \t]*(\d{1,10})\s*$", re.IGNORECASE)
_BLOCK = 2**20


def bodies(stream: IO[bytes]) -> Iterator[bytes]:
    """Ends when the client is gone. After a header that is wrong, it finds the next one that is right."""
    length = None
    try:
        while line := stream.readline():
            if match := _LENGTH.search(line):
                length = int(match[1])
            elif length is not None and not line.strip():
                yield _read(stream, length)
                length = None
    except (OSError, EOFError):
        return


def _read(stream: IO[bytes], length: int) -> bytes:
    # In blocks, so that a wrong length does not claim memory.
    blocks = []
    while length:
        blocks.append(stream.read(min(length, _BLOCK)))
        if not blocks[-1]:
            raise EOFError
        length -= len(blocks[-1])
    return b"".join(blocks)
