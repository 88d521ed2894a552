"""Takes the operator that follows an operand."""

from collections.abc import Iterable

from headwater.dialects.operators import INFIX, POSTFIX, precedence_of
from headwater.dialects.reserved import word_set
from headwater.syntax.cursor import Cursor
from headwater.syntax.words import OPERATORS, PLACEHOLDERS, is_word, starts_operand

_Tree = dict[str, "_Tree"]
"""For each word, those that may follow it."""
_ENDS = "the end"


class Phrases:
    """Runs of keywords, each written with single spaces."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self.by_first_word: _Tree = {}
        for phrase in phrases:
            tree = self.by_first_word
            for word in phrase.split():
                tree = tree.setdefault(word, {})
            tree[_ENDS] = {}

    def take(self, cursor: Cursor) -> str:
        """Takes the longest phrase that starts here."""
        words, tree = cursor.words, self.by_first_word
        start = at = cursor.at
        while at < cursor.end and words[at] in tree:
            tree = tree[words[at]]
            at += 1
            if _ENDS in tree:
                cursor.at = at
        return " ".join(words[start : cursor.at])


_KEYWORDS = Phrases(operator for operator in (*INFIX, *POSTFIX) if is_word(operator) or operator == ":")

FOLLOWERS = frozenset(_KEYWORDS.by_first_word) | word_set("""
    ASC CLUSTER COLLATE DESC DISTRIBUTE ELSE END FILTER FORMAT GROUPS HAVING IGNORE KEEP ORDER OVER PARTITION RANGE
    RESPECT ROWS SORT THEN WHEN WITH WITHOUT
""")
"""The words that go on with an expression, where a name would start another."""
STARTS = OPERATORS | PLACEHOLDERS | frozenset(_KEYWORDS.by_first_word)
_WHOLE = OPERATORS | {"AND", "OR"}
_GO_ON = OPERATORS | {"WITH", "WITHOUT"}
_END_IN_MINUS = word_set("#- -|- ?-")
HIDDEN = "?"
"""The operator that a placeholder holds."""


def take_operator(cursor: Cursor, floor: int) -> str:
    """Takes the operator here, if it binds tighter than `floor`."""
    start, words = cursor.at, cursor.words
    word = words[start] if start < cursor.end else ""
    if word in _WHOLE and words[start + 1] not in _GO_ON:  # The commonest case: it is this one token.
        if precedence_of(word, cursor.context.dialect.precedences) <= floor:
            return ""
        cursor.at += 1
        return word
    if word in OPERATORS:
        operator = take_signs(cursor)
    elif word in _KEYWORDS.by_first_word and start not in cursor.context.aliases:
        operator = _KEYWORDS.take(cursor)
    elif word in PLACEHOLDERS:
        cursor.skip_placeholders()
        is_between = starts_operand(cursor.word) and cursor.word not in FOLLOWERS
        if not is_between or cursor.at in cursor.context.aliases:
            return take_operator(cursor, floor)
        operator = HIDDEN
    else:
        return ""
    is_loose = precedence_of(operator, cursor.context.dialect.precedences) <= floor
    if not operator or is_loose or (operator == "OPERATOR" and cursor.word != "("):
        cursor.at = start
        return ""
    if operator == "OPERATOR" or (operator in POSTFIX and operator.endswith((" OF", " OF TYPE"))):
        cursor.skip()  # The operator's name, or a list of types.
    elif words[cursor.at] in ("WITH", "WITHOUT") and cursor.peek() == "UNIQUE":  # After `IS JSON`.
        cursor.at += 1
        cursor.skip_all(("UNIQUE", "KEYS"))
    return operator


def take_signs(cursor: Cursor) -> str:
    """Takes signs that touch as one operator. A last `+` or `-` belongs to the operand, as in `a*-1`."""
    context, words, start = cursor.context, cursor.words, cursor.at
    cursor.at += 1
    while cursor.at < cursor.end and words[cursor.at] in OPERATORS and context.touches(cursor.at):
        if words[cursor.at] == "?" and not (context.dialect.json_arrows and words[cursor.at - 1] in ("@", "?")):
            break  # A parameter.
        cursor.at += 1
    is_whole = "".join(words[start : cursor.at]) in _END_IN_MINUS
    if cursor.at - start > 1 and words[cursor.at - 1] in ("+", "-") and not is_whole:
        cursor.at -= 1
    return "".join(words[start : cursor.at])
