"""Binds DDL: the columns that a statement declares, and the indexes, keys and comments that name columns."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import structs

from headwater.binder import names
from headwater.binder.columns import (
    NOTHING,
    TRANSFORMATION,
    Input,
    Value,
    combined,
    concealed,
    copied,
    edges_of,
    span_of,
    through,
    typed,
    visible,
)
from headwater.binder.context import Binder
from headwater.binder.expressions import collect_all
from headwater.binder.renaming import distinguished, renamed
from headwater.binder.scopes import Range, Scope
from headwater.binder.statements import conversions
from headwater.binder.statements.alterations import altered, declared_column, keyed
from headwater.binder.statements.deliveries import fill
from headwater.binder.statements.result_shapes import shape_columns
from headwater.binder.tables import Table
from headwater.binder.trace import Delivery, UseKind
from headwater.model.bindings import Action, RelationView, Resolution, Write, Written
from headwater.model.edges import STAR, Edge, Form
from headwater.model.files import DbtNode
from headwater.model.names import Name, TableName
from headwater.model.problems import Doubt, Reason
from headwater.model.queries import ColumnSpec, ColumnTag
from headwater.model.shapes import NO_CAVEATS, OPEN, UNEVEN, WILDCARD, Shape, ShapeColumn, fresh_id
from headwater.model.statements import (
    AddColumn,
    AddedColumn,
    Alter,
    ChangeColumn,
    ColumnComment,
    ColumnUse,
    Create,
    DropColumn,
    Kind,
    Like,
    Structure,
    key_columns,
)
from headwater.model.types import UNKNOWN

_DOCUMENTED = Reason(Doubt.DOCUMENTATION, "a type here is only what YAML or a catalog says")


def contents(binder: Binder, structure: Structure) -> Table | None:
    """The rows that a new relation starts with, under the names that it gives them."""
    if structure.clone_of is not None:
        return with_added(binder, cloned(binder, binder.table(structure.clone_of)), structure.added_columns)
    if structure.query is None:
        return None
    table = binder.query(structure.query, Scope())
    specs = [spec for spec in structure.columns if isinstance(spec, ColumnSpec) and not spec.is_partition]
    specs = specs or _attributes(binder, structure, table)
    if specs and binder.rules.typed_lists_add_columns and specs[0].type:
        added = [spec.name for spec in specs if not table.find(spec.name)]
        own = [Value(name.text, name.key, span=span_of(name)) for name in added]
        return table.with_columns([*own, *table.columns])
    table = renamed(binder, table, specs, "") if specs else table
    last = [spec for spec in structure.columns if isinstance(spec, ColumnSpec) and spec.is_partition]
    partitions = [(table.find(spec.name) or [Value(spec.name.text, spec.name.key)])[0] for spec in last]
    return table.with_columns([*(c for c in table.columns if c not in partitions), *partitions]) if last else table


def with_added(binder: Binder, table: Table, added: Sequence[AddedColumn]) -> Table:
    """A dbt snapshot's rows. Its settings are checked where they are written."""
    columns = list(table.columns)
    for column in added:
        inputs: list[Input] = []
        for word, role in column.sources:
            text = word.strip('"`')
            name = Name(text, binder.rules.key(text, text != word), 0, 0)
            wildcards = table.wildcards_for(name)
            inputs += ((each, role) for each in table.find(name) or ([through(wildcards, name)] if wildcards else ()))
        edges = concealed(edges_of(inputs), Form.HASHED) if column.is_hash else edges_of(inputs)
        columns.append(Value(column.name, binder.rules.key(column.name), edges, inputs))
    return table.with_columns(columns) if added else table


def _attributes(binder: Binder, structure: Structure, table: Table) -> list[ColumnSpec]:
    """The names that an object view's type gives to its query's columns, where there is one for each."""
    types = [binder.table(entry.table).table for entry in structure.columns if isinstance(entry, Like)]
    if len(types) != 1 or types[0].width is None or types[0].width != table.width:
        return []
    binder.count_off(types[0].columns)
    return [ColumnSpec(Name(column.name, column.key, 0, 0)) for column in types[0].columns]


