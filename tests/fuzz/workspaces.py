"""Edits each kind of file at random, in the workspaces of `tests/cases/`: `python -m tests.fuzz.workspaces 20`.

The number is that of edits to each workspace. None may cause a fault, and the index must then equal a fresh one.
"""

import random
import re
import shutil
import sys
import tempfile
import traceback
from concurrent.futures import Executor, Future
from pathlib import Path

from headwater.base import paths
from headwater.base.faults import FAILED
from headwater.export.report import lineage
from headwater.service.reports import report_on
from headwater.workers.lanes import Lanes
from headwater.workspace.loading.cache import Cache
from headwater.workspace.workspace import Workspace
from tests.fuzz.targets import cases
from tests.support.folders import write_files

KINDS = "bigquery_schemas dataform dbt dynamic lookml migrations python routines scripts sqlmesh templates".split()
_TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)


class _Inline(Executor):
    """An exception in what a worker would run is raised here."""

    def submit(self, function, /, *arguments):
        future = Future()
        future.set_result(function(*arguments))
        return future


def _opened(root, dialect):
    workspace = Workspace(dialect=dialect, lanes=Lanes(_Inline(), _Inline(), 1), cache=Cache(None))
    workspace.inventory.add_folder(paths.normal(root))
    return workspace


def _edited(rng, text, others):
    """Another name, a line less or more, or a few tokens from elsewhere."""
    choice = rng.random()
    if choice < 0.35 and (words := re.findall(r"[a-z_]\w*", text)):
        new = rng.choice(re.findall(r"[a-z_]\w*", text + " " + others))
        return re.sub(rf"\b{rng.choice(words)}\b", new, text, count=rng.choice([0, 1]))
    split = _TOKEN.findall if choice < 0.7 else lambda each: each.splitlines(keepends=True)
    parts, spare = split(text), split(others)
    at, other = rng.randint(0, len(parts)), rng.randint(0, len(spare))
    parts[at : at + rng.choice([0, 1, 1, 3])] = spare[other : other + rng.choice([0, 1, 3])]
    return "".join(parts)


def _keeps_a_last_shape(index):
    statements = (step.statement for script in index.scripts for step in script.offsets)
    return any(each.problems and not each.packed_body for each in statements)


def _pointed_into(report):
    return [related.location.path for each in report.diagnostics for related in each.related]


def check_edits(case, root, count, seed=0):
    """Gives how many times the index was compared with a fresh one."""
    rng, original = random.Random(f"{case['id']}{seed}"), case["files"]
    workspace, reports, compared = _opened(write_files(root, original), case.get("dialect")), {}, 0
    for _ in range(count):
        index = workspace.load()
        changed = workspace.take_changed_paths()
        changed |= {path for path, report in reports.items() if not changed.isdisjoint(_pointed_into(report))}
        reports |= {path: report_on(workspace, path) for path in changed}
        for path in index.paths:
            for each in reports[path].diagnostics:
                assert FAILED not in each.message, each
                assert 0 <= each.location.start <= each.location.end <= len(index.file(each.location.path).text), each
        if not _keeps_a_last_shape(index):
            fresh = _opened(root, case.get("dialect"))
            assert lineage(index) == lineage(fresh.load()), "the lineage differs"
            for path in index.paths:
                assert reports[path] == report_on(fresh, path), (reports[path], report_on(fresh, path))
            compared += 1
        name, choice = rng.choice(sorted(original)), rng.random()
        if choice < 0.1:
            (root / name).unlink(missing_ok=True)
        else:
            others = "\n".join(original.values())
            write_files(root, {name: original[name] if choice < 0.35 else _edited(rng, original[name], others)})
        workspace.inventory.rescan([paths.normal(root / name)])
    return compared


def main(count, seed="0", *kinds):
    failures = compared = 0
    for case in cases(*kinds or KINDS):
        folder = Path(tempfile.mkdtemp(prefix="headwater-"))
        try:
            compared += check_edits(case, folder, int(count), seed)
            shutil.rmtree(folder)
        except Exception:
            failures += 1
            print(f"{case['id']} fails, as left in {folder}:\n{traceback.format_exc()[-1500:]}")
    print(f"{compared:,} states equal a fresh index, and {failures} workspaces fail")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
