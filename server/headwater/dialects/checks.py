"""What each database rejects besides names and types."""

from enum import Enum, auto

from msgspec import Struct
from msgspec.structs import replace

from headwater.dialects.reserved import word_set


class Matching(Enum):
    """How a database finds a key of `GROUP BY` in an expression."""

    BY_COLUMN = auto()
    """It may take any column of a key as grouped."""
    BY_MEANING = auto()
    """It may rewrite both first, so that different functions can be equal."""
    AS_WRITTEN = auto()


def _places(text: str) -> frozenset[str]:
    return frozenset(text.split(", "))


_BEFORE_GROUPING = _places("WHERE, ON, GROUP BY")
_OF_ONE_ROW = _BEFORE_GROUPING | _places("SET, VALUES, RETURNING, WHEN, LIMIT, FROM, check, index, computed column")
_NO_WINDOWS = _OF_ONE_ROW | _places("HAVING, PIVOT, an aggregate, a window function")
_PERCENTILES = word_set("PERCENTILE_CONT PERCENTILE_DISC")
_RANKINGS = word_set("CUME_DIST DENSE_RANK NTILE PERCENT_RANK RANK ROW_NUMBER")
_BY_ORDER = _RANKINGS | word_set("LAG LEAD")


class Checks(Struct, frozen=True):
    """The defaults reject nothing on which databases differ."""

    rejects_ungrouped: bool = False
    matching: Matching = Matching.BY_MEANING
    honours_primary_keys: bool = False
    """Whether grouping by a table's primary key groups all its columns."""
    drops_idle_casts: bool = True
    """Whether `GROUP BY a::date` groups `a`, where that is a date already."""
    casting_functions: frozenset[str] = frozenset()
    """Those that are only another way to write a cast."""
    folds_constants: bool = False
    """Whether a subquery's constant column may need no grouping."""
    having_groups: bool = False
    """Whether `HAVING` alone makes one group of all rows."""
    checks_unused_values: bool = False
    """Whether it looks at the select list of `EXISTS`, and at the `ORDER BY` of an aggregate with no `GROUP BY`."""
    checked_after_all: frozenset[str] = _places("ORDER BY")
    """The clauses from which `GROUP BY ALL` takes no column that stands beside an aggregate."""
    lifts_aggregates: bool = False
    """Whether an aggregate of only outer columns always belongs to the outer query."""
    groups_direct_arguments: bool = False
    """Whether those before `WITHIN GROUP` are evaluated once for each group."""
    windows_hide_aggregates: bool = False
    """Whether a window function in the select list keeps `ORDER BY` from using an aggregate."""
    quantifiers_are_subqueries: bool = False
    """Whether `ANY(list)` is read as one, so that a window may stand in it anywhere."""
    rejects_positions: bool = False
    """Whether a number is no key of `GROUP BY`, under any setting."""
    functions_are_scalar: bool = False
    """Whether `CREATE FUNCTION` never makes an aggregate, nor a macro that may hold one."""
    no_aggregates: frozenset[str] = _BEFORE_GROUPING
    """The places where none may stand."""
    no_windows: frozenset[str] = _BEFORE_GROUPING

    distinct_limits_order: bool = False
    """Whether `SELECT DISTINCT` can only be ordered by what it selects."""
    distinct_limits_aggregate_order: bool = False
    """The same, for the arguments of an aggregate."""
    distinct_limits_formulas: bool = False
    """Whether even a formula of what is selected must be selected itself."""
    distinct_on_leads_order: bool = False
    """Whether `ORDER BY` must start with the keys of `DISTINCT ON`."""

    needs_over: bool = False
    """Whether a window function cannot be called without."""
    rejects_clauses_on_scalars: bool = False
    rejects_distinct_windows: bool = False
    rejects_rows_in_aggregates: bool = False
    """Whether a set-returning function cannot be an argument of an aggregate or a window function."""
    needs_within_group: frozenset[str] = frozenset()
    takes_within_group: frozenset[str] | None = None
    """The only built-in aggregates that do."""
    needs_window_order: frozenset[str] = frozenset()
    needs_whole_partition: frozenset[str] = frozenset()
    """Their window has no order, and no frame that leaves out rows."""
    takes_no_frame: frozenset[str] = frozenset()
    takes_no_distinct: frozenset[str] = frozenset()
    takes_no_window: frozenset[str] = frozenset()
    standard_windows: bool = False
    """Whether a window's name holds only in its own `SELECT`, and one window can only add to another."""
    standard_frames: bool = False
    """Whether `RANGE` with a distance needs just one sort key."""
    frames_run_forwards: bool = False
    """Whether a frame's start cannot be of a later kind than its end."""
    groups_need_order: bool = False

    keys_settle_constants: bool = False
    """Whether a selected constant with no type gets one as soon as rows are grouped or sorted by it."""
    checks_returned_width: bool = False
    """Whether a function's query must have just as many columns as its result."""

    subqueries_need_names: bool = False
    """Whether each column of a subquery in `FROM` must have one."""
    arrays_hide_fields: bool = False
    """Whether the fields of an array's elements can only be reached by unnesting it."""

    unique_columns: bool = False
    """Whether a view or a table cannot be made from a query that has a name twice."""
    unique_temporary_columns: bool = True
    unique_copied_columns: bool = False
    """Whether `LIKE` cannot bring a column that the table has already."""
    names_expressions: bool = False
    """Whether the name of an expression without an alias is sure, and may clash."""
    unique_aliases: bool = False
    aliases_by_schema: bool = False
    """Whether two aliases only clash in the same letter case, and for tables of the same schema."""
    unique_target_alias: bool = False
    """Whether the target of an `UPDATE` or a `DELETE` counts among the aliases of its `FROM`."""
    unique_ctes: bool = False
    unique_star_changes: bool = False
    """Whether a star can leave out or replace a column only once."""
    unique_inserted: bool = False
    unique_assigned: bool = False


