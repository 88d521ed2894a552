"""Runs git read-only. None of the repository's hooks, filters or monitors runs, and nothing is fetched."""

import os
import shutil
import subprocess

from headwater.base import paths
from headwater.base.errors import InputError

GIT_FOLDER = ".git"

# A partial clone would fetch what it lacks.
_OPTIONS = ("-c", "core.fsmonitor=false", "-c", "protocol.allow=never")
_SETTINGS = {"GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
# A hook that calls Headwater sets these, relative to another folder.
_UNSET = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")


class NoRepositoryError(InputError):
    pass


def git(folder: str, *arguments: str, given: bytes = b"", may_fail: bool = False) -> bytes:
    """Its standard output. Raises `InputError` if it fails with a message."""
    environment = {name: value for name, value in os.environ.items() if name not in _UNSET} | _SETTINGS
    command = [_program(), "-C", folder, *_OPTIONS, *arguments]
    done = subprocess.run(command, input=given, capture_output=True, env=environment, check=False)
    error = done.stderr.decode(errors="replace").partition("\n")[0]
    if "not a git repository" in error:
        raise NoRepositoryError(f'"{folder}" is not in a git repository')
    if done.returncode and error and not may_fail:
        raise InputError(f"git failed: {error.removeprefix('fatal: ')}")
    return done.stdout if may_fail or not done.returncode else b""


def repository_of(folder: str) -> str | None:
    """The top of the work tree that holds a folder."""
    return next((each for each in paths.ancestors(folder) if os.path.lexists(paths.join(each, GIT_FOLDER))), None)


def tracked_though_ignored(repository: str) -> set[str]:
    """The files that git tracks though a `.gitignore` matches them, and the folders above them."""
    listed = git(repository, "ls-files", "-z", "--cached", "--ignored", "--exclude-per-directory=.gitignore")
    files = (paths.join(repository, os.fsdecode(name)) for name in listed.split(b"\0")[:-1])
    return {place for file in files for place in paths.ancestors(file)}


def _program() -> str:
    """Only from an absolute folder on PATH: Windows would try the current one first, and run a `git.bat` there."""
    name = "git.exe" if os.name == "nt" else "git"
    candidates = (os.path.join(folder, name) for folder in os.get_exec_path() if os.path.isabs(folder))
    if program := next(filter(shutil.which, candidates), None):
        return program
    raise InputError("git is needed, and was not found on PATH")
