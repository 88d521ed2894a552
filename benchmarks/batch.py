"""Runs one command, by default with an empty cache, and measures it with its workers. It needs a POSIX system."""

import os
import resource
import subprocess
import sys
import tempfile
from typing import NamedTuple


class Run(NamedTuple):
    seconds: float
    """Of processor time."""
    megabytes: float
    """The peak of its largest process."""
    output: bytes


def run_headwater(*arguments: str) -> Run:
    return run_python("-m", "headwater", *arguments)


def run_python(*arguments: str) -> Run:
    with tempfile.TemporaryDirectory() as cache:
        return run([sys.executable, *arguments], cache)


def run(command: list[str], cache: str, statuses: tuple[int, ...] = (0,)) -> Run:
    process = subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"XDG_CACHE_HOME": cache})
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in statuses:
        raise SystemExit(f"{' '.join(command)} failed")
    return Run(usage.ru_utime + usage.ru_stime, _megabytes(usage), output)


def _megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
