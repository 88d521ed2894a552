"""Queries and the statements that write rows, and where their rows go: to the caller, a table, a file or variables."""

from collections.abc import Sequence

from headwater.base.patterns import lazy_pattern
from headwater.dialects.operators import COMPOUND
from headwater.dialects.reserved import word_set
from headwater.model.names import Name, TableName
from headwater.model.statements import Assign, Block, Create, Kind, Output, Statement, Structure
from headwater.syntax.cursor import Cursor
from headwater.syntax.ddl import evolution, spatial
from headwater.syntax.ddl.heads import is_private, read_head
from headwater.syntax.ddl.tables import read_relation
from headwater.syntax.draft import Draft
from headwater.syntax.transfers import read_location, unload
from headwater.syntax.words import VARIABLE

WRITING_VERBS = word_set("INSERT REPLACE UPDATE DELETE MERGE UPSERT")

_VERBS = WRITING_VERBS | word_set("SELECT VALUES CREATE")
_AFTER_FILE = word_set("FROM WHERE GROUP ORDER LIMIT UNION")
_TABLE_MODIFIERS = word_set("GLOBAL LOCAL TEMP TEMPORARY UNLOGGED TABLE")
_DO_MORE = WRITING_VERBS | word_set("CREATE INTO")
_DUMP_SETTING = lazy_pattern(r"SELECT (?:pg_catalog\.)?(?:setval|set_config)\('[^']*+', [^()]*+\)\s*+(?:;|\Z)")


def read_query(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    """Reads a statement that starts as a query does."""
    if _DUMP_SETTING.match(cursor.script.text, cursor.start):
        return []
    if spatial.CALL.match(cursor.script.text, cursor.start):
        return spatial.read_call(cursor, draft)
    draft.effect = Output()
    whole, words = cursor.copy(), cursor.words[cursor.at : cursor.end]
    is_plain = _DO_MORE.isdisjoint(words) and VARIABLE not in words
    if is_plain or words.count("(") != words.count(")"):  # Only a query's own context repairs brackets.
        return [draft.finish(draft.query(whole))]
    _seek_verb(cursor)
    if cursor.word == "CREATE":
        ctes = whole.up_to(cursor)
        head = read_head(cursor)
        if head.noun not in ("TABLE", "VIEW"):
            raise draft.refusal("CTEs stand before it")
        return read_relation(cursor, draft, head, ctes)
    if cursor.word in WRITING_VERBS:
        return _read_write(cursor, draft, whole)
    return [_read_select(cursor, draft, whole)]


def read_write(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    return _read_write(cursor, draft, cursor.copy())


def read_targets(cursor: Cursor) -> tuple[TableName, ...]:
    """Passes a list of variables."""
    targets = [read_target(cursor)]
    while cursor.take(","):
        targets.append(read_target(cursor))
    cursor.script.scope.declared.update(target.parts[0].key for target in targets)
    return tuple(targets)


def read_target(cursor: Cursor) -> TableName:
    """Passes a variable, a field of one, or an element of one, which stands for the whole."""
    first, *others = cursor.object_name().parts
    if others and (first, *others)[-2].key == cursor.script.dialect.variable_qualifier != "":
        first, others = others[-1], []
    while cursor.word == "[" or (cursor.word == "(" and cursor.touches):
        cursor.skip()
        while cursor.take("."):
            cursor.advance()
    return TableName((cursor.script.unaliased(variable_name(first)), *others))


def variable_name(name: Name) -> Name:
    """The name without the colon that marks it as a variable."""
    return Name(name.text[1:], name.key[1:], name.start + 1, name.end) if name.text.startswith(":") else name


def _seek_verb(cursor: Cursor) -> None:
    """Moves past any CTEs, or past the `FROM` that starts a multiple insert."""
    if cursor.word not in ("WITH", "FROM"):
        return
    cursor.until(_VERBS)
    while cursor.word in WRITING_VERBS and cursor.peek() in ("(", "AS"):  # A function, or the name of a CTE.
        cursor.advance()
        cursor.until(_VERBS)


def _seek_into(cursor: Cursor) -> bool:
    cursor.until(("INTO", "BULK"), lambda at: at.word == "INTO" or at.peek() == "COLLECT")
    return bool(cursor)


def _read_write(cursor: Cursor, draft: Draft, whole: Cursor) -> Sequence[Block]:
    draft.effect, verb = None, cursor.copy()
    if draft.script.scope.is_procedural and (cursor.holds("RETURNING") or cursor.holds("RETURN")):
        cursor.until(("RETURNING", "RETURN"))
        if _seek_into(cursor):
            _read_into_variables(cursor, draft)
    statement = draft.finish(draft.query(whole))
    return [*evolution.widened_by(verb, statement.targets), statement]


def _read_select(cursor: Cursor, draft: Draft, whole: Cursor) -> Statement:
    script = draft.script
    if script.dialect.has_batches and _read_assignments(cursor.copy(), draft):
        return draft.finish(draft.query(whole))
    while cursor.word == "(":
        cursor = cursor.group()
    if cursor.word != "SELECT" or not _seek_into(cursor):
        return draft.finish(draft.query(whole))
    into = cursor.copy()
    if cursor.take("INTO", "OUTFILE") or cursor.take("INTO", "DUMPFILE"):
        draft.effect = None
        location = read_location(cursor)
        cursor.until(_AFTER_FILE)
        return unload(draft, draft.query(whole, into.up_to(cursor)), location)
    names_table = cursor.peek() in ("TEMP", "TEMPORARY", "TABLE") and cursor.peek(2) not in ("FROM", ",")
    if names_table or not (script.scope.is_procedural or cursor.peek() == VARIABLE):
        _read_into_table(cursor, draft)
        return draft.finish(Structure(query=draft.query(whole, into.up_to(cursor))))
    _read_into_variables(cursor, draft)
    return draft.finish(draft.query(whole, into.up_to(cursor)))


def _read_into_table(cursor: Cursor, draft: Draft) -> None:
    cursor.advance()
    modifiers = set()
    while cursor.peek() not in ("FROM", ".") and (word := cursor.take_any(_TABLE_MODIFIERS)):
        modifiers.add(word)
    name = cursor.object_name()
    if cursor.take("ON"):  # A filegroup.
        cursor.advance()
    draft.effect = Create(name, Kind.TABLE, is_private(name) or bool(modifiers & {"TEMP", "TEMPORARY"}))


def _read_into_variables(cursor: Cursor, draft: Draft) -> None:
    is_bulk = cursor.take("BULK", "COLLECT")
    cursor.take("INTO")
    cursor.take("STRICT")
    draft.effect = Assign(read_targets(cursor), is_cursor=is_bulk)


def _read_assignments(cursor: Cursor, draft: Draft) -> bool:
    """Reads the variables of `SELECT @a = x, @b += y`, and tells whether it is that."""
    if not cursor.take("SELECT"):
        return False
    cursor.take_any(("DISTINCT", "ALL"))
    if cursor.take("TOP"):
        cursor.skip()
        cursor.take("PERCENT")
        cursor.take("WITH", "TIES")
    targets = []
    for entry in cursor.until(("FROM", "WHERE")).take_entries():
        is_compound = entry.peek() in COMPOUND and entry.peek(2) == "="
        if entry.word != VARIABLE or not (is_compound or entry.peek() == "="):
            return False
        targets.append(TableName((entry.name(),)))
    if targets:
        draft.effect = Assign(tuple(targets))
    return bool(targets)
