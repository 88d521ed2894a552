"""Lineage as plain data, in the form that its JSON has. Fields that hold their default are left out there."""

from enum import StrEnum

from msgspec import Struct, field

FORMAT_VERSION = 1
PASSTHROUGH = "external_script_passthrough"

ColumnKey = tuple[str, str]
"""A relation's key, and a column's name."""


class Detail(StrEnum):
    RELATIONS = "relations"
    """One hop between relations."""
    STEPS = "steps"
    """Every hop, with CTEs and subqueries."""
    FLAT = "flat"
    """From base tables to the columns that nothing else reads."""
    TABLES = "tables"


class ReportedSource(Struct, frozen=True, order=True, omit_defaults=True, gc=False):
    relation: str
    column: str
    type: str
    subtype: str
    certainty: str
    statement: str
    """The kind of statement that made the edge."""
    field: str = ""
    relation_id: str = ""
    """Only where relations share a name."""
    file: str = ""
    """Only where the edge is written outside the relation's own file."""
    via: str = ""
    functions: tuple[str, ...] = ()
    """Only at the level of steps: the functions that the value passes through."""
    count: int = 0
    """Only from a query log: how many statements made the edge."""
    last_seen: str = ""
    """When the last of them started, in ISO 8601, if the log says."""


class Read(Struct, frozen=True, order=True, omit_defaults=True, gc=False):
    relation: str
    column: str
    relation_id: str = ""


class Input(Struct, frozen=True, order=True, omit_defaults=True, gc=False):
    """A relation that another is made from."""

    relation: str
    statement: str
    certainty: str
    relation_id: str = ""
    via: str = ""
    count: int = 0
    last_seen: str = ""


class Field(Struct, gc=False):
    """An innermost field of a struct column, named by its dotted path below the column."""

    name: str
    sources: list[ReportedSource]


class ReportedColumn(Struct, omit_defaults=True, gc=False):
    name: str
    sources: list[ReportedSource]
    type: str = ""
    comment: str = ""
    fields: tuple[Field, ...] = ()
    """Only for a struct that has sources, and whose fields are known."""


class ReportedRelation(Struct, omit_defaults=True, gc=False):
    name: str
    kind: str
    file: str | None
    columns: list[ReportedColumn]
    rows: list[ReportedSource]
    reads: list[Read]
    inputs: list[Input] = field(default_factory=list)
    id: str = ""
    temporary: bool = False
    dropped: bool = False

    @property
    def key(self) -> str:
        return self.id or self.name


class Summary(Struct):
    files: int
    statements: int
    unanalysed: int
    dialects: dict[str, int]
    """How many files were read in each."""
    partly_checked: int = 0
    """How many other statements have a part that is not understood."""


class PlacedDiagnostic(Struct, omit_defaults=True):
    """Lines and columns count from 1, in characters. The end is exclusive."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    severity: str
    code: str
    message: str
    hint: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: {self.severity}[{self.code}]: {self.message}"


class Lineage(Struct):
    version: int
    detail: str
    summary: Summary
    relations: list[ReportedRelation]
    diagnostics: list[PlacedDiagnostic]
