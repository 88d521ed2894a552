"""`headwater check`."""

from typing import Annotated, Literal

import typer

from headwater.cli.database import DEFAULT_TIMEOUT, DatabaseOption, TimeoutOption, ask_database, refuse_stray_words
from headwater.cli.loading import DialectOption, PathArgument, loaded
from headwater.cli.output import OutputOption

CheckFormat = Literal["text", "json", "sarif", "github"]


def check(
    context: typer.Context,
    path: PathArgument = ".",
    form: Annotated[CheckFormat, typer.Option("--format", "-f", help="For a terminal, a program or CI.")] = "text",
    dialect: DialectOption = None,
    output: OutputOption = None,
    unanalysed: Annotated[
        bool, typer.Option("--unanalysed", help="List only the statements that were not fully checked, and why.")
    ] = False,
    allow_empty: Annotated[bool, typer.Option("--allow-empty", help="Pass if there are no SQL files.")] = False,
    database: DatabaseOption = None,
    timeout: TimeoutOption = DEFAULT_TIMEOUT,
) -> None:
    """Report mistakes, with their source lines. Exit with 1 if there is an error."""
    from headwater.cli.check_report import write_report
    from headwater.model.problems import Severity
    from headwater.service.loading import require_sql
    from headwater.service.reports import report_on

    refuse_stray_words(path, context.args, database)
    with loaded(path, dialect, output, around=True) as (workspace, files):
        if not allow_empty:
            require_sql(path, workspace)
        found = {} if database is None else ask_database(workspace.index, files, database, timeout)
        reports = {file: report_on(workspace, file, found.get(file, [])) for file in files}
        write_report(workspace.index, reports, path, form, output, only_unanalysed=unanalysed)
    if any(diagnostic.severity is Severity.ERROR for report in reports.values() for diagnostic in report.diagnostics):
        raise typer.Exit(1)
