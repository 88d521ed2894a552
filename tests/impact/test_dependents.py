import pytest

from headwater.base.work import finish
from headwater.ide.call_hierarchy import sources
from headwater.ide.references import references
from headwater.impact.dependents import dependents
from headwater.impact.subjects import subject_at, subjects_named
from tests.support.indexes import ROOT, index_of

TABLES = "CREATE TABLE t (id int, x int, y int); CREATE TABLE u (id int, z int, w int);"
BOTH, DROP, RENAME = (f"Breaks if {when}" for when in ("dropped or renamed", "dropped", "renamed"))
SILENT, SILENT_DROP = "Changes meaning if dropped or renamed", "Changes meaning if dropped"
VALUES, ROWS, STAR, UNKNOWN = "Values change", "Rows change", "Passed on by *", "Could not tell"


def answer(files, name="t.x", dialect="postgres", tables=TABLES):
    index = index_of({"tables.sql": tables, **({"q.sql": files} if isinstance(files, str) else files)}, dialect)
    [subject] = subjects_named(index, name)
    return index, finish(dependents(index, subject))


def shown(index, found):
    """Places by the text that they mark, and the rest by name."""

    def label(item):
        place = item.location
        is_place = item.when or item.consequence == "unknown"
        text = f"{item.name}: {index.file(place.path).text[place.start : place.end]}" if is_place else item.name
        return f"{text} [{item.certainty.label}]" if item.is_guess else text

    return {group.title: [label(item) for item in group.items] for group in found.groups}


def failures(*arguments, **options):
    return {title: items for title, items in shown(*answer(*arguments, **options)).items() if " if " in title}


@pytest.mark.parametrize(
    ("dialect", "sql", "place"),
    [
        ("snowflake", "SELECT $2 FROM t", "$2"),
        ("snowflake", "SELECT $2 FROM (SELECT * FROM t)", "$2"),
        ("snowflake", "CREATE VIEW v AS SELECT * FROM t; SELECT v.$2 FROM v", "$2"),
        ("duckdb", "SELECT #4 FROM t, u", "#4"),
        ("duckdb", "SELECT #2 FROM u, t", ""),
        ("bigquery", "FROM t |> AGGREGATE count(*) GROUP BY 2", "2"),
        ("postgres", "SELECT b FROM (t JOIN u ON true) AS r (a, b)", "a, b"),
        (
            "postgres",
            "CREATE FUNCTION f() RETURNS SETOF t AS 'TABLE t' LANGUAGE sql; SELECT b FROM f() r (a, b)",
            "a, b",
        ),
    ],
)
def test_a_reader_by_place_moves_when_an_earlier_column_is_dropped(dialect, sql, place):
    assert failures(sql, "t.id", dialect) == ({SILENT_DROP: [f"q: {place}"]} if place else {})


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [
        ("snowflake", "CREATE SEMANTIC VIEW v TABLES (t PRIMARY KEY (id)) DIMENSIONS (t.n AS x)"),
        ("mysql", "CREATE TABLE v (FOREIGN KEY (z) REFERENCES t (id)) AS SELECT z FROM u"),
    ],
)
def test_a_key_beside_a_query_is_a_use(dialect, sql):
    index, found = answer(sql, "t.id", dialect)
    assert shown(index, found) == {BOTH: ["v: id"]}
    places = references(index, ROOT + "tables.sql", TABLES.index("id"))
    assert [each.start for each in places if each.path == ROOT + "q.sql"] == [sql.index("id")]


def test_an_object_view_needs_the_attributes_of_its_type():
    sql = "CREATE VIEW v OF pair WITH OBJECT IDENTIFIER (b) AS SELECT id, x FROM t;\nSELECT a FROM v;"
    tables = f"{TABLES}\nCREATE TYPE pair AS OBJECT (a NUMBER, b NUMBER);"
    assert "q: a" in [each for found in failures(sql, "pair.a", "oracle", tables).values() for each in found]


