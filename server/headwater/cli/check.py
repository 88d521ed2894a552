"""`headwater check`."""

import os
from typing import Annotated, Literal

import typer

from headwater.base import paths
from headwater.base.errors import InputError
from headwater.cli.database import DEFAULT_TIMEOUT, DatabaseOption, TimeoutOption, ask_database, refuse_stray_words
from headwater.cli.destination import check_destination
from headwater.cli.loading import DialectOption, PathArgument, progress_bar
from headwater.cli.output import Outcome, OutputOption

CheckFormat = Literal["text", "json", "sarif", "github"]


def check(
    context: typer.Context,
    path: PathArgument = ".",
    form: Annotated[CheckFormat, typer.Option("--format", "-f", help="For a terminal, a program or CI.")] = "text",
    dialect: DialectOption = None,
    output: OutputOption = None,
    since: Annotated[
        str | None, typer.Option(metavar="REV", help="Report only what is new since this git revision.")
    ] = None,
    unanalysed: Annotated[
        bool, typer.Option("--unanalysed", help="List only the statements that were not fully checked, and why.")
    ] = False,
    allow_empty: Annotated[bool, typer.Option("--allow-empty", help="Pass if there are no SQL files.")] = False,
    database: DatabaseOption = None,
    timeout: TimeoutOption = DEFAULT_TIMEOUT,
) -> None:
    """Report mistakes, with their source lines. Exit with 1 if there is an error."""
    from headwater.service.cached_answers import remembered
    from headwater.service.loading import load_read, read_around, require_sql
    from headwater.workspace.files.git import repository_of
    from headwater.workspace.workspace import Workspace

    def work_out() -> Outcome:
        from headwater.cli.check_report import checked

        with progress_bar() as on_progress:
            files = load_read(workspace, file, on_progress)
        if not allow_empty:
            require_sql(path, workspace)
        found = {} if database is None else ask_database(workspace.index, files, database, timeout)
        return checked(workspace, path, files, found, form, since, only_unanalysed=unanalysed)

    refuse_stray_words(path, context.args, database)
    if since is not None and database is not None:
        raise InputError("--since cannot be used with --database, which tells nothing of an earlier revision")
    check_destination(output, [path])
    with Workspace(dialect=dialect) as workspace:
        with progress_bar() as on_progress:
            file = read_around(workspace, path, on_progress)
        check_destination(output, [*workspace.inventory.folders, *workspace.inventory.documents])
        if since is None and database is None:
            places = path, file, os.getcwd(), repository_of(paths.normal(path))
            outcome = remembered(workspace, ("check", places, form, unanalysed, allow_empty), Outcome, work_out)
        else:
            outcome = work_out()
        outcome.write(output)
    if outcome.has_errors:
        raise typer.Exit(1)
