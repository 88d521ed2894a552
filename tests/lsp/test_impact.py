import pytest
from lsprotocol import types as lsp

from tests.support.editor import editing
from tests.support.folders import SHOP, write_files

FILES = SHOP | {
    "views/big.sql": "CREATE VIEW big AS SELECT id FROM sales WHERE net > 100;\n",
    "indexes.sql": "CREATE INDEX ON orders (discount);\n",
}


def position_in(editor, name, word):
    position = editor.at(name, word)["position"]
    return {
        "textDocument": {"uri": editor.uri(name)},
        "position": {"line": position.line, "character": position.character},
    }


def notes(editor, code):
    return [
        (*editor.place(uri, found.range), found.message)
        for uri, diagnostics in editor.client.diagnostics.items()
        for found in diagnostics
        if found.code == code
    ]


async def lenses(editor, name):
    editor.client.feature(lsp.WORKSPACE_CODE_LENS_REFRESH)(lambda _: None)
    return await editor.client.text_document_code_lens_async(lsp.CodeLensParams(editor.document(name)))


async def test_dependents_and_sources(tmp_path):
    async with editing(write_files(tmp_path, FILES)) as editor:
        report = await editor.request("headwater/dependents", position_in(editor, "orders.sql", "discount"))
        assert report.subject == "orders.discount"
        assert [(group.kind, [item.label for item in group.items]) for group in report.groups] == [
            ("breaks", ["indexes.sql", "sales"]),
            ("values", ["sales.net", "report.total"]),
            ("rows", ["big"]),
        ]
        [big] = report.groups[-1].items
        assert (big.detail, big.certainty) == ("filters on net", "proven")
        assert big.path == ["orders.discount", "sales.net", "big"]
        assert editor.place(big.location.uri, big.location.range) == ("views/big.sql", "big")

        report = await editor.request("headwater/sources", position_in(editor, "views/report.sql", "total"))
        assert [item.label for item in report.groups[0].items] == ["sales.net", "orders.amount", "orders.discount"]
        assert await editor.request("headwater/dependents", position_in(editor, "orders.sql", "CREATE")) is None


async def test_call_hierarchy(tmp_path):
    async with editing(write_files(tmp_path, FILES)) as editor:
        client = editor.client

        async def around(name, word):
            at = lsp.CallHierarchyPrepareParams(**editor.at(name, word))
            [item] = await client.text_document_prepare_call_hierarchy_async(at)
            callers = await client.call_hierarchy_incoming_calls_async(lsp.CallHierarchyIncomingCallsParams(item))
            callees = await client.call_hierarchy_outgoing_calls_async(lsp.CallHierarchyOutgoingCallsParams(item))
            uses = {each.from_.name: editor.place(each.from_.uri, each.from_ranges[0])[1] for each in callers}
            return item.name, uses, [each.to.name for each in callees]

        sources = ["orders.amount", "orders.discount"]
        assert await around("views/sales.sql", "net") == ("sales.net", {"big": "net", "report.total": "net"}, sources)
        assert await around("views/sales.sql", "sales") == ("sales", {"big": "sales", "report": "sales"}, ["orders"])
        assert (await around("orders.sql", "discount"))[1] == {"sales.net": "discount", "indexes.sql": "discount"}


async def test_code_lens(tmp_path):
    async with editing(write_files(tmp_path, FILES)) as editor:
        [lens] = await lenses(editor, "views/sales.sql")
        command = (await editor.client.code_lens_resolve_async(lens)).command
        assert (command.title, command.command) == ("2 dependents", "headwater.findDependents")
        at = position_in(editor, "views/sales.sql", "sales")
        assert list(command.arguments) == [at["textDocument"]["uri"], at["position"]]


@pytest.mark.parametrize(("options", "settings"), [({"codeLens": False}, ""), (None, "code_lens = false")])
async def test_code_lens_can_be_switched_off(tmp_path, options, settings):
    async with editing(write_files(tmp_path, FILES | {"headwater.toml": settings}), options=options) as editor:
        assert not await lenses(editor, "views/sales.sql")


