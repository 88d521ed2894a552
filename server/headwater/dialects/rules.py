"""How each database treats names. The binder asks about behaviour, and never for a dialect's name."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto

from headwater.dialects import reserved
from headwater.dialects.reserved import words


class Fold(Enum):
    """The case that an unquoted name takes."""

    LOWER = auto()
    UPPER = auto()
    INSENSITIVE = auto()
    """Quoted names match in any case too."""
    NONE = auto()
    """Letter case always counts."""


class Aliases(Enum):
    """Whether a clause sees the aliases of its own select list."""

    HIDDEN = auto()
    AFTER_COLUMNS = auto()
    BEFORE_COLUMNS = auto()
    BEFORE_COLUMNS_OUTSIDE_AGGREGATES = auto()
    """In an aggregate or a window the column wins. In `HAVING`, so does one that is grouped by."""


_COMMON_NILADIC = words("current_date current_time current_timestamp default")
_NILADIC = _COMMON_NILADIC | words(
    "current_catalog current_path current_role current_schema current_user localtime localtimestamp session_user "
    "system_user"
)
_PLAIN_NAME = re.compile(r"[^\W\d]\w*")
_RESERVED = words(
    "all analyse analyze and any array as asc asymmetric authorization between binary both by case cast check collate "
    "collation column concurrently constraint create cross default deferrable delete desc distinct do drop else end "
    "except exists false fetch for foreign freeze from full grant group having ilike in initially inner insert "
    "intersect interval into is isnull join lateral leading left like limit natural not notnull null offset on only "
    "or order outer over overlaps partition placing primary qualify references returning right select set similar "
    "some symmetric table tablesample then to trailing true union unique update user using values variadic verbose "
    "when where window with"
)


@dataclass(frozen=True)
class Rules:
    """The defaults are standard SQL, lenient wherever databases differ."""

    fold: Fold = Fold.INSENSITIVE
    quotes: str = '""'
    """What opens and closes a quoted name."""
    reserved_words: frozenset[str] = frozenset()
    """Those of its own that need quotes to be names."""
    default_schema: str = ""
    family: str = ""
    """Dialects of one family may share their tables, or be taken for each other. Empty for one that reads any."""

    select_aliases: Aliases = Aliases.AFTER_COLUMNS
    """Whether `SELECT a + 1 AS b, b + 1` is valid. Where aliases come before columns, later ones are seen too."""
    where_aliases: Aliases = Aliases.AFTER_COLUMNS
    group_aliases: Aliases = Aliases.AFTER_COLUMNS
    """For a key that is a bare name."""
    group_expression_aliases: Aliases = Aliases.AFTER_COLUMNS
    having_aliases: Aliases = Aliases.AFTER_COLUMNS
    qualify_aliases: Aliases = Aliases.AFTER_COLUMNS
    order_expression_aliases: Aliases = Aliases.AFTER_COLUMNS
    """A key that is a bare name means the alias in every dialect."""
    join_aliases: Aliases = Aliases.HIDDEN
    """For `ON`. Where aliases come before columns, the left side of `USING` sees them too."""
    selected_names_win: bool = True
    """Whether `SELECT a.id` makes a bare `id` in later clauses mean that column, though `b` has one too."""
    rejects_ambiguous_keys: bool = False
    """Whether it is an error to order or group by a name that different columns of the result have."""

    comma_ends_joins: bool = False
    """Whether `FROM a, b JOIN c USING …` leaves `a` out of the join, whose sides must each have the column once."""
    using_keeps_order: bool = False
    """Whether a column that `USING` merged keeps its place on the left, rather than coming first."""
    using_follows_first_table: bool = False
    """Whether merged columns are in the order of the first table, which in a `RIGHT JOIN` is the right one."""
    using_prefers_left: bool = False
    """Whether, after `JOIN … USING`, any other name that both sides have means the left one, and is no error."""
    using_leaves_stars: bool = False
    """Whether `a.*` leaves out the columns that `USING` merged."""
    using_wins: bool = False
    """Whether a bare name means the column that `USING` merged, though another table has one too."""
    qualifiers_look_outwards: bool = False
    """Whether `a.x` goes on to an outer `a` when the nearest has no `x`."""
    aliases_keep_table_names: bool = False
    """Whether a table that has an alias still answers to its own name."""
    qualifies_shared_names: bool = False
    """Whether `SELECT b.x` gives a column named `b.x`, where a bare `x` would not surely mean it."""
    skips_unread_ctes: bool = False
    """Whether a mistake in a CTE that nothing reads goes unnoticed."""
    drops_spare_cte_names: bool = False
    """Whether a CTE's column list may be longer than its query."""
    comma_hides_from_on: bool = False
    """Whether `FROM a, b JOIN c ON …` keeps `a` out of the condition."""
    implicit_lateral: bool = False
    """Whether a subquery in `FROM` sees the items before it without `LATERAL`."""
    dotted_fields: bool = True
    """Whether `a.b` may be a field of the column `a`."""
    array_paths: bool = False
    """Whether `FROM t, t.items` unnests a column."""
    unnest_spreads_structs: bool = False
    """Whether the fields of unnested structs become columns."""
    unnest_may_spread: bool = False
    """Whether they do so where the array is of a composite type, which only its declaration tells."""
    whole_rows: bool = False
    """Whether the name of a `FROM` item is a value."""
    row_subqueries: bool = False
    """Whether a subquery of several columns may stand for one value, a row."""
    qualified_globals: bool = False
    """Whether `a.b` may be a constant or a function of a package, with no brackets."""
    first_match_wins: bool = False
    """Whether a name that several columns have means the first, and is no error."""
    merges_repeats: bool = False
    """Whether a column that a subquery selects twice is still one column, and so not ambiguous."""
    renames_duplicates: bool = False
    """Whether a subquery's second column of one name gets another name, so that the first is not ambiguous."""
    duplicate_column: str = ""
    """That other name, from the `name` and the `number` of the repeat, where it is known."""
    unknown_quoted_is_string: bool = False
    variables_win: bool = False
    """Whether a variable hides a column of its name."""
    short_inserts: bool = True
    """Whether an `INSERT` with no column list may leave out a table's last columns."""
    inserts_empty_rows: bool = False
    """Whether `VALUES ()` with no column list gives every column its default."""
    values_see_target: bool = False
    """Whether the `VALUES` of an `INSERT` may name columns of the new row."""
    inserts_whole_rows: bool = False
    """Whether one value, a record or an object, may fill all the columns of an `INSERT`."""
    inserts_skip_computed: bool = False
    """Whether an `INSERT` with no column list passes over computed columns."""
    target_joins_itself: bool = False
    """Whether the target of an `UPDATE`, named again in its `FROM`, is a second copy of the table."""
    drops_take_views: bool = False
    """Whether a view cannot outlive what it reads."""
    drops_take_keys: bool = False
    """Whether the indexes and constraints of a column are dropped with it."""
    views_follow_tables: bool = False
    """Whether a view is expanded anew each time, and so gains the columns that its tables gain."""
    overloads_routines: bool = True
    own_schema_first: bool = False
    """Whether a bare name in a view or a routine is first looked for in the schema of that view or routine."""
    typed_lists_add_columns: bool = False
    """Whether the column list of `CREATE TABLE … AS` adds to the query's columns, rather than naming them."""

    unnamed_column: str = "_col{index}"
    """The name of an expression that has none, from its `index`, its `number` or the `unnamed` ones before it."""
    values_column: str = "column{number}"
    pseudo_columns: frozenset[str] = frozenset()
    """Columns that every table has, and that `*` leaves out."""
    pseudo_prefixes: tuple[str, ...] = ()
    keywords: frozenset[str] = _NILADIC
    """Values that look like columns and belong to no table."""
    soft_keywords: str = "user"
    """A pattern for those that are also common names, and so give way to a table with no definition."""

    def key(self, text: str, is_quoted: bool = False) -> str:
        """What a name is compared by. Names that are folded become lower case in every dialect, so dialects can mix."""
        if self.fold is Fold.NONE:
            return text
        if not is_quoted or self.fold is Fold.INSENSITIVE:
            return text.lower()
        return text if self.fold is Fold.LOWER else text.swapcase()

    def spell(self, text: str, key: str | None = None) -> str:
        """A name as SQL, in quotes if it needs them to be read, or to have that key."""
        lowered = text.lower()
        is_reserved = lowered in _RESERVED or lowered in _NILADIC or lowered in self.reserved_words
        if _PLAIN_NAME.fullmatch(text) and key in (None, self.key(text)):
            if not is_reserved:
                return text
            if key is not None and self.key(text, is_quoted=True) != key:  # Quotes must not change which name it is.
                text = lowered if self.fold is Fold.LOWER else text.upper()
        opening, closing = self.quotes[0], self.quotes[1]
        return opening + text.replace(closing, closing * 2) + closing