@pytest.mark.parametrize(
    ("subject", "sql", "places"),
    [
        ("t.x", "SELECT x FROM json_populate_record(null::t, '{}')", ["q: x"]),
        ("t.id", "SELECT b FROM unnest(null::t[]) AS r (a, b)", ["q: t"]),
        ("t.x", "CREATE TABLE h (r t); SELECT (r).* FROM h", ["h: t", "q: *"]),
        ("pair.a", "CREATE TYPE pair AS (a int); CREATE TABLE h (r pair); SELECT (r).a FROM h", ["h: pair", "q: a"]),
        ("t.x", "CREATE TABLE h (r t, x int); SELECT h.x, t.y FROM h, t -- x", ["h: t"]),
    ],
)
def test_a_value_of_a_row_type_may_need_its_columns(subject, sql, places):
    assert shown(*answer(sql, subject)) == {UNKNOWN: places}


def test_a_field_of_a_functions_result_needs_its_column():
    sql = "CREATE TYPE pair AS (a int, b int); CREATE FUNCTION f() RETURNS SETOF pair AS 'lib' LANGUAGE c;"
    assert failures(f"{sql} SELECT (f()).a, (f()).b", "pair.a") == {BOTH: ["q: a"]}


@pytest.mark.parametrize(("filling", "moves"), [("SELECT 1, 2, 3 INTO r", True), ("SELECT * INTO r FROM t", False)])
def test_a_record_that_is_filled_by_place_moves_when_a_column_of_its_type_is_dropped(filling, moves):
    body = f"DECLARE r t%ROWTYPE; BEGIN {filling}; RETURN r.x; END"
    sql = f"CREATE FUNCTION f() RETURNS int AS $$ {body} $$ LANGUAGE plpgsql"
    assert failures(sql, "t.id") == ({SILENT_DROP: ["f: r"]} if moves else {})


def test_a_reader_by_place_does_not_read_the_columns_before_its_own():
    index = index_of({"tables.sql": TABLES, "v.sql": "CREATE VIEW v AS SELECT $2 AS n FROM t"}, "snowflake")
    [step] = index.script(ROOT + "v.sql").offsets
    binding = index.bound(step).binding
    assert [edge.column for edge in binding.reads] == ["x"]
    assert [edge.column for edge in binding.writes[0].columns[0].edges] == ["x"]


