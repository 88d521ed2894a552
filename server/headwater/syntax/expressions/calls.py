"""Calls, with their arguments and the clauses after them, and other lists in brackets."""

from msgspec import Struct, field
from msgspec.structs import replace

from headwater.dialects import functions, vocabulary
from headwater.dialects.reserved import word_set
from headwater.dialects.signatures import catalog
from headwater.model.names import Name, TableName
from headwater.model.problems import Reach
from headwater.model.queries import Call, Cast, Expression, Lambda, Literal, Query, Row, StructValue, Subquery, Window
from headwater.syntax.context import ParseContext
from headwater.syntax.cursor import QUERY_STARTS, Cursor
from headwater.syntax.expressions import arguments, literals, schemas, widths, windows
from headwater.syntax.expressions.phrases import at_phrases
from headwater.syntax.words import PLACEHOLDERS, is_name, is_word, starts_operand

CLAUSES = word_set("FILTER KEEP OVER WITHIN")

_AFTER_OPTIONS = word_set(", ORDER PASSING")
_TAKES_ALIASES = word_set("XMLATTRIBUTES XMLCOLATTVAL XMLFOREST")
_HAVE_OWN_SYNTAX = frozenset({"POSITION", *functions.LEADING_KEYWORDS})
_TRIMS = {"LEADING": "LTRIM", "TRAILING": "RTRIM"}


class _CallParts(Struct):
    """What stands in the brackets of a call."""

    values: list[Expression]
    is_distinct: bool = False
    order_by: tuple[Expression, ...] = ()
    filter: Expression | None = None
    parameters: dict[int, str] = field(default_factory=dict)
    """The keys of those that are named, by position."""
    keywords: list[str] = field(default_factory=list)


def subquery(inside: Cursor) -> Query:
    """Reads it once, though a repair may come back to it."""
    done = inside.context.subqueries
    start = inside.at
    if start not in done:
        done[start] = inside.context.read_query(inside)
    return done[start]


def bracketed(cursor: Cursor) -> Expression:
    """Takes a subquery, a row, or one value in brackets."""
    start = cursor.at
    inside = cursor.group()
    if cursor.context.dialect.has_generators and _names_fields(inside):
        return StructValue(tuple(map(cursor.context.read_item, inside.split())))
    values = listed_values(inside)
    return values[0] if len(values) == 1 else Row(values, *cursor.context.span(start, cursor.at))


def _names_fields(inside: Cursor) -> bool:
    """`(0 AS total, 0 AS n)` is a struct."""
    return inside.find(("AS",)) < inside.end and inside.find((",",)) < inside.end and not inside.starts_query()


def listed_values(inside: Cursor) -> tuple[Expression, ...]:
    if inside.starts_query():
        start, end = inside.span
        return (Subquery(subquery(inside), start=start, end=end),)
    values = []
    words, read = inside.words, inside.context.read_expression
    while inside.at < inside.end:
        values.append(read(inside))
        if words[inside.at] == "AS" and inside:
            _skip_options(inside, "")
        if inside.at < inside.end:
            _take_comma(inside)
    return tuple(values)


def _take_comma(inside: Cursor) -> None:
    if not inside.take(","):
        raise inside.unreadable()
    if inside.at >= inside.end and not inside.context.dialect.trailing_commas:
        inside.context.missing(inside.at, "an expression")


