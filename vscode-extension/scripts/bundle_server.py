"""Fills server/ with Headwater and the packages that `serve` needs, for any Python 3.11 or later.

libs/ holds pure Python. native/<platform>/ holds the compiled modules of every Python version side by side.
Downloads are kept under node_modules/.cache, so only the first run needs a package index.
"""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

EXTENSION = Path(__file__).resolve().parents[1]
PROJECT = EXTENSION.parent
LIBS = EXTENSION / "server" / "libs"
NATIVE = EXTENSION / "server" / "native"
CACHE = EXTENSION / "node_modules" / ".cache" / "wheels"

ONLY_FOR_THE_COMMAND_LINE = ("python-dateutil", "rich", "typer")
PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
LINUX = "manylinux2014_x86_64"
TARGETS = [
    # The folder that launch.py looks in, the wheels' platform, and the package.
    ("linux-x86_64", LINUX, "msgspec"),
    ("linux-arm64", "manylinux2014_aarch64", "msgspec"),
    ("darwin-x86_64", "macosx_11_0_x86_64", "msgspec"),
    ("darwin-arm64", "macosx_11_0_arm64", "msgspec"),
    ("win32-x86_64", "win_amd64", "msgspec"),
    ("win32-arm64", "win_arm64", "msgspec"),
    # Without its compiled part, watchdog on macOS would hold every watched file open.
    ("darwin-x86_64", "macosx_11_0_x86_64", "watchdog"),
    ("darwin-arm64", "macosx_11_0_arm64", "watchdog"),
]


def requirements() -> list[str]:
    """The project's own."""
    listed = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    return [line for line in listed if not line.startswith(ONLY_FOR_THE_COMMAND_LINE)]


def download(wanted: list[str], platform: str, python: str) -> list[Path]:
    options = ["--only-binary", ":all:", "--platform", platform, "--python-version", python, *wanted]
    folder = CACHE / hashlib.sha256(" ".join(options).encode()).hexdigest()[:16]
    if not folder.is_dir():
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            wheels = Path(scratch) / "wheels"
            command = [sys.executable, "-m", "pip", "download", "--disable-pip-version-check", "--dest", str(wheels)]
            pip = subprocess.run([*command, *options], capture_output=True, text=True, check=False)
            if pip.returncode:
                sys.exit(f"pip could not download {' '.join(wanted)} for {platform}, Python {python}:\n{pip.stderr}")
            wheels.rename(folder)
    return sorted(folder.glob("*.whl"))


def unpack(wheel: Path, target: Path, *, keep_compiled: bool) -> None:
    with zipfile.ZipFile(wheel) as archive:
        unwanted = (".c", ".pyi") if keep_compiled else (".c", ".pyi", ".so")
        archive.extractall(target, [name for name in archive.namelist() if not name.endswith(unwanted)])


def main() -> None:
    CACHE.mkdir(parents=True, exist_ok=True)
    for stale in (LIBS, NATIVE):
        shutil.rmtree(stale, ignore_errors=True)

    # PyYAML and MarkupSafe fall back to Python where their compiled parts are missing. msgspec cannot.
    wheels = {wheel.name.split("-")[0]: wheel for wheel in download(requirements(), LINUX, PYTHONS[0])}
    versions = {name: wheel.name.split("-")[1] for name, wheel in wheels.items()}
    for name, wheel in wheels.items():
        if name != "msgspec":
            unpack(wheel, LIBS, keep_compiled=False)
    (LIBS / "versions.json").write_text(json.dumps(versions, indent=2), encoding="utf-8")
    unneeded = shutil.ignore_patterns("__pycache__", "assets", "cli")
    shutil.copytree(PROJECT / "server" / "headwater", LIBS / "headwater", ignore=unneeded)

    with ThreadPoolExecutor(4) as pool:
        downloads = [
            (folder, pool.submit(download, ["--no-deps", f"{name}=={versions[name]}"], platform, python))
            for folder, platform, name in TARGETS
            for python in PYTHONS
        ]
    for folder, found in downloads:
        unpack(found.result()[0], NATIVE / folder, keep_compiled=True)


if __name__ == "__main__":
    main()
