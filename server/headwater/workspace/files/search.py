"""Searches the source and configuration files that are not analysed. Nothing is read until a question is asked."""

import codecs
import copy
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from headwater.base import paths
from headwater.base.decoding import HEAD_SIZE
from headwater.base.work import Work
from headwater.dialects.reserved import word_set
from headwater.impact.mentions import Mention, SearchTerms, may_make_frames, mention_in
from headwater.model.files import Location, SourceFile
from headwater.sources.folders import Folder
from headwater.sources.hosts import HostSource
from headwater.sources.reading import MAX_TEXT, decoded, reason_of
from headwater.sources.registry import source_of
from headwater.workspace.files.discovery import FileFinder
from headwater.workspace.files.git import repository_of
from headwater.workspace.files.needles import Needles, haystack_of, needle_of
from headwater.workspace.settings.file import SETTINGS_FILE
from headwater.workspace.settings.folder import folder_at

_PROSE = word_set("adoc asciidoc markdown md mdx org pdf po pot rst rtf tex textile txt")
_DATA = word_set("csv dat diff drawio geojson jsonl log ndjson out patch psv snap svg tsv")
_GENERATED = word_set("lock lockfile map sum")
_SKIPPED_ENDINGS = _PROSE | _DATA | _GENERATED
_SKIPPED_NAME = re.compile(
    r"(authors|change(s|log)|copying|licen[cs]e|news|notice|readme|todo)$|.*[-.](lock|min)\.\w+$"
)
_BUNDLE_ENDINGS = (".js", ".mjs", ".cjs", ".css", ".html", ".htm")
_BUNDLE_LINE = 500
"""A bundle's lines are longer than this, on average."""
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19\x7f]")
"""Zeros alone do not make a file binary: UTF-16 has them, and so do the fields of some exports."""
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


