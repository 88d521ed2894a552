"""Runs the bundled server on a Python that has none of its packages.

    python -I launch.py check STORAGE
    python -I launch.py serve STORAGE
    python -I launch.py install STORAGE

STORAGE is the extension's own folder, where `install` puts msgspec if no bundled build of it fits this Python.
"""

import json
import platform
import sys
import sysconfig
from importlib import import_module
from pathlib import Path

HERE = Path(__file__).resolve().parent
_MACHINES = {"amd64": "x86_64", "aarch64": "arm64"}


def native_folder() -> Path:
    """The compiled modules for this platform. Their file names tell Python which are for its own version."""
    # On Windows, `platform.machine` names the hardware even where Python is emulated.
    machine = sysconfig.get_platform().rpartition("-")[2] if sys.platform == "win32" else platform.machine()
    return HERE / "native" / f"{sys.platform}-{_MACHINES.get(machine, machine)}"


def msgspec_version() -> str:
    return str(json.loads((HERE / "libs" / "versions.json").read_text(encoding="utf-8"))["msgspec"])


def installed_folder(storage: Path) -> Path:
    """Named so that another Python, or another release of the extension, never picks up what does not fit it."""
    python = f"{sys.implementation.cache_tag}{getattr(sys, 'abiflags', '')}"
    return storage / f"msgspec-{msgspec_version()}-{python}-{native_folder().name}"


def check() -> None:
    try:
        has_msgspec = bool(import_module("msgspec"))
    except ImportError:
        has_msgspec = False
    print(json.dumps({"scripts": sysconfig.get_path("scripts"), "hasMsgspec": has_msgspec}))


def install(storage: Path) -> None:
    import subprocess
    import tempfile

    storage.mkdir(parents=True, exist_ok=True)
    # Moved into place only when whole, so that an interrupted download breaks nothing.
    with tempfile.TemporaryDirectory(dir=storage) as scratch:
        target = Path(scratch) / "msgspec"
        pip = [sys.executable, "-I", "-m", "pip", "install", "--no-input", "--target", str(target)]
        if subprocess.run([*pip, f"msgspec=={msgspec_version()}"], check=False).returncode:
            sys.exit("pip could not install msgspec.")
        target.rename(installed_folder(storage))


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 (This file is tried on any Python that is found.)
        sys.exit(f"{sys.executable} is Python {platform.python_version()}, and Headwater needs 3.11 or later.")
    action, storage = sys.argv[1], Path(sys.argv[2])
    folders = [installed_folder(storage), native_folder(), HERE / "libs"]
    sys.path[:0] = [str(folder) for folder in folders if folder.is_dir()]
    if action == "check":
        check()
    elif action == "install":
        install(storage)
    else:
        from headwater.lsp.launch import serve

        serve()


if __name__ == "__main__":
    main()
