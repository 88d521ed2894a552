"""Dataform, SQLMesh, LookML and schema files in an editor."""

import pytest
from lsprotocol import types as lsp

from tests.support.editor import editing
from tests.support.folders import ORDERS, write_files

QUERY = "SELECT id, amount - discount AS net FROM orders"
MODELS = {
    "definitions/sales.sqlx": f'config {{ type: "view", description: "é😀" }}\n{QUERY}\n',
    "definitions/sales.js": f'publish("sales").query(ctx => `{QUERY}`);\n',
    "models/sales.sql": f"MODEL (name shop.sales, kind FULL);\n{QUERY};\n",
    "sales.view.lkml": f"view: sales {{\n  derived_table: {{ sql: {QUERY} ;; }}\n  dimension: net {{}}\n}}\n",
}
PROJECT = {"orders.sql": ORDERS, "workflow_settings.yaml": "defaultDataset: shop\n"}


@pytest.mark.parametrize("name", MODELS)
async def test_navigation_completion_fixes_and_rename(tmp_path, name):
    async with editing(write_files(tmp_path, PROJECT | {name: MODELS[name]})) as editor:
        client = editor.client
        editor.open(name)
        assert "orders.amount" in await editor.hover(name, "net")
        [found] = await client.text_document_definition_async(lsp.DefinitionParams(**editor.at(name, "discount")))
        assert editor.place(found.uri, found.range) == ("orders.sql", "discount")
        assert (name, "discount", "off") in editor.edits(await editor.rename(name, "discount", "off"))
        outline = await client.text_document_document_symbol_async(lsp.DocumentSymbolParams(editor.document(name)))
        assert bool(outline) != name.endswith(".js")

        editor.replace(name, "discount", "discont")
        [fix] = await editor.fixes(name, "discont", "Change to")
        assert editor.edits(fix.edit) == [(name, "discont", "discount")]
        offered = await client.text_document_completion_async(lsp.CompletionParams(**editor.at(name, "ont ")))
        item = next(item for item in offered.items if item.label == "discount")
        assert editor.place(editor.uri(name), item.text_edit.range) == (name, "discont")


@pytest.mark.parametrize(("name", "language"), [("schema.json", "json"), ("schema.yaml", "yaml"), ("run", "python")])
async def test_a_file_of_something_else_gets_nothing(tmp_path, name, language):
    files = {"orders.sql": ORDERS, "broken.sql": "SELECT amont FROM orders", name: '{"type": "object"}'}
    async with editing(write_files(tmp_path, files)) as editor:
        editor.open(name, language=language)
        assert await editor.hover(name, "type") is None
        assert await editor.request("headwater/fileInfo", {"textDocument": {"uri": editor.uri(name)}}) is None
        await editor.until(lambda: editor.marked() == {("broken.sql", "amont")}, editor.marked)
