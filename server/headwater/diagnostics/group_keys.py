"""The edit that adds an ungrouped column, or the select item around it, to `GROUP BY`, or adds that clause."""

import re
from collections.abc import Sequence
from textwrap import shorten

from headwater.base.lines import Span
from headwater.base.source_map import Origin
from headwater.binder.trace import Ungrouped
from headwater.dialects.rules import Aliases
from headwater.dialects.table import get_dialect
from headwater.index.index import Index
from headwater.index.scripts import Script, Step
from headwater.lineage.targets import steps_at
from headwater.model.edits import Edit
from headwater.model.files import Location, SourceFile
from headwater.model.queries import ColumnRef, Item, Opaque, Position, Select, Star
from headwater.model.trees import walk
from headwater.syntax.cursor import SET_OPERATORS, Cursor
from headwater.syntax.faults import Unparsable
from headwater.syntax.queries.clauses import cut_clauses, find_clause
from headwater.syntax.reader import cursor_over

_ENDS_QUERY = frozenset({*SET_OPERATORS, ")", ";", "CONFLICT", "DUPLICATE", "RETURNING", "DISTRIBUTED", "LOOP"})
_BLOCK_TAG = re.compile(r"\{%[-+]?\s*(?:(if|for|macro|call)|(end)(?:if|for|macro|call)|el(?:se|if))\b")
_LONGEST_TITLE = 60
_COMMENT = re.compile(r"[ \t]*--[^\r\n]*")


def key_additions(index: Index, script: Script, place: Location) -> list[tuple[str, Edit]]:
    """A title and an edit for the column at a place, and another pair for all that its query lacks."""
    steps = {step: None for span in script.file.source_map.to_rendered(place.start) for step in steps_at(script, *span)}
    options = set()
    for step in steps:
        ungrouped = index.trace(step).ungrouped
        for own in (each for each in ungrouped if index.locate(step, (each.start, each.end)) == place):
            lacking = [each for each in ungrouped if each.selection is own.selection]
            keys = {each: _key_for(index, step, each, lacking) for each in lacking}
            alike = {_folded(_text(index, step, each)): each for each in reversed(keys.values())}
            title = shorten(_text(index, step, keys[own]), _LONGEST_TITLE, placeholder=" …")
            found = [(f"Add {title} to GROUP BY", _edit(index, script.file, step, [keys[own]]))]
            if len(alike) > 1:
                columns = sorted(alike.values(), key=lambda each: each.start)
                found.append((f"Add {len(alike)} columns to GROUP BY", _edit(index, script.file, step, columns)))
            options.add(tuple([(title, edit) for title, edit in found if edit]))
    # A template may make several queries of one text.
    return list(options.pop()) if len(options) == 1 else []


def _key_for(index: Index, step: Step, column: Ungrouped, lacking: Sequence[Ungrouped]) -> Ungrouped:
    """Grouping by the column within `year(day)` would give a row for each day. Another clause may repeat the item."""
    if column.item:
        return column
    for other in (each for each in lacking if each.item):
        start, end = (offset + column.start - other.start for offset in _span(other))
        if start >= 0 and index.sql(step, (start, end)).lower() == _text(index, step, other).lower():
            return other
    return column


def _span(column: Ungrouped) -> Span:
    whole = column.item or column
    return whole.start, whole.end


def _text(index: Index, step: Step, column: Ungrouped) -> str:
    return index.sql(step, _span(column))


def _folded(sql: str) -> str:
    return sql if "'" in sql else sql.lower()


def _edit(index: Index, file: SourceFile, step: Step, columns: Sequence[Ungrouped]) -> Edit | None:
    select = columns[0].selection.select
    offset = select.items[-1].end if select.items else 0
    clauses = {} if step.statement.is_dynamic else _clauses(index.sql(step, (offset, step.statement.end)), file.dialect)
    body = clauses.get("GROUP") or clauses.get("WHERE") or clauses.get("FROM")
    is_plain = clauses.keys().isdisjoint(("GROUPING", "CONNECT", "START")) and not select.group_by_all
    if not (offset and body and is_plain and "FROM" in clauses) or bool(select.group_by) != ("GROUP" in clauses):
        return None

    def span(cursor: Cursor, first: int, end: int) -> Span:
        start, stop = cursor.context.span(first, end)
        return offset + start, offset + stop

    last = span(body, body.end - 1 - (body.last == "ON"), body.end - (body.last == "ON"))
    spans = [last, *map(_span, columns)]
    places = [index.locate(step, each) for each in spans]
    is_own = all(index.origin(step, each) is Origin.COPIED for each in spans[not select.group_by :])
    is_own &= places[0].start >= index.locate(step, (offset, offset)).start  # And not in a constant or a macro above.
    if not is_own or any(each.path != file.path or not _share_block(file.text, each, places[0]) for each in places):
        return None
    keys = [
        _position(select, each.item) or _alias(index, file, step, each) or _repeated(index, file, step, each)
        for each in columns
    ]
    if not all(keys):
        return None
    if select.group_by:
        entry = body.copy().split()[-1]
        return _appended(file, index.locate(step, span(entry, entry.at, entry.end)), keys)
    keyword = span(body, clauses["FROM"].at - 1, clauses["FROM"].at)
    words = "group by" if index.sql(step, keyword).islower() else "GROUP BY"
    indent = _before(file, index.locate(step, keyword).start)
    separator = " " if indent.strip() else _line_end(file) + indent
    return _inserted(file, places[0], "", f"{separator}{words} {', '.join(keys)}")


