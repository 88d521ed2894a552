"""Declarations and assignments, and the statements that work a cursor."""

import re
from collections.abc import Sequence

from headwater.base.patterns import lazy_pattern
from headwater.dialects.reserved import word_set
from headwater.model.names import Name, TableName
from headwater.model.queries import ColumnRef, CursorRows, Insert, Select, TableRef
from headwater.model.statements import (
    Assign,
    Block,
    ColumnUse,
    Create,
    Declare,
    Kind,
    Like,
    Output,
    Statement,
    Structure,
    pack,
)
from headwater.model.trees import column_item
from headwater.syntax.cursor import Cursor
from headwater.syntax.ddl import evolution
from headwater.syntax.ddl.heads import Head
from headwater.syntax.ddl.naming import read_search_path, take_path_setting
from headwater.syntax.ddl.tables import TableDefinition, at_query
from headwater.syntax.ddl.tags import read_set_tag
from headwater.syntax.dml import read_target, read_targets
from headwater.syntax.draft import Draft
from headwater.syntax.expressions.items import compound_assignment
from headwater.syntax.routines import dynamic, invocations, records
from headwater.syntax.routines.results import SCALAR_TYPES
from headwater.syntax.routines.values import read_value
from headwater.syntax.script import ParseState
from headwater.syntax.statements import read_statement
from headwater.syntax.words import VARIABLE, is_identifier, is_sign

_VALUE_MARKS = (":=", "=", "DEFAULT")
_TABLE_VARIABLE = lazy_pattern(
    r"\b(?:FROM|JOIN|USING|UPDATE|DELETE|(?:INSERT|MERGE)(?:\s+INTO)?)\s+(@\w+)", re.IGNORECASE
)
_CURSOR_OPTIONS = word_set("ASENSITIVE BINARY INSENSITIVE NO SCROLL")


def declared(script: ParseState, names: Sequence[Name]) -> list[Block]:
    script.scope.declared.update(name.key for name in names)
    return [Statement(names[0].start, names[-1].end, Declare(tuple(names)))] if names else []


