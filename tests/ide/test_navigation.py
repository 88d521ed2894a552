"""Carets count in the line as it is without its `$0`."""

from headwater.ide.definition import declaration, definition
from headwater.ide.highlights import highlights
from headwater.ide.references import references
from tests.support.markers import parse_fixture


def check(feature, text, dialect="postgres"):
    fixture = parse_fixture(text)
    found = feature(fixture.index(dialect), *fixture.cursor)
    assert fixture.show(sorted(found)) == fixture.show(fixture.marked("target"))


def test_definition_is_one_step_up():
    check(
        definition,
        """
        CREATE TABLE orders (id int, amount numeric);
        CREATE VIEW sales AS SELECT id, amount AS net FROM orders;
        --                                        ^^^ target
        SELECT n$0et FROM sales;
        """,
    )


def test_definition_looks_through_stars_in_ctes_and_views():
    check(
        definition,
        """
        --- schema.sql
        CREATE TABLE orders (id int, amount numeric);
        --                           ^^^^^^ target
        CREATE VIEW everything AS SELECT * FROM orders;
        --- report.sql
        WITH copy AS (SELECT * FROM everything) SELECT c.amount$0 + 1 FROM copy c;
        """,
    )


def test_definition_stops_at_a_cte_that_names_the_column():
    check(
        definition,
        """
        WITH a AS (SELECT amount FROM orders) SELECT $0amount FROM a;
        --                ^^^^^^ target
        """,
    )


def test_definition_of_a_using_column_is_on_both_sides():
    check(
        definition,
        """
        CREATE TABLE a (id int); CREATE TABLE b (id int);
        --              ^^                       ^^ target
        SELECT 1 FROM a JOIN b USING (i$0d);
        """,
    )


def test_definition_of_a_renamed_column_is_the_rename():
    check(
        definition,
        """
        CREATE TABLE t (a int);
        ALTER TABLE t RENAME COLUMN a TO b;
        --                               ^ target
        SELECT $0b FROM t;
        """,
    )


def test_definition_of_a_table_a_cte_and_an_alias():
    table = "CREATE TABLE raw.orders (id int);\n--               ^^^^^^ target\nSELECT id FROM raw.or$0ders;"
    cte = "WITH recent AS (SELECT 1) SELECT * FROM rec$0ent;\n--   ^^^^^^ target"
    alias = "SELECT $0o.id FROM orders o;\n--                      ^ target"
    for text in (table, cte, alias):
        check(definition, text)


def test_definition_of_a_variable_is_its_assignment():
    check(
        definition,
        """
        DECLARE @total int = (SELECT MAX(a) FROM t)
        --      ^^^^^^ target
        SELECT @to$0tal AS total
        """,
        "tsql",
    )


def test_source_column_is_found_beside_a_mistake():
    check(
        declaration,
        """
        --- schema.sql
        CREATE TABLE orders (id int, amount numeric, rebate numeric, state text);
        --                           ^^^^^^          ^^^^^^ target
        CREATE VIEW sales AS SELECT CASE WHEN state = 'paid' THEN amount - rebate END AS net FROM orders;
        --- report.sql
        SELECT nett, n$0et FROM sales;
        """,
    )


def test_source_column_of_a_struct_field_is_its_own():
    check(
        declaration,
        """
        CREATE TABLE d.person (town STRING, zip STRING);
        --                     ^^^^ target
        CREATE VIEW d.packed AS SELECT STRUCT(town, zip) AS home FROM d.person;
        CREATE VIEW d.passed AS SELECT * FROM d.packed;
        SELECT home.to$0wn AS x FROM d.passed;
        """,
        "bigquery",
    )


def test_source_column_of_an_undefined_table_is_where_it_is_first_read():
    check(
        declaration,
        """
        CREATE VIEW a AS SELECT amount * 2 AS twice FROM ext.orders;
        --                      ^^^^^^ target
        SELECT tw$0ice FROM a;
        """,
    )


def test_source_of_a_view_is_its_base_tables():
    check(
        declaration,
        """
        CREATE TABLE t (a int);
        --           ^ target
        CREATE VIEW v AS SELECT a FROM t;
        SELECT * FROM $0v;
        """,
    )


def test_references_follow_renames_stars_and_every_clause():
    check(
        references,
        """
        --- schema.sql
        CREATE TABLE orders (id int, am$0ount numeric);
        CREATE INDEX ON orders (amount);
        --                      ^^^^^^ target
        INSERT INTO orders (id, amount) VALUES (1, 2);
        --                      ^^^^^^ target
        --- views.sql
        CREATE VIEW sales AS SELECT id, amount * 2 AS net FROM orders;
        --                              ^^^^^^ target
        CREATE VIEW backup AS SELECT * FROM sales;
        --                           ^ target
        CREATE VIEW big AS WITH c AS (SELECT id, net AS n FROM backup) SELECT id FROM c WHERE n > 9;
        --                                       ^^^                                          ^ target
        SELECT id FROM big;
        """,
    )


