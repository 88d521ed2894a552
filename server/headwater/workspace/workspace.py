"""Folders, files and buffers, kept in step with an index.

A change only marks what is stale. The methods that return `Work` bring it up to date: `run` takes one to its end, and
a `Scheduler` runs it on an event loop. Several may be under way on the one thread, and any may be abandoned.

    inventory (texts) -> planner (plans) -> loader (source files) -> index
"""

import copy
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple, Self, TypeVar

from headwater.base import paths
from headwater.base.errors import InputError, missing_path
from headwater.base.paths import is_yaml
from headwater.base.work import WAIT, Alarm, Work, finish
from headwater.binder.bind import binding_of
from headwater.dialects.names import dialect_named
from headwater.index.index import Index
from headwater.model.files import SourceFile
from headwater.model.problems import Code, Problem, Severity
from headwater.model.settings import Settings
from headwater.model.statements import Chunk
from headwater.sources.hosts import HostSource
from headwater.sources.memo import Memo
from headwater.sources.parsing import find_pieces, parse_pieces
from headwater.sources.plans import DialectChoice, LoadPlan
from headwater.templating.results import Rendered
from headwater.workers.lanes import Lanes
from headwater.workspace.files.inventory import Inventory, Transform
from headwater.workspace.files.search import FileSearch
from headwater.workspace.loading.bindings import CachedBindings
from headwater.workspace.loading.cache import Cache, default_location, new_key
from headwater.workspace.loading.definers import Definers
from headwater.workspace.loading.loader import Loader
from headwater.workspace.loading.planner import Planner
from headwater.workspace.settings.file import SETTINGS_FILE, parse_settings
from headwater.workspace.what_if import WhatIf

_T = TypeVar("_T")
_MANY_FILES = 500


class Progress(NamedTuple):
    loaded: int
    files: int


