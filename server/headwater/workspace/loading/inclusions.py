"""Knows which templates include or import which files, and adds that to the plans of both."""

import posixpath
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple, Self

from msgspec.structs import replace

from headwater.base import paths
from headwater.model.files import SourceFile
from headwater.sources.plans import LoadPlan
from headwater.sources.source import Document
from headwater.templating.fragments import Fragment, tables_in
from headwater.templating.includes import Includes, Request, TemplateFile, names_in
from headwater.templating.jinja.detection import is_template
from headwater.templating.results import Rendered

_NONE: frozenset[str] = frozenset()


class _Links:
    """From paths to paths, and back."""

    def __init__(self, other: Self | None = None) -> None:
        self._targets: dict[str, frozenset[str]] = dict(other._targets) if other else {}
        self._sources: dict[str, frozenset[str]] = dict(other._sources) if other else {}

    def targets(self, source: str) -> frozenset[str]:
        return self._targets.get(source, _NONE)

    def sources(self, target: str) -> frozenset[str]:
        return self._sources.get(target, _NONE)

    def link(self, source: str, targets: Iterable[str]) -> frozenset[str]:
        """Returns the targets that came or went."""
        old, new = self._targets.pop(source, _NONE), frozenset(targets)
        if new:
            self._targets[source] = new
        for target in old ^ new:
            self._sources[target] = self.sources(target) ^ {source}
        return old ^ new


class _Outcome(NamedTuple):
    """Of a template's last rendering."""

    requests: tuple[Request, ...] = ()
    tables: frozenset[str] = _NONE


class Inclusions:
    def __init__(self, documents: Mapping[str, Document], other: Self | None = None) -> None:
        """It starts from all that `other` knows."""
        self.stale: set[str] = set()
        """The files whose plans may need completing again."""
        self._documents = documents
        self._searched: _Links = _Links(other._searched if other else None)
        """Misses count too, as a new file may answer or shadow a name."""
        self._named: _Links = _Links(other._named if other else None)
        self._included: _Links = _Links(other._included if other else None)
        self._outcomes: dict[str, _Outcome] = dict(other._outcomes) if other else {}

    def affected_by(self, changed: Iterable[str]) -> set[str]:
        return {source for path in changed for source in self._searched.sources(path)}

    def hosts_of(self, path: str) -> Collection[str]:
        """The files that may include one."""
        return self._named.sources(path) | self._included.sources(path)

    def parts_of(self, path: str) -> Collection[str]:
        return self._included.targets(path)

    def texts_of(self, document: Document) -> list[str]:
        """Its own, and those of the files that it is written to include."""
        named = [found for _, found, is_included in self._resolve(document, (), set()) if is_included]
        return list(dict.fromkeys(each.content.text for each in (document, *named)))

    def completed(self, document: Document, plan: LoadPlan) -> LoadPlan:
        path, searched = document.path, set[str]()
        requests = self._outcomes.get(path, _Outcome()).requests
        found = list(self._resolve(document, requests, searched))
        self._searched.link(path, searched)
        self.stale |= self._named.link(path, {each.path for _, each, is_named in found if is_named} - {path})
        if searched:
            files = {
                request: TemplateFile(request, each.relative_path, each.content.text) for request, each, _ in found
            }
            includes = Includes(document.relative_path, tuple(files[request] for request in sorted(files)))
            plan = replace(plan, input=replace(plan.input, options=replace(plan.input.options, includes=includes)))
        fragment = self.fragment(path)
        return replace(plan, fragment=fragment) if fragment else plan

    def fragment(self, path: str) -> Fragment | None:
        includers = self._included.sources(path)
        if not includers:
            return Fragment() if self._named.sources(path) else None
        # Files that only include each other are each checked as they are.
        outermost = sorted(each for each in includers if not self._included.sources(each))
        tables = _NONE.union(*(self._outcomes[each].tables for each in outermost))
        return Fragment(tuple(outermost), tables) if outermost else None

    def note_rendering(self, file: SourceFile, rendered: Rendered | None) -> None:
        document = self._documents.get(file.path)
        if document is None or rendered is None or not rendered.requests:
            self._note(file.path, _Outcome(), ())
            return
        parts = {paths.join(document.folder.root, each.path) for each in rendered.included.files}
        self._note(file.path, _Outcome(rendered.requests, tables_in(*file.chunks)), parts)

    def forget(self, path: str) -> None:
        self._searched.link(path, ())
        self.stale |= self._named.link(path, ())
        self._note(path, _Outcome(), ())
        self.stale.discard(path)

    def _note(self, path: str, outcome: _Outcome, parts: Collection[str]) -> None:
        if self._outcomes.pop(path, _Outcome()) != outcome:
            self.stale.update((path, *parts))
        if outcome.requests:
            self._outcomes[path] = outcome
        for part in self._included.link(path, parts):
            self.stale.update((part, *self._included.targets(part)))

    def _resolve(
        self, document: Document, requests: Iterable[Request], searched: set[str]
    ) -> Iterator[tuple[Request, Document, bool]]:
        """Each request that a file answers, and whether it is written in an `include`. Adds to `searched`."""
        pending = [(request, False) for request in requests]
        if "{%" in document.content.text and is_template(document.content.text, ()):
            pending += _written_in(document)
        seen = {document.path}
        for request, is_included in pending:
            for path in _candidates(document.folder.root, request):
                searched.add(path)
                found = self._documents.get(path)
                if found and found.folder.root == document.folder.root and _is_template_text(found):
                    yield request, found, is_included
                    pending += () if path in seen else _written_in(found)
                    seen.add(path)
                    break


def _written_in(document: Document) -> list[tuple[Request, bool]]:
    names = names_in(document.content.text)
    return [(Request(document.relative_path, name), is_included) for name, is_included in names]


def _is_template_text(document: Document) -> bool:
    """Of a seed or of profiles, a document holds only a digest."""
    is_readable = bool(document.content.text) or not document.content.warning
    return is_readable and document.source.is_includable(document.path)


def _candidates(root: str, request: Request) -> Iterator[str]:
    """Beside the file that asks, and then in each folder above it."""
    for folder in paths.ancestors(paths.parent(request.origin)):
        relative = posixpath.normpath(paths.join(folder, request.name.lstrip("/")))
        if relative.partition("/")[0] != "..":
            yield paths.join(root, relative)
