"""`«old»` marks each word that must change, and no other may."""

import re

import pytest

from headwater.ide.rename.plan import texts_after
from headwater.ide.rename.refusal import RefusedError
from headwater.service.editing import rename
from tests.support.drafts import CURSOR, drafted, files_in

TABLES = "CREATE TABLE t (a int, b int); CREATE TABLE u (a int, c int);\n"


def renamed(text, name="z", dialect="postgres", **options):
    with drafted(re.sub("[«»]", "", text), dialect) as (workspace, path, offset):
        plan = workspace.run(rename(workspace, path, offset, name, **options))
        return plan, texts_after(workspace.index, plan)


def check(text, name="z", spelt=None, dialect="postgres"):
    plan, texts = renamed(text, name, dialect)
    files = files_in(text.replace(CURSOR, ""))
    assert texts == {path: re.sub("«.*?»", spelt or name, own) for path, own in files.items() if "«" in own}
    assert not plan.warning


COLUMNS = {
    "through stars and bare items, up to an alias": """
        --- t.sql
        CREATE TABLE t («a» int CHECK («a» > 0), b int); CREATE INDEX ON t («a»); COMMENT ON COLUMN t.«a» IS 'a';
        --- v.sql
        CREATE VIEW v AS SELECT * FROM t; CREATE VIEW w AS SELECT v.«$0a» FROM v ORDER BY «a»;
        --- x.sql
        CREATE VIEW x AS SELECT «a» AS a FROM w; CREATE VIEW y AS SELECT a FROM x;
    """,
    "an alias leaves its source": TABLES + "CREATE VIEW v AS SELECT a AS «$0a» FROM t; SELECT «a» FROM v",
    "both sides of USING": """
        CREATE TABLE t («$0a» int); CREATE TABLE u («a» int); CREATE TABLE other (a int);
        SELECT «a», u.«a» FROM t FULL JOIN u USING («a»)
    """,
    "both sides of NATURAL": "CREATE TABLE t («$0a» int); CREATE TABLE u («a» int); SELECT 1 FROM t NATURAL JOIN u",
    "only the first branch names": """
        CREATE TABLE t («a» int); CREATE TABLE u (a int);
        CREATE VIEW v AS SELECT * FROM t UNION SELECT a FROM u ORDER BY «a»; SELECT «$0a» FROM v
    """,
    "a later branch names nothing": """
        CREATE TABLE t (a int); CREATE TABLE u («$0a» int);
        CREATE VIEW v AS SELECT a FROM t UNION SELECT «a» FROM u; SELECT a FROM v
    """,
    "a recursive CTE": "WITH RECURSIVE r(«n») AS (SELECT 1 AS n UNION SELECT «n» + 1 FROM r) SELECT «$0n» FROM r",
    "writes, and not their values": """
        CREATE TABLE t («$0a» int, b int); CREATE TABLE u (a int);
        INSERT INTO t («a») SELECT a FROM u ON CONFLICT («a») DO UPDATE SET «a» = excluded.«a»;
        INSERT INTO t SELECT a, 1 FROM u ON CONFLICT (b) DO UPDATE SET b = excluded.«a»;
        UPDATE t SET «a» = u.a FROM u RETURNING t.«a»
    """,
    "a cast that keeps the name": """
        CREATE TABLE t («$0a» int); CREATE VIEW v AS SELECT «a»::text FROM t; SELECT «a» FROM v
    """,
    "LIKE and foreign keys": """
        CREATE TABLE t («$0a» int); CREATE TABLE u (LIKE t); CREATE TABLE f (a int REFERENCES t («a»));
        SELECT «a» FROM u
    """,
    "a name that ALTER gave": "CREATE TABLE t (a int); ALTER TABLE t RENAME a TO «b»; SELECT «$0b» FROM t",
    "one definition of several": """
        --- one/t.sql
        CREATE TABLE t («$0a» int); SELECT «a» FROM t
        --- two/t.sql
        CREATE TABLE t (a int); SELECT a FROM t
    """,
    "a record in a routine": """
        CREATE TABLE t («$0a» int); CREATE TABLE log (n int);
        DO $$ DECLARE r record; BEGIN FOR r IN SELECT «a» FROM t LOOP INSERT INTO log VALUES (r.«a»); END LOOP; END $$
    """,
    "the newest migration, from within": """
        --- V1__a.sql
        CREATE TABLE t (a int)
        --- V2__b.sql
        ALTER TABLE t ADD «$0b» int
        --- v.sql
        SELECT «b» FROM t
    """,
}
TABLE_NAMES = {
    "an alias": TABLES + "SELECT «x».a, (SELECT x.c FROM u x), «x».* FROM t AS «$0x»",
    "a CTE": TABLES + "WITH «t» AS (SELECT a FROM t) SELECT «t».a, t2.a FROM «$0t», «t» t2",
    "a subquery": "SELECT «$0s».a FROM (SELECT 1 AS a) «s»",
    "a relation": """
        --- t.sql
        DROP TABLE IF EXISTS s.«t»; CREATE TABLE s.«$0t» (t int); ALTER TABLE s.«t» ADD b int;
        CREATE INDEX ON s.«t» (t); COMMENT ON COLUMN s.«t».t IS 't';
        --- v.sql
        SELECT «t».t, s.«t».b FROM s.«t»; SELECT t.t FROM s.«t» AS t; INSERT INTO s.«t» VALUES (1); -- t
        --- end.sql
        DROP TABLE s.«t»
    """,
    "the table of a rule": "CREATE TABLE «$0t» (a int); CREATE RULE r AS ON INSERT TO «t» DO ALSO SELECT NEW.a",
    "one of the tables of a trigger's function": """
        CREATE TABLE «$0t» (a int); CREATE TABLE u (a int);
        CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.a = 1; RETURN NEW; END $$;
        CREATE TRIGGER g BEFORE UPDATE ON «t» FOR EACH ROW EXECUTE FUNCTION f();
        CREATE TRIGGER g BEFORE UPDATE ON u FOR EACH ROW EXECUTE FUNCTION f()
    """,
    "a temporary table": "CREATE TEMP TABLE «t» (a int); SELECT a FROM «$0t»; DROP TABLE «t»",
}


