"""`headwater dependents`."""

from typing import Annotated, Literal

import typer

from headwater.cli.loading import DialectOption, PathArgument, loaded
from headwater.cli.output import OutputOption, write_bytes, write_lines

DependentsFormat = Literal["text", "json"]


def dependents(
    name: Annotated[str, typer.Argument(metavar="REL[.COL]", help="A table or a view, or one of its columns.")],
    path: PathArgument = ".",
    form: Annotated[DependentsFormat, typer.Option("--format", "-f", help="A readable list, or data.")] = "text",
    dialect: DialectOption = None,
    output: OutputOption = None,
) -> None:
    """Show what breaks or changes with a column or a relation."""
    from headwater.cli.impact_text import dependents_text
    from headwater.service.loading import names_from
    from headwater.service.questions import dependents_of

    with loaded(path, dialect, output, around=True) as (workspace, _):
        index, search = workspace.index, workspace.file_search()
    answer = dependents_of(index, name, search)
    if form == "json":
        from headwater.export.impact_json import dependents_json

        write_bytes(dependents_json(index, answer, names_from(path)), output)
    else:
        write_lines(dependents_text(index, answer, path), output)
