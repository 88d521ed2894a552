"""The connection to the client: what it can take, how it spells paths and positions, and what it has been sent."""

import logging
from collections.abc import Mapping, Sequence

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from headwater.base.lines import PositionEncoding
from headwater.base.version import __version__
from headwater.diagnostics.collect import Diagnostic
from headwater.lsp.capabilities import Capabilities
from headwater.lsp.protocol import Protocol
from headwater.lsp.translation import Json, Translator
from headwater.lsp.uris import uri_of
from headwater.model.edits import Edit
from headwater.service.diagnostics import LinesOf
from headwater.service.session import Session

_log = logging.getLogger(__name__)


class Connection(LanguageServer):
    protocol: Protocol
    capabilities: Capabilities

    def __init__(self, session: Session) -> None:
        super().__init__("headwater", __version__, protocol_cls=Protocol)
        self.session = session
        self.uris: dict[str, str] = {}
        """By path, as the client spells them if it ever has."""
        self._sent: dict[str, tuple[list[Json], int | None]] = {}
        """What the client holds for each file that is open or has diagnostics, and for which version."""

    @property
    def encoding(self) -> PositionEncoding:
        return PositionEncoding(self.workspace.position_encoding or PositionEncoding.UTF16)

    def translator(self, lines: LinesOf | None = None) -> Translator:
        """For the texts of the live index, unless others are given."""
        return Translator(lines or self.session.lines, self._uri, self.encoding)

    def publish(self, path: str, found: Sequence[Diagnostic], lines: LinesOf) -> None:
        diagnostics, version = list(map(self.translator(lines).diagnostic, found)), self.session.versions.get(path)
        sent = self._sent.pop(path, ([], None))
        if diagnostics or version is not None:
            self._sent[path] = (diagnostics, version)
        if diagnostics != sent[0] or version not in (None, sent[1]):
            params: Json = {"uri": self._uri(path), "diagnostics": diagnostics}
            params |= {} if version is None else {"version": version}
            self.protocol.send_plain(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)

    def workspace_edit(
        self, edits: Mapping[str, Sequence[Edit]], moves: Mapping[str, str] | None = None, lines: LinesOf | None = None
    ) -> Json:
        """In the richest form that the client takes. Versions let it refuse edits of a text that has changed since."""
        to_lsp = self.translator(lines)
        by_path = {
            path: [{"range": to_lsp.range(edit.location), "newText": edit.text} for edit in own]
            for path, own in edits.items()
        }
        if not moves and not self.capabilities.document_changes:
            return {"changes": {self._uri(path): own for path, own in by_path.items()}}
        changes: list[Json] = [
            {"textDocument": {"uri": self._uri(path), "version": self.session.versions.get(path)}, "edits": own}
            for path, own in by_path.items()
        ]
        for old, new in (moves or {}).items():
            changes.append({"kind": "rename", "oldUri": self._uri(old), "newUri": self._uri(new)})
        return {"documentChanges": changes}

    def tell(self, level: lsp.MessageType, message: str) -> None:
        self.window_show_message(lsp.ShowMessageParams(level, message))

    def report_server_error(self, error: Exception, source: object) -> None:
        """pygls would show a pop-up."""
        _log.error("A fault in Headwater: %s", error, exc_info=error)

    def _uri(self, path: str) -> str:
        if path not in self.uris:
            self.uris[path] = uri_of(path)
        return self.uris[path]
