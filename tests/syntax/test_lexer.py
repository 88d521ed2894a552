"""The words of tokens, and what the lexer leaves out."""

import pytest

from headwater.dialects.table import get_dialect
from headwater.model.problems import Code
from headwater.model.statements import statements_in
from headwater.syntax import lexer
from headwater.syntax.reader import read_chunk


@pytest.mark.parametrize(
    ("dialect", "sql", "expected"),
    [
        ("postgres", "a.b::t -- c\n/* /* d */ */ <> 1.5e3", "A . B :: T < > #0"),
        ("postgres", "E'\\'' $x$ ' $x$ U&\"a\" 1..2", "' ' quoted #0 .. #0"),
        (
            "postgres",
            "${a} t_${a} ${?m} :a :'a' $1 %s",
            "placeholder templated fragment variable placeholder variable placeholder",
        ),
        ("postgres", "a &b FROM &c", "A & B FROM placeholder"),
        ("postgres", "WHERE${a}ORDER BY", "WHERE placeholder ORDER BY"),
        ("postgres", "1AND 1st 1_000", "#0 AND #0 ST #0"),
        ("bigquery", "1AND 1st", "#0 AND 1ST"),
        ("postgres", "a&&b a &&b", "A & & B A & & B"),
        ("mysql", "a--1 a --b\n--c\na -- d\n; --e", "A - - #0 A - - B A ;"),
        ("oracle", 't@&link t@${link} t@"my link"', 'templated templated T@"MY LINK"'),
        ("mysql", '1_000 # a\n@`b c` "d"', "1_000 variable '"),
        ("tsql", "#t [a b] N'c' @d $action 0x", "_#T quoted ' variable _$ACTION #0"),
        ("oracle", "t@link q'[']' a(+) &s..t", "T@LINK ' A (+) placeholder . T"),
        ("snowflake", "@stage/a.csv; a:b // c", "variable ; A : B"),
        ("postgres", "a 'b", "A 'unclosed"),
    ],
)
def test_words(dialect, sql, expected):
    assert " ".join(word for word, _, _ in lexer.scan(sql, 0, len(sql), get_dialect(dialect))) == expected


def test_a_run_of_inserts_in_a_routine_is_read_whole():
    inserts = "INSERT INTO t (a) VALUES (1);\n" * 80 + "INSERT INTO t (a) VALUES (v);\n" * 3
    statements = list(statements_in(read_chunk(f"BEGIN\n{inserts}END;", "oracle").blocks))
    assert [len(each.body().query.rows) for each in statements] == [1] * 83


def test_too_many_tokens_are_refused(monkeypatch):
    monkeypatch.setattr(lexer, "MAX_TOKENS", 3000)
    (statement,) = read_chunk("CREATE VIEW v AS SELECT " + "a, " * 2000 + "b", "postgres").blocks
    assert (statement.effect.name.text, [each.code for each in statement.problems]) == ("v", [Code.UNANALYSED])
