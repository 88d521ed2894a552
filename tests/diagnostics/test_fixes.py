import pytest

from headwater.diagnostics.fixes import fixes
from headwater.model.edits import edited
from headwater.model.files import Location
from tests.support.drafts import drafted

SCHEMA = """--- schema.sql
CREATE TABLE t (id int, "Net Pay" int); CREATE TABLE u (id int, amount int);
--- main.sql
"""


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT amo$0nt FROM u", ["SELECT amount FROM u"]),
        ("SELECT $0net_pay FROM t", ['SELECT "Net Pay" FROM t']),
        ("SELECT $0u.id FROM u x", ["SELECT x.id FROM u x"]),
        ("SELECT id$0 FROM t, u x", ["SELECT t.id FROM t, u x", "SELECT x.id FROM t, u x"]),
        ("SELECT $0id, amont FROM u", []),
        ("SELECT {{ 'AMONT' | $0lower }} FROM u", []),
        ("SELECT $0* FROM t", ['SELECT id, "Net Pay" FROM t']),
        ("SELECT x.*$0, 1 FROM t, u x", ["SELECT x.id, x.amount, 1 FROM t, u x"]),
        ("SELECT $0* FROM u a, u b", ["SELECT a.id, a.amount, b.id, b.amount FROM u a, u b"]),
        (
            "SELECT $0* FROM t FULL JOIN u USING (id)",
            ['SELECT id, t."Net Pay", u.amount FROM t FULL JOIN u USING (id)'],
        ),
        ("SELECT\r\n\t$0*\r\nFROM u", ["SELECT\r\n\tid,\r\n\tamount\r\nFROM u"]),
        ("SELECT count($0*) FROM u", []),
        ("SELECT to_json(u.$0*) FROM u", []),
        ("SELECT $0* FROM nowhere", []),
        ("SELECT $0* FROM u, nowhere", []),
        ("SELECT $0* FROM (SELECT 1 + 1) s", []),
        ("SELECT $0* FROM (SELECT id, id FROM u) s", []),
        ("SELECT $0* FROM (SELECT id, amont FROM u) s", []),
        ("SELECT $0* EXCEPT (id) FROM u", []),
    ],
)
def test_fixes(sql, expected):
    with drafted(SCHEMA + sql) as (workspace, path, offset):
        found = [
            fix for fix in fixes(workspace.index, Location(path, offset, offset)) if fix.edit.location.path == path
        ]
        assert [edited(workspace.index.file(path).text, [fix.edit]) for fix in found] == expected


@pytest.mark.parametrize(
    ("file", "definition", "expected"),
    [
        ("t.sql", "CREATE TABLE t (id int, UNIQUE (id));", "CREATE TABLE t (id int, note varchar(255), UNIQUE (id));"),
        ("t.sql", "CREATE TABLE t (n numeric(9, 2));", "CREATE TABLE t (n numeric(9, 2), note varchar(255));"),
        ("t.sql", "CREATE TABLE t (\r\n  id int\r\n);", "CREATE TABLE t (\r\n  id int,\r\n  note varchar(255)\r\n);"),
        ("t.sql", "CREATE TABLE t (\n id int -- key\n);", "CREATE TABLE t (\n id int, -- key\n note varchar(255)\n);"),
        ("t.sql", "CREATE VIEW t AS SELECT id FROM s;", "CREATE VIEW t AS SELECT id, note FROM s;"),
        ("t.sql", "SELECT a.id FROM s a, other b", "SELECT a.id, a.note FROM s a, other b"),
        ("t.sql", 'SELECT id * 2 AS "Twice" FROM s', 'SELECT id * 2 AS "Twice", note FROM s'),
        ("t.sql", "SELECT id twice FROM s", "SELECT id twice, note FROM s"),
        ("t.sql", "SELECT 1 AS a {% for c in ['id'] %}, {{ c }} + id {% endfor %} FROM s", None),
        ("t.sql", "CREATE TABLE t (id int, note text); ALTER TABLE t DROP note;", None),
        ("t.sql", "SELECT id FROM s GROUP BY id", None),
        ("t.sql", "SELECT max(id) AS id FROM s", None),
        ("t.sql", "SELECT id FROM other", None),
        ("m/V1__t.sql", "CREATE TABLE t (id int);", None),
        ("t.sql", "CREATE VIEW t AS SELECT FROM s", None),
    ],
)
def test_a_missing_column_is_added_to_its_definition(file, definition, expected):
    tables = "CREATE TABLE s (id int, note text); CREATE TABLE other (id int);"
    with drafted(f"--- s.sql\n{tables}\n--- {file}\n{definition}\n--- main.sql\nSELECT no$0te FROM t") as draft:
        workspace, path, offset = draft
        edits = [fix.edit for fix in fixes(workspace.index, Location(path, offset, offset))]
        texts = [edited(workspace.index.file(edit.location.path).text, [edit]).strip() for edit in edits]
        assert texts == [expected] * bool(expected)
