"""Dynamic SQL with holes in it. Where the holes are values or qualifiers, the rest still says what goes where."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from headwater.dialects.reserved import word_set
from headwater.model.statements import AddColumn, Alter, Block, Create, Kind, Statement, UnknownChange
from headwater.syntax import faults
from headwater.syntax.cursor import Cursor
from headwater.syntax.lexer import Token, string_interior
from headwater.syntax.script import ParseState, StatementCount
from headwater.syntax.unquoting import unquoted
from headwater.syntax.words import NUMBER, STRING

_JOINTS = word_set("+ || , CHAR CHR NCHAR ( )")
_WRITES = re.compile(r"\b(?:INSERT|REPLACE|MERGE|UPDATE|DELETE|CREATE|ALTER)\b", re.IGNORECASE)
_SPECIFIER = re.compile(r"%(?:\d\$)?[ILsdftT](?![^\W_])")
_HOLE = "\0"
_SHORTEST_HOLE = len("{}")
_QUALIFIER_HOLE = re.compile(r"""(?<![\w\0.`"\[])(?:\0++\.|(?!))++""")
_OTHER_HOLE = re.compile(r"\0++")


def sketched_writes(value: Sequence[Token], script: ParseState) -> list[Block]:
    """The statements that are sound whatever fills the holes, and that name all their tables outright.

    Of an `ALTER TABLE`, all that is sure is that the table may have further columns.
    """
    is_formatted = bool(value) and value[0].word == "FORMAT"
    strings = _outermost_strings(value)[: 1 if is_formatted else None]
    is_in_order = all(first.end <= second.start for first, second in pairwise(strings))
    if not is_in_order or not any(_WRITES.search(string.text) for string in strings):
        return []
    whole = unquoted(script, strings)
    text = _with_holes(whole, strings, value, script)
    if not is_formatted and any(token.word not in _JOINTS for token in value[value.index(strings[-1]) + 1 :]):
        text += _HOLE * _SHORTEST_HOLE
    text = _SPECIFIER.sub(lambda match: _HOLE * len(match[0]), text) if is_formatted else text
    text = _OTHER_HOLE.sub(_placeholder, _QUALIFIER_HOLE.sub(lambda match: " " * len(match[0]), text))
    scope = replace(script.scope, values={}, executed={})
    inner = replace(
        script, text=script.text[: whole.context.start] + text, scope=scope, tally=StatementCount(), is_dynamic=True
    )
    blocks = script.readers.statements(Cursor.over(inner, whole.context.start, len(inner.text)))
    return [kept for each in blocks if isinstance(each, Statement) and (kept := _sure_part(each))]


def _outermost_strings(value: Sequence[Token]) -> list[Token]:
    """The strings that are joined, and not those that a function inside the expression takes."""
    strings, depth = [], 0
    level = 1 if value and value[0].word in ("CONCAT", "FORMAT", "(") else 0
    for token in value:
        depth += (token.word == "(") - (token.word == ")")
        if token.word == STRING and depth == level:
            strings.append(token)
    return strings


def _with_holes(whole: Cursor, strings: Sequence[Token], value: Sequence[Token], script: ParseState) -> str:
    """The text, with a hole wherever something unknown stands between two strings."""
    text = whole.script.text
    operands = [token for token in value if token.word not in _JOINTS and token.word != NUMBER]
    neighbours = set(pairwise(operands))
    parts, offset = [], whole.context.start
    for first, second in pairwise(strings):
        if (first, second) not in neighbours:
            start = string_interior(script.text, first.start, first.end, script.dialect)[1]
            end = string_interior(script.text, second.start, second.end, script.dialect)[0]
            parts += [text[offset:start], _HOLE * (end - start)]
            offset = end
    return "".join([*parts, text[offset : whole.context.stop]])


def _placeholder(hole: re.Match[str]) -> str:
    return "{" + "_" * (len(hole[0]) - 2) + "}"


def _sure_part(statement: Statement) -> Statement | None:
    effect = statement.effect
    if isinstance(effect, Alter) and not faults.has_template(effect.name.last.text):
        may_add = any(isinstance(change, AddColumn | UnknownChange) for change in effect.changes)
        return Statement(statement.start, statement.end, Alter(effect.name, (UnknownChange(),))) if may_add else None
    return statement.with_gap("some of its text is known only when it runs") if _is_sound(statement) else None


def _is_sound(block: Statement) -> bool:
    if block.problems or not block.packed_body:
        return False
    made = [block.effect.name] if isinstance(block.effect, Create) and block.effect.kind is Kind.TABLE else []
    moves_data = bool(block.targets) or bool(made and block.tables)
    return moves_data and not any(faults.has_template(table.last.text) for table in (*made, *block.tables))