def call(cursor: Cursor, start: int, parts: list[Name], receiver: tuple[Expression, ...] = ()) -> Expression:
    """Reads from the bracket on. A method has the value before its dot as its first argument."""
    context, words = cursor.context, cursor.words
    word = words[cursor.at - 1]
    function = word if len(parts) == 1 else _qualified_function(word, parts)
    inside = cursor.group()
    first = inside.at
    keyword = arguments.keyword_argument(function, inside) if function in arguments.HAS_KEYWORD_ARGUMENT else None
    written_type = arguments.cast_type(function, inside, keyword) if function in arguments.CASTS else ""
    if function == "TRIM":
        function = _TRIMS.get(inside.word, function)
    contents = _CallParts([*receiver])
    _read_contents(inside, word, keyword, contents)
    while words[cursor.at] == "(" and cursor and not at_phrases(cursor):  # As in `quantile(0.9)(x)`.
        _read_contents(cursor.group(), word, None, contents)
    if function == "NTH_VALUE" and cursor.peek() in ("FIRST", "LAST") and cursor.take("FROM"):
        cursor.at += 1
    values, (low, high) = contents.values, context.span(start, cursor.at)
    if written_type and (values := [each for each in values if not (keyword and each == _keyword(keyword))]):
        return Cast(values[0], written_type, low, high, tuple(values[1:]), function)
    name, is_built_in = TableName(tuple(parts)), is_built_in_function(context, function)
    if not is_built_in:
        context.functions.append(name)
    if context.subqueries:
        values = widths.taken_by(function, values, is_built_in and context.dialect.scalar_arguments)
    given = tuple(values)
    made = Call(
        name, given, low, high, function, is_built_in, contents.is_distinct, contents.order_by, (), contents.filter
    )
    if contents.keywords:
        made = replace(made, keywords=tuple(contents.keywords))
    if function in schemas.TAKE_SCHEMA:
        return replace(made, fields=schemas.schema_fields(cursor.between(first, inside.end)))
    if contents.parameters:
        return replace(made, parameters=tuple([contents.parameters.get(at, "") for at in range(len(given))]))
    return made


def _keyword(tokens: Cursor) -> Literal:
    end = tokens.end - (tokens.last == "FROM")
    return Literal(*tokens.span, text=literals.kept(tokens.context.source(tokens.at, end)))


def implied_call(context: ParseContext, function: str, values: tuple[Expression, ...], start: int, end: int) -> Call:
    """The call of a built-in function that some other syntax stands for."""
    name = Name(function, context.key(function), start, start)
    return Call(TableName((name,)), values, start, end, function, is_built_in=True)


def _qualified_function(word: str, parts: list[Name]) -> str:
    if len(parts) == 2 and parts[0].text.upper() in functions.SYSTEM_SCHEMAS:
        return word
    dotted = f"{parts[0].text.upper()}.{word}"
    return dotted if dotted in functions.SKETCH_AGGREGATES else ""


def is_built_in_function(context: ParseContext, function: str) -> bool:
    if function in functions.BUILT_IN:
        return True
    dialect = context.dialect
    if (dialect.has_whole_catalog or dialect.built_ins_win) and catalog(dialect.type_system).overloads(function):
        return True
    return not dialect.has_whole_catalog and (
        function in vocabulary.function_names(context.script.dialect_name)
        or (dialect.combinators and functions.COMBINED_AGGREGATE.fullmatch(function) is not None)
    )


def _read_contents(inside: Cursor, function: str, keyword: Cursor | None, contents: _CallParts) -> None:
    words = inside.words
    if words[inside.at] in QUERY_STARTS and function != "TRIM" and inside.starts_query():
        contents.values += listed_values(
            inside.until(("RETURNING", "FORMAT"), _ends_query) if function == "JSON_ARRAY" else inside
        )
        return
    if words[inside.at] == "DISTINCT" and inside.take("DISTINCT"):
        contents.is_distinct = True
        if not inside:
            inside.context.missing(inside.at, "an expression")
    read, is_due = inside.context.read_expression, True
    takes_only_values = keyword is None and function not in _HAVE_OWN_SYNTAX and "->" not in inside.context.present
    while (at := inside.at) < inside.end:
        word = words[at]
        if word in ("ORDER", "HAVING") and _take_sorting(inside):
            contents.order_by += windows.keys(inside)
            is_due = False
        elif is_due:
            if words[at + 1] in ("=>", ":=") and inside.peek():
                contents.parameters[len(contents.values)] = inside.context.key(inside.token.text)
            if takes_only_values and word not in ("FROM", "LAMBDA", "RETURNING"):
                contents.values.append(read(inside))
                is_due = False
            else:
                is_due = _read_argument(inside, function, keyword, contents.values)
        elif word == "," and at + 1 < inside.end:
            inside.at, is_due = at + 1, True
        elif word == "WHERE":
            inside.at += 1
            contents.filter = read(inside)
        else:
            contents.keywords += [word] if word != "," else []
            is_due = _take_separator(inside, function)


