"""Workspaces in memory, written as one text: `--- name` starts a file, and `$0` is the cursor."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from textwrap import dedent

from headwater.workers.lanes import Lanes
from headwater.workspace.workspace import Workspace

CURSOR = "$0"


def files_in(text):
    first, *rest = re.split(r"^--- (.+)\n", dedent(text).lstrip("\n"), flags=re.MULTILINE)
    return ({"main.sql": first} if first else {}) | dict(zip(rest[::2], rest[1::2], strict=True))


@contextmanager
def drafted(text, dialect="postgres"):
    """Gives a loaded workspace, and the path and the offset of the cursor. A thread starts sooner than a worker."""
    files, pool = files_in(text), ThreadPoolExecutor(1)
    path = next(name for name, own in files.items() if CURSOR in own)
    with Workspace(dialect=dialect, lanes=Lanes(pool, pool, 1)) as workspace:
        workspace.add_texts({name: own.replace(CURSOR, "") for name, own in files.items()})
        workspace.load()
        yield workspace, path, files[path].index(CURSOR)
