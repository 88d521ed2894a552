"""Reads one piece of a file into the IR."""

from headwater.base.faults import described
from headwater.dialects.table import get_dialect
from headwater.model.statements import Chunk, Routine, Statement
from headwater.syntax import faults
from headwater.syntax.cursor import Cursor, UnreadableError
from headwater.syntax.ddl.heads import KINDS, ROUTINE_KINDS, read_head
from headwater.syntax.quoting import plain_spaces, without_client_marks
from headwater.syntax.routines.batches import BATCHES
from headwater.syntax.routines.blocks import BLOCKS
from headwater.syntax.script import ParseState, RoutineScope, StatementCount

_LONGEST_HEAD = 2000


def read_chunk(text: str, dialect: str) -> Chunk:
    """Never raises: what cannot be read becomes a problem. Spans count from the start of `text`."""
    try:
        cursor = _cursor_over(text, dialect)
        blocks = cursor.script.grammar.read_all(cursor)
    except RecursionError:
        return unread_chunk(text, dialect, "it is nested too deeply")
    except Exception as error:  # A fault of ours must cost one piece, and not the file.
        return unread_chunk(text, dialect, described(error))
    return Chunk(tuple(blocks), cursor.script.tally.statements)


def unread_chunk(text: str, dialect: str, reason: str) -> Chunk:
    """A piece that is not to be parsed: one warning, and whatever its head says that it creates."""
    cursor = _cursor_over(text[:_LONGEST_HEAD], dialect)
    problem = faults.unanalysed(cursor.start, cursor.token.end, reason)
    try:
        head = read_head(cursor) if cursor.word == "CREATE" else None
        effect = head.creates(cursor.table_name()) if head and head.noun in KINDS else None
    except (UnreadableError, RecursionError):
        effect = None
    statement = Statement(0, len(text), effect, problems=(problem,))
    return Chunk((Routine((), statement) if effect and effect.kind in ROUTINE_KINDS else statement,), 1)


def _cursor_over(text: str, dialect: str) -> Cursor:
    lexicon = get_dialect(dialect)
    text = without_client_marks(plain_spaces(text), lexicon)
    grammar = BATCHES if lexicon.has_batches else BLOCKS
    return Cursor(
        ParseState(text, dialect, lexicon, get_dialect(dialect), grammar, RoutineScope(), StatementCount()),
        0,
        len(text),
    )