def test_a_name_beside_a_placeholder_surely_breaks():
    assert failures("CREATE VIEW v AS SELECT t.x FROM t ${filter}") == {BOTH: ["v: x"]}


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT y FROM t", {}),
        ("SELECT y FROM t WHERE x > 0 ORDER BY t.x", {BOTH: ["q: x", "q: x"]}),
        ("WITH c AS (SELECT * FROM t) SELECT x FROM c", {BOTH: ["q: x"]}),
        ("WITH unused AS (SELECT x AS a FROM t) SELECT 1", {BOTH: ["q: x"]}),
        ("WITH c AS (SELECT x FROM t) SELECT x FROM c", {BOTH: ["q: x"]}),
        ("SELECT 1 FROM t JOIN (SELECT 1 AS x) o USING (x)", {BOTH: ["q: x"]}),
        ("SELECT * FROM t", {}),
        ("SELECT row_to_json(t) FROM t", {}),
        ("SELECT * FROM t UNION ALL SELECT * FROM u", {DROP: ["q: UNION ALL"]}),
        ("SELECT * FROM t UNION ALL SELECT * FROM t", {}),
        ("SELECT 1 FROM u WHERE EXISTS (SELECT * FROM u EXCEPT SELECT * FROM t)", {DROP: ["q: EXCEPT"]}),
        ("CREATE VIEW v (a, b, c) AS SELECT * FROM t", {DROP: ["v: c"]}),
        ("SELECT b FROM t AS r (a, b)", {SILENT_DROP: ["q: a, b"]}),
        ("SELECT * FROM t ORDER BY 2", {SILENT_DROP: ["q: 2"]}),
        ("SELECT * FROM t ORDER BY 1", {}),
        ("INSERT INTO t (x) VALUES (1)", {BOTH: ["t: x"]}),
        ("INSERT INTO t (y) VALUES (1)", {}),
        ("UPDATE t SET x = 1", {BOTH: ["t: x"]}),
        ("INSERT INTO t SELECT * FROM u", {DROP: ["t: t"]}),
        ("INSERT INTO t SELECT id, z FROM u", {SILENT_DROP: ["t: t"]}),
        ("INSERT INTO t SELECT id FROM u", {}),
        ("INSERT INTO t VALUES (1, 2, 3)", {DROP: ["t: t"]}),
        ("INSERT INTO t DEFAULT VALUES", {}),
        ("COPY t FROM STDIN", {DROP: ["t: t [inferred]"]}),
        ("COPY t FROM 'rows.csv'", {DROP: ["t: t [inferred]"]}),
        ("INSERT INTO u (id, z, w) SELECT * FROM t", {DROP: ["u: id, z, w"]}),
        ("INSERT INTO u SELECT * FROM t", {SILENT_DROP: ["u: u"]}),
        ("CREATE INDEX ON t (y, x)", {BOTH: ["q.sql: x"]}),
        ("CREATE TABLE f (a int REFERENCES t (x))", {BOTH: ["f: x"]}),
        ("CREATE TABLE l (LIKE t); SELECT x FROM l", {BOTH: ["q: x"]}),
        ("SELECT (SELECT x FROM t) FROM (SELECT 1 AS x) o", {SILENT: ["q: x"]}),
        ("SELECT y AS x FROM t GROUP BY x, y", {SILENT: ["q: x"]}),
        ("SELECT 1 FROM t NATURAL JOIN (SELECT 1 AS x) o", {SILENT: ["q: NATURAL"]}),
        ("CREATE VIEW v AS SELECT * FROM t; SELECT x FROM v", {BOTH: ["q: x"]}),
        ("CREATE VIEW v AS SELECT x FROM t; SELECT x FROM v", {BOTH: ["v: x"]}),
        ("CREATE VIEW v AS SELECT * FROM t WHERE x > 0; SELECT x FROM v", {BOTH: ["v: x"]}),
        ("CREATE VIEW v AS SELECT * FROM t; SELECT * FROM t UNION SELECT * FROM v", {}),
        ("CREATE VIEW v AS SELECT x FROM t; DROP VIEW v", {}),
        (
            "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.y := NEW.x; RETURN NEW; END $$;"
            "CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f()",
            {BOTH: ["f: x"]},
        ),
    ],
)
def test_what_breaks(sql, expected):
    assert failures(sql) == expected


def test_the_tables_own_constraints_and_computed_columns_break():
    tables = "CREATE TABLE t (x int, y int GENERATED ALWAYS AS (x * 2) STORED, CHECK (x > 0))"
    assert shown(*answer({}, tables=tables)) == {BOTH: ["t: x", "t: x"], VALUES: ["t.y"]}


def test_the_files_of_an_external_table_do_not_break():
    assert failures({}, "t.x", "hive", "CREATE EXTERNAL TABLE t (x int, y int) STORED AS AVRO LOCATION '/t'") == {}


def test_a_table_with_no_definition():
    files = {
        "a.sql": "SELECT x FROM t",
        "b.sql": "SELECT x FROM t, other",
        "c.sql": "CREATE VIEW v AS SELECT * FROM t; SELECT x FROM v",
        "d.sql": "SELECT * FROM t UNION ALL SELECT 1, 2",
    }
    assert failures(files, tables="") == {BOTH: ["a: x", "b: x [inferred]", "c: x"], DROP: ["d: UNION ALL [inferred]"]}


def test_a_field_breaks_only_what_names_it():
    tables = "CREATE TABLE t (s STRUCT<a INT64, b INT64>); CREATE VIEW v AS SELECT s AS r FROM t;"
    assert failures("SELECT r.a, r.b FROM v", "t.s.a", "bigquery", tables) == {BOTH: ["q: a"]}


def test_migrations_that_have_run_do_not_break():
    files = {
        "V1__start.sql": "CREATE TABLE t (id int, old int); CREATE INDEX ON t (old); CREATE TABLE u (z int);",
        "V2__rename.sql": "ALTER TABLE t RENAME old TO x; CREATE VIEW gone AS SELECT x FROM t;",
        "V2.1__type.sql": "ALTER TABLE t ALTER x TYPE bigint USING x + 0;",
        "V3__fill.sql": "INSERT INTO u SELECT x FROM t; DROP VIEW gone; CREATE VIEW v AS SELECT x FROM t;",
    }
    found = shown(*answer(files, tables=""))
    assert found == {BOTH: ["V1__start.sql: old", "v: x"], VALUES: ["u.z", "v.x"], UNKNOWN: ["u: x"]}


