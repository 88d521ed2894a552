"""`headwater unused`."""

from typing import Annotated, Literal

import typer

from headwater.cli.loading import DialectOption, PathArgument, loaded
from headwater.cli.output import OutputOption, write_bytes, write_lines

UnusedFormat = Literal["text", "json"]


def unused(
    path: PathArgument = ".",
    form: Annotated[UnusedFormat, typer.Option("--format", "-f", help="A readable list, or data.")] = "text",
    dialect: DialectOption = None,
    output: OutputOption = None,
) -> None:
    """List the columns and relations that nothing reads."""
    from headwater.base.errors import InputError
    from headwater.cli.unused_text import unused_text
    from headwater.service.loading import names_from
    from headwater.service.unused import unused_in

    with loaded(path, dialect, output, whole=True) as (workspace, files):
        index, search = workspace.index, workspace.file_search()
    if not files:
        raise InputError(f'there are no SQL files in "{path}"')
    report = unused_in(index, search).within(set(files))
    if form == "json":
        from headwater.export.impact_json import unused_json

        write_bytes(unused_json(index, report, names_from(path)), output)
    else:
        write_lines(unused_text(index, report, path), output)