_POSTGRES = Rules(
    family="postgres",
    fold=Fold.LOWER,
    default_schema="public",
    select_aliases=Aliases.HIDDEN,
    where_aliases=Aliases.HIDDEN,
    having_aliases=Aliases.HIDDEN,
    group_expression_aliases=Aliases.HIDDEN,
    order_expression_aliases=Aliases.HIDDEN,
    rejects_ambiguous_keys=True,
    comma_ends_joins=True,
    comma_hides_from_on=True,
    dotted_fields=False,
    unnest_may_spread=True,
    whole_rows=True,
    unnamed_column="?column?",
    target_joins_itself=True,
    drops_take_views=True,
    drops_take_keys=True,
    pseudo_columns=words("cmax cmin ctid tableoid xmax xmin"),
    keywords=_NILADIC | words("user"),
    soft_keywords="oid",
)
_TSQL = Rules(
    family="tsql",
    own_schema_first=True,
    reserved_words=reserved.TSQL,
    overloads_routines=False,
    quotes="[]",
    default_schema="dbo",
    select_aliases=Aliases.HIDDEN,
    where_aliases=Aliases.HIDDEN,
    group_aliases=Aliases.HIDDEN,
    group_expression_aliases=Aliases.HIDDEN,
    having_aliases=Aliases.HIDDEN,
    comma_ends_joins=True,
    comma_hides_from_on=True,
    dotted_fields=False,
    inserts_skip_computed=True,
    pseudo_columns=words("identitycol rowguidcol"),
    pseudo_prefixes=("$",),
    keywords=_NILADIC | words("user"),
)
_MYSQL = Rules(
    family="mysql",
    drops_take_keys=True,
    reserved_words=reserved.MYSQL,
    overloads_routines=False,
    quotes="``",
    select_aliases=Aliases.HIDDEN,
    where_aliases=Aliases.HIDDEN,
    having_aliases=Aliases.BEFORE_COLUMNS_OUTSIDE_AGGREGATES,
    dotted_fields=False,
    comma_ends_joins=True,
    skips_unread_ctes=True,
    inserts_empty_rows=True,
    values_see_target=True,
    qualifiers_look_outwards=True,
    variables_win=True,
    short_inserts=False,
    typed_lists_add_columns=True,
    values_column="column_{index}",
    pseudo_columns=words("_rowid"),
    keywords=_COMMON_NILADIC
    | words("current_role current_user localtime localtimestamp utc_date utc_time utc_timestamp"),
)
_HIVE = Rules(
    family="hive",
    reserved_words=reserved.HIVE,
    quotes="``",
    default_schema="default",
    select_aliases=Aliases.HIDDEN,
    where_aliases=Aliases.HIDDEN,
    short_inserts=False,
    unnamed_column="_c{index}",
    values_column="col{number}",
    pseudo_columns=words(
        "block__offset__inside__file input__file__name raw__data__size row__id row__offset__inside__block"
    ),
    keywords=_NILADIC | words("grouping__id"),
)
_SPARK = replace(
    _HIVE,
    reserved_words=frozenset(),
    select_aliases=Aliases.AFTER_COLUMNS,
    short_inserts=True,
    having_aliases=Aliases.BEFORE_COLUMNS_OUTSIDE_AGGREGATES,
    qualify_aliases=Aliases.BEFORE_COLUMNS_OUTSIDE_AGGREGATES,
    order_expression_aliases=Aliases.BEFORE_COLUMNS_OUTSIDE_AGGREGATES,
    merges_repeats=True,
    pseudo_columns=_HIVE.pseudo_columns
    | words("_change_type _commit_timestamp _commit_version _file _metadata _partition _pos _spec_id"),
    keywords=_HIVE.keywords - words("current_role system_user"),
    soft_keywords="user|_deleted|_last_updated_sequence_number|_row_id",
)
_TRINO = Rules(
    family="hive",
    using_leaves_stars=True,
    reserved_words=reserved.TRINO,
    row_subqueries=True,
    select_aliases=Aliases.HIDDEN,
    where_aliases=Aliases.HIDDEN,
    group_aliases=Aliases.HIDDEN,
    group_expression_aliases=Aliases.HIDDEN,
    having_aliases=Aliases.HIDDEN,
    order_expression_aliases=Aliases.BEFORE_COLUMNS_OUTSIDE_AGGREGATES,
    comma_ends_joins=True,
    unnest_spreads_structs=True,
    short_inserts=False,
    values_column="_col{index}",
    pseudo_prefixes=("$",),
    keywords=_NILADIC - words("session_user system_user"),
)

