"""`headwater schema pull` and `headwater schema import`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from headwater.base.errors import InputError
from headwater.cli.destination import STANDARD_OUTPUT, is_replaced, start_of
from headwater.cli.output import counted, show_help_without_command, write_bytes

if TYPE_CHECKING:
    from headwater.sources.catalogs.snapshot import SnapshotTable

schema = typer.Typer(
    callback=show_help_without_command,
    help="Get the columns of tables that no file declares.",
    invoke_without_command=True,
    rich_markup_mode=None,
)

_SNAPSHOT = Path("schema.snapshot.sql")
_Output = Annotated[
    Path, typer.Option("--output", "-o", metavar="FILE", help="The snapshot to write, or - to print it.")
]


@schema.command()
def pull(
    # Unquoted words are taken too, as a complaint about them would print the password.
    dsn: Annotated[list[str], typer.Argument(metavar="DSN", help="A URL such as postgresql://USER@HOST/DATABASE.")],
    schemas: Annotated[
        list[str] | None, typer.Option("--schema", metavar="NAME", help="Only this schema. May be repeated.")
    ] = None,
    views: Annotated[bool, typer.Option("--views", help="Include the queries of views.")] = False,
    output: _Output = _SNAPSHOT,
) -> None:
    """Write the tables of a PostgreSQL database as a SQL snapshot."""
    from headwater.sources.catalogs import pull as catalog

    _refuse_other_file(output)
    _write(catalog.pull(" ".join(dsn), schemas or (), with_views=views), catalog.DIALECT, output)


@schema.command("import")
def import_(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="CSV, JSON or Parquet, with a row a column.")],
    dialect: Annotated[
        str | None, typer.Option("--dialect", "-d", metavar="NAME", help="By default told by the file's header.")
    ] = None,
    output: _Output = _SNAPSHOT,
) -> None:
    """Write a SQL snapshot from an export. It may be of information_schema.columns, or of a Hive metastore."""
    from headwater.dialects.names import dialect_named
    from headwater.sources.catalogs.exports import import_tables

    _refuse_other_file(output)
    imported = import_tables(files, dialect and dialect_named(dialect))
    for warning in imported.warnings:
        typer.echo(f"headwater: warning: {warning}", err=True)
    _write(imported.tables, imported.dialect, output)


def _refuse_other_file(output: Path) -> None:
    from headwater.sources.catalogs.snapshot import is_snapshot

    start = start_of(output) if is_replaced(output) else b""
    if start.strip() and not is_snapshot(start.decode("ascii", "ignore").replace("\0", "")):
        raise InputError(f'"{output}" is not a snapshot, so it was not replaced')


def _write(tables: list[SnapshotTable], dialect: str | None, output: Path) -> None:
    from headwater.sources.catalogs.snapshot import snapshot_text

    write_bytes(snapshot_text(tables, dialect).encode(errors="replace"), output)
    if output != STANDARD_OUTPUT:
        columns = sum(len(table.columns) for table in tables)
        typer.echo(f"Wrote {counted(len(tables), 'table')} with {counted(columns, 'column')} to {output}", err=True)
