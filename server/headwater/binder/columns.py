"""The columns that exist inside one statement, and the ways in which one is made from others."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import filterfalse
from operator import attrgetter

from msgspec import Struct, structs

from headwater.base.lines import Span
from headwater.model.edges import STAR, Certainty, Edge, Form, Role
from headwater.model.names import Name
from headwater.model.queries import Expression
from headwater.model.shapes import ShapeColumn
from headwater.model.types import UNKNOWN, Type

# Module constants, because looking a member up on its enum is slow in a hot loop.
IDENTITY = Role.IDENTITY
TRANSFORMATION = Role.TRANSFORMATION
_FIRST_INDIRECT = Role.CONDITIONAL
_PROVEN = Certainty.PROVEN
_IS_HIDDEN = attrgetter("is_hidden")


class Value(Struct, eq=False, gc=False):
    """A value: a stored column, an entry of a select list, or a nameless step between the two."""

    name: str
    key: str
    edges: tuple[Edge, ...] = ()
    """The stored columns that it comes from, through all the steps of this statement."""
    inputs: Sequence[Input] = ()
    """The columns one step up."""
    fields: tuple[Value, ...] = ()
    span: Span | None = None
    """Where the statement gives it its name."""
    formula: Span | None = None
    """The expression that makes it."""
    owner: str = ""
    """The CTE, subquery or stored relation that has it. It is empty for the statement's own result."""
    type: Type = UNKNOWN
    is_copy: bool = False
    """Whether it only passes its one input on, by name or through `*`."""
    is_scalar: bool = False
    is_wildcard: bool = False
    """Whether it stands for all the columns of its source that are not known by name."""
    is_hidden: bool = False
    excluded: frozenset[str] = frozenset()
    stored: ShapeColumn | None = None
    """Set for a column of a stored relation. Its edges then point at itself."""
    is_named_by_data: bool = False
    """Whether its name is a value in the rows, as after `PIVOT`."""
    expression: Expression | None = None
    """The tree of its formula, unless it is a copy."""
    logical_table: str = ""
    """As in `ShapeColumn`."""


Input = tuple[Value, Role]
NOTHING = Value("", "")
"""What a name that was not found gives, and the rows of a table that nothing filters."""


def span_of(name: Name) -> Span | None:
    return (name.start, name.end) if name.end > name.start else None


def edges_of(inputs: Sequence[Input]) -> tuple[Edge, ...]:
    if len(inputs) == 1 and inputs[0][1] is IDENTITY:
        return inputs[0][0].edges
    found = {}
    for column, role in inputs:
        for edge in column.edges:  # `compose`, written out for speed.
            if role >= _FIRST_INDIRECT:
                edge = Edge(edge.relation, edge.column, role, edge.certainty, edge.field, edge.rivals)
            elif role > edge.role:
                edge = Edge(edge.relation, edge.column, role, edge.certainty, edge.field, edge.rivals, edge.form)
            found[edge] = edge
    return tuple(found)


def combined(inputs: Sequence[Input]) -> Value:
    """A nameless value that is made of the inputs."""
    return Value("", "", edges_of(inputs) if inputs else (), inputs)


def merged(inputs: Sequence[Input]) -> Value:
    """Like `combined`, where the value is one of the direct inputs, so that each field has only its own sources."""
    for column, _ in inputs:
        if column.fields:
            return _with_merged_fields(inputs)
    return Value("", "", edges_of(inputs), inputs)


def _with_merged_fields(inputs: Sequence[Input]) -> Value:
    by_key: dict[str, list[Input]] = {}
    others = [(column, role) for column, role in inputs if not column.fields or not role.is_direct]
    first = next((column.fields for column, role in inputs if column.fields and role.is_direct), ())
    for column, role in inputs:
        for key, field in _lined_up(first, column.fields) if role.is_direct else ():
            by_key.setdefault(key, []).append((field, role))
    fields = tuple(named_like(parts[0][0], merged(parts + _narrowed(others, parts[0][0]))) for parts in by_key.values())
    return Value("", "", edges_of(inputs), inputs, fields)


def _narrowed(inputs: Sequence[Input], field: Value) -> list[Input]:
    """A struct whose fields are not known must have those of the structs that it is merged with."""
    if field.is_wildcard or not field.key:
        return list(inputs)
    name = Name(field.name, field.key, 0, 0)
    return [(field_of(column, name) if role.is_direct and column.edges else column, role) for column, role in inputs]


def _lined_up(first: Sequence[Value], fields: Sequence[Value]) -> list[tuple[str, Value]]:
    """The fields, each with the key that it goes under. Where their names differ, the first struct's hold."""
    keys = [field.key or str(index) for index, field in enumerate(first)]
    own = [field.key or str(index) for index, field in enumerate(fields)]
    is_by_position = len(own) == len(keys) and set(own) != set(keys) and STAR not in (*own, *keys)
    return list(zip(keys if is_by_position else own, fields, strict=True))


