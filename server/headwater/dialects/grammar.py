"""Where dialects read the same text differently. Syntax that can mean only one thing is accepted in all of them."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from headwater.syntax.queries.words import word_set


class Naming(Enum):
    """What a select item with no alias is called."""

    POSITION = auto()
    FUNCTION = auto()
    """After its outermost function, as in PostgreSQL."""
    TEXT = auto()
    UPPER_TEXT = auto()
    DENSE_UPPER_TEXT = auto()
    """With no spaces."""


class DateParts(Enum):
    """Where a function takes a date part with no quotes."""

    NOWHERE = auto()
    FIRST_OF_THREE = auto()
    FIRST = auto()
    LAST = auto()


class PivotNaming(Enum):
    VALUE_THEN_ALIAS = auto()
    ALIAS_IF_SEVERAL = auto()
    ALIAS_THEN_VALUE = auto()
    QUOTED_VALUE = auto()
    """A string keeps its quotes."""


@dataclass(frozen=True)
class Grammar:
    """The defaults are for a dialect of which little is known, so they call little an error."""

    # Names and parameters
    sigils: str = r"@@?[\w$#@]+|\$\w+"
    """A regular expression for variables."""
    signed_names: str = ""
    """A regular expression for names that start with a sign."""
    position_sign: str = ""
    """What precedes the number of an input column."""
    session_sign: str = ""
    """What marks a use of a variable that `SET` names without it."""
    has_bitwise_and: bool = True
    """Whether `a &b` is an operation, and not a placeholder after `a`."""
    dot_ends_placeholder: bool = False
    """Whether the dot of `&name.` belongs to it."""
    dots_split_quoted: bool = False
    has_sequences: bool = False
    """Whether `name.NEXTVAL` reads a sequence."""
    has_dual: bool = False
    names_files: bool = False
    """Whether a quoted name in `FROM` may be a path."""
    has_collections: bool = False
    """Whether `TABLE(SELECT …)` gives the elements of the query's one value, rather than its rows."""
    has_stages: bool = False
    """Whether `@name` in `FROM` is a place for files, rather than a table variable."""

    # Select lists
    trailing_commas: bool = True
    empty_select: bool = True
    string_aliases: bool = False
    alias_sign: str = ""
    """What follows an alias that stands before its expression."""
    naming: Naming = Naming.POSITION
    count_name: str = ""
    """What `COUNT(*)` is called, where that is not its text."""
    casts_keep_names: bool = False
    strings_name_themselves: bool = False
    """Whether `'a'` is called `a`."""
    quotes_hold_patterns: bool = False
    """Whether a quoted name may be a regular expression, which picks columns."""
    has_generators: bool = False
    """Whether `explode(…)` and its kin give columns of their own."""
    open_functions: frozenset[str] = frozenset()
    """The functions that may give any number of columns."""

    # Expressions
    operators_are_known: bool = True
    """Whether the middle word of `a b c` is surely no operator."""
    colon_paths: bool = False
    angle_types: bool = False
    lambdas: bool = False
    """Whether each arrow among a call's arguments makes a lambda, and not only in functions known to take one."""
    json_arrows: bool = False
    date_parts: DateParts = DateParts.FIRST_OF_THREE
    convert_type: int | None = None
    """Which argument of `CONVERT` is a type."""
    static_methods: bool = False
    """Whether `a::b()` calls a method of the type `a`."""
    bang_methods: bool = False
    """Whether `a!b()` calls a method of the object `a`."""
    tables_follow_in: bool = False
    """Whether `a IN b` may name a table."""
    scalar_extremes: bool = False
    """Whether `MAX` and `MIN` of several arguments are no aggregates."""
    combinators: bool = False
    """Whether suffixes make new aggregates, as in `sumIf`."""
    named_expressions: bool = False
    """Whether any expression may have an alias, in `WITH` too."""

    # Queries
    implicit_recursion: bool = False
    forward_ctes: bool = False
    """Whether a CTE sees later ones without `RECURSIVE`."""
    ctes_need_as: bool = True
    values_spread_rows: bool = False
    """Whether `VALUES ((a, b))` has two columns, rather than one that holds a row."""
    comma_takes_on: bool = False
    has_final: bool = False
    """Whether `FINAL` after a table is no alias."""
    intersect_binds_tighter: bool = True
    order_belongs_to_branch: bool = False
    extra_clauses: frozenset[str] = frozenset()
    extra_join_words: frozenset[str] = frozenset()
    pivot_naming: PivotNaming = PivotNaming.VALUE_THEN_ALIAS
    unpivot_label_first: bool = True

    # Writes
    writable_ctes: bool = False
    has_output: bool = False
    rows_may_follow: bool = False
    """Whether `INSERT … VALUES` may end there, and leave the rows to the client."""
    partition_columns: bool = False
    """Whether `INSERT … PARTITION (…)` lists columns, rather than partitions."""
    inserts_into_fields: bool = False
    """Whether `a.b` in a column list is a field of `a`, rather than a column of it."""


