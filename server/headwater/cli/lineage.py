"""`headwater lineage`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from headwater.cli.lineage_text import column_text, faults_of, workspace_text
from headwater.cli.loading import DialectOption, PathArgument, loaded
from headwater.cli.output import OutputOption, write_bytes, write_lines
from headwater.cli.query_log import SaveOption, SchedulerOption, read_if_log
from headwater.export import formats
from headwater.model.lineage import ColumnKey, Detail, Lineage

LineageFormat = Literal["text", "json", "openlineage", "lineagex", "mermaid", "dot", "csv"]


def lineage(
    path: PathArgument = ".",
    column: Annotated[
        str | None, typer.Option("--column", "-c", metavar="REL.COL", help="Follow one column to the base tables.")
    ] = None,
    detail: Annotated[
        Detail,
        typer.Option(help="One hop between relations; every step; base tables to final columns; or tables only."),
    ] = Detail.RELATIONS,
    form: Annotated[LineageFormat, typer.Option("--format", "-f", help="A readable tree, or data.")] = "text",
    namespace: Annotated[
        str | None, typer.Option(metavar="URI", help="For OpenLineage: where the tables are, as in postgres://db:5432.")
    ] = None,
    dialect: DialectOption = None,
    output: OutputOption = None,
    save: SaveOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Show where each column comes from. PATH may also be a query log."""
    from headwater.export.report import lineage as lineage_of

    formats.check_options(form, column, namespace)
    level = detail
    if column is not None:
        from headwater.lineage.narrowing import level_to_search, narrowed

        level = level_to_search(detail)
    if log := read_if_log(path, dialect, output, save, scheduler):
        index, result = log.index, log.lineage(level)
    else:
        with loaded(path, dialect, output) as (workspace, _):
            # One path has one file of settings.
            settings = workspace.settings_of(next(iter(workspace.index.paths), ""))
        index, result = workspace.index, lineage_of(workspace.index, level, settings.severity)
        namespace = namespace or settings.openlineage_namespace
    roots: list[ColumnKey] = []
    if column is not None:
        result, roots = narrowed(index, result, column, detail)
    if form == "text" and roots:
        from headwater.cli.column_notes import ColumnNotes

        # A log's literals are masked, so its formulas would mislead.
        write_lines(column_text(result, roots, None if log else ColumnNotes(index, result)), output)
    elif form == "text":
        write_lines(workspace_text(result), output)
    else:
        _export(result, formats.ExportFormat(form), namespace, output)
    # The other formats have no place to say that lineage is missing.
    if form not in ("text", "json") and not log and (faults := faults_of(result, with_unanalysed=True)):
        typer.echo(f"headwater: warning: {faults}", err=True)


def _export(result: Lineage, form: formats.ExportFormat, namespace: str | None, output: Path | None) -> None:
    data = formats.exported(result, form, namespace)
    write_bytes(data, output)
    if form is formats.ExportFormat.MERMAID:
        from headwater.export.mermaid import size_warning

        if warning := size_warning(data):
            typer.echo(f"headwater: warning: {warning}; try --column, --detail tables or --format dot", err=True)
