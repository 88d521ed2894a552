"""`headwater check`."""

from typing import Annotated

import typer

from headwater.cli.database import DEFAULT_TIMEOUT, DatabaseOption, TimeoutOption, refuse_stray_words, with_verdicts
from headwater.cli.loading import DialectOption, PathArgument, loaded
from headwater.cli.output import write_lines


def check(
    context: typer.Context,
    path: PathArgument = ".",
    dialect: DialectOption = None,
    unanalysed: Annotated[
        bool, typer.Option("--unanalysed", help="List only the statements that were not analysed, with the reasons.")
    ] = False,
    database: DatabaseOption = None,
    timeout: TimeoutOption = DEFAULT_TIMEOUT,
) -> None:
    """Report mistakes, with their source lines. Exit with 1 if there is an error."""
    from headwater.cli.diagnostics_text import check_text
    from headwater.model.problems import Severity
    from headwater.project.reports import report_on

    refuse_stray_words(path, context.args, database)
    with loaded(path, dialect) as workspace:
        reports = [report_on(workspace, file) for file in sorted(workspace.index.paths)]
        if database is not None:
            reports = with_verdicts(workspace, reports, database, timeout)
        write_lines(check_text(workspace.index, reports, path, only_unanalysed=unanalysed))
    if any(diagnostic.severity is Severity.ERROR for report in reports for diagnostic in report.diagnostics):
        raise typer.Exit(1)
