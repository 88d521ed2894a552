"""The interactive graph, in a notebook or as a page."""

from dataclasses import dataclass, field
from html import escape

# Without `allow-same-origin` the page cannot reach the notebook, and so not its kernel either.
_ALLOWED = "allow-scripts allow-downloads"


@dataclass(frozen=True)
class Graph:
    """A notebook draws it. It works offline, and holds the SQL without its values."""

    html: str = field(repr=False)
    """A whole page, to save and open in a browser."""
    height: int = 600
    """In pixels."""

    def _repr_html_(self) -> str:
        style = f"width: 100%; height: {self.height:d}px; border: 0"
        frame = f'<iframe title="Lineage" sandbox="{_ALLOWED}" style="{style}" srcdoc="{escape(self.html)}"></iframe>'
        return f"<div>{frame}</div>"
