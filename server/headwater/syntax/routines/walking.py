"""What the procedural languages share: a run of statements, of which a broken one costs only itself."""

from collections.abc import Callable, Container, Sequence
from itertools import pairwise

from headwater.model.names import Name, TableName
from headwater.model.queries import CursorRows, Insert, MultiInsert, TableRef
from headwater.model.statements import Assign, Block, Choice, Jump, Loop, Statement, statements_in
from headwater.syntax.cursor import Cursor
from headwater.syntax.draft import Draft
from headwater.syntax.faults import Unparsable
from headwater.syntax.rows import ROWS_HEAD, repeated_inserts
from headwater.syntax.splitting.skipping import Skipper, Stop
from headwater.syntax.splitting.splitter import client_command
from headwater.syntax.statements import Reader, read_statement
from headwater.syntax.words import REPEATS

_LISTS_IN_ONE = 200
_JUMPS = {
    **dict.fromkeys(("RETURN", "THROW", "SIGNAL", "RESIGNAL", "RAISE_APPLICATION_ERROR"), Jump.OUT_OF_ROUTINE),
    **dict.fromkeys(("BREAK", "CONTINUE", "EXIT", "ITERATE", "LEAVE"), Jump.OUT_OF_ITERATION),
}


def read_run(cursor: Cursor, read_one: Callable[[Cursor], Sequence[Block]], stops: Container[str] = ()) -> list[Block]:
    """Reads statements up to one of the words in `stops`."""
    blocks: list[Block] = []
    while cursor.at < cursor.end:
        word, start, _ = cursor.context.tokens[cursor.at]
        if word == ";":
            cursor.at += 1
            continue
        if word in stops:
            break
        if start and _skip_client_command(cursor):
            continue
        if word == REPEATS:
            blocks += _read_repeats(cursor)
            continue
        try:
            blocks += read_one(cursor)
        except Unparsable as error:
            cursor.jump_to(start)
            cursor.script.tally.statements += 1
            blocks.append(Draft.of(take_to_semicolon(cursor)[0]).failed(error))
        if cursor.start == start:
            cursor.advance()
    return blocks


class Arms:
    """Gathers the arms of a choice. Add each as soon as it has been read."""

    def __init__(self, cursor: Cursor) -> None:
        self._tally = cursor.script.tally
        self._arms: list[tuple[Block, ...]] = []
        self._jumps: list[Jump] = []
        self._tally.last_jump = Jump.NONE

    def __bool__(self) -> bool:
        return bool(self._arms)

    def add(self, arm: Sequence[Block]) -> None:
        self._arms.append(tuple(arm))
        self._jumps.append(self._tally.last_jump)
        self._tally.last_jump = Jump.NONE

    def choice(self) -> Choice:
        return Choice(tuple(self._arms), tuple(self._jumps) if any(self._jumps) else ())


def _jump_of(statement: Cursor) -> Jump:
    word = statement.word
    if word == "RAISE" and statement.peek() == "EXCEPTION":
        return Jump.OUT_OF_ROUTINE
    may_go_on = word not in _JUMPS or statement.peek() in ("NEXT", "QUERY", ":=") or statement.holds("WHEN")
    return Jump.NONE if may_go_on else _JUMPS[word]


def loop_of(body: Sequence[Block], head: Sequence[Block] = ()) -> Loop:
    """It runs for the rows that its `head` assigns, or that its body fetches."""
    cursors = [each.effect.targets[0].parts[0].key for each in statements_in(head) if isinstance(each.effect, Assign)]
    bodies = (each.body() for each in body if isinstance(each, Statement) and isinstance(each.effect, Assign))
    cursors += [rows.cursor.key for rows in bodies if isinstance(rows, CursorRows)]
    return Loop(tuple(body), tuple(cursors))


def _skip_client_command(cursor: Cursor) -> bool:
    """A piece holds such a line where a block's end could not be found, or between the statements of a batch."""
    script = cursor.context.script
    if script.scope.is_procedural or script.is_dynamic:
        return False
    start, stop = cursor.context.span(cursor.at, cursor.end)
    command = client_command(script.dialect).match(script.text, start, stop)
    if command:
        cursor.jump_to(command.end())
    return command is not None


def _read_repeats(cursor: Cursor) -> list[Block]:
    """Takes a run of like `INSERT`s. Only in a routine may their rows hold variables, and so need to be read."""
    script, run = cursor.script, cursor.token
    cursor.advance()
    starts = [
        start
        for start in repeated_inserts(script.text, run.start, cursor.context.stop, script.dialect)
        if start < run.end
    ]
    head = ROWS_HEAD.match(script.text, run.start)
    if head is None or script.scope.is_procedural:
        inserts = (Cursor.over(script, *span) for span in pairwise([*starts, run.end]))
        return [block for insert in inserts for block in script.readers.statements(insert)]
    script.tally.statements += len(starts)
    return _column_lists(Cursor.over(script, *head.span()), starts)


def _column_lists(head: Cursor, starts: list[int]) -> list[Block]:
    """Statements with no rows, whose names stand where each repeat of the head has them."""
    origin = head.start
    while head.take_any(("INSERT", "OR", "REPLACE", "IGNORE", "INTO", "OVERWRITE", "TABLE")):
        pass
    try:
        table, columns = head.object_name(), head.names() if head.word == "(" else ()
    except Unparsable:
        return []
    blocks: list[Block] = []
    for first in range(0, len(starts) if columns else 0, _LISTS_IN_ONE):
        shifts = [start - origin for start in starts[first : first + _LISTS_IN_ONE]]
        draft = Draft(head.script, origin + shifts[0], head.stop + shifts[-1])
        inserts = [
            Insert(TableRef(draft.writes(TableName(_shifted(table.parts, shift)))), None, _shifted(columns, shift))
            for shift in shifts
        ]
        blocks.append(draft.finish(MultiInsert(tuple(inserts))))
    return blocks


def _shifted(names: tuple[Name, ...], shift: int) -> tuple[Name, ...]:
    return tuple([Name(name.text, name.key, name.start + shift, name.end + shift) for name in names])


def take_to_semicolon(cursor: Cursor) -> tuple[Cursor, bool]:
    """Takes a statement. Also tells whether a quote or a comment in it is not closed, and so must not run on."""
    context, first = cursor.context, cursor.at
    start, last = context.span(first, cursor.end)
    end, stop = Skipper(context.text, context.dialect).next_end(start, last)
    cursor.jump_to(end)
    is_lexed_again = cursor.context is not context
    statement = Cursor.over(context.script, start, end) if is_lexed_again else cursor.between(first, cursor.at)
    return statement, stop is Stop.UNCLOSED


def read_simple(statement: Cursor, reader: Reader, *, is_unclosed: bool = False) -> Sequence[Block]:
    tally = statement.context.script.tally
    tally.statements += 1
    whole = Draft.of(statement) if is_unclosed else None
    jump = _jump_of(statement)
    blocks = read_statement(statement, reader)
    tally.last_jump = jump
    if whole and not any(each.problems for each in statements_in(blocks)) and (problem := whole.unbalanced()):
        return [*blocks, whole.with_problem(problem)]
    return blocks