@pytest.mark.parametrize("case", [*COLUMNS, *TABLE_NAMES])
def test_a_name_is_followed(case):
    check((COLUMNS | TABLE_NAMES)[case])


@pytest.mark.parametrize(
    ("dialect", "old", "name", "spelt"),
    [
        ("postgres", "a", "order", '"order"'),
        ("postgres", "a", "Net pay", '"Net pay"'),
        ("postgres", "a", '"Net"', '"Net"'),
        ("postgres", "a", 'x"; DROP', '"x""; DROP"'),
        ("postgres", '"A b"', "Net", "Net"),
        ("postgres", '"a"', "net", '"net"'),
        ("tsql", "[a]", "Net", "[Net]"),
        ("mysql", "a", "net pay", "`net pay`"),
        ("tsql", "a", "key", "[key]"),
        ("mysql", "a", "rank", "`rank`"),
        ("snowflake", "a", "order", '"ORDER"'),
        ("snowflake", "a", '"net"', '"net"'),
    ],
)
def test_quotes_go_where_they_are_needed(dialect, old, name, spelt):
    check(f"CREATE TABLE t («{old}» int); SELECT «$0{old}» FROM t", name, spelt, dialect)


def test_names_in_other_dialects():
    check("CREATE TABLE `p.d.«t»` (a int); SELECT a FROM `p.d.«$0t»`; SELECT a FROM p.d.«t»", dialect="bigquery")
    check(
        "CREATE TABLE t (s STRUCT<«f» int>); CREATE VIEW v AS SELECT s FROM t; SELECT s.«$0f» FROM v",
        dialect="bigquery",
    )
    check(
        "CREATE TABLE «$0t» (a int); CREATE TRIGGER g BEFORE INSERT ON «t» FOR EACH ROW SET NEW.a = 1", dialect="mysql"
    )
    check("SELECT 1 AS a INTO «#t»; SELECT a FROM «$0#t»; DROP TABLE «#t»", "z", "#z", "tsql")


