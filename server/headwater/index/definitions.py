"""What a timeline tells the index: the relations that it defines, and what each of its statements sees."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from msgspec import Struct, field, structs

from headwater.binder.statements.alterations import Alteration
from headwater.index.scripts import Step
from headwater.model.names import Key, TableName
from headwater.model.queries import ColumnSpec
from headwater.model.statements import AddColumn, ChangeColumn, DropColumn, Handover, Kind
from headwater.model.variables import NO_PARAMETERS, Signature

ROUTINE_KINDS = frozenset({Kind.FUNCTION, Kind.PROCEDURE, Kind.TRIGGER})
VIEW_KINDS = frozenset({Kind.VIEW, Kind.MATERIALIZED_VIEW})
DBT_KINDS = frozenset({Kind.MODEL, Kind.SEED, Kind.SNAPSHOT})


@lru_cache(maxsize=4096)  # So that all the calls of a function share one string.
def routine_slot(key: str) -> str:
    """A slot is where a name is filed: under its last part, with routines apart from tables."""
    return key + "()"


class Place(Struct, frozen=True, gc=False):
    """Where a name is written, as far as that changes what it means."""

    path: str
    timeline: str
    dialect: str
    search_path: tuple[tuple[str, ...], ...] = ()
    """The keys of its entries."""
    database: Key = ()
    spelling: tuple[str, ...] = ()
    """The database and the first entry, as written."""
    is_logged: bool = False
    """Whether it is in a query log, where the search path is a fact."""
    era: str = ""
    """The file or folder around it that belongs to one moment: an upgrade, a release or an archive."""
    is_program: bool = False
    """Whether it is in a program, whose connection may have any search path."""

    @property
    def is_migration(self) -> bool:
        return self.timeline != self.path


class Definition(Struct, frozen=True, gc=False):
    """A relation at one moment of its timeline. Only the id is the same at every moment."""

    id: str
    kind: Kind
    name: str
    key: Key
    """The name, qualified by the search path of its time. For a bare query, by its folders."""
    place: Place
    alterations: tuple[Alteration, ...] = ()
    is_private: bool = False
    """Whether only its own script or routine sees it."""
    is_dropped: bool = False
    is_in_routine: bool = False
    is_fallback: bool = False
    is_pure: bool = False
    """Whether it is a function that reads no relation itself. It is then a source only if one that it calls is."""
    calls: tuple[Key, ...] = ()
    parameters: Signature = NO_PARAMETERS
    handover: Handover | None = None
    """For a routine, what its text may do to a table whose name it is given."""
    is_successor: bool = False
    """Whether it has taken the place of the relation that the reading statement was written for."""
    signature: str = ""
    """What tells a routine from its overloads."""
    has_predecessor: bool = False
    """Whether its timeline first dropped or renamed a table of that name, which it does not define."""
    is_remade: bool = False
    """Whether its timeline had defined another relation of that name before."""
    is_optional: bool = False
    """Whether it is made only under some condition."""
    follows_source: bool = False
    """Whether it changes when the tables that it is made from are altered."""
    is_implied: bool = False
    """As in `Create`."""
    built_from: tuple[Key, ...] = ()
    """The names that it reads and that end like its own."""
    test_folder: str = ""
    edition: str = ""
    """A versioned folder whose files still see it, though a later version has replaced it."""
    dbt_project: str = ""
    is_disabled: bool = False

    @property
    def slot(self) -> str:
        return routine_slot(self.key[-1]) if self.kind in ROUTINE_KINDS else self.key[-1]


class Patch(Struct, frozen=True, gc=False):
    """A change to a table that its timeline does not define."""

    key: Key
    place: Place
    number: int
    """Its place among the patches that its timeline has in that slot."""
    alterations: tuple[Alteration, ...] = ()
    is_drop: bool = False
    is_in_routine: bool = False
    test_folder: str = ""


def removes_names(alterations: Iterable[Alteration]) -> bool:
    return any(
        isinstance(change, DropColumn)
        or (isinstance(change, ChangeColumn) and change.name.key != change.column.name.key)
        for change, _ in alterations
    )


def key_before(alterations: Sequence[Alteration], key: str) -> str:
    """What a column was called before some changes. Empty if they have freed its name, so that it is a new one."""
    for change, _ in reversed(alterations):
        if isinstance(change, ChangeColumn) and change.column.name.key == key:
            key = change.name.key
        elif isinstance(change, ChangeColumn | DropColumn) and change.name.key == key:
            return ""
    return key


def retypings(alterations: Iterable[Alteration]) -> tuple[Alteration, ...]:
    """The types that some changes give to names that columns had before them. Each is unsure."""
    types: dict[str, ColumnSpec] = {}
    freed: set[str] = set()
    added: set[str] = set()
    for change, _ in alterations:
        if isinstance(change, AddColumn):
            types[change.column.name.key] = change.column
            added.add(change.column.name.key)
        elif isinstance(change, DropColumn | ChangeColumn):
            old, earlier = change.name.key, types.pop(change.name.key, None)
            freed |= {old} - added
            if isinstance(change, ChangeColumn) and (spec := change.column if change.column.type else earlier):
                types[change.column.name.key] = structs.replace(spec, name=change.column.name)
    return tuple([(ChangeColumn(spec.name, spec, True), False) for key, spec in types.items() if key in freed])


class Lapse(Struct, frozen=True, gc=False):
    """Why a view may not exist."""

    reason: str
    """A clause for the user."""
    path: str = ""
    """The file that may have dropped it."""


class ColumnRead(Struct, frozen=True, gc=False):
    """A column that a view may use, under its name of that time."""

    view: str
    table: str
    key: str


class LiveView(Struct, frozen=True, gc=False):
    id: str
    name: str
    path: str
    sources: Mapping[str, int]
    """The relations of its timeline that it reads, each with the number of its alterations by then."""
    epoch: int
    """As in `Dependencies`, when it was made."""
    is_private: bool = False
    lapse: Lapse | None = None
    dropped_by: tuple[ColumnRead, ...] = ()
    """It has gone in a `DROP COLUMN … CASCADE`, if any of these is a use."""


class Removal(Struct, frozen=True, gc=False):
    """A drop or a change of type, and the views that read its table at that moment."""

    name: TableName
    table: Definition
    change: DropColumn | ChangeColumn | None
    """None where the relation itself is dropped."""
    views: tuple[LiveView, ...]
    epoch: int
    lapse: Lapse | None
    """It holds for the views of earlier epochs."""
    doubt: str = ""
    doubt_elsewhere: str = ""
    """It holds for the views of other files."""


class Attachment(Struct, frozen=True, gc=False):
    """A trigger that runs a function on a table."""

    function: Key
    table: Key
    table_name: str
    place: Place
    row_names: tuple[str, ...]
    known_table: str = ""
    """The table's id, where the timeline defines it."""


