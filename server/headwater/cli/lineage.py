"""`headwater lineage`."""

from enum import StrEnum
from typing import Annotated

import typer

from headwater.cli.lineage_text import column_text, workspace_text
from headwater.cli.loading import DialectOption, PathArgument, loaded
from headwater.cli.narrowing import narrowed
from headwater.cli.output import OutputOption, write_bytes, write_lines
from headwater.cli.query_log import SaveOption, SchedulerOption, read_if_log, refuse_to_replace
from headwater.model.lineage import Detail
from headwater.project.errors import InputError


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


def lineage(
    path: PathArgument = ".",
    column: Annotated[
        str | None, typer.Option("--column", "-c", metavar="REL.COL", help="Follow one column to the base tables.")
    ] = None,
    detail: Annotated[
        Detail,
        typer.Option(help="One hop between relations; every step; base tables to final columns; or tables only."),
    ] = Detail.RELATIONS,
    form: Annotated[Format, typer.Option("--format", "-f", help="A readable tree, or data.")] = Format.TEXT,
    dialect: DialectOption = None,
    output: OutputOption = None,
    save: SaveOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Show where each column comes from. PATH may also be a query log."""
    from headwater.export.lineage_json import encode
    from headwater.features.lineage import lineage as lineage_of

    if column is not None and detail is Detail.TABLES:
        raise InputError("--column cannot be used with --detail tables, which has no columns")
    refuse_to_replace(path, output)
    if log := read_if_log(path, dialect, save, scheduler):
        result = log.lineage(detail)
    else:
        with loaded(path, dialect) as workspace:
            # One path has one file of settings.
            severity = workspace.settings_of(next(iter(workspace.index.paths), "")).severity
            result = lineage_of(workspace.index, detail, severity)
    result, roots = (result, []) if column is None else narrowed(result, column)
    if form is Format.JSON:
        write_bytes(encode(result), output)
    else:
        write_lines(column_text(result, roots) if roots else workspace_text(result), output)
