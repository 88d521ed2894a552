"""`headwater diff`."""

from typing import Annotated, Literal

import typer

from headwater.cli.destination import check_destination
from headwater.cli.loading import DialectOption, PathArgument, progress_bar
from headwater.cli.output import OutputOption, write_bytes, write_lines

DiffFormat = Literal["text", "json", "markdown"]


def diff(
    revision: Annotated[str, typer.Argument(metavar="REV", help="A git revision, such as HEAD or main.")],
    path: PathArgument = ".",
    form: Annotated[DiffFormat, typer.Option("--format", "-f", help="For a terminal, a program or a review.")] = "text",
    dialect: DialectOption = None,
    output: OutputOption = None,
) -> None:
    """Show what the changes since a git revision do. Exit with 1 if something breaks."""
    from headwater.cli.comparison_text import comparison_text
    from headwater.export.impact_json import comparison_json
    from headwater.export.impact_markdown import comparison_markdown
    from headwater.service.differences import difference_from

    check_destination(output, [path])
    with progress_bar() as on_progress:
        index, comparison, warning = difference_from(revision, path, dialect, on_progress)
    if warning:
        typer.echo(f"headwater: warning: {warning}", err=True)
    check_destination(output, index.paths)
    if form == "text":
        write_lines(comparison_text(index, comparison, path), output)
    elif form == "json":
        write_bytes(comparison_json(index, comparison), output)
    else:
        write_bytes(comparison_markdown(index, comparison).encode(errors="replace"), output)
    if comparison.breaks_something:
        raise typer.Exit(1)
