"""Finds the files of a folder that are inputs."""

import os
from collections.abc import Container, Iterator
from contextlib import suppress
from typing import NamedTuple

from headwater.base import paths
from headwater.base.errors import InputError
from headwater.base.globs import IgnoreFile
from headwater.base.work import Work
from headwater.dialects.names import sqlfluff_dialect
from headwater.sources.folders import Folder
from headwater.sources.hosts import HostSource
from headwater.sources.memo import NO_MEMO, Memo
from headwater.sources.other_steps import may_be_step, step_of
from headwater.sources.projects import Layout
from headwater.sources.reading import read_optional, reason_of
from headwater.sources.registry import HOST_SOURCES, PROJECT_SOURCES, source_of, sources_for
from headwater.sources.source import TEMPLATE_ENDINGS, Source
from headwater.workspace.files.git import GIT_FOLDER, NoRepositoryError, repository_of, tracked_though_ignored
from headwater.workspace.files.links import LinkBoundary
from headwater.workspace.settings.folder import SQLFLUFF_FILE

IGNORE_FILE = ".gitignore"
FOREIGN_FOLDERS = frozenset({".git", ".hg", ".svn", "node_modules", "__pycache__"})
ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})
_ENTRIES_AT_ONCE = 1000


class FoundFile(NamedTuple):
    path: str
    warning: str = ""
    """Why it is not read, or why a folder's files cannot be listed."""
    is_dormant: bool = False


_Entries = dict[str, os.DirEntry[str]]
_Ignores = tuple[tuple[str, IgnoreFile], ...]
"""Each ignore file with the folder that holds it, nearest first."""


class _FolderRules(NamedTuple):
    """What holds inside one folder."""

    git_ignores: _Ignores
    real_trail: tuple[str, ...]
    """The resolved paths of the root, and of each folder from which a link was followed to get here."""
    project: Layout | None = None
    project_ignores: _Ignores = ()
    is_ignored: bool = False
    """Whether git ignores the folder, so that only the files that it tracks count."""


