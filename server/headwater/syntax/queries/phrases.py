"""The standard tokens that sqlglot's parser gets for the many operators and phrases of the dialects.

Lineage is the same whichever operator joins two values, so one stands for all that sqlglot may not know.
"""

from collections import defaultdict
from typing import NamedTuple

from sqlglot.tokenizer_core import Token, TokenType
from sqlglot.tokens import Tokenizer

from headwater.dialects.reserved import word_set
from headwater.syntax.queries.cursor import Cursor
from headwater.syntax.queries.words import STRING

OPEN = Token(TokenType.L_PAREN, "(")
CLOSE = Token(TokenType.R_PAREN, ")")
OPEN_SQUARE = Token(TokenType.L_BRACKET, "[")
CLOSE_SQUARE = Token(TokenType.R_BRACKET, "]")
COMMA = Token(TokenType.COMMA, ",")
DOT = Token(TokenType.DOT, ".")
CASE = Token(TokenType.CASE, "CASE")
END = Token(TokenType.END, "END")
OPERATOR = Token(TokenType.DASH, "-")
VALUE = Token(TokenType.NUMBER, "0")
CAST = (Token(TokenType.DCOLON, "::"), Token(TokenType.TEXT, "TEXT"))


def keyword(text: str) -> Token:
    return Token(Tokenizer.KEYWORDS.get(text, TokenType.VAR), text)


class Phrase(NamedTuple):
    words: tuple[str, ...]
    tokens: tuple[Token, ...]
    wants_operand: bool
    """Whether an operand must follow it."""


class Phrases:
    def __init__(self, *groups: list[Phrase]) -> None:
        self.by_first_word: dict[str, list[Phrase]] = defaultdict(list)
        for phrase in sorted((phrase for group in groups for phrase in group), key=lambda phrase: -len(phrase.words)):
            self.by_first_word[phrase.words[0]].append(phrase)

    def take(self, cursor: Cursor) -> Phrase | None:
        """Takes the longest phrase that starts here."""
        for phrase in self.by_first_word.get(cursor.word, ()):
            if cursor.take(*phrase.words):
                return phrase
        return None


def _read_as(texts: str, tokens: tuple[Token, ...], wants_operand: bool) -> list[Phrase]:
    return [Phrase(tuple(text.split()), tokens, wants_operand) for text in texts.split(",")]


def _kept(texts: str, wants_operand: bool) -> list[Phrase]:
    return [Phrase(tuple(text.split()), (keyword(text.strip()),), wants_operand) for text in texts.split(",")]


_WINDOW_KEYS = [
    *_read_as("PARTITION BY, DISTRIBUTE BY, CLUSTER BY", (keyword("PARTITION BY"),), True),
    *_read_as("ORDER BY, SORT BY, HAVING MAX, HAVING MIN", (keyword("ORDER BY"),), True),
]
_TESTS = (
    "NULL, TRUE, FALSE, UNKNOWN, NAN, INFINITE, EMPTY, A SET, PRESENT, DOCUMENT, NORMALIZED, NFC NORMALIZED, "
    "NFD NORMALIZED, NFKC NORMALIZED, NFKD NORMALIZED, JSON, JSON VALUE, JSON SCALAR, JSON ARRAY, JSON OBJECT, "
    "JSON STRICT, JSON LAX, JSON ( STRICT ), JSON ( LAX )"
)
_COMPARISONS = (
    "IN, LIKE, ILIKE, RLIKE, REGEXP, IREGEXP, GLOB, MATCH, SIMILAR TO, MEMBER, MEMBER OF, SUBMULTISET OF, LIKEC, "
    "LIKE2, LIKE4"
)
_MULTISET_OPERATORS = ",".join(
    f"MULTISET {operator} {quantifier}"
    for operator in ("UNION", "EXCEPT", "INTERSECT")
    for quantifier in ("", "ALL", "DISTINCT")
)

AFTER_OPERAND = Phrases(
    _kept("AND, OR, BETWEEN, WHEN, THEN, ELSE, ROWS, RANGE, GROUPS", True),
    _kept("ASC, DESC, FILTER, OVER, FIRST", False),
    _read_as("KEEP", (Token(TokenType.OVER, "KEEP"),), False),
    _WINDOW_KEYS,
    [Phrase((frame, "BETWEEN"), (keyword(frame), keyword("BETWEEN")), True) for frame in ("ROWS", "RANGE", "GROUPS")],
    _read_as("NOT BETWEEN, BETWEEN SYMMETRIC, BETWEEN ASYMMETRIC, NOT BETWEEN SYMMETRIC", (keyword("BETWEEN"),), True),
    _read_as(_COMPARISONS, (OPERATOR,), True),
    _read_as("NOT " + _COMPARISONS.replace(",", ", NOT"), (OPERATOR,), True),
    _read_as(
        "IS, IS NOT, IS DISTINCT FROM, IS NOT DISTINCT FROM, DIV, MOD, XOR, ESCAPE, UESCAPE, OVERLAPS, SOUNDS LIKE, "
        "AGAINST, AT TIME ZONE, GLOBAL IN, GLOBAL NOT IN, " + _MULTISET_OPERATORS,
        (OPERATOR,),
        True,
    ),
    _read_as("IS " + _TESTS.replace(",", ", IS"), (OPERATOR, VALUE), False),
    _read_as("IS NOT " + _TESTS.replace(",", ", IS NOT"), (OPERATOR, VALUE), False),
    _read_as("ISNULL, NOTNULL, NOT NULL, AT LOCAL", (OPERATOR, VALUE), False),
    _read_as(
        "(+), IGNORE NULLS, RESPECT NULLS, IN BOOLEAN MODE, IN NATURAL LANGUAGE MODE, "
        "WITH UNIQUE, WITH UNIQUE KEYS, WITHOUT UNIQUE, WITHOUT UNIQUE KEYS, WITH QUERY EXPANSION, FORMAT JSON, "
        f"{STRING}",
        (),
        False,
    ),
)
BEFORE_OPERAND = Phrases(
    _kept("DISTINCT, WHEN, WHERE", True),
    _WINDOW_KEYS[:-2],
    _read_as("NOT, COLLATION FOR", (OPERATOR,), True),
)
FOLLOWERS = frozenset({*AFTER_OPERAND.by_first_word, "END", "COLLATE"}) - {"FIRST", STRING}
"""The words that go on with an expression, where a name would start another."""
PREFIXES = word_set("ALL APPROXIMATE BINARY CONNECT_BY_ROOT FINAL PRIOR RUNNING UNIQUE VARIADIC")
"""Words that are operators where an operand follows, and otherwise names."""

ARGUMENT_SEPARATORS = word_set("FOR FROM PASSING PLACING SEPARATOR SIMILAR VALUE :")
"""Among a call's arguments, they do what a comma does."""
ARGUMENT_OPTIONS = word_set("""
    ABSENT ALLOW AS ASCII BY DEFAULT EMPTY ENCODING ERROR FALSE FORMAT INDENT KEEP LEVEL LIMIT NO NULL OMIT ON
    PRESERVE PRETTY RETURNING STRICT STRIP TO TRUE TRUNCATE UNKNOWN USING WELLFORMED WITH WITHOUT
""")
"""After an argument, they start text that names no column."""
