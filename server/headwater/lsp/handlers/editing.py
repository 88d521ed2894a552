"""Opening, changing, saving and closing documents."""

from lsprotocol import types as lsp

from headwater.base.lines import Lines, PositionEncoding
from headwater.lsp.registry import feature
from headwater.lsp.server import Server
from headwater.lsp.uris import path_of


@feature(lsp.TEXT_DOCUMENT_DID_OPEN)
def opened(server: Server, params: lsp.DidOpenTextDocumentParams) -> None:
    document, path = params.text_document, path_of(params.text_document.uri)
    server.uris[path] = document.uri
    server.session.set_buffer(path, document.text, document.version)
    server.indexer.put_first(path)


@feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
def changed(server: Server, params: lsp.DidChangeTextDocumentParams) -> None:
    path = path_of(params.text_document.uri)
    if (text := server.session.workspace.inventory.buffers.get(path)) is not None:
        for change in params.content_changes:
            text = _applied(change, text, server.encoding)
        server.session.set_buffer(path, text, params.text_document.version)
        server.indexer.put_first(path)


@feature(lsp.TEXT_DOCUMENT_DID_SAVE)
def saved(server: Server, params: lsp.DidSaveTextDocumentParams) -> None:
    server.session.rescan([path_of(params.text_document.uri)])


@feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def closed(server: Server, params: lsp.DidCloseTextDocumentParams) -> None:
    server.session.close_buffer(path_of(params.text_document.uri))


def _applied(change: lsp.TextDocumentContentChangeEvent, text: str, encoding: PositionEncoding) -> str:
    if not isinstance(change, lsp.TextDocumentContentChangePartial):
        return change.text
    lines = Lines(text)
    start, end = sorted(lines.offset(at.line, at.character, encoding) for at in (change.range.start, change.range.end))
    return text[:start] + change.text + text[end:]