async def test_the_reach_of_an_edit_shows_until_it_is_saved(tmp_path):
    async with editing(write_files(tmp_path, FILES)) as editor:
        name = "views/sales.sql"

        async def shows(*expected):
            await editor.until(lambda: notes(editor, "edit-reach") == list(expected), lambda: editor.client.diagnostics)

        editor.open(name)
        editor.replace(name, " - ", " + ")
        await shows((name, "net", 'changing "sales.net" changes 1 column in 1 view; changes the rows of 1 view'))
        editor.replace(name, " + discount AS net", " - discount AS paid")
        await shows((name, "paid", 'renaming "sales.net" breaks 2 files'))
        [note] = editor.client.diagnostics[editor.uri(name)]
        links = {editor.place(each.location.uri, each.location.range) for each in note.related_information}
        assert note.severity == lsp.DiagnosticSeverity.Information
        assert links == {("views/big.sql", "net"), ("views/report.sql", "net")}

        write_files(tmp_path, {name: editor.text(name)})
        editor.client.text_document_did_save(lsp.DidSaveTextDocumentParams(editor.document(name)))
        await shows()


async def test_silent_rebinding_is_shown_in_the_closed_reader(tmp_path):
    reader = {"paid.sql": "SELECT amount FROM orders WHERE EXISTS (SELECT 1 FROM sales WHERE id = 1)"}
    async with editing(write_files(tmp_path, SHOP | reader)) as editor:
        editor.open("views/sales.sql")
        editor.replace("views/sales.sql", "id, ", "")
        await editor.until(lambda: notes(editor, "silent-rebinding"))
        message = 'after removing "sales.id", "id" then means orders.id of the outer query, and no longer sales.id'
        assert notes(editor, "silent-rebinding") == [("paid.sql", "id", message)]
        editor.close("views/sales.sql")
        await editor.until(lambda: not notes(editor, "silent-rebinding"))


def severities(editor, name):
    found = editor.client.diagnostics.get(editor.uri(name), ())
    return [each.severity.name for each in found if each.code == "unknown-column"]


async def test_what_an_unsaved_edit_takes_away_is_not_doubted(tmp_path):
    files = {"t.sql": "CREATE TABLE bins (id int, size int);", "q.sql": "SELECT size, nope FROM depot.bins"}
    async with editing(write_files(tmp_path, files)) as editor:
        editor.open("t.sql")
        editor.replace("t.sql", "size", "volume")
        await editor.until(lambda: severities(editor, "q.sql") == ["Error", "Warning"])
        editor.close("t.sql")
        await editor.until(lambda: severities(editor, "q.sql") == ["Warning"])


async def test_files_that_agree_are_linked_and_judged_together(tmp_path):
    files = {"t.sql": "CREATE TABLE IF NOT EXISTS bins (id int);", "q.sql": "SELECT id, size FROM bins"}
    async with editing(write_files(tmp_path, files | {"load.sql": "UPDATE bins SET id = 1"})) as editor:
        await editor.until(lambda: severities(editor, "q.sql") == ["Error"])
        editor.open("load.sql")
        editor.replace("load.sql", "id", "size")
        await editor.until(lambda: severities(editor, "q.sql") == ["Warning"])
        [found] = editor.client.diagnostics[editor.uri("q.sql")]
        links = [editor.place(each.location.uri, each.location.range) for each in found.related_information]
        assert links == [("t.sql", "bins"), ("load.sql", "size")]

        request = lsp.CodeActionParams(editor.document("q.sql"), found.range, lsp.CodeActionContext([]))
        [action] = await editor.client.text_document_code_action_async(request)
        assert action.title == 'Add column "size" to "bins", as varchar(255)'

        editor.close("load.sql")
        await editor.until(lambda: severities(editor, "q.sql") == ["Error"])


async def test_a_program_that_names_the_column_is_listed_at_its_place(tmp_path):
    program = {"app/job.rb": "require 'db'\ndb.run('😀', 'select discount from orders')\n"}
    async with editing(write_files(tmp_path, FILES | program)) as editor:
        report = await editor.request("headwater/dependents", position_in(editor, "orders.sql", "discount"))
        [item] = report.groups[-1].items
        assert (report.groups[-1].kind, item.location.uri) == ("unknown", editor.uri("app/job.rb"))
        assert (item.location.range.start.line, item.location.range.start.character) == (1, 21)