def read_declarations(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    """`DECLARE @a int = 1, @b TABLE (…)`, in which each variable has its own type."""
    cursor.advance()
    if cursor.word != VARIABLE:
        return read_declaration(cursor, draft)
    return [block for entry in cursor.take_entries() for block in read_statement(entry, read_declaration)]


def read_declaration(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    """Reads one or more names with their type and value, or a cursor."""
    if cursor.word in ("PRAGMA", "TYPE", "SUBTYPE") and is_identifier(cursor.peek()) and cursor.peek(2) in ("IS", "("):
        types = [] if cursor.word == "PRAGMA" else records.read_type_declaration(cursor.copy(), draft)
        return [*anchors(cursor), *types]
    is_cursor = cursor.word == "CURSOR" and is_identifier(cursor.peek()) and cursor.take("CURSOR")
    names = [cursor.name()]
    while cursor.take(","):
        names.append(cursor.name())
    while cursor.take_any(_CURSOR_OPTIONS):
        pass
    if cursor.take("CURSOR") or is_cursor:
        return _read_cursor(cursor, draft, names[0])
    cursor.take("AS")
    if cursor.sees("TABLE", "("):
        cursor.advance()
        return [table_variable(cursor, draft, names[0])]
    if _is_used_as_table(cursor, names[0]):
        return [typed_table(cursor, draft, names[0])]
    is_alias = cursor.take("ALIAS", "FOR")
    written_type = cursor.copy() if is_alias else cursor.until(_VALUE_MARKS)
    records.note_row_type(names[0], written_type)
    if is_alias and (output := _unnamed_output(cursor.copy())):
        value = _assigned(cursor, draft, (TableName((names[0],)),))
        aliases = draft.script.scope.aliases
        aliases.update({key: names[0].key for key in (output, *aliases) if aliases.get(key, key) == output})
        return value  # It is not declared, since the routine hands it back after this block has ended.
    blocks = [*anchors(written_type), *_kept_by_number(draft.script, names[0]), *declared(draft.script, names)]
    if not (is_alias or cursor.take_any(_VALUE_MARKS)):
        return blocks
    value = _assigned(cursor, draft, (TableName((names[0],)),))
    return [*blocks, *value, *(_copy(names[0], other) for other in names[1:])]


def _unnamed_output(cursor: Cursor) -> str:
    """The key of the `OUT` parameter here, if it has no name of its own."""
    key = cursor.script.unaliased(cursor.name()).key
    outputs = (each.last for each in cursor.script.scope.outputs)
    return key if any(each.key == key and each.start == each.end for each in outputs) else ""


def _kept_by_number(script: ParseState, name: Name) -> list[Statement]:
    """A variable may hide the name of a parameter, but not its number."""
    numbers = [number for number, key in script.scope.aliases.items() if key == name.key]
    for number in numbers:
        del script.scope.aliases[number]
    return [_copy(name, script.implied(number, name.start)) for number in numbers]


def table_variable(cursor: Cursor, draft: Draft, name: Name) -> Statement:
    """Reads the bracket of columns."""
    draft.script.scope.tables.add(name.key)
    draft.effect = Create(TableName((name,)), Kind.TABLE, is_temporary=True)
    definition = TableDefinition(draft, Head("TABLE", set(), if_not_exists=False))
    definition.read_elements(cursor.group())
    return draft.finish(definition.structure())


def typed_table(cursor: Cursor, draft: Draft, name: Name) -> Statement:
    """Reads the name of a variable's table type."""
    draft.script.scope.tables.add(name.key)
    draft.effect = Create(TableName((name,)), Kind.TABLE, is_temporary=True)
    return draft.finish(Structure((Like(draft.reads(cursor.object_name())),)))


def table_parameter(cursor: Cursor, name: Name) -> list[Statement]:
    """Reads its type. The rows that callers give it come through the variable of its name."""
    implied, fill = TableName((name,)).implied_at(name.end), Draft(cursor.script, name.end, name.end)
    rows = Insert(TableRef(fill.writes(implied)), CursorRows(implied.last))
    return [typed_table(cursor, Draft.of(cursor), name), fill.finish(rows)]


def _is_used_as_table(cursor: Cursor, name: Name) -> bool:
    """Whether a variable with a type of the user's own holds rows, which only its use can tell."""
    ahead = cursor.copy()
    if not name.text.startswith("@") or not is_identifier(ahead.word) or ahead.word in SCALAR_TYPES:
        return False
    ahead.object_name()
    uses = _TABLE_VARIABLE.finditer(cursor.script.text, cursor.stop) if not ahead else ()
    return any(use[1].lower() == name.key for use in uses)


def _copy(original: Name, other: Name) -> Statement:
    implied = Name(original.text, original.key, other.start, other.start)
    return Statement(other.start, other.end, Assign((TableName((other,)),)), pack(Select((column_item((implied,)),))))


def anchors(cursor: Cursor) -> list[Block]:
    """The uses of columns in `table.column%TYPE`."""
    if not cursor.holds("%"):
        return []
    draft, uses = Draft.of(cursor), []
    while cursor:
        if not is_identifier(cursor.word):
            cursor.advance()
            continue
        parts = cursor.object_name().parts
        if cursor.script.scope.declares(parts[0]):
            continue
        if cursor.sees("%", "TYPE") and len(parts) > 1:
            uses.append(ColumnUse("%TYPE", (ColumnRef(parts[-1:]),), draft.reads(TableName(parts[:-1]))))
    return [draft.finish(Structure(uses=tuple(uses)))] if uses else []


def _read_cursor(cursor: Cursor, draft: Draft, name: Name) -> Sequence[Block]:
    parameters = cursor.group() if cursor.word == "(" else None
    blocks = anchors(parameters.copy()) if parameters else []
    blocks += declared(
        draft.script, [name, *(entry.name() for entry in parameters.take_entries())] if parameters else [name]
    )
    cursor.until(("FOR", "IS"))
    cursor.advance()
    return blocks if not cursor else [*blocks, *read_rows(cursor, draft, (TableName((name,)),))]


def read_rows(
    cursor: Cursor, draft: Draft, targets: tuple[TableName, ...], *, is_text: bool = False
) -> Sequence[Block]:
    """Reads what a cursor or a loop runs over: a query, dynamic SQL, or another cursor.

    `is_text` rules out the last.
    """
    effect = Assign(targets, is_cursor=True)
    draft.script.scope.declared.update(target.parts[0].key for target in targets)
    if cursor.word == "(" and cursor.peek() in ("EXECUTE", "CALL", "SHOW", "DESCRIBE"):
        cursor = cursor.group()
    if cursor.word in ("CALL", "SHOW", "DESCRIBE", "EXPLAIN"):
        return declared(draft.script, [target.parts[0] for target in targets])
    if at_query(cursor) or cursor.word in ("VALUES", "TABLE", "WITH", "INSERT", "UPDATE", "DELETE"):
        draft.effect = effect
        return [draft.finish(draft.query(_without_cursor_options(cursor)))]
    if cursor.take("EXECUTE") or is_text or not is_identifier(cursor.word) or cursor.peek() == "||":
        cursor.take("IMMEDIATE")
        return dynamic.read_text(cursor, draft, effect)
    draft.effect = effect
    return [draft.finish(CursorRows(cursor.object_name().last))]


def _without_cursor_options(cursor: Cursor) -> Cursor:
    return cursor.until(("FOR",), lambda at: at.peek() in ("UPDATE", "READ")) if cursor.holds("FOR") else cursor


def at_assignment(cursor: Cursor) -> bool:
    if is_sign(cursor.word) or cursor.peek() not in (":=", "=", ".", "[", "("):
        return False
    ahead = cursor.copy()
    ahead.advance()
    while ahead.word in (".", "[", "("):
        if ahead.take("."):
            ahead.advance()
        else:
            ahead.skip()
    return ahead.word == ":=" or (ahead.word == "=" and cursor.peek() != "(")


def read_assignment(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    """`x := value`, `@x += value` or `(x, y) = value`."""
    whole = cursor.copy()
    targets = read_targets(cursor.group()) if cursor.word == "(" else (read_target(cursor),)
    is_element = cursor.previous in (")", "]") and whole.word != "("
    if cursor.word not in _VALUE_MARKS and cursor.peek() != "=" and not cursor.sees("TO"):
        return []
    is_compound = cursor.advance() not in (*_VALUE_MARKS, "TO") and cursor.take("=")
    if cursor.take("CURSOR"):
        return _read_cursor(cursor, draft, targets[0].last)
    if is_compound and (value := draft.part(whole, compound_assignment)):
        draft.effect = Assign(targets)
        return [draft.finish(Select((value,)))]
    if is_compound or is_element:
        draft.effect = Assign(targets, keeps_value=True)
        return [draft.finish(read_value(cursor, draft))]
    return _assigned(cursor, draft, targets)


def _assigned(cursor: Cursor, draft: Draft, targets: tuple[TableName, ...]) -> Sequence[Block]:
    if cursor.sees("(", "CALL"):
        return invocations.read_call(cursor.group(), draft, targets[0])
    if cursor.word == "(" and cursor.peek() in ("EXECUTE", "SHOW", "DESCRIBE"):
        return read_rows(cursor, draft, targets)
    draft.script.scope.declared.add(targets[0].parts[0].key)
    draft.effect = Assign(targets)
    inside = cursor.copy()
    if cursor.word == "(" and (len(targets) > 1 or at_query(cursor)):
        group = inside.group()
        cursor = group if not inside and (len(targets) > 1 or group.word in ("SELECT", "WITH")) else cursor
    return [draft.finish(read_value(cursor, draft))]


def read_set(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    """`SET`, which gives values to variables or changes a setting."""
    if take_path_setting(cursor):
        return read_search_path(cursor, draft)
    if cursor.sees("SET", "TAG", "ON"):
        return read_set_tag(cursor, draft)
    cursor.advance()
    if setting := evolution.read_setting(cursor):
        return setting
    script = cursor.script
    is_named = cursor.word in ("VAR", "VARIABLE") and cursor.peek() != "=" and cursor.advance()
    word = cursor.word
    is_marked = word == VARIABLE and not script.text.startswith("@@", cursor.start)
    takes_plain_names = script.dialect.set_assigns or (
        script.scope.is_procedural and not script.dialect.declare_sections
    )
    is_plain = takes_plain_names and word != VARIABLE
    if not (is_named or is_marked or is_plain or cursor.holds("SELECT")) or word == "HIVEVAR":
        return []
    entries = [cursor.rest()] if cursor.peek(2) == "CURSOR" else cursor.take_entries()
    return [block for entry in entries for block in read_statement(entry, read_assignment)]


def read_open(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    cursor.advance()
    if not cursor or not cursor.copy().seek("FOR"):
        return []
    target = read_target(cursor)
    cursor.seek("FOR")
    blocks = read_rows(cursor, draft, (target,), is_text=True)
    scope = draft.script.scope
    is_handed_out = scope.kind is Kind.PROCEDURE and any(output.key == target.key for output in scope.outputs)
    scope.cursors.add(target.last.key)
    return dynamic.delivered_as(blocks, Output(Assign((target,), is_cursor=True))) if is_handed_out else blocks


def read_fetch(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    before = cursor.until(("INTO", "BULK"))
    is_bulk = cursor.take("BULK", "COLLECT")
    if not cursor.take("INTO") or len(before) < 2:
        return []
    source = before.between(before.end - 1, before.end)
    draft.effect = Assign(read_targets(cursor), is_cursor=is_bulk)
    return [draft.finish(CursorRows(read_target(source).last))]
