"""Finds among tokens the call around a place, and the parameters of a routine as they are written."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from msgspec import Struct

from headwater.dialects.reserved import word_set
from headwater.syntax.lexer import Token, quoted_name
from headwater.syntax.words import QUOTED, VARIABLE

_RUNS = word_set("EXEC EXECUTE")
_ENDS_RUN = word_set("; BEGIN DECLARE DELETE ELSE END GO IF INSERT MERGE PRINT RETURN SELECT SET UPDATE WHILE WITH")
_ENDS_PARAMETERS = word_set("AS FOR RETURNS WITH")
_ENDS_RESULT = word_set("; AGGREGATE DETERMINISTIC PARALLEL_ENABLE PIPELINED RESULT_CACHE SQL_MACRO")
_Stretch = tuple[Token, Token]


class OpenCall(Struct):
    name: Sequence[Token]
    """Its parts. Empty for a bracket that is no call's."""
    argument: int = 0
    parameter: str = ""
    """The name that the argument is given by, if any."""
    has_brackets: bool = True


def name_ending_at(tokens: Sequence[Token], end: int) -> list[Token]:
    """The parts of the dotted name whose last token is the one before `end`."""
    parts: list[Token] = []
    while end > 0 and tokens[end - 1].is_name and tokens[end - 1].word != VARIABLE:
        parts.insert(0, tokens[end - 1])
        end = end - 2 if end > 1 and tokens[end - 2].word == "." else 0
    return parts


def unquoted_text(token: Token) -> str:
    return quoted_name(token.text) if token.word == QUOTED else token.text


def open_calls(tokens: Sequence[Token]) -> list[OpenCall]:
    """The calls that are not closed after the last token, the innermost first."""
    stack: list[OpenCall] = []
    for at, token in enumerate(tokens):
        word = token.word
        if stack and not stack[-1].has_brackets and (word in _ENDS_RUN or word in _RUNS):
            stack.pop()
        if word in ("(", "[", "{"):
            stack.append(OpenCall(name_ending_at(tokens, at) if word == "(" else ()))
        elif word in (")", "]", "}"):
            del stack[-1:]
        elif word == ";":
            stack.clear()
        elif is_run_by_name(tokens, at):
            stack.append(OpenCall(name_ending_at(tokens, at + 1), has_brackets=False))
        elif stack and word == ",":
            stack[-1].argument, stack[-1].parameter = stack[-1].argument + 1, ""
        elif stack and (word in ("=>", ":=") or (word == "=" and tokens[at - 1].word == VARIABLE)):
            stack[-1].parameter = tokens[at - 1].text
    return [call for call in reversed(stack) if call.name]


def is_run_by_name(tokens: Sequence[Token], at: int) -> bool:
    """Whether the token ends the name after `EXEC`, whose arguments have no brackets."""
    if not tokens[at].is_name or (at + 1 < len(tokens) and tokens[at + 1].word in (".", "(")):
        return False
    before = at + 1 - 2 * len(name_ending_at(tokens, at + 1))
    before -= 2 * (before > 1 and tokens[before].word == "=")  # As in `EXEC @status = p`.
    return 0 <= before < at and tokens[before].word in _RUNS


def written_parameters(tokens: Iterable[Token]) -> list[tuple[Token, Token]]:
    """The first and the last token of each. The tokens start after the routine's name."""
    entries: list[list[Token]] = [[]]
    depth = floor = 0
    for at, token in enumerate(tokens):
        word = token.word
        floor += not at and word == "("
        if not at and word not in ("(", VARIABLE):
            break
        depth += (word in ("(", "[", "<")) - (word in (")", "]", ">"))
        is_after_name = len(entries[-1]) == 1
        if depth < floor or (not depth and word in _ENDS_PARAMETERS and not is_after_name):
            break
        if word == "," and depth == floor:
            entries.append([])
        elif entries[-1] or word != "(":
            entries[-1].append(token)
    return [(entry[0], entry[-1]) for entry in entries if entry]


def announced_routines(tokens: Sequence[Token]) -> Iterator[tuple[str, Token, list[_Stretch], list[_Stretch]]]:
    """The keyword, the name, the parameters and any result of each routine in a package's specification."""
    for at, token in enumerate(tokens[:-1]):
        if token.word in ("FUNCTION", "PROCEDURE") and tokens[at + 1].is_name:
            header = list(takewhile(lambda each: each.word not in _ENDS_RESULT, tokens[at + 2 :]))
            words = [each.word for each in header[:-1]]
            result = [(header[words.index("RETURN") + 1], header[-1])] if "RETURN" in words else []
            yield token.word, tokens[at + 1], written_parameters(header), result
