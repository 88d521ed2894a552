"""T-SQL's batches: control flow whose statements need no semicolons."""

from collections.abc import Sequence

from headwater.model.statements import Block, Jump
from headwater.syntax.cursor import Cursor
from headwater.syntax.draft import Draft
from headwater.syntax.routines import calls, results, variables
from headwater.syntax.routines.boundaries import take_statement, take_test
from headwater.syntax.routines.definitions import read_definition
from headwater.syntax.routines.triggers import updated_columns
from headwater.syntax.routines.values import evaluated, mentioned
from headwater.syntax.routines.walking import Arms, loop_of, read_run, read_simple, take_to_semicolon
from headwater.syntax.splitting.nesting import TRANSACTION_WORDS
from headwater.syntax.statements import Reader, read_by_verb
from headwater.syntax.words import UNCLOSED, is_identifier


def read_all(cursor: Cursor) -> list[Block]:
    return read_run(cursor, _read_one)


def _read_one(cursor: Cursor) -> Sequence[Block]:
    word, following = cursor.word, cursor.peek()
    if following == ":" and is_identifier(word):  # A label.
        cursor.seek(":")
        return []
    if word == "BEGIN" and (following == ";" or following not in TRANSACTION_WORDS):
        return _read_block(cursor)
    if word in ("IF", "WHILE"):
        return _read_if(cursor) if word == "IF" else _read_while(cursor)
    if word in ("END", "ELSE") and following != "CONVERSATION":
        cursor.advance()
        cursor.take_any(("TRY", "CATCH"))
        return []
    if word in ("CREATE", "ALTER"):
        if (definition := read_definition(cursor)) is not None:
            return definition
        if "VIEW" in (following, cursor.peek(3)):  # It is alone in its batch.
            statement, is_unclosed = take_to_semicolon(cursor)
            return read_simple(statement, read_by_verb, is_unclosed=is_unclosed)
    statement = take_statement(cursor)
    return read_simple(statement, _read_simple, is_unclosed=cursor.previous == UNCLOSED)


def _read_block(cursor: Cursor) -> Sequence[Block]:
    cursor.advance()
    if cursor.take("ATOMIC", "WITH"):
        cursor.skip()
    is_try = cursor.take_any(("TRY", "CATCH")) == "TRY"
    blocks = read_run(cursor, _read_one, ("END",))
    cursor.advance()
    cursor.take_any(("TRY", "CATCH"))
    while is_try and cursor.take(";"):
        pass
    if is_try and cursor.sees("BEGIN", "CATCH"):
        arms = Arms(cursor)
        arms.add(_read_block(cursor))
        arms.add(())
        return [*blocks, arms.choice()]
    return blocks


def _read_if(cursor: Cursor) -> Sequence[Block]:
    """Reads a chain of `ELSE IF` as one choice, with all its tests before it."""
    tests: list[Block] = []
    arms = Arms(cursor)
    while cursor.take("IF"):
        test = take_test(cursor)
        tests += [*updated_columns(test.copy()), *evaluated(test)]
        arms.add(_read_arm(cursor))
        if not cursor.take("ELSE"):
            arms.add(())
            break
    else:
        arms.add(_read_arm(cursor))
    return [*tests, arms.choice()]


def _read_while(cursor: Cursor) -> Sequence[Block]:
    cursor.advance()
    loop = loop_of((*evaluated(take_test(cursor)), *_read_arm(cursor)))
    cursor.script.tally.last_jump = Jump.NONE
    return [loop]


def _read_arm(cursor: Cursor) -> tuple[Block, ...]:
    while cursor.take(";"):
        pass
    blocks = () if not cursor or cursor.word in ("END", "ELSE") else tuple(_read_one(cursor))
    while cursor.take(";"):
        pass
    return blocks


def _read_simple(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    word = cursor.word
    if word == "INSERT" and _inserts_result(cursor.copy()):
        return calls.read_insert_exec(cursor, draft)
    is_bare_call = word.startswith(("SP_", "XP_")) or cursor.peek() in (".", "..")
    return (calls.read_exec if is_bare_call else _READERS.get(word, read_by_verb))(cursor, draft)


def _inserts_result(cursor: Cursor) -> bool:
    cursor.until(("VALUES", "SELECT", "EXEC", "EXECUTE"))
    return cursor.word.startswith("EXEC")


_READERS: dict[str, Reader] = {
    "DECLARE": variables.read_declarations,
    "SET": variables.read_set,
    "FETCH": variables.read_fetch,
    "EXEC": calls.read_exec,
    "EXECUTE": calls.read_exec,
    "RETURN": results.read_return,
    "PRINT": mentioned,
    "RAISERROR": mentioned,
}
