"""Sends diagnostics. What it sends is always for the newest text, with all that the file reads loaded."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from lsprotocol import types as lsp

from headwater.base.lines import Lines
from headwater.base.work import Work
from headwater.lsp.hints import Hints
from headwater.lsp.translation import Json, Translator
from headwater.service.reports import Report, inputs_key, recall, remember, report_on

if TYPE_CHECKING:
    from headwater.lsp.server import Server

_NOTHING = Report()


class Publisher:
    def __init__(self, server: Server) -> None:
        self.reports: dict[str, Report] = {}
        self.statements = 0
        self.unanalysed = 0
        self._server = server
        self._workspace = server.session.workspace
        self._sent: dict[str, tuple[list[Json], int | None]] = {}
        """What the client holds for each file that is open or has diagnostics, and for which version."""
        self._pointers: dict[str, set[str]] = {}
        """For a file, those whose diagnostics have pointed into it since it last changed."""
        self._due: set[str] = set()
        self._hints = Hints(server.session, server.documents)
        self._remembered_scan = -1

    def publish_one(self, path: str) -> Work[None]:
        revision = None
        while revision != self._workspace.revision:
            yield from self._workspace.prepare([path])
            revision = self._workspace.revision
            self._due.update(self._hints.take_due())
            yield from self._hints.prepare(path)
        if self._workspace.inventory.is_current:
            self._take_changes()
            self._publish_bound(path)

    def publish_all(self) -> Work[None]:
        while not self._is_up_to_date():
            yield from self._workspace.complete()
            self._take_changes()
            for path in sorted(self._due, key=lambda path: path not in self._server.documents.versions):
                if not self._workspace.is_complete:
                    break
                self._publish_bound(path)
                yield
        yield from self._remember()

    def publish_again(self, paths: set[str]) -> Work[None]:
        self._due |= paths
        yield from self.publish_all()

    def publish_remembered(self) -> Work[bool]:
        """Publishes the results of an earlier run, if that had the very same inputs."""
        yield from self._workspace.survey()
        key = yield from inputs_key(self._workspace)
        reports = recall(self._workspace, key) if key else None
        if reports is None:
            return False
        documents, revision = self._workspace.inventory.documents, self._workspace.revision
        lines = cache(lambda path: Lines(documents[path].content.text))
        translator = Translator(lines, self._server.documents.uri, self._server.encoding)
        self._due.update(reports)
        for path, report in reports.items():
            if self._workspace.revision != revision:
                return False
            self._publish(path, report, translator)
            yield
        return True

    def _is_up_to_date(self) -> bool:
        if not self._workspace.is_complete:
            return False
        self._take_changes()
        return not self._due

    def _take_changes(self) -> None:
        self._due.update(self._hints.take_due())
        for path in self._workspace.take_changed_paths():
            self._due.add(path)
            self._due.update(self._pointers.pop(path, ()))

    def _remember(self) -> Work[None]:
        """Only what follows a change on disk is likely to be met again."""
        scan = self._workspace.inventory.scan_count
        if scan != self._remembered_scan:
            key = yield from inputs_key(self._workspace)
            if key and self._is_up_to_date():
                remember(self._workspace, key, self.reports)
                self._remembered_scan = scan

    def _publish_bound(self, path: str) -> None:
        self._due.discard(path)
        # A fault in one file's diagnostics must not hold up those of the others.
        with self._server.logging_faults():
            self._publish(path, report_on(self._workspace, path), self._server.translator())

    def _publish(self, path: str, report: Report, translator: Translator) -> None:
        self._count(path, report)
        for diagnostic in report.diagnostics:
            for related in diagnostic.related:
                if related.location.path != path:
                    self._pointers.setdefault(related.location.path, set()).add(path)
        version = self._server.documents.versions.get(path)
        extras = (*self._hints.of(path), *self._server.indexing.edit_watch.notes_on(path))
        diagnostics = [translator.diagnostic(each) for each in (*report.diagnostics, *extras)]
        sent = self._sent.pop(path, ([], None))
        if diagnostics or version is not None:
            self._sent[path] = (diagnostics, version)
        if diagnostics != sent[0] or version not in (None, sent[1]):
            params: Json = {"uri": translator.uri(path), "diagnostics": diagnostics}
            params |= {} if version is None else {"version": version}
            self._server.protocol.send_plain(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)

    def _count(self, path: str, report: Report) -> None:
        old = self.reports.pop(path, _NOTHING)
        self.statements += report.statements - old.statements
        self.unanalysed += len(report.unanalysed) - len(old.unanalysed)
        if report != _NOTHING:
            self.reports[path] = report
