"""What a change takes away breaks whatever named it, and a change that takes nothing away passes."""

import pytest

from headwater.impact.diff.edit_notes import edit_notes
from headwater.impact.diff.wording import heading
from tests.support.comparisons import files_with, in_memory, on_disk

TABLE = "CREATE TABLE orders (id int, amount int);"
READER = "SELECT amount FROM orders;"
DROP = "ALTER TABLE orders DROP COLUMN amount;"
RENAME = "ALTER TABLE orders RENAME COLUMN amount TO total;"
GUARDED = f"DO $$ BEGIN IF EXISTS (SELECT 1 FROM pg_attribute WHERE attname = 'amount') THEN {DROP} END IF; END $$;"
ROUTINE = "CREATE FUNCTION f() RETURNS int LANGUAGE plpgsql AS $$ BEGIN RETURN (SELECT amount FROM orders); END $$;"
SCRIPTS = {"t.sql": TABLE, "r.sql": READER}
SERIES = {"m/1_a.sql": TABLE, "r.sql": READER}
DUMPED = {"m/1_a.sql": TABLE, "db/dump.sql": TABLE + " CREATE INDEX i ON orders (amount);", "db/r.sql": READER}
STAR = {"v.sql": "CREATE VIEW v AS SELECT *, a * b AS amount FROM raw;", "r.sql": "SELECT amount FROM v;"}

