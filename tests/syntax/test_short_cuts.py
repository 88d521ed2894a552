"""Each quick way gives what the general one does."""

import random

import pytest
import sqlglot

from headwater.dialects import vocabulary
from headwater.dialects.table import DIALECTS, get_dialect
from headwater.syntax import lexer, rows
from headwater.syntax.keyword_search import may_hold
from headwater.syntax.splitting import resplitting
from headwater.syntax.splitting.splitter import Scanner, split

BITS = [
    *"a N e r q 1 2.5 1e3 1_0 é ß @v @@v :v $1 #t ${x} {{y}} {%t%} <db> %s &a 'x' 'it''s' \"q\" `b` [c] $$".split(),
    *". .. , ( ) (+) ; * + - -> => = < > ! | || : :: / /* */ -- // # ' \" \\ ? INSERT".split(),
    *["\n", " ", " ", " "],
]
STATEMENTS = [
    "CREATE TABLE t (\n  a int -- one; two\n);\n",
    "INSERT INTO t VALUES (1, 'a;b');\n",
    "CREATE FUNCTION f() RETURNS int AS $$ BEGIN RETURN 1; END $$;\n",
    "/* note; */ SELECT a FROM t; ",
    "BEGIN\n  UPDATE t SET a = 1;\nEND;\n",
    "COPY t FROM STDIN;\n1\t;\n\\.\n",
    "GO\n",
    "/\n",
]
EDITS = [*STATEMENTS, *BITS, "", "BEGIN ", "END;", "\nDELIMITER //\n", "\n-- +goose Down\n", "EXECUTE IMMEDIATE a;"]
SOME_DIALECTS = ["postgres", "tsql", "mysql", "oracle", "bigquery", "snowflake", "duckdb"]


@pytest.mark.parametrize("name", SOME_DIALECTS)
def test_runs_of_plain_tokens_are_those_of_a_scan(name):
    rng, dialect = random.Random(name), get_dialect(name)
    for _ in range(500):
        text = "".join(rng.choices(BITS, k=12))
        assert lexer.lex(text, 0, len(text), dialect) == list(lexer.scan(text, 0, len(text), dialect)), text


@pytest.mark.parametrize("dialect", SOME_DIALECTS)
def test_splitting_after_an_edit_equals_splitting_afresh(dialect):
    rng, resplitter = random.Random(dialect), resplitting.Resplitter()
    for _ in range(60):
        text = "".join(rng.choices(STATEMENTS, k=40))
        for _ in range(3):
            assert resplitter.split(text, dialect) == split(text, dialect), text
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(EDITS) + text[at + rng.choice((0, 1, 30)) :]


def test_only_the_statements_around_an_edit_are_split_again(monkeypatch):
    text = "".join(f"CREATE TABLE t{n} (a int);\n" for n in range(500))
    resplitter, scanned = resplitting.Resplitter(), []
    resplitter.split(text, "postgres")
    monkeypatch.setattr(resplitting, "Scanner", lambda sql, dialect: scanned.append(sql) or Scanner(sql, dialect))
    assert len(resplitter.split(text.replace("t250 (a int);", "t250 (b int); SELECT 1;"), "postgres")) == 501
    assert sum(each.count("\n") for each in scanned) < 10


def test_a_row_that_differs_is_kept_among_many_like_ones():
    listed = [f"({n}, 'a)', f(NULL), @b)" for n in range(200)]
    listed[150] = "(1, 'a)', f(c), @b)"
    text = ", ".join(listed)
    for start, end in reversed(rows.repeated_rows(text, 0, len(text), get_dialect("tsql"))):
        text = text[:start] + text[end:]
    assert text == ", ".join([listed[0], listed[150], listed[-1]])


@pytest.mark.parametrize(("text", "expected"), [("é begin", True), ("beg\u0131n", True), ("é began", False)])
def test_a_word_is_ruled_out_only_where_a_pattern_would_miss_it(text, expected):
    assert may_hold(text, "BEGIN") is expected


def test_the_names_of_functions_are_those_of_the_sqlglot_that_gave_them():
    if f"sqlglot {sqlglot.__version__}.\n" not in vocabulary.FUNCTION_NAMES.read_text("utf-8"):
        pytest.skip("another version of sqlglot is installed")
    for dialect in ("", *DIALECTS):
        assert vocabulary.function_names(dialect) == vocabulary.function_names_in_sqlglot(dialect)
