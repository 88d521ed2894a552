import msgspec
import pytest

from headwater.lineage.excerpts import Excerpts, shown
from headwater.model.statements import statements_in
from headwater.model.urls import without_credentials
from headwater.sources.logs.literals import LiteralMasker, without_bare_values
from headwater.syntax.reader import read_chunk
from headwater.syntax.splitting.splitter import split
from tests.support.indexes import index_of
from tests.test_cases import CASES


@pytest.mark.parametrize(
    ("dialect", "sql", "expected"),
    [
        (
            "postgres",
            "SELECT a * 0.25, 'x' || ', ', 12345 FROM t -- why",
            "SELECT a * 0.25, '…' || ', ', … FROM t -- …",
        ),
        ("postgres", "SELECT date_trunc('day', a)::mood FROM t", "SELECT date_trunc('day', a)::mood FROM t"),
        ("postgres", "INSERT INTO t (a) VALUES (1), ('t')", "INSERT INTO t (a) VALUES (…), ('…')"),
        ("postgres", "DO $$ BEGIN PERFORM a, 'b' FROM t; END $$", "DO $$ BEGIN PERFORM a, '…' FROM t; END $$"),
        ("postgres", "SELECT a b c FROM t WHERE 'x", "SELECT a b c FROM t WHERE '…"),
        ("postgres", r"SELECT a, 'it\'s Bob\'s' FROM t", r"SELECT a, '…'s …\'…' FROM t"),
        ("postgres", "SELECT '{{ var('k', 'select') }}'", "SELECT '…'"),
        ("tsql", "EXEC('SELECT a, ''select'' FROM t')", "EXEC('SELECT a, ''…'' FROM t')"),
        ("tsql", "EXEC p @pw = word", "EXEC p @pw = …"),
        ("snowflake", 'SELECT "A b", v:one.two FROM t', 'SELECT "A b", v:one.two FROM t'),
        ("postgres", 'SELECT "a; b=c" FROM t', 'SELECT "a; b=c" FROM t'),
        ("duckdb", "FROM 'https://u:p@h/a.csv?k=v'", "FROM 'https://…h/a.csv…'"),
    ],
)
def test_what_is_hidden(dialect, sql, expected):
    index = index_of({"a.sql": sql}, dialect=dialect)
    (path,) = index.paths
    assert shown(Excerpts(index).text(index.file(path), 0, len(sql))) == expected


def test_what_follows_bodies_that_nest_without_end_is_hidden():
    tags = [f"$a{n}$" for n in range(600)]
    sql = f"DO {' AS '.join(tags)} x {' '.join(reversed(tags))} 'secret'"
    index = index_of({"a.sql": sql})
    (path,) = index.paths
    assert shown(Excerpts(index).text(index.file(path), 0, len(sql))).endswith("$a0$ '…'")


@pytest.mark.parametrize(
    ("dialect", "item", "name"),
    [
        ("mysql", "concat(a,  '-', 'a long key') /* why */ + 1234567", "concat(a,  '-', '…') + …"),
        ("snowflake", "date_trunc('month', a)", "DATE_TRUNC('MONTH', A)"),
        ("mysql", "'a password'", "…"),
        ("mysql", "'revenue', revenue", "revenue"),
    ],
)
def test_a_column_is_not_named_after_a_long_value(dialect, item, name):
    (statement,) = read_chunk(f"SELECT {item} FROM t", dialect).blocks
    assert statement.body().items[0].implied_name == name


@pytest.mark.parametrize(
    ("location", "name"),
    [
        ("https://token@h:8080/a@b.csv?mail=a@b&sig=s", "https://h:8080/a@b.csv"),
        ("https://h:8080/a?mail=a@b&sig=s", "https://h:8080/a"),
        ("https://u:p@ss@h/a#token", "https://h/a"),
        ("s3a://key:se/cr+et@bucket/a", "s3a://bucket/a"),
        ("abfss://container:key@account/a", "abfss://account/a"),
        ("jdbc:sqlserver://h:1433;user=u;password=p", "jdbc:sqlserver://h:1433"),
        ("jdbc:oracle:thin:scott/tiger@h:1521/db", "jdbc:oracle:thin:@h:1521/db"),
        ("md:shop?motherduck_token=t", "md:shop"),
        ("PG:host=h dbname=d password='a b' port=1", "PG:host=h dbname=d "),
        ("Pwd=p;Server=h", ""),
        *[
            (same, same)
            for same in (
                "abfss://container@account/a",
                "s3://b/day=1/part-?.csv",
                "hf://datasets/a/b@~parquet/c",
                "day=1/a b.csv",
                r"C:\data\day=1\a@b.csv",
                "@db.stage/a.csv",
            )
        ],
    ],
)
def test_a_location_loses_its_credentials(location, name):
    assert without_credentials(location) == name


def test_a_logged_url_keeps_the_name_that_it_has_in_a_file():
    sql = "SELECT a FROM parquet.`s3a://key:secret@b/i?k=v`"
    assert without_bare_values(sql, "spark", read_chunk(sql, "spark")) == "SELECT a FROM parquet.`s3a://b/i`"


def meaning(chunk):
    def without_places(node):
        if isinstance(node, list | tuple):
            is_literal = node[:1] in (["Literal"], ("Literal",))  # In a log, none has a value or a type.
            return [] if is_literal else [without_places(each) for each in node if type(each) is not int]
        return node

    parts = [(each.effect, each.body(), each.tables, len(each.problems)) for each in statements_in(chunk.blocks)]
    return without_places(msgspec.to_builtins(parts))


def test_the_statements_of_a_log_mean_the_same_without_their_bare_values():
    changed = 0
    for (case,) in (each.values for each in CASES):
        dialect = case.get("dialect", "postgres")
        for text in (text for name, text in case["files"].items() if name.endswith(".sql") and "{{" not in text):
            for sql in filter(
                None, (LiteralMasker(dialect).mask(text[start:end]) for start, end in split(text, dialect))
            ):
                chunk = read_chunk(sql, dialect)
                redacted = without_bare_values(sql, dialect, chunk)
                if redacted != sql and not any(each.problems for each in statements_in(chunk.blocks)):
                    changed += 1
                    assert meaning(read_chunk(redacted, dialect)) == meaning(chunk), (sql, redacted)
    assert changed