class FileSearch:
    """It remembers which files name each table, so make a new one after a change."""

    def __init__(
        self,
        folders: Iterable[Folder] = (),
        beside: Iterable[Folder] = (),
        analysed: Iterable[str] = (),
        hosts: Mapping[str, SourceFile] | None = None,
    ) -> None:
        """A folder is searched with its repository. Outside one, no search goes below a folder `beside` a lone file.

        The `hosts` are files in other languages. What lies around their SQL is searched.
        """
        self._hosts = hosts or {}
        self._folders = {folder.root: folder for folder in folders}
        self._beside = {folder.root: folder for folder in beside}
        self._analysed = set(analysed)
        self._files: dict[str, Folder] | None = None
        self._own_files: dict[str, Folder] | None = None
        self._naming: dict[str, list[str]] = {}

    def within_folders(self) -> Work["FileSearch"]:
        """A search that leaves the rest of the repository out. Each shares the list of files, and reads them anew."""
        if self._own_files is None:
            self._own_files = yield from self._list(takes_repository=False)
        other = copy.copy(self)
        other._files, other._naming = self._own_files, {}
        return other

    def mentions(self, searches: Sequence[SearchTerms]) -> Work[list[list[Mention]]]:
        """For each search, one mention in each file. Those whose names stand closest come first."""
        if tables := {table for terms in searches for table in terms.tables}.difference(self._naming):
            yield from self._scan(tables)
        asked: dict[str, dict[int, None]] = {}
        for number, terms in enumerate(searches):
            for path in (path for table in terms.tables for path in self._naming[table]):
                asked.setdefault(path, {})[number] = None
        found: list[list[Mention]] = [[] for _ in searches]
        for path, numbers in sorted(asked.items()):
            for number, mention in zip(numbers, self._mentions(path, [searches[n] for n in numbers]), strict=True):
                found[number] += [mention] if mention else []
                yield
        return [sorted(mentions, key=lambda each: each.distance) for mentions in found]

    def _scan(self, tables: Collection[str]) -> Work[None]:
        if self._files is None:
            self._files = yield from self._list(takes_repository=True)
        needles = Needles(tables)
        naming: dict[str, list[str]] = {table: [] for table in tables}
        for path in self._files:
            try:
                host = self._hosts.get(path)
                haystack = haystack_of(host.text.encode() if host else _source_bytes(path))
                named = needles.names_in(haystack) if haystack else []
            except OSError:
                named = list(tables)
            for table in named:
                naming[table].append(path)
            yield
        self._naming |= naming

    def _list(self, *, takes_repository: bool) -> Work[dict[str, Folder]]:
        files = {}
        for folder, finder, is_deep in self._finders(takes_repository):
            for path in finder.walk(is_deep=is_deep):
                if path not in self._analysed and _may_be_source(path) and finder.counts(path):
                    files[path] = folder
                yield
        return files

    def _finders(self, takes_repository: bool) -> Iterator[tuple[Folder, FileFinder, bool]]:
        own = self._beside | self._folders
        repositories = {root: _repository_around(root) if takes_repository else None for root in own}
        deep = {root: folder for root, folder in own.items() if root in self._folders or repositories[root]}
        deep = {top.root: top for top in repositories.values() if top} | deep
        for root, folder in (own | deep).items():
            yield folder, FileFinder(folder, deep), root in deep

    def _mentions(self, path: str, searches: Sequence[SearchTerms]) -> Iterable[Mention | None]:
        """The file is read once for all the searches."""
        assert self._files, "the files were listed by the scan"
        if host := self._hosts.get(path):
            return (mention_in(host, terms) for terms in searches)
        try:
            data = _source_bytes(path)
        except OSError as error:
            unread = Mention(self._file(path, ""), Location(path, 0, 0), f"not read: {reason_of(error)}", MAX_TEXT)
            return [unread] * len(searches)
        haystack = haystack_of(data)
        wanted = {terms for terms in searches if may_make_frames(path) or needle_of(terms.column) in haystack}
        if not wanted:
            return [None] * len(searches)
        folder = self._files[path]
        text = decoded(data, folder.encoding_for(paths.below(folder.root, path) or "")).text
        source = source_of(path)
        file = self._file(path, source.code_in(text) if isinstance(source, HostSource) else text)
        return (mention_in(file, terms) if terms in wanted else None for terms in searches)

    def _file(self, path: str, text: str) -> SourceFile:
        """It is named from the nearest folder, as the files of the index are."""
        roots = (root for root in (*self._folders, *self._beside) if root[:2] == path[:2] or root.startswith("/"))
        names = (os.path.relpath(path, root).replace(os.sep, "/") for root in roots)
        name = min(names, key=lambda each: (each.count("../"), len(each)))
        return SourceFile(path, paths.encodable(name), text, "", "")


def _repository_around(root: str) -> Folder | None:
    """Not one that leaves the folder out, nor one that is the home folder, as some keep their settings in git."""
    top = repository_of(root)
    if top is None or paths.holds_home(top):
        return None
    repository = folder_at(top)
    return repository if FileFinder(repository).enters(root) else None


def _may_be_source(path: str) -> bool:
    name = paths.name_of(path).lower()
    _, dot, ending = name.rpartition(".")
    return not (dot and ending in _SKIPPED_ENDINGS) and name != SETTINGS_FILE and not _SKIPPED_NAME.match(name)


def _source_bytes(path: str) -> bytes:
    """Nothing for a binary file, a bundle, a file so large that it is data, or one that has gone or become a link."""
    if os.path.islink(path):
        return b""
    try:
        with open(path, "rb", buffering=0) as file:
            size, data = os.fstat(file.fileno()).st_size, file.read(HEAD_SIZE)
            is_binary = 0 in data and _CONTROL.search(data) and not data.startswith(_WIDE_MARKS)
            if is_binary or size > MAX_TEXT:
                return b""
            if len(data) != size:
                data += file.read()
    except FileNotFoundError:
        return b""
    is_bundle = path.endswith(_BUNDLE_ENDINGS) and len(data) > HEAD_SIZE + _BUNDLE_LINE * data.count(b"\n")
    return b"" if is_bundle else data
