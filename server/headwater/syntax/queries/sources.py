"""One item of `FROM`: a table, a subquery, a function or a file."""

import re

from msgspec.structs import replace

from headwater.base.patterns import lazy_pattern
from headwater.dialects.forms import Form
from headwater.dialects.functions import INTERVAL_UNITS
from headwater.dialects.reserved import word_set
from headwater.model.names import RESULT_PREFIX, Name, TableName, is_placeholder
from headwater.model.queries import (
    Alias,
    ArrayJoin,
    ColumnSpec,
    CteRef,
    DerivedTable,
    Expression,
    FileSource,
    FromItem,
    FunctionSource,
    Item,
    Join,
    Joined,
    JoinKind,
    Literal,
    Opaque,
    Select,
    Star,
    Subquery,
    TableRef,
    Unnest,
)
from headwater.model.trees import window_keys
from headwater.syntax.cursor import Cursor
from headwater.syntax.expressions import values as expressions
from headwater.syntax.expressions.calls import subquery
from headwater.syntax.expressions.windows import window
from headwater.syntax.queries import aliases
from headwater.syntax.queries.semantic_queries import semantic_query
from headwater.syntax.queries.table_calls import table_call
from headwater.syntax.words import FRAGMENT, NUMBER, OPERATORS, PLACEHOLDERS, QUOTED, STRING, VARIABLE, is_name

_DUAL = (("dual",), ("sys", "dual"))
_FILE_FORMATS = word_set("AVRO BINARYFILE CSV DELTA ICEBERG JSON ORC PARQUET TEXT XML")
_FILE_STARTS = _FILE_FORMATS | {FRAGMENT, QUOTED, STRING, VARIABLE, "?"}
_FILE_NAME = lazy_pattern(r"\.(?:csv|json|jsonl|ndjson|parquet|tsv|xlsx)(?:\.gz|\.zst)?$", re.IGNORECASE)
_PATH_SIGN = lazy_pattern(r"[/:.$]")
_FILE_READER = lazy_pattern(
    r"READ_(?:CSV|JSON|NDJSON|PARQUET|FILES|XLSX|AVRO|TEXT|BLOB)\w*|(?:PARQUET|DELTA|ICEBERG)_SCAN|ST_READ|CLOUD_FILES"
    r"|FILE|URL|S3|GCS|HDFS|OPENROWSET"
)
_OPAQUE_FUNCTIONS = word_set("DIRECTORY GRAPH_TABLE PYTHON")
"""Their arguments name tables and options, and are no values."""
_EARLIER_QUERY = lazy_pattern(r"LAST_QUERY_ID\((?:-(\d{1,4}))?\)|:?SQLID||[:$](\w+)", re.IGNORECASE)
_WRAPPERS = word_set("DYNAMIC_TABLE_REFRESH_BOUNDARY IDENTIFIER ONLY STREAM TABLE THE VIEW")
_OBJECT_WORDS = word_set("CONNECTION DESCRIPTOR MODEL TABLE")
_PAIR_FUNCTION = lazy_pattern(r"\w*EACH(?:_TEXT)?")
_SAMPLE_WORDS = frozenset({*word_set("BERNOULLI BLOCK PERCENT RESERVOIR ROW ROWS SYSTEM / % OFFSET"), NUMBER})
_BRACKETED_DECORATIONS = word_set("AT BEFORE CHANGES FORCE IGNORE PARTITION SUBPARTITION USE")
_DECORATIONS = (
    _BRACKETED_DECORATIONS
    | {VARIABLE}
    | word_set("( @ AS FINAL FOR INDEXED NOT SAMPLE TABLESAMPLE TIMESTAMP VERSION VERSIONS WATERMARK WITH")
)
"""The first word of each."""
_TIME_WORDS = word_set("ALL AND AS BETWEEN CONTAINED FROM IN MAXVALUE MINVALUE OF SCN TO")


