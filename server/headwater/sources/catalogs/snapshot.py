"""A schema snapshot: plain SQL whose first line says that the workspace's own definitions win over it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from headwater.base.errors import InputError
from headwater.dialects.record import Dialect
from headwater.dialects.reserved import word_set
from headwater.dialects.rules import Fold
from headwater.dialects.table import get_dialect
from headwater.model.problems import Code, Problem, Severity

FORMAT_VERSION = 1

Schema = Mapping[str, Iterable[str] | Mapping[str, str]]
"""For each table, its columns, or their types by name."""

_MARK = re.compile(r"\s*--\s*headwater schema snapshot, format (\d{1,9})", re.IGNORECASE)
_NAME_PART = re.compile(r'"(?:[^"]|"")+"|`[^`]+`|\[[^\]]+\]|[^.]+')
_SAFE_TYPE = re.compile(r"""(?:[\w .,:=()<>\[\]]|"[^"\\\r\n]*+"|`[^`\r\n]*+`|'[^'\\\r\n]*+'|(?!))++""")
_NOT_COLUMNS = word_set("clustered exclude fulltext if index key period projection shard sort spatial watermark")
"""Unquoted, these may start something else in a table's definition."""


@dataclass(frozen=True)
class SnapshotColumn:
    name: str
    """As SQL, in quotes if it needs them."""
    type: str = ""
    comment: str = ""
    is_partition: bool = False


@dataclass
class SnapshotTable:
    name: str
    """As SQL."""
    columns: list[SnapshotColumn] = field(default_factory=list)
    comment: str = ""
    view_kind: str = ""
    """`VIEW` or `MATERIALIZED VIEW`, where there is a query."""
    query: str = ""


def is_snapshot(text: str) -> bool:
    return _MARK.match(text) is not None


def snapshot_problems(text: str) -> tuple[Problem, ...]:
    mark = _MARK.match(text)
    if mark is None or int(mark[1]) <= FORMAT_VERSION:
        return ()
    message = f"this snapshot has format {mark[1]}, which a newer Headwater wrote, and may be misread"
    return (Problem(Code.UNREADABLE_FILE, Severity.WARNING, *mark.span(1), message),)


def schema_text(schema: Schema, dialect: str | None = None) -> str:
    """The snapshot of some tables. A name means what it would in SQL: put it in quotes to keep its case."""
    rules = get_dialect(dialect or "")
    tables = []
    for name, columns in schema.items():
        if isinstance(columns, str | bytes) or not isinstance(columns, Iterable):
            raise InputError(f'the columns of "{name}" must be a list of names, or a dictionary of types')
        types = columns if isinstance(columns, Mapping) else dict.fromkeys(columns, "")
        if not all(isinstance(each, str) and each.strip(". ") for each in (name, *types)):
            raise InputError(f'the names of "{name}" and of its columns must be text, and not empty')
        if any(isinstance(kind, Mapping | list) for kind in types.values()):
            raise InputError(f'"{name}" holds tables, not columns: name each as "{name}.table"')
        parts = (_typed_name(part.strip(), rules) for part in _NAME_PART.findall(name))
        listed = [SnapshotColumn(_typed_name(column, rules), str(kind or "")) for column, kind in types.items()]
        tables.append(SnapshotTable(".".join(parts), listed))
    return snapshot_text(tables, dialect)


def catalog_name(name: str, rules: Dialect) -> str:
    """A name from a catalog, as SQL. If the dialect is not known, one that has a single case is taken to be folded."""
    is_folded = rules.fold is Fold.INSENSITIVE and name in (name.lower(), name.upper())
    key = name.lower() if is_folded else name if rules.fold is Fold.INSENSITIVE else rules.key(name, is_quoted=True)
    return rules.spell(name, "" if name.lower() in _NOT_COLUMNS else key)


def snapshot_text(tables: Iterable[SnapshotTable], dialect: str | None) -> str:
    lines = [f"-- headwater schema snapshot, format {FORMAT_VERSION}"]
    lines += [f"-- headwater: dialect={dialect}"] if dialect else []
    lines.append("-- Generated. Where another file defines the same name, that definition wins.")
    for table in tables:
        lines += ["", _definition(table), *_comments(table, dialect or "")]
    return "\n".join(lines) + "\n"


def _typed_name(name: str, rules: Dialect) -> str:
    if len(name) > 2 and name[0] + name[-1] in ('""', "``", "[]"):
        inner = name[1:-1].replace(name[-1] * 2, name[-1])
        return rules.spell(inner, rules.key(inner, is_quoted=True))
    return rules.spell(name, "" if name.lower() in _NOT_COLUMNS else None)


def _definition(table: SnapshotTable) -> str:
    if table.query:
        return f"CREATE {table.view_kind} {table.name} AS\n{table.query.rstrip().rstrip(';')};"
    own = _column_list(column for column in table.columns if not column.is_partition)
    partitions = [column for column in table.columns if column.is_partition]
    ending = f"\nPARTITIONED BY {_column_list(partitions)}" if partitions else ""
    return f"CREATE TABLE {table.name} {own}{ending};"


def _column_list(columns: Iterable[SnapshotColumn]) -> str:
    entries = (f"\n    {column.name} {_safe_type(column.type)}".rstrip() for column in columns)
    return f"({','.join(entries)}\n)"


def _safe_type(written: str) -> str:
    """A type, or as much of its start as cannot break the SQL around it: catalogs cut long types off."""
    written = " ".join(written.split())
    if _SAFE_TYPE.fullmatch(written) and _is_closed(re.sub(r"""(["'`]).*?\1""", "", written)):
        return written
    return re.split(r"[^\w ]", written)[0]


def _is_closed(bare: str) -> bool:
    """Whether its brackets pair up, with no comma outside them."""
    count = 1
    while count:
        bare, count = re.subn(r"\([^()<>\[\]]*\)|<[^()<>\[\]]*>|\[[^()<>\[\]]*\]", "", bare)
    return re.fullmatch(r"[\w .]*", bare) is not None


def _comments(table: SnapshotTable, dialect: str) -> Iterator[str]:
    if table.comment:
        yield f"COMMENT ON {table.view_kind or 'TABLE'} {table.name} IS {_string(table.comment, dialect)};"
    for column in table.columns:
        if column.comment:
            yield f"COMMENT ON COLUMN {table.name}.{column.name} IS {_string(column.comment, dialect)};"


def _string(text: str, dialect: str) -> str:
    """On one line, and with no braces that a template would take for its own."""
    text = re.sub(r"(?<=\{)(?=[{%#])", " ", " ".join(text.split()))
    if get_dialect(dialect).backslash_escapes:
        return "'{}'".format(text.replace("\\", "\\\\").replace("'", "\\'"))
    # With no dialect, a backslash before a quote could be read either way.
    text = text if dialect else re.sub(r"\\(?='|$)", r"\\ ", text)
    return "'{}'".format(text.replace("'", "''"))
