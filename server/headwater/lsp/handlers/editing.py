"""Opening, changing, saving and closing documents."""

from lsprotocol import types as lsp

from headwater.lsp.registry import feature
from headwater.lsp.server import Server
from headwater.lsp.uris import path_of


@feature(lsp.TEXT_DOCUMENT_DID_OPEN)
def opened(server: Server, params: lsp.DidOpenTextDocumentParams) -> None:
    server.indexing.put_first(server.documents.open(params.text_document))


@feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
def changed(server: Server, params: lsp.DidChangeTextDocumentParams) -> None:
    server.indexing.put_first(server.documents.change(params.text_document, params.content_changes, server.encoding))


@feature(lsp.TEXT_DOCUMENT_DID_SAVE)
def saved(server: Server, params: lsp.DidSaveTextDocumentParams) -> None:
    server.session.look_again([path_of(params.text_document.uri)])


@feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def closed(server: Server, params: lsp.DidCloseTextDocumentParams) -> None:
    server.documents.close(params.text_document.uri)
