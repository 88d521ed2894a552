"""What is wrong with a piece of SQL, or could not be told about it."""

from enum import StrEnum

from msgspec import Struct


class Severity(StrEnum):
    ERROR = "error"
    """The database would reject the SQL."""
    WARNING = "warning"
    INFORMATION = "information"
    HINT = "hint"


class Code(StrEnum):
    UNKNOWN_COLUMN = "unknown-column"
    AMBIGUOUS_COLUMN = "ambiguous-column"
    UNKNOWN_QUALIFIER = "unknown-qualifier"
    UNKNOWN_RELATION = "unknown-relation"
    COLUMN_COUNT = "column-count"
    CYCLE = "cycle"
    SYNTAX = "syntax"
    UNANALYSED = "unanalysed"
    UNREADABLE_FILE = "unreadable-file"
    ENCODING = "encoding"
    SETTINGS = "settings"
    DATABASE = "database"
    PLACEHOLDER_TABLE = "placeholder-table"
    TEMPLATE = "template"
    UNUSED_COLUMN = "unused-column"
    EDIT_REACH = "edit-reach"
    SILENT_REBINDING = "silent-rebinding"


class Problem(Struct, frozen=True, array_like=True, gc=False):
    """A diagnostic whose span counts in the same text as whatever holds it."""

    code: Code
    severity: Severity
    start: int
    end: int
    message: str
    """One line of fact."""
    hint: str = ""
    """Advice, which may be wrong."""
    replacements: tuple[str, ...] = ()
    """SQL that could stand in the span instead, best first."""
    related: tuple[str, ...] = ()
    """The ids of relations whose definitions explain the problem."""
    related_span: tuple[int, int] | None = None
    """A CTE or subquery of the same statement that explains it."""