class Load(Struct, frozen=True, gc=False):
    """Says that a table is filled from one whose name only adds qualifiers to its own. They are two tables."""

    source: Key


class RowFunction(Struct, frozen=True, gc=False):
    """A function that takes a row of a table."""

    name: str


class Loan(Struct, frozen=True, gc=False):
    """A temporary table, as it is when a routine is called. That routine sees it, and so do those that it calls."""

    table: Definition
    routine: Key


class Alias(Struct, frozen=True, gc=False):
    """Says that a dbt node is stored under a name."""

    node: str
    """The slot of its definition."""
    schema: str
    """In lower case, and empty if it is not known. dbt puts the target's schema and an underscore before it."""


Fact = Handover | Load | RowFunction | Loan | Alias


class Body(Struct, frozen=True, gc=False):
    """The routine around a statement."""

    owner: Definition | None = None
    trigger_table: tuple[Key, str] | None = None
    """Its key and its name."""
    is_trigger_function: bool = False
    row_names: tuple[str, ...] = ()
    package: str = ""


class Context(Struct, frozen=True, gc=False):
    """What one statement sees of those before it. While this stays equal, an edit to them does not affect it."""

    place: Place
    local: Mapping[str, tuple[Definition, ...]]
    """For each slot that the statement names, what its timeline has put there."""
    patches: Mapping[str, tuple[Patch, ...]]
    variables: Mapping[str, tuple[str, ...]]
    body: Body | None = None
    created: Definition | None = None
    subject: Definition | None = None
    """The relation of its timeline that it alters, renames or adds to."""
    is_conditional: bool = False
    is_undo: bool = False
    """Whether it is in a rollback, and so meets tables in a state that is not known."""
    is_void: bool = False
    """Whether it is no part of today's lineage: it is in a rollback, or in a routine that was replaced or dropped."""
    unordered: frozenset[str] = frozenset()
    """The slots that other migrations of its own version change, and that may have done so first."""
    shared: Mapping[str, str] = {}
    """As in `Environment`."""
    removals: tuple[Removal, ...] = ()
    replaced: Removal | None = None
    """The view that it gives a new query, where the database wants the old columns kept."""

    def views_in_the_way(self) -> list[str]:
        """The ids of the views whose bindings tell whether the database would refuse the statement."""
        views = [view for removal in (*self.removals, self.replaced) if removal for view in removal.views]
        return [*(view.id for view in views), *(read.view for view in views for read in view.dropped_by)]


class Timeline(Struct, eq=False):
    """The outcome of one script, or of a series of migrations, or the part of it that an edit has changed."""

    contexts: dict[Step, Context] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    """As the last statement leaves them."""
    makers: dict[str, Step] = field(default_factory=dict)
    """The step that gives each definition its shape."""
    patches: dict[str, tuple[Patch, ...]] = field(default_factory=dict)
    """By slot."""
    attachments: dict[Attachment, None] = field(default_factory=dict)
    facts: dict[tuple[str, Fact], None] = field(default_factory=dict)
    """What else it says of tables, each after the slot that it is about."""
    loaded: dict[Key, None] = field(default_factory=dict)
    """The qualified names that it writes to and does not define, and the bare form of any that it has read before."""
    bare_names: dict[str, None] = field(default_factory=dict)
    """The variables of its packages and its functions, which SQL elsewhere may name as it does a column."""
    joins: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The members of each."""
    partial_series: dict[str, None] = field(default_factory=dict)
    """Its own name, if its migrations alter tables that they do not make, and so are not the whole history."""

    @property
    def has_more(self) -> bool:
        """Whether it has anything beyond contexts and definitions. Most have not."""
        return bool(
            self.patches
            or self.attachments
            or self.facts
            or self.loaded
            or self.bare_names
            or self.joins
            or self.partial_series
        )
