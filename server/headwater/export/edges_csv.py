"""A row for each edge, safe to open in a spreadsheet."""

import csv
import io
import re
from dataclasses import fields
from operator import attrgetter

from headwater.lineage.edge_list import Edge, edge_list
from headwater.model.lineage import Lineage

_HEADER = [field.name for field in fields(Edge)]
# A spreadsheet that expects another separator starts a new cell after each of these.
_FORMULA = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[ "]*+[=+\-@＝＋－＠])|^(?=[\t\r\n])')


def encode(lineage: Lineage) -> bytes:
    text, values = io.StringIO(), attrgetter(*_HEADER)
    writer = csv.writer(text)
    writer.writerow(_HEADER)
    writer.writerows(map(_cell, values(edge)) for edge in edge_list(lineage.relations, lineage.detail))
    return text.getvalue().encode()


def _cell(value: str | int | tuple[str, ...]) -> str | int:
    if isinstance(value, int):
        return value or ""
    text = value if isinstance(value, str) else " ".join(value)
    return text and _FORMULA.sub("'", text)
