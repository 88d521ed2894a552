"""A Graphviz drawing, with a table for each relation."""

from collections.abc import Iterator
from html import escape

from headwater.export.diagram import Box, End, Link, diagram
from headwater.model.lineage import Lineage

_OPENING = (
    "digraph lineage {",
    "  rankdir=LR;",
    '  node [shape=plain, fontname="Helvetica", fontsize=11];',
    '  edge [color="#555555", fontname="Helvetica", fontsize=9];',
)


def encode(lineage: Lineage) -> bytes:
    boxes, links = diagram(lineage)
    lines = [*_OPENING, *(line for box in boxes for line in _box(box)), *map(_link, links), "}", ""]
    return "\n".join(lines).encode()


def _box(box: Box) -> Iterator[str]:
    yield f'  {box.id} [label=<<table border="0" cellborder="1" cellspacing="0" cellpadding="4">'
    yield f'    <tr><td bgcolor="#dde6f0">{_text(box.label)}</td></tr>'
    yield from (f'    <tr><td port="{port}" align="left">{_text(label)}</td></tr>' for port, label in box.lines)
    yield "  </table>>];"


def _link(link: Link) -> str:
    traits = [f'label="{link.label}"'] * bool(link.label) + ["style=dashed"] * link.is_indirect
    traits += ['color="#b45f06"', 'fontcolor="#b45f06"'] * link.is_guess
    side = "e" if link.source.box == link.target.box else "w"
    return f"  {_end(link.source, 'e')} -> {_end(link.target, side)}" + (f" [{', '.join(traits)}];" if traits else ";")


def _end(end: End, side: str) -> str:
    return f"{end.box}:{end.port}:{side}" if end.port else end.box


def _text(label: str) -> str:
    """Graphviz expands `\\N` and its like in any label, and some versions take `]` for the end of the text."""
    return escape(label.replace("\\", "\\\\"), quote=False).replace("]", "&#93;")
