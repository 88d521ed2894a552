"""Tells text that is surely broken from text that merely could not be read."""

import re

from headwater.model.problems import Code, Problem, Severity
from headwater.syntax.lexer import NAME_PLACEHOLDER, Sort, Token, tokens_in
from headwater.syntax.script import ParseState

_TEMPLATE = re.compile(rf"{NAME_PLACEHOLDER}|\{{[{{%]")


def unanalysed(start: int, end: int, reason: str) -> Problem:
    return Problem(Code.UNANALYSED, Severity.WARNING, start, end, f"this statement was not analysed: {reason}")


def syntax_error(start: int, end: int, message: str) -> Problem:
    return Problem(Code.SYNTAX, Severity.ERROR, start, end, message)


def doubted(problem: Problem) -> Problem:
    """A syntax error as a warning, for text that the database may never see as it stands."""
    return unanalysed(problem.start, problem.end, problem.message) if problem.code is Code.SYNTAX else problem


def has_template(text: str) -> bool:
    return _TEMPLATE.search(text) is not None


def unbalanced(script: ParseState, start: int, end: int) -> Problem | None:
    """The error for a quote, comment or bracket that lacks its partner."""
    brackets: list[Token] = []
    for token in tokens_in(script.text, start, end, script.lexicon):
        if token.sort is Sort.UNCLOSED:
            if token.text == "/*":  # Some databases let the end of the text close it.
                return unanalysed(token.start, token.start + 2, "this comment is not closed")
            return syntax_error(token.start, token.start + len(token.text), "this quote is not closed")
        if token.word == "(":
            brackets.append(token)
        elif token.word == ")":
            if not brackets:
                return syntax_error(token.start, token.end, "this bracket closes nothing")
            brackets.pop()
    return syntax_error(brackets[-1].start, brackets[-1].end, "this bracket is not closed") if brackets else None
