"""SQL in the strings of a Python file, whose other text is left to other tools."""

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from tests.support.editor import editing
from tests.support.folders import ORDERS, write_files

JOB = '''\
password = "hunter2"


def load(cursor, least):
    note = "é😀"; cursor.execute("CREATE VIEW sales AS SELECT id, amount - discount AS net FROM orders")
    for row in cursor.execute(f"""
        SELECT net
        FROM sales WHERE id > {least}"""):
        print(row)
'''


def workspace(tmp_path, job=JOB, **others):
    return write_files(tmp_path, {"orders.sql": ORDERS, "job.py": job} | others)


async def answers(editor, word):
    client, at = editor.client, editor.at("job.py", word)
    here = lsp.Range(at["position"], at["position"])
    requests = {
        "hover": client.text_document_hover_async(lsp.HoverParams(**at)),
        "definition": client.text_document_definition_async(lsp.DefinitionParams(**at)),
        "references": client.text_document_references_async(lsp.ReferenceParams(lsp.ReferenceContext(True), **at)),
        "highlight": client.text_document_document_highlight_async(lsp.DocumentHighlightParams(**at)),
        "completion": client.text_document_completion_async(lsp.CompletionParams(**at)),
        "prepare": client.text_document_prepare_rename_async(lsp.PrepareRenameParams(**at)),
        "rename": client.text_document_rename_async(lsp.RenameParams(new_name="other", **at)),
        "hierarchy": client.text_document_prepare_call_hierarchy_async(lsp.CallHierarchyPrepareParams(**at)),
        "dependents": editor.request("headwater/dependents", lsp.HoverParams(**at)),
        "action": client.text_document_code_action_async(
            lsp.CodeActionParams(at["text_document"], here, lsp.CodeActionContext([]))
        ),
    }
    return {name for name, request in requests.items() if await request}


async def test_only_the_sql_gets_answers(tmp_path):
    async with editing(workspace(tmp_path)) as editor:
        client, document = editor.client, editor.document("job.py")
        editor.open("job.py")
        for word in ("password", "hunter2", "load", "cursor.execute", "least}", "print"):
            assert await answers(editor, word) == set(), word
        assert len(await answers(editor, "discount")) == 9
        assert not await client.text_document_document_symbol_async(lsp.DocumentSymbolParams(document))
        lenses = await client.text_document_code_lens_async(lsp.CodeLensParams(document))
        assert [editor.place(document.uri, lens.range) for lens in lenses] == [("job.py", "sales")]


async def test_navigation_errors_and_fixes_are_at_the_name(tmp_path):
    async with editing(workspace(tmp_path)) as editor:
        client = editor.client
        editor.open("job.py")
        assert "orders.discount" in await editor.hover("job.py", "net\n")
        [found] = await client.text_document_definition_async(lsp.DefinitionParams(**editor.at("job.py", "net\n")))
        assert found.range.start == editor.at("job.py", "net FROM")["position"]
        graph = await editor.request("headwater/graph", lsp.HoverParams(**editor.at("job.py", "net FROM")))
        assert graph.focus.chosen.column == "net"

        editor.replace("job.py", "discount", "discont")
        [fix] = await editor.fixes("job.py", "discont", "Change to")
        assert editor.edits(fix.edit) == [("job.py", "discont", "discount")]


async def test_a_program_gains_and_loses_its_sql(tmp_path):
    async with editing(workspace(tmp_path, "x = 1\n")) as editor:
        editor.open("job.py")
        editor.replace("job.py", "1", "2")
        await editor.indexed()
        assert editor.statuses[-1].files == 1
        assert await answers(editor, "x") == set()
        assert await editor.request("headwater/fileInfo", {"textDocument": {"uri": editor.uri("job.py")}}) is None

        call = 'db.execute("SELECT amont FROM orders")'
        editor.replace("job.py", "2", call)
        await editor.until(lambda: editor.marked() == {("job.py", "amont")}, editor.marked)
        editor.replace("job.py", call, "3")
        await editor.until(lambda: not editor.marked(), editor.marked)