def test_indexes_and_constraints_that_a_migration_drops_do_not_break():
    files = {
        "V1__start.sql": "CREATE TABLE t (x int, CONSTRAINT gone CHECK (x > 0), CHECK (X < 9));"
        "CREATE INDEX one ON t (x); CREATE INDEX two ON t (x)",
        "V2__tidy.sql": "DROP INDEX one, public.two; ALTER TABLE t DROP CONSTRAINT gone; CREATE INDEX two ON t (x)",
    }
    assert failures(files, tables="") == {BOTH: ["t: X", "V2__tidy.sql: x"]}


def test_an_index_that_dynamic_sql_drops_does_not_break():
    files = {
        "V1__start.sql": "CREATE TABLE t (x int); CREATE INDEX one ON t (x)",
        "V2__tidy.sql": "DO $$ BEGIN EXECUTE 'DROP INDEX one'; END $$",
    }
    assert failures(files, tables="") == {}


def test_dynamic_sql_breaks_where_it_names_the_column_and_may_where_it_is_not_known():
    sql = """CREATE PROCEDURE p(test text, name text, n int) LANGUAGE plpgsql AS $$ BEGIN
        EXECUTE format('DELETE FROM t WHERE %I > %L', 'x', n);
        EXECUTE 'DELETE FROM t WHERE ' || test;
        EXECUTE 'DELETE FROM u WHERE ' || test;
        EXECUTE format('DELETE FROM %I WHERE x = 1', name);
    END $$"""
    assert shown(*answer(sql)) == {BOTH: ["p: x"], ROWS: ["t"], UNKNOWN: ["p: test", "p: name"]}


@pytest.mark.parametrize(
    "body",
    [
        "EXECUTE format('DELETE FROM t%s', test);",
        "v := 'DELETE FROM t'; CALL narrow(v); EXECUTE v;",
        "v := 'DELETE FROM t'; BEGIN v := v || ' WHERE x = 1'; v := ''; EXCEPTION WHEN others THEN EXECUTE v; END;",
        "CALL summarise('t', 'x');",
    ],
)
def test_text_that_is_not_followed_may_depend_on_the_column(body):
    sql = f"CREATE PROCEDURE p(test text) LANGUAGE plpgsql AS $$ DECLARE v text; BEGIN {body} END $$;"
    if "narrow" in body:
        sql += "CREATE PROCEDURE narrow(INOUT v text) LANGUAGE plpgsql AS $$ BEGIN v := v || ' WHERE x = 1'; END $$"
    assert list(shown(*answer(sql))) == [UNKNOWN]


def test_values_reach_what_a_called_procedure_writes():
    files = {
        "p.sql": "CREATE PROCEDURE put(a int, b int) LANGUAGE sql AS $$ INSERT INTO u (z, w) VALUES (a, b) $$",
        "q.sql": "DO $$ DECLARE r record; BEGIN SELECT x, y INTO r FROM t; CALL put(r.y, r.x); END $$",
    }
    assert shown(*answer(files))[VALUES] == ["u.w"]


def test_the_indexes_of_another_table_are_no_mention():
    sql = "CREATE PROCEDURE p() BEGIN SELECT y FROM t; CREATE TABLE other (x int, KEY x (x)); END"
    assert shown(*answer(sql, dialect="mysql")) == {}


def test_where_definitions_tie_a_break_is_ambiguous():
    files = {"a/t.sql": "CREATE TABLE t (x int, y int)", "b/t.sql": "CREATE TABLE t (y int, k int, l int)"}
    files["q.sql"] = "SELECT x FROM t; INSERT INTO t VALUES (1, 2)"
    assert failures(files, tables="") == {BOTH: ["q: x [ambiguous]"], DROP: ["t: t [ambiguous]"]}