class FileFinder:
    """One scan of the disk. It remembers the ignore files that it has read, so make a new one after a change."""

    def __init__(self, folder: Folder, other_roots: Container[str] = (), memo: Memo = NO_MEMO) -> None:
        self.listed: dict[str, set[str]] = {}
        """The names in each folder that `find` went through."""
        self._folder = folder
        self._other_roots = other_roots
        self._memo = memo
        self._real_root = paths.real(folder.root)
        self._scopes: dict[str, _FolderRules | None] = {}
        self._bounds = LinkBoundary(folder.root, is_confined=folder.is_confined)
        self._listings: dict[str, set[str]] = {}
        self._tracked: dict[str, set[str]] = {}
        self._git_failure = ""
        self._hosts: dict[Source, HostSource] = {
            source: source for source in HOST_SOURCES if folder.settings.read.get(source.kind, True)
        }

    def find(self, path: str) -> Iterator[FoundFile | None]:
        """The inputs at or below a path, with None for a pause. It brings the folder's hints there up to date, too."""
        hints, root = self._folder.hints, self._folder.root
        path = self._as_listed(path)
        for home in [home for home in hints if paths.below(path, paths.join(root, home)) is not None]:
            del hints[home]
        if not os.path.isdir(path):
            if self.takes(path) and os.path.lexists(path):
                yield self._found(path, self.is_claimed(path), os.path.islink(path))
            return
        pending = [path]
        while pending:
            yield from self._list(pending.pop(), pending)
        if self._git_failure and path == root:
            yield FoundFile(
                root, f"files that git ignores were not read, even those that it tracks: {self._git_failure}"
            )

    def walk(self, *, is_deep: bool) -> Iterator[str]:
        """The regular files of every kind, in the folders that are not left out. No link is followed."""
        pending = [self._folder.root]
        while pending:
            folder = pending.pop()
            with suppress(OSError), os.scandir(folder) as listing:
                for entry in listing:
                    path = paths.join(folder, entry.name)
                    if entry.is_file(follow_symlinks=False):
                        yield path
                    elif is_deep and entry.is_dir(follow_symlinks=False) and self.enters(path):
                        pending.append(path)

    def enters(self, folder: str) -> bool:
        return self._scope(folder) is not None

    def counts(self, file: str) -> bool:
        """Whether no setting or ignore file leaves it out."""
        scope = self._scope(paths.parent(file))
        return scope is not None and not self._leaves_out(file, scope)

    def _as_listed(self, path: str) -> str:
        """A disk that ignores letter case still finds a file by its old name. Its folder knows the new one."""
        listed = path
        for place in paths.ancestors(path):
            if not paths.below(self._folder.root, place):
                break
            if os.path.lexists(place) and paths.name_of(place) not in self._listing(paths.parent(place)):
                listed = paths.parent(place)
        return listed

    def _listing(self, folder: str) -> set[str]:
        if folder not in self._listings:
            try:
                self._listings[folder] = set(os.listdir(folder))
            except OSError:
                self._listings[folder] = set()
        return self._listings[folder]

    def _found(self, file: str, is_claimed: bool, is_link: bool) -> FoundFile:
        # A file of credentials is often a link to the user's own. Its source skips it without a warning.
        is_refused = is_link and not self._bounds.holds(file) and not source_of(file).holds_secrets(file)
        return FoundFile(file, self._bounds.refusal if is_refused else "", not is_claimed)

    def _read_hint(self, folder: str, name: str) -> str:
        path = paths.join(folder, name)
        return "" if self._bounds.is_crossed_by(path) else read_optional(path)

    def _own_ignores(self, folder: str, name: str) -> _Ignores:
        is_refused = self._folder.is_confined and self._bounds.is_crossed_by(paths.join(folder, name))
        return () if is_refused else _ignores_in(folder, name)

    def takes(self, file: str) -> bool:
        """Whether a file at this path would be an input."""
        return (self.is_claimed(file) or self._may_count(file)) and self.counts(file)

    def is_claimed(self, file: str) -> bool:
        return _is_claimed(file, self._scope(paths.parent(file)))

    def _may_count(self, file: str) -> bool:
        """Whether it is read though nothing claims it: it may be included, or hold SQL in another language."""
        hosts = filter(None, map(self._hosts.get, sources_for(file)))
        return file.lower().endswith(TEMPLATE_ENDINGS) or any(host.may_own(file) for host in hosts)

    def _list(self, folder: str, pending: list[str]) -> Iterator[FoundFile | None]:
        scope = self._scope(folder)
        if scope is None:
            if self._is_loop(folder):
                yield FoundFile(folder, "this link was not followed: it leads back to a folder that holds it")
            elif self._bounds.is_crossed_by(folder) and self._scope_around(folder) and not _is_environment(folder):
                yield FoundFile(folder, self._bounds.refusal)
            return
        try:
            files, folders = yield from _entries_of(folder)
        except FileNotFoundError:
            return
        except OSError as error:
            yield FoundFile(folder, f"this folder was not read: {reason_of(error)}")
            return
        self.listed[folder] = {*files, *folders}
        pending += (paths.join(folder, name) for name in sorted(folders))
        if SQLFLUFF_FILE in files:
            self._note_hint(folder)
        names = sorted(files)
        self._note_other_steps(folder, names, scope)
        for name in names:
            path = paths.join(folder, name)
            is_claimed = _is_claimed(path, scope)
            is_taken = (is_claimed or self._may_count(path)) and not self._leaves_out(path, scope)
            yield self._found(path, is_claimed, files[name].is_symlink()) if is_taken else None

    def _note_other_steps(self, folder: str, files: list[str], scope: _FolderRules) -> None:
        names = [name for name in files if may_be_step(name) and not self._leaves_out(paths.join(folder, name), scope)]
        has_sql = names and any(source_of(name).holds_sql(name) for name in files)
        steps = tuple([step_of(name, self._read_hint(folder, name)) for name in names if has_sql])
        home = paths.below(self._folder.root, folder) or ""
        self._folder.other_steps.pop(home, None)
        if steps:
            self._folder.other_steps[home] = steps

    def _note_hint(self, folder: str) -> None:
        if hint := sqlfluff_dialect(self._read_hint(folder, SQLFLUFF_FILE)):
            self._folder.hints[paths.below(self._folder.root, folder) or ""] = hint

    def _scope(self, folder: str) -> _FolderRules | None:
        """None for a folder that is left out, or is not below the root."""
        if folder not in self._scopes:
            if paths.below(self._folder.root, folder) is None:
                return None
            is_root = folder == self._folder.root
            outer = _FolderRules(_outer_ignores(folder), (self._real_root,)) if is_root else self._enter(folder)
            if outer and not is_root and os.path.lexists(paths.join(folder, GIT_FOLDER)):
                outer = outer._replace(git_ignores=(), is_ignored=False)  # A submodule has only its own rules.
            self._scopes[folder] = outer and self._with_project(
                folder, outer._replace(git_ignores=self._own_ignores(folder, IGNORE_FILE) + outer.git_ignores)
            )
        return self._scopes[folder]

    def _enter(self, folder: str) -> _FolderRules | None:
        outer = self._scope_around(folder)
        if outer is None or _is_environment(folder):
            return None
        if outer.project is None or outer.project.verdict(folder + "/") is None:
            outer = outer._replace(is_ignored=outer.is_ignored or _is_ignored(folder + "/", outer.git_ignores))
        if not os.path.islink(folder):
            return outer
        # The files behind a link that stays inside the root are found under their own names.
        if self._is_loop(folder) or paths.below(self._real_root, paths.real(folder)) is not None:
            return None
        if self._bounds.is_crossed_by(folder):
            return None
        return outer._replace(real_trail=(*outer.real_trail, paths.real(paths.parent(folder))))

    def _scope_around(self, folder: str) -> _FolderRules | None:
        """The scope of a folder's parent, unless that leaves the folder out."""
        if paths.name_of(folder) in FOREIGN_FOLDERS or folder in self._other_roots:
            return None
        outer = self._scope(paths.parent(folder))
        return None if outer is None or self._leaves_out(folder + "/", outer) else outer

    def _is_loop(self, folder: str) -> bool:
        outer = self._scope_around(folder) if os.path.islink(folder) else None
        if outer is None:
            return False
        target, trail = paths.real(folder), (*outer.real_trail, paths.real(paths.parent(folder)))
        return any(paths.below(target, visited) is not None for visited in trail)

    def _leaves_out(self, path: str, scope: _FolderRules) -> bool:
        if self._folder.excludes(paths.below(self._folder.root, path) or ""):
            return True
        verdict = scope.project.verdict(path) if scope.project else None
        if verdict is not None:
            return not verdict
        if _is_ignored(path, scope.project_ignores):
            return True
        return (scope.is_ignored or _is_ignored(path, scope.git_ignores)) and not self._is_tracked(path.rstrip("/"))

    def _is_tracked(self, path: str) -> bool:
        """For a folder, whether git tracks anything in it. Only what is ignored is asked about."""
        repository = repository_of(paths.parent(path))
        if repository and repository not in self._tracked:
            self._tracked[repository] = set()
            try:
                self._tracked[repository] = tracked_though_ignored(repository)
            except NoRepositoryError:
                pass
            except InputError as error:
                self._git_failure = str(error)
        return repository is not None and path in self._tracked[repository]

    def _with_project(self, folder: str, scope: _FolderRules) -> _FolderRules:
        for source in PROJECT_SOURCES:
            if os.path.lexists(paths.join(folder, source.project_file)):
                layout = source.layout(folder, self._read_hint(folder, source.project_file), scope.project, self._memo)
                ignores = self._own_ignores(folder, source.ignore_file) + scope.project_ignores
                scope = scope._replace(project=layout or scope.project, project_ignores=ignores)
        return scope


