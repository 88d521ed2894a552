"""`make` on machines whose `python3` is too old."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name == "nt" or not shutil.which("make"), reason="needs make and a POSIX shell")

MAKEFILE = Path(__file__).parents[1] / "Makefile"
OLD = f'''exec "{sys.executable}" -c "import sys; sys.version_info = (3, 9, 6); $2"'''
NEW = f'exec "{sys.executable}" "$@"'
WITHOUT_VENV = f'[ "$2" = venv ] && {{ : > .venv; exit 1; }}; {NEW}'


def make(folder, programs):
    for name, script in (programs | {"bin/rm": f'exec {shutil.which("rm")} "$@"'}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    command = [shutil.which("make"), "-f", MAKEFILE, ".venv/pyvenv.cfg"]
    return subprocess.run(command, cwd=folder, env={"PATH": str(folder / "bin")}, capture_output=True, text=True)


def test_a_newer_python_is_found_and_mends_an_earlier_try(tmp_path):
    assert make(tmp_path, {"bin/python3": OLD, "bin/python3.12": NEW, ".venv/bin/python": OLD}).returncode == 0
    assert (tmp_path / ".venv/bin/pip").exists()
    (tmp_path / ".venv/installed").touch()
    assert make(tmp_path, {}).returncode == 0
    assert (tmp_path / ".venv/installed").exists()


@pytest.mark.parametrize(("python", "advice"), [(OLD, "needs Python 3.11 or later"), (WITHOUT_VENV, "python3-venv")])
def test_one_line_says_what_to_install_and_nothing_is_left(tmp_path, python, advice):
    done = make(tmp_path, {"bin/python3": python})
    (line,) = (line for line in done.stderr.splitlines() if not line.startswith("make"))
    assert done.returncode
    assert advice in line
    assert not (tmp_path / ".venv").exists()
