"""The connection to the client: what it can take, how it spells paths and positions, and what it has been sent."""

import logging
from collections.abc import Mapping, Sequence

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from headwater.base.lines import PositionEncoding
from headwater.base.version import __version__
from headwater.base.work import Work
from headwater.diagnostics.collect import Diagnostic
from headwater.ide.statement_lines import lines_around_statement
from headwater.lsp.capabilities import Capabilities
from headwater.lsp.notebooks import Notebook
from headwater.lsp.protocol import Protocol
from headwater.lsp.translation import Json, Translator
from headwater.lsp.uris import path_of, uri_of
from headwater.model.edits import Edit
from headwater.service.diagnostics import LinesOf
from headwater.service.session import Session

_log = logging.getLogger(__name__)
_NOTEBOOKS = lsp.NotebookDocumentSyncOptions(
    [
        lsp.NotebookDocumentFilterWithNotebook(
            lsp.NotebookDocumentFilterPattern("**/*.ipynb", scheme="file"),
            [lsp.NotebookCellLanguage("python"), lsp.NotebookCellLanguage("sql")],
        )
    ],
    save=True,
)


class Connection(LanguageServer):
    protocol: Protocol
    capabilities: Capabilities

    def __init__(self, session: Session) -> None:
        super().__init__("headwater", __version__, protocol_cls=Protocol, notebook_document_sync=_NOTEBOOKS)
        self.session = session
        self.uris: dict[str, str] = {}
        """By path, as the client spells them if it ever has."""
        self.notebooks: dict[str, Notebook] = {}
        """Those that are open, by path."""
        self._sent: dict[str, dict[str, tuple[list[Json], int | None]]] = {}
        """By path and URI, what the client holds for each document that is open or has diagnostics, and its version."""

    @property
    def encoding(self) -> PositionEncoding:
        return PositionEncoding(self.workspace.position_encoding or PositionEncoding.UTF16)

    def translator(self, lines: LinesOf | None = None) -> Translator:
        """For the texts of the live index, unless others are given."""
        return Translator(lines or self.session.lines, self._uri, self.encoding, self.notebooks)

    def path_of(self, uri: str) -> str:
        """That of a cell is its notebook's."""
        return next((path for path, each in self.notebooks.items() if uri in each.cells), None) or path_of(uri)

    def publish(self, path: str, found: Sequence[Diagnostic], lines: LinesOf) -> None:
        to_lsp, versions, sent = self.translator(lines), self._versions(path), self._sent.pop(path, {})
        by_uri: dict[str, list[Json]] = {uri: [] for uri in (*sent, *versions)}
        script = self.session.workspace.index.script(path) if versions and path not in self.notebooks else None
        for each in found:
            diagnostic = to_lsp.diagnostic(each)
            if script and (around := lines_around_statement(script, each.location.start)):
                diagnostic["data"] = {"linesBefore": around[0], "linesAfter": around[1]}
            by_uri.setdefault(to_lsp.location(each.location)["uri"], []).append(diagnostic)
        for uri, diagnostics in by_uri.items():
            version, (old, old_version) = versions.get(uri), sent.get(uri, ([], None))
            if diagnostics or version is not None:
                self._sent.setdefault(path, {})[uri] = (diagnostics, version)
            if diagnostics != old or version not in (None, old_version):
                params: Json = {"uri": uri, "diagnostics": diagnostics}
                params |= {} if version is None else {"version": version}
                self.protocol.send_plain(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)

    def workspace_edit(
        self, edits: Mapping[str, Sequence[Edit]], moves: Mapping[str, str] | None = None, lines: LinesOf | None = None
    ) -> Work[Json]:
        """In the richest form that the client takes. Versions let it refuse edits of a text that has changed since."""
        to_lsp, by_uri, versions = self.translator(lines), dict[str, list[Json]](), dict[str, int]()
        for path, own in edits.items():
            versions |= self._versions(path)
            for edit in own:
                place = to_lsp.location(edit.location)
                by_uri.setdefault(place["uri"], []).append({"range": place["range"], "newText": edit.text})
                yield
        if not moves and not self.capabilities.document_changes:
            return {"changes": by_uri}
        changes: list[Json] = [
            {"textDocument": {"uri": uri, "version": versions.get(uri)}, "edits": own} for uri, own in by_uri.items()
        ]
        for old, new in (moves or {}).items():
            changes.append({"kind": "rename", "oldUri": self._uri(old), "newUri": self._uri(new)})
        return {"documentChanges": changes}

    def tell(self, level: lsp.MessageType, message: str) -> None:
        self.window_show_message(lsp.ShowMessageParams(level, message))

    def report_server_error(self, error: Exception, source: object) -> None:
        """pygls would show a pop-up."""
        _log.error("A fault in Headwater: %s", error, exc_info=error)

    def _versions(self, path: str) -> dict[str, int]:
        """By URI, of a file if it is open, or of its cells."""
        if notebook := self.notebooks.get(path):
            return {uri: cell.version for uri, cell in notebook.cells.items()}
        return {self._uri(path): self.session.versions[path]} if path in self.session.versions else {}

    def _uri(self, path: str) -> str:
        if path not in self.uris:
            self.uris[path] = uri_of(path)
        return self.uris[path]
