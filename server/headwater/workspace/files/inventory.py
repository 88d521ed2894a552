"""Which texts there are: the files of each folder as they are on disk, under the editor's buffers."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor, Future

from msgspec.structs import replace

from headwater.base import paths
from headwater.base.decoding import REPLACED
from headwater.base.work import Alarm, Work
from headwater.model.settings import Settings
from headwater.sources.dumps import read_large_file
from headwater.sources.folders import Folder
from headwater.sources.hosts import HostSource
from headwater.sources.memo import NO_MEMO, Memo
from headwater.sources.other_steps import may_be_step, step_of
from headwater.sources.reading import MAX_TEXT, TOO_LONG, Content, Unread, read_optional, refused
from headwater.sources.registry import PROJECT_SOURCES, SOURCES, source_of
from headwater.sources.source import TEMPLATE_ENDINGS, Document
from headwater.workspace.files.discovery import ENVIRONMENT_MARKS, IGNORE_FILE, FileFinder, FoundFile
from headwater.workspace.files.links import OUTSIDE, LinkBoundary
from headwater.workspace.files.stamps import Listings, Stamp, stamp_of
from headwater.workspace.settings.file import SETTINGS_FILE
from headwater.workspace.settings.folder import SQLFLUFF_FILE, folder_around, folder_at

Transform = Callable[[str], str]

_PROJECT_RULES = (name for source in PROJECT_SOURCES for name in (source.project_file, source.ignore_file))
_FOLDER_RULES = {IGNORE_FILE, *ENVIRONMENT_MARKS, *_PROJECT_RULES}
"""The files that decide which others in their folder are inputs."""
_STAMPS_AT_ONCE = 100


class Inventory:
    def __init__(
        self, executor: Executor, alarm: Alarm, transform: Transform | None = None, memo: Memo = NO_MEMO
    ) -> None:
        self.documents: dict[str, Document] = {}
        self.folders: dict[str, Folder] = {}
        """The folders that are searched, by their roots."""
        self.buffers: dict[str, str] = {}
        self.top = ""
        """Where several paths are read as one, the folder that holds them all."""
        self.editor_encoding: str | None = None
        """For the files that are not Unicode, unless their settings name one."""
        self.is_confined = False
        """Whether no link or setting may lead out of a folder. Set it before one is added."""
        self.outside: set[str] = set()
        """The inputs that were not read for that reason."""
        self.scan_count = 0
        """How many scans of the disk have ended."""
        self.revision = 0
        """Goes up with each change of a document."""
        self._executor = executor
        self._alarm = alarm
        self._transform = transform
        self._memo = memo
        self._lone_folders: dict[str, Folder] = {}
        """The surroundings of each file that lies in no folder, by that file."""
        self._named_files: set[str] = set()
        self._listed: set[str] = set()
        self._dormant: set[str] = set()
        self._memory_folder = Folder("", Settings())
        self._saved: dict[str, Document] = {}
        self._stamps: dict[str, Stamp | None] = {}
        self._listings = Listings({SETTINGS_FILE, SQLFLUFF_FILE, *_FOLDER_RULES})
        self._children: defaultdict[str, set[str]] = defaultdict(set)
        self._stale: set[str] = set()
        self._scan: Iterator[None] | None = None
        self._streams: dict[str, tuple[Folder, Future[Content]]] = {}
        self._changed: set[str] = set()

    @property
    def is_current(self) -> bool:
        return not (self._stale or self._scan or self._streams)

    @property
    def settings_errors(self) -> list[str]:
        return sorted(self.broken_settings.values())

    @property
    def broken_settings(self) -> dict[str, str]:
        """By path, why each settings file could not be used."""
        folders = [*self.folders.values(), *self._lone_folders.values()]
        return {paths.join(each.settings_home, SETTINGS_FILE): each.error for each in folders if each.error}

    def add_folder(self, root: str) -> None:
        self.folders[root] = folder_at(root, is_confined=self.is_confined)
        self.rescan([root])

    def remove_folder(self, root: str) -> None:
        for path in self._known_below(root):
            if self._saved[path].folder.root == root:
                self._forget(path)
        self.folders.pop(root, None)
        self.rescan([root])

    def add_file(self, path: str) -> None:
        """A file that counts whatever its name, and whatever ignores it."""
        self._named_files.add(path)
        self._folder_for(path)
        self.rescan([path])

    def add_texts(self, texts: Mapping[str, str], settings: Settings) -> None:
        self._memory_folder = Folder("", settings)
        for name, text in texts.items():
            if not self._memory_folder.excludes(name):
                content = self._content_of(text)
                source = source_of(name, content.text)
                self._saved[name] = source.settled(Document(name, name, self._memory_folder, source, content))
                self._update(name)

    def set_buffer(self, path: str, text: str | None) -> None:
        if text is None:
            self.buffers.pop(path, None)
            if path not in self._named_files:
                self._lone_folders.pop(path, None)
        else:
            self.buffers[path] = text
        self._update(path)

    def rescan(self, changed: Iterable[str]) -> None:
        """Each path stands for all that is below it, too."""
        self._stale.update(filter(paths.is_on_disk, changed))

    def set_editor_encoding(self, encoding: str | None) -> None:
        if encoding != self.editor_encoding:
            self.editor_encoding = encoding
            self.rescan([*self.folders, *self._named_files])

    def encoding_of(self, path: str, folder: Folder) -> str | None:
        named = folder.encoding_for(_relative(folder, path)) if folder.settings.override else folder.settings.encoding
        return named or self.editor_encoding

    def is_closed(self, path: str) -> bool:
        """Whether its text is that of a file on disk."""
        return path in self._stamps and path in self.documents and path not in self.buffers

    def identities(self) -> Iterator[tuple[str, object]]:
        """Each document on disk, with a value that is equal only for other paths to the same file."""
        for path in filter(paths.is_on_disk, self.documents):
            if stamp := (path not in self.buffers and self._stamps.get(path)) or stamp_of(path):
                yield path, (stamp.device, stamp.inode) if stamp.inode else paths.real(path)

    def check_disk(self) -> Work[list[str]]:
        """Finds the files that were written, made or removed since they were scanned. A watcher may be late."""
        changed, known = [], list(self._stamps.items())
        for start in range(0, len(known), _STAMPS_AT_ONCE):
            changed += [path for path, stamp in known[start : start + _STAMPS_AT_ONCE] if stamp_of(path) != stamp]
            yield
        changed += yield from self._listings.changes()
        self.rescan(changed)
        return changed

    def draft(self, path: str, text: str) -> Document | None:
        """The document that there would be if a file held this text. None if it is excluded."""
        if known := self.documents.get(path) or self._saved.get(path):
            return _edited(known, self._content_of(text))
        document = self._new_document(path, text, is_unlisted=False)
        is_template = document and paths.is_on_disk(path) and path.lower().endswith(TEMPLATE_ENDINGS)
        if document and is_template and not FileFinder(document.folder).is_claimed(path):
            return document.source.settled(replace(document, is_dormant=True))
        return document

    def would_read(self, path: str) -> bool:
        """Whether a file at this path is an input, or would be one."""
        if path in self.documents:
            return True
        if paths.is_on_disk(path):
            return FileFinder(self._folder_for(path)).takes(path)
        return any(source.claims(path) for source in SOURCES)

    def changes_inputs(self, path: str, text: str | None) -> bool:
        """Whether another text for a file, or its loss, would change what a scan of the disk tells of other files."""
        if not paths.is_on_disk(path):
            return False
        name = paths.name_of(path)
        if may_be_step(name) and step_of(name, text or "") != step_of(name, read_optional(path)):
            beside = map(paths.name_of, self._children.get(paths.parent(path), ()))
            return any(source_of(each).holds_sql(each) for each in beside)
        known = _text_of(self.documents.get(path))
        return any(
            known is None or text is None or source.places_in(known) != source.places_in(text)
            for source in PROJECT_SOURCES
            if name == source.project_file
        )

    def saved_under_buffers(self) -> dict[str, str | None]:
        """The text on disk of each document whose buffer differs from it. None for one that has no file."""
        saved = {path: _text_of(self._saved.get(path)) for path in self.buffers}
        return {path: text for path, text in saved.items() if text != _text_of(self.documents.get(path))}

    def take_changed(self) -> set[str]:
        changed, self._changed = self._changed, set()
        return changed

    def step(self) -> bool:
        """Reads one more file. False if there is nothing to do now."""
        if self._scan:
            scan, self._scan = self._scan, None
            for _ in scan:
                self._scan = scan
                break
        elif self._stale:
            self._scan, self._stale = self._scanning(self._stale), set()
        elif path := next((path for path, (_, future) in self._streams.items() if future.done()), None):
            folder, future = self._streams.pop(path)
            error = future.exception()
            self._save(path, folder, refused(str(error)) if error else future.result())
            self.scan_count += 1
        else:
            return False
        return True

    def _scanning(self, stale: set[str]) -> Iterator[None]:
        targets: defaultdict[str, set[str]] = defaultdict(set)
        for path in stale:
            if path in self._lone_folders:
                self._lone_folders[path] = folder_around(path)
            if path in self._named_files:
                self._read(path, self._folder_for(path))
            elif root := self._root_of(path):
                targets[root].add(_scope_of_change(path, root))
            yield
        for root, places in targets.items():
            if root in self.folders:
                yield from self._scanning_folder(root, places)
        self._read_listed(stale)
        for path in self.buffers:
            self._update(path)
        self.scan_count += 1

    def _read_listed(self, stale: set[str]) -> None:
        """Reads the files that the settings name."""
        wanted = {
            path: (folder, source)
            for folder in self.folders.values()
            for source in SOURCES
            for path in source.listed_in(folder)
        }
        for path in self._listed - wanted.keys():
            self._forget(path)
        for path, (folder, source) in wanted.items():
            known = self._saved.get(path)
            if known and known.source is not source:
                continue  # An input that is named by mistake stays what it is.
            if not known or known.folder is not folder or not stale.isdisjoint(paths.ancestors(path)):
                self._listings.note_file(path)
                is_refused = folder.is_confined and not LinkBoundary(folder.root, is_confined=True).holds(path)
                content = Content(warning=OUTSIDE) if is_refused else source.read(path, None)
                assert isinstance(content, Content)
                self._saved[path] = Document(path, _relative(folder, path), folder, source, content)
                self._update(path)
        self._listed = {path for path, (_, source) in wanted.items() if self._saved[path].source is source}

    def _scanning_folder(self, root: str, places: set[str]) -> Iterator[None]:
        if root in places:
            self.folders[root] = folder_at(root, is_confined=self.is_confined)
        folder = self.folders[root]
        finder, hints = FileFinder(folder, self.folders, self._memo), (dict(folder.hints), dict(folder.other_steps))
        for place in sorted(places):
            if place == root or places.isdisjoint(paths.ancestors(paths.parent(place))):
                for _ in self._scanning_place(place, folder, finder):
                    yield
                    if self.folders.get(root) is not folder:
                        return
        # A hint that came or went with its folder may bear on files that have not changed.
        if root not in places and (folder.hints, folder.other_steps) != hints:
            self.rescan([root])

    def _scanning_place(self, place: str, folder: Folder, finder: FileFinder) -> Iterator[None]:
        missing = {*self._known_below(place), *(path for path in self._streams if paths.below(place, path) is not None)}
        for found in finder.find(place):
            if found:
                self._take_found(found, folder)
                missing.discard(found.path)
            self._listings.take(finder.listed)
            yield
        self._listings.take(finder.listed)
        for path in missing - self._named_files - self._listed:
            if self._root_of(path) == folder.root:
                self._forget(path)
        yield

    def _take_found(self, found: FoundFile, folder: Folder) -> None:
        (self._dormant.add if found.is_dormant else self._dormant.discard)(found.path)
        if found.warning:
            self._stamps.pop(found.path, None)
            self._save(found.path, folder, Content(warning=found.warning))
        else:
            self._read(found.path, folder)

    def _read(self, path: str, folder: Folder) -> None:
        self._stop_streaming(path)
        self._stamps[path], encoding = stamp_of(path), self.encoding_of(path, folder)
        content = source_of(path).read(path, encoding)
        if content is Unread.MISSING:
            self._forget(path)
        elif content is Unread.LARGE:
            future = self._executor.submit(read_large_file, os.fsencode(path), encoding)
            future.add_done_callback(self._alarm.ring)
            self._streams[path] = (folder, future)
        else:
            self._save(path, folder, content)

    def _save(self, path: str, folder: Folder, content: Content) -> None:
        if self._transform and content.text:
            content = replace(content, text=self._transform(content.text))
        from_top = paths.encodable(paths.below(self.top, path) or "") if self.top else ""
        source = source_of(path, content.text)
        is_dormant = path in self._dormant and path not in self._named_files
        document = Document(
            path, _relative(folder, path), folder, source, content, path_from_top=from_top, is_dormant=is_dormant
        )
        document = source.settled(document)
        # Most programs hold no SQL. Their texts are not kept.
        is_idle = is_dormant and document.is_dormant and isinstance(source, HostSource)
        self._saved[path] = replace(document, content=Content()) if is_idle else document
        child = path
        while child not in (siblings := self._children[parent := paths.parent(child)]):
            siblings.add(child)
            child = parent
        self._update(path)

    def _forget(self, path: str) -> None:
        self._stop_streaming(path)
        self._stamps.pop(path, None)
        self._dormant.discard(path)
        if self._saved.pop(path, None):
            if not self._children.get(path):
                self._children[paths.parent(path)].discard(path)
            self._update(path)

    def _stop_streaming(self, path: str) -> None:
        if stream := self._streams.pop(path, None):
            stream[1].cancel()

    def _known_below(self, place: str) -> list[str]:
        found = [place]
        for path in found:
            found += (child for child in self._children.get(path, ()) if child != path)
        return [path for path in found if path in self._saved]

    def _update(self, path: str) -> None:
        document = self._saved.get(path)
        text = self.buffers.get(path)
        if text is not None and document:
            content = self._content_of(text)
            if REPLACED in text and REPLACED not in document.content.text:
                content = replace(content, doubt="the editor has opened this file in another encoding than its own")
            document = _edited(document, content)
            if document.is_dormant and not isinstance(document.source, HostSource):
                document = replace(document, is_dormant=False, is_unlisted=True)
        elif text is not None:
            document = self._new_document(path, text, is_unlisted=True)
        if document != self.documents.get(path):
            self._changed.add(path)
            self.revision += 1
            (self.outside.add if document and document.content.warning == OUTSIDE else self.outside.discard)(path)
            if document:
                self.documents[path] = document
            else:
                del self.documents[path]

    def _new_document(self, path: str, text: str, *, is_unlisted: bool) -> Document | None:
        folder = self._folder_for(path)
        relative_path = _relative(folder, path)
        if paths.is_on_disk(path) and folder.excludes(relative_path):
            return None
        content = self._content_of(text)
        source = source_of(path, content.text)
        return source.settled(Document(path, relative_path, folder, source, content, is_unlisted))

    def _content_of(self, text: str) -> Content:
        if len(text) > MAX_TEXT:
            return TOO_LONG
        # A space in place of the mark keeps the editor's positions.
        text = paths.encodable(f" {text[1:]}" if text.startswith("\ufeff") else text)
        return Content(self._transform(text) if self._transform else text)

    def _folder_for(self, path: str) -> Folder:
        if not paths.is_on_disk(path):
            return next(iter(self.folders.values()), self._memory_folder)
        if root := self._root_of(path):
            return self.folders[root]
        if path not in self._lone_folders:
            self._lone_folders[path] = folder_around(path)
        return self._lone_folders[path]

    def _root_of(self, path: str) -> str | None:
        """The innermost folder that holds a path."""
        return max((root for root in self.folders if paths.below(root, path) is not None), key=len, default=None)


def _edited(document: Document, content: Content) -> Document:
    """An edit may give a file to another source, unless the settings name it."""
    is_listed = document.path in document.source.listed_in(document.folder)
    source = document.source if is_listed else source_of(document.path, content.text)
    was_dormant = document.is_dormant and not isinstance(document.source, HostSource)
    return source.settled(replace(document, source=source, content=content, is_dormant=was_dormant))


def _text_of(document: Document | None) -> str | None:
    return document.content.text if document else None


def _relative(folder: Folder, path: str) -> str:
    if paths.is_on_disk(path):
        return paths.encodable(paths.below(folder.root, path) or paths.name_of(path))
    return paths.name_of(path.partition("?")[0]).rpartition(":")[2] if ":" in path else path


def _scope_of_change(path: str, root: str) -> str:
    """What must be looked at again when a path has changed."""
    name = paths.name_of(path)
    if path == root or name == SQLFLUFF_FILE or path == paths.join(root, SETTINGS_FILE):
        return root
    return paths.parent(path) if name in _FOLDER_RULES or may_be_step(name) else path