def cloned(binder: Binder, source: Range) -> Table:
    columns = visible(source.table.columns)
    binder.use_all(*(source.span or (0, 0)), columns)
    return source.table.with_columns([column if column.is_wildcard else copied(column, "") for column in columns])


def define_from(binder: Binder, relation: str, table: Table, action: Action, specs: Sequence[ColumnSpec] = ()) -> Shape:
    """Defines a relation as the result of a query."""
    values = distinguished(binder, table).columns
    entries = fill(binder, relation, values, table.rows, action)
    columns = shape_columns(binder, values, entries)
    node, doubt = binder.environment.dbt_node if relation == binder.environment.created else None, binder.type_doubt
    documented = dict(node.types) if node else {}
    for place, column in enumerate(columns) if node and documented else ():
        text = column.id != STAR and documented.get(column.name.lower())
        if node and text and (node.has_contract or column.type == UNKNOWN):
            columns[place], doubt = structs.replace(column, declared_type=text, type=UNKNOWN), doubt or _doubt_of(node)
    if specs:
        comments = {spec.name.key: spec.comment for spec in specs if spec.comment}
        pairs = zip(entries, values, strict=True)
        entries = tuple([structs.replace(entry, comment=comments.get(value.key, "")) for entry, value in pairs])
        tags = _tags_of(specs, {column.key: column for column in columns})
        binder.writes[-1] = structs.replace(binder.writes[-1], columns=entries, tags=tags)
    ignores_case = table.ignores_case and any(column.is_copy and column.span is None for column in table.columns)
    return Shape(tuple(columns), table.caveats, (), ignores_case, doubt, bool(node and node.has_contract))


def _doubt_of(node: DbtNode) -> Reason | None:
    return None if node.has_contract else _DOCUMENTED


def declare(binder: Binder, effect: Create, structure: Structure) -> Shape:
    """Defines a relation by its list of columns."""
    taken: set[str] = set()
    columns: dict[str, ShapeColumn] = {}
    entries: dict[str, Written] = {}
    caveats, is_open, has_unknown_key = NO_CAVEATS, structure.is_open, False
    for entry in structure.columns:
        if isinstance(entry, Like):
            table = _model(binder, entry)
            resolution = binder.environment.tables.get(entry.table.key)
            has_unknown_key |= any(each.shape.has_unknown_key for each in (resolution.relations if resolution else ()))
            is_open |= entry.is_guess and not table.columns
            caveats |= table.caveats | OPEN if entry.is_guess else table.caveats
            for model in table.columns:
                if model.stored and model.key not in columns:
                    column_id = STAR if model.is_wildcard else fresh_id(model.key, taken)
                    columns[model.key] = structs.replace(model.stored, id=column_id)
                    entries[model.key] = Written(column_id, model.name, like=model.edges[0])
        elif entry.name.key in columns and entry.is_partition:
            columns[entry.name.key] = structs.replace(columns.pop(entry.name.key), is_partition=True)
        else:
            taken.discard(entry.name.key)  # A column that is declared again, as with INHERITS, is the same column.
            columns[entry.name.key] = column = declared_column(entry, taken)
            entries[entry.name.key] = _declared(column.id, entry)
    for late in [column for column in columns.values() if column.is_late]:
        columns[late.key] = columns.pop(late.key)
    caveats |= UNEVEN if any(column.missing_in for column in columns.values()) else NO_CAVEATS
    is_described = effect.kind is Kind.SOURCE and is_open and any(each.declared_type for each in columns.values())
    doubt = _DOCUMENTED if is_described else binder.type_doubt
    listed = keyed(list(columns.values()), key) if (key := key_columns(structure.uses)) else columns.values()
    shape = Shape(
        (*listed, *([WILDCARD] if is_open and STAR not in columns else [])), caveats, (), False, doubt, has_unknown_key
    )
    own = own_range(binder, effect, shape)
    for spec in structure.columns:
        if isinstance(spec, ColumnSpec) and spec.computed:
            entries[spec.name.key] = _computed(binder, entries[spec.name.key], spec, own)
    tags = _tags_of(structure.columns, columns)
    binder.writes.append(Write(binder.environment.created, Action.CREATE, tuple(entries.values()), tags=tags))
    return shape