def _entries_of(folder: str) -> Work[tuple[_Entries, _Entries]]:
    """Its files and its folders."""
    files: _Entries = {}
    folders: _Entries = {}
    with os.scandir(folder) as listing:
        for number, entry in enumerate(listing):
            (folders if _is_folder(entry) else files)[entry.name] = entry
            if number % _ENTRIES_AT_ONCE == 0:
                yield
    return files, folders


def _is_claimed(file: str, scope: _FolderRules | None) -> bool:
    for source in sources_for(file):
        if source.claims(file):
            return True
    return bool(scope and scope.project and scope.project.claims(file))


def _is_environment(folder: str) -> bool:
    return any(os.path.lexists(paths.join(folder, mark)) for mark in ENVIRONMENT_MARKS)


def _is_ignored(path: str, ignores: _Ignores) -> bool:
    for home, globs in ignores:
        if (verdict := globs.verdict(paths.below(home, path) or "")) is not None:
            return verdict
    return False


def _ignores_in(folder: str, name: str = IGNORE_FILE) -> _Ignores:
    text = read_optional(paths.join(folder, name))
    return ((folder, IgnoreFile(text)),) if text else ()


def _outer_ignores(root: str) -> _Ignores:
    """The ignore files above the root, in its repository. None applies if they ignore the root itself."""
    above = paths.ancestors(root)
    depth = above.index(repository_of(root) or root)
    ignores = tuple(ignore for folder in above[1 : depth + 1] for ignore in _ignores_in(folder))
    return () if _is_ignored(root + "/", ignores) else ignores


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False
