"""The Pratt loop: operands, what follows them closely, and the operators between them.

Where an operand is missing, it notes the error and goes on with an `Opaque`. What it cannot read raises `Unparsable`.
"""

from headwater.dialects.forms import Form
from headwater.dialects.functions import INTERVAL_UNITS
from headwater.dialects.operators import POSTFIX, PREFIX_WORDS, Precedence, precedence_of, prefix_precedence
from headwater.dialects.reserved import word_set
from headwater.model.problems import Reach
from headwater.model.queries import Binary, Case, Expression, LiteralKind, Opaque, Subquery, Unary
from headwater.syntax.brackets import MAX_DEPTH
from headwater.syntax.cursor import Cursor
from headwater.syntax.expressions import calls, literals, operands, references, suffixes, widths
from headwater.syntax.expressions.arguments import OPTIONS, SEPARATORS
from headwater.syntax.expressions.operators import FOLLOWERS, HIDDEN, STARTS, take_operator, take_signs
from headwater.syntax.expressions.plain import is_plain_call, plain_operand
from headwater.syntax.words import (
    LITERALS,
    NUMBER,
    OPERATORS,
    PLACEHOLDERS,
    RESERVED,
    STRING,
    TEMPLATED,
    is_name,
    is_word,
)

_NEVER_OPERANDS = word_set(", AND AS ELSE OR THEN") | {""}
_SIGNS = word_set("= < > <= >= <> !=")
_BEFORE_TESTS = word_set("AND HAVING NOT ON OR WHERE")
_AFTER_VALUES = FOLLOWERS | SEPARATORS | OPTIONS | INTERVAL_UNITS | PLACEHOLDERS | word_set("FOLLOWING NULLS PRECEDING")
_SUFFIX_STARTS = suffixes.STARTS
_TIGHTEST = {**dict.fromkeys(suffixes.STARTS | STARTS, Precedence.ATOM), "AND": Precedence.AND, "OR": Precedence.OR}
"""For each word that may go on with an operand, how tightly it can bind."""
_COMPARISON = Precedence.COMPARISON


def expression(cursor: Cursor, floor: int = 0) -> Expression:
    """Takes an operand, and the operators that bind tighter than `floor`."""
    context, words, start = cursor.context, cursor.words, cursor.at
    depth = context.depth
    if depth >= MAX_DEPTH:
        raise context.too_deep(start)
    value = plain_operand(cursor)
    if value is not None and (cursor.at == cursor.end or _TIGHTEST.get(words[cursor.at], 0) <= floor):
        return value
    context.depth = depth + 1
    try:
        if value is None:
            value = _operand(cursor)
        while cursor.at < cursor.end and words[cursor.at] in _SUFFIX_STARTS:
            if (longer := suffixes.take_suffix(cursor, value, start)) is None:
                break
            if longer is not value:
                _deepen(cursor)
            value = longer
        while cursor.at < cursor.end and _TIGHTEST.get(words[cursor.at], 0) > floor:
            if not (operator := take_operator(cursor, floor)):
                break
            if operator in POSTFIX or (operator in (":", "!") and not cursor):
                _deepen(cursor)
                value = Unary(operator, value, *context.span(start, cursor.at))
            else:
                value = _chain(cursor, start, value, operator)
        return value
    finally:
        context.depth = depth


def _deepen(cursor: Cursor) -> None:
    cursor.context.depth += 1
    if cursor.context.depth > MAX_DEPTH:
        raise cursor.context.too_deep(cursor.at)