def _tags_of(specs: Iterable[ColumnSpec | Like], columns: dict[str, ShapeColumn]) -> tuple[tuple[str, ColumnTag], ...]:
    tagged = [spec for spec in specs if isinstance(spec, ColumnSpec) and (spec.tags or spec.fields)]
    return tuple(
        (columns[spec.name.key].id if spec.name.key in columns else spec.name.key, tag)
        for spec in tagged
        for tag in _with_field_tags(spec)
    )


def _with_field_tags(spec: ColumnSpec) -> Iterator[ColumnTag]:
    yield from spec.tags
    for field in spec.fields:
        for tag in _with_field_tags(field):
            yield structs.replace(tag, field=f"{field.name.key}.{tag.field}".removesuffix("."))


def _put_tags(binder: Binder, edges: Iterable[Edge], tags: Sequence[ColumnTag]) -> None:
    for edge in edges if tags else ():
        binder.writes.append(Write(edge.relation, Action.COMMENT, tags=tuple((edge.column, tag) for tag in tags)))


def _model(binder: Binder, like: Like) -> Table:
    resolution = binder.environment.tables.get(like.table.key)
    is_defined = resolution and any(relation.kind is not Kind.EXTERNAL for relation in resolution.relations)
    return binder.table(like.table).table if is_defined or not like.is_guess else Table([])


def own_range(binder: Binder, effect: Create, shape: Shape) -> Range:
    """The relation that the statement defines, for its constraints to name."""
    relation = RelationView(binder.environment.created, effect.name.text, effect.kind, shape)
    return binder.range_of(Resolution((relation,)), effect.name)


def alter(binder: Binder, effect: Alter, before: Resolution) -> Range:
    """Notes what each change names and declares. Gives the table as the statement leaves it."""
    source = binder.table(effect.name, before)
    relations = list(before.relations)
    if binder.rules.ddl_assigns:
        conversions.check_retypings(binder, effect, source.table)
    for change in effect.changes:
        if isinstance(change, DropColumn | ChangeColumn):
            binder.clause, binder.use_kind, problems = "ALTER TABLE", UseKind.CHANGE, len(binder.problems)
            names.column_of(binder, source, change.name, Scope())
            binder.use_kind = UseKind.READ
            if change.if_exists:
                del binder.problems[problems:]
        if isinstance(change, AddColumn | ChangeColumn) and change.after:
            binder.clause, binder.use_kind = "ALTER TABLE", UseKind.CHANGE
            names.column_of(binder, source, change.after, Scope())
            binder.use_kind = UseKind.READ
        relations = [structs.replace(each, shape=altered(each.shape, [(change, True)])) for each in relations]
        source = binder.range_of(Resolution(tuple(relations), before.doubt), effect.name)
        if isinstance(change, AddColumn | ChangeColumn):
            _redeclare(binder, change, source)
    return source


