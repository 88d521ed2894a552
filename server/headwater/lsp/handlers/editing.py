"""Opening, changing, saving and closing documents."""

from lsprotocol import types as lsp

from headwater.lsp.registry import feature
from headwater.lsp.server import Server
from headwater.lsp.translation import changed_text
from headwater.lsp.uris import path_of


@feature(lsp.TEXT_DOCUMENT_DID_OPEN)
def opened(server: Server, params: lsp.DidOpenTextDocumentParams) -> None:
    document, path = params.text_document, path_of(params.text_document.uri)
    # A script with no ending would be taken for SQL.
    is_script = document.language_id == "python" and not path.lower().endswith(".py")
    if not is_script and path not in server.notebooks:
        server.uris[path] = document.uri
        server.set_buffer(path, document.text, document.version)


@feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
def changed(server: Server, params: lsp.DidChangeTextDocumentParams) -> None:
    path = path_of(params.text_document.uri)
    if (text := server.session.workspace.inventory.buffers.get(path)) is not None and path not in server.notebooks:
        text = changed_text(text, params.content_changes, server.encoding)
        server.set_buffer(path, text, params.text_document.version)


@feature(lsp.TEXT_DOCUMENT_DID_SAVE)
def saved(server: Server, params: lsp.DidSaveTextDocumentParams) -> None:
    server.session.rescan([path_of(params.text_document.uri)])


@feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def closed(server: Server, params: lsp.DidCloseTextDocumentParams) -> None:
    if (path := path_of(params.text_document.uri)) not in server.notebooks:
        server.session.close_buffer(path)