def _take_sorting(inside: Cursor) -> bool:
    return inside.take("ORDER", "BY") or inside.take("HAVING", "MAX") or inside.take("HAVING", "MIN")


def _ends_query(at: Cursor) -> bool:
    return at.word == "RETURNING" or at.peek() == "JSON"


def _read_argument(inside: Cursor, function: str, keyword: Cursor | None, values: list[Expression]) -> bool:
    """Tells whether an argument is still due, as after `BOTH`."""
    read, word, following = inside.context.read_expression, inside.word, inside.peek()
    if keyword and inside.at == keyword.at:
        values.append(_keyword(keyword))
        inside.at = keyword.end
        return keyword.last == "FROM"
    is_leading = word in functions.LEADING_KEYWORDS.get(function, ())
    if word == "FROM" or (is_leading and (starts_operand(following) or following == "FROM")):
        inside.at += 1
        return True
    if word == "RETURNING" and is_name(following):
        return False
    if parameters := arguments.lambda_parameters(inside, function):
        values.append(Lambda(parameters, inside.context.read_item(inside.until((",",))).value))
    elif function == "POSITION" and not values and (stop := inside.find(("IN",))) < inside.end:
        values.append(read(first := inside.cut(stop)))
        first.finish()
        inside.at += 1
        return True
    else:
        values.append(read(inside))
    return False


def _take_separator(inside: Cursor, function: str) -> bool:
    """Takes what follows an argument. Tells whether another is due."""
    word = inside.word
    if inside.take_any(arguments.SEPARATORS):
        if inside.take("BY"):
            inside.skip()
        if not inside:
            inside.context.missing(inside.at, "an expression")
        return True
    if word in arguments.OPTIONS:
        _skip_options(inside, function)
    elif function in _TAKES_ALIASES and is_word(word):
        inside.at += 1
    else:
        _take_comma(inside)
        return True
    return False


def _skip_options(inside: Cursor, function: str) -> None:
    context = inside.context
    if inside.word == "AS" and context.dialect.named_expressions and function not in functions.CASTS:
        context.gap(inside.at, Reach.NAMES, "an alias within an expression is not followed everywhere")
    inside.until(_AFTER_OPTIONS)


def with_clause(cursor: Cursor, value: Expression, start: int) -> Call | None:
    """The call with the `FILTER`, `WITHIN GROUP`, `KEEP` or `OVER` that is here, if one is."""
    context, word = cursor.context, cursor.word
    if not (word == "OVER" or cursor.sees(word, "(") or cursor.sees("WITHIN", "GROUP", "(")):
        return None
    cursor.at += 2 if word == "WITHIN" else 1
    if not isinstance(value, Call):  # A placeholder holds the call, or brackets stand around it.
        value = implied_call(context, "", (value,), *context.span(start, start + 1))
    if word == "OVER":
        return replace(value, window=_window(cursor), end=context.span(start, cursor.at)[1])
    if word == "FILTER":
        inside = cursor.group()
        inside.take("WHERE")
        value = replace(value, filter=context.read_expression(inside))
        inside.finish()
    else:
        inside = cursor.group()
        inside.skip_all(("DENSE_RANK", "FIRST", "LAST"))
        keys = windows.window(inside).order_by
        value = replace(value, order_by=value.order_by + keys) if word == "KEEP" else replace(value, within_group=keys)
    return replace(value, end=context.span(start, cursor.at)[1])


def _window(cursor: Cursor) -> Window:
    if cursor.word == "(":
        return windows.window(cursor.group())
    return Window() if cursor.take_any(PLACEHOLDERS) else Window(cursor.name())
