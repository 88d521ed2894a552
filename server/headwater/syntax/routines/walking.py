"""What the procedural languages share: a run of statements, of which a broken one costs only itself."""

import re
from collections.abc import Callable, Container, Sequence

from headwater.model.names import Name, TableName
from headwater.model.queries import Insert, MultiInsert, TableRef
from headwater.model.statements import Block, statements_in
from headwater.syntax import faults
from headwater.syntax.cursor import Cursor, UnreadableError
from headwater.syntax.draft import Draft
from headwater.syntax.rows import ROWS_HEAD, rows_end
from headwater.syntax.skipping import Skipper, Stop
from headwater.syntax.splitter import client_command
from headwater.syntax.statements import Reader, read_statement

_REPEATS_READ = 50
"""How many literal `INSERT`s with one head are read. The rest of such a run is a dump's data: only its names count."""

_LISTS_IN_ONE = 200
_GAP = re.compile(r"[\s;]*+")


def read_run(cursor: Cursor, read_one: Callable[[Cursor], Sequence[Block]], stops: Container[str] = ()) -> list[Block]:
    """Reads statements up to one of the words in `stops`."""
    blocks: list[Block] = []
    inserts = 0
    while not cursor.is_done:
        if cursor.take(";"):
            continue
        if cursor.word in stops:
            break
        if _skip_client_command(cursor):
            continue
        inserts = inserts + 1 if cursor.word == "INSERT" else 0
        if inserts > _REPEATS_READ and not cursor.script.scope.is_procedural:
            blocks += _skip_repeats(cursor)
        start, script = cursor.start, cursor.script
        try:
            blocks += read_one(cursor)
        except UnreadableError as error:
            cursor.script = script
            cursor.jump_to(start)
            script.tally.statements += 1
            blocks.append(Draft(take_to_semicolon(cursor)[0]).failed(error))
        if cursor.start == start:
            cursor.advance()
    return blocks


def _skip_client_command(cursor: Cursor) -> bool:
    """A piece holds such a line where a block's end could not be found, or between the statements of a batch."""
    script = cursor.script
    if script.scope.is_procedural or script.is_dynamic or not cursor.start:
        return False
    command = client_command(script.lexicon).match(script.text, cursor.start, cursor.end)
    if command:
        cursor.jump_to(command.end())
    return command is not None


def _skip_repeats(cursor: Cursor) -> list[Block]:
    """Moves to the last of the literal `INSERT`s here that have one head, and gives the others' lists of columns."""
    text, offset = cursor.script.text, cursor.start
    if not (head := ROWS_HEAD.match(text, offset, cursor.end)):
        return []
    starts = []
    while True:
        end = rows_end(text, offset + len(head[0]), cursor.end, cursor.script.lexicon)
        gap = _GAP.match(text, end, cursor.end)
        if not gap or text.find("@", offset, end) >= 0 or not text.startswith(head[0], gap.end(), cursor.end):
            break
        starts.append(offset)
        offset = gap.end()
    cursor.script.tally.statements += len(starts)
    cursor.jump_to(offset)
    return _column_lists(Cursor(cursor.script, *head.span()), starts) if starts else []


def _column_lists(head: Cursor, starts: list[int]) -> list[Block]:
    """Statements with no rows, whose names stand where each repeat of the head has them."""
    origin = head.start
    while head.take_any("INSERT", "OR", "REPLACE", "IGNORE", "INTO", "OVERWRITE", "TABLE"):
        pass
    try:
        table, columns = head.table_name(), head.names() if head.word == "(" else ()
    except UnreadableError:
        return []
    blocks: list[Block] = []
    for first in range(0, len(starts) if columns else 0, _LISTS_IN_ONE):
        shifts = [start - origin for start in starts[first : first + _LISTS_IN_ONE]]
        draft = Draft(Cursor(head.script, origin + shifts[0], head.end + shifts[-1]))
        inserts = [
            Insert(TableRef(draft.writes(TableName(_shifted(table.parts, shift)))), None, _shifted(columns, shift))
            for shift in shifts
        ]
        blocks.append(draft.finish(MultiInsert(tuple(inserts))))
    return blocks


def _shifted(names: tuple[Name, ...], shift: int) -> tuple[Name, ...]:
    return tuple([Name(name.text, name.key, name.start + shift, name.end + shift) for name in names])


def take_to_semicolon(cursor: Cursor) -> tuple[Cursor, bool]:
    """Passes a statement without making its tokens. Gives it, and whether a quote or a comment in it is not closed."""
    script, start = cursor.script, cursor.start
    skipper = Skipper(script.text, script.lexicon)
    end, stop = skipper.next_stop(start, cursor.end)
    while stop in (Stop.NEW_STATEMENT, Stop.SEPARATOR):
        end, stop = skipper.next_stop(end + 1, cursor.end)
    cursor.jump_to(end)
    while end > start and script.text[end - 1].isspace():
        end -= 1
    return Cursor(script, start, end), stop is Stop.UNCLOSED


def read_simple(statement: Cursor, reader: Reader, *, is_unclosed: bool = False) -> Sequence[Block]:
    script, start = statement.script, statement.start
    script.tally.statements += 1
    blocks = read_statement(statement, reader)
    if is_unclosed and not any(each.problems for each in statements_in(blocks)):
        whole = Cursor(script, start, statement.end)
        if problem := faults.unbalanced(script, start, whole.end):
            return [*blocks, Draft(whole).with_problem(problem)]
    return blocks
