"""Functions and procedures: their parameters, their result, and where their body is."""

from collections.abc import Sequence

from msgspec.structs import replace

from headwater.dialects.reserved import word_set
from headwater.model.names import Name, TableName
from headwater.model.queries import ColumnSpec, TableRef
from headwater.model.statements import (
    Block,
    Create,
    HandBack,
    Kind,
    Parameter,
    Return,
    Routine,
    Statement,
    Structure,
)
from headwater.model.trees import all_of
from headwater.syntax.cursor import Cursor
from headwater.syntax.ddl.tables import at_query
from headwater.syntax.ddl.types import read_type
from headwater.syntax.draft import Draft
from headwater.syntax.lexer import Token
from headwater.syntax.routines import dynamic, records, results, variables
from headwater.syntax.routines.foreign import read_foreign_body
from headwater.syntax.routines.values import read_value
from headwater.syntax.routines.walking import take_to_semicolon
from headwater.syntax.script import ParseState, RoutineScope
from headwater.syntax.statements import read_statement, with_effect, without_output
from headwater.syntax.unquoting import unquoted
from headwater.syntax.words import STRING, VARIABLE, is_identifier

SQL_LANGUAGES = word_set("SQL PLPGSQL PLSQL EDBSPL")

_MODES = word_set("IN INOUT NOCOPY OUT VARIADIC")
_AFTER_TYPE_WORD = word_set("% ( . = ARRAY DEFAULT PRECISION VARYING WITH WITHOUT [")
_STARTS_BODY = word_set(
    "BEGIN CALL CASE DECLARE DELETE IF INSERT LOOP REPEAT REPLACE RETURN SELECT SET TRUNCATE UPDATE WHILE WITH"
)


def implicit_variables(script: ParseState, offset: int, *, is_trigger: bool = False) -> list[Block]:
    names = sorted(script.dialect.implicit_variables.union(script.dialect.trigger_variables if is_trigger else ()))
    return variables.declared(script, [script.implied(name, offset) for name in names])


