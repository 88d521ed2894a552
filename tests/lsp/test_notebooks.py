"""The cells of an open notebook, and the JSON of a closed one."""

import json

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from tests.support.editor import editing
from tests.support.folders import ORDERS, notebook_json, write_files

CELLS = {
    "cell:view": ("sql", 'CREATE VIEW sales AS\r\nSELECT /* "é😀" \\ */\tamount - discount AS net FROM orders'),
    "cell:empty": ("python", ""),
    "cell:call": ("python", 'import os\nframe = spark.sql("SELECT net FROM sales")\n'),
    "cell:magic": ("python", "%%sql\nSELECT amont FROM orders"),
}


def workspace(tmp_path):
    return write_files(tmp_path, {"orders.sql": ORDERS, "book.ipynb": notebook_json(CELLS.values())})


def cell_documents(editor, cells):
    editor.texts |= {uri: text for uri, (_, text) in cells.items()}
    items = [lsp.TextDocumentItem(uri, language, 0, text) for uri, (language, text) in cells.items()]
    return [lsp.NotebookCell(lsp.NotebookCellKind.Code, uri) for uri in cells], items


def open_notebook(editor):
    cells, items = cell_documents(editor, CELLS)
    document = lsp.NotebookDocument(editor.uri("book.ipynb"), "jupyter-notebook", 0, cells)
    editor.client.notebook_document_did_open(lsp.DidOpenNotebookDocumentParams(document, items))


def change(editor, **changes):
    document = lsp.VersionedNotebookDocumentIdentifier(1, editor.uri("book.ipynb"))
    event = lsp.NotebookDocumentChangeEvent(cells=lsp.NotebookDocumentCellChanges(**changes))
    editor.client.notebook_document_did_change(lsp.DidChangeNotebookDocumentParams(document, event))


async def marks(editor, *places):
    await editor.until(lambda: editor.marked() == set(places), editor.marked)


@pytest.mark.parametrize("kind", ["visual-studio-code", "neovim"])
async def test_answers_are_in_the_cells(tmp_path, kind):
    async with editing(workspace(tmp_path), kind=kind) as editor:
        client = editor.client
        open_notebook(editor)
        assert "orders.discount" in await editor.hover("cell:call", "net")
        assert await editor.hover("cell:call", "frame") is None
        at = editor.at("cell:call", "net")
        [found] = await client.text_document_definition_async(lsp.DefinitionParams(**at))
        assert editor.place(found.uri, found.range) == ("cell:view", "net")
        [own] = await client.text_document_document_highlight_async(lsp.DocumentHighlightParams(**at))
        assert own.range.start == at["position"]
        for uri, count in (("cell:view", 1), ("cell:call", 0)):
            assert len(await client.text_document_code_lens_async(lsp.CodeLensParams(editor.document(uri)))) == count

        offered = await client.text_document_completion_async(lsp.CompletionParams(**editor.at("cell:magic", "ont")))
        item = next(item for item in offered.items if item.label == "amount")
        assert editor.place("cell:magic", item.text_edit.range) == ("cell:magic", "amont")
        [fix] = await editor.fixes("cell:magic", "amont", "Change to")
        assert editor.edits(fix.edit) == [("cell:magic", "amont", "amount")]
        edit = await editor.rename("cell:view", "net", "paid")
        assert editor.edits(edit) == [("cell:call", "net", "paid"), ("cell:view", "net", "paid")]


async def test_diagnostics_follow_the_cells(tmp_path):
    async with editing(workspace(tmp_path)) as editor:
        await marks(editor, ("book.ipynb", "amont"))
        open_notebook(editor)
        await marks(editor, ("cell:magic", "amont"))

        cells, items = cell_documents(editor, {"cell:new": ("sql", "SELECT idd FROM orders")})
        array = lsp.NotebookCellArrayChange(3, 1, cells)
        change(editor, structure=lsp.NotebookDocumentCellChangeStructure(array, items, [editor.document("cell:magic")]))
        await marks(editor, ("cell:new", "idd"))

        editor.texts["cell:new"] = "SELECT\nid, idd FROM orders"
        typed = lsp.TextDocumentContentChangePartial(lsp.Range(lsp.Position(0, 6), lsp.Position(0, 6)), "\nid,")
        content = lsp.NotebookDocumentCellContentChanges(lsp.VersionedTextDocumentIdentifier(1, "cell:new"), [typed])
        change(editor, text_content=[content])
        await marks(editor, ("cell:new", "idd"))

        document = lsp.NotebookDocumentIdentifier(editor.uri("book.ipynb"))
        editor.client.notebook_document_did_close(lsp.DidCloseNotebookDocumentParams(document, []))
        await marks(editor, ("book.ipynb", "amont"))


async def test_a_notebook_may_lose_every_cell(tmp_path):
    async with editing(workspace(tmp_path)) as editor:
        open_notebook(editor)
        await marks(editor, ("cell:magic", "amont"))
        change(editor, structure=lsp.NotebookDocumentCellChangeStructure(lsp.NotebookCellArrayChange(0, len(CELLS))))
        await marks(editor)
        assert await editor.hover("cell:call", "net") is None


async def test_a_closed_notebook_takes_only_a_plain_name(tmp_path):
    async with editing(workspace(tmp_path)) as editor:
        assert ("book.ipynb", "discount", "off") in editor.edits(await editor.rename("orders.sql", "discount", "off"))
        with pytest.raises(JsonRpcException, match="is inside a string"):
            await editor.rename("orders.sql", "discount", '"a\\b"')


async def test_a_closed_notebook_on_one_line_is_not_edited(tmp_path):
    book = json.dumps(json.loads(notebook_json(CELLS.values())))
    async with editing(write_files(tmp_path, {"orders.sql": ORDERS, "book.ipynb": book})) as editor:
        with pytest.raises(JsonRpcException, match="Open it first"):
            await editor.rename("orders.sql", "discount", "off")
