"""Reads one variant of a text as SQL, and puts each name back where the file has it."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, count, takewhile

from msgspec import Struct, structs

from headwater.base.lines import Span
from headwater.base.source_map import Origin, Segment, SourceMap
from headwater.dialects.functions import DATE_ARITHMETIC
from headwater.dialects.reserved import word_set
from headwater.model.names import RUN_TIME_PREFIX, Name, TableName, has_placeholder
from headwater.model.problems import UNKNOWN_TEXT, Gap, Problem, Reach
from headwater.model.queries import ColumnRef, Expression, Item, Literal, Opaque, VariableRef
from headwater.model.statements import (
    AddColumn,
    Alter,
    Block,
    ChangeColumn,
    ColumnChange,
    Declare,
    DropColumn,
    Routine,
    Statement,
    UnknownChange,
    statements_in,
    with_statements,
)
from headwater.syntax import faults
from headwater.syntax.cursor import Cursor
from headwater.syntax.dynamic.evaluation import variables_in
from headwater.syntax.dynamic.harmless import is_harmless
from headwater.syntax.dynamic.rewriting import Node, rewritten
from headwater.syntax.dynamic.texts import Hole, Piece, Variant
from headwater.syntax.quoting import plain_spaces
from headwater.syntax.script import ParseState, RoutineScope, Tally
from headwater.syntax.words import PLACEHOLDER, STRING, VARIABLE

_BEFORE_VALUE = word_set("= < > BETWEEN INTERVAL LIKE LIMIT OFFSET TOP")
_BEFORE_TABLE = word_set("EXISTS FROM INTO JOIN ONLY TABLE UPDATE USE VIEW")
_BEFORE_STATEMENT = word_set("; BEGIN ELSE THEN")
_CLAUSES = word_set("; SELECT VALUES")
_ORIGINS = {True: Origin.COPIED, False: Origin.GENERATED}
_WIDEST_NAME = 200


class Reading(Struct, frozen=True):
    blocks: Sequence[Block]
    failure: Problem | None
    """The first thing that may move data and was not read. The statement that holds it only has a gap."""


class Assembly:
    """The text of a variant, with a placeholder for each hole."""

    def __init__(self, variant: Variant, script: ParseState) -> None:
        texts = [part.text if isinstance(part, Piece) else f"{RUN_TIME_PREFIX}{part.name}}}" for part in variant]
        starts = list(accumulate(map(len, texts), initial=0))
        self.text = plain_spaces("".join(texts))
        self._map = SourceMap(tuple([_segment(at, part) for at, part in zip(starts, variant, strict=False)]))
        self._holes = [(at, part) for at, part in zip(starts, variant, strict=False) if isinstance(part, Hole)]
        self._blanks = [at for at, text in zip(starts, texts, strict=False) if not text]
        # Its statements are not counted: the one that runs them is.
        tally = Tally(budget=script.tally.budget)
        self._script = structs.replace(script, text=self.text, scope=RoutineScope(), tally=tally, is_dynamic=True)
        self._cursor = Cursor.over(self._script, 0, len(self.text))
        self._starts = [start for _, start, _ in self._cursor.context.tokens]
        self._moved: dict[Span, Span] = {}
        self._values: dict[int, Expression] = {}
        """What stands for a token, by the token's end."""

    @property
    def has_holes(self) -> bool:
        return bool(self._holes)

    @property
    def lacks_a_table(self) -> bool:
        """Whether an empty string stands for one, as when a variable is given that before its real values."""
        words, gaps = self._cursor.words, (at for at in self._blanks if not self.text[at : at + 1].strip(" \n\t;,()"))
        return any(words[bisect_left(self._starts, at) - 1] in _BEFORE_TABLE for at in gaps)

    def name(self) -> TableName:
        return self._placed(self._cursor.copy().object_name())

    def read(self, bindings: Sequence[Item]) -> Reading:
        blocks = self._script.readers.statements(self._cursor.copy())
        gaps = list(self._examine_holes())
        self._bind_markers(bindings)
        statements = [each for each in statements_in(blocks) if each.end > each.start]
        failures = [each.problems[0] for each in statements if each.problems and not self._is_harmless(each)]
        for gap in gaps:  # A statement that is passed over may end in a hole that holds more.
            is_read = any(each.start <= gap.start < each.end for each in statements)
            if not (is_read or is_harmless(self._words_around(gap.start, statements))):
                failures.append(faults.unanalysed_statement(gap.start, gap.end, UNKNOWN_TEXT))
        has_own = any(isinstance(each, Routine) for each in blocks) or any(
            isinstance(s.effect, Declare) for s in statements
        )
        is_dynamic = not (has_own or self._script.dialect.variable_qualifier)
        blocks = with_statements(
            blocks, lambda each: self._finished(structs.replace(each, is_dynamic=is_dynamic), gaps)
        )
        return Reading(self._placed(tuple(blocks)), self._placed(failures[0]) if failures else None)

    def _finished(self, statement: Statement, gaps: Sequence[Gap]) -> list[Statement]:
        own = [gap for gap in gaps if statement.start <= gap.start < statement.end]
        if statement.problems and (
            self._is_harmless(statement) or len(self._words(statement.start, statement.end)) < 2
        ):
            return []
        own += [Gap(each.start, each.end, Reach.ANYTHING, each.message) for each in statement.problems]
        effect = statement.effect
        if isinstance(effect, Alter):
            effect = Alter(effect.name, tuple([sure for change in effect.changes for sure in sure_changes(change)]))
        return [structs.replace(statement, effect=effect, problems=(), gaps=(*own, *statement.gaps))]

    def _examine_holes(self) -> Iterator[Gap]:
        """Gives those that may hold any SQL. Of those that are values, it notes the variables that they carry."""
        context = self._cursor.context
        words, clause, passed = context.words, "", 0
        for offset, hole in self._holes:
            at = bisect_right(self._starts, offset) - 1
            if at < 0 or context.tokens[at][2] <= offset:
                continue  # It is in a comment.
            clause = next((word for word in reversed(words[passed:at]) if word in _CLAUSES), clause)
            passed, first = at, at
            while words[first - 1] == ".":
                first -= 2
            is_value = words[at] == STRING or hole.is_value or words[at - 1] in _BEFORE_VALUE
            is_value |= words[at - 1] == "(" and words[at + 1] == "," and words[at - 2] in DATE_ARITHMETIC  # A part.
            if words[at] in (STRING, PLACEHOLDER) and (is_value or clause == "VALUES") and hole.variables:
                self._carry(context.tokens[at][2], hole)
            if not (is_value or words[at + 1] == "." or words[first - 1] in _BEFORE_TABLE):
                yield Gap(*context.span(at, at + 1), Reach.ANYTHING, UNKNOWN_TEXT)

    def _carry(self, end: int, hole: Hole) -> None:
        earlier = self._values.get(end)
        self._values[end] = Opaque(hole.start, hole.end, (*([earlier] if earlier else []), *hole.variables))

    def _bind_markers(self, bindings: Sequence[Item]) -> None:
        """`$1`, `?` and `:name` take values by position, unless the values have names."""
        context, numbers = self._cursor.context, count()
        named = {item.alias.key.lstrip("@"): item for item in bindings if item.alias}
        positional = [item for item in bindings if not item.alias]
        seen: dict[str, int] = {}
        for word, start, end in context.tokens if bindings else ():
            if word not in ("?", VARIABLE, PLACEHOLDER):
                continue
            sign, label = self.text[start], context.key(self.text[start + 1 : end])
            item = named.get(label) if sign in "@:" else None
            if item is None and (sign in "?:" or (sign == "$" != context.dialect.position_sign and label.isdecimal())):
                if label.isdecimal() and not context.dialect.slash_ends_blocks:
                    position = int(label[:9]) - 1
                elif context.words[0] in ("BEGIN", "DECLARE") and label:  # In a block, a repeat is the same value.
                    position = seen.setdefault(label, len(seen))
                else:
                    position = next(numbers)
                item = positional[position] if 0 <= position < len(positional) else None
            if item:
                variables = variables_in(item.value)
                is_variable = isinstance(item.value, ColumnRef | VariableRef)
                self._values[end] = variables[0] if is_variable else Opaque(item.start, item.end, variables)

    def _is_harmless(self, statement: Statement) -> bool:
        return is_harmless(self._words(statement.start, statement.end))

    def _words_around(self, offset: int, statements: Sequence[Statement]) -> list[str]:
        """Those of the statement at an offset, which is none of the `statements`."""
        start = max((each.end for each in statements if each.end <= offset), default=0)
        end = min((each.start for each in statements if each.start > offset), default=len(self.text))
        before, after = self._words(start, offset), self._words(offset, end)
        head = list(takewhile(lambda word: word not in _BEFORE_STATEMENT, reversed(before)))
        return [*reversed(head), *takewhile(lambda word: word != ";", after)]

    def _words(self, start: int, end: int) -> list[str]:
        return self._cursor.words[bisect_left(self._starts, start) : bisect_left(self._starts, end)]

    def _placed(self, node: Node) -> Node:
        return rewritten(node, self._swap, self._move)

    def _swap(self, node: Struct) -> Struct | None:
        if type(node) is Name:
            start, end = self._move(node.start, node.end)
            if end - start > _WIDEST_NAME:  # Its parts are far apart.
                start, end = self._move(node.end - 1, node.end)
            return Name(node.text, node.key, start, end)
        if not self._values:
            return None
        if isinstance(node, Literal | Opaque):
            return self._values.get(node.end)
        if isinstance(node, VariableRef | TableName) and (value := self._values.get(node.parts[0].end)):
            if isinstance(value, VariableRef):
                return type(node)((*value.parts, *self._placed(node.parts[1:])))
            return value if isinstance(node, VariableRef) else None
        return None

    def _move(self, start: int, end: int) -> Span:
        """A name, its reference and its item have one span, so most are asked for several times."""
        if (moved := self._moved.get((start, end))) is None:
            low, high = self._map.to_source(start, end)
            moved = self._moved[start, end] = low, high if end > start else low
        return moved


def _segment(at: int, part: Piece | Hole) -> Segment:
    return Segment(at, part.start, part.end, _ORIGINS[type(part) is Piece and part.is_copy])


def sure_changes(change: ColumnChange) -> list[ColumnChange]:
    """A column that is added under an unknown name may be any. One that is dropped so may be none of ours."""
    if isinstance(change, DropColumn | ChangeColumn) and has_placeholder(change.name.text):
        if isinstance(change, ChangeColumn) and change.column.name != change.name:
            return [UnknownChange()]
        return (
            [structs.replace(change, if_exists=True)] if isinstance(change, ChangeColumn) and change.column.type else []
        )
    is_unnamed = isinstance(change, AddColumn | ChangeColumn) and has_placeholder(change.column.name.text)
    return [UnknownChange() if is_unnamed else change]
