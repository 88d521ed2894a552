"""How the parser says that text is surely broken, or merely could not be read."""

from headwater.base.patterns import lazy_pattern
from headwater.dialects.record import Dialect
from headwater.model.names import PLACEHOLDER, UNQUOTED_PLACEHOLDER
from headwater.model.problems import Code, Problem, Severity
from headwater.syntax.lexer import scan
from headwater.syntax.words import UNCLOSED

_TEMPLATE = lazy_pattern(rf"{PLACEHOLDER.pattern}|{UNQUOTED_PLACEHOLDER}|\{{[\w.]*+\}}|&&?\w|\{{[{{%]")


class Unparsable(Exception):  # noqa: N818 - It is an outcome of ordinary input, and no fault.
    """A statement, or a part of one, could not be read."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.message)
        self.problem = problem


def syntax_error(start: int, end: int, message: str) -> Problem:
    """Only for text that is surely broken."""
    return Problem(Code.SYNTAX, Severity.ERROR, start, end, message)


def unanalysed(start: int, end: int, message: str) -> Problem:
    return Problem(Code.UNANALYSED, Severity.WARNING, start, end, message)


def unanalysed_statement(start: int, end: int, reason: str) -> Problem:
    return unanalysed(start, end, f"this statement was not analysed: {reason}")


def doubted(problem: Problem) -> Problem:
    """A syntax error as a warning, for text that the database may never see as it stands."""
    return unanalysed_statement(problem.start, problem.end, problem.message) if problem.code is Code.SYNTAX else problem


def has_template(text: str) -> bool:
    return _TEMPLATE.search(text) is not None


def unbalanced(text: str, start: int, end: int, dialect: Dialect) -> Problem | None:
    """The error for a quote, comment or bracket that lacks its partner."""
    brackets: list[int] = []
    for word, first, last in scan(text, start, end, dialect):
        if word == UNCLOSED:
            if text[first] == "/":  # Some databases let the end of the text close a comment.
                return unanalysed_statement(first, first + 2, "this comment is not closed")
            width = text.index("$", first + 1) + 1 - first if text[first] == "$" else 1
            return syntax_error(first, first + width, "this quote is not closed")
        if word == "(":
            brackets.append(first)
        elif word == ")":
            if not brackets:
                return syntax_error(first, last, "this bracket closes nothing")
            brackets.pop()
    return syntax_error(brackets[-1], brackets[-1] + 1, "this bracket is never closed") if brackets else None