def source(cursor: Cursor, is_lateral: bool) -> FromItem:
    context, word = cursor.context, cursor.word
    if word == "(":
        return DerivedTable(subquery(_unrestricted(cursor.group())), _unsampled_alias(cursor), is_lateral)
    if word == "VALUES" and cursor.starts_query():
        return DerivedTable(context.read_query(_unbracketed_values(cursor)), aliases.alias(cursor), is_lateral)
    if context.dialect.alias_sign == ":" == cursor.peek():
        alias = Alias(cursor.name())
        cursor.at += 1
        return with_alias(source(cursor, is_lateral), alias)
    if word in _FILE_STARTS and (file := _file(cursor)) is not None:
        return file
    if word in ("ONLY", "STREAM", "UNPIVOT") and is_name(cursor.peek()) and _is_prefix(cursor):
        cursor.at += 1
    cursor.skip_all((".", "..", "::"))  # T-SQL may leave out the first parts.
    start = cursor.at
    word = cursor.words[start]
    if word == "ROWS" and cursor.take("ROWS", "FROM"):
        calls = tuple(expressions.value(entry.until(("AS",))) for entry in cursor.group().split())
        return _function(cursor, TableName((context.name(start),)), calls)
    if word == "COLLATION" and cursor.take("COLLATION", "FOR"):
        return _function(cursor, TableName((context.name(start),)), expressions.values(cursor.group()))
    name = cursor.table_name()
    if cursor.at < cursor.end:
        if cursor.words[cursor.at] == "(" and not aliases.is_table_hint(cursor):
            return _call(cursor, start, name)
        cursor.take("*")
    return _table(cursor, name, start)


def _unrestricted(query: Cursor) -> Cursor:
    """An inline view without its `WITH CHECK OPTION` or `WITH READ ONLY`."""
    end = query.end - 2 * (query.words[query.end - 2] == "CONSTRAINT")
    if query.words[end - 3 : end] in (["WITH", "CHECK", "OPTION"], ["WITH", "READ", "ONLY"]):
        query.end = end - 3
    return query


def _is_prefix(cursor: Cursor) -> bool:
    return (
        cursor.word == "ONLY"
        or cursor.peek(2) == "."
        or (cursor.word == "STREAM" and cursor.context.dialect.names_files)
    )


def with_alias(item: FromItem, alias: Alias | None) -> FromItem:
    return item if alias is None or isinstance(item, ArrayJoin) else replace(item, alias=alias)


def _table(cursor: Cursor, name: TableName, at: int) -> FromItem:
    is_cte = cursor.context.names_cte(name, at)
    alias = offset = None
    if cursor.at < cursor.end:
        alias = _unsampled_alias(cursor) if is_cte else decorated_alias(cursor)
        offset = cursor.name() if cursor.word == "AT" and is_name(cursor.peek()) and cursor.take("AT") else None
        offset = offset or _with_offset(cursor)
    if is_cte:
        return CteRef(name.parts[-1], alias)
    if cursor.context.dialect.has_dual and name.key in _DUAL:
        dummy = Item(Literal(name.last.start, name.last.end), name.last.start, name.last.end, implied_name="DUMMY")
        return DerivedTable(Select((dummy,)), alias or Alias(name.last))
    cursor.context.tables.append(name)
    return TableRef(name, alias, offset)


def _unbracketed_values(cursor: Cursor) -> Cursor:
    start = cursor.at
    cursor.at += 1
    take_row(cursor)
    while cursor.word == "," and (cursor.peek() in ("(", STRING, NUMBER) or cursor.context.dialect.bare_rows):
        cursor.at += 1
        take_row(cursor)
    return cursor.between(start, cursor.at)


def take_row(cursor: Cursor) -> Cursor:
    """Takes a row of `VALUES`, without any alias after it."""
    start = cursor.at
    cursor.skip()
    is_whole = cursor.words[start] == "(" and cursor.word not in OPERATORS and cursor.word != "::"
    if cursor and cursor.word != "," and cursor.context.dialect.bare_rows and not is_whole:
        cursor.at = start
        cursor.context.read_expression(cursor)
    return cursor.between(start, cursor.at)


