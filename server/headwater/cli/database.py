"""`headwater check --database`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Annotated

import typer

from headwater.base.errors import InputError

if TYPE_CHECKING:
    from headwater.service.reports import Report
    from headwater.workspace.workspace import Workspace

DatabaseOption = Annotated[
    str | None,
    typer.Option(metavar="DSN", help="Have this PostgreSQL database plan each query, and report where it disagrees."),
]
TimeoutOption = Annotated[
    float, typer.Option(metavar="SECONDS", min=0.001, max=3600, help="How long the database may take over one query.")
]
DEFAULT_TIMEOUT = 5.0


def refuse_stray_words(path: str, others: list[str], dsn: str | None) -> None:
    """They may be the rest of a connection string that lacks its quotes, so no message repeats them."""
    if dsn is not None and (others or not os.path.lexists(path)):
        raise InputError("give one PATH that exists, and put the connection string in quotes")
    if others:
        raise InputError("check takes one PATH")


def with_verdicts(workspace: Workspace, reports: dict[str, Report], dsn: str, timeout: float) -> dict[str, Report]:
    from msgspec.structs import replace

    from headwater.diagnostics.collect import configured
    from headwater.sources.catalogs.planning import Verdict, compare

    index = workspace.index
    found, verdicts = compare(index, reports, dsn, timeout)
    typer.echo(
        f"Queries compared with PostgreSQL: {', '.join(f'{verdicts[each]:,} {each}' for each in Verdict)}", err=True
    )
    merged = {}
    for path, report in reports.items():
        file = index.file(path)
        added = configured(file, found.get(path, []), workspace.settings_of(path).severity) if file else []
        diagnostics = sorted([*report.diagnostics, *added], key=lambda diagnostic: diagnostic.location)
        merged[path] = replace(report, diagnostics=tuple(diagnostics))
    return merged
