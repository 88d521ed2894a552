"""Snowflake's semantic views and Databricks' metric views. Their columns are their facts, dimensions and metrics."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from headwater.model.names import LOOKML_FIELDS, LOOKML_SCHEMA, Name
from headwater.model.queries import (
    Alias,
    ColumnRef,
    Condition,
    DerivedTable,
    FromItem,
    Item,
    LogicalColumn,
    Row,
    SemanticModel,
    TableRef,
)
from headwater.model.statements import Block, ColumnUse, Structure
from headwater.syntax.cursor import Cursor
from headwater.syntax.ddl.heads import Head
from headwater.syntax.draft import Draft
from headwater.syntax.faults import Unparsable
from headwater.syntax.lexer import string_interior
from headwater.syntax.words import STRING, is_name
from headwater.templating.dbt.yaml_tree import YamlNode, read_yaml

_CLAUSES = ("TABLES", "RELATIONSHIPS", "FACTS", "DIMENSIONS", "METRICS")


def read_semantic_view(cursor: Cursor, draft: Draft, head: Head) -> Sequence[Block]:
    """Reads from the name on."""
    draft.effect = head.creates(own := cursor.object_name())
    clauses: dict[str, list[Cursor]] = {clause: [] for clause in _CLAUSES}
    while clause := cursor.seek_any(_CLAUSES):
        clauses[clause] = cursor.group().take_entries()
    if not clauses["TABLES"]:
        raise draft.refusal("it lists no tables")
    if own.key[0] == LOOKML_SCHEMA:
        return [draft.finish(Structure(query=_lookml_model(clauses, draft)))]
    tables: list[FromItem] = []
    uses: list[ColumnUse] = []
    primary_keys: dict[str, tuple[Name, ...]] = {}
    for entry in clauses["TABLES"]:
        alias = _label(entry)
        if alias and entry.opens_query():
            tables.append(DerivedTable(draft.query(entry.group()), Alias(alias)))
            name = None
        else:
            tables.append(TableRef(name := draft.reads(entry.object_name()), Alias(alias) if alias else None))
            alias = alias or name.last
        while word := entry.seek_any(("KEY", "UNIQUE")):
            keys = entry.names()
            primary_keys |= {alias.key: keys} if word == "KEY" else {}
            # A key may also be a dimension.
            uses += [ColumnUse("key", tuple([ColumnRef((key,)) for key in keys]), name, True)] if name else []
    joins = tuple([_relationship(entry, primary_keys) for entry in clauses["RELATIONSHIPS"]])
    columns = tuple([_logical_column(entry, draft) for clause in _CLAUSES[2:] for entry in clauses[clause]])
    return [draft.finish(Structure(query=SemanticModel(tuple(tables), columns, joins), uses=tuple(uses)))]


def _lookml_model(clauses: dict[str, list[Cursor]], draft: Draft) -> SemanticModel:
    """What a LookML view or explore is written as. A formula that cannot be read costs only itself."""

    def table(entry: Cursor) -> FromItem:
        alias = Alias(name) if (name := _label(entry)) else None
        if entry.opens_query():
            return DerivedTable(draft.query(entry.group()), alias)
        return TableRef(draft.reads(entry.table_name()), alias)

    def item(entry: Cursor) -> Item:
        try:
            return draft.item(entry)
        except Unparsable as error:
            draft.warn(error.problem)
            return Item(Row((), *entry.span), *entry.span)

    def column(entry: Cursor) -> LogicalColumn:
        name = entry.dotted()[-1]
        entry.expect("AS")
        return LogicalColumn(LOOKML_FIELDS, replace(item(entry), alias=name, is_open=False))

    joins = tuple([Condition(each.value, each.start, each.end) for each in map(item, clauses["RELATIONSHIPS"])])
    tables, columns = tuple(map(table, clauses["TABLES"])), tuple(map(column, clauses["DIMENSIONS"]))
    return SemanticModel(tables, columns, joins, fields=LOOKML_FIELDS)


def _label(entry: Cursor) -> Name | None:
    """Takes `name AS`."""
    name = entry.name() if entry.peek() == "AS" else None
    entry.take("AS")
    return name


def _relationship(entry: Cursor, primary_keys: dict[str, tuple[Name, ...]]) -> Condition:
    _label(entry)
    span, keys = entry.span, []
    while entry:
        table = entry.name()
        if entry.word == "(":
            inside = entry.group()
            listed = (at for at in range(inside.at, inside.end) if is_name(inside.words[at]))
            names = [inside.context.name(at) for at in listed if inside.words[at] not in ("ASOF", "EXCLUSIVE")]
        else:
            names = [replace(key, start=table.end, end=table.end) for key in primary_keys.get(table.key, ())]
        keys += [ColumnRef((table, name)) for name in names]
        entry.seek("REFERENCES")
    return Condition(Row(tuple(keys), *span), *span)


def _logical_column(entry: Cursor, draft: Draft) -> LogicalColumn:
    if entry.peek() not in (".", "AS"):
        entry.take_any(("PRIVATE", "PUBLIC"))
    *table, name = entry.dotted()
    entry.until(("AS",))
    entry.expect("AS")
    formula = entry.until(("WITH", "COMMENT"), lambda at: at.word == "WITH" or at.peek() == "=")
    return LogicalColumn(table[-1].key if table else "", replace(draft.item(formula), alias=name))


def read_metric_view(cursor: Cursor, draft: Draft) -> SemanticModel:
    """Reads the string that holds the YAML."""
    if cursor.word != STRING:
        raise cursor.unreadable()
    start, end, _ = string_interior(cursor.script.text, cursor.start, cursor.token.end, cursor.script.dialect)
    document, problems = read_yaml(cursor.script.text[start:end])
    if problems or not document["source"]:
        raise draft.refusal("its YAML could not be read")

    def sql(node: YamlNode) -> Cursor:
        first, last = start + node.start, start + node.end
        sign = cursor.script.text[first : first + 1]
        if sign in ("|", ">"):
            first += len(cursor.script.text[first:last].partition("\n")[0])
        return Cursor.over(cursor.script, first + (sign in "'\""), last - (sign in "'\""))

    def named(node: YamlNode) -> Name:
        return Name(node.text, cursor.context.key(node.text), *sql(node).span)

    def table(node: YamlNode, alias: Name) -> FromItem:
        text = sql(node["source"])
        if text.starts_query():
            return DerivedTable(draft.query(text), Alias(alias))
        return TableRef(draft.reads(text.table_name()), Alias(alias))

    def condition(item: Item) -> Condition:
        return Condition(item.value, item.start, item.end)

    own = cursor.script.implied("source", start)
    tables, joins = [table(document, own)], []
    for parent, join in _joins(document, own.text):
        tables.append(table(join, alias := named(join["name"])))
        joins += [condition(draft.item(sql(join["on"])))] if join["on"] else []
        for key in map(named, join["using"]):
            sides = (cursor.script.implied(each, key.start) for each in (parent, alias.text))
            joins.append(Condition(Row(tuple([ColumnRef((side, key)) for side in sides]), 0, 0), key.start, key.end))
    columns = tuple(
        LogicalColumn(own.key, replace(draft.item(sql(entry["expr"])), alias=named(entry["name"])))
        for kind in ("dimensions", "fields", "measures")
        for entry in document[kind]
    )
    where = condition(draft.item(sql(document["filter"]))) if document["filter"] else None
    return SemanticModel(tuple(tables), columns, tuple(joins), where, prefers_stored=True)


def _joins(node: YamlNode, name: str) -> Iterator[tuple[str, YamlNode]]:
    for join in node["joins"]:
        yield name, join
        yield from _joins(join, join["name"].text)
