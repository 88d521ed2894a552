"""Lowers queries, the statements that write rows, and expressions to the IR.

Clauses and lists are cut from the tokens before they are read, so that one broken or unknown part spares the rest.
"""

from collections.abc import Callable
from typing import TypeVar

from headwater.base.faults import described
from headwater.dialects import vocabulary
from headwater.model.names import TableName
from headwater.model.problems import Code, Gap, Problem, Reach
from headwater.model.queries import Item, Query
from headwater.syntax.expressions import items
from headwater.syntax.expressions.parser import expression
from headwater.syntax.queries import queries
from headwater.syntax.queries.context import HIDDEN_SQL, Context
from headwater.syntax.queries.cursor import Cursor
from headwater.syntax.queries.failures import Unparsable, unanalysed

__all__ = ["Lowering", "Unparsable"]

_Result = TypeVar("_Result")


class Lowering:
    """Lowers the parts of one statement, and gathers what `Statement` says about them."""

    def __init__(self, dialect: str, *, colon_variables: bool = False) -> None:
        """With `colon_variables`, as inside a routine, `:x` is a variable rather than a placeholder."""
        self._dialect = dialect
        self._colon_variables = colon_variables
        self.tables: list[TableName] = []
        self.targets: list[TableName] = []
        self.functions: list[TableName] = []
        self.problems: list[Problem] = []
        self.gaps: list[Gap] = []

    def query(self, text: str, offset: int) -> Query:
        """Spans are `offset` plus the position in the text. Raises `Unparsable`, and nothing else."""
        return self._lower(text, offset, queries.query)

    def expression(self, text: str, offset: int) -> Item:
        return self._lower(text, offset, items.item)

    def is_built_in(self, function: str) -> bool:
        return function.upper() in vocabulary.function_names(self._dialect)

    def _lower(self, text: str, offset: int, read: Callable[[Cursor], _Result]) -> _Result:
        context, result = self._attempt(text, offset, read)
        for start, end in context.suspect_placeholders():
            blanked = text[:start] + " " * (end - start) + text[end:]
            retried, retried_result = self._attempt(blanked, offset, read)
            if not (retried.error or retried.warning):
                context, result = retried, retried_result
                context.gaps.append(Gap(offset + start, offset + end, Reach.ANYTHING, HIDDEN_SQL))
                break
        if isinstance(result, Unparsable):
            raise Unparsable(context.sure_error() or result.problem) from result.__cause__
        self._gather(context)
        return result

    def _attempt(
        self, text: str, offset: int, read: Callable[[Cursor], _Result]
    ) -> tuple[Context, _Result | Unparsable]:
        context = Context(text, offset, self._dialect, self._colon_variables, queries.query, items.item, expression)
        try:
            return context, read(Cursor(context, 0, len(context.tokens)))
        except Unparsable as unparsable:
            failure = unparsable
        except RecursionError:
            failure = Unparsable(unanalysed(*context.span(0, 1), "the SQL is nested too deeply"))
        except Exception as error:  # A fault of ours must cost one statement, and say so.
            failure = Unparsable(unanalysed(*context.span(0, 1), described(error)))
            failure.__cause__ = error
        context.warning = failure.problem
        return context, failure

    def _gather(self, context: Context) -> None:
        self.tables += context.tables
        self.targets += context.targets
        self.functions += dict.fromkeys(context.functions)
        self.gaps += context.gaps
        problem = context.sure_error() or context.warning
        if problem and not any(earlier.code is Code.SYNTAX for earlier in self.problems):
            self.problems.append(problem)
