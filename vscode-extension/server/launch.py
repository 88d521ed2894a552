"""Runs the bundled server on a Python that has none of its packages.

    python -I launch.py check STORAGE
    python -I launch.py serve STORAGE
    python -I launch.py install STORAGE parser|msgspec

STORAGE is the extension's own folder, where `install` puts compiled packages.
"""

import json
import platform
import sys
import sysconfig
from importlib import import_module
from pathlib import Path

HERE = Path(__file__).resolve().parent
PARTS = {"parser": ("sqlglot", "sqlglot[c]"), "msgspec": ("msgspec", "msgspec")}
"""For each part that can be installed, the bundled package whose version it must have, and what to ask pip for."""

_MACHINES = {"amd64": "x86_64", "aarch64": "arm64"}


def native_folder() -> Path:
    """The compiled modules for this platform. Their file names tell Python which are for its own version."""
    # On Windows, `platform.machine` names the hardware even where Python is emulated.
    machine = sysconfig.get_platform().rpartition("-")[2] if sys.platform == "win32" else platform.machine()
    return HERE / "native" / f"{sys.platform}-{_MACHINES.get(machine, machine)}"


def bundled_version(package: str) -> str:
    return str(json.loads((HERE / "libs" / "versions.json").read_text(encoding="utf-8"))[package])


def installed_folder(storage: Path, part: str) -> Path:
    """Named so that another Python, or another release of the extension, never picks up what does not fit it."""
    package = PARTS[part][0]
    python = f"{sys.implementation.cache_tag}{getattr(sys, 'abiflags', '')}"
    return storage / f"{package}-{bundled_version(package)}-{python}-{native_folder().name}"


def check(storage: Path) -> None:
    try:
        has_msgspec = bool(import_module("msgspec"))
    except ImportError:
        has_msgspec = False
    report = {
        "scripts": sysconfig.get_path("scripts"),
        "hasMsgspec": has_msgspec,
        "hasCompiledParser": installed_folder(storage, "parser").is_dir(),
    }
    print(json.dumps(report))


def install(storage: Path, part: str) -> None:
    import subprocess
    import tempfile

    package, requirement = PARTS[part]
    storage.mkdir(parents=True, exist_ok=True)
    # Moved into place only when whole, so that an interrupted download breaks nothing.
    with tempfile.TemporaryDirectory(dir=storage) as scratch:
        target = Path(scratch) / part
        pip = [sys.executable, "-I", "-m", "pip", "install", "--no-input", "--target", str(target)]
        if subprocess.run([*pip, f"{requirement}=={bundled_version(package)}"], check=False).returncode:
            sys.exit(f"pip could not install {requirement}.")
        target.rename(installed_folder(storage, part))


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 (This file is tried on any Python that is found.)
        sys.exit(f"{sys.executable} is Python {platform.python_version()}, and Headwater needs 3.11 or later.")
    action, storage = sys.argv[1], Path(sys.argv[2])
    folders = [*(installed_folder(storage, part) for part in PARTS), native_folder(), HERE / "libs"]
    sys.path[:0] = [str(folder) for folder in folders if folder.is_dir()]
    if action == "check":
        check(storage)
    elif action == "install":
        install(storage, sys.argv[3])
    else:
        from headwater.lsp.launch import serve

        serve()


if __name__ == "__main__":
    main()