BREAKING = [
    (SCRIPTS, {"c.sql": "ALTER TABLE orders SET SCHEMA old;"}, "r.sql"),
    (SCRIPTS, {"c.sql": "ALTER TABLE orders REPLACE COLUMNS (id int);"}, "r.sql"),
    (SCRIPTS, {"c.sql": GUARDED}, "r.sql"),
    (SERIES, {"m/2_b.sql": GUARDED}, "r.sql"),
    (SCRIPTS, {"t.sql": TABLE + GUARDED}, "r.sql"),
    (SCRIPTS, {"c.sql": RENAME}, "r.sql"),
    (SCRIPTS, {"c.sql": "ALTER TABLE IF EXISTS public.orders DROP COLUMN IF EXISTS amount;"}, "r.sql"),
    (SCRIPTS, {"c.sql": "DROP TABLE IF EXISTS orders;"}, "r.sql"),
    (SCRIPTS, {"c.sql": "ALTER TABLE orders RENAME TO sales;"}, "r.sql"),
    (SCRIPTS, {"c.sql": "DROP TABLE orders; CREATE TABLE orders (id int);"}, "r.sql"),
    (SCRIPTS, {"c.sql": DROP, "r.sql": "SELECT id, amount FROM orders;"}, "r.sql"),
    (SCRIPTS | {"r.sql": "INSERT INTO orders VALUES (1, 2);"}, {"c.sql": DROP}, "r.sql"),
    (SCRIPTS | {"r.sql": "SELECT * FROM orders UNION SELECT 1, 2;"}, {"c.sql": DROP}, "r.sql"),
    (SCRIPTS | {"r.sql": "WITH c AS (SELECT * FROM orders) SELECT amount FROM c;"}, {"c.sql": RENAME}, "r.sql"),
    (SCRIPTS | {"tests/t.sql": TABLE}, {"t.sql": None}, "r.sql"),
    (SCRIPTS | {"twin.sql": TABLE}, {"t.sql": "CREATE TABLE orders (id int);"}, "r.sql"),
    ({"r.sql": READER}, {"c.sql": DROP}, "r.sql"),
    ({"r.sql": READER}, {"c.sql": "DROP TABLE orders;"}, "r.sql"),
    ({"t.sql": "CREATE TABLE s.t (a int);", "r.sql": "TABLE s.t;"}, {"c.sql": "DROP SCHEMA s CASCADE;"}, "r.sql"),
    ({"t.sql": TABLE + ROUTINE, "r.sql": "SELECT f();"}, {"c.sql": "DROP FUNCTION f;"}, "r.sql"),
    ({"m/1_a.sql": TABLE, "m/2_b.sql": ROUTINE}, {"m/3_c.sql": RENAME}, "m/2_b.sql"),
    ({"m/1_a.sql": TABLE, "m/2_b.sql": ROUTINE}, {"m/3_c.sql": "ALTER TABLE orders RENAME TO o;"}, "m/2_b.sql"),
    ({"m/1_a.sql": TABLE}, {"m/2_b.sql": GUARDED, "m/3_c.sql": "UPDATE orders SET amount = 0;"}, "m/3_c.sql"),
    (DUMPED, {"m/2_b.sql": DROP}, "db/r.sql"),
    (DUMPED, {"m/2_b.sql": RENAME}, "db/r.sql"),
    (DUMPED, {"m/2_b.sql": "DROP TABLE orders;"}, "db/r.sql"),
    (STAR, {"v.sql": STAR["v.sql"].replace("amount", "total")}, "r.sql"),
    (STAR, {"v.sql": "CREATE VIEW v AS SELECT * FROM raw;"}, "r.sql"),
    (DUMPED, {"m/2_b.sql": "CREATE TABLE n (id int); DROP TABLE orders; ALTER TABLE n RENAME TO orders;"}, "db/r.sql"),
    (SERIES, {"m/2_b.sql": f"CREATE PROCEDURE p() LANGUAGE plpgsql AS $$ BEGIN {DROP} END $$; CALL p();"}, "r.sql"),
    (STAR, {"c.sql": "DROP VIEW v;"}, "r.sql"),
    (
        STAR | {"w.sql": "CREATE VIEW w AS SELECT * FROM v;", "r.sql": "SELECT amount FROM w JOIN other ON true;"},
        {"v.sql": "CREATE VIEW v AS SELECT * FROM raw;"},
        "r.sql",
    ),
    (
        {"v.sql": "CREATE VIEW v AS SELECT 1 AS a, 2 AS b;", "r.sql": "SELECT b FROM v;"},
        {"c.sql": "CREATE OR REPLACE VIEW v AS SELECT 1 AS a;"},
        "r.sql",
    ),
    (SCRIPTS, {"r.sql": "SELECT\n<<<<<<< HEAD\nid\n=======\namount\n>>>>>>> topic\nFROM orders;"}, "r.sql"),
    (SCRIPTS, {"t.sql": f"{TABLE}\n<<<<<<< HEAD\nGRANT a TO b;\n=======\n>>>>>>> topic\n"}, "t.sql"),
]
PAST = "UPDATE orders SET amount = 0; CREATE INDEX i ON orders (amount); COMMENT ON COLUMN orders.amount IS 'x';"
HARMLESS = [
    (SCRIPTS, {"c.sql": "ALTER TABLE orders SET SCHEMA old;", "r.sql": "SELECT amount FROM old.orders;"}),
    (SCRIPTS, {"c.sql": "ALTER TABLE orders REPLACE COLUMNS (amount bigint);"}),
    (SCRIPTS, {"c.sql": "DROP TABLE IF EXISTS orders;" + TABLE}),
    (SCRIPTS, {"t.sql": "DROP TABLE IF EXISTS orders;" + TABLE}),
    (SCRIPTS, {"c.sql": DROP + "ALTER TABLE orders ADD amount bigint;"}),
    (SERIES, {"m/2_b.sql": GUARDED + "ALTER TABLE orders ADD amount bigint;"}),
    (SERIES, {"m/2_b.sql": RENAME + "ALTER TABLE orders ADD amount bigint;"}),
    (SCRIPTS, {"c.sql": "CREATE TABLE n (LIKE orders); DROP TABLE orders; ALTER TABLE n RENAME TO orders;"}),
    (SERIES | {"m/2_b.sql": ROUTINE}, {"m/3_c.sql": "ALTER TABLE orders RENAME TO old;" + TABLE}),
    (SCRIPTS, {"c.sql": RENAME, "r.sql": "SELECT total AS amount FROM orders;"}),
    (SCRIPTS, {"c.sql": "DROP TABLE orders;", "r.sql": None}),
    (SCRIPTS, {"c.sql": "SELECT sum(amount) FROM orders; UPDATE orders SET id = amount;" + DROP, "r.sql": None}),
    (SCRIPTS, {"t.sql": None, "schema/orders.sql": TABLE}),
    (SCRIPTS | {"c.sql": "DROP TABLE orders;"}, {"c.sql": "DROP TABLE IF EXISTS orders;"}),
    (SCRIPTS, {"teardown.sql": "DROP TABLE orders;"}),
    (SCRIPTS | {"u.sql": "CREATE TABLE u (a int);"}, {"c.sql": "DROP TABLE orders, u;"}),
    (SERIES, {"m/1_a.down.sql": "DROP TABLE orders;"}),
    (SCRIPTS, {"tests/c.sql": DROP + "DROP TABLE orders;"}),
    (SCRIPTS, {"c.sql": "CREATE TEMP TABLE orders (amount int);" + DROP + "DROP TABLE orders;"}),
    (SCRIPTS, {"c.sql": "CREATE TABLE stage AS TABLE orders; TABLE stage; DROP TABLE stage;"}),
    (SCRIPTS, {"c.sql": "DROP TABLE staging.orders;"}),
    (SCRIPTS, {"c.sql": "CREATE PROCEDURE p() LANGUAGE plpgsql AS $$ BEGIN DROP TABLE orders; END $$;"}),
    ({"load.sql": TABLE + "INSERT INTO mart SELECT amount FROM orders;"}, {"c.sql": "DROP TABLE orders;"}),
    ({"m/1_a.sql": TABLE, "m/2_b.sql": PAST}, {"m/3_c.sql": DROP}),
    ({"m/1_a.sql": TABLE, "m/2_b.sql": PAST}, {"m/3_c.sql": RENAME}),
    ({"m/1_a.sql": TABLE + PAST}, {"m/2_b.sql": "ALTER TABLE orders RENAME TO o; ALTER TABLE o RENAME amount TO a;"}),
    ({"m/1_a.sql": TABLE, "m/2_b.sql": PAST}, {"m/3_c.sql": "DROP TABLE orders;"}),
    ({"m/1_a.sql": PAST, "dump.sql": TABLE}, {"m/2_b.sql": DROP, "dump.sql": "CREATE TABLE orders (id int);"}),
    (DUMPED, {"m/2_b.sql": RENAME, "db/r.sql": "SELECT id AS amount FROM orders;"}),
    (DUMPED, {"db/dump.sql": None}),
    ({"a.sql": TABLE + READER}, {"b.sql": "DROP TABLE IF EXISTS orders; CREATE TABLE orders (x int);"}),
    (SCRIPTS, {"b.sql": "DROP TABLE IF EXISTS orders; CREATE TABLE orders (x int); DROP TABLE orders;"}),
    (
        {"a/v.sql": "CREATE VIEW v AS SELECT 1 AS x", "a/r.sql": "SELECT x FROM v"},
        {"b/v.sql": "CREATE OR REPLACE VIEW v AS SELECT 1 AS y"},
    ),
    (DUMPED | {"db/m/1_a.sql": TABLE}, {"m/2_b.sql": DROP}),
    ({"t.sql": TABLE, "old.sql": "ALTER TABLE orders DROP IF EXISTS amount;"}, {"c.sql": RENAME}),
    ({"t.sql": TABLE, "r.sql": GUARDED.replace(DROP, "UPDATE orders SET amount = 0;")}, {"c.sql": DROP}),
    (
        {
            "t.sql": TABLE,
            "r.sql": GUARDED.replace(DROP, "UPDATE orders SET amount = 0;").replace("attname", '"attname"'),
        },
        {"c.sql": DROP},
    ),
    (
        STAR | {"v.sql": "CREATE VIEW v AS SELECT trim(amount) AS amount FROM raw;"},
        {"v.sql": "CREATE VIEW v AS TABLE raw;"},
    ),
    (SCRIPTS, {"r.sql": f"/*\n<<<<<<< a\n=======\n>>>>>>> b\n*/ {READER}"}),
]


