"""What one file may know of its dbt project.

It holds only what that file uses, so a file is rendered again exactly when its text or its context changes.
Whatever else a rendering wants, it asks as a question, and the next context has the answer.
"""

from enum import StrEnum
from typing import Any

from msgspec import Struct, field

from headwater.model.names import Key

HOOKS = ("pre_hook", "pre-hook", "post_hook", "post-hook")
TABLE_SETTINGS = ("meta", "snapshot_meta_column_names")
"""The settings of a node whose values are tables."""


class Topic(StrEnum):
    MACRO = "macro"
    """Its subject is a name."""
    REF = "ref"
    """Its subject is a package, a name and a version, where the first and the last may be empty."""
    SOURCE = "source"
    """Its subject is a source and a table."""
    COLUMNS = "columns"
    """Its subject is the folded parts of a relation's name."""


class Question(Struct, frozen=True, array_like=True, order=True):
    topic: Topic
    subject: Key


class Macro(Struct, frozen=True, array_like=True):
    package: str
    name: str
    source: str


class RefTarget(Struct, frozen=True, array_like=True):
    """The table that a `ref` or a `source` means. Any part may be in quotes."""

    schema: str
    identifier: str
    alias: str = ""
    """A model's name in the warehouse, if that is another."""
    database: str = ""
    """For a model, its project, if that is another."""


class DbtFunction(Struct, frozen=True, array_like=True):
    """What the YAML says of a function, whose file holds only its body."""

    name: str
    arguments: tuple[tuple[str, str], ...]
    """Each with its type."""
    returns: str


class DbtColumn(Struct, frozen=True, array_like=True):
    name: str
    key: str
    type: str = ""


class DbtShape(Struct, frozen=True, array_like=True):
    columns: tuple[DbtColumn, ...] = ()
    is_open: bool = True
    has_wildcard: bool = True
    """Whether the columns that are not known are those of a table with no definition, to which a `*` would lead."""


class DbtContext(Struct, frozen=True):
    project: str
    model: str = ""
    adapter: str = ""
    """The adapter's type, if a profile names one. Otherwise it follows the dialect."""
    variables: dict[str, Any] = field(default_factory=dict)
    dispatch: dict[str, list[str]] = field(default_factory=dict)
    """For a macro namespace, the packages to search."""
    packages: tuple[str, ...] = ()
    """The names of those that are installed."""
    ceilings: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """For a declared package, a version that is above all those that the project allows."""
    is_enabled: bool = True
    """As far as YAML says."""
    is_switchable: bool = False
    """Whether a variable decides that."""
    is_foreign: bool = False
    """Whether only another warehouse than the project's builds the model. `adapter` is then that one."""
    config: dict[str, Any] = field(default_factory=dict)
    """The rest of what YAML sets for the model."""
    columns: dict[str, Any] | None = None
    """Those that YAML lists for the model. None unless the template is seen to ask for them."""
    hooks: tuple[tuple[str, str], ...] = ()
    """Those of YAML, each after its setting."""
    macros: tuple[Macro, ...] = ()
    targets: tuple[tuple[Question, RefTarget], ...] = ()
    """Sources, and the refs that mean something other than the model of that name."""
    shapes: tuple[tuple[Question, DbtShape], ...] = ()
    is_snapshot: bool = False
    function: DbtFunction | None = None
    """The function whose body the file is."""


_ADAPTERS = {"": "postgres", "tsql": "sqlserver", "spark2": "spark"}
_PARENT_ADAPTERS = {"redshift": "postgres", "databricks": "spark", "sqlserver": "fabric", "synapse": "fabric"}
_DIALECTS = {
    "alloydb": "postgres",
    "glue": "spark",
    "greenplum": "postgres",
    "impala": "hive",
    "mariadb": "mysql",
    "sqlserver": "tsql",
    "synapse": "tsql",
    "tidb": "mysql",
    "timescaledb": "postgres",
}


def adapter_of(dialect: str) -> str:
    return _ADAPTERS.get(dialect, dialect)


def dialect_of(adapter: str) -> str:
    return _DIALECTS.get(adapter, adapter)


def dispatch_names(name: str, adapter: str) -> list[str]:
    """The macros that `adapter.dispatch` tries, in order."""
    return [f"{prefix}__{name}" for prefix in (adapter, _PARENT_ADAPTERS.get(adapter), "default") if prefix]


def listed(value: object) -> list[object]:
    """Where dbt takes a list, it also takes one entry alone."""
    return list(value) if isinstance(value, list | tuple) else [value]
