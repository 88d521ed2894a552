"""Puts the statements of a text in the place of the statement that runs it."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct, structs

from headwater.dialects.table import get_dialect
from headwater.model.names import Name, TableName
from headwater.model.problems import UNKNOWN_TEXT, Gap, Problem, Reach
from headwater.model.queries import (
    Branch,
    Delete,
    DynamicSql,
    Insert,
    Merge,
    ProcedureResult,
    Query,
    SetOperation,
    SetOperator,
    Update,
)
from headwater.model.statements import (
    Assign,
    Block,
    Choice,
    Declare,
    Output,
    Routine,
    SetSearchPath,
    Statement,
    Structure,
    pack,
    statements_in,
    with_statements,
)
from headwater.syntax import faults
from headwater.syntax.dynamic.assembly import Assembly
from headwater.syntax.dynamic.rewriting import rewritten
from headwater.syntax.dynamic.texts import MAX_VARIANTS, UNSURE_ARMS, Piece, Text, Variant, variants_of
from headwater.syntax.faults import Unparsable
from headwater.syntax.script import ParseState


class Run:
    """What one text says, in each of its variants."""

    def __init__(self, node: DynamicSql, text: Text, script: ParseState, done: set[Variant]) -> None:
        """`done` has the variants that were run before. A variable keeps one only if no branch has replaced it."""
        self.arms: list[Sequence[Block]] = []
        self.problem: Problem | None = None
        if node.dialect is not None:
            script = structs.replace(script, dialect_name=node.dialect, dialect=get_dialect(node.dialect))
        self._node, self._script = node, script
        self._seen: set[Statement] = set()
        variants = variants_of(text)
        self._are_sure, self._has_variants = variants.are_sure, len(variants.covering) > 1
        for variant in [each for each in variants.covering if each not in done] or variants.covering:
            self._read(variant, is_needed=True)
        for variant in variants.others:
            self._read(variant, is_needed=False)
        done.update(variants.covering)
        if not self.arms:
            self._fail(UNKNOWN_TEXT)
        elif not variants.is_whole:
            self._fail(f"it has more than {MAX_VARIANTS} possible texts, and only that many were read")

    def _read(self, variant: Variant, *, is_needed: bool) -> None:
        if not self._script.tally.budget.allows(sum([len(part.text) for part in variant if type(part) is Piece])):
            if is_needed:
                self._fail("too much dynamic SQL comes before it")
            return
        try:
            assembly = Assembly(variant, self._script)
            if self._has_variants and assembly.lacks_a_table:
                return
            reading = assembly.read(self._node.bindings)
        except (Unparsable, RecursionError):
            self._fail("its text is too long, or nested too deeply")
            return
        if reading.failure and is_needed and not self.problem:
            self.problem = reading.failure
            if assembly.has_holes:
                self.problem = faults.unanalysed_statement(self._node.start, self._node.end, UNKNOWN_TEXT)
        if is_needed or not reading.failure:
            self.arms.append(with_statements(reading.blocks, lambda each: self._kept(each, is_needed)))

    def _kept(self, statement: Statement, is_needed: bool) -> list[Statement]:
        """Variants share statements. A further combination of arms matters only for what it writes."""
        if statement in self._seen or not (is_needed or statement.targets):
            return []
        self._seen.add(statement)
        if self._are_sure:
            return [statement]
        # Its names may stand anywhere in the piece, and none is surely a mistake.
        spans = (self._node.start, self._node.end), (0, len(self._script.text))
        gaps = (Gap(*span, Reach.NAMES, UNSURE_ARMS) for span in spans)
        return [structs.replace(statement, gaps=(*statement.gaps, *gaps))]

    def _fail(self, reason: str) -> None:
        self.problem = self.problem or faults.unanalysed_statement(self._node.start, self._node.end, reason)

    def in_place_of(self, host: Statement) -> list[Block]:
        """For a host that runs statements. It takes the rows of each query among them."""
        arms, last = self.arms, []
        if isinstance(host.effect, Output) and len(arms) > 1 and (union := self._as_one_query(by_name=True)):
            arms, last = [arm[:-1] for arm in arms], self._delivered(union, host)
        arms = [with_statements(arm, lambda each: self._delivered(each, host)) for arm in arms]
        blocks: list[Block] = [*arms[0]] if len(arms) == 1 else [Choice(tuple(map(tuple, arms)))] if any(arms) else []
        is_stateful = any(isinstance(each.effect, Declare | SetSearchPath) for each in statements_in(blocks))
        if is_stateful and self._script.dialect.has_batches:  # It is a batch of its own.
            blocks, last = [Routine((*blocks, *last))], []
        has_rows = any(_rows_of(each) for arm in self.arms for each in statements_in(arm))
        if not has_rows and (host.targets or isinstance(host.effect, Assign)):
            last = [host]
        problems = (*host.problems, *filter(None, [self.problem]))
        return [*blocks, *last, *([Statement(host.start, host.end, problems=problems)] if problems else [])]

    def inside(self, host: Statement) -> Statement:
        """For a host that takes the text as a subquery."""
        if query := self._as_one_query(by_name=False):
            host = _with_rows(host, self._node, _on_server(query, self._node.server) if self._node.server else query)
        if query is None or any(arm[:-1] for arm in self.arms):
            self._fail("its text is not a single query")
        return structs.replace(host, problems=(*host.problems, self.problem)) if self.problem else host

    def _delivered(self, statement: Statement, host: Statement) -> list[Statement]:
        is_insert = isinstance(host.body(), Insert)
        is_taken = is_insert or isinstance(host.effect, Assign) or isinstance(statement.effect, Output)
        if not (is_taken and _rows_of(statement)):
            return [statement]
        filled = _with_rows(structs.replace(host, problems=(), is_dynamic=statement.is_dynamic), self._node, statement)
        return [filled if is_insert else structs.replace(filled, start=statement.start, end=statement.end)]

    def _as_one_query(self, *, by_name: bool) -> Statement | None:
        """The queries that end the variants, as their union."""
        ends = [arm[-1] for arm in self.arms if arm]
        queries = [(each, rows) for each in ends if isinstance(each, Statement) and (rows := _rows_of(each))]
        if not queries or len(queries) < len(ends) or (by_name and any(not each.effect for each, _ in queries)):
            return None
        (union, first), *others = queries
        branches = []
        for other, rows in others:
            branches.append(
                Branch(SetOperator.UNION, rows, other.start, other.start, True, by_name, is_alternative=True)
            )
            union = _with_names_of(union, other)
        return structs.replace(union, packed_body=pack(SetOperation(first, tuple(branches)))) if others else union


def _rows_of(statement: Statement) -> Query | None:
    """The query whose rows a statement gives to whatever runs it."""
    body = statement.body()
    if body is None or isinstance(body, Structure):
        return None
    if isinstance(body, Insert | Update | Delete | Merge):
        return body if body.returning else None
    return body if isinstance(statement.effect, Output) or isinstance(body, ProcedureResult) else None


def _on_server(query: Statement, server: Name) -> Statement:
    """Its names, qualified by the database that runs it."""
    own = set(query.tables)

    def swap(node: Struct) -> Struct | None:
        if not (isinstance(node, TableName) and node in own):
            return None
        return TableName((*TableName((server,)).implied_at(node.parts[0].start).parts, *node.parts))

    return rewritten(structs.replace(query, functions=()), swap)


def _with_rows(host: Statement, node: DynamicSql, query: Statement) -> Statement:
    def swap(each: Struct) -> Struct | None:
        return query.body() if type(each) is DynamicSql and each.start == node.start else None

    return _with_names_of(rewritten(host, swap), query)


def _with_names_of(host: Statement, inner: Statement) -> Statement:
    return structs.replace(
        host,
        tables=(*host.tables, *inner.tables),
        targets=(*host.targets, *inner.targets),
        functions=(*host.functions, *inner.functions),
        gaps=(*host.gaps, *inner.gaps),
        has_ctes=host.has_ctes or inner.has_ctes,
    )
