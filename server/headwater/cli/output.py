"""Writes results: styled on a terminal, plain in a pipe, and atomically in a file."""

import os
import re
import sys
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from headwater.cli.destination import STANDARD_OUTPUT, write_file

Line = list[tuple[str, str]]
"""Pieces of text, each with a Rich style."""

OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this file, not to standard output.")
]

# Names and source lines come from files, and must not send escape sequences to the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")
_LINES_AT_ONCE = 500


class Outcome(NamedTuple):
    """All that a command gives, as plain data."""

    report: list[Line] | bytes
    has_errors: bool
    note: str = ""
    """For standard error."""

    def write(self, file: Path | None) -> None:
        if isinstance(self.report, bytes):
            write_bytes(self.report, file)
        else:
            write_lines(self.report, file)
        if self.note:
            typer.echo(self.note, err=True)


def write_lines(lines: Iterable[Line], file: Path | None = None) -> None:
    if file not in (None, STANDARD_OUTPUT) or not sys.stdout.isatty():
        text = "".join(_printable("".join(piece for piece, _ in line)) + "\n" for line in lines)
        write_bytes(text.encode(errors="replace"), file)
        return
    from rich.console import Console
    from rich.text import Text

    console = Console(soft_wrap=True, highlight=False)
    texts = (Text.assemble(*((_printable(piece), style) for piece, style in line)) for line in lines)
    while batch := list(islice(texts, _LINES_AT_ONCE)):
        console.print(Text("\n").join(batch))


def write_bytes(data: bytes, file: Path | None = None) -> None:
    if file is None or file == STANDARD_OUTPUT:
        _write_to_standard_output(data)
    else:
        write_file(file, data)


def show_help_without_command(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        typer.echo(context.get_help(), err=True)
        raise typer.Exit(2)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _write_to_standard_output(data: bytes) -> None:
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        # The reader has closed the pipe. What is still buffered must not fail again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)
