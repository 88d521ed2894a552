"""The edit that adds a missing column to its relation's definition."""

import re

from headwater.base.source_map import Origin
from headwater.binder.grouping import aggregates
from headwater.diagnostics.evidence import Cause
from headwater.dialects.table import get_dialect
from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.model.edits import Edit
from headwater.model.files import Location, SourceFile
from headwater.model.names import Name
from headwater.model.queries import ColumnSpec, Select, With
from headwater.model.statements import Kind, Structure
from headwater.syntax.reader import cursor_over

_BLOCK_TAG = re.compile(r"\{%[-+]?\s*+(end)?(?:for|if)\b")
_COMMENT_AFTER = re.compile(r"(?:[ \t]*+(?P<comma>,))?(?P<comment>[ \t]*+(?:(?:--|#)[^\r\n]*+|/\*[^\r\n]*?\*/))")


def addition(index: Index, cause: Cause, name: str, reader: str) -> tuple[str, Edit] | None:
    """A title, and the edit. `reader` is the path of the file that misses the column."""
    definition, maker = index.registry.definitions[cause.relation], index.registry.makers[cause.relation]
    file = index.file(maker.path)
    has_run = definition.place.is_migration and maker.path != reader
    if file is None or definition.is_fallback or has_run or maker.statement.problems or maker.statement.is_partial:
        return None
    if "'" in name:
        return None  # The definition may stand in a string.
    rules, body = get_dialect(file.dialect), maker.statement.body()
    structure = body if isinstance(body, Structure) else Structure(query=body)
    title, column = f'Add column "{name}" to "{definition.name}"', Name(name, cause.key, 0, 0)
    if structure.query is not None:
        edit = None if structure.columns else _to_select_list(index, file, maker, structure, column)
        return (title, edit) if edit else None
    specs = [each for each in structure.columns if isinstance(each, ColumnSpec) and not each.is_partition]
    written = [each.name.start for each in specs if each.name.end > each.name.start]
    if definition.kind is not Kind.TABLE or not written or file.sql != file.text:
        return None
    if any(each.name.key == cause.key for each in specs):
        return None  # It was there, and has been dropped or renamed since.
    start = written[-1]
    entry = cursor_over(index.sql(maker, (start, maker.statement.end)), file.dialect).until((",", ")"))
    last = index.locate(maker, (start, start + entry.stop))
    return f"{title}, as {rules.text_type}", _after(file, last, f"{rules.spell(name, cause.key)} {rules.text_type}")


def _to_select_list(index: Index, file: SourceFile, maker: Step, structure: Structure, name: Name) -> Edit | None:
    """Only where one of the query's sources has the column, and selecting it leaves the rows as they are."""
    query = structure.query.query if isinstance(structure.query, With) else structure.query
    selection = next((each for each in index.trace(maker).selects if each.select == query), None)
    if not (isinstance(query, Select) and query.items and selection):
        return None
    if query.group_by or query.group_by_all or query.is_distinct:
        return None
    rules, ranges, last = get_dialect(file.dialect), selection.scope.ranges, query.items[-1]
    owners = [each for each in ranges if each.table.find(name)]
    is_aggregate = any(aggregates(item.value, rules) for item in query.items)
    span = last.start, max(last.end, last.alias.end if last.alias else 0)
    place = index.locate(maker, span)
    is_written_once = index.origin(maker, span) is Origin.COPIED and _is_outside_blocks(file.text, place.end)
    if len(owners) != 1 or is_aggregate or not is_written_once or selection.table.find(name):
        return None
    qualifier = f"{rules.spell(owners[0].name, owners[0].key)}." if len(ranges) > 1 and owners[0].name else ""
    return _after(file, place, qualifier + rules.spell(name.text, name.key))


def _is_outside_blocks(text: str, offset: int) -> bool:
    """Whether no loop or condition of a template is open there."""
    tags = _BLOCK_TAG.findall(text, 0, offset)
    return tags.count("end") == tags.count("")


def _after(file: SourceFile, last: Location, entry: str) -> Edit:
    """Adds an entry to a list, in the layout of its last one, whose comment stays with it."""
    line, column = file.lines.position(last.start)
    indent, here = file.lines.line_text(line)[:column], Location(last.path, last.end, last.end)
    if indent.strip():
        return Edit(here, f", {entry}")
    line_end = "\r\n" if "\r\n" in file.text else "\n"
    if after := _COMMENT_AFTER.match(file.text, last.end):
        return Edit(
            Location(last.path, *after.span()), f",{after['comment']}{line_end}{indent}{entry}{after['comma'] or ''}"
        )
    return Edit(here, f",{line_end}{indent}{entry}")