def _clauses(sql: str, dialect: str) -> dict[str, Cursor]:
    """Those of the query whose select list ends where the text starts."""
    try:
        rest = cursor_over(sql, dialect).until(_ENDS_QUERY)
        rest.at = find_clause(rest)
        return dict(cut_clauses(rest))
    except Unparsable:
        return {}


def _position(select: Select, item: Item | None) -> str:
    """Its number, if the keys go by number."""
    if not (item and select.group_by) or not all(type(key) is Position for key in select.group_by):
        return ""
    before = select.items[: select.items.index(item)]
    return "" if any(type(each.value) is Star or each.is_open for each in before) else str(len(before) + 1)


def _alias(index: Index, file: SourceFile, step: Step, column: Ungrouped) -> str:
    """That of its item, if the keys go by alias and no column may take the name."""
    select, tables, item = column.selection.select, column.selection.scope.tables, column.item
    if not (item and item.alias) or get_dialect(file.dialect).group_aliases is Aliases.HIDDEN:
        return ""
    read = {node.parts[-1].key for each in select.items for node in walk(each.value) if type(node) is ColumnRef}
    aliases = (each.alias for each in select.items if each.alias and each.alias.key not in read)
    free = {alias.key for alias in aliases if not any(table.find(alias) for table in tables)}
    is_usual = any(type(key) is ColumnRef and key.parts[0].key in free for key in select.group_by)
    return index.sql(step, (item.alias.start, item.alias.end)) if is_usual and item.alias.key in free else ""


def _repeated(index: Index, file: SourceFile, step: Step, column: Ungrouped) -> str:
    """Empty for a formula that holds a parameter or a part of a template, which may not be the same a second time."""
    text, place = _text(index, step, column), index.locate(step, _span(column))
    if column.item is None or type(column.item.value) is ColumnRef:
        return text
    is_plain = not any(type(node) is Opaque for node in walk(column.item.value))
    return text if is_plain and file.text[place.start : place.end] == text else ""


def _appended(file: SourceFile, last: Location, keys: Sequence[str]) -> Edit:
    """In the layout of the last key: on its line, or below it with the comma before or after."""
    before = _before(file, last.start)
    if before.strip() not in ("", ","):
        return _inserted(file, last, "", "".join(f", {key}" for key in keys))
    comma = "" if "," in before else ","
    return _inserted(file, last, comma, comma.join(_line_end(file) + before + key for key in keys))


def _inserted(file: SourceFile, last: Location, comma: str, text: str) -> Edit:
    """A comment stays on its line. In a string of another language, lines may be joined, and so it has to move."""
    comment = _COMMENT.match(file.text, last.end) if text[0] in "\r\n" and file.sql_spans is None else None
    kept = comment[0] if comment else ""
    # At the very end of such a string, only an edit that starts within it is known to belong to it.
    start = last.end - (file.sql_spans is not None)
    return Edit(Location(last.path, start, last.end + len(kept)), file.text[start : last.end] + comma + kept + text)


def _before(file: SourceFile, offset: int) -> str:
    line, column = file.lines.position(offset)
    return file.lines.line_text(line)[:column]


def _line_end(file: SourceFile) -> str:
    return "\r\n" if "\r\n" in file.text else "\n"


def _share_block(text: str, one: Location, other: Location) -> bool:
    """Whether a template gives both or neither."""
    depth = 0
    for opening, closing in _BLOCK_TAG.findall(text, min(one.end, other.end), max(one.end, other.end)):
        if not opening and not depth:
            return False
        depth += bool(opening) - bool(closing)
    return depth == 0
