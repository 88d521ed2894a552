"""A statement while it is being read. It gathers the names and the problems of all its queries and expressions."""

from collections.abc import Callable
from typing import TypeVar

from msgspec.structs import replace

from headwater.base.faults import described
from headwater.model.names import TableName
from headwater.model.problems import Code, Gap, Problem, Reach
from headwater.model.queries import Item, Query
from headwater.model.statements import Assign, Body, Effect, Statement, pack
from headwater.syntax import faults
from headwater.syntax.context import HIDDEN_SQL, Excerpt, ParseContext
from headwater.syntax.cursor import Cursor
from headwater.syntax.faults import Unparsable
from headwater.syntax.script import ParseState
from headwater.syntax.words import PLACEHOLDERS

_MAX_RETRIES = 4
"""How many placeholders are left out in turn, to read a query that fails with them."""

_Result = TypeVar("_Result")


class Draft:
    def __init__(self, script: ParseState, start: int, end: int, head_end: int | None = None) -> None:
        """A problem with the whole statement is placed at its head."""
        self.script = script
        self.start = start
        self.end = end
        self.effect: Effect | None = None
        """Set as soon as it is known, so that a statement that cannot be read still has it."""
        self.runs_text = False
        self._head_end = end if head_end is None else head_end
        self._tables: list[TableName] = []
        self._targets: list[TableName] = []
        self._functions: list[TableName] = []
        self._problems: list[Problem] = []
        self._gaps: list[Gap] = []
        self._has_ctes = False
        if script.scope.is_method:
            self.gap("a name in a method may be an attribute of its type")

    @classmethod
    def of(cls, cursor: Cursor) -> "Draft":
        """It spans all that is left of the cursor."""
        context = cursor.context
        start, end = context.span(cursor.at, cursor.end)
        return cls(context.script, start, end, context.tokens[cursor.at][2] if cursor.at < cursor.end else end)

    def reads(self, table: TableName) -> TableName:
        self._tables.append(table)
        return table

    def writes(self, table: TableName) -> TableName:
        self._targets.append(table)
        return self.reads(table)

    def calls(self, function: TableName) -> TableName:
        self._functions.append(function)
        return function

    def gap(self, reason: str) -> None:
        self._gaps.append(Gap(self.start, self._head_end, Reach.NAMES, reason))

    def warn(self, problem: Problem) -> None:
        self._problems.append(problem)

    def refusal(self, reason: str) -> Unparsable:
        return Unparsable(faults.unanalysed_statement(self.start, self._head_end, reason))

    # Each of these reads what is left of a cursor, which stays where it is.

    def query(self, cursor: Cursor, without: Cursor | None = None) -> Query:
        """`without` is a clause that the caller has read, such as an `INTO`, which may stand anywhere."""
        context = cursor.context
        if not without:
            return self.part(cursor, context.read_query)
        tokens = context.tokens[cursor.at : without.at] + context.tokens[without.end : cursor.end]
        return self._read(cursor, Excerpt.of(tokens), context.read_query)

    def headless_query(self, cursor: Cursor) -> Query:
        """A query that lacks the word `SELECT`, as PL/pgSQL's expressions do."""
        tokens = [("SELECT", cursor.start, cursor.start), *cursor.context.tokens[cursor.at : cursor.end]]
        return self._read(cursor, Excerpt.of(tokens), cursor.context.read_query)

    def item(self, cursor: Cursor) -> Item:
        return self.part(cursor, cursor.context.read_item)

    def part(self, cursor: Cursor, read: Callable[[Cursor], _Result]) -> _Result:
        return self._read(cursor, cursor.context.excerpt(cursor.at, cursor.end), read)

    def optional_item(self, cursor: Cursor) -> Item | None:
        """An expression that loses only itself if it cannot be parsed."""
        problems, gaps = len(self._problems), len(self._gaps)
        try:
            item = self.item(cursor)
        except Unparsable:
            item = None
        if len(self._problems) > problems:
            item = None
        del self._problems[problems:], self._gaps[gaps:]
        return item

    def _read(self, cursor: Cursor, given: Excerpt, read: Callable[[Cursor], _Result]) -> _Result:
        context, result = _attempt(cursor, given, read)
        for suspect in _suspect_placeholders(context) if context.error or context.warning else ():
            others = [token for token in given.tokens if token[1:] != suspect]
            retried, retried_result = _attempt(cursor, Excerpt.of(others), read)
            if not (retried.error or retried.warning):
                context, result = retried, retried_result
                context.gaps.append(Gap(*suspect, Reach.ANYTHING, HIDDEN_SQL))
                break
        if isinstance(result, Unparsable):
            raise Unparsable(context.sure_error() or result.problem) from result.__cause__
        self._tables += context.tables
        self._targets += context.targets
        if context.functions:
            self._functions += dict.fromkeys(context.functions)
        self._gaps += context.gaps
        self._has_ctes |= context.has_ctes
        self.runs_text |= context.runs_text
        problem = context.sure_error() or context.warning
        if problem and not any(earlier.code is Code.SYNTAX for earlier in self._problems):
            self._problems.append(problem)
        return result

    # The ways in which it ends.

    def finish(self, body: Body | None = None) -> Statement:
        if isinstance(self.effect, Assign) and len(self.effect.targets) == 1:
            self._note_row_type(self.effect)
        problems = tuple(map(faults.doubted, self._problems) if self.script.is_dynamic else self._problems)
        runs_text = self.runs_text or self.script.names_in_variables(self.start, self.end)
        self.script.tally.dynamic_statements += runs_text
        return Statement(
            self.start,
            self.end,
            self.effect,
            pack(body),
            tuple(self._tables),
            tuple(self._targets),
            tuple(self._functions),
            problems,
            tuple(self._gaps),
            self._has_ctes,
            runs_text,
        )

    def _note_row_type(self, effect: Assign) -> None:
        if row_type := self.script.scope.row_types.get(effect.targets[0].parts[0].key):
            self.effect = replace(effect, row_type=self.reads(row_type.implied_at(self.start)))

    def failed(self, error: Unparsable) -> Statement:
        """The statement with its effect, no body and one problem."""
        is_sure = error.problem.code is Code.SYNTAX
        return self.with_problem((None if is_sure else self.unbalanced()) or error.problem)

    def unbalanced(self) -> Problem | None:
        return faults.unbalanced(self.script.text, self.start, self.end, self.script.dialect)

    def with_problem(self, problem: Problem) -> Statement:
        if self.script.is_dynamic or faults.has_template(self.script.text[self.start : self.end]):
            problem = faults.doubted(problem)
        return Statement(self.start, self.end, self.effect, problems=(problem,))


