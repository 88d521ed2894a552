"""A Mermaid flowchart, with a subgraph for each relation."""

import re
from collections.abc import Iterator

from headwater.export.diagram import Box, Link, diagram
from headwater.model.lineage import Lineage

_MAX_LINKS = 500
_MAX_CHARACTERS = 50_000
# A label is read as Markdown and as HTML, so only marks between letters stay as they are. Even there, `www.` starts a
# link, and `direction TB` is a command.
_MARK = re.compile(r"[^\w. ]|(?<![^\W_])[_. ]|[_. ](?![^\W_])|(?<=www)\.|(?<=direction) ", re.IGNORECASE)


def encode(lineage: Lineage) -> bytes:
    boxes, links = diagram(lineage)
    lines = ["flowchart LR", *(line for box in boxes for line in _box(box)), *map(_link, links), ""]
    return "\n".join(lines).encode()


def size_warning(chart: bytes) -> str:
    """Empty unless Mermaid, with its default limits, would refuse to draw the chart."""
    if len(chart) <= _MAX_CHARACTERS and chart.count(b"->") <= _MAX_LINKS:
        return ""
    return f"by default Mermaid draws at most {_MAX_LINKS} links and {_MAX_CHARACTERS:,} characters"


def _box(box: Box) -> Iterator[str]:
    if not box.ports:
        yield f'  {box.id}["{_text(box.label)}"]'
        return
    yield f'  subgraph {box.id}["{_text(box.label)}"]'
    yield from (f'    {port}["{_text(label)}"]' for port, label in box.lines)
    yield "  end"


def _link(link: Link) -> str:
    arrow = ("-.->" if link.is_indirect else "-->") + (f'|"{link.label}"|' if link.label else "")
    return f"  {link.source.port or link.source.box} {arrow} {link.target.port or link.target.box}"


def _text(label: str) -> str:
    return _MARK.sub(lambda mark: f"#{ord(mark[0])};", label)
