"""T-SQL's `EXEC`: procedures, their result sets, and the system procedures that matter to lineage."""

from collections.abc import Callable, Sequence

from headwater.model.names import Name, TableName
from headwater.model.queries import ColumnSpec, ExternalScript, Insert, ProcedureResult, Query, TableRef, VariableRef
from headwater.model.statements import (
    Alter,
    Block,
    ChangeColumn,
    ColumnComment,
    Output,
    Refresh,
    Rename,
    Statement,
    Structure,
)
from headwater.syntax import faults
from headwater.syntax.cursor import Cursor
from headwater.syntax.ddl.columns import read_column_list
from headwater.syntax.draft import Draft
from headwater.syntax.faults import Unparsable
from headwater.syntax.routines import dynamic
from headwater.syntax.routines.boundaries import take_statement
from headwater.syntax.words import STRING, VARIABLE, is_identifier, is_spelt_out

_SCRIPT = "sp_execute_external_script"
_DYNAMIC = "sp_executesql"
_PARAMETERS = {
    _SCRIPT: ("language", "script", "input_data_1"),
    _DYNAMIC: ("stmt", "params"),
    "sp_rename": ("objname", "newname", "objtype"),
    "sp_refreshview": ("viewname",),
    "sp_refreshsqlmodule": ("name",),
    **dict.fromkeys(
        ("sp_addextendedproperty", "sp_updateextendedproperty"),
        ("name", "value", "level0type", "level0name", "level1type", "level1name", "level2type", "level2name"),
    ),
}
"""The order of the parameters that are read."""


class _Exec:
    """An `EXEC`, taken apart."""

    def __init__(self, cursor: Cursor, draft: Draft) -> None:
        cursor.take_any(("EXEC", "EXECUTE"))
        if cursor.word == VARIABLE and cursor.peek() == "=":
            cursor.seek("=")
        self.text = cursor.group() if cursor.word == "(" else None
        self.is_remote = cursor.word == "AT"
        self.name = None if self.text is not None else cursor.object_name()
        self.procedure = self.name.last.key if self.name else ""
        self.arguments: dict[str, Cursor] = {}
        for position, entry in enumerate(cursor.until(("WITH",)).take_entries() if self.name else ()):
            self._add_argument(position, entry)
        if self.procedure == _DYNAMIC:
            self.text = self.arguments.get("stmt") or self.arguments.get("statement")
        self.result_sets = _read_result_sets(cursor, draft)

    def _add_argument(self, position: int, entry: Cursor) -> None:
        order = _PARAMETERS.get(self.procedure, ())
        parameter = order[position] if position < len(order) else str(position)
        if entry.word == VARIABLE and entry.peek() == "=":
            parameter = entry.name().key[1:]
            entry.advance()
        self.arguments[parameter] = entry
        if entry.word == VARIABLE and entry.peek() in ("OUT", "OUTPUT"):
            entry.script.scope.note(entry.copy().name(), [])

    def word(self, parameter: str) -> str:
        """An argument that is a string or a bare word, in upper case."""
        argument = self.arguments.get(parameter)
        return (argument.copy().string() or argument.word * is_spelt_out(argument.word)).upper() if argument else ""

    def rows(self, draft: Draft, columns: tuple[ColumnSpec, ...]) -> Query | None:
        if self.name and self.procedure not in (_SCRIPT, _DYNAMIC):
            variables = [each.copy() for each in self.arguments.values() if each.word == VARIABLE]
            return ProcedureResult(draft.calls(self.name), tuple(VariableRef((v.name(),)) for v in variables), columns)
        source = self.text or self.arguments.get("input_data_1")
        text = dynamic.constant(source.remaining(), draft.script) if source and not self.is_remote else None
        query = None if text is None else _read_query(text, draft)
        if self.procedure == _SCRIPT:
            return ExternalScript(query, columns)
        if source and text is None and not dynamic.is_harmless(source.remaining(), draft.script):
            draft.warn(dynamic.not_constant(source))
        return query


