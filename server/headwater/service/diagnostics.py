"""Keeps each file's diagnostics current. Those that it publishes are for the newest text, with its inputs loaded."""

from collections.abc import Callable, Sequence
from functools import cache

from headwater.base.lines import Lines
from headwater.base.work import Work
from headwater.diagnostics.collect import Diagnostic
from headwater.diagnostics.forbidden import prohibitions_of
from headwater.diagnostics.unused import UnusedColumns
from headwater.model.problems import Code
from headwater.service.cached_answers import cache_answer, cached_answer, inputs_key
from headwater.service.reports import Report, report_on
from headwater.service.session import Session, logging_faults
from headwater.service.unsaved_edits import UnsavedEdits

LinesOf = Callable[[str], Lines]
Publish = Callable[[str, Sequence[Diagnostic], LinesOf], None]
"""Is given a file, all its diagnostics, and the texts in which their positions count."""

_NOTHING = Report()
_QUESTION = "reports"
_READERS_AT_ONCE = 10


class LiveDiagnostics:
    def __init__(self, session: Session, publish: Publish) -> None:
        self.reports: dict[str, Report] = {}
        self.statements = 0
        self.unanalysed = 0
        self._session = session
        self._workspace = session.workspace
        self._send = publish
        self._edits = UnsavedEdits(session.workspace)
        self._hints: dict[str, UnusedColumns] = {}
        """Only open documents get them."""
        self._referrers: dict[str, set[str]] = {}
        """For a file, those whose diagnostics have pointed into it since it last changed."""
        self._due: set[str] = set()
        self._changed: set[str] = set()
        """The files from which tags have yet to be followed."""
        self._cached_scan = -1
        self._has_caught_up = False

    def publish_one(self, path: str) -> Work[None]:
        """An edited file, and then those that read it. A changed type may take long to reach all the rest."""
        revision = None
        while revision != self._workspace.revision:
            yield from self._publish_edited(path)
            revision, readers = self._workspace.revision, self._readers_of(path)
            while readers and revision == self._workspace.revision:
                batch, readers = readers[:_READERS_AT_ONCE], readers[_READERS_AT_ONCE:]
                yield from self._workspace.prepare(batch)
                if revision == self._workspace.revision and self._workspace.inventory.is_current:
                    self._take_changes()
                    for reader in self._due.intersection(batch):
                        self._publish_bound(reader)
                yield

    def _readers_of(self, path: str) -> list[str]:
        """None while the workspace is first being read, or if the edit has left nothing to bind."""
        index = self._workspace.index
        if index.is_settled or not self._has_caught_up or not (script := index.script(path)):
            return []
        bounds = filter(None, map(index.bound, script.offsets))
        written = {write.relation for bound in bounds for write in bound.binding.writes}
        return sorted({step.path for relation in written for step in index.users(relation)} - {path})

    def _publish_edited(self, path: str) -> Work[None]:
        revision = None
        while revision != self._workspace.revision:
            yield from self._workspace.prepare([path])
            revision = self._workspace.revision
            self._assign_hints()
            if finder := self._hints.get(path):
                yield from finder.refresh(self._workspace.index)
        if self._workspace.inventory.is_current:
            self._take_changes()
            self._publish_bound(path)

    def publish_all(self) -> Work[None]:
        yield from self.refresh()
        if not self._has_caught_up:
            self._has_caught_up = True
            yield from self.cache_reports()

    def refresh(self) -> Work[None]:
        """Brings `reports` up to date."""
        while not self._is_up_to_date():
            yield from self._workspace.complete()
            self._take_changes()
            for path in sorted(self._due, key=lambda path: path not in self._session.versions):
                if not self._workspace.is_complete:
                    break
                self._publish_bound(path)
                yield

    def publish_edit_notes(self) -> Work[None]:
        self._due.update((yield from self._edits.refresh()))
        yield from self.publish_all()

    def publish_cached(self) -> Work[bool]:
        """Publishes the results of an earlier run, if that had the very same inputs."""
        yield from self._workspace.read_files()
        key = yield from inputs_key(self._workspace, _QUESTION)
        reports = cached_answer(self._workspace, key, dict[str, Report])
        if reports is None:
            return False
        documents, revision = self._workspace.inventory.documents, self._workspace.revision
        lines = cache(lambda path: Lines(documents[path].content.text))
        self._due.update(reports)
        for path, report in reports.items():
            if self._workspace.revision != revision:
                return False
            self._publish(path, report, lines)
            yield
        return True

    def cache_reports(self) -> Work[None]:
        """Only after a change on disk. A state that only typing made is unlikely to recur."""
        scan = self._workspace.inventory.scan_count
        if scan != self._cached_scan:
            key = yield from inputs_key(self._workspace, _QUESTION)
            if key and self._is_up_to_date():
                cache_answer(self._workspace, key, self.reports)
                self._cached_scan = scan

    def _is_up_to_date(self) -> bool:
        if not self._workspace.is_complete:
            return False
        self._take_changes()
        self._follow_tags()
        return not self._due

    def _follow_tags(self) -> None:
        """Taking a hash away changes no shape, so the index does not say that the readers have changed."""
        changed, self._changed, index = self._changed, set(), self._workspace.index
        if changed and index.policies:
            self._due |= prohibitions_of(index).files_after(changed)
            for path, report in self.reports.items():
                if any(each.code is Code.FORBIDDEN_FLOW for each in report.diagnostics):
                    self._due.add(path)

    def _take_changes(self) -> None:
        self._assign_hints()
        for path in self._workspace.take_changed_paths():
            self._due.add(path)
            self._changed.add(path)
            self._due.update(self._referrers.pop(path, ()))

    def _assign_hints(self) -> None:
        """A file that is opened or closed gains or loses them, though its text is the same."""
        wanted = self._session.versions.keys() if self._session.hints_at_unused_columns else set()
        if changed := self._hints.keys() ^ wanted:
            self._hints = {path: self._hints.get(path) or UnusedColumns(path) for path in wanted}
            self._due |= changed

    def _publish_bound(self, path: str) -> None:
        self._due.discard(path)
        # A fault in one file's diagnostics must not hold up those of the others.
        with logging_faults():
            self._publish(path, report_on(self._workspace, path), self._session.lines)

    def _publish(self, path: str, report: Report, lines: LinesOf) -> None:
        self._count(path, report)
        for diagnostic in report.diagnostics:
            for related in diagnostic.related:
                if related.location.path != path:
                    self._referrers.setdefault(related.location.path, set()).add(path)
        finder, severity = self._hints.get(path), self._workspace.settings_of(path).severity
        hints = finder.hints(self._workspace.index, severity) if finder else []
        found = self._edits.without_doubts(path, report.diagnostics)
        self._send(path, [*found, *hints, *self._edits.notes_on(path)], lines)

    def _count(self, path: str, report: Report) -> None:
        old = self.reports.pop(path, _NOTHING)
        self.statements += report.statements - old.statements
        self.unanalysed += len(report.unanalysed) - len(old.unanalysed)
        if report != _NOTHING:
            self.reports[path] = report