def named_like(model: Value, value: Value, owner: str = "") -> Value:
    """A value that was just combined or merged, under another column's name."""
    return Value(
        model.name,
        model.key,
        value.edges,
        value.inputs,
        value.fields,
        model.span,
        None,
        owner,
        value.type,
        is_wildcard=model.is_wildcard,
        excluded=model.excluded,
    )


def copied(column: Value, owner: str, name: Name | None = None, formula: Span | None = None) -> Value:
    """The same value as a column of `owner`, under its own name or a new one."""
    if name is None:
        text, key, span = column.name, column.key, None
    else:
        text, key, span = name.text, name.key, (name.start, name.end) if name.end > name.start else None
    inputs = ((column, IDENTITY),)
    return Value(
        text, key, column.edges, inputs, column.fields, span, formula, owner, column.type, True, column.is_scalar
    )


def typed(value: Value, given: Type) -> Value:
    """The same value, with a type. Values are shared, so none is changed."""
    return value if value.type == given else structs.replace(value, type=given)


def weakened(column: Value, certainty: Certainty, rivals: tuple[str, ...] = ()) -> Value:
    """The same column, reached by a guess. Its type is then no longer known."""
    fields = tuple(weakened(field, certainty, rivals) for field in column.fields)
    edges = weakened_edges(column.edges, certainty, rivals)
    return structs.replace(column, edges=edges, fields=fields, type=UNKNOWN)


def weakened_edges(edges: tuple[Edge, ...], certainty: Certainty, rivals: tuple[str, ...] = ()) -> tuple[Edge, ...]:
    if certainty is _PROVEN:
        return edges
    return tuple(
        structs.replace(edge, certainty=max(edge.certainty, certainty), rivals=rivals or edge.rivals) for edge in edges
    )


def concealed(edges: tuple[Edge, ...], form: Form) -> tuple[Edge, ...]:
    """The edges, seen through a hash or a summary."""
    hidden = {}
    for edge in edges:
        if edge.role < _FIRST_INDIRECT and edge.form < form:
            edge = Edge(edge.relation, edge.column, edge.role, edge.certainty, edge.field, edge.rivals, form)
        hidden[edge] = edge
    return tuple(hidden)


def field_of(column: Value, name: Name) -> Value:
    """A field of a struct. Where the fields are not known, it comes from all that the struct comes from."""
    if alike := [field for field in column.fields if field.name.lower() == name.text.lower() and not field.is_wildcard]:
        return next((field for field in alike if field.key == name.key), alike[0])
    if wildcards := [field for field in column.fields if field.is_wildcard]:
        return through(wildcards, name)
    edges = tuple(_edge_to(edge, name) for edge in column.edges)
    inputs = () if column.stored else ((column, IDENTITY),)
    return Value(name.text, name.key, edges, inputs, owner=column.owner, stored=column.stored)


def through(wildcards: Sequence[Value], name: Name) -> Value:
    """The column of that name among those that the wildcards stand for. Several make it ambiguous."""
    groups = list({tuple([_edge_to(edge, name) for edge in wildcard.edges]): None for wildcard in wildcards})
    edges = groups[0] if len(groups) == 1 else contested(groups)
    stored = ShapeColumn(name.text, name.key, name.key)
    owner = wildcards[0].owner if len(groups) == 1 else ""
    if all(edge.role is IDENTITY for edge in edges):
        return Value(name.text, name.key, edges, owner=owner, stored=stored if edges else None)
    inputs = [(wildcard, IDENTITY) for wildcard in wildcards]
    return Value(name.text, name.key, edges, inputs, owner=owner)


def contested(groups: Sequence[tuple[Edge, ...]]) -> tuple[Edge, ...]:
    """The edges of candidates of which only one is right, each marked with its rivals."""
    everyone = dict.fromkeys(edge.relation for group in groups for edge in group)
    found: dict[Edge, None] = {}
    for group in groups:
        own = {edge.relation for edge in group}
        rivals = tuple(relation for relation in everyone if relation not in own)
        found.update(dict.fromkeys(weakened_edges(group, Certainty.AMBIGUOUS, rivals)))
    return tuple(found)


def wildcard_of(value: Value, owner: str = "") -> Value:
    """Columns that are not known by name, and that all come from one value."""
    return Value(STAR, STAR, value.edges, ((value, IDENTITY),), owner=owner, is_wildcard=True)


def visible(columns: Iterable[Value]) -> list[Value]:
    return list(filterfalse(_IS_HIDDEN, columns))


def _edge_to(edge: Edge, name: Name) -> Edge:
    if edge.column == STAR and edge.role < _FIRST_INDIRECT:
        return Edge(edge.relation, name.key, edge.role, edge.certainty, "", edge.rivals, edge.form)
    if edge.role is not IDENTITY:
        return edge
    return structs.replace(edge, field=f"{edge.field}.{name.key}" if edge.field else name.key)
