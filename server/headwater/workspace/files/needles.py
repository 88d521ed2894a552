"""A quick test, on the bytes of a file, of whether it may have a name."""

import re
import unicodedata
from collections.abc import Iterable

_WORD = re.compile(rb"\w+")
_FEW_NAMES = 300


class Needles:
    """Many names at once. A test for each would be too slow where thousands of views pass a column on."""

    def __init__(self, names: Iterable[str]) -> None:
        self._all = [(name, needle_of(name)) for name in names]
        self._by_word: dict[bytes, list[tuple[str, bytes]]] = {}
        for name, needle in self._all:
            self._by_word.setdefault(max(_WORD.findall(needle), key=len, default=b""), []).append((name, needle))
        self._lengths = {len(word) for word in self._by_word if word}

    def names_in(self, haystack: bytes) -> list[str]:
        candidates = self._all
        if len(candidates) > _FEW_NAMES:
            words = {b""}.union(*map(self._words_within, set(_WORD.findall(haystack))))
            candidates = [each for word in words for each in self._by_word.get(word, ())]
        return [name for name, needle in candidates if needle in haystack]

    def _words_within(self, word: bytes) -> Iterable[bytes]:
        """A name may touch other letters in bytes and not in text, as it does after `\\n` or in Shift JIS."""
        parts = [word[start : start + size] for size in self._lengths for start in range(len(word) - size + 1)]
        return self._by_word.keys() & parts


def haystack_of(data: bytes) -> bytes:
    """Decoding every file would be slow. ASCII is the same in each encoding, but for the zeros of UTF-16."""
    return data.replace(b"\0", b"").lower()


def needle_of(name: str) -> bytes:
    """The longest part of a name that is ASCII, however its accents are written."""
    return max(re.split(r"[^\x00-\x7f]", unicodedata.normalize("NFC", name)), key=len).encode()
