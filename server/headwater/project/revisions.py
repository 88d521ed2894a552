"""Lays out a folder as a git revision has it, from git's objects alone: no hook, filter or monitor runs."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from headwater.project import paths
from headwater.project.dbt.layout import JINJA_ENDINGS, PROFILES_FILE
from headwater.project.dbt.reading import read_input
from headwater.project.discovery import IGNORE_FILE, SQL_ENDINGS
from headwater.project.errors import InputError
from headwater.project.folder import SQLFLUFF_FILE
from headwater.project.reading import Content
from headwater.project.settings_file import SETTINGS_FILE

_FROM_ABOVE = (IGNORE_FILE, SQLFLUFF_FILE, SETTINGS_FILE)
_DBT_ENDINGS = (*JINJA_ENDINGS, ".csv", ".dbtignore", ".js", ".json", ".md", ".py", ".tsv", ".yaml", ".yml")
_ENDINGS = (*SQL_ENDINGS, *_FROM_ABOVE, *_DBT_ENDINGS)
_FILE_MODES = (b"100644", b"100755")
_LARGE_FILE_POINTER = b"version https://git-lfs."
_BYTES_AT_ONCE = 32 * 2**20
# A partial clone would fetch what it lacks.
_OPTIONS = ("-c", "core.fsmonitor=false", "-c", "protocol.allow=never")
_SETTINGS = {"GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
# A hook that calls Headwater sets these, relative to another folder.
_UNSET = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")


class _Blob(NamedTuple):
    path: str
    """From the top of the repository."""
    id: bytes
    size: int


class Revision:
    def __init__(self, name: str, folder: str) -> None:
        """Raises `InputError` outside a repository, and for a name that is no revision of it."""
        self.name = name
        self._folder = folder
        place = self._git("rev-parse", "--is-inside-work-tree", "--show-prefix")
        if not place.startswith(b"true"):
            raise InputError(f'"{folder}" is not in the work tree of a git repository')
        self._prefix = os.fsdecode(place.partition(b"\n")[2].removesuffix(b"\n"))
        is_name = name.isprintable() and name[:1] not in ("", "-", "^")
        found = (
            self._git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{tree}}") if is_name else b""
        )
        self._tree = found.decode().strip()
        if not self._tree:
            raise InputError(f'unknown revision "{name}"')

    @contextmanager
    def laid_out(self, inputs: Collection[str]) -> Iterator[str]:
        """Yields a copy of the folder.

        `inputs` are the files that are read in the work tree. Those whose content git does not hold count as unchanged:
        installed packages and other ignored files, and what lies behind links and in submodules.
        """
        with tempfile.TemporaryDirectory(prefix="headwater-") as temporary:
            top = paths.join(paths.normal(temporary), "top" if self._prefix else paths.name_of(self._folder) or "top")
            copy = paths.normal(paths.join(top, self._prefix))
            os.makedirs(copy, exist_ok=True)
            os.mkdir(paths.join(top, ".git"))  # The search for ignore files ends here.
            blobs, elsewhere = self._listing()
            for blob, content in self._contents(blobs):
                if content.startswith(_LARGE_FILE_POINTER):
                    elsewhere.add(blob.path)
                else:
                    _write(paths.join(top, blob.path), content)
            for name in self._not_held(inputs, elsewhere, {blob.path for blob in blobs}):
                os.makedirs(paths.parent(target := paths.join(copy, name)), exist_ok=True)
                _copy_input(paths.join(self._folder, name), target)
            yield copy

    def _listing(self) -> tuple[list[_Blob], set[str]]:
        """The files that may matter, and the paths of links and submodules."""
        above = [self._prefix[: place + 1] for place, letter in enumerate(self._prefix) if letter == "/"]
        wanted = [self._prefix, *(folder + name for folder in ("", *above) for name in _FROM_ABOVE)] if above else []
        arguments = ("--literal-pathspecs", "ls-tree", "-r", "-z", "-l", "--full-tree", self._tree, "--", *wanted)
        blobs, elsewhere = [], set()
        for entry in self._git(*arguments).split(b"\0")[:-1]:
            facts, _, name = entry.partition(b"\t")
            mode, _, object_id, size = facts.split()
            path = os.fsdecode(name)
            if mode not in _FILE_MODES:
                elsewhere.add(path)
            elif path.lower().endswith(_ENDINGS) and _stays_inside(path):
                blobs.append(_Blob(path, object_id, int(size) if size.isdigit() else 0))
        return blobs, elsewhere

    def _contents(self, blobs: list[_Blob]) -> Iterator[tuple[_Blob, bytes]]:
        for batch in _batches(blobs):
            output, start = self._git("cat-file", "--batch", given=b"".join(blob.id + b"\n" for blob in batch)), 0
            for blob in batch:
                head = b"%s blob %d\n" % (blob.id, blob.size)
                if not output.startswith(head, start):
                    raise InputError(f'this clone lacks "{blob.path}" as it was in "{self.name}"')
                start += len(head)
                yield blob, output[start : start + blob.size]
                start += blob.size + 1

    def _not_held(self, inputs: Collection[str], elsewhere: set[str], held: set[str]) -> list[str]:
        borrowed, untracked = [], []
        for name in filter(None, (paths.below(self._folder, path) for path in inputs if os.path.isfile(path))):
            if not elsewhere.isdisjoint(paths.ancestors(self._prefix + name)):
                borrowed.append(name)
            elif self._prefix + name not in held:
                untracked.append(name)
        given = b"".join(b"./" + os.fsencode(name) + b"\0" for name in untracked)
        ignored = self._git("check-ignore", "--no-index", "--stdin", "-z", given=given, may_fail=True) if given else b""
        return borrowed + [os.fsdecode(name[2:]) for name in ignored.split(b"\0")[:-1]]

    def _git(self, *arguments: str, given: bytes = b"", may_fail: bool = False) -> bytes:
        program = shutil.which("git")
        if program is None:
            raise InputError("git is needed, and was not found on PATH")
        environment = {name: value for name, value in os.environ.items() if name not in _UNSET} | _SETTINGS
        command = [program, "-C", self._folder, *_OPTIONS, *arguments]
        done = subprocess.run(command, input=given, capture_output=True, env=environment, check=False)
        complaint = done.stderr.decode(errors="replace").partition("\n")[0]
        if "not a git repository" in complaint:
            raise InputError(f'"{self._folder}" is not in a git repository')
        if done.returncode and complaint and not may_fail:
            raise InputError(f"git failed: {complaint.removeprefix('fatal: ')}")
        return done.stdout if may_fail or not done.returncode else b""


def _stays_inside(path: str) -> bool:
    """A damaged tree may hold any name."""
    parts = path.replace(os.sep, "/").split("/")
    return not any(part.lower() in ("", ".", "..", ".git") or os.path.splitdrive(part)[0] for part in parts)


def _batches(blobs: list[_Blob]) -> Iterator[list[_Blob]]:
    batch: list[_Blob] = []
    size = 0
    for blob in blobs:
        batch.append(blob)
        size += blob.size
        if size > _BYTES_AT_ONCE or blob is blobs[-1]:
            yield batch
            batch, size = [], 0


def _copy_input(source: str, target: str) -> None:
    """Of dbt's profiles only what is read is copied, as they hold credentials."""
    if paths.name_of(source) != PROFILES_FILE:
        shutil.copyfile(source, target)
    elif isinstance(content := read_input(source), Content):
        _write(target, content.text.encode())


def _write(path: str, content: bytes) -> None:
    os.makedirs(paths.parent(path), exist_ok=True)
    with open(path, "wb") as file:
        file.write(content)
