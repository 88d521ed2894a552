"""Makes many random edits in one workspace: `python -m tests.fuzz.soak 20000`.

It fails if memory grows after the first quarter, or if the index ever differs from a fresh one.
"""

import gc
import random
import sys
import tempfile
from pathlib import Path

import psutil

from headwater.base import paths
from headwater.export.report import lineage
from headwater.ide.hover import hover
from headwater.service.reports import report_on
from headwater.workers.lanes import Lanes
from headwater.workspace.loading.cache import Cache
from headwater.workspace.workspace import Workspace
from tests.index.test_updates import random_edit
from tests.support.folders import write_files

_CHECKS = 20
_MAX_GROWTH = 1.1


def _edit(rng, workspace, root, files, number):
    """Saves an edit, or types it first. Names are ever new, so that whatever keeps old ones shows."""
    for name in random_edit(rng, files):
        path, text = paths.normal(root / name), "".join(files.get(name, ()))
        if name not in files:
            (root / name).unlink(missing_ok=True)
        else:
            text += f"CREATE VIEW v{number} AS SELECT x AS c{number} FROM ta JOIN missing{number} USING (y);\n"
            if rng.random() < 0.5:
                workspace.inventory.set_buffer(path, text)
                hover(workspace.run(workspace.prepare([path])), path, rng.randrange(len(text)), str)
            write_files(root, {name: text})
        workspace.inventory.set_buffer(path, None)
        workspace.inventory.rescan([path])
    if rng.random() < 0.7:  # Otherwise the next edit comes first.
        workspace.load()
        for path in workspace.take_changed_paths():
            report_on(workspace, path)


def _opened(root, lanes, cache):
    workspace = Workspace(dialect="postgres", lanes=lanes, cache=cache)
    workspace.add_path(root)
    return workspace


def soak(edits, folder):
    """Yields the megabytes in use, and the count of objects, at each check."""
    rng, files, root, lanes = random.Random(0), {}, write_files(folder / "sql", {}), Lanes.for_editor()
    with _opened(root, lanes, Cache(folder / "cache.db")) as workspace:
        for number in range(1, edits + 1):
            _edit(rng, workspace, root, files, number)
            if number % (edits // _CHECKS) == 0:
                assert lineage(workspace.load()) == lineage(_opened(root, lanes, Cache(None)).load()), number
                workspace.run(workspace.cache.flush())  # As a server does when typing pauses.
                gc.collect()
                yield psutil.Process().memory_info().rss / 2**20, sys.getallocatedblocks()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sizes = []
        for megabytes, objects in soak(int(sys.argv[1]), Path(temporary)):
            print(f"{megabytes:.1f} MB, {objects:,} objects", flush=True)
            sizes.append(megabytes)
    assert sizes[-1] < sizes[_CHECKS // 4] * _MAX_GROWTH, "memory grows"