def _chain(cursor: Cursor, start: int, first: Expression, operator: str) -> Binary:
    context = cursor.context
    precedence = precedence_of(operator, context.dialect.precedences)
    operators, values = [], [first]
    while True:
        operators.append(operator)
        if precedence is _COMPARISON:
            if operator not in _SIGNS:
                _check_predicate(cursor, operator)
            elif len(values) > 1 and operators[-2] in _SIGNS and not widths.is_quantified(values[-1]):
                context.uses(Form.CHAINED_COMPARISON, cursor.at - len(operator))
        context.depth -= 1  # Both operands are on one level.
        is_path = operator == "->" and context.dialect.arrow_takes_path
        right = _path(cursor) if is_path else expression(cursor, precedence)
        context.depth += 1
        if type(first) is Subquery and len(values) == 1:
            values[0] = widths.before(first, operator, right)
        values.append(widths.compared(values[-1], operator, right) if context.subqueries else right)
        if "BETWEEN" in operator:
            _expect(cursor, "AND")
            if cursor.previous not in PLACEHOLDERS:  # That may hold both bounds.
                operator = "AND"
                continue
        before = cursor.at
        may_go_on = before < cursor.end and _TIGHTEST.get(cursor.words[before], 0) >= precedence
        operator = take_operator(cursor, precedence - 1) if may_go_on else ""
        if not operator or operator in POSTFIX or (operator in (":", "!") and not cursor):
            cursor.at = before if operator else cursor.at
            low, high = context.span(start, cursor.at)
            return Binary(tuple(operators), tuple(values), low, high)


def _path(cursor: Cursor) -> Expression:
    start, parts = cursor.at, [expression(cursor, Precedence.OTHER)]
    while cursor.take("||"):
        parts.append(expression(cursor, Precedence.OTHER))
    span = cursor.context.span(start, cursor.at)
    return Binary(("||",) * (len(parts) - 1), tuple(parts), *span) if parts[1:] else parts[0]


def _check_predicate(cursor: Cursor, operator: str) -> None:
    context, word = cursor.context, cursor.word
    is_in = operator == "IN" or operator.endswith(" IN")
    if not (is_in or operator in ("IS", "IS NOT")):
        return
    is_plain = is_name(word) and word not in PLACEHOLDERS and cursor.peek() != "("
    if is_in and is_plain and context.dialect.tables_follow_in:
        context.gap(cursor.at, Reach.NAMES, "the name after IN may be a table")
    if context.dialect.has_standard_predicates and ((is_plain and word != TEMPLATED) or word in (NUMBER, STRING)):
        shown = context.shown(cursor.at)
        message = f'"(" must follow IN, not {shown}' if is_in else f"IS cannot compare with {shown}: use = or <>"
        context.broken(cursor.at, message)


def _expect(cursor: Cursor, word: str) -> None:
    """Takes a keyword, which a placeholder before it may hold."""
    if cursor.take(word) or cursor.previous in PLACEHOLDERS:
        return
    if cursor:
        raise cursor.unreadable()
    cursor.context.missing(cursor.at, word)


def _operand(cursor: Cursor) -> Expression:
    context, start = cursor.context, cursor.at
    word = cursor.words[start] if start < cursor.end else ""
    if word in operands.UNUSUAL_NAMES and (value := _keyword_operand(cursor, word)) is not None:
        return value
    if cursor.words[start + 1] == "(" and is_plain_call(cursor):
        cursor.at += 1
        return calls.call(cursor, start, [context.name(start)])
    if is_word(word):
        return operands.named(cursor)
    if word == "(":
        return calls.bracketed(cursor)
    if word in ("[", "{"):
        return operands.listed(cursor) if word == "[" else operands.braced(cursor)
    if word == "*":
        cursor.at += cursor.sees("*", "COLUMNS", "(")
        return references.star(cursor) if cursor.word == "*" else references.columns_star(cursor, repeats=False)
    if cursor.take("?", NUMBER) or cursor.take("?"):
        return Opaque(*context.span(start, cursor.at))
    if cursor.take(".", NUMBER) or (
        word == "." and references.is_suffixed_number(cursor.peek()) and cursor.take(".", cursor.peek())
    ):
        return literals.spanning(context, start, cursor.at, LiteralKind.NUMBER)
    if word in _NEVER_OPERANDS or (cursor.words[start - 1] in _BEFORE_TESTS and _at_comparison(cursor)):
        return _missing_operand(cursor)
    if word in OPERATORS and not (word == "=" and cursor.words[start - 1] not in OPERATORS):
        return _prefixed(cursor, start, take_signs(cursor))
    raise cursor.unreadable()


