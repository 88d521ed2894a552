import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headwater.sources.logs.literals import LiteralMasker

CASES = [
    ("postgres", "SELECT a1, 'it''s' FROM t2 WHERE b = -1.5e3;", "SELECT a1, '?' FROM t2 WHERE b = 0"),
    ("postgres", "SELECT /* a /* b */ c */ x -- d's\n FROM t", "SELECT x FROM t"),
    ("postgres", r"SELECT E'a\'b', 'c\', x'ff', $q$ 'd $q$, 0x1F", "SELECT '?', '?', '?', '?', 0"),
    ("postgres", """SELECT "it's  1", "--" FROM t""", """SELECT "it's  1", "--" FROM t"""),
    ("postgres", "SELECT a FROM t WHERE d > now() - interval $1", "SELECT a FROM t WHERE d > now() - interval '?'"),
    ("postgres", "SELECT a FROM t WHERE b IN (1, -2, 3)", "SELECT a FROM t WHERE b IN (0)"),
    ("postgres", "INSERT INTO t VALUES (1, 'a'), (2, NULL)", "INSERT INTO t VALUES (0, '?')"),
    ("postgres", "GROUP BY 1, f(a, 7), ROLLUP (2) LIMIT 5, 6", "GROUP BY 1, f(a, 0), ROLLUP (2) LIMIT 0, 0"),
    ("postgres", "SELECT DISTINCT ON (2) 3, a::numeric(9, 2)", "SELECT DISTINCT ON (2) 0, a::numeric(9, 2)"),
    ("postgres", "SET search_path = 'a', 'b'; SET x = 'c'", "SET search_path = 'a', 'b'; SET x = '?'"),
    ("postgres", "DO $a$ BEGIN PERFORM 'x'; END $a$", "DO $$ BEGIN PERFORM '?'; END $$"),
    ("postgres", 'DO $$ print("x") $$ LANGUAGE plpython3u', "DO '?' LANGUAGE plpython3u"),
    ("snowflake", r"SELECT $1, 'a\'b' // c", "SELECT $1, '?'"),
    ("snowflake", "SELECT a FROM IDENTIFIER('s.t')", "SELECT a FROM IDENTIFIER('s.t')"),
    ("bigquery", 'SELECT "a", r"""b " c""" FROM my-app-42.d.t # e', "SELECT '?', '?' FROM my-app-42.d.t"),
    ("databricks", r"SELECT r'\', 'x', 30day FROM `1`", "SELECT '?', '?', 30day FROM `1`"),
    ("tsql", "SELECT N'a', CHAR(65) AS 'b', [it's] FROM #t1", "SELECT '?', CHAR(0) AS 'b', [it's] FROM #t1"),
    ("tsql", "SELECT $12.50, -$3, a$1, $action", "SELECT $0, -$0, a$1, $action"),
    ("snowflake", "COPY INTO t FROM @db.s.in/a/2024-01.csv ON_ERROR", "COPY INTO t FROM @db.s.in/? ON_ERROR"),
    ("oracle", "SELECT q'[it's]' FROM t", "SELECT '?' FROM t"),
    ("postgres", "SELECT 'a', 'b", None),
    ("postgres", "SELECT a /* 1 b", None),
    ("postgres", "SELECT $$ b", None),
    ("postgres", "", ""),
]


@pytest.mark.parametrize(("dialect", "sql", "masked"), CASES)
def test_masking(dialect, sql, masked):
    assert LiteralMasker(dialect).mask(sql) == masked


def test_remembered_code_does_not_hide_a_difference():
    statements = ["SELECT a, b ORDER BY 1", "SELECT a, b ORDER BY 2", "SELECT 1 a", "SELECT /**/ a", "SELECT 'x"]
    shared = LiteralMasker("postgres")
    assert [shared.mask(sql) for sql in statements] == [LiteralMasker("postgres").mask(sql) for sql in statements]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("a1 '\"\\$-/*#\n`", max_size=12), st.sampled_from(["postgres", "snowflake", "bigquery", "mysql"]))
def test_no_text_of_a_string_is_left(value, dialect):
    escaped = value.replace("'", "''") if dialect == "postgres" else value.replace("\\", "\\\\").replace("'", "\\'")
    assert LiteralMasker(dialect).mask(f"SELECT 'z{escaped}', b FROM t") == "SELECT '?', b FROM t"


FRAGMENTS = [*r"""' 'a' '[a]' ''' q x 0 1 22 . , - -- /* */ $ $1$ $2$ \ " ` [ ] ( )""".split(), " ", "\n", " ORDER BY "]
STRINGS = ["''", "'b'", "'\n'", "'*/'", r"'\'", "'[b]'"]


@pytest.mark.parametrize("dialect", ["postgres", "snowflake", "bigquery", "mysql", "oracle", "tsql"])
def test_a_statement_is_never_taken_for_one_that_only_looks_like_it(dialect):
    chance, quick, thorough = random.Random(1), LiteralMasker(dialect), LiteralMasker(dialect)

    def other(found):
        return chance.choice(["0", "1", "22"] if found[0].isdigit() else STRINGS)

    for _ in range(400):
        sql = "".join(chance.choices(FRAGMENTS, k=chance.randint(1, 7)))
        for text in [sql, sql, *(re.sub(r"'[^']*'|[0-9]+", other, sql) for _ in range(4))]:
            assert quick.mask(text) == thorough._lexed(text), (sql, text)
