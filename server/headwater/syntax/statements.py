"""Reads one simple statement, by its first word."""

from collections.abc import Sequence

from headwater.model.statements import Block
from headwater.syntax import queries, transfers
from headwater.syntax.cursor import Cursor, UnreadableError
from headwater.syntax.ddl.heads import read_head
from headwater.syntax.ddl.tables import read_relation
from headwater.syntax.draft import Draft


def read_statement(cursor: Cursor) -> Sequence[Block]:
    draft = Draft(cursor)
    cursor.script.tally.statements += 1
    try:
        if cursor.word == "CREATE":
            head = read_head(cursor)
            return read_relation(cursor, draft, head) if head.noun in ("TABLE", "VIEW") else []
        if cursor.word in queries.WRITING_VERBS:
            return queries.read_write(cursor, draft)
        if cursor.word == "COPY":
            return transfers.read_copy(cursor, draft)
        return queries.read_query(cursor, draft) if cursor.word in ("SELECT", "WITH", "(", "FROM") else []
    except UnreadableError as error:
        return [draft.failed(error)]