def _file(cursor: Cursor) -> FromItem | None:
    context, word = cursor.context, cursor.word
    dialect = context.dialect
    if word == FRAGMENT and cursor.peek() != ".":
        cursor.skip_all(PLACEHOLDERS)
        return FileSource(None, decorated_alias(cursor))
    if word == "?" or (
        word == VARIABLE and context.source(cursor.at, cursor.at + 1)[0] in "$:" and cursor.peek() != "."
    ):
        cursor.at += 1
        return FileSource(None, decorated_alias(cursor))
    has_format = dialect.names_files and word in _FILE_FORMATS and cursor.sees(word, ".", QUOTED)
    if has_format and _PATH_SIGN.search(context.name(cursor.at + 2).text):
        cursor.at += 2
        return FileSource(cursor.name(), decorated_alias(cursor))
    is_stage = word == VARIABLE and dialect.has_stages
    is_path = word == QUOTED and dialect.names_files and _FILE_NAME.search(context.name(cursor.at).text)
    if not (is_stage or is_path or (word == STRING and (dialect.names_files or dialect.has_stages))):
        return _table(cursor, TableName((cursor.name(),)), cursor.at - 1) if word == STRING else None
    location = cursor.name()
    if cursor.word == "(":
        cursor.skip()
    return FileSource(location, decorated_alias(cursor))


# Functions


def _call(cursor: Cursor, start: int, name: TableName) -> FromItem:
    context = cursor.context
    function = cursor.words[start] if len(name.parts) == 1 else ""
    inside = cursor.group()
    if function in _WRAPPERS:
        return _unwrapped(cursor, inside, function)
    if function == "UNNEST":
        return _unnest(cursor, expressions.values(inside))
    if function == "SEMANTIC_VIEW":
        return DerivedTable(semantic_query(inside), decorated_alias(cursor))
    if function == "RESULT_SCAN" and (found_id := _EARLIER_QUERY.fullmatch("".join(inside.text.split()))):
        which = f"${context.key(found_id[2])}" if found_id[2] else int(found_id[1] or 1)
        result = Name(name.last.text, f"{RESULT_PREFIX}{which}", name.last.start, name.last.end)
        return _table(cursor, TableName((result,)), start)
    if function == "PREDICT" and inside.word == "MODEL":
        return _prediction(cursor, name, inside)
    if (found := table_call(cursor, name, inside, source)) is not None:
        return with_alias(found, _declared_alias(cursor))
    has_properties = inside.word in (QUOTED, STRING) and inside.peek() == "="
    if function in _OPAQUE_FUNCTIONS or _FILE_READER.fullmatch(function) or has_properties:
        inside.skip_all(("BULK", "["))
        is_file = inside.word == STRING and function not in _OPAQUE_FUNCTIONS and not has_properties
        return FileSource(inside.name() if is_file else None, _declared_alias(cursor))
    if function in ("JSON_TABLE", "XMLTABLE"):
        return _document_table(cursor, name, inside)
    entries = inside.split()
    keys = tuple([context.key(entry.token.text) if entry.peek() in ("=>", ":=") else "" for entry in entries])
    if any(_is_unusual_argument(entry) for entry in entries):
        arguments = tuple(map(_argument, entries))
    else:
        arguments = expressions.call_arguments(cursor.between(start, cursor.at))
    return replace(_function(cursor, name, arguments), parameters=keys if any(keys) else ())


def _is_unusual_argument(entry: Cursor) -> bool:
    is_option = entry.peek() == "=" and entry.context.dialect.names_files
    return is_option or (entry.peek(2) if entry.peek() == "=>" else entry.word) in _OBJECT_WORDS


def _argument(entry: Cursor) -> Expression:
    """An argument that may be a whole table, another object of the database, or an option."""
    if entry.peek() in ("=>", "="):
        entry.at += 2
    if entry.word not in _OBJECT_WORDS or not (is_name(entry.peek()) or entry.peek() == "("):
        return expressions.value(entry)
    start, end = entry.context.span(entry.at, entry.at + 1)
    if entry.take_any(_OBJECT_WORDS) != "TABLE":
        return Opaque(start, end)
    is_query = entry.opens_query()
    table = source(entry.group() if entry.word == "(" and not is_query else entry, is_lateral=False)
    return Subquery(Select((Item(Star(start, end), start, end),), table))


