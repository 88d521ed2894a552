"""Parses one query or expression alone."""

from headwater.syntax.cursor import Cursor
from headwater.syntax.draft import Draft
from headwater.syntax.faults import Unparsable
from headwater.syntax.reader import cursor_over


class Parsed:
    """`node` is what was read. Its spans start at `offset`."""

    def __init__(self, dialect, sql, offset=0, *, is_expression=False, is_procedural=False):
        script = cursor_over(" " * offset + sql, dialect).script
        script.scope.is_procedural = is_procedural
        cursor = Cursor.over(script, offset, offset + len(sql))
        draft = Draft.of(cursor)
        try:
            self.node = draft.item(cursor) if is_expression else draft.query(cursor)
            self.statement = draft.finish()
        except Unparsable as failure:
            assert failure.__cause__ is None, sql
            self.node, self.statement = None, draft.failed(failure)
        self.problems = list(self.statement.problems)


def parse_item(dialect, sql):
    return Parsed(dialect, sql, is_expression=True).node


def parse_query(dialect, sql):
    return Parsed(dialect, sql).node
