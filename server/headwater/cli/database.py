"""`headwater check --database`."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated

import typer

from headwater.base.errors import InputError

if TYPE_CHECKING:
    from headwater.diagnostics.collect import Diagnostic
    from headwater.index.index import Index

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


def ask_database(index: Index, files: list[str], dsn: str, timeout: float) -> Mapping[str, list[Diagnostic]]:
    from headwater.sources.catalogs.planning import Verdict, compare

    found, verdicts = compare(index, files, dsn, timeout)
    typer.echo(
        f"Queries compared with PostgreSQL: {', '.join(f'{verdicts[each]:,} {each}' for each in Verdict)}", err=True
    )
    return found
