"""The command line."""

import gc
import sys

from headwater.base.version import __version__


def main() -> None:
    # These two must start fast, and need none of the imports that the other commands do.
    if sys.argv[1:] == ["--version"]:
        print(f"headwater {__version__}")
    elif sys.argv[1:] in (["serve"], ["serve", "--stdio"]):
        from headwater.lsp.launch import serve

        serve()
    else:
        # What outlives one statement lasts until the command ends, so a full collection would find nothing.
        gc.set_threshold(100_000, 10, 1_000_000)
        from headwater.cli.app import run
        from headwater.workers.lanes import allow_forks

        allow_forks()
        run()
