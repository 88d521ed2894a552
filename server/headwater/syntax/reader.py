"""Reads one piece of a file into the IR."""

from headwater.base.faults import described
from headwater.dialects.table import get_dialect
from headwater.model.statements import Block, Chunk, Routine, Statement
from headwater.syntax import faults
from headwater.syntax.cursor import Cursor
from headwater.syntax.ddl.heads import KINDS, ROUTINE_KINDS, read_head
from headwater.syntax.dynamic.expansion import expanded
from headwater.syntax.expressions.items import item
from headwater.syntax.expressions.parser import expression
from headwater.syntax.faults import Unparsable
from headwater.syntax.handovers import handover_in
from headwater.syntax.queries.queries import query
from headwater.syntax.quoting import plain_spaces, without_client_marks
from headwater.syntax.routines import batches, blocks
from headwater.syntax.script import ParseState, Readers, RoutineScope, Tally, TextBudget

_LONGEST_HEAD = 2000
_DYNAMIC_CHARACTERS = 100_000
_DYNAMIC_REPEATS = 3


def read_chunk(text: str, dialect: str) -> Chunk:
    """Never raises: what cannot be read becomes a problem. Spans count from the start of `text`."""
    try:
        cursor = cursor_over(text, dialect)
        tokens, found = cursor.context, cursor.script.readers.statements(cursor)
        handover = handover_in(tokens, found)
    except Unparsable as error:
        return unread_chunk(text, dialect, str(error))
    except RecursionError:
        return unread_chunk(text, dialect, "it is nested too deeply")
    except Exception as error:  # A fault of ours must cost one piece, and not the file.
        return unread_chunk(text, dialect, described(error))
    return Chunk(tuple(found), cursor.script.tally.statements, handover=handover)


def unread_chunk(text: str, dialect: str, reason: str) -> Chunk:
    """A piece that is not to be parsed: one warning, and whatever its head says that it creates."""
    cursor = cursor_over(text[:_LONGEST_HEAD], dialect)
    problem = faults.unanalysed_statement(cursor.start, cursor.token.end, reason)
    try:
        head = read_head(cursor) if cursor.word == "CREATE" else None
        effect = head.creates(cursor.object_name()) if head and head.noun in KINDS else None
    except (Unparsable, RecursionError):
        effect = None
    statement = Statement(0, len(text), effect, problems=(problem,))
    return Chunk((Routine((), statement) if effect and effect.kind in ROUTINE_KINDS else statement,), 1)


def cursor_over(text: str, dialect_name: str) -> Cursor:
    return Cursor.over(state_of(text, dialect_name), 0, len(text))


def state_of(text: str, dialect_name: str) -> ParseState:
    dialect = get_dialect(dialect_name)
    text = without_client_marks(plain_spaces(text), dialect)
    readers = Readers(_read_all, batches.read_all if dialect.has_batches else blocks.read_body, query, item, expression)
    budget = TextBudget(_DYNAMIC_CHARACTERS + _DYNAMIC_REPEATS * len(text))
    return ParseState(text, dialect_name, dialect, readers, RoutineScope(), Tally(budget))


def _read_all(cursor: Cursor) -> list[Block]:
    script = cursor.script
    earlier = script.tally.dynamic_statements
    found = (batches.read_all if script.dialect.has_batches else blocks.read_all)(cursor)
    return expanded(found, script) if script.tally.dynamic_statements > earlier else found