def test_references_of_a_cte_column_go_on_downstream():
    check(
        references,
        """
        CREATE VIEW v AS WITH c AS (SELECT a AS $0x, a AS y FROM t) SELECT x, y FROM c;
        --                                                               ^ target
        SELECT x, y FROM v;
        --     ^ target
        """,
    )


def test_references_pass_through_variables():
    check(
        references,
        """
        CREATE TABLE dbo.src ($0a int)
        DECLARE @v int = (SELECT MAX(a) FROM dbo.src)
        --                           ^ target
        INSERT INTO dbo.dst (x) VALUES (@v)
        --                   ^          ^^ target
        SELECT x FROM dbo.dst
        --     ^ target
        """,
        "tsql",
    )


def test_references_reach_through_a_star_over_an_undefined_table():
    check(
        references,
        """
        CREATE VIEW copy AS SELECT * FROM ext;
        --                         ^ target
        SELECT url AS link FROM copy;
        --     ^^^ target
        SELECT 1 AS one FROM ext WHERE u$0rl = '';
        --                             ^^^ target
        """,
    )


def test_references_of_a_struct_source_leave_other_fields_out():
    check(
        references,
        """
        CREATE TABLE d.person (to$0wn STRING, zip STRING);
        CREATE VIEW d.packed AS SELECT STRUCT(town, zip) AS home FROM d.person;
        --                                    ^^^^ target
        SELECT home.town AS a, home.zip AS b FROM d.packed;
        --          ^^^^ target
        """,
        "bigquery",
    )


def test_references_of_a_relation_are_its_readers():
    check(
        references,
        """
        CREATE TABLE or$0ders (id int);
        SELECT o.id FROM orders o;
        --               ^^^^^^ target
        WITH orders AS (SELECT 1) SELECT * FROM orders;
        """,
    )


def test_references_come_nearest_first():
    fixture = parse_fixture("""
        --- a.sql
        CREATE VIEW far AS SELECT x FROM near;
        --- b.sql
        CREATE VIEW near AS SELECT x FROM t;
        --- c.sql
        CREATE TABLE t ($0x int);
        """)
    assert fixture.show(references(fixture.index(), *fixture.cursor)) == ["b.sql:1:28 x", "a.sql:1:27 x"]


def test_highlights_are_the_same_column_only():
    check(
        highlights,
        """
        CREATE TABLE a (id int); CREATE TABLE b (id int);
        --              ^^ target
        SELECT b.id AS k FROM a, b WHERE a.i$0d > 0 ORDER BY a.id;
        --                                 ^^                ^^ target
        """,
    )


def test_unions_of_fields_do_not_double_the_walk():
    step = "CREATE VIEW v{1} AS SELECT a.x AS a FROM v{0} UNION ALL SELECT a.y FROM v{0};"
    views = " ".join(step.format(n, n + 1) for n in range(30))
    fixture = parse_fixture(f"CREATE TABLE v0 (a json); {views} SELECT $0a FROM v30;")
    assert fixture.show(set(declaration(fixture.index("duckdb"), *fixture.cursor))) == ["query.sql:1:18 a"]


def test_definition_of_a_renamed_column_is_where_it_got_that_name():
    check(
        definition,
        """
        --- 1_start.sql
        CREATE TABLE t (old int); CREATE TABLE u AS SELECT $0old FROM t;
        --              ^^^ target
        --- 2_rename.sql
        ALTER TABLE t RENAME old TO new;
        """,
    )


def test_definition_of_a_procedure_is_its_name():
    check(
        definition,
        """
        CREATE PROCEDURE report AS SELECT a FROM t
        --               ^^^^^^ target
        GO
        INSERT INTO copy (a) EXEC $0report
        """,
        "tsql",
    )


def test_definition_of_a_parameter():
    check(
        definition,
        """
        CREATE PROCEDURE one @day int AS SELECT a FROM t
        GO
        CREATE PROCEDURE two @day int AS SELECT a FROM t WHERE a = @$0day
        --                   ^^^^ target
        """,
        "tsql",
    )


def test_definition_from_a_drop_is_the_table_of_its_time():
    check(
        definition,
        """
        CREATE TEMP TABLE t (a int); DROP TABLE $0t; CREATE TABLE t (b int);
        --                ^ target
        """,
    )


def test_definition_of_a_triggers_function():
    check(
        definition,
        """
        CREATE FUNCTION f() RETURNS trigger AS $$ BEGIN RETURN NEW; END $$ LANGUAGE plpgsql;
        --              ^ target
        CREATE TRIGGER g AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION $0f();
        """,
    )


def test_references_of_a_table_include_its_drops_and_triggers():
    check(
        references,
        """
        DROP TABLE IF EXISTS t; CREATE TABLE $0t (a int);
        --                   ^ target
        CREATE TRIGGER g AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION f();
        --                               ^ target
        """,
    )


def test_references_of_a_built_field_leave_out_the_other_fields():
    check(
        references,
        """
        CREATE VIEW v AS SELECT STRUCT(a AS $0p, b AS q) AS n FROM t;
        SELECT n.p, n.q FROM v;
        --       ^ target
        """,
        "bigquery",
    )