def _attempt(
    cursor: Cursor, given: Excerpt, read: Callable[[Cursor], _Result]
) -> tuple[ParseContext, _Result | Unparsable]:
    context = ParseContext.of_query(cursor.context.script, given, cursor.context.span(cursor.at, cursor.end))
    try:
        return context, read(Cursor(context, context.words, 0, context.count))
    except Unparsable as unparsable:
        failure = unparsable.with_traceback(None)  # It would lead back to this frame, and so make a cycle.
    except RecursionError:
        failure = Unparsable(faults.unanalysed(*context.span(0, 1), "the SQL is nested too deeply"))
    except Exception as error:  # A fault of ours must cost one statement, and say so.
        failure = Unparsable(faults.unanalysed(*context.span(0, 1), described(error)))
        failure.__cause__ = error
    context.warning = failure.problem
    return context, failure


def _suspect_placeholders(context: ParseContext) -> list[tuple[int, int]]:
    """The spans of the placeholders nearest to a problem. Any of them may stand for a clause."""
    problem = context.sure_error() or context.warning
    if problem is None:
        return []
    spans = [(start, end) for word, start, end in context.tokens if word in PLACEHOLDERS]
    return sorted(spans, key=lambda span: abs(span[0] - problem.start))[:_MAX_RETRIES]