_RULES = {
    "postgres": _POSTGRES,
    "materialize": _POSTGRES,
    "risingwave": _POSTGRES,
    "redshift": Rules(
        family="postgres",
        reserved_words=reserved.REDSHIFT,
        default_schema="public",
        array_paths=True,
        unnamed_column="?column?",
        pseudo_columns=words("deletexid insertxid oid"),
        pseudo_prefixes=("$",),
        keywords=_NILADIC | words("current_aws_account current_namespace current_user_id sysdate user"),
        soft_keywords="level",
    ),
    "snowflake": Rules(
        family="snowflake",
        own_schema_first=True,
        reserved_words=reserved.SNOWFLAKE,
        fold=Fold.UPPER,
        default_schema="public",
        join_aliases=Aliases.AFTER_COLUMNS,
        implicit_lateral=True,
        using_prefers_left=True,
        dotted_fields=False,
        target_joins_itself=True,
        short_inserts=False,
        pseudo_prefixes=("metadata$", "$"),
        keywords=_NILADIC | words("sqlcode sqlerrm sqlrowcount sqlstate"),
        soft_keywords="level",
    ),
    "bigquery": Rules(
        family="bigquery",
        reserved_words=reserved.BIGQUERY,
        quotes="``",
        select_aliases=Aliases.HIDDEN,
        where_aliases=Aliases.HIDDEN,
        group_aliases=Aliases.BEFORE_COLUMNS,
        having_aliases=Aliases.BEFORE_COLUMNS,
        qualify_aliases=Aliases.BEFORE_COLUMNS,
        order_expression_aliases=Aliases.BEFORE_COLUMNS,
        array_paths=True,
        unnest_spreads_structs=True,
        whole_rows=True,
        target_joins_itself=True,
        short_inserts=False,
        unnamed_column="f{unnamed}_",
        pseudo_columns=words(
            "_change_is_for_update _change_timestamp _change_type _file_name _partitiondate _partitiontime "
            "_table_suffix"
        ),
        keywords=_COMMON_NILADIC | words("current_datetime"),
    ),
    "hive": _HIVE,
    "spark": _SPARK,
    "spark2": _SPARK,
    "databricks": _SPARK,
    "tsql": _TSQL,
    "fabric": _TSQL,
    "oracle": Rules(
        family="oracle",
        own_schema_first=True,
        reserved_words=reserved.ORACLE,
        fold=Fold.UPPER,
        select_aliases=Aliases.HIDDEN,
        where_aliases=Aliases.HIDDEN,
        dotted_fields=False,
        whole_rows=True,
        qualifiers_look_outwards=True,
        qualified_globals=True,
        inserts_whole_rows=True,
        short_inserts=False,
        pseudo_columns=words("column_value object_id object_value ora_rowscn rowid sys_nc_rowinfo$ xmldata"),
        keywords=_NILADIC
        | words(
            "binary_double_infinity binary_double_max_normal binary_double_min_normal binary_double_nan "
            "binary_float_infinity binary_float_max_normal binary_float_min_normal binary_float_nan "
            "connect_by_iscycle connect_by_isleaf dbtimezone deleting inserting level ora_invoking_user rownum "
            "sessiontimezone sqlcode sqlerrm sys_guid sysdate systimestamp uid updating user"
        ),
        soft_keywords=r"(?:versions|get|func|\w?fnc?)_\w+",  # A function that takes nothing needs no brackets.
    ),
    "mysql": replace(_MYSQL, comma_hides_from_on=True, using_follows_first_table=True),
    "singlestore": replace(_MYSQL, select_aliases=Aliases.AFTER_COLUMNS, where_aliases=Aliases.AFTER_COLUMNS),
    "doris": replace(_MYSQL, dotted_fields=True, typed_lists_add_columns=False, pseudo_prefixes=("__doris_",)),
    "starrocks": replace(
        _MYSQL,
        dotted_fields=True,
        typed_lists_add_columns=False,
        select_aliases=Aliases.AFTER_COLUMNS,
        where_aliases=Aliases.AFTER_COLUMNS,
    ),
    "trino": _TRINO,
    "presto": _TRINO,
    "athena": _TRINO,
    "dune": Rules(row_subqueries=True, using_leaves_stars=True),
    "duckdb": Rules(
        reserved_words=reserved.DUCKDB,
        default_schema="main",
        having_aliases=Aliases.BEFORE_COLUMNS_OUTSIDE_AGGREGATES,
        selected_names_win=False,
        comma_ends_joins=True,
        using_keeps_order=True,
        using_wins=True,
        drops_spare_cte_names=True,
        qualifiers_look_outwards=True,
        skips_unread_ctes=True,
        implicit_lateral=True,
        whole_rows=True,
        renames_duplicates=True,
        duplicate_column="{name}_{number}",
        target_joins_itself=True,
        short_inserts=False,
        inserts_skip_computed=True,
        values_column="col{index}",
        pseudo_columns=words("rowid"),
    ),
    "clickhouse": Rules(
        family="clickhouse",
        fold=Fold.NONE,
        quotes="``",
        default_schema="default",
        select_aliases=Aliases.BEFORE_COLUMNS,
        where_aliases=Aliases.BEFORE_COLUMNS,
        group_aliases=Aliases.BEFORE_COLUMNS,
        group_expression_aliases=Aliases.BEFORE_COLUMNS,
        having_aliases=Aliases.BEFORE_COLUMNS,
        qualify_aliases=Aliases.BEFORE_COLUMNS,
        order_expression_aliases=Aliases.BEFORE_COLUMNS,
        join_aliases=Aliases.BEFORE_COLUMNS,
        aliases_keep_table_names=True,
        qualifies_shared_names=True,
        skips_unread_ctes=True,
        row_subqueries=True,
        first_match_wins=True,
        renames_duplicates=True,
        inserts_skip_computed=True,
        values_column="c{number}",
        keywords=_COMMON_NILADIC | words("inf infinity nan"),
        soft_keywords=r"_\w+|curdate|current_?(?:database|schema|user)|database|dummy|localtime(?:stamp)?|now|schema"
        r"|(?:session_)?user|today",
    ),
    "sqlite": Rules(
        family="sqlite",
        views_follow_tables=True,
        reserved_words=reserved.SQLITE,
        default_schema="main",
        select_aliases=Aliases.HIDDEN,
        join_aliases=Aliases.AFTER_COLUMNS,
        dotted_fields=False,
        renames_duplicates=True,
        duplicate_column="{name}:{number}",
        using_keeps_order=True,
        qualifiers_look_outwards=True,
        skips_unread_ctes=True,
        unknown_quoted_is_string=True,
        target_joins_itself=True,
        short_inserts=False,
        inserts_skip_computed=True,
        pseudo_columns=words("_rowid_ oid rowid"),
        keywords=_COMMON_NILADIC,
    ),
    "teradata": Rules(
        pseudo_columns=words("partition rowid"),
        pseudo_prefixes=("partition#l",),
        soft_keywords="account|database|date|session|time|user",
    ),
    "exasol": Rules(
        pseudo_columns=words("rowid"),
        keywords=_NILADIC | words("connect_by_iscycle connect_by_isleaf level rownum sysdate systimestamp user"),
    ),
}
_STANDARD = Rules()

DIALECTS = tuple(sorted({*_RULES, "dax", "dremio", "drill", "druid", "prql", "solr", "tableau"}))
"""sqlglot's names. Those without a row of their own get the standard rules."""


def rules_of(dialect: str) -> Rules:
    return _RULES.get(dialect, _STANDARD)


def are_unrelated(one: str, other: str) -> bool:
    """Whether SQL in the two dialects is surely for different databases."""
    if one == other:
        return False
    families = {rules_of(one).family, rules_of(other).family}
    return len(families) == 2 and "" not in families
