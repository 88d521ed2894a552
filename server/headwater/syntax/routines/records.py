"""The types that give a variable fields."""

from collections.abc import Sequence

from headwater.model.names import Name, TableName
from headwater.model.queries import Select
from headwater.model.statements import Assign, Block, Create, Kind, Like, Parameter, Structure
from headwater.model.trees import column_item
from headwater.syntax.cursor import Cursor
from headwater.syntax.ddl.columns import read_column_list
from headwater.syntax.draft import Draft
from headwater.syntax.routines.results import SCALAR_TYPES
from headwater.syntax.script import ParseState
from headwater.syntax.words import is_identifier


def note_row_type(name: Name, written_type: Cursor) -> None:
    row_types = written_type.script.scope.row_types
    if found := _row_type(written_type.copy()):
        row_types[name.key] = found
    else:
        row_types.pop(name.key, None)


def typed_parameters(script: ParseState, parameters: Sequence[Parameter]) -> list[Block]:
    """A record gives its fields to a parameter by position, as if the parameter were assigned to itself."""
    blocks: list[Block] = []
    for name in (each.name for each in parameters if each.is_input and each.name.key in script.scope.row_types):
        draft, implied = Draft(script, name.end, name.end), TableName((name,)).implied_at(name.end)
        draft.effect = Assign((implied,))
        blocks.append(draft.finish(Select((column_item(implied.parts),))))
    return blocks


def read_type_declaration(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    """`TYPE t IS RECORD (…)`, or a collection, which stands for the type of its elements."""
    cursor.advance()
    own, package = cursor.name(), cursor.script.scope.package
    qualifier = TableName(package).implied_at(own.start).parts
    draft.effect = Create(TableName((*qualifier, own)), Kind.TYPE, is_temporary=not package)
    cursor.take("IS")
    if cursor.take("RECORD") and cursor.word == "(":
        return [draft.finish(Structure(read_column_list(cursor.group(), Draft.of(cursor))))]
    if cursor.word in ("TABLE", "VARRAY", "VARYING"):
        cursor.seek("OF")
    note_row_type(own, cursor)
    element = cursor.script.scope.row_types.get(own.key)
    if not (element and package):  # Only from outside is it looked up by its own name.
        return []
    return [draft.finish(Structure((Like(draft.reads(element.implied_at(own.end)), is_guess=True),)))]


def _row_type(cursor: Cursor) -> TableName | None:
    scope = cursor.script.scope
    cursor.take("CONSTANT")
    if not (cursor.script.dialect.declare_sections and is_identifier(cursor.word)) or cursor.word in SCALAR_TYPES:
        return None
    name = TableName(tuple(cursor.dotted()))
    if len(name.parts) == 1 and (name.last.key in scope.row_types or scope.declares(name.last)):
        return scope.row_types.get(name.last.key)
    return None if cursor.word == "(" or cursor.sees("%", "TYPE") or name.last.key == "record" else name
