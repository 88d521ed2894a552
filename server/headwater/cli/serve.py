"""`headwater serve`."""

from typing import Annotated

import typer


def serve(
    stdio: Annotated[bool, typer.Option("--stdio", help="Changes nothing. Some editors pass it.")] = False,
) -> None:
    """Run the language server on standard input and output."""
    from headwater.lsp import launch

    launch.serve()
