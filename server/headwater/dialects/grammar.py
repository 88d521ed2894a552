"""Where dialects read the same text differently. Syntax that can mean only one thing is accepted in all of them."""

from collections.abc import Mapping
from enum import Enum, auto

from msgspec import field

from headwater.dialects.forms import Form
from headwater.dialects.functions import SET_RETURNING
from headwater.dialects.lexicon import Lexicon
from headwater.dialects.operators import Precedence
from headwater.dialects.table_functions import TABLE_FUNCTIONS, VALUE_FUNCTIONS, TableFunction, ValueFunction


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


class Grammar(Lexicon, frozen=True, eq=False):
    """The defaults are for a dialect of which little is known, so they call little an error."""

    # Names and parameters
    sigils: str = r"@@?[\w$#@]+|\$\w+"
    """A regular expression for variables."""
    signed_names: str = ""
    """A regular expression for names that start with a sign."""
    numbered_parameters: bool = False
    """Whether `$1` is the first parameter of a routine, which then needs no name."""
    position_sign: str = ""
    """What precedes the number of an input column."""
    session_sign: str = ""
    """What marks a use of a variable that `SET` names without it."""
    groups_by_position: bool = True
    """Whether `GROUP BY 1` means a column, rather than a constant."""
    pivots_name_aggregates: bool = True
    """Whether one of several aggregates that has no alias still adds to the names of its columns."""
    brace_values: bool = True
    """Whether `{a:b}` may be a value. Otherwise it is a placeholder."""
    from_may_be_name: bool = False
    graph_patterns: bool = False
    """Whether `MATCH(a-(b)->c)` names tables."""
    has_bitwise_and: bool = True
    """Whether `a &b` is an operation, and not a placeholder after `a`."""
    dot_ends_placeholder: bool = False
    """Whether the dot of `&name.` belongs to it."""
    has_sequences: bool = False
    """Whether `name.NEXTVAL` reads a sequence."""
    has_dual: bool = False
    names_files: bool = False
    """Whether a quoted name in `FROM` may be a path."""
    has_collections: bool = False
    """Whether `TABLE(SELECT …)` gives the elements of the query's one value, rather than its rows."""
    scans_results: bool = False
    """Whether a query may read the result of an earlier statement."""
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
    naming_calls: frozenset[str] = frozenset()
    """The functions whose column is called after them."""
    converting_calls: frozenset[str] = frozenset()
    """The functions that are casts, and so keep a column's name."""
    quotes_hold_patterns: bool = False
    """Whether a quoted name may be a regular expression, which picks columns."""
    has_generators: bool = False
    """Whether `explode(…)` and its kin give columns of their own."""
    open_functions: frozenset[str] = frozenset()
    """The functions that may give any number of columns."""
    set_returning_functions: frozenset[str] = SET_RETURNING

    # Expressions
    operators_are_known: bool = True
    """Whether the middle word of `a b c` is surely no operator."""
    precedences: Mapping[str, Precedence] = field(default_factory=dict)
    """Of the operators that bind otherwise than `dialects/operators.py` says."""
    arrow_takes_path: bool = False
    """Whether `a -> b || c` is `a -> (b || c)`."""
    typed_collations: bool = False
    """Whether a collation is part of a string's type, so that `COLLATE` is a call."""
    has_whole_catalog: bool = False
    """Whether its catalog lists every built-in function."""
    built_ins_win: bool = False
    """Whether a bare name in its catalog can never mean a function of the user's."""
    has_standard_predicates: bool = False
    """Whether `IN` needs brackets, and only a keyword can follow `IS`."""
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
    column_phrases: bool = False
    """Whether a type, a title or a name may follow a value in brackets."""
    named_expressions: bool = False
    """Whether any expression may have an alias, in `WITH` too."""

    # Queries
    rejected_forms: frozenset[Form] = frozenset()
    signed_positions: bool = False
    """Whether `ORDER BY -1` is a position, which no column has, rather than a constant."""
    scalar_arguments: bool = False
    """Whether a subquery among a built-in function's arguments must have one column."""
    implicit_recursion: bool = False
    forward_ctes: bool = False
    """Whether a CTE sees later ones without `RECURSIVE`."""
    ctes_need_as: bool = True
    values_spread_rows: bool = False
    """Whether `VALUES ((a, b))` has two columns, rather than one that holds a row."""
    bare_rows: bool = False
    """Whether a row of `VALUES` may be any expression, with no brackets."""
    describes_queries: bool = False
    """Whether `DESCRIBE` and `SUMMARIZE` are queries."""
    percent_limits: bool = False
    """Whether `LIMIT 5%` is a share of the rows."""
    comma_takes_on: bool = False
    has_final: bool = False
    """Whether `FINAL` after a table is no alias."""
    intersect_binds_tighter: bool = True
    clauses_in_any_order: bool = False
    order_belongs_to_branch: bool = False
    extra_clauses: frozenset[str] = frozenset()
    extra_join_words: frozenset[str] = frozenset()
    pivot_naming: PivotNaming = PivotNaming.VALUE_THEN_ALIAS
    unpivot_label_first: bool = True
    table_functions: Mapping[str, TableFunction] = field(default_factory=lambda: TABLE_FUNCTIONS)
    value_functions: Mapping[str, ValueFunction] = field(default_factory=lambda: VALUE_FUNCTIONS)

    # Writes
    writable_ctes: bool = False
    has_output: bool = False
    compound_assignments: bool = False
    """Whether `a += b` adds to `a`."""
    rows_may_follow: bool = False
    """Whether `INSERT … VALUES` may end there, and leave the rows to the client."""
    partition_columns: bool = False
    """Whether `INSERT … PARTITION (…)` lists columns, rather than partitions."""
    inserts_into_fields: bool = False
    """Whether `a.b` in a column list is a field of `a`, rather than a column of it."""
