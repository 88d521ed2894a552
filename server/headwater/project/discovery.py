"""Finds the files of a folder that are inputs."""

import os
from collections.abc import Container, Iterator
from typing import NamedTuple

from headwater.project import paths
from headwater.project.dbt import layout
from headwater.project.dialect_names import sqlfluff_dialect
from headwater.project.folder import SQLFLUFF_FILE, Folder
from headwater.project.globs import Globs
from headwater.project.reading import read_optional, reason_of

SQL_ENDINGS = (".sql", ".hql", ".ddl", ".psql", ".pgsql", ".tsql", ".prc", ".pks", ".pkb")
IGNORE_FILE = ".gitignore"
FOREIGN_FOLDERS = frozenset({".git", ".hg", ".svn", "node_modules", "__pycache__"})
ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})


class Found(NamedTuple):
    path: str
    warning: str = ""
    """Why a folder's files cannot be listed."""


class _Scope(NamedTuple):
    """What holds inside one folder."""

    ignores: tuple[tuple[str, Globs], ...]
    """Each `.gitignore` with the folder that holds it, nearest first."""
    real_trail: tuple[str, ...]
    """The resolved paths of the root, and of each folder from which a link was followed to get here."""
    dbt: layout.Site | None = None


def is_input(name: str) -> bool:
    """Whether a file counts wherever it lies. In a dbt project, others do too."""
    return name.lower().endswith(SQL_ENDINGS)


class Finder:
    """One look at the disk. It remembers the ignore files that it has read, so make a new one after a change."""

    def __init__(self, folder: Folder, other_roots: Container[str] = ()) -> None:
        self._folder = folder
        self._other_roots = other_roots
        self._real_root = paths.normal(os.path.realpath(folder.root))
        self._scopes: dict[str, _Scope | None] = {}

    def find(self, path: str) -> Iterator[Found]:
        """The inputs at or below a path. It brings the folder's hints for that path up to date, too."""
        hints, root = self._folder.hints, self._folder.root
        for home in [home for home in hints if paths.below(path, paths.join(root, home)) is not None]:
            del hints[home]
        if not os.path.isdir(path):
            if self._takes(path) and os.path.lexists(path):
                yield Found(path)
            return
        pending = [path]
        while pending:
            yield from self._list(pending.pop(), pending)

    def _takes(self, file: str) -> bool:
        """Whether a file at this path would be an input."""
        scope = self._scope(paths.parent(file))
        if scope is None:
            return False
        is_wanted = is_input(file) or file.endswith(layout.PROFILES_ENDING) or (scope.dbt and scope.dbt.role_of(file))
        return bool(is_wanted) and not self._leaves_out(file, scope)

    def _list(self, folder: str, pending: list[str]) -> Iterator[Found]:
        scope = self._scope(folder)
        if scope is None:
            if self._is_loop(folder):
                yield Found(folder, "this link was not followed: it leads back to a folder that holds it")
            return
        try:
            with os.scandir(folder) as listing:
                entries = sorted((entry.name, _is_folder(entry)) for entry in listing)
        except FileNotFoundError:
            return
        except OSError as error:
            yield Found(folder, f"this folder was not read: {reason_of(error)}")
            return
        if (SQLFLUFF_FILE, False) in entries:
            self._note_hint(folder)
        for name, is_folder in entries:
            path = paths.join(folder, name)
            if is_folder:
                pending.append(path)
            elif self._takes(path):
                yield Found(path)

    def _note_hint(self, folder: str) -> None:
        if hint := sqlfluff_dialect(read_optional(paths.join(folder, SQLFLUFF_FILE))):
            self._folder.hints[paths.below(self._folder.root, folder) or ""] = hint

    def _scope(self, folder: str) -> _Scope | None:
        """None for a folder that is left out."""
        if folder not in self._scopes:
            is_root = folder == self._folder.root
            outer = _Scope(_outer_ignores(folder), (self._real_root,)) if is_root else self._enter(folder)
            self._scopes[folder] = outer and _with_dbt(
                folder, outer._replace(ignores=_ignores_in(folder) + outer.ignores)
            )
        return self._scopes[folder]

    def _enter(self, folder: str) -> _Scope | None:
        outer = self._scope_around(folder)
        if outer is None or any(os.path.lexists(paths.join(folder, mark)) for mark in ENVIRONMENT_MARKS):
            return None
        if not os.path.islink(folder):
            return outer
        # The files behind a link that stays inside the root are found under their own names.
        if self._is_loop(folder) or paths.below(self._real_root, _real(folder)) is not None:
            return None
        return outer._replace(real_trail=(*outer.real_trail, _real(paths.parent(folder))))

    def _scope_around(self, folder: str) -> _Scope | None:
        """The scope of a folder's parent, unless that leaves the folder out."""
        if paths.name_of(folder) in FOREIGN_FOLDERS or folder in self._other_roots:
            return None
        outer = self._scope(paths.parent(folder))
        return None if outer is None or self._leaves_out(folder + "/", outer) else outer

    def _is_loop(self, folder: str) -> bool:
        outer = self._scope_around(folder) if os.path.islink(folder) else None
        if outer is None:
            return False
        target, trail = _real(folder), (*outer.real_trail, _real(paths.parent(folder)))
        return any(paths.below(target, visited) is not None for visited in trail)

    def _leaves_out(self, path: str, scope: _Scope) -> bool:
        if self._folder.excludes(paths.below(self._folder.root, path) or ""):
            return True
        verdict = scope.dbt.verdict(path) if scope.dbt else None
        return _is_ignored(path, scope.ignores) if verdict is None else not verdict


def _with_dbt(folder: str, scope: _Scope) -> _Scope:
    project_file = paths.join(folder, layout.PROJECT_FILE)
    if not os.path.lexists(project_file):
        return scope
    file = layout.read_project_file(read_optional(project_file))
    site = scope.dbt.nested(folder, file) if scope.dbt else layout.Site(folder, file)
    return scope._replace(dbt=site or scope.dbt, ignores=_ignores_in(folder, layout.IGNORE_FILE) + scope.ignores)


def _is_ignored(path: str, ignores: tuple[tuple[str, Globs], ...]) -> bool:
    for home, globs in ignores:
        if (verdict := globs.verdict(paths.below(home, path) or "")) is not None:
            return verdict
    return False


def _ignores_in(folder: str, name: str = IGNORE_FILE) -> tuple[tuple[str, Globs], ...]:
    text = read_optional(paths.join(folder, name))
    return ((folder, Globs.from_gitignore(text)),) if text else ()


def _outer_ignores(root: str) -> tuple[tuple[str, Globs], ...]:
    """The ignore files above the root, in its repository. Whoever opens an ignored folder wants to see it."""
    above = paths.ancestors(root)
    depth = next((depth for depth, folder in enumerate(above) if os.path.lexists(paths.join(folder, ".git"))), 0)
    ignores = tuple(ignore for folder in above[1 : depth + 1] for ignore in _ignores_in(folder))
    return () if _is_ignored(root + "/", ignores) else ignores


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False


def _real(path: str) -> str:
    return paths.normal(os.path.realpath(path))