def test_a_name_that_the_database_makes_of_the_old_one_may_change():
    check("CREATE TABLE t («$0a» int); INSERT INTO elsewhere SELECT sum(«a»), «a» FROM t", dialect="mysql")
    with pytest.raises(RefusedError, match="something else"):
        renamed("CREATE TABLE t ($0a int); INSERT INTO elsewhere BY NAME SELECT a FROM t", dialect="duckdb")


REFUSALS = [
    ("CREATE TABLE t ($0a int, z int)", "declared more than once"),
    (TABLES + "CREATE VIEW v AS SELECT $0a, b AS z FROM t", "collide with another column"),
    (TABLES + "SELECT count(*) FROM t $0x, u z", "collide with another table or alias"),
    ("CREATE TABLE $0t (a int); CREATE VIEW public.z AS SELECT 1", 'collide with "public.z"'),
    ("CREATE TABLE t ($0a int); CREATE TABLE u (z int); SELECT 1 FROM t, u WHERE a > 0", "break main.sql:1.*ambiguous"),
    (
        "CREATE TABLE t ($0a int); CREATE TABLE u (z int); SELECT (SELECT max(z) FROM t) FROM u",
        '"z" at main.sql:1 would mean something else',
    ),
    ("CREATE TABLE t ($0a int); CREATE TABLE u (z int); SELECT 1 FROM t NATURAL JOIN u", '"NATURAL" .* something else'),
    ("CREATE TABLE t ($0a int, b int); SELECT b AS z FROM t GROUP BY z", "neither grouped"),
    ("CREATE TABLE z (a int); WITH $0c AS (SELECT 1 AS a) SELECT a FROM z", "something else"),
    ("CREATE TABLE $0t (a int); SELECT a FROM z", "something else"),
    (
        "CREATE TABLE t ($0a int); DO $$ DECLARE c text := 'a'; BEGIN "
        "EXECUTE format('UPDATE t SET %I = 0', c); EXECUTE format('UPDATE nowhere SET %I = 0', c); END $$",
        "something else",
    ),
    ("SELECT $0a FROM nowhere", 'No file defines "nowhere"'),
    ("CREATE VIEW v AS SELECT * FROM nowhere; SELECT $0a FROM v", 'No file defines "v.a"'),
    (TABLES + "SELECT $0count FROM (SELECT count(*) FROM t) s", "Give the column an alias"),
    (
        "--- a/t.sql\nCREATE TABLE t ($0a int)\n--- b/t.sql\nCREATE TABLE t (a int)\n--- v.sql\nSELECT a FROM t",
        "v.sql:1 .* only a guess",
    ),
    (
        "--- a/t.sql\nCREATE TABLE $0t (a int)\n--- b/t.sql\nCREATE TABLE t (a int)\n--- v.sql\nSELECT a FROM t",
        "v.sql:1 .* only a guess",
    ),
    ("CREATE TABLE t ($0a int); CREATE TABLE u (b int); SELECT (SELECT a FROM nowhere) FROM t", "only a guess"),
    ("CREATE TABLE t ($0ab int);\nSELECT {{ 'a' ~ 'b' | upper | lower }} FROM t", "main.sql:2 comes from a macro"),
    ("--- V1__a.sql\nCREATE TABLE t ($0a int)\n--- V2__b.sql\nDROP TABLE t", "past migration V1__a.sql"),
    ("--- V1__a.sql\nSELECT 1 FROM pg_class $0c\n--- V2__b.sql\nSELECT 1", "past migration V1__a.sql"),
    ("--- V1__a.sql\nCREATE TABLE t ($0a int)\n--- V2__b.sql\nALTER TABLE t ADD z int", "collide"),
    ("SELECT$0 1", "There is no column"),
]


