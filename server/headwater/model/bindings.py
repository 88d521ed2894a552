"""What the binder is given about a statement's surroundings, and what it gives back."""

from __future__ import annotations

from collections.abc import Mapping
from enum import StrEnum

from msgspec import Struct

from headwater.base.lines import Span
from headwater.model.edges import Edge
from headwater.model.extensions import NO_EXTENSIONS, NO_USER_TYPES, Extensions, UserTypes
from headwater.model.files import BindOptions, DbtNode
from headwater.model.names import Key
from headwater.model.problems import Problem, Reason
from headwater.model.queries import ColumnTag
from headwater.model.shapes import Shape
from headwater.model.statements import Kind
from headwater.model.variables import NO_PARAMETERS, Signature


class RelationView(Struct, frozen=True, gc=False):
    """A relation as one statement sees it."""

    id: str
    name: str
    kind: Kind
    shape: Shape
    ignores_case: bool = False
    """Whether its columns match in any case, because it was defined under other rules than the reader's."""
    parameters: Signature = NO_PARAMETERS
    has_foreign_types: bool = False
    """Whether it was defined in a dialect with other types than the reader's."""
    is_listed: bool = False
    """Whether it is known from a catalog's list of columns, which leaves out keys, and may leave out sizes."""


class Resolution(Struct, frozen=True, gc=False):
    """What a name means: one relation, or several definitions that tie."""

    relations: tuple[RelationView, ...]
    doubt: Reason | None = None
    is_union: bool = False
    """Whether the name is a pattern, and means all of them."""


class Environment(Struct, frozen=True, gc=False):
    """All that a binding depends on, beside the statement. While it is equal, the binding stands."""

    dialect: str
    options: BindOptions
    tables: Mapping[Key, Resolution]
    functions: Mapping[Key, Resolution]
    """Only those that the workspace defines."""
    variables: Mapping[str, tuple[str, ...]]
    """For each variable in scope, the ids of the assignments that may have given its value."""
    trigger_rows: Mapping[str, Resolution]
    created: str = ""
    """The id of the relation that the statement defines, or the stem of the ids of its assignments."""
    subject: Resolution | None = None
    """The existing relation that its effect alters, or that its rows go to."""
    moves: tuple[tuple[Resolution, Resolution | None], ...] = ()
    """Tables whose data a rename carries, each with where it goes: by default, to the created relation."""
    dbt_node: DbtNode | None = None
    is_in_routine: bool = False
    bare_names: frozenset[str] = frozenset()
    """Constants of packages and functions without parameters, which look like columns."""
    row_functions: frozenset[str] = frozenset()
    """The functions that take a row of one of its tables, and so may stand as its columns do."""
    shared: Mapping[str, str] = {}
    """For each variable that other routines see too, the id under which they do."""
    package: str = ""
    """The key of the package around it."""
    cursor_stem: str = ""
    """Stands in for `created` in the id of a cursor's value, where the statement also makes a result set."""
    extensions: Extensions = NO_EXTENSIONS
    user_types: UserTypes = NO_USER_TYPES
    """A binding is only made again for a change in those that it has asked for."""
    routines: Mapping[Key, Resolution] = {}
    """All the overloads of each function that has one which is no source, and so is not among `functions`."""

    @property
    def redefined(self) -> frozenset[str]:
        return self.extensions.functions


class Action(StrEnum):
    """The kind of statement that made an edge."""

    CREATE = "create"
    SELECT = "select"
    INSERT = "insert"
    UPDATE = "update"
    DELETE = "delete"
    MERGE = "merge"
    COPY = "copy"
    CLONE = "clone"
    RENAME = "rename"
    ALTER = "alter"
    COMMENT = "comment"
    ASSIGN = "assign"
    RETURN = "return"


DEFINING = frozenset({Action.CREATE, Action.ALTER, Action.COMMENT})
"""The actions that describe a relation, and put no rows in it."""


class Written(Struct, frozen=True, array_like=True, gc=False):
    """What one statement says of one column: where it is named, and what flows into it."""

    id: str
    name: str
    edges: tuple[Edge, ...] = ()
    span: Span | None = None
    """The name in the text. A column that `*` or `LIKE` gives has none."""
    formula: Span | None = None
    """The nearest expression that does more than copy."""
    type: str = ""
    """As it is declared."""
    comment: str = ""
    fields: tuple[Written, ...] = ()
    like: Edge | None = None
    """The column whose definition, and not whose data, it copies."""


class Write(Struct, frozen=True, gc=False):
    """What one statement does to one relation. Several columns may be `*`: each is then a rival for any name."""

    relation: str
    action: Action
    columns: tuple[Written, ...] = ()
    rows: tuple[Edge, ...] = ()
    comment: str = ""
    tags: tuple[tuple[str, ColumnTag], ...] = ()
    """Each after the id of its column."""


class Binding(Struct, frozen=True, gc=False):
    """The part of a bound statement that the index keeps. Spans count from the start of its chunk."""

    shape: Shape | None
    """Of the relation that it defines."""
    writes: tuple[Write, ...]
    reads: tuple[Edge, ...]
    """Each stored column that a query in it mentions."""
    relations: tuple[str, ...]
    """The ids of all the relations that it names."""
    problems: tuple[Problem, ...]
    spellings: Mapping[str, str]
    """How it writes the columns and files that no definition names, by id."""
    user_types: tuple[str, ...] = ()
    """The keys of those that it has asked for."""
    relied_on: tuple[str, ...] = ()
    """The ids of the relations with columns that it needs and may not read: those before `$2`, or those of a key."""


FILE_PREFIX = "file:"
"""Starts the id of a relation that is a data file. The rest is its location."""


def result_set_key(procedure: Key, number: int) -> Key:
    """The name of a procedure's second result set, or of a later one."""
    return (*procedure[:-1], f"{procedure[-1]}#{number}")
