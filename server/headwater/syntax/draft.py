"""A statement while it is being read: it gathers names and problems, and is the one way to the lowering."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from headwater.base.lines import Span
from headwater.model.names import Name, TableName
from headwater.model.problems import Code, Gap, Problem, Reach
from headwater.model.queries import ColumnRef, Item, Literal, Query, Select, Source, Star
from headwater.model.statements import Body, Effect, Statement, pack
from headwater.syntax import faults
from headwater.syntax.cursor import Cursor, UnreadableError
from headwater.syntax.lexer import Sort

if TYPE_CHECKING:
    from headwater.syntax.queries import Lowering

_ELEMENT = re.compile(r"\bINTO\s++\w++|(?<![\w.])(?P<name>\w++)\([\w.+\- ]++\)", re.IGNORECASE)
_Lowered = TypeVar("_Lowered")


class Draft:
    """Spans all that is left of the cursor that it is made from."""

    def __init__(self, cursor: Cursor) -> None:
        self.script = cursor.script
        self.start = cursor.start
        self.end = cursor.end
        self.effect: Effect | None = None
        """Set as soon as it is known, so that a statement that cannot be read still has it."""
        self._head_end = cursor.token.end
        self._gaps: list[Gap] = []
        if self.script.scope.is_method:
            self.gap("a name in a method may be an attribute of its type")
        self._tables: list[TableName] = []
        self._targets: list[TableName] = []
        self._functions: list[TableName] = []
        self._lowering: Lowering | None = None

    def reads(self, table: TableName) -> TableName:
        self._tables.append(table)
        return table

    def writes(self, table: TableName) -> TableName:
        self._targets.append(table)
        return self.reads(table)

    def calls(self, function: TableName) -> TableName:
        self._functions.append(function)
        return function

    def query(self, cursor: Cursor, blanks: Iterable[Span] = ()) -> Query:
        """Lowers what is left of the cursor, without the parts in `blanks`."""
        text, offset, parts = cursor.script.text, cursor.start, []
        for start, end in sorted(blanks):
            parts += [text[offset:start], " " * (end - start)]
            offset = end
        return self.query_in("".join([*parts, text[offset : cursor.end]]), cursor.start)

    def query_in(self, text: str, offset: int) -> Query:
        """Lowers a rewording of the statement, in which each name stands at its own place."""
        return self._lower(self._lowerer().query, text, offset)

    def item(self, cursor: Cursor) -> Item:
        """Lowers what is left of the cursor as an expression."""
        token = cursor.token
        if cursor.peek().sort is Sort.END and token.sort in (Sort.STRING, Sort.NUMBER):
            return Item(Literal(token.start, token.end), token.start, token.end)
        return self._lower(self._lowerer().expression, cursor.text, cursor.start)

    def optional_item(self, cursor: Cursor) -> Item | None:
        """An expression that loses only itself if it cannot be parsed."""
        lowering = self._lowerer()
        problems, gaps = len(lowering.problems), len(lowering.gaps)
        try:
            item = self.item(cursor)
        except UnreadableError:
            item = None
        if len(lowering.problems) > problems:
            item = None
        del lowering.problems[problems:], lowering.gaps[gaps:]
        return item

    def gap(self, reason: str) -> None:
        self._gaps.append(Gap(self.start, self._head_end, Reach.NAMES, reason))

    def warn(self, problem: Problem) -> None:
        self._lowerer().problems.append(problem)

    def finish(self, body: Body | None = None) -> Statement:
        lowering = self._lowering
        if lowering is None:
            names = tuple(self._tables), tuple(self._targets), tuple(self._functions)
            return Statement(self.start, self.end, self.effect, pack(body), *names, gaps=tuple(self._gaps))
        problems = lowering.problems
        return Statement(
            self.start,
            self.end,
            self.effect,
            pack(body),
            (*self._tables, *lowering.tables),
            (*self._targets, *lowering.targets),
            (*self._functions, *lowering.functions),
            tuple(map(faults.doubted, problems) if self.script.is_dynamic else problems),
            (*self._gaps, *lowering.gaps),
        )

    def failed(self, error: UnreadableError) -> Statement:
        """The statement with its effect, no body and one problem."""
        problem = error.problem
        if problem is None or problem.code is not Code.SYNTAX:
            problem = faults.unbalanced(self.script, self.start, self.end) or problem
        return self.with_problem(problem or faults.unanalysed(self.start, self._head_end, str(error)))

    def with_problem(self, problem: Problem) -> Statement:
        if self.script.is_dynamic or faults.has_template(self.script.text[self.start : self.end]):
            problem = faults.doubted(problem)
        if problem.end > self.end:  # It is in words that were added to the statement.
            problem = replace(problem, start=self.start, end=self._head_end)
        return Statement(self.start, self.end, self.effect, problems=(problem,))

    def _lowerer(self) -> Lowering:
        if self._lowering is None:
            from headwater.syntax.queries import Lowering

            self._lowering = Lowering(self.script.dialect, colon_variables=self.script.scope.is_procedural)
        return self._lowering

    def _lower(self, lower: Callable[[str, int], _Lowered], text: str, offset: int) -> _Lowered:
        from headwater.syntax.queries import Unparsable

        if self.script.lexicon.bracketed_elements and self.script.scope.is_procedural:
            text = _ELEMENT.sub(self._without_index, text)
        try:
            return lower(text, offset)
        except Unparsable as error:
            raise UnreadableError(error.problem.message, error.problem) from error

    def _without_index(self, element: re.Match[str]) -> str:
        """An element stands for its whole variable, and would otherwise read as a call."""
        name = element["name"]
        is_variable = name and self.script.scope.declares(self.script.implied(name, 0))
        return name.ljust(len(element[0])) if is_variable and not self._lowerer().is_built_in(name) else element[0]


def all_of(source: Source, offset: int) -> Select:
    """An implied `SELECT * FROM source`."""
    return Select((Item(Star(offset, offset), offset, offset),), source)


def column_item(parts: tuple[Name, ...]) -> Item:
    return Item(ColumnRef(parts), parts[0].start, parts[-1].end)