def read_exec(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    if cursor.peek() == "AS":
        return []
    call = _Exec(cursor, draft)
    if reader := _SYSTEM_READERS.get(call.procedure):
        return reader(call, draft)
    if call.text is not None:
        return [] if call.is_remote else dynamic.read_text(call.text, draft)
    if call.name and call.name.last.text.startswith("@"):
        return []
    if not call.result_sets:
        return [draft.finish(call.rows(draft, ()))]
    draft.effect = Output()
    first, *others = call.result_sets
    statements = [draft.finish(call.rows(draft, first))]
    for columns in others:
        further = Draft(draft.script, columns[0].name.start, draft.end)
        further.effect = Output()
        statements.append(further.finish(ExternalScript(None, columns)))
    return statements


def read_insert_exec(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    cursor.advance()
    if cursor.take("TOP"):
        cursor.skip()
    cursor.take("INTO")
    table = draft.writes(cursor.object_name())
    if cursor.take("WITH"):
        cursor.skip()
    columns = cursor.names() if cursor.word == "(" else ()
    cursor.until(("EXEC", "EXECUTE"))
    call = _Exec(cursor, draft)
    rows = call.rows(draft, call.result_sets[0] if call.result_sets else ())
    return [draft.finish(Insert(TableRef(table), rows, columns))]


def _read_result_sets(cursor: Cursor, draft: Draft) -> list[tuple[ColumnSpec, ...]]:
    if not cursor.seek("RESULT", "SETS") or cursor.word != "(":
        return []
    lists = [read_column_list(entry.group(), draft) for entry in cursor.group().take_entries() if entry.word == "("]
    return [columns for columns in lists if columns]


def _read_query(text: Cursor, draft: Draft) -> Query | None:
    """Lowers the one query in a string. Anything else that may give rows of tables gets a warning."""
    draft.script = text.script
    while text.take(";") or (text.word in ("SET", "USE") and take_statement(text)):
        pass
    if not text or text.word == "DBCC":
        return None
    start = text.start
    try:
        query = take_statement(text)
        if query.word not in ("SELECT", "WITH", "(") or any(token.word != ";" for token in text.remaining()):
            raise Unparsable(faults.unanalysed_statement(start, text.stop, "its text is not a single query"))
        return draft.query(query)
    except Unparsable as error:
        draft.warn(error.problem)
        return None


def _read_rename(call: _Exec, draft: Draft) -> Sequence[Block]:
    old, new, sort = call.arguments.get("objname"), call.arguments.get("newname"), call.word("objtype")
    if not old or not new or sort not in ("", "COLUMN", "OBJECT"):
        return []
    if new.word == VARIABLE:
        raise draft.refusal("the name is not a constant")
    name, new_name = _name_in(old, draft), _whole_name(new)
    if sort == "COLUMN" or (not sort and len(name.parts) > 2):
        if len(name.parts) < 2:
            return []
        draft.effect = Alter(TableName(name.parts[:-1]), (ChangeColumn(name.last, ColumnSpec(new_name), not sort),))
        return [draft.finish()]
    statements = [Statement(draft.start, draft.end, Rename(name, TableName((new_name,))))]
    if not sort and len(name.parts) == 2 and name.parts[0].key != draft.script.dialect.default_schema:
        # `a.b` is a table in a schema, or a column of a table.
        change = ChangeColumn(name.last, ColumnSpec(new_name), if_exists=True)
        statements.append(Statement(draft.start, draft.end, Alter(TableName(name.parts[:1]), (change,))))
    return statements


def _read_refresh(call: _Exec, draft: Draft) -> Sequence[Block]:
    module = call.arguments.get("viewname") or call.arguments.get("name")
    if not module or module.word == VARIABLE:
        return []
    return [Statement(draft.start, draft.end, Refresh(_name_in(module, draft)))]


def _name_in(argument: Cursor, draft: Draft) -> TableName:
    name = argument.object_name() if is_identifier(argument.word) else argument.name_in_strings()
    if name is None:
        raise draft.refusal("the name is not a constant")
    return name


def _whole_name(argument: Cursor) -> Name:
    """A name that is all of a string, and spans its inside."""
    token, name = argument.token, argument.name()
    if token.word != STRING:
        return name
    spaces = len(name.text) - len(name.text.rstrip())  # The database ignores those that end a name.
    start = token.start + token.text.index("'") + 1
    return Name(name.text.rstrip(), name.key.rstrip(), start, token.end - 1 - spaces)


def _read_description(call: _Exec, draft: Draft) -> Sequence[Block]:
    schema, table, column = (call.arguments.get(f"level{level}name") for level in range(3))
    is_about_table = call.word("level1type") in ("TABLE", "VIEW") and call.word("level2type") in ("", "NULL", "COLUMN")
    value = call.arguments.get("value")
    if not (schema and table and value and is_about_table and call.word("name") in ("MS_DESCRIPTION", "DESCRIPTION")):
        return []
    if any(argument and argument.word == VARIABLE for argument in (schema, table, column)):
        return []
    name = draft.reads(TableName((_whole_name(schema), _whole_name(table))))
    part = _whole_name(column) if column and call.word("level2type") == "COLUMN" else None
    return [draft.finish(Structure(comments=(ColumnComment(name, part, value.string() or ""),)))]


_SYSTEM_READERS: dict[str, Callable[[_Exec, Draft], Sequence[Block]]] = {
    "sp_rename": _read_rename,
    "sp_refreshview": _read_refresh,
    "sp_refreshsqlmodule": _read_refresh,
    "sp_addextendedproperty": _read_description,
    "sp_updateextendedproperty": _read_description,
}
