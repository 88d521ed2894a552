"""Times commands on a real folder, as a ratio to another build in the same run. It needs a POSIX system.

    python benchmarks/commands.py FOLDER COLUMN --baseline COMMAND

Times are processor time, start-up and workers included. The edit adds a comment to one file of a copy.
"""

import argparse
import shlex
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from batch import run

RUNS = 3


def measure(command: list[str], source: Path, column: str) -> dict[str, float]:
    def seconds(*arguments: str) -> float:
        return run([*command, *arguments, str(folder)], scratch, statuses=(0, 1)).seconds

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(source, Path(scratch, "folder")))
        times = {"cold check": seconds("check"), "check again": seconds("check")}
        times["dependents"] = seconds("dependents", column)
        files = sorted(path for path in folder.rglob("*.sql") if "macros" not in path.parts)
        with files[len(files) // 2].open("ab") as file:
            file.write(b"\n-- An edit.\n")
        return times | {"check after an edit": seconds("check")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("column", help="to find the dependents of, as RELATION.COLUMN")
    parser.add_argument("--baseline", type=shlex.split, required=True, help="the other build's `headwater`")
    arguments = parser.parse_args()
    commands = [sys.executable, "-m", "headwater"], arguments.baseline
    turns = [[measure(each, arguments.folder, arguments.column) for each in commands] for _ in range(RUNS)]
    for name in turns[0][0]:
        seconds, ratio = median(ours[name] for ours, _ in turns), median(a[name] / b[name] for a, b in turns)
        print(f"{name:<22}{seconds:6.2f} s{ratio:6.2f} x baseline")


if __name__ == "__main__":
    main()
