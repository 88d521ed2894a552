"""The one table of operators. Any run of signs that is not in it is an operator too, of the precedence `OTHER`."""

from collections.abc import Mapping
from enum import IntEnum, auto

from headwater.dialects.reserved import word_set


class Precedence(IntEnum):
    """How tightly an operator binds."""

    NONE = 0
    OR = auto()
    AND = auto()
    NOT = auto()
    COMPARISON = auto()
    OTHER = auto()
    """Databases disagree on these. This is PostgreSQL's order."""
    SUM = auto()
    PRODUCT = auto()
    POWER = auto()
    TIME_ZONE = auto()
    SIGN = auto()
    ATOM = auto()
    """Of what has no operator outside brackets."""


def _phrases(text: str, *prefixes: str) -> list[str]:
    return [prefix + phrase.strip() for prefix in prefixes or ("",) for phrase in text.split(",")]


_MATCHES = """
    IN, LIKE, ILIKE, RLIKE, REGEXP, IREGEXP, GLOB, MATCH, SIMILAR TO, MEMBER, MEMBER OF, SUBMULTISET OF, LIKEC, LIKE2,
    LIKE4, BETWEEN, BETWEEN SYMMETRIC, BETWEEN ASYMMETRIC
"""
_COMPARISONS = """
    =, ==, <, >, <=, >=, <>, !=, ^=, <=>, !<, !>, IS, IS NOT, IS DISTINCT FROM, IS NOT DISTINCT FROM, ESCAPE, OVERLAPS,
    SOUNDS LIKE, AGAINST, GLOBAL IN, GLOBAL NOT IN
"""
_TESTS = """
    NULL, TRUE, FALSE, UNKNOWN, NAN, INFINITE, EMPTY, A SET, PRESENT, DOCUMENT, NORMALIZED, NFC NORMALIZED,
    NFD NORMALIZED, NFKC NORMALIZED, NFKD NORMALIZED, JSON, JSON VALUE, JSON SCALAR, JSON ARRAY, JSON OBJECT,
    JSON STRICT, JSON LAX, JSON ( STRICT ), JSON ( LAX ), OF, OF TYPE
"""
_MULTISETS = [
    f"MULTISET {operator}{quantifier}"
    for operator in ("UNION", "EXCEPT", "INTERSECT")
    for quantifier in ("", " ALL", " DISTINCT")
]

INFIX = {
    **dict.fromkeys(("OR", "XOR", ":"), Precedence.OR),
    "AND": Precedence.AND,
    **dict.fromkeys((*_phrases(_MATCHES, "", "NOT "), *_phrases(_COMPARISONS)), Precedence.COMPARISON),
    **dict.fromkeys(("OPERATOR", "UESCAPE", *_MULTISETS), Precedence.OTHER),
    **dict.fromkeys(("+", "-"), Precedence.SUM),
    **dict.fromkeys(("*", "/", "//", "%", "DIV", "MOD"), Precedence.PRODUCT),
    "AT TIME ZONE": Precedence.TIME_ZONE,
}
POSTFIX = {
    **dict.fromkeys((*_phrases(_TESTS, "IS ", "IS NOT "), "ISNULL", "NOTNULL", "NOT NULL"), Precedence.COMPARISON),
    "AT LOCAL": Precedence.TIME_ZONE,
}
PREFIX_WORDS = word_set("ALL APPROXIMATE BINARY CONNECT_BY_ROOT FINAL PRIOR RUNNING UNIQUE VARIADIC")
"""They are operators where an operand follows, and otherwise names."""
ASSOCIATIVE = word_set("OR AND + || *")
COMPOUND = word_set("+ - * / % & | ^")
"""What may stand before the `=` of an assignment."""

POSTGRES_ORDER = {"^": Precedence.POWER, "<=>": Precedence.OTHER}
DUCKDB_ORDER = {**POSTGRES_ORDER, "**": Precedence.POWER}
BIGQUERY_ORDER = {"||": Precedence.PRODUCT}
HIVE_ORDER = {"^": Precedence.POWER}
SPARK_ORDER = {"||": Precedence.SUM}
ORACLE_ORDER = {"||": Precedence.SUM, "**": Precedence.POWER}
TSQL_ORDER = dict.fromkeys(("&", "|", "^", "||"), Precedence.SUM)
MYSQL_ORDER = {"&&": Precedence.AND, "^": Precedence.POWER, **dict.fromkeys(("->", "->>"), Precedence.TIME_ZONE)}
SQLITE_ORDER = dict.fromkeys(("||", "->", "->>"), Precedence.POWER)

_AFTER_OPERAND = INFIX | POSTFIX
_OTHER = Precedence.OTHER


def precedence_of(operator: str, own: Mapping[str, Precedence] | None = None) -> Precedence:
    """Of one that follows an operand. `own` has a dialect's exceptions."""
    return own[operator] if own and operator in own else _AFTER_OPERAND.get(operator, _OTHER)


def prefix_precedence(operator: str) -> Precedence:
    return Precedence.NOT if operator == "NOT" else Precedence.SIGN