def test_values_rows_and_stars_are_told_apart():
    sql = """
        CREATE VIEW copy AS SELECT * FROM t;
        CREATE VIEW net AS SELECT id, x - y AS net FROM copy;
        CREATE VIEW big AS SELECT id FROM net WHERE net > 9;
        CREATE VIEW counted AS SELECT count(*) FROM big;
        CREATE VIEW other AS SELECT id FROM net;
    """
    index, found = answer(sql)
    assert shown(index, found) == {BOTH: ["net: x"], VALUES: ["net.net"], ROWS: ["big", "counted"], STAR: ["copy.x"]}
    assert [item.path for item in found.items if item.name == "counted"] == [
        ("t.x", "copy.x", "net.net", "big", "counted")
    ]


@pytest.mark.parametrize(
    ("sql", "changes_rows"),
    [
        ("SELECT y FROM t, generate_series(1, x)", True),
        ("WITH c AS (SELECT y, ARRAY[x] AS a FROM t) SELECT y FROM c CROSS JOIN unnest(a)", True),
        ("SELECT y FROM (SELECT y, unnest(ARRAY[x]) AS n FROM t) s", True),
        ("SELECT (SELECT max(n) FROM unnest(ARRAY[x]) n) FROM t", False),
    ],
)
def test_a_function_that_gives_rows(sql, changes_rows):
    assert (ROWS in shown(*answer(sql))) is changes_rows


@pytest.mark.parametrize(
    ("typed", "meant"), [("x", ["t.x"]), ("id", ["t.id", "u.id"]), ('"T".x', ["t.x"]), ("z", ["s.z"])]
)
def test_a_name_may_lack_its_qualifiers(typed, meant):
    index = index_of({"tables.sql": TABLES + "CREATE TABLE s.z (a int)"})
    assert [subject.name for subject in subjects_named(index, typed)] == meant


def test_a_relation():
    found = shown(*answer("CREATE VIEW v AS SELECT t.x FROM t; INSERT INTO t (y) VALUES (1); SELECT 1 FROM v", "t"))
    assert found == {BOTH: ["v: t", "t: t"], VALUES: ["v.x"], ROWS: ["v", "q"]}


def test_what_could_not_be_told_comes_last():
    files = {
        "a.sql": "SELECT x FROM ${table}; SELECT y FROM ${table}; SELECT x FROM ${schema}.sales_${day}",
        "b.sql": "CREATE VIEW v AS SELECT x FROM FROM; CREATE VIEW w AS SELECT y /* x */ FROM t WHERE WHERE;",
    }
    title, items = list(shown(*answer(files)).items())[-1]
    assert (title, items) == (UNKNOWN, ["v: x", "a: ${table}"])


@pytest.mark.parametrize(
    ("sql", "name", "expected"),
    [
        ("CREATE PUBLICATION p FOR TABLE t (x); CREATE PUBLICATION o FOR TABLE u (x)", "t.x", ["q.sql: x"]),
        ("TRUNCATE t; -- t", "t", ["q.sql: t"]),
        ("SELECT * FROM ts_stat('SELECT x FROM t') AS c (a int, b int)", "t.x", ["q: x"]),
        ("SELECT 'x' AS x, u.z AS t FROM t, u", "t.x", None),
        ("DO $$ DECLARE r t%ROWTYPE; BEGIN SELECT 1, 2, 3 INTO r; PERFORM r.x; END $$", "t.x", ["q.sql: x"]),
        ("DO $$ DECLARE r record; BEGIN FOR r IN TABLE t LOOP PERFORM r.x; END LOOP; END $$", "t.x", ["q.sql: x"]),
    ],
)
def test_a_name_in_text_that_is_passed_over(sql, name, expected):
    assert shown(*answer(sql, name)).get(UNKNOWN) == expected


def test_a_trigger_needs_its_table():
    assert failures("CREATE TRIGGER g AFTER INSERT ON t FOR EACH ROW DELETE FROM u", "t", "mysql") == {BOTH: ["g: t"]}


