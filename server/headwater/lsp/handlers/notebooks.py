"""Opening, changing, saving and closing notebooks."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from lsprotocol import types as lsp

from headwater.lsp.notebooks import Cell, Notebook
from headwater.lsp.registry import feature
from headwater.lsp.server import Server
from headwater.lsp.translation import changed_text
from headwater.lsp.uris import path_of


@feature(lsp.NOTEBOOK_DOCUMENT_DID_OPEN)
def opened(server: Server, params: lsp.DidOpenNotebookDocumentParams) -> None:
    document, cells = params.notebook_document, _cells(params.cell_text_documents)
    path = path_of(document.uri)
    if path.lower().endswith(".ipynb"):
        server.uris[path] = document.uri
        ordered = [cells[cell.document] for cell in document.cells if cell.document in cells]
        _set(server, path, Notebook(ordered, _file_metadata(document.metadata)), document.version)


@feature(lsp.NOTEBOOK_DOCUMENT_DID_CHANGE)
def changed(server: Server, params: lsp.DidChangeNotebookDocumentParams) -> None:
    path, change = path_of(params.notebook_document.uri), params.change
    if (notebook := server.notebooks.get(path)) is None:
        return
    cells, order = dict(notebook.cells), list(notebook.cells)
    if structure := change.cells and change.cells.structure:
        array = structure.array
        order[array.start : array.start + array.delete_count] = [cell.document for cell in array.cells or ()]
        cells |= _cells(structure.did_open or ())
    for content in (change.cells and change.cells.text_content) or ():
        if cell := cells.get(content.document.uri):
            text = changed_text(cell.text, content.changes, server.encoding)
            cells[cell.uri] = replace(cell, text=text, version=content.document.version)
    metadata = notebook.metadata if change.metadata is None else _file_metadata(change.metadata)
    ordered = [cells[uri] for uri in order if uri in cells]
    _set(server, path, Notebook(ordered, metadata), params.notebook_document.version)


@feature(lsp.NOTEBOOK_DOCUMENT_DID_SAVE)
def saved(server: Server, params: lsp.DidSaveNotebookDocumentParams) -> None:
    server.session.rescan([path_of(params.notebook_document.uri)])


@feature(lsp.NOTEBOOK_DOCUMENT_DID_CLOSE)
def closed(server: Server, params: lsp.DidCloseNotebookDocumentParams) -> None:
    if server.notebooks.pop(path := path_of(params.notebook_document.uri), None):
        server.session.close_buffer(path)


def _set(server: Server, path: str, notebook: Notebook, version: int) -> None:
    server.notebooks[path] = notebook
    server.set_buffer(path, notebook.text, version)


def _cells(documents: Iterable[lsp.TextDocumentItem]) -> dict[str, Cell]:
    return {each.uri: Cell(each.uri, each.language_id, each.text, each.version) for each in documents}


def _file_metadata(given: Any) -> dict[str, Any]:
    """VS Code wraps what the file has. The state of widgets is an output, and so is left out."""
    for wrapper in ("custom", "metadata"):
        given = given.get(wrapper, given) if isinstance(given, dict) else None
    return {key: value for key, value in given.items() if key != "widgets"} if isinstance(given, dict) else {}
