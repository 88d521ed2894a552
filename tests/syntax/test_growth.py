"""The parser's work grows no faster than its text. It is counted in lines run, so a busy machine changes nothing."""

import sys

import pytest

from headwater.syntax.reader import read_chunk

SHAPES = {
    "sum": lambda n: "SELECT " + "a + " * n + "1",
    "mixed operators": lambda n: "SELECT " + "a * b + c < d AND e OR " * n + "f",
    "brackets": lambda n: "SELECT " + "(" * n + "1" + ")" * n,
    "unclosed brackets": lambda n: "SELECT " + "f(a, " * n,
    "stray brackets": lambda n: "SELECT a" + ")" * n,
    "calls": lambda n: "SELECT " + "f(" * n + "1" + ")" * n,
    "negations": lambda n: "SELECT " + "NOT " * n + "a",
    "casts": lambda n: "SELECT a" + "::int" * n,
    "arms": lambda n: "SELECT CASE " + "WHEN a THEN b " * n + "END",
    "nested cases": lambda n: "SELECT " + "CASE WHEN a THEN " * n + "1" + " END" * n,
    "intervals": lambda n: "SELECT " + "interval + " * n + "1",
    "items": lambda n: "SELECT " + "a AS b, " * n + "1 FROM t",
    "missing commas": lambda n: "SELECT " + "t.a AS b " * n + "FROM t",
    "subqueries": lambda n: "SELECT " + "(SELECT a FROM t), " * n + "1",
    "joins": lambda n: "SELECT 1 FROM t " + "LEFT JOIN u ON a = b " * n,
    "unions": lambda n: "SELECT a UNION ALL " * n + "SELECT a",
    "ctes": lambda n: "WITH " + "c AS (SELECT 1), " * n + "d AS (SELECT 1) SELECT 1",
    "placeholders": lambda n: "SELECT a FROM t WHERE " + "${x} b " * n,
    "fragments": lambda n: "SELECT " + "${?m} a AS b " * n,
    "angles": lambda n: "SELECT " + "ARRAY<" * n,
    "columns": lambda n: "CREATE TABLE t (" + "a int CHECK (a > 0), " * n + "b int)",
    "dynamic statements": lambda n: "BEGIN " + "SET q = 'SELECT a FROM ' || t; EXECUTE IMMEDIATE q; " * n + "END",
    "holes": lambda n: "EXECUTE IMMEDIATE 'SELECT ' || " + "a || ', ' || " * n + "'1'",
    "statements": lambda n: "BEGIN " + "IF a THEN UPDATE t SET a = 1; END IF; " * n + "END",
}


def lines_run(sql, dialect):
    count = 0

    def trace(*_):
        nonlocal count
        count += 1
        return trace

    read_chunk("SELECT f(a) b c", dialect)  # What is loaded once does not count.
    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        read_chunk(sql, dialect)
    finally:
        sys.settrace(earlier)
    return count


@pytest.mark.parametrize("dialect", ["bigquery", "tsql"])
@pytest.mark.parametrize("shape", SHAPES)
def test_four_times_the_text_takes_about_four_times_the_work(shape, dialect):
    assert lines_run(SHAPES[shape](1200), dialect) < 5 * lines_run(SHAPES[shape](300), dialect)