class RoutineReader:
    """Reads one function or procedure, from its parameters on."""

    def __init__(self, cursor: Cursor, draft: Draft, effect: Create) -> None:
        self._cursor = cursor
        self._draft = draft
        self._effect = effect
        self._is_function = effect.kind is Kind.FUNCTION
        self._parameters: list[Parameter] = []
        self._outputs: list[ColumnSpec] = []
        self._prologue: list[Block] = []
        self._result = results.scalar_result(draft, effect.name.last) if self._is_function else None
        self._result_table: Name | None = None
        self._result_columns: tuple[Name, ...] = ()
        self._returns_cursor = False
        self._signature = ""
        self._row_type = ""
        self._language = ""
        self._strings: list[Token] = []
        self._tables: set[str] = set()
        self._row_types = dict(cursor.script.scope.row_types)

    def read(self, *, returns_table: bool = False) -> Sequence[Block]:
        cursor, draft = self._cursor, self._draft
        draft.effect = self._effect
        if returns_table:
            self._result = Structure(is_open=True)
        outer = cursor.script.scope
        with cursor.scoped(replace(outer, tables=self._tables, row_types=self._row_types)):
            has_parameters = self._read_parameters()
            is_inline = self._read_options()
        draft.end = cursor.previous_stop
        if not is_inline and not self._strings and cursor.script.dialect.slash_ends_blocks:
            return self._prologue  # It is only announced here.
        if self._is_function and self._strings and not has_parameters:
            return []  # It only gives a name to a class.
        with cursor.scoped(self._scope()):
            self._prologue += records.typed_parameters(cursor.script, self._parameters)
            body = self._read_inline_body() if is_inline else self._read_quoted_body()
            body += self._epilogue(max(cursor.previous_stop, draft.end))
        if body and isinstance(body[0], Statement) and body[0].effect is self._effect:
            header, body = body[0], []
        else:
            header = draft.finish(self._result)
        blocks, parameters = (*self._prologue, *body), tuple(self._parameters)
        return [Routine(blocks, header, parameters, signature=self._signature, row_type=self._row_type)]

    def _read_parameters(self) -> bool:
        cursor = self._cursor
        if cursor.take("ON", "CLUSTER"):
            cursor.advance()
        if cursor.script.dialect.lambda_functions:
            cursor.take("AS")
            self._parameters += map(Parameter, cursor.names() if cursor.word == "(" else [cursor.name()])
            return True
        if cursor.word == "(":
            parameters = cursor.group()
            self._signature = "".join(cursor.context.source(parameters.at - 1, cursor.at).lower().split())
        elif cursor.word == VARIABLE:
            parameters = cursor.until(("AS", "WITH", "FOR"), lambda at: at.word != "AS" or at.previous != VARIABLE)
        else:
            return False
        self._prologue += variables.anchors(parameters.copy())
        for entry in parameters.take_entries():
            if not self._parameters and self._is_function and cursor.script.dialect.row_functions:
                self._row_type = _row_type(entry)
            self._read_parameter(entry)
        return True

    def _read_parameter(self, entry: Cursor) -> None:
        modes = _take_modes(entry)
        if entry.script.dialect.numbered_parameters and (not entry.peek() or entry.peek() in _AFTER_TYPE_WORD):
            is_column = not modes.isdisjoint(("OUT", "INOUT"))
            text = f"column{len(self._outputs) + 1}" if is_column else f"${len(self._parameters) + 1}"
            name = entry.script.implied(text, entry.start)
        else:
            name = entry.name()
        modes |= _take_modes(entry)
        if entry.script.dialect.has_batches and entry.last in ("OUT", "OUTPUT"):
            modes.add("INOUT")
        is_output = not modes.isdisjoint(("OUT", "INOUT"))
        self._parameters.append(Parameter(name, "OUT" not in modes or "IN" in modes, is_output, "VARIADIC" in modes))
        records.note_row_type(name, entry)
        if entry.holds("READONLY"):
            entry.take("AS")
            self._prologue += variables.table_parameter(entry, name)
        if is_output:
            self._outputs.append(read_type(entry, name))

    def _read_options(self) -> bool:
        """Reads up to a body that is not in a string, and tells whether there is one."""
        cursor, dialect = self._cursor, self._cursor.script.dialect
        while cursor and cursor.word != ";":
            word = cursor.word
            if cursor.take("RETURNS", "NULL") or cursor.take("EXECUTE", "AS") or cursor.take("EXEC", "AS"):
                cursor.advance()
            elif word == "RETURNS" or (word == "RETURN" and dialect.slash_ends_blocks):
                self._read_result()
            elif cursor.take("LANGUAGE"):
                self._language = cursor.name().text.upper()
            elif cursor.take_any(("AS", "IS")) or cursor.take("->"):
                if cursor.word != STRING:
                    return True
                self._strings = self._strings or [cursor.token]
            elif self._at_body():
                return True
            else:
                cursor.skip()
        return False

    def _at_body(self) -> bool:
        cursor = self._cursor
        word, dialect = cursor.word, cursor.script.dialect
        if cursor.peek() == ":":
            return True
        if word == "SET":
            return not dialect.declare_sections and cursor.previous != "CHARACTER"
        return word in _STARTS_BODY and (word != "WITH" or at_query(cursor))

    def _read_result(self) -> None:
        cursor = self._cursor
        cursor.advance()
        if cursor.take("SELF", "AS", "RESULT"):
            return
        if cursor.word == VARIABLE:
            self._result_table = cursor.name()
            columns = cursor.copy()
            columns.advance()
            self._prologue.append(variables.table_variable(columns, Draft.of(columns), self._result_table))
        is_table = cursor.word == "TABLE"
        self._returns_cursor = cursor.word in ("REFCURSOR", "SYS_REFCURSOR")
        result = results.read_result(cursor, self._draft, self._effect.name.last)
        if not self._is_function:
            specs = result.columns if result and is_table else ()
            self._result_columns = tuple(spec.name for spec in specs if isinstance(spec, ColumnSpec))
            return
        self._result = result
        if is_table and result and cursor.script.dialect.result_columns_are_variables:
            self._outputs = [column for column in result.columns if isinstance(column, ColumnSpec)]

    def _scope(self) -> RoutineScope:
        outer = self._cursor.script.scope
        if self._is_function and self._outputs and not self._cursor.script.dialect.slash_ends_blocks:
            self._result = Structure(tuple(self._outputs))
        elif self._is_function:
            self._outputs = []
        return RoutineScope(
            Kind.TRIGGER if self._is_function and self._result is None else self._effect.kind,
            is_procedural=not self._cursor.script.dialect.has_batches,
            is_method=outer.is_method,
            outputs=tuple(TableName((column.name,)) for column in self._outputs),
            result_columns=self._result_columns,
            returns_rows=self._result is not None and not _is_scalar(self._result),
            returns_cursor=self._returns_cursor,
            declared=outer.declared | {each.name.key for each in self._parameters},
            tables=self._tables,
            row_types=self._row_types,
            aliases=self._numbers() if self._cursor.script.dialect.numbered_parameters else {},
        )

    def _numbers(self) -> dict[str, str]:
        """Plain SQL numbers only the inputs."""
        counted = [each for each in self._parameters if each.is_input or self._language not in ("", "SQL")]
        return {f"${number}": each.name.key for number, each in enumerate(counted, 1)}

    def _read_inline_body(self) -> list[Block]:
        cursor = self._cursor
        dialect = cursor.script.dialect
        if cursor.word in ("EXTERNAL", "LANGUAGE", "MLE") or self._language not in ("", *SQL_LANGUAGES):
            take_to_semicolon(cursor)
            return []
        is_block = cursor.word in ("BEGIN", "DECLARE") or dialect.slash_ends_blocks or cursor.peek() == ":"
        if is_block or not self._is_function:
            is_sql = cursor.sees("BEGIN", "ATOMIC") and not dialect.has_batches
            blocks = cursor.script.readers.body(cursor)
            return self._returning_last(blocks) if is_sql else blocks
        cursor.take("RETURN")
        if cursor.take("TABLE"):
            self._result = Structure(is_open=True)
        return list(read_statement(take_to_semicolon(cursor)[0], self._read_formula))

    def _read_quoted_body(self) -> list[Block]:
        if not self._strings:
            return []
        if self._language not in ("", *SQL_LANGUAGES):
            return read_foreign_body(self._cursor.script, self._strings[0], self._language)
        body = unquoted(self._cursor.script, self._strings)
        script = body.script
        is_block = self._language not in ("", "SQL") or body.word in ("DECLARE", "BEGIN", "<")
        if self._is_function and not is_block and not script.dialect.quoted_statements:
            return list(read_statement(take_to_semicolon(body)[0], self._read_formula))
        if not is_block:
            return self._returning_last(script.readers.statements(body))
        offset = self._draft.start
        self._prologue += implicit_variables(script, offset, is_trigger=script.scope.kind is Kind.TRIGGER)
        parameters = [each.name for each in self._parameters]
        named = [column.name for column in self._outputs if column.name not in parameters]
        self._prologue += variables.declared(script, named)
        return script.readers.statements(body)

    def _read_formula(self, cursor: Cursor, draft: Draft) -> Sequence[Block]:
        """Reads a body that is one expression or one query."""
        self._outputs = []
        if cursor.word == "(":
            cursor = cursor.until(("OPTIONS",), lambda at: at.at == at.context.after[cursor.at])
        if self._result == Structure(is_open=True) and (at_query(cursor) or cursor.word == "FROM"):
            draft.start, draft.effect = self._draft.start, self._effect
            return [draft.finish(Structure(query=draft.query(cursor)))]
        draft.effect = Return()
        is_query = cursor.script.scope.returns_rows and at_query(cursor)
        return [draft.finish(draft.query(cursor) if is_query else read_value(cursor, draft))]

    def _returning_last(self, blocks: list[Block]) -> list[Block]:
        """The body of a function in plain SQL, whose last statement gives its result."""
        keys, self._outputs = tuple([column.name.key for column in self._outputs]), []
        if not self._is_function or not blocks:
            return list(dynamic.delivered_as(blocks, HandBack(keys))) if keys else blocks
        *earlier, last = dynamic.delivered_as(blocks, Return())
        if isinstance(last, Statement) and last.targets and last.effect is None:
            has_rows = "RETURNING" in self._cursor.script.text[last.start : last.end].upper()
            last = with_effect(last, Return()) if has_rows else last
        return [*without_output(earlier), last]

    def _epilogue(self, offset: int) -> Sequence[Block]:
        """The return that the end of a function's body implies."""
        draft = Draft(self._cursor.script, offset, offset)
        if name := self._result_table:
            draft.effect = Return()
            table = draft.reads(TableName((Name(name.text, name.key, offset, offset),)))
            return [draft.finish(all_of(TableRef(table), offset))]
        is_readable = self._language in ("", *SQL_LANGUAGES)
        return results.returned_outputs(draft, offset) if self._outputs and is_readable else []


def _row_type(parameter: Cursor) -> str:
    if not is_identifier(parameter.last):
        return ""
    name = parameter.context.name(parameter.end - 1)
    return "" if name.text.upper() in results.SCALAR_TYPES else name.key


def _take_modes(entry: Cursor) -> set[str]:
    modes = set()
    while entry.word in _MODES and entry.peek() != "":
        modes.add(entry.advance())
    return modes


def _is_scalar(result: Structure) -> bool:
    first = result.columns[0] if result.columns else None
    return isinstance(first, ColumnSpec) and first.name.key == "return"
