import pytest

from headwater.dialects import marks
from headwater.dialects.detection import choose, clues
from headwater.dialects.table import DIALECTS

PLAIN = "SELECT a FROM t"
TSQL = "SELECT TOP 5 [a] FROM [dbo].[t]\nGO\n"
MYSQL = "CREATE TABLE `t` (a int AUTO_INCREMENT) ENGINE=InnoDB"
SNOWFLAKE = "SELECT f.value FROM t, LATERAL FLATTEN(input => t.a) f"


def detect(files, hints=None):
    return choose({path: clues(text) for path, text in files.items()}, hints or {})


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [
        ("postgres", PLAIN),
        ("postgres", "-- NOLOCK, varchar2\nSELECT 'ENGINE=InnoDB' /* `a.b.c` */"),
        ("postgres", "CREATE TABLE t (a jsonb, b serial)"),
        ("postgres", "SELECT r.name AS sortkey FROM iam_role r"),
        ("tsql", TSQL),
        ("tsql", "SELECT 1\r\ngo\r\n"),
        ("mysql", MYSQL),
        ("mysql", "# Totals.\nSELECT @n := @n + 1 FROM t"),
        ("mysql", 'INSERT INTO t VALUES (1, "one", 2)'),
        ("snowflake", SNOWFLAKE),
        ("bigquery", "SELECT *, FROM `my-project`.`d`.`t`"),
        ("bigquery", "SELECT * EXCEPT (a) FROM `p.d.t`"),
        ("oracle", "CREATE TABLE t (a VARCHAR2(9))"),
        ("redshift", "CREATE TABLE t (a int) DISTKEY (a)"),
        ("hive", "SET hive.exec.parallel=true; INSERT OVERWRITE TABLE t SELECT 1"),
        ("spark", "CREATE TABLE t (a int) USING parquet"),
        ("databricks", "CREATE OR REFRESH STREAMING TABLE t"),
        ("trino", "SELECT approx_distinct(a) FROM t"),
        ("duckdb", "SELECT * FROM read_parquet('t')"),
        ("sqlite", "CREATE TABLE t (a INTEGER PRIMARY KEY AUTOINCREMENT)"),
        ("clickhouse", "CREATE TABLE t (a UInt8) ENGINE = MergeTree"),
        ("mysql", "SELECT 1;\n" * 5000 + MYSQL),
    ],
    ids=lambda value: value[-40:],
)
def test_lone_file(dialect, sql):
    assert detect({"a.sql": sql}) == {"a.sql": dialect}


@pytest.mark.parametrize(
    "files",
    [
        pytest.param({"a.sql": (TSQL, "tsql"), "b.sql": (PLAIN, "tsql"), "c/d.sql": (PLAIN, "tsql")}, id="plain files"),
        pytest.param(
            {"a/1.sql": (TSQL, "tsql"), "b/1.sql": (MYSQL, "mysql"), "b/2.sql": (PLAIN, "mysql")}, id="folders"
        ),
        pytest.param({"a.sql": (TSQL, "tsql"), "b.sql": (TSQL, "tsql"), "c.sql": (MYSQL, "mysql")}, id="an odd file"),
        pytest.param({"a.sql": (MYSQL, "mysql"), "b/c.sql": ("SELECT nvl(a, 0)", "mysql")}, id="weak evidence"),
        pytest.param({"a.sql": (TSQL, "tsql"), "for_duckdb/b.sql": (PLAIN, "duckdb")}, id="a folder's name"),
        pytest.param({"oracle/a.sql": (SNOWFLAKE, "snowflake")}, id="a folder named after a source"),
        pytest.param({"oracle_sales.sql": (PLAIN, "postgres")}, id="a file named after a source"),
        pytest.param({"a.PKB": (PLAIN, "oracle")}, id="an extension"),
    ],
)
def test_workspace(files):
    found = detect({path: sql for path, (sql, _) in files.items()})
    assert found == {path: dialect for path, (_, dialect) in files.items()}


def test_hint_holds_below_its_folder():
    found = detect({"a/b/c.sql": "SELECT a::int", "d/e.sql": PLAIN}, {"a": "snowflake"})
    assert found == {"a/b/c.sql": "snowflake", "d/e.sql": "postgres"}


def test_marks_name_only_known_dialects():
    phrases = [mark for entries in marks.PHRASE_MARKS.values() for _, mark in entries]
    named = {dialect for _, dialects in [*marks.WORD_MARKS.values(), *phrases] for dialect in dialects}
    assert named <= set(marks.DIALECT_ORDER) <= set(DIALECTS)


def test_file_leaves_a_dialect_that_cannot_read_it():
    files = {f"tables/{number}.sql": TSQL for number in range(5)}
    files |= {"other/flatten.sql": SNOWFLAKE, "tables/f.sql": "CREATE OR REPLACE VIEW dbo.v AS SELECT 1"}
    assert detect(files)["tables/f.sql"] == "snowflake"


def test_folder_name_may_be_in_camel_case():
    assert detect({"SnowFlakeObjects/a.sql": PLAIN, "MySQL/a.sql": PLAIN, "b.sql": TSQL}) == {
        "SnowFlakeObjects/a.sql": "snowflake",
        "MySQL/a.sql": "mysql",
        "b.sql": "tsql",
    }
