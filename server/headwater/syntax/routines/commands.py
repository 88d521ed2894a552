"""The simple statements of the block languages."""

from collections.abc import Sequence

from headwater.model.names import TableName
from headwater.model.statements import Block, Create, Kind, Routine
from headwater.syntax.cursor import Cursor
from headwater.syntax.ddl import spatial
from headwater.syntax.draft import Draft
from headwater.syntax.routines import dynamic, invocations, results, variables
from headwater.syntax.routines.functions import SQL_LANGUAGES, RoutineReader, implicit_variables
from headwater.syntax.routines.values import evaluated, mentioned
from headwater.syntax.script import RoutineScope
from headwater.syntax.statements import Reader, is_known_verb, read_by_verb, without_output
from headwater.syntax.unquoting import unquoted
from headwater.syntax.words import STRING, is_identifier


def read_command(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    word = cursor.word
    if not cursor.script.scope.is_procedural:
        return _ANYWHERE.get(word, read_by_verb)(cursor, draft)
    if word not in ("SET", "SELECT", "RETURN") and variables.at_assignment(cursor):
        return variables.read_assignment(cursor, draft)
    if cursor.peek() != "." and (reader := _IN_BLOCKS.get(word)):
        return reader(cursor, draft)
    if cursor.sees("(", "SELF", "AS"):  # A method of the supertype.
        return []
    is_call = cursor.peek() in (".", "(") or not cursor.peek()
    if is_call and (cursor.peek() == "." or not is_known_verb(word)):
        return invocations.read_call(cursor, draft)
    return read_by_verb(cursor, draft)


def _read_perform(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    if spatial.CALL.match(cursor.text):
        return spatial.read_call(cursor, draft)
    cursor.advance()
    if not cursor.copy().seek("FROM"):
        return evaluated(cursor)
    return [draft.finish(draft.headless_query(cursor))]


def _read_exit(cursor: Cursor, _draft: Draft) -> Sequence[Block]:
    return evaluated(cursor) if cursor.seek("WHEN") else []


def _read_leave(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    """It may leave the whole procedure."""
    return results.returned_outputs(draft, cursor.stop)


def _read_declare(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    cursor.advance()
    cursor.take("OR", "REPLACE")
    if is_identifier(cursor.peek()) and cursor.peek(2) != "":
        cursor.take_any(("VARIABLE", "VAR"))
    return variables.read_declaration(cursor, draft)


def _read_prepare(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    if cursor.peek(2) != "FROM" or not cursor.script.dialect.prepares_strings:
        return read_by_verb(cursor, draft)
    return dynamic.read_prepare(cursor, draft)


def _read_do(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    tokens = cursor.remaining()
    strings = [token for token in tokens if token.word == STRING]
    if not strings or not cursor.script.dialect.declare_sections:
        return mentioned(cursor, draft)
    if cursor.seek("LANGUAGE"):
        if cursor.name().text.upper() not in SQL_LANGUAGES:
            return []
        strings = [token for token in strings if token.end != cursor.previous_stop]
    body = unquoted(draft.script.within(RoutineScope(is_procedural=True)), strings[:1])
    blocks = [*implicit_variables(body.script, draft.start), *body.script.readers.statements(body)]
    return [Routine(tuple(without_output(blocks)))]


def _read_with(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    """`WITH name AS PROCEDURE … CALL name(…)` defines one for that call alone."""
    if cursor.peek(2) != "AS" or cursor.peek(3) != "PROCEDURE":
        return read_by_verb(cursor, draft)
    cursor.advance()
    effect = Create(TableName((cursor.name(),)), Kind.PROCEDURE, is_temporary=True)
    cursor.seek("PROCEDURE")
    procedure = RoutineReader(cursor.until(("CALL",)), draft, effect).read()
    return [*procedure, *invocations.read_call(cursor, Draft.of(cursor))]


def _read_async(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    cursor.advance()
    return read_by_verb(cursor.group(), draft)


_ANYWHERE: dict[str, Reader] = {
    "DECLARE": _read_declare,
    "LET": _read_declare,
    "SET": variables.read_set,
    "EXECUTE": dynamic.read_execute,
    "PREPARE": _read_prepare,
    "DO": _read_do,
    "WITH": _read_with,
    **dict.fromkeys(("CALL", "EXEC"), invocations.read_call),
    **dict.fromkeys(("ASSERT", "RAISE", "SIGNAL", "RESIGNAL"), mentioned),
    "RETURN": results.read_return,
}
_IN_BLOCKS: dict[str, Reader] = {
    **_ANYWHERE,
    "OPEN": variables.read_open,
    "FETCH": variables.read_fetch,
    "PERFORM": _read_perform,
    "PIPE": results.read_return,
    "EXIT": _read_exit,
    "LEAVE": _read_leave,
    "CONTINUE": _read_exit,
    "ASYNC": _read_async,
    "AWAIT": mentioned,
}