class Workspace:
    """Paths are spelt as `paths.normal` spells them. Close it, or use it in a `with`, to end its workers."""

    def __init__(
        self,
        *,
        dialect: str | None = None,
        transform: Transform | None = None,
        lanes: Lanes | None = None,
        cache: Cache | None = None,
    ) -> None:
        """`transform` rewrites each text before anything else sees it, so positions count in what it returns."""
        flag = dialect_named(dialect) if dialect else None
        self.index = Index()
        self.alarm = Alarm()
        self.cache = cache or Cache(default_location())
        self._lanes = lanes or Lanes.for_batch()
        memo = Memo(self.cache, new_key)
        self.inventory = Inventory(self._lanes.bulk, self.alarm, transform, memo)
        self._planner = Planner(self.inventory.documents, self._take_plan, memo)
        self._planner.flag = flag
        self._loader = Loader(self._lanes, self.cache, self.alarm, self.index.file, self._take_file)
        self._bindings = CachedBindings(self.cache)
        self.index.bind = self._bindings.bind
        self._definers = Definers()
        self._touched: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._lanes.close()
        self.cache.close()

    def reopened(self) -> Self:
        """A complete workspace that was closed, with workers again for `what_if`. Close this one too."""
        other = copy.copy(self)
        other._lanes, other.cache = Lanes.for_batch(), Cache(default_location())
        return other

    # Inputs

    def add_path(self, path: str | os.PathLike[str]) -> None:
        """A folder or a lone file. Raises `InputError` if it is missing, or if its settings are wrong."""
        place = paths.normal(path)
        if os.path.isdir(place):
            self.inventory.add_folder(place)
        elif os.path.lexists(place):
            self.inventory.add_file(place)
        else:
            raise missing_path(os.fspath(path))
        if errors := self.inventory.settings_errors:
            raise InputError(errors[0])

    def add_texts(self, texts: Mapping[str, str]) -> None:
        """Files that live in memory, by relative path. One of them may be `headwater.toml`."""
        settings = parse_settings(texts[SETTINGS_FILE]) if SETTINGS_FILE in texts else Settings()
        self.inventory.add_texts({name: text for name, text in texts.items() if name != SETTINGS_FILE}, settings)

    @property
    def dialect(self) -> str | None:
        """The dialect that wins over `headwater.toml`. Setting an unknown one raises `InputError`."""
        return self._planner.flag

    @dialect.setter
    def dialect(self, name: str | None) -> None:
        flag = dialect_named(name) if name else None
        if flag != self._planner.flag:
            self._planner.flag = flag
            self._planner.replan(self.inventory.documents)

    # State

    @property
    def progress(self) -> Progress:
        files = len(self.inventory.documents)
        return Progress(max(min(files - len(self._loader.pending), len(self.index.paths)), 0), files)

    @property
    def revision(self) -> object:
        """Differs whenever the inputs do."""
        return self.inventory.revision, self.dialect

    @property
    def is_complete(self) -> bool:
        """Whether the index holds every input as it is now, bound."""
        return (
            self._is_loaded
            and self.index.is_settled
            and all(each.has_current_shapes for each in self._planner.projects)
        )

    @property
    def is_repeatable(self) -> bool:
        """Whether another run on the same inputs would give the same results."""
        return self._loader.is_repeatable

    def dialect_of(self, path: str) -> DialectChoice | None:
        return self._planner.dialect_of(path)

    def external_tables(self, path: str) -> list[tuple[str, str]]:
        return [table for each in self._planner.projects for table in each.external_tables(path)]

    def left_outside(self) -> list[str]:
        """What links, settings and projects lead to, and a confined inventory has not read."""
        shared = (folder for each in self._planner.projects for folder in each.shared_folders())
        roots = self.inventory.folders
        beyond = {folder for folder in shared if all(paths.below(root, folder) is None for root in roots)}
        return sorted(self.inventory.outside | beyond)

    def unparsed_code(self) -> dict[str, str]:
        """By name, the texts that may name a column though they hold no statement of their own."""
        unparsed = (path for each in self._planner.projects for path in each.unparsed_paths())
        documents = map(self.inventory.documents.get, unparsed)
        return {document.name: document.content.text for document in documents if document}

    def file_search(self) -> FileSearch:
        """Of all the text around the workspace that is no statement of the index."""
        folders, documents = self.inventory.folders.values(), self.inventory.documents
        lone = () if folders else [each.folder for each in documents.values() if each.folder.root]
        unparsed = {path for each in self._planner.projects for path in each.unparsed_paths()}
        # The index searches the YAML that it holds by itself.
        unparsed -= {path for path in unparsed if is_yaml(path) and self.index.file(path)}
        files = {path: self.index.file(path) for path in documents}
        hosts = {path: file for path, file in files.items() if file and file.sql_spans is not None}
        unread = {path for path, each in documents.items() if each.is_dormant or isinstance(each.source, HostSource)}
        analysed = {path for path, file in files.items() if file or path not in unread}
        return FileSearch(folders, lone, analysed - unparsed - hosts.keys(), hosts)

    def settings_of(self, path: str) -> Settings:
        document = self.inventory.documents.get(path)
        return document.folder.settings if document else Settings()

    def take_changed_paths(self) -> set[str]:
        """The files whose diagnostics may differ since the last call, those that are gone included."""
        touched, self._touched = self._touched, set()
        touched |= self.index.take_changed_paths()
        return touched.union(*map(self._planner.inclusions.parts_of, touched))

    # Work

    def run(self, work: Work[_T], on_progress: Callable[[Progress], object] | None = None) -> _T:
        return finish(work, self.alarm, (lambda: on_progress(self.progress)) if on_progress else None)

    def load(self, on_progress: Callable[[Progress], object] | None = None) -> Index:
        return self.run(self.complete(), on_progress)

    def read_files(self) -> Work[None]:
        """Reads every file, and parses none."""
        while not self.inventory.is_current:
            yield None if self.inventory.step() else WAIT

    def complete(self) -> Work[Index]:
        """Loads and binds everything."""
        ahead = self._bind_ahead()
        while not self.is_complete:
            if not self._is_loaded:
                has_moved = self._plan(is_thorough=True) or self._loader.step(takes_bulk=True) or next(ahead, False)
                yield None if has_moved or self._is_loaded else WAIT
                continue
            self._definers.clear()
            for _ in self.index.settle():
                yield
                if not self._is_loaded:
                    break
            if self._is_loaded and self.index.is_settled:
                self._planner.review_shapes(self.index)
        self.index.bind = binding_of  # From here on come edits, which are unlikely to recur.
        return self.index

    def prepare(self, wanted: Collection[str]) -> Work[Index]:
        """Loads and binds, ahead of all else, some files and what they read. It does not wait for large dumps."""
        while True:
            yield from self._load_first(wanted)
            # An included file is checked in the files that include it.
            if hosts := set().union(*map(self._planner.inclusions.hosts_of, wanted)).difference(wanted):
                wanted = [*wanted, *sorted(hosts)]
                continue
            if self._loader.pending:
                yield from self._definers.scan(self._loader.pending)
                yield from self.index.run_timelines()
                if missing := self._missing_inputs(wanted):
                    yield from self._load_first(missing)
                    continue
            yield from self.index.settle([path for path in wanted if self.index.file(path)])
            self._planner.review_shapes(self.index, wanted)
            if not self._plan(is_thorough=False) and not self._any_pending(wanted):
                return self.index

    def rendering(self, path: str) -> Work[Rendered | None]:
        """None unless a prepared file is a template. The index keeps too little of this, so a worker renders again."""
        plan = self._planner.plan_of(path)
        if plan is None or plan.chunks is not None or plan.hooked:
            return None
        future = self._lanes.urgent.submit(find_pieces, plan.input)
        future.add_done_callback(lambda _: self.alarm.ring())
        while not future.done():
            yield WAIT
        if future.exception():
            problem = Problem(
                Code.UNANALYSED, Severity.WARNING, 0, 0, "the template was not rendered: its worker failed"
            )
            return Rendered("", problems=(problem,))
        return future.result().rendered

    def what_if(
        self, texts: Mapping[str, str | None], only: Collection[str] | None = None, *, detects: bool = False
    ) -> Work[Index]:
        """A second index, in which files hold other texts, or are gone where the text is None.

        With `only`, just those files and what they read are sure to be loaded and bound in it. If it `detects`,
        dialects are detected anew. Otherwise each file keeps the one that it has.
        """
        base = self.complete if only is None else lambda: self.prepare(only)
        yield from base()
        drafts = {}
        for path, text in texts.items():
            drafts[path] = None if text is None else self.inventory.draft(path, text)
            yield
        make_loader = partial(Loader, self._lanes, self.cache, self.alarm, self.index.file)
        draft = WhatIf(make_loader)
        yield from draft.plan(self._planner, drafts, detects=detects)
        yield from draft.load()
        return (yield from draft.apply((yield from base()).copy(), only))

    def parsed(self, piece: str, dialect: str) -> Work[Chunk | None]:
        """One piece of SQL that no file holds. None if the worker failed on it."""
        future = self._lanes.urgent.submit(parse_pieces, [piece], dialect)
        future.add_done_callback(self.alarm.ring)
        while not future.done():
            yield WAIT
        return None if future.exception() else future.result()[0]

    @property
    def _is_loaded(self) -> bool:
        self._replan()
        return self.inventory.is_current and self._planner.is_current and not self._loader.pending

    def _replan(self) -> None:
        if not (changed := self.inventory.take_changed()):
            return
        self._planner.replan(changed)
        # New severities change a file's diagnostics, and not its plan.
        self._touched |= changed
        documents = self.inventory.documents
        if self.index.policies or any(documents[each].folder.policy for each in changed if each in documents):
            folders = dict.fromkeys(document.folder for document in documents.values())
            self.index.set_policies(sorted(filter(None, (each.policy for each in folders)), key=lambda each: each.root))

    def _plan(self, *, is_thorough: bool) -> bool:
        """One step towards a plan for each file."""
        if self.inventory.step():
            return True
        self._replan()
        return self._planner.step(is_thorough=is_thorough)

    def _load_first(self, wanted: Collection[str]) -> Work[None]:
        while True:
            while self._plan(is_thorough=False):
                yield
            if not self._any_pending(wanted):
                return
            self._loader.prioritize(wanted)
            yield None if self._loader.step(takes_bulk=False) else WAIT

    def _bind_ahead(self) -> Iterator[bool]:
        """Uses the wait for the workers: has them parse each file's inputs before it, and binds files as they come.

        It yields whether it did anything.
        """
        while len(self._loader.pending) < _MANY_FILES:
            yield False
        yield from (True for _ in self._definers.scan(self._loader.pending))
        order = []
        for path in self._definers.inputs_first(sorted(self._loader.pending)):
            order.append(path)
            self._loader.put_last(path)
            yield True
        for path in order:
            while path in self._loader.pending:
                yield False
            yield from (True for _ in self.index.bind_early(path))

    def _any_pending(self, wanted: Iterable[str]) -> bool:
        return any(path in self._loader.pending for path in wanted)

    def _missing_inputs(self, wanted: Collection[str]) -> list[str]:
        names = {name for path in wanted if self.index.file(path) for name in self.index.upstream_names(path)}
        direct = [path for path in self._definers.of(names) if path in self._loader.pending]
        return [path for path in self._definers.inputs_first(direct) if path in self._loader.pending]

    def _take_plan(self, path: str, plan: LoadPlan | None) -> None:
        if plan:
            self._loader.add(plan)
            self._definers.add(plan)
            return
        self._loader.discard(path)
        self._touched.add(path)
        if self.index.file(path):
            self.index.update(removed=[path])

    def _take_file(self, file: SourceFile, rendered: Rendered | None) -> None:
        self._planner.note_rendering(file, rendered)
        self._bindings.may_hit = self._loader.has_used_cache
        self._touched.add(file.path)
        self.index.update([file])
