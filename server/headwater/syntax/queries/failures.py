"""How lowering says that it cannot read something."""

from headwater.model.problems import Code, Problem, Severity


class Unparsable(Exception):  # noqa: N818 - It is an outcome of ordinary input, and no fault.
    """A statement that could not be lowered."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.message)
        self.problem = problem


def syntax_error(start: int, end: int, message: str) -> Problem:
    """Only for text that is surely broken."""
    return Problem(Code.SYNTAX, Severity.ERROR, start, end, message)


def unanalysed(start: int, end: int, message: str) -> Problem:
    return Problem(Code.UNANALYSED, Severity.WARNING, start, end, message)
