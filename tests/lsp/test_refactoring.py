"""Rename, completion, quick fixes and hints, through the real server."""

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from tests.support.editor import editing
from tests.support.folders import SHOP, write_files


def edits_in(editor, edit):
    """Each as the name of its file, the old text and the new."""
    changes = {each.text_document.uri: each.edits for each in edit.document_changes or () if hasattr(each, "edits")}
    by_uri = changes | (edit.changes or {})
    return {(*editor.place(uri, each.range), each.new_text) for uri, edits in by_uri.items() for each in edits}


@pytest.mark.parametrize("kind", ["visual-studio-code", "neovim"])
async def test_rename(tmp_path, kind):
    files = {name: f"/* é😀 */\r\n/* 😀 */ {sql}" for name, sql in SHOP.items()}
    files |= {"draft.sql": "SELECT net FROM FROM", "age.sql": "SELECT 1", "use.sql": "SELECT 2 FROM age"}
    async with editing(write_files(tmp_path, files), kind=kind) as editor:
        client = editor.client
        editor.open("views/report.sql")
        at = editor.at("views/report.sql", "net")
        prepared = await client.text_document_prepare_rename_async(lsp.PrepareRenameParams(**at))
        assert (prepared.placeholder, prepared.range.start) == ("net", at["position"])

        edit = await client.text_document_rename_async(lsp.RenameParams(**at, new_name="paid"))
        assert edits_in(editor, edit) == {("views/report.sql", "net", "paid"), ("views/sales.sql", "net", "paid")}
        assert "draft.sql:1" in client.messages[-1].message

        with pytest.raises(JsonRpcException, match="would collide"):
            await client.text_document_rename_async(lsp.RenameParams(**at, new_name="id"))

        edit = await client.text_document_rename_async(
            lsp.RenameParams(**editor.at("use.sql", "age"), new_name="years")
        )
        assert edits_in(editor, edit) == {("use.sql", "age", "years")}
        assert edit.document_changes[-1] == lsp.RenameFile(editor.uri("age.sql"), editor.uri("years.sql"))