@pytest.mark.parametrize(("text", "reason"), REFUSALS)
def test_an_unsafe_rename_is_refused(text, reason):
    with pytest.raises(RefusedError, match=reason):
        renamed(text)


@pytest.mark.parametrize(
    "text",
    [
        "CREATE TABLE t ($0a int, b int); SELECT * FROM t UNPIVOT (v FOR k IN (a, b)) p",
        "CREATE TABLE t (k text, v int); SELECT $0x FROM t PIVOT (sum(v) FOR k IN (x)) p",
    ],
)
def test_a_name_that_is_also_data_is_refused(text):
    with pytest.raises(RefusedError, match="value"):
        renamed(text, dialect="tsql")


@pytest.mark.parametrize("name", ["", "  ", '""', "a\nb", "x" * 300])
def test_what_is_no_name_is_refused(name):
    with pytest.raises(RefusedError, match="A name must be"):
        renamed("SELECT 1 AS $0a", name)


def test_a_bare_query_takes_its_file_along():
    text = "--- age.sql\nSELECT 1 AS a\n--- v.sql\nSELECT age.a FROM $0age"
    assert renamed(text)[1] == {"age.sql": None, "z.sql": "SELECT 1 AS a\n", "v.sql": "SELECT z.a FROM z"}
    with pytest.raises(RefusedError, match="cannot rename files"):
        renamed(text, can_move_files=False)
    with pytest.raises(RefusedError, match="cannot name a file"):
        renamed(text, "../z")


def test_text_that_is_not_analysed_is_warned_of():
    plan, _ = renamed("CREATE TABLE $0t (a int);\n-- t\nGRANT SELECT ON t TO me;\nSELECT FROM FROM t WHERE;")
    assert plan.warning.endswith("left there: main.sql:3, main.sql:4.")


@pytest.mark.parametrize(
    ("sql", "is_warned_of"),
    [
        ("SELECT pg_get_serial_sequence('t', 'a')", True),
        ("SELECT * FROM crosstab('SELECT a, b, b FROM t') AS c (k int, v int)", False),
        ("CREATE FUNCTION f(r t) RETURNS int LANGUAGE sql AS $$ SELECT r.a $$", True),
        ("CREATE FUNCTION f() RETURNS int LANGUAGE plpython3u AS $$ plpy.execute('SELECT a FROM t') $$", True),
        ("SELECT a FROM json_populate_record(null::t, '{}')", True),
        ("CREATE TABLE h (r t, a int); SELECT h.a FROM h", False),
        ("SELECT 'a' AS a FROM t WHERE b::text = 'a'", False),
        ("GRANT SELECT (a) ON other TO me", False),
    ],
)
def test_a_name_that_a_statement_may_hide(sql, is_warned_of):
    plan, _ = renamed(f"CREATE TABLE t ($0a int, b int);\n{sql}")
    assert plan.warning.endswith("left there: main.sql:2.") is is_warned_of


def test_names_in_dynamic_sql_are_renamed_where_they_are_written():
    check(
        "CREATE TABLE t («$0a» int, b int);\n"
        "DO $$ DECLARE list text := 'b, «a»'; BEGIN\n"
        "  EXECUTE format('SELECT %s FROM t WHERE b::text = ''x'' AND %I > 0', list, '«a»');\n"
        "END $$",
        "z",
    )


def test_a_name_that_several_strings_make_up_is_refused():
    with pytest.raises(RefusedError, match="put together from several strings"):
        renamed("CREATE TABLE t ($0total int);\nDO $$ BEGIN EXECUTE 'SELECT to' || 'tal FROM t'; END $$")


def test_a_name_in_another_letter_case_is_left_where_case_counts():
    tables = "CREATE TABLE t («$0ID» Int8, id Int8) ENGINE = Memory;"
    check(tables + "CREATE VIEW v AS SELECT «ID», id FROM t; SELECT «ID», id FROM v", "Key", dialect="clickhouse")
    check(tables + "CREATE VIEW v AS SELECT «ID» AS Id FROM t; SELECT Id FROM v", "Key", dialect="clickhouse")