def _missing_operand(cursor: Cursor) -> Opaque:
    cursor.context.missing(cursor.at, "an expression")
    return Opaque(*cursor.context.span(cursor.at, cursor.at))


def _at_comparison(cursor: Cursor) -> bool:
    """Whether an operator is here that no database lets stand before its only operand."""
    word, following = cursor.word, cursor.peek()
    return word == "=" or word + following in ("<>", "<=", ">=", "!=") or (word == ">" and following != ">")


def _prefixed(cursor: Cursor, start: int, operator: str) -> Unary:
    operand = expression(cursor, prefix_precedence(operator))
    return Unary(operator, operand, *cursor.context.span(start, cursor.at))


def _keyword_operand(cursor: Cursor, word: str) -> Expression | None:
    """Reads a word that may be more than a name. Gives None where it is not."""
    if word == "CASE":
        return _case(cursor)
    start, following = cursor.at, cursor.peek()
    if following == "." and word not in RESERVED:
        return None
    if word in ("NOT", "COLLATION") and (cursor.take("NOT") or cursor.take("COLLATION", "FOR")):
        return _prefixed(cursor, start, word)
    if read := operands.KEYWORD_OPERANDS.get(word):
        ahead = cursor.copy()
        if value := read(ahead):
            cursor.at = ahead.at
        return value
    if word in _NEVER_OPERANDS and not (following == "(" and cursor.context.dialect.lambdas):
        return _missing_operand(cursor)
    if word in PLACEHOLDERS and _is_before_operand(cursor):  # It ends in an operator or a comma.
        cursor.skip_placeholders()
        return _prefixed(cursor, start, HIDDEN)
    if word in PREFIX_WORDS and _is_prefix(cursor):
        cursor.at += 1
        return expression(cursor, Precedence.SIGN) if word in ("ALL", "UNIQUE") else _prefixed(cursor, start, word)
    if word in RESERVED and following != "(":
        raise cursor.unreadable()
    return None


def _is_before_operand(cursor: Cursor) -> bool:
    following = cursor.peek()
    is_operand = is_name(following) or following in (NUMBER, STRING, "CASE")
    is_alias = is_name(following) and cursor.at + 1 in cursor.context.aliases
    return is_operand and not is_alias and following not in _AFTER_VALUES


def _is_prefix(cursor: Cursor) -> bool:
    """Whether an operand follows, rather than an alias or an operator."""
    following = cursor.peek()
    if following in ("(", "CASE", STRING, NUMBER) or (following in LITERALS and cursor.word == "VARIADIC"):
        return following != "(" or cursor.word != "ALL"
    if not is_name(following) or following in _AFTER_VALUES:
        return False
    return cursor.at + 1 not in cursor.context.aliases or cursor.word in ("BINARY", "CONNECT_BY_ROOT", "PRIOR")


def _case(cursor: Cursor) -> Case:
    context, words, start = cursor.context, cursor.words, cursor.at
    cursor.at += 1
    subject = None if cursor.word == "WHEN" else _subject(cursor)
    tests, results = [], []
    while cursor.take("WHEN"):
        tests.append(expression(cursor))
        _expect(cursor, "THEN")
        has_result = words[cursor.at - 1] == "THEN"
        results.append(
            widths.sized(expression(cursor), 1) if has_result else Opaque(*context.span(cursor.at, cursor.at))
        )
    default = widths.sized(expression(cursor), 1) if cursor.take("ELSE") else None
    _expect(cursor, "END")
    low, high = context.span(start, cursor.at)
    return Case(subject, tuple(tests), tuple(results), default, low, high)


def _subject(cursor: Cursor) -> Expression | None:
    """Takes what stands between `CASE` and `WHEN`."""
    if cursor.peek() in ("ELSE", "END"):  # A placeholder may hold each `WHEN`.
        cursor.skip_placeholders()
    subject = None if cursor.previous in PLACEHOLDERS else expression(cursor)
    if cursor and cursor.word != "WHEN" and cursor.previous not in PLACEHOLDERS:
        raise cursor.unreadable()
    return subject
