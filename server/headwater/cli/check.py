"""`headwater check`."""

from typing import Annotated

import typer

from headwater.cli.check_report import Format, write_report
from headwater.cli.database import DEFAULT_TIMEOUT, DatabaseOption, TimeoutOption, refuse_stray_words, with_verdicts
from headwater.cli.loading import DialectOption, PathArgument, loaded
from headwater.cli.output import OutputOption, refuse_to_replace_input


def check(
    context: typer.Context,
    path: PathArgument = ".",
    form: Annotated[Format, typer.Option("--format", "-f", help="For a terminal, a program or CI.")] = Format.TEXT,
    dialect: DialectOption = None,
    output: OutputOption = None,
    unanalysed: Annotated[
        bool, typer.Option("--unanalysed", help="List only the statements that were not analysed, with the reasons.")
    ] = False,
    database: DatabaseOption = None,
    timeout: TimeoutOption = DEFAULT_TIMEOUT,
) -> None:
    """Report mistakes, with their source lines. Exit with 1 if there is an error."""
    from headwater.model.problems import Severity
    from headwater.project.reports import report_on

    refuse_stray_words(path, context.args, database)
    refuse_to_replace_input(path, output)
    with loaded(path, dialect) as workspace:
        reports = [report_on(workspace, file) for file in sorted(workspace.index.paths)]
        if database is not None:
            reports = with_verdicts(workspace, reports, database, timeout)
        write_report(workspace.index, reports, path, form, output, only_unanalysed=unanalysed)
    if any(diagnostic.severity is Severity.ERROR for report in reports for diagnostic in report.diagnostics):
        raise typer.Exit(1)
