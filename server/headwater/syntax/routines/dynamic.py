"""SQL that is held in strings. Constant text is read where it stands; any other gets one warning."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from headwater.dialects.reserved import word_set
from headwater.model.problems import Problem
from headwater.model.statements import Assign, Block, Choice, Declare, Effect, Statement
from headwater.syntax import faults
from headwater.syntax.cursor import Cursor
from headwater.syntax.dml import read_targets
from headwater.syntax.draft import Draft
from headwater.syntax.lexer import Token, string_value
from headwater.syntax.routines.sketches import sketched_writes
from headwater.syntax.script import ParseState
from headwater.syntax.statements import is_output, with_effect, without_output
from headwater.syntax.unquoting import unquoted
from headwater.syntax.words import STRING

_JOINTS = word_set("+ || ( ) , CONCAT")
_LINE_BREAKS = word_set("CHAR CHR NCHAR")
_HARMLESS_VERBS = word_set(
    "ANALYZE BACKUP CHECKPOINT CLUSTER DBCC DENY DISABLE DROP ENABLE GRANT KILL LISTEN LOCK NOTIFY OPTIMIZE PURGE "
    "RECONFIGURE REFRESH REINDEX RESTORE REVOKE SHOW TRUNCATE USE VACUUM"
)
_HARMLESS_NOUNS = word_set(
    "DATABASE DIRECTORY EXTENSION LOGIN PARTITION ROLE SCHEMA SEQUENCE SERVER SESSION SYSTEM TABLESPACE USER WAREHOUSE"
)
_HARMLESS_PHRASES = {
    ("ALTER", "INDEX"),
    ("UPDATE", "STATISTICS"),
    ("ALTER", "TRIGGER"),
    ("ALTER", "TASK"),
    ("SET", "ROLE"),
}
_MOVES_DATA = re.compile(r"\b(?:SELECT|INSERT|MERGE|UPDATE(?!\s+STATISTICS)|EXEC|EXECUTE)\b", re.IGNORECASE)
_HARMLESS_ACTION = re.compile(r"\b(?:OWNER\s+TO|ENABLE|DISABLE|NOCHECK|REBUILD|DROP\s+CONSTRAINT)\b", re.IGNORECASE)


def read_execute(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    """`EXECUTE [IMMEDIATE] text [INTO variables] [USING values]`."""
    cursor.advance()
    is_immediate = cursor.take("IMMEDIATE")
    script = cursor.script
    if not (is_immediate or (script.scope.is_procedural and script.dialect.declare_sections)) or cursor.word == "TASK":
        return []  # A prepared statement, which was read where it was prepared.
    blocks = read_text(cursor.until(("INTO", "USING", "BULK", "RETURNING")), draft)
    if cursor.seek("INTO"):
        cursor.take("STRICT")
        return delivered(blocks, Assign(read_targets(cursor)), draft)
    return without_output(blocks) if script.scope.is_procedural and script.dialect.declare_sections else blocks


def read_text(expression: Cursor, draft: Draft) -> Sequence[Block]:
    """Reads the SQL that an expression gives."""
    script = expression.script
    values = _values_of(expression.remaining(), script)
    if len(values) == 1 and (cursor := constant(values[0], script)) is not None:
        return script.readers.statements(cursor)
    if len(values) == 1 and (arms := _constant_arms(values[0], script)):
        return [Choice(tuple(tuple(without_output(script.readers.statements(arm))) for arm in arms))]
    if all(is_harmless(value, script) for value in values):
        return []
    sketched = sketched_writes(values[0], script) if len(values) == 1 else []
    return [*sketched, Statement(draft.start, draft.end, problems=(not_constant(expression),))]


def not_constant(expression: Cursor) -> Problem:
    return faults.unanalysed_statement(expression.start, expression.stop, "its text is only known when it runs")


def holds_text(cursor: Cursor) -> bool:
    """Whether the name that is here is a variable that was given a string."""
    values = cursor.script.scope.values.get(_key(cursor.token), ())
    return any(token.word == STRING for value in values for token in value[:3])


def constant(tokens: Sequence[Token], script: ParseState) -> Cursor | None:
    """A cursor over the text of an expression, if that is made of strings alone."""
    strings = _strings_of(tokens, script)
    if not strings or not all(_can_be_joined(first, second, script) for first, second in pairwise(strings)):
        return None
    return unquoted(replace(script, is_dynamic=True, scope=replace(script.scope, values={}, executed={})), strings)


def delivered(blocks: Sequence[Block], effect: Assign, draft: Draft) -> Sequence[Block]:
    """The blocks, with the rows of their query going to variables. With no query, those lose their old values."""
    if blocks and is_output(blocks[-1]):
        return delivered_as(blocks, effect)
    names = tuple(target.parts[0] for target in effect.targets if len(target.parts) == 1)
    return [*blocks, Statement(draft.start, draft.end, Declare(names))]


def delivered_as(blocks: Sequence[Block], effect: Effect) -> Sequence[Block]:
    """The blocks, with another effect for the query that ends them, if one does."""
    last = blocks[-1] if blocks else None
    if isinstance(last, Statement) and (is_output(last) or isinstance(last.effect, Assign)):
        return [*blocks[:-1], with_effect(last, effect)]
    return blocks


def _constant_arms(value: list[Token], script: ParseState) -> list[Cursor]:
    """The texts of `IF(test, 'a', 'b')`, which is how MySQL's scripts make a statement conditional."""
    cursor = Cursor.over(script, value[0].start, value[-1].end) if any(each.word == "IF" for each in value) else None
    while cursor and cursor.take_any(("(", "SELECT")):
        pass
    if not (cursor and cursor.take("IF") and cursor.word == "("):
        return []
    arms = [constant(entry.remaining(), script) for entry in cursor.group().take_entries()[1:]]
    is_whole = all(token.word == ")" for token in cursor.remaining())
    return [arm for arm in arms if arm is not None] if is_whole and None not in arms else []


