"""What `headwater lineage` does with a query log."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from headwater.base.errors import InputError
from headwater.cli.destination import STANDARD_OUTPUT, check_destination
from headwater.cli.output import counted, write_bytes

if TYPE_CHECKING:
    from headwater.sources.logs.analysis import LogAnalysis

SaveOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help='For a query log: save its statements, for "logs" in headwater.toml.'),
]
SchedulerOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="For a query log: parse on this Dask cluster.")
]


def read_if_log(
    path: str, dialect: str | None, output: Path | None, save: Path | None, scheduler: str | None
) -> LogAnalysis | None:
    """None if the path is SQL. What was skipped is told on standard error, whatever the format of the result."""
    from headwater.sources.logs.files import is_log

    if not is_log(path):
        if save or scheduler:
            raise InputError(f'--save and --scheduler are for query logs, and "{path}" is not named like one')
        return None
    from headwater.sources.logs import saved
    from headwater.sources.logs.analysis import analyse_log

    check_destination(output, [path])
    check_destination(save, [path], may_be_saved_log=True)
    if save and output and save != STANDARD_OUTPUT and os.path.realpath(save) == os.path.realpath(output):
        raise InputError(f'--save and --output both name "{save}"')
    with _row_counter() as on_progress:
        analysis = analyse_log(path, dialect, scheduler, on_progress)
    for warning in analysis.warnings:
        typer.echo(f"headwater: warning: {path}: {warning.message}", err=True)
    distinct = f"{len(analysis.parsed):,} distinct ones kept"
    typer.echo(f"Read {counted(analysis.statements, 'statement')} ({distinct}); {analysis.failed:,} failed", err=True)
    if save:
        write_bytes(saved.encode(analysis.log), save)
    return analysis


@contextmanager
def _row_counter() -> Iterator[Callable[[int], object] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console

    with Console(stderr=True).status("Reading the log") as status:
        yield lambda rows: status.update(f"Reading the log: {rows:,} statements")