def test_a_function_that_reads_no_relation():
    sql = """
        CREATE FUNCTION f(n int) RETURNS int LANGUAGE sql AS $$ SELECT n + 1 $$;
        CREATE VIEW v AS WITH c AS (SELECT f(x) AS a, y FROM t) SELECT a * 2 AS b, y FROM c;
        CREATE VIEW w AS SELECT y FROM t WHERE f(x) > 0;
    """
    assert shown(*answer(sql, "f")) == {BOTH: ["v: f", "w: f"], VALUES: ["v.b"], ROWS: ["w"]}


def test_the_most_certain_path_wins():
    files = {"a/v.sql": "CREATE VIEW v AS SELECT x FROM t", "b/v.sql": "CREATE VIEW v AS SELECT 1 AS x"}
    files["q.sql"] = "CREATE VIEW far AS SELECT x FROM t; CREATE VIEW farther AS SELECT x FROM far;"
    files["q.sql"] += "CREATE VIEW guess AS SELECT x FROM v; SELECT v.x + farther.x AS s FROM v, farther"
    assert shown(*answer(files))[VALUES] == ["v.x", "far.x", "farther.x", "q.s", "guess.x [ambiguous]"]


def test_stacked_diamonds_are_walked_once():
    views = ["CREATE VIEW d0 AS SELECT * FROM t"]
    for n in range(60):
        views += [f"CREATE VIEW {side}{n} AS SELECT * FROM d{n}" for side in "lr"]
        views.append(f"CREATE VIEW d{n + 1} AS SELECT * FROM l{n} UNION ALL SELECT * FROM r{n}")
    _, found = answer(";".join([*views, "SELECT x FROM d60"]))
    assert {group.title: len(group.items) for group in found.groups} == {BOTH: 1, VALUES: 1, STAR: 181}
    assert found.items[0].path == ("t.x", "d0.x", "l0.x", "… 116 more", "d59.x", "l59.x", "d60.x", "q")


def test_a_chain_may_be_deeper_than_the_stack():
    views = ["CREATE VIEW v0 AS TABLE t", *(f"CREATE VIEW v{n + 1} AS SELECT * FROM v{n}" for n in range(1200))]
    assert failures(";".join([*views, "SELECT x FROM v1200"])) == {BOTH: ["q: x"]}


def test_a_struct_that_holds_itself_has_a_bounded_answer():
    fields = ", ".join(f"s AS f{n}" for n in range(10))
    sql = f"INSERT INTO log (s) SELECT STRUCT(x AS first, {fields}) FROM t, log; CREATE VIEW v AS SELECT s.f1 FROM log"
    _, found = answer(sql, dialect="bigquery")
    assert "v.f1" in {item.name for item in found.items}
    assert len(found.items) < 2000


def test_a_column_of_a_cte():
    sql = "CREATE VIEW v AS WITH c AS (SELECT x + 1 AS n, y FROM t) SELECT n * 2 AS m FROM c WHERE n > 0"
    index = index_of({"tables.sql": TABLES, "q.sql": sql})
    subject = subject_at(index, ROOT + "q.sql", sql.index("n,"))
    assert shown(index, finish(dependents(index, subject))) == {BOTH: ["v: n", "v: n"], VALUES: ["v.m"], ROWS: ["v"]}
    assert shown(index, finish(sources(index, subject))) == {"Comes from": ["t.x"]}


def test_sources_are_grouped_by_what_they_do():
    sql = "CREATE VIEW v AS SELECT CASE WHEN y > 0 THEN x END AS a FROM t WHERE id > 0; SELECT a FROM v"
    index = index_of({"tables.sql": TABLES, "q.sql": sql})
    found = shown(index, finish(sources(index, *subjects_named(index, "q.a"))))
    assert found == {"Comes from": ["v.a", "t.x"], "Its value is picked by": ["t.y"], "Rows depend on": ["t.id"]}


def test_the_test_of_a_past_delete_decides_no_rows():
    files = {
        "V1__start.sql": "CREATE TABLE t (id int, x int); CREATE VIEW v AS SELECT id FROM t;",
        "V2__tidy.sql": "DELETE FROM t WHERE x = 0; ANALYZE t (x)",
    }
    assert shown(*answer(files, tables="")) == {UNKNOWN: ["t: x"]}
