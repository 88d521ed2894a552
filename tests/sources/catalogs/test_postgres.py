import pytest

from headwater.base.errors import InputError
from headwater.export.report import lineage
from headwater.sources.catalogs import planning
from headwater.sources.catalogs.connection import connected
from headwater.sources.catalogs.planning import Verdict, compare
from headwater.sources.catalogs.pull import pull
from headwater.sources.catalogs.snapshot import snapshot_text
from tests.support import postgres
from tests.support.folders import write_files
from tests.support.indexes import ROOT, index_of
from tests.support.logs import headwater

DATABASE = r"""
    CREATE SCHEMA s;
    CREATE TABLE s.orders (id int, gone int, amount numeric(9, 2), "Mixed ""Case" text[], "user" timestamptz);
    ALTER TABLE s.orders DROP gone;
    COMMENT ON COLUMN s.orders.amount IS 'It''s {{ net }}; \';
    CREATE VIEW s.sales AS SELECT id, amount * 2 AS twice FROM s.orders;
    CREATE TABLE empty ();
    INSERT INTO s.orders VALUES (1);
    CREATE FUNCTION slow() RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(30); RETURN 1; END';
"""
ORDERS = "CREATE TABLE s.orders (id int, newer int); CREATE TABLE s.unbuilt (a int);"


@pytest.fixture(scope="module")
def server():
    with postgres.running() as running:
        with running.connect() as connection:
            connection.execute(DATABASE)
        yield running


@pytest.mark.parametrize("with_views", [False, True])
def test_pull(server, with_views):
    text = snapshot_text(pull(server.url(), with_views=with_views), "postgres")
    result = lineage(index_of({"snapshot.sql": text}))
    empty, orders, sales = result.relations
    assert (result.diagnostics, empty.name, empty.columns) == ([], "public.empty", [])
    assert [(each.name, each.type, each.comment) for each in orders.columns] == [
        ("id", "integer", ""),
        ("amount", "numeric(9,2)", "It's { { net }}; \\"),
        ('Mixed "Case', "text[]", ""),
        ("user", "timestamp with time zone", ""),
    ]
    assert [source.column for source in sales.columns[1].sources] == ["amount"] * with_views
    with server.connect(server.new_database()) as connection:
        connection.execute("CREATE SCHEMA s;" + text)


def test_pull_names_the_schema_that_was_meant(server):
    assert [table.name for table in pull(server.url(), ["public"])] == ["public.empty"]
    with pytest.raises(InputError, match='did you mean "public"'):
        pull(server.url(), ["publik"])


CASES = [
    ("SELECT id, '%s' FROM s.orders", Verdict.AGREED, []),
    ("SET search_path = s; DELETE FROM orders WHERE id = 1", Verdict.AGREED, []),
    ("SELECT nope FROM s.orders", Verdict.AGREED, []),
    ("SELECT 'é', o.newer FROM s.orders o", Verdict.DISAGREED, [("error", "o.newer")]),
    (
        "DROP TABLE x; CREATE TABLE x AS SELECT newer FROM s.orders WITH NO DATA",
        Verdict.DISAGREED,
        [("error", "newer")],
    ),
    ("CREATE VIEW v (a) AS SELECT amount FROM s.orders", Verdict.DISAGREED, [("warning", "amount")]),
    ("SELECT thrice FROM s.sales", Verdict.DISAGREED, [("error", "thrice")]),
    ("SELECT a FROM s.nowhere", Verdict.DISAGREED, [("error", "s.nowhere")]),
    ("SELECT a FROM s.unbuilt", Verdict.DISAGREED, [("warning", "s.unbuilt")]),
    ("SELECT slow()", Verdict.NOT_PLANNED, [("information", "SELECT")]),
    ("CREATE TEMP TABLE w (a int); SELECT a FROM w", Verdict.NOT_PLANNED, []),
]


@pytest.mark.parametrize(("sql", "verdict", "expected"), CASES)
def test_comparison(server, sql, verdict, expected):
    found, verdicts = compare(index_of({"orders.sql": ORDERS, "q.sql": sql}), [f"{ROOT}q.sql"], server.url(), 1)
    diagnostics = [each for listed in found.values() for each in listed]
    assert [(each.severity, sql[each.location.start : each.location.end]) for each in diagnostics] == expected
    assert verdicts == {verdict: 1}
    assert _rows(server) == 1


def test_a_second_statement_is_refused_by_the_server(server, monkeypatch):
    """Even if Headwater took two statements for one."""
    sql = "SELECT 1; COMMIT; SET default_transaction_read_only = off; COMMIT; DELETE FROM s.orders; COMMIT"
    monkeypatch.setattr(planning, "_query_span", lambda *_: (0, len(sql)))
    found, _ = compare(index_of({"q.sql": sql}), [f"{ROOT}q.sql"], server.url(), 1)
    assert "multiple commands" in next(iter(found.values()))[0].message
    assert _rows(server) == 1


def test_the_connection_is_read_only(server):
    with pytest.raises(InputError, match="read-only"), connected(server.url(), 1) as connection:
        connection.execute("DELETE FROM s.orders")


def _rows(server):
    with server.connect() as connection:
        return connection.execute("SELECT count(*) FROM s.orders").fetchone()[0]


def test_commands_never_show_the_password(server, tmp_path):
    write_files(tmp_path, {"q.sql": "SELECT twice, nope FROM s.sales"})
    good, place = server.url(user="postgres:hunter2"), f"host={server.folder} port=5432"
    said = [
        headwater(tmp_path, "check", "--database", good, status=1),
        headwater(tmp_path, "schema", "pull", good),
        (tmp_path / "schema.snapshot.sql").read_text("utf-8"),
        headwater(tmp_path, "schema", "pull", server.url(user="postgres:hunter2%zz"), status=2),
        headwater(tmp_path, "schema", "pull", f"{place} password=a hunter2", status=2),
        headwater(tmp_path, "schema", "pull", place, "user=postgres", "password=hunter2", "dbname=hunter2", status=2),
        headwater(tmp_path, "check", "--database", place, "user=a", "password=hunter2", status=2),
    ]
    assert 'q.sql:1:15: error[database]: PostgreSQL: column "nope" does not exist' in said[0]
    assert "there is no such database" in said[5]
    assert "hunter2" not in "".join(said)