def _unwrapped(cursor: Cursor, inside: Cursor, function: str) -> FromItem:
    """What `TABLE(…)` or `IDENTIFIER(…)` holds."""
    context = cursor.context
    if inside.starts_query():
        if context.dialect.has_collections:
            return _function(cursor, TableName((context.name(inside.at - 2),)), (Subquery(subquery(inside)),))
        return DerivedTable(subquery(inside), decorated_alias(cursor), is_lateral=True)
    if name := inside.name_in_strings():
        return _table(cursor, name, inside.at)
    is_variable = len(inside) == 1 and (inside.word == VARIABLE or inside.word in PLACEHOLDERS)
    if is_variable and is_placeholder(inside.text) and (function == "IDENTIFIER" or context.dialect.has_stages):
        return _table(cursor, TableName((inside.name(),)), inside.at - 1)
    ahead = inside.copy()
    if is_name(ahead.word) and ahead.word not in ("CAST", "MULTISET"):
        name = ahead.table_name()
        if ahead.is_group or (not ahead and (function != "TABLE" or context.dialect.names_files)):
            found = FileSource() if function == "IDENTIFIER" else source(inside, is_lateral=True)
            return with_alias(found, decorated_alias(cursor))
        if not ahead and context.dialect.has_collections and not context.script.scope.declares(name.parts[0]):
            context.functions.append(name)  # It may be a call with no brackets, which only the binder can tell.
    if function == "IDENTIFIER" or (inside.word == VARIABLE and context.dialect.has_stages):
        return FileSource(None, decorated_alias(cursor))
    # A collection, whose columns only its type knows.
    return _function(cursor, TableName((context.name(inside.at - 2),)), (expressions.value(inside),))


def _document_table(cursor: Cursor, name: TableName, inside: Cursor) -> FromItem:
    """`JSON_TABLE` or `XMLTABLE`."""
    head = inside.until(("COLUMNS",))
    passing = head.find(("PASSING",))
    entries = head.cut(passing).split()[: name.last.key == "json_table"]
    head.skip_all(("PASSING", "BY", "REF", "VALUE"))
    entries += head.split()
    arguments = tuple(expressions.value(entry.until(("AS", "BY", "FORMAT", "RETURNING"))) for entry in entries)
    inside.take("COLUMNS")
    columns = aliases.column_specs(inside.group() if inside.word == "(" else inside)
    return _function(cursor, name, arguments, columns)


def _prediction(cursor: Cursor, name: TableName, inside: Cursor) -> FromItem:
    """T-SQL's `PREDICT(MODEL = m, DATA = t AS d)`: the data, joined to a function of all its columns."""
    options = {entry.word: inside.between(entry.at + 2, entry.end) for entry in inside.split()}
    if not options.get("DATA"):
        raise inside.unreadable()
    data = source(options["DATA"], is_lateral=False)
    everything = Star(name.last.end, name.last.end)
    scores = _function(cursor, name, (everything, expressions.value(options["MODEL"])))
    return Joined(data, (Join(JoinKind.INNER, scores),))


def _declared_columns(cursor: Cursor) -> tuple[ColumnSpec, ...]:
    return aliases.column_specs(cursor.group()) if cursor.peek() == "(" and cursor.take("WITH") else ()


def _declared_alias(cursor: Cursor) -> Alias | None:
    declared, alias = _declared_columns(cursor), decorated_alias(cursor)
    return Alias(alias.name if alias else None, declared) if declared else alias


def _function(
    cursor: Cursor, name: TableName, arguments: tuple[Expression, ...], columns: tuple[ColumnSpec, ...] = ()
) -> FunctionSource:
    cursor.context.functions.append(name)
    columns = columns or _declared_columns(cursor)
    if cursor.take("OVER"):
        arguments += window_keys(window(cursor.group()))
    alias, offset = _numbered_alias(cursor, 2 if _PAIR_FUNCTION.fullmatch(name.last.text.upper()) else 1)
    return FunctionSource(name, arguments, alias, columns, offset)


def _unnest(cursor: Cursor, arrays: tuple[Expression, ...]) -> FromItem:
    return Unnest(arrays, *_numbered_alias(cursor, len(arrays)))


def _numbered_alias(cursor: Cursor, width: int) -> tuple[Alias | None, Name | None]:
    """The alias of a function that gives at least `width` columns, and the column that numbers its rows."""
    ahead = cursor.copy()
    if ahead.take("WITH", "OFFSET") and (alias := aliases.alias(ahead)) and alias.columns:  # Redshift's form.
        cursor.at = ahead.at
        listed = [column.name for column in alias.columns[width:]]
        return Alias(alias.name, alias.columns[:width]), (
            *listed,
            cursor.script.implied("offset_col", ahead.previous_stop),
        )[0]
    offset = _with_offset(cursor)
    has_ordinality = cursor.take("WITH", "ORDINALITY")
    at = cursor.at - 1
    alias = decorated_alias(cursor)
    if not has_ordinality:
        return alias, offset or _with_offset(cursor)
    if alias and len(alias.columns) > width and not alias.columns[-1].type:
        return Alias(alias.name, alias.columns[:-1]), alias.columns[-1].name
    return alias, cursor.context.implied_name("ordinality", at)


