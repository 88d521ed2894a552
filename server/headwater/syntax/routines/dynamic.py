"""The statements that run a text. `syntax/dynamic` later puts what the text says in their place."""

from collections.abc import Sequence

from headwater.model.queries import DynamicSql, Item, Opaque
from headwater.model.statements import Assign, Block, Effect, Output, Statement
from headwater.syntax.cursor import Cursor
from headwater.syntax.dml import read_targets
from headwater.syntax.draft import Draft
from headwater.syntax.routines.values import mentioned
from headwater.syntax.statements import is_output, with_effect

_CLAUSES = ("INTO", "USING", "BULK", "RETURNING", "RETURN")


def read_execute(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    """`EXECUTE [IMMEDIATE] text [INTO variables] [USING values]`."""
    cursor.advance()
    script = cursor.script
    drops_rows = script.scope.is_procedural and script.dialect.declare_sections
    if not (cursor.take("IMMEDIATE") or drops_rows) or cursor.word == "TASK":
        return []  # A prepared statement, which was read where it was prepared.
    into, effect = cursor.copy(), None if drops_rows else Output()
    if not into.seek("INTO"):
        return read_text(cursor, draft, effect)
    is_bulk = into.peek(-2) == "COLLECT"
    into.take("STRICT")
    return read_text(cursor, draft, Assign(read_targets(into), is_cursor=is_bulk))


def read_prepare(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    """`PREPARE name FROM text`, with the values of the `EXECUTE` that follows."""
    name, later = cursor.peek(), cursor.between(cursor.end, len(cursor.context.tokens))
    cursor.seek("FROM")
    using = later.until((";",)) if later.take(";", "EXECUTE", name) else later.cut(later.at)
    return run_text(cursor, draft, Output(), _bindings(using))


def read_text(cursor: Cursor, draft: Draft, effect: Effect | None) -> Sequence[Block]:
    """Reads `text [USING values]`. The effect says where the rows go."""
    blocks = mentioned(cursor.copy(), Draft.of(cursor))
    return [*blocks, *run_text(cursor.until(_CLAUSES), draft, effect, _bindings(cursor))]


def run_text(text: Cursor, draft: Draft, effect: Effect | None, bindings: Sequence[Item] = ()) -> Sequence[Block]:
    draft.effect = effect
    return [draft.finish(dynamic_sql(text, draft, bindings))]


def dynamic_sql(text: Cursor, draft: Draft, bindings: Sequence[Item] = ()) -> DynamicSql:
    draft.runs_text = True
    return DynamicSql(loose_item(text).value, *text.span, tuple(bindings))


def loose_item(cursor: Cursor) -> Item:
    """An expression that is not bound where it stands, so that no statement gathers its names."""
    return Draft.of(cursor).optional_item(cursor) or Item(Opaque(*cursor.span), *cursor.span)


def delivered_as(blocks: Sequence[Block], effect: Effect) -> Sequence[Block]:
    """The blocks, with another effect for the query that ends them, if one does."""
    last = blocks[-1] if blocks else None
    if isinstance(last, Statement) and (is_output(last) or isinstance(last.effect, Assign)):
        return [*blocks[:-1], with_effect(last, effect)]
    return blocks


def _bindings(cursor: Cursor) -> list[Item]:
    if not cursor.seek("USING"):
        return []
    values = cursor.until(_CLAUSES)
    entries = (values.group() if values.is_group else values).take_entries()
    for entry in entries:
        entry.skip_all(("IN", "OUT"))
    return list(map(loose_item, entries))