@pytest.mark.parametrize(("files", "change", "broken"), BREAKING)
def test_what_named_a_lost_name_breaks(files, change, broken):
    _, after, comparison = in_memory(files, change, "postgres")
    assert files_with("breaks", after, comparison.effects) == {broken}


@pytest.mark.parametrize(("files", "change"), HARMLESS)
def test_a_harmless_change_passes(files, change):
    _, after, comparison = in_memory(files, change, "postgres")
    assert not files_with("breaks", after, comparison.effects)


def test_an_index_stands_in_the_way_only_where_the_database_refuses():
    files, change = {"m/1_a.sql": TABLE + "CREATE INDEX i ON orders (amount);"}, {"m/2_b.sql": DROP}
    for dialect, consequence in (("postgres", "warning"), ("tsql", "breaks")):
        assert [each.consequence for each in in_memory(files, change, dialect)[2].effects] == [consequence]


def test_what_dependents_lists_is_listed():
    files = {
        "m/1_a.sql": TABLE,
        "m/2_b.sql": "UPDATE orders SET amount = 0;",
        "v.sql": "CREATE VIEW v AS SELECT amount * 2 AS twice FROM orders;",
        "w.sql": "CREATE VIEW w AS SELECT 1 AS one FROM v WHERE twice > 0;",
        "dynamic.sql": "SELECT run('SELECT amount FROM orders');",
        "mended.sql": READER,
    }
    _, after, comparison = in_memory(
        files, {"m/3_c.sql": RENAME, "mended.sql": "SELECT total AS amount FROM orders"}, "postgres"
    )
    [change] = comparison.changes
    found = {each: files_with(each, after, change.dependents) for each in ("breaks", "values", "rows", "unknown")}
    assert found == {
        "breaks": {"v.sql"},
        "values": {"v.sql"},
        "rows": {"w.sql"},
        "unknown": {"m/2_b.sql", "dynamic.sql"},
    }


