"""Walks a script, follows the text of its variables, and expands each statement that runs one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct, structs

from headwater.base.patterns import lazy_pattern
from headwater.model.names import PLACEHOLDER, Name, TableName, has_placeholder
from headwater.model.queries import DynamicSql, Insert, Select, VariableRef
from headwater.model.statements import (
    Assign,
    Block,
    Choice,
    Create,
    Declare,
    Invoke,
    Jump,
    Loop,
    Routine,
    Statement,
    statements_in,
)
from headwater.syntax.dynamic.assembly import Assembly
from headwater.syntax.dynamic.evaluation import Evaluator, hole_for
from headwater.syntax.dynamic.rewriting import rewritten
from headwater.syntax.dynamic.running import Run
from headwater.syntax.dynamic.texts import (
    Piece,
    Text,
    Variant,
    either,
    has_pieces,
    is_within_limits,
    start_of,
    substituted,
    variants_of,
)
from headwater.syntax.faults import Unparsable
from headwater.syntax.script import ParseState

_VARIABLE = lazy_pattern(rf"{PLACEHOLDER.pattern}|\A[:$]\w+\Z")


def expanded(blocks: list[Block], script: ParseState) -> list[Block]:
    """`script` has the text that the blocks were read from."""
    return _Walk(script).blocks(blocks)


class _Walk:
    def __init__(self, script: ParseState) -> None:
        self._script = script
        self._evaluator = Evaluator(script)
        self._values: dict[str, Text] = {}
        self._done: set[Variant] = set()
        self._shared: set[str] = set()
        """What the routines of a package assign. Its value at the start of any of them is not known."""
        self._only_assigns = False
        self._left: list[dict[str, Text]] | None = None
        """In a loop, the values with which an iteration was left early."""

    def blocks(self, blocks: Sequence[Block]) -> list[Block]:
        found: list[Block] = []
        for block in blocks:
            if isinstance(block, Statement):
                found += self._statement(block)
            elif isinstance(block, Choice):
                found.append(Choice(self._arms(block.arms, block.jumps), block.jumps))
            else:
                found.append(self._loop(block) if isinstance(block, Loop) else self._routine(block))
        return found

    def _arms(self, arms: Sequence[Sequence[Block]], jumps: Sequence[Jump] = ()) -> tuple[tuple[Block, ...], ...]:
        before, outcomes, found = self._values, [], []
        for arm, jump in zip(arms, jumps or [Jump.NONE] * len(arms), strict=True):
            self._values = dict(before)
            found.append(tuple(self.blocks(arm)))
            if jump is Jump.OUT_OF_ITERATION and self._left is not None:
                self._left.append(self._values)
            elif jump is not Jump.OUT_OF_ROUTINE:
                outcomes.append(self._values)
        self._merge(outcomes or [before])
        return tuple(found)

    def _merge(self, outcomes: Sequence[dict[str, Text]]) -> None:
        """An arm that leaves a variable with no value adds nothing. One that leaves it unknown adds a hole."""
        decision, self._values = self._evaluator.new_decision(), {}
        for key in dict.fromkeys(key for outcome in outcomes for key in outcome):
            if all(outcome.get(key) is outcomes[0].get(key) for outcome in outcomes):
                self._values[key] = outcomes[0][key]
                continue
            given = next((text for outcome in outcomes if (text := outcome.get(key))), ())
            at = start_of(given)
            unknown = hole_for(VariableRef((Name(key, key, at, at),)), at, at)
            text = either(decision, [outcome.get(key, unknown) or given for outcome in outcomes])
            if (given or all(key in outcome for outcome in outcomes)) and is_within_limits(text):
                self._values[key] = text

    def _loop(self, loop: Loop) -> Loop:
        """Its body is read as it runs the first time, and the second."""
        if not self._only_assigns and any(statement.runs_text for statement in statements_in(loop.body)):
            self._only_assigns = True
            self._iteration(((), loop.body))
            self._only_assigns = False
        return structs.replace(loop, body=self._iteration((loop.body, ()))[0])

    def _iteration(self, arms: Sequence[Sequence[Block]]) -> tuple[tuple[Block, ...], ...]:
        outer, self._left = self._left, []
        found = self._arms(arms)
        self._merge([self._values, *self._left])
        self._left = outer
        return found

    def _routine(self, routine: Routine) -> Routine:
        outer = self._values
        hidden = {each.name.key for each in routine.parameters}
        unknown = hidden | self._shared if routine.header else hidden
        self._values = {key: text for key, text in outer.items() if key not in unknown}
        members = [each for each in routine.body if isinstance(each, Routine) and each.header]
        self._shared.update(key for statement in statements_in(members) for key in _set_by(statement))
        header = routine.header and self._as_subqueries(routine.header)
        body = tuple(self.blocks(routine.body))
        hidden.update(name.key for each in routine.body if isinstance(each, Statement) for name in _declared(each))
        kept = {key: text for key, text in self._values.items() if key not in hidden}
        self._values = outer if header else kept | {key: text for key, text in outer.items() if key in hidden}
        return structs.replace(routine, body=body, header=header)

    def _statement(self, statement: Statement) -> list[Block]:
        blocks: list[Block] = [statement]
        if statement.runs_text and not self._only_assigns:
            body, host = statement.body(), structs.replace(statement, runs_text=False)
            node = body.query if isinstance(body, Insert) else body
            if isinstance(node, DynamicSql):
                blocks = self._run(node).in_place_of(host)
                for inner in statements_in(blocks):
                    self._forget(inner)
                return blocks
            blocks = self._with_names(self._as_subqueries(statement))
        self._assign(statement)
        return blocks

    def _run(self, node: DynamicSql) -> Run:
        text = self._evaluator.text_of(node.text, self._values, (node.start, node.end))
        return Run(node, text, self._script, self._done)

    def _as_subqueries(self, statement: Statement) -> Statement:
        nodes: list[DynamicSql] = []
        if statement.runs_text and not self._only_assigns:
            rewritten(statement, lambda each: nodes.append(each) if type(each) is DynamicSql else None)
            statement = structs.replace(statement, runs_text=False)
        for node in nodes:
            statement = self._run(node).inside(statement)
        return statement

    def _with_names(self, statement: Statement) -> list[Block]:
        """The statement, once for each table that its `IDENTIFIER(variable)` may name."""
        made = [statement.effect.name] if isinstance(statement.effect, Create) else []
        options = {name: found for name in (*statement.tables, *made) if (found := list(self._meanings(name)))}

        def version(number: int) -> Statement:
            def swap(node: Struct) -> Struct | None:
                own = options.get(node) if isinstance(node, TableName) else None
                return own[number % len(own)] if own else None

            return rewritten(statement, swap)

        arms = tuple([(version(number),) for number in range(max(map(len, options.values()), default=0))])
        return [Choice(arms)] if arms[1:] else list(arms[0]) if arms else [statement]

    def _meanings(self, name: TableName) -> Iterator[TableName]:
        if not any(has_placeholder(part.text) for part in name.parts):
            return
        parts: list[Piece] = []
        for part in name.parts:
            parts += Piece(".", part.start, part.start), Piece(part.text, part.start, part.end)

        def value(variable: re.Match[str]) -> Text:
            key = self._script.dialect.key(variable[0].strip("${}:"))
            return self._values.get(key) or (Piece(variable[0], name.parts[0].start, name.last.end),)

        variants = variants_of(substituted(tuple(parts[1:]), _VARIABLE, value))
        try:
            found = [Assembly(variant, self._script).name() for variant in variants.covering]
        except Unparsable:
            return
        if variants.is_whole and any(each.key != name.key for each in found):
            yield from found

    def _assign(self, statement: Statement) -> None:
        effect, earlier = statement.effect, self._values
        texts: dict[str, Text] = {}
        if isinstance(effect, Assign) and not effect.keeps_value:
            body = statement.body()
            items = body.items if isinstance(body, Select) and len(body.items) == len(effect.targets) else ()
            for target, item in zip(effect.targets, items, strict=False):
                if len(target.parts) == 1:
                    texts[target.last.key] = self._evaluator.text_of(item.value, earlier, (item.start, item.end))
        self._forget(statement)
        self._values.update((key, text) for key, text in texts.items() if not text or has_pieces(text))
        self._values.update((name.key, ()) for name in _declared(statement))

    def _forget(self, statement: Statement) -> None:
        for key in _set_by(statement):
            self._values.pop(key, None)


def _set_by(statement: Statement) -> list[str]:
    effect = statement.effect
    if isinstance(effect, Invoke):
        return [each.variable.parts[0].key for each in effect.receivers if each.is_sure]
    return [target.parts[0].key for target in effect.targets] if isinstance(effect, Assign) else []


def _declared(statement: Statement) -> tuple[Name, ...]:
    return statement.effect.names if isinstance(statement.effect, Declare) else ()
