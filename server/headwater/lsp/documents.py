"""The documents that the editor has open."""

from collections.abc import Sequence

from lsprotocol import types as lsp

from headwater.base.lines import Lines, PositionEncoding
from headwater.lsp.session import Session
from headwater.lsp.uris import path_of, uri_of


class Documents:
    def __init__(self, session: Session) -> None:
        self.versions: dict[str, int] = {}
        """For each open document, by its path."""
        self._session = session
        self._uris: dict[str, str] = {}

    def uri(self, path: str) -> str:
        """As the client spells it, if it ever has."""
        if path not in self._uris:
            self._uris[path] = uri_of(path)
        return self._uris[path]

    def open(self, document: lsp.TextDocumentItem) -> str:
        path = path_of(document.uri)
        self._uris[path] = document.uri
        self._set(path, document.text, document.version)
        return path

    def change(
        self,
        document: lsp.VersionedTextDocumentIdentifier,
        changes: Sequence[lsp.TextDocumentContentChangeEvent],
        encoding: PositionEncoding,
    ) -> str:
        path = path_of(document.uri)
        text = self._session.workspace.inventory.buffers.get(path)
        if text is not None:
            for change in changes:
                text = _applied(change, text, encoding)
            self._set(path, text, document.version)
        return path

    def close(self, uri: str) -> None:
        path = path_of(uri)
        self.versions.pop(path, None)
        self._session.workspace.inventory.set_buffer(path, None)
        self._session.look_again([path])

    def _set(self, path: str, text: str, version: int) -> None:
        self.versions[path] = version
        self._session.workspace.inventory.set_buffer(path, text)
        self._session.changed()


def _applied(change: lsp.TextDocumentContentChangeEvent, text: str, encoding: PositionEncoding) -> str:
    if not isinstance(change, lsp.TextDocumentContentChangePartial):
        return change.text
    lines = Lines(text)
    start, end = sorted(lines.offset(at.line, at.character, encoding) for at in (change.range.start, change.range.end))
    return text[:start] + change.text + text[end:]