_STRICT = Checks(
    rejects_ungrouped=True,
    no_aggregates=_BEFORE_GROUPING | {"an aggregate"},
    no_windows=_BEFORE_GROUPING | {"HAVING", "an aggregate"},
    distinct_limits_order=True,
    needs_over=True,
    unique_columns=True,
    unique_ctes=True,
    unique_inserted=True,
    unique_assigned=True,
)
_STANDARD = replace(
    _STRICT,
    having_groups=True,
    standard_frames=True,
    no_aggregates=_OF_ONE_ROW | {"an aggregate"},
    no_windows=_NO_WINDOWS,
)

POSTGRES = replace(
    _STANDARD,
    matching=Matching.AS_WRITTEN,
    honours_primary_keys=True,
    functions_are_scalar=True,
    casting_functions=word_set("BOOL DATE FLOAT4 FLOAT8 INT2 INT4 INT8 NAME OID TEXT TIMESTAMPTZ"),
    checks_unused_values=True,
    lifts_aggregates=True,
    distinct_limits_aggregate_order=True,
    distinct_limits_formulas=True,
    distinct_on_leads_order=True,
    groups_direct_arguments=True,
    groups_need_order=True,
    takes_no_distinct=_PERCENTILES | {"MODE"},
    rejects_clauses_on_scalars=True,
    rejects_distinct_windows=True,
    rejects_rows_in_aggregates=True,
    needs_within_group=_PERCENTILES | {"MODE"},
    takes_within_group=_PERCENTILES | _RANKINGS | {"MODE"},
    takes_no_window=_PERCENTILES | {"MODE"},
    standard_windows=True,
    frames_run_forwards=True,
    keys_settle_constants=True,
    checks_returned_width=True,
    unique_copied_columns=True,
    names_expressions=True,
    unique_aliases=True,
    unique_target_alias=True,
)
DUCKDB = replace(
    _STANDARD,
    matching=Matching.AS_WRITTEN,
    drops_idle_casts=False,
    checks_unused_values=True,
    checked_after_all=_places("select list, ORDER BY"),
    lifts_aggregates=True,
    distinct_limits_order=False,
    distinct_limits_aggregate_order=True,
    rejects_clauses_on_scalars=True,
    standard_windows=True,
    frames_run_forwards=True,
    quantifiers_are_subqueries=True,
    unique_columns=False,
    unique_star_changes=True,
)
REDSHIFT = replace(
    _STRICT,
    casting_functions=word_set("DATE TEXT"),
    distinct_limits_order=False,
    unique_aliases=True,
    functions_are_scalar=True,
)
DATABRICKS = replace(
    _STANDARD,
    drops_idle_casts=False,
    checks_unused_values=True,
    checked_after_all=_places("select list, HAVING, ORDER BY"),
    no_windows=_STRICT.no_windows,
    distinct_limits_aggregate_order=True,
    rejects_clauses_on_scalars=True,
    rejects_distinct_windows=True,
    needs_within_group=_PERCENTILES,
    takes_within_group=_PERCENTILES | word_set("LISTAGG MODE STRING_AGG"),
    needs_window_order=_BY_ORDER,
    takes_no_frame=word_set("LAG LEAD"),
    takes_no_distinct=_PERCENTILES,
    unique_temporary_columns=False,
    unique_star_changes=True,
)
SPARK = replace(
    DATABRICKS,
    windows_hide_aggregates=True,
    needs_whole_partition=_PERCENTILES | word_set("LISTAGG MEDIAN STRING_AGG"),
    takes_no_distinct=_PERCENTILES | {"MODE"},
)
HIVE = replace(_STRICT, no_windows=_BEFORE_GROUPING, distinct_limits_order=False, unique_assigned=False)
TRINO = replace(
    _STANDARD,
    drops_idle_casts=False,
    distinct_limits_aggregate_order=True,
    standard_windows=True,
    functions_are_scalar=True,
)
BIGQUERY = replace(
    _STANDARD, takes_no_frame=_BY_ORDER, arrays_hide_fields=True, unique_aliases=True, unique_star_changes=True
)
SNOWFLAKE = replace(
    _STRICT,
    casting_functions=word_set("DATE TO_CHAR TO_DATE TO_TIMESTAMP TO_VARCHAR"),
    folds_constants=True,
    needs_within_group=_PERCENTILES,
    needs_window_order=_BY_ORDER,
    unique_aliases=True,
    unique_ctes=False,
    unique_assigned=False,
)
TSQL = replace(
    _STRICT,
    having_groups=True,
    lifts_aggregates=True,
    rejects_positions=True,
    functions_are_scalar=True,
    subqueries_need_names=True,
    no_aggregates=_STRICT.no_aggregates | _places("SET, RETURNING, check, computed column"),
    no_windows=_STRICT.no_windows | _places("SET, a window function"),
    rejects_distinct_windows=True,
    needs_within_group=_PERCENTILES,
    needs_window_order=_BY_ORDER,
    takes_no_frame=_BY_ORDER,
    distinct_limits_formulas=True,
    unique_aliases=True,
)
ORACLE = replace(
    _STRICT,
    folds_constants=True,
    having_groups=True,
    no_aggregates=_BEFORE_GROUPING | _places("SET, VALUES, check, index"),
    no_windows=_STRICT.no_windows | _places("SET, a window function"),
    needs_window_order=_RANKINGS,
)
TERADATA = replace(_STRICT, no_windows=_BEFORE_GROUPING, distinct_limits_order=False, needs_over=False)
EXASOL = replace(_STRICT, distinct_limits_order=False, unique_ctes=False)
CLICKHOUSE = Checks(
    rejects_ungrouped=True, matching=Matching.BY_COLUMN, folds_constants=True, no_aggregates=_STRICT.no_aggregates
)
MYSQL = replace(
    _STRICT,
    rejects_ungrouped=False,
    distinct_limits_order=False,
    unique_aliases=True,
    aliases_by_schema=True,
    unique_assigned=False,
)
SQLITE = Checks(no_aggregates=_STRICT.no_aggregates, no_windows=_STRICT.no_windows, needs_over=True, unique_ctes=True)