_STRICT = Grammar(trailing_commas=False, empty_select=False)
_POSTGRES = replace(
    _STRICT,
    sigils=r"(?<![<@^\w])@[^\W\d]\w*|\$\d+",
    empty_select=True,
    naming=Naming.FUNCTION,
    json_arrows=True,
    inserts_into_fields=True,
)
_TSQL = replace(
    _STRICT,
    sigils=r"@@?[\w$#@]+|\$\d[\d.]*",
    signed_names=r"##?[\w$#@]*|\$[^\W\d]\w*",
    string_aliases=True,
    alias_sign="=",
    date_parts=DateParts.FIRST,
    convert_type=0,
    static_methods=True,
    implicit_recursion=True,
    writable_ctes=True,
    has_output=True,
    unpivot_label_first=False,
)
_MYSQL = replace(
    _STRICT,
    sigils=r"@@?(?:[\w$.]+|`[^`]*`|'[^']*'|\"[^\"]*\")",
    has_dual=True,
    string_aliases=True,
    naming=Naming.TEXT,
    json_arrows=True,
    strings_name_themselves=True,
    convert_type=1,
)
_HIVE = replace(
    _STRICT,
    quotes_hold_patterns=True,
    has_generators=True,
    open_functions=word_set("INLINE INLINE_OUTER JSON_TUPLE PARSE_URL_TUPLE STACK"),
    angle_types=True,
    lambdas=True,
    ctes_need_as=False,
    partition_columns=True,
)
_SPARK = replace(
    _HIVE,
    names_files=True,
    naming=Naming.TEXT,
    count_name="count(1)",
    casts_keep_names=True,
    colon_paths=True,
    pivot_naming=PivotNaming.ALIAS_IF_SEVERAL,
)
_TRINO = replace(_STRICT, angle_types=True, lambdas=True, date_parts=DateParts.NOWHERE, values_spread_rows=True)
_MYSQL_WAREHOUSE = replace(_MYSQL, angle_types=True, lambdas=True)

_GRAMMARS = {
    "postgres": _POSTGRES,
    "materialize": _POSTGRES,
    "risingwave": _POSTGRES,
    "redshift": replace(
        _POSTGRES, signed_names=r"#[^\W\d]\w*", trailing_commas=True, date_parts=DateParts.FIRST, convert_type=0
    ),
    "snowflake": Grammar(
        sigils=r"@(?:\$\{[^{}\n]*\}|\"[^\"]*\"|[^\s,()])+|\$\w+",
        position_sign="$",
        session_sign="$",
        has_stages=True,
        bang_methods=True,
        has_bitwise_and=False,
        has_sequences=True,
        has_dual=True,
        empty_select=False,
        naming=Naming.UPPER_TEXT,
        colon_paths=True,
        lambdas=True,
        date_parts=DateParts.FIRST,
        implicit_recursion=True,
        pivot_naming=PivotNaming.QUOTED_VALUE,
    ),
    "bigquery": Grammar(
        sigils=r"@@?(?:\w+|`[^`]*`)",
        dots_split_quoted=True,
        empty_select=False,
        angle_types=True,
        lambdas=True,
        date_parts=DateParts.LAST,
        pivot_naming=PivotNaming.ALIAS_THEN_VALUE,
        unpivot_label_first=False,
    ),
    "hive": _HIVE,
    "spark": _SPARK,
    "spark2": _SPARK,
    "databricks": _SPARK,
    "tsql": _TSQL,
    "fabric": _TSQL,
    "oracle": replace(
        _STRICT,
        sigils=r"\$\$\w+",
        has_bitwise_and=False,
        dot_ends_placeholder=True,
        has_collections=True,
        has_sequences=True,
        has_dual=True,
        naming=Naming.DENSE_UPPER_TEXT,
        implicit_recursion=True,
        intersect_binds_tighter=False,
        extra_clauses=word_set("MODEL"),
        pivot_naming=PivotNaming.QUOTED_VALUE,
    ),
    "mysql": _MYSQL,
    "singlestore": _MYSQL,
    "doris": _MYSQL_WAREHOUSE,
    "starrocks": _MYSQL_WAREHOUSE,
    "trino": _TRINO,
    "presto": _TRINO,
    "athena": _TRINO,
    "duckdb": Grammar(
        sigils=r"\$\w+|#\d+|(?<![<@^\w])@[^\W\d]\w*",
        position_sign="#",
        names_files=True,
        empty_select=False,
        string_aliases=True,
        alias_sign=":",
        naming=Naming.TEXT,
        count_name="count_star()",
        open_functions=word_set("UNNEST"),
        json_arrows=True,
        date_parts=DateParts.NOWHERE,
    ),
    "clickhouse": Grammar(
        empty_select=False,
        naming=Naming.TEXT,
        count_name="count()",
        lambdas=True,
        combinators=True,
        tables_follow_in=True,
        open_functions=word_set("UNTUPLE"),
        has_final=True,
        rows_may_follow=True,
        named_expressions=True,
        order_belongs_to_branch=True,
        extra_clauses=word_set("FORMAT"),
        extra_join_words=word_set("ALL ANY GLOBAL PASTE"),
    ),
    "sqlite": replace(
        _STRICT,
        string_aliases=True,
        naming=Naming.TEXT,
        json_arrows=True,
        implicit_recursion=True,
        scalar_extremes=True,
        tables_follow_in=True,
        forward_ctes=True,
        comma_takes_on=True,
        intersect_binds_tighter=False,
    ),
}
_STANDARD = Grammar(
    operators_are_known=False, has_sequences=True, has_dual=True, angle_types=True, partition_columns=True
)


def grammar_of(dialect: str) -> Grammar:
    return _GRAMMARS.get(dialect, _STANDARD)
