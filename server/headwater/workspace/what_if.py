"""Changes that might be made, loaded apart from the workspace and applied to a copy of its index."""

from collections.abc import Callable, Collection, Mapping

from headwater.base.work import WAIT, Work
from headwater.index.index import Index
from headwater.model.files import SourceFile
from headwater.sources.plans import LoadPlan
from headwater.sources.source import Document
from headwater.templating.results import Rendered
from headwater.workspace.loading.loader import Deliver, Loader
from headwater.workspace.loading.planner import Planner

_FEW_FILES = 20


class WhatIf:
    _planner: Planner

    def __init__(self, make_loader: Callable[[Deliver], Loader]) -> None:
        self._files: dict[str, SourceFile | None] = {}
        self._loader = make_loader(self._take_file)

    def plan(self, planner: Planner, documents: Mapping[str, Document | None], *, detects: bool) -> Work[None]:
        """The first step. A path with no document is gone."""
        self._files = {path: None for path, each in documents.items() if each is None}
        self._planner = yield from planner.fork(documents, self._take_plan, detects=detects)

    def load(self) -> Work[None]:
        loader = self._loader
        while loader.pending or not self._planner.is_current:
            if self._planner.step(is_thorough=True):
                yield
                continue
            loader.prioritize(loader.pending if len(loader.pending) <= _FEW_FILES else ())
            yield None if loader.step(takes_bulk=True) else WAIT

    def apply(self, index: Index, only: Collection[str] | None) -> Work[Index]:
        """Templates that ask for columns are rendered again until the answers stay the same."""
        while True:
            files, self._files = self._files, {}
            gone = [path for path, file in files.items() if file is None and index.file(path)]
            index.update(removed=gone)
            for file in filter(None, files.values()):
                index.update([file])
                yield
            yield from index.settle(only and [path for path in only if index.file(path)])
            if not self._planner.review_shapes(index, only):
                return index
            yield from self.load()

    def _take_plan(self, path: str, plan: LoadPlan | None) -> None:
        if plan:
            self._loader.add(plan)
        else:
            self._files[path] = None

    def _take_file(self, file: SourceFile, rendered: Rendered | None) -> None:
        self._planner.note_rendering(file, rendered)
        self._files[file.path] = file