async def test_the_settings_switch_python_off(tmp_path):
    async with editing(workspace(tmp_path, **{"headwater.toml": "[read]\npython = false\n"})) as editor:
        editor.open("job.py")
        await editor.indexed()
        assert await answers(editor, "discount") == set()


@pytest.mark.parametrize(
    ("line", "replaced"),
    [
        ('db.execute("SELECT o.| FROM orders o")', ""),
        ('db.execute("SELECT id FROM orders WHERE am|")', "am"),
        ('db.execute("SELECT id,\\nam| FROM orders")', "am"),
        ('db.execute("SELECT CASE WHEN coalesce(am| FROM orders")', "am"),
        ('db.execute("SELECT id FROM orders WHERE am|', "am"),
        ('query = "SELECT id, | FROM orders"', ""),
        ('db.execute(f"SELECT {x}, " "am|" " FROM orders")', "am"),
    ],
)
async def test_completion_in_a_half_typed_string(tmp_path, line, replaced):
    table = 'CREATE TABLE orders (id int, amount numeric, "needs quotes" text);'
    async with editing(workspace(tmp_path, "", **{"orders.sql": table})) as editor:
        editor.open("job.py", line.replace("|", "") + "\n")
        params = lsp.CompletionParams(editor.document("job.py"), lsp.Position(0, line.index("|")))
        items = {item.label: item for item in (await editor.client.text_document_completion_async(params)).items}
        assert editor.place(editor.uri("job.py"), items["amount"].text_edit.range) == ("job.py", replaced)
        assert "needs quotes" not in items


async def test_rename_edits_strings_and_lists_what_the_code_names(tmp_path):
    job = 'row = db.execute("SELECT amount FROM orders").fetchone()\nprint(row["amount"])\n'
    async with editing(workspace(tmp_path, job)) as editor:
        edit = await editor.rename("orders.sql", "amount", "gross")
        assert editor.edits(edit) == [("job.py", "amount", "gross"), ("orders.sql", "amount", "gross")]
        assert "job.py:2" in editor.client.messages[-1].message
        with pytest.raises(JsonRpcException, match=r"job\.py:1 is inside a string"):
            await editor.rename("orders.sql", "amount", "gross amount")


async def test_rename_edits_a_constant_only_if_nothing_else_uses_it(tmp_path):
    job = 'TABLE = "orders"\ndb.execute(f"SELECT id FROM {TABLE}")\n'
    async with editing(workspace(tmp_path, job)) as editor:
        assert ("job.py", "orders", "sold") in editor.edits(await editor.rename("orders.sql", "orders", "sold"))
        editor.open("job.py", job + "upload(bucket, TABLE)\n")
        with pytest.raises(JsonRpcException, match="TABLE, which the code also uses outside SQL"):
            await editor.rename("orders.sql", "orders", "sold")


async def test_a_star_is_expanded_on_one_line(tmp_path):
    table = f"CREATE TABLE orders ({'a' * 50} int, {'b' * 50} int);"
    async with editing(workspace(tmp_path, 'db.execute("SELECT * FROM orders")\n', **{"orders.sql": table})) as editor:
        [fix] = await editor.fixes("job.py", "*", "Expand")
        assert editor.edits(fix.edit) == [("job.py", "*", f"{'a' * 50}, {'b' * 50}")]


async def test_a_report_quotes_none_of_the_code_around_the_sql(tmp_path):
    job = 'secret = db.secret(4321, secret=1).execute(f"SELECT id FROM orders WHERE amount > {secret()}", secret)\n'
    async with editing(workspace(tmp_path, job)) as editor:
        report = await editor.request("headwater/dependents", lsp.HoverParams(**editor.at("orders.sql", "amount")))
        details = " ".join(item.detail for group in report.groups for item in group.items)
        assert "amount >" in details
        assert "secret" not in details
        assert "4321" not in details