def _with_offset(cursor: Cursor) -> Name | None:
    if not cursor.take("WITH", "OFFSET"):
        return None
    keyword = cursor.context.name(cursor.at - 1)
    alias = aliases.alias(cursor)
    return alias.name if alias and alias.name else keyword


# Hints, samples and points in time


def decorated_alias(cursor: Cursor) -> Alias | None:
    """Takes an alias, with whatever stands around it and names no column."""
    _skip_decorations(cursor)
    alias = aliases.alias(cursor)
    _skip_decorations(cursor)
    return alias or aliases.alias(cursor)


def _skip_decorations(cursor: Cursor) -> None:
    while cursor.at < cursor.end and cursor.words[cursor.at] in _DECORATIONS and _skip_decoration(cursor):
        pass


def _unsampled_alias(cursor: Cursor) -> Alias | None:
    context, start, alias = cursor.context, cursor.at, decorated_alias(cursor)
    if "TABLESAMPLE" in context.present:
        sample = cursor.between(start, cursor.at).find(("TABLESAMPLE",))
        if sample < cursor.at:
            context.uses(Form.SAMPLED_QUERY, sample)
    return alias


def _skip_decoration(cursor: Cursor) -> bool:
    word, following = cursor.word, cursor.peek()
    if word == "AS":
        return following == "OF" and _skip_time(cursor)
    if (word == "WITH" and following == "(") or (word == "@" and following):
        cursor.at += 1
    elif word == "FINAL" and cursor.context.dialect.has_final:
        pass
    elif cursor.take("NOT", "INDEXED") or cursor.take("FOR", "PATH"):
        return True
    elif word == "WATERMARK" and cursor.copy().seek("DELAY", "OF", "INTERVAL"):
        cursor.seek("DELAY", "OF", "INTERVAL")
        cursor.at += cursor.peek() in INTERVAL_UNITS
    elif word == "FOR" and following not in ("", "("):
        return _skip_time(cursor)
    elif word == "TABLESAMPLE" or (word == "SAMPLE" and aliases.starts_keyword(cursor)):
        return _skip_sample(cursor)
    elif word in ("TIMESTAMP", "VERSION", "VERSIONS") and aliases.starts_keyword(cursor):
        return _skip_time(cursor)
    elif word in _BRACKETED_DECORATIONS and aliases.starts_keyword(cursor):
        cursor.until(("(",))
    elif word == "INDEXED" and following == "BY":
        cursor.at += 2
    elif not (word == "(" and aliases.is_table_hint(cursor)) and not (
        word == VARIABLE and cursor.context.touches(cursor.at)
    ):
        return False
    cursor.skip()
    return True


def _skip_sample(cursor: Cursor) -> bool:
    cursor.at += 1
    if is_name(cursor.word) and cursor.peek() == "(":
        cursor.at += 1
    cursor.skip_all(_SAMPLE_WORDS)
    if cursor.word == "(":
        cursor.skip()
    if cursor.take_any(("REPEATABLE", "SEED")):
        cursor.skip()
    return True


def _skip_time(cursor: Cursor) -> bool:
    """Passes `FOR SYSTEM_TIME AS OF …` or one of its kin, and stops at the alias."""
    cursor.at += 2 if cursor.word == "FOR" else 1
    wants_operand = True
    while cursor and cursor.word != ",":
        word, previous = cursor.word, cursor.previous
        is_keyword = word in _TIME_WORDS and (word != "AS" or cursor.peek() == "OF")
        if (
            is_keyword
            or word in OPERATORS
            or word in (".", "::", "INTERVAL")
            or (wants_operand and word == "TIMESTAMP")
        ):
            wants_operand = word not in ("ALL", "MAXVALUE", "MINVALUE")
        elif wants_operand or word in ("(", STRING) or (word in INTERVAL_UNITS and previous in (NUMBER, STRING)):
            wants_operand = False
        else:
            break
        cursor.skip()
    return True
