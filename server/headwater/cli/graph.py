"""`headwater graph`."""

from pathlib import Path
from typing import Annotated

import typer

from headwater.cli.destination import STANDARD_OUTPUT
from headwater.cli.loading import DialectOption, PathArgument, loaded
from headwater.cli.output import write_bytes


def graph(
    path: PathArgument = ".",
    dialect: DialectOption = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The page to write.")] = Path(
        "lineage.html"
    ),
    focus: Annotated[str | None, typer.Option(metavar="REL[.COL]", help="What the page shows when it opens.")] = None,
) -> None:
    """Write the lineage graph as one HTML page that works offline. It holds the SQL without its values."""
    from headwater.export.html import to_html

    with loaded(path, dialect, output) as (workspace, _):
        page = to_html(workspace.index, focus, f"Lineage of {Path(path).resolve().name}")
    write_bytes(page.encode(errors="replace"), output)
    if output != STANDARD_OUTPUT:
        typer.echo(f"Wrote {output}", err=True)
