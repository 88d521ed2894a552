"""Where the SQL is in a file of another language, and which edits leave the strings around it intact."""

import re

from headwater.base.lines import Span
from headwater.model.edits import Edit
from headwater.model.files import SourceFile

_SPECIAL = re.compile(r"""["'\\{}%\r\n]""")
"""What may end a string of Python or JSON, or start an escape or a placeholder in it."""
_ASSIGNED = re.compile(r"""(\w+) *(?::[\w .\[\]]+)?= *[rRuU]?\\?["']\Z""")
_WHOLE_VALUE = re.compile(r"""[\w.]+\\?["'](?! *[,)])""")
_LOOK_BACK = 200


def sql_span_around(file: SourceFile, start: int, end: int) -> Span | None:
    """A SQL file is one span."""
    spans = [(0, len(file.text))] if file.sql_spans is None else file.sql_spans
    return next(((low, high) for low, high in spans if low <= start and end <= high), None)


def keeps_string(file: SourceFile, edit: Edit) -> bool:
    """Whether an edit brings no special character that was not there."""
    written = file.text[edit.location.start : edit.location.end]
    return _SPECIAL.findall(edit.text) in ([], _SPECIAL.findall(written))


def shared_constant(file: SourceFile, edit: Edit) -> str:
    """The constant whose value an edit changes, if the file names it more often than it puts it into SQL."""
    start, end = sql_span_around(file, edit.location.start, edit.location.end) or (0, 0)
    assigned = _ASSIGNED.search(file.text, max(start - _LOOK_BACK, 0), start)
    if not assigned or not _WHOLE_VALUE.match(file.text, start):
        return ""
    mentions = re.finditer(rf"\b{assigned[1]}\b", file.text)
    uses = sum(not sql_span_around(file, *each.span()) for each in mentions) - 1
    copies = sum((each.source_start, each.source_end) == (start, end) for each in file.source_map.segments)
    return assigned[1] if uses > copies else ""
