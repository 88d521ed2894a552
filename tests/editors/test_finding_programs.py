import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.editors.tools import EXTENSION, npm, require, run

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the programs are shell scripts")

# As on Windows, where `stat` fails on the Microsoft Store's aliases, and `existsSync` with it.
ON_WINDOWS = """
Object.defineProperty(process, "platform", {value: "win32"});
Object.assign(require("node:fs"), {existsSync: () => false, statSync: () => { throw new Error("EACCES"); }});
console.log(JSON.stringify(require("./programs.js").findPrograms(["python", "py.exe", "missing"])));
"""


def test_a_store_alias_is_found_and_nothing_in_the_current_folder_is(tmp_path):
    require("node", "npm")
    npm("exec", "--", "esbuild", "src/programs.ts", "--format=cjs", f"--outdir={tmp_path}")
    (apps := tmp_path / "WindowsApps").mkdir()
    for file in (apps / "python.exe", apps / "py.exe", tmp_path / "python.exe"):
        file.touch()
    found = run(shutil.which("node"), "-e", ON_WINDOWS, cwd=tmp_path, env={"PATH": f".::{apps}"})
    assert json.loads(found) == [str(apps / "python.exe"), str(apps / "py.exe")]


def test_the_build_passes_over_an_old_python_or_says_what_to_install(tmp_path):
    require("node", "npm")
    npm("exec", "--", "esbuild", "--version")
    scripts = {"python3": "exit 1", "python": f'exec "{sys.executable}" "$@"'}
    for name, script in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    node, environment = shutil.which("node"), {"PATH": str(tmp_path), "HOME": str(tmp_path)}
    find = "import('./scripts/python.mjs').then((module) => module.findPython()).then(console.log)"
    found = run(node, "-e", find, cwd=EXTENSION, env=environment).strip()
    assert found != str(tmp_path / "python3")
    environment["PYTHON"] = str(tmp_path / "python3")
    done = subprocess.run([node, "scripts/package.mjs"], cwd=EXTENSION, env=environment, capture_output=True, text=True)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, "needs Python 3.11 or later" in line) == (1, True)
