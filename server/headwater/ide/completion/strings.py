"""Completion in a file of another language. Its source finds the SQL again, with the marker in it."""

import re
from collections.abc import Iterator

from headwater.ide.completion.probe import MARKER, Probe, probe_at
from headwater.ide.completion.simplify import simpler_texts
from headwater.ide.host_strings import sql_span_around
from headwater.model.files import SourceFile

_OPEN_STRING = re.compile(
    r"""((?:\\?"){3}|'''|\\?"|')(?:\s|\\n|(?!))*+(?:select|with|insert|update|delete|merge|create)\b(?:(?!\1).|(?!))*+\Z""",
    re.IGNORECASE | re.DOTALL,
)
_WORD_SO_FAR = re.compile(r"(?:\\[nrt])?(\w*)\Z")
_LOOK_BACK = 4000


def probe_in_host(file: SourceFile, offset: int) -> tuple[Probe, list[str]] | None:
    """With the texts to try. None unless the cursor is in SQL, or in a string that is too unfinished to count yet."""
    endings = [""]
    if (span := sql_span_around(file, offset, offset)) is None:
        opened = _OPEN_STRING.search(file.text, max(offset - _LOOK_BACK, 0), offset)
        word = opened and _WORD_SO_FAR.search(file.text, opened.start(), offset)
        if not opened or not word:
            return None
        span, endings = (word.start(1), len(file.text)), ["", f"{opened[1]})", opened[1]]
    probe = probe_at(file, offset, span)
    before, after = file.text[: probe.word.start], file.text[probe.word.end :]
    return probe, [f"{before}{MARKER}{ending}{after}" for ending in endings]


def simpler_pieces(marked: SourceFile) -> Iterator[str]:
    """The statement that holds the marker, with less and less of it."""
    at = marked.sql.find(MARKER)
    for placed in marked.chunks:
        if placed.start <= at < placed.end:
            yield from simpler_texts(marked.sql[placed.start : placed.end], at - placed.start, marked.dialect)
