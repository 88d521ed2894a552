"""The words that stand for tokens.

A keyword, a plain name or a sign is its own text in upper case. Other tokens get one of the constants here, none of
which is in upper case, so that a quoted name or a string is never taken for a keyword.
"""

from headwater.dialects.reserved import word_set

STRING = "'"
NUMBER = "#0"
QUOTED = "quoted"
VARIABLE = "variable"
PLACEHOLDER = "placeholder"
FRAGMENT = "fragment"
"""A placeholder that may stand for any SQL."""
TEMPLATED = "templated"
"""A name that holds a placeholder."""
UNCLOSED = "'unclosed"
"""A quote or a comment that runs to the end."""

REPEATS = "'repeats"
"""A run of `INSERT`s that differ only in their rows."""

LITERALS = frozenset({STRING, NUMBER, "NULL", "TRUE", "FALSE"})
PLACEHOLDERS = frozenset({PLACEHOLDER, FRAGMENT})
OPERATORS = word_set("+ - * / % ^ & | ~ ! < > = # @ ? || -> => :=")
RESERVED = word_set(
    "AND AS BETWEEN CASE DISTINCT ELSE FROM HAVING IN INTO IS JOIN LIKE NOT ON OR SELECT THEN UNION USING WHEN WHERE"
)
"""The words that no database takes for a name, and that more must follow."""

_SIGNS = frozenset({"", *"'#()[]{},.;:+-*/%^&|~!<>=@?\\`\"$"})
_NOT_SIGNS = frozenset({"", STRING, NUMBER, UNCLOSED, REPEATS})
_KINDS = _NOT_SIGNS | {QUOTED, VARIABLE, PLACEHOLDER, FRAGMENT, TEMPLATED}
_OPERAND_ENDS = frozenset({STRING, NUMBER, ")", "]", "}", "?", "(+)"})
_OPERAND_STARTS = frozenset({STRING, NUMBER, "CASE", "NOT", *"([{+-~?"})


def is_word(word: str) -> bool:
    """Whether it is a keyword or any kind of name. The empty word, past the end, is not."""
    return word[:1] not in _SIGNS


def is_identifier(word: str) -> bool:
    """Whether it is a keyword or a name, and no variable."""
    return word[:1] not in _SIGNS and word != VARIABLE


def is_sign(word: str) -> bool:
    return word[:1] in _SIGNS and word not in _NOT_SIGNS


def is_spelt_out(word: str) -> bool:
    """Whether the word is the token's own text, as that of a keyword, a plain name or a sign is."""
    return word not in _KINDS


def is_name(word: str) -> bool:
    return word[:1] not in _SIGNS and word not in RESERVED


def ends_operand(word: str) -> bool:
    return word in _OPERAND_ENDS or (is_name(word) and word != "BY")


def starts_operand(word: str) -> bool:
    return word in _OPERAND_STARTS or is_name(word)