def _key(token: Token) -> str:
    return token.text.lower().lstrip(":$")


def _values_of(tokens: list[Token], script: ParseState) -> list[list[Token]]:
    """The expression itself or, for a variable, the values that it has been given since it was last run."""
    named = [token for token in tokens if token.word not in _JOINTS]
    scope = script.scope
    if len(named) != 1 or (key := _key(named[0])) not in scope.values:
        return [tokens]
    values = scope.values[key][scope.executed.get(key, 0) :]
    scope.executed[key] = len(scope.values[key])
    return [value for value in _with_additions(values, key) if not _is_blank(value, script)]


def _with_additions(values: list[list[Token]], key: str) -> list[list[Token]]:
    """The values, with each `@text += …` or `text := text || …` joined to the one before."""
    joined: list[list[Token]] = []
    for value in values:
        first = next((at for at, token in enumerate(value) if token.word not in _JOINTS), len(value))
        rest = value[first + 1 :]
        if joined and joined[-1] and len(rest) > 1 and _key(value[first]) == key and rest[0].word in _JOINTS:
            joined[-1] = [*joined[-1], *rest[2 if rest[1].word == "=" else 0 :]]
        else:
            joined.append(value)
    return joined


def _is_blank(value: list[Token], script: ParseState) -> bool:
    if len(value) != 1:
        return False
    return value[0].word == "NULL" or (value[0].word == STRING and not string_value(value[0].text, script.dialect))


def _strings_of(tokens: Sequence[Token], script: ParseState, *, follows_variables: bool = True) -> list[Token] | None:
    strings = []
    for index, token in enumerate(tokens):
        is_line_break = token.word in _LINE_BREAKS or (
            token.text in ("9", "10", "13") and index > 1 and tokens[index - 2].word in _LINE_BREAKS
        )
        values = script.scope.values.get(_key(token), ()) if follows_variables else ()
        if token.word == STRING:
            strings.append(token)
        elif len(values) == 1 and (held := _strings_of(values[0], script, follows_variables=False)):
            strings += held
        elif token.word not in _JOINTS and not is_line_break:
            return None
    return strings


def _can_be_joined(first: Token, second: Token, script: ParseState) -> bool:
    """Whether spaces may stand between two strings, which they cannot if the joint is inside a name."""
    left, right = string_value(first.text, script.dialect)[-1:], string_value(second.text, script.dialect)[:1]
    has_line_break = any(word in script.text[first.end : second.start].upper() for word in _LINE_BREAKS)
    is_in_name = all(side.isalnum() or side in ("_", "") for side in (left, right))
    return first.end <= second.start and (has_line_break or not is_in_name)


def is_harmless(value: list[Token], script: ParseState) -> bool:
    """Whether the text starts as a statement that neither moves data nor names a column."""
    head = next((token for token in value if token.word not in ("(", "FORMAT", "CONCAT")), None)
    if head is None or head.word != STRING:
        return False
    verb, noun, *_ = [*string_value(head.text, script.dialect).upper().split(), "", ""]
    text = " ".join(token.text for token in value if token.word == STRING)
    if _MOVES_DATA.search(text) and verb not in ("DENY", "GRANT", "REVOKE"):  # More may follow the first statement.
        return False
    if (verb, noun) == ("ALTER", "TABLE"):
        return _HARMLESS_ACTION.search(text) is not None and "," not in text
    is_setup = verb in ("CREATE", "ALTER") and noun in _HARMLESS_NOUNS
    return is_setup or verb in _HARMLESS_VERBS or (verb, noun) in _HARMLESS_PHRASES