def bind_uses(binder: Binder, uses: Sequence[ColumnUse], own: Range | None) -> None:
    for use in uses:
        source = binder.table(use.table) if use.table else own
        if source is None:
            continue
        if use.fills:
            conversions.check_default(binder, use, source.table)
            continue
        if use.purpose == "type change":  # `USING` sees the types that the statement replaces.
            untyped = [typed(column, UNKNOWN) for column in source.table.columns]
            source = structs.replace(source, table=source.table.with_columns(untyped))
        binder.clause, binder.use_kind, problems = use.purpose, UseKind.CONSTRAINT, len(binder.problems)
        rows = [structs.replace(source, name=name, key=name) for name in ("new", "old")]
        collect_all(binder, use.values, TRANSFORMATION, Scope(Scope(None, rows), [source], [source.table]))
        if use.table:
            binder.rely_on(source.relations)
        binder.use_kind = UseKind.READ
        if use.is_lenient:
            del binder.problems[problems:]
        elif use.is_setting:
            binder.problems[problems:] = [each.doubted(Doubt.DOCUMENTATION) for each in binder.problems[problems:]]


def bind_comments(binder: Binder, comments: Sequence[ColumnComment]) -> None:
    sources: dict[TableName, Range] = {}
    for comment in comments:
        source = sources[comment.table] = sources.get(comment.table) or binder.table(comment.table)
        if comment.column is None:
            binder.writes += [Write(each, Action.COMMENT, comment=comment.text) for each in source.relations]
            continue
        binder.clause = "test" if comment.is_tested else "description" if comment.is_documentation else "comment"
        binder.clause = "tag" if comment.tags and not comment.is_documentation else binder.clause
        binder.use_kind, problems = UseKind.CHANGE, len(binder.problems)
        column = names.column_of(binder, source, _documented(comment, comment.column, source), Scope())
        binder.use_kind = UseKind.READ
        if comment.is_documentation:
            binder.problems[problems:] = [
                problem.doubted(Doubt.DOCUMENTATION) for problem in binder.problems[problems:]
            ]
        _put_tags(binder, column.edges, comment.tags)
        for edge in column.edges if comment.text else ():
            entry = Written(edge.column, column.name, comment=comment.text)
            binder.writes.append(Write(edge.relation, Action.COMMENT, (entry,)))


def _documented(comment: ColumnComment, name: Name, source: Range) -> Name:
    """dbt's YAML may spell a quoted column without its quotes, unless a test puts that name into SQL."""
    if not comment.is_documentation or comment.is_tested or source.table.find(name):
        return name
    return next((structs.replace(name, key=each.key) for each in source.table.columns if each.name == name.text), name)


def _redeclare(binder: Binder, change: AddColumn | ChangeColumn, table: Range) -> None:
    spec = change.column
    is_named_here = isinstance(change, AddColumn) or change.name.key != spec.name.key
    found = table.table.find(spec.name)
    if tags := list(_with_field_tags(spec)):
        wildcards = table.table.wildcards_for(spec.name)
        _put_tags(binder, (found[0] if found else through(wildcards, spec.name) if wildcards else NOTHING).edges, tags)
    for edge in (found or [NOTHING])[0].edges:
        entry = _declared(edge.column, spec)
        entry = _computed(binder, entry, spec, table) if spec.computed else entry
        entry = entry if is_named_here else structs.replace(entry, span=None)
        binder.writes.append(Write(edge.relation, Action.ALTER, (entry,)))


def _declared(column_id: str, spec: ColumnSpec) -> Written:
    fields = tuple([_declared(field.name.key, field) for field in spec.fields])
    return Written(column_id, spec.name.text, (), span_of(spec.name), None, spec.type, spec.comment, fields)


def _computed(binder: Binder, entry: Written, spec: ColumnSpec, own: Range) -> Written:
    assert spec.computed is not None, "only a generated column has a formula"
    binder.clause = "computed column"
    value = combined(collect_all(binder, (spec.computed.value,), TRANSFORMATION, Scope(None, [own], [own.table])))
    value.formula, value.expression = (spec.computed.start, spec.computed.end), spec.computed.value
    binder.trace.deliveries += [Delivery(relation, entry.id, value) for relation in own.relations]
    return structs.replace(entry, edges=value.edges, formula=value.formula)