def test_an_unsaved_drop_gets_a_note():
    before, after, comparison = in_memory(SCRIPTS | {"c.sql": ""}, {"c.sql": "DROP TABLE orders;"}, "postgres")
    assert [note.message for note in edit_notes(before, after, comparison)] == ['removing "orders" breaks 1 file']


PROCEDURE = """CREATE PROCEDURE p @n int AS BEGIN
DECLARE @most int = 5;
IF @n > @most RETURN;
IF EXISTS (SELECT 1 FROM orders) DELETE orders WHERE id = @n ELSE PRINT 'none';
END"""


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("@n > @most", "@n >= @most", ["Changed the conditions of p"]),
        ("= 5", "= 6", ["Changed the conditions of p"]),
        ("IF EXISTS", "IF NOT EXISTS", ["Changed the conditions of p"]),
        ("IF @n > @most RETURN;", "", ["Changed the conditions of p"]),
        (
            "DELETE orders WHERE id = @n ELSE PRINT 'none'",
            "PRINT 'none' ELSE DELETE orders WHERE id = @n",
            ["Changed the conditions of p"],
        ),
        ("END", "TRUNCATE TABLE dbo.[orders]; END", ["Changed the rows of orders"]),
        ("END", "END\nGO\nTRUNCATE TABLE orders", ["Changed the rows of orders"]),
        ("IF @n > @most", "if  @N>@most -- TRUNCATE TABLE orders\n", []),
        ("'none'", "'nothing'", []),
    ],
)
def test_conditions_and_truncate_are_compared(old, new, expected):
    _, after, comparison = in_memory(SCRIPTS | {"p.sql": PROCEDURE}, {"p.sql": PROCEDURE.replace(old, new)}, "tsql")
    assert [heading(change) for change in comparison.changes] == expected
    assert ("r.sql" in files_with("rows", after, comparison.effects)) == bool(expected)


SALES = "select id, {{ net() }} as net, note, tax, {{ unknown_package.more() }} from {{ source('s', 't') }}"
YAML = """sources: [{name: s, tables: [{name: t, columns: [{name: id}]}]}]
models:
  - name: sales
    columns:
      - {name: note, description: Prose.}
      - {name: tax, data_tests: [positive]}
"""
DBT = {
    "dbt_project.yml": "name: p",
    "macros/m.sql": "{% macro net() %}a - b{% endmacro %}{% macro idle() %}{% endmacro %}",
    "macros/t.sql": "{% test positive(model, column_name) %}select 1{% endtest %}",
    "models/s.yml": YAML,
    "models/sales.sql": SALES,
    "models/report.sql": "select net from {{ ref('sales') }} {# {{ idle() }} #}",
}
OFF = "{{ config(enabled=false) }}"


@pytest.mark.parametrize(
    ("change", "broken", "warned"),
    [
        ({"models/sales.sql": SALES.replace("as net", "as paid")}, {"models/report.sql"}, set()),
        ({"models/sales.sql": SALES.replace("note,", "")}, set(), {"models/s.yml"}),
        ({"models/sales.sql": SALES.replace("tax,", "")}, {"models/s.yml"}, set()),
        ({"models/sales.sql": OFF + SALES}, {"models/report.sql"}, {"models/s.yml"}),
        (
            {"dbt_project.yml": "name: p\nmodels: {p: {sales: {+enabled: false}}}"},
            {"models/report.sql"},
            {"models/s.yml"},
        ),
        ({"dbt_project.yml": "name: p\nmodels: {+enabled: false}"}, set(), {"models/s.yml", "models/report.sql"}),
        ({"models/sales.sql": None}, {"models/report.sql"}, {"models/s.yml"}),
        ({"models/s.yml": YAML.replace("name: t,", "name: u,")}, {"models/sales.sql"}, set()),
        ({"models/s.yml": YAML.replace("{name: id}", "")}, set(), set()),
        ({"macros/m.sql": None}, {"models/sales.sql"}, set()),
        ({"macros/t.sql": None}, {"models/s.yml"}, set()),
        ({"macros/m.sql": None, "macros/n.sql": "{% macro net() %}a - b{% endmacro %}"}, set(), set()),
        (
            {"models/report.sql": "select\n<<<<<<< a\nnet\n=======\nid\n>>>>>>> b\nfrom {{ ref('sales') }}"},
            {"models/report.sql"},
            set(),
        ),
    ],
)
def test_changes_of_a_dbt_project(tmp_path, change, broken, warned):
    _, after, comparison = on_disk(tmp_path, DBT, change, "postgres")
    assert [files_with(each, after, comparison.effects) for each in ("breaks", "warning")] == [broken, warned]
