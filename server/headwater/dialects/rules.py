"""How each database treats names."""

from collections.abc import Callable
from enum import Enum, auto

from msgspec import field

from headwater.base.patterns import lazy_pattern
from headwater.dialects.checks import Checks
from headwater.dialects.grammar import Grammar
from headwater.dialects.reserved import word_set


class Fold(Enum):
    """The case that an unquoted name takes."""

    LOWER = auto()
    UPPER = auto()
    INSENSITIVE = auto()
    """Quoted names match in any case too."""
    NONE = auto()
    """Letter case always counts."""


_UNFOLDED, _INSENSITIVE = Fold.NONE, Fold.INSENSITIVE


class Aliases(Enum):
    """Whether a clause sees the aliases of its own select list."""

    HIDDEN = auto()
    AFTER_COLUMNS = auto()
    BEFORE_COLUMNS = auto()
    BEFORE_COLUMNS_OUTSIDE_AGGREGATES = auto()
    """In an aggregate or a window the column wins. In `HAVING`, so does one that is grouped by."""


COMMON_NILADIC = word_set("current_date current_time current_timestamp default")
NILADIC = COMMON_NILADIC | word_set(
    "current_catalog current_path current_role current_schema current_user localtime localtimestamp session_user "
    "system_user"
)
_PLAIN_NAME = lazy_pattern(r"[^\W\d]\w*")
_RESERVED = word_set(
    "all analyse analyze and any array as asc asymmetric authorization between binary both by case cast check collate "
    "collation column concurrently constraint create cross default deferrable delete desc distinct do drop else end "
    "except exists false fetch for foreign freeze from full grant group having ilike in initially inner insert "
    "intersect interval into is isnull join lateral leading left like limit natural not notnull null offset on only "
    "or order outer over overlaps partition placing primary qualify references returning right select set similar "
    "some symmetric table tablesample then to trailing true union unique update user using values variadic verbose "
    "when where window with"
)


class Rules(Grammar, frozen=True, eq=False):
    """The defaults are standard SQL, lenient wherever databases differ."""

    fold: Fold = Fold.INSENSITIVE
    quotes: str = '""'
    """What opens and closes a quoted name."""
    pads_names: bool = False
    """Whether blanks at the end of a quoted name do not count."""
    reserved_words: frozenset[str] = frozenset()
    """Those of its own that need quotes to be names."""
    default_schema: str = ""
    family: str = ""
    """Dialects of one family may share their tables, or be taken for each other. Empty for one that reads any."""

    type_system: str = ""
    """The name of its catalog of functions, and of its module in `datatypes`."""
    checks: Checks = field(default_factory=Checks)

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
    implied_aliases: bool = False
    """Whether the name that a string or a field gets with no alias may be used like one."""
    limit_hides_columns: bool = False
    """Whether `LIMIT` and `OFFSET` cannot use their own query's columns."""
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
    join_aliases_hide: bool = False
    """Whether the alias of a join in brackets hides the names of the tables inside."""
    semi_joins_hide: bool = False
    """Whether not even a qualifier reaches the right side of a semi join or an anti join."""
    outer_joins_bar_lateral: bool = False
    """Whether the right side of a `RIGHT` or `FULL` join cannot see the left one."""
    natural_joins_need_columns: bool = False
    """Whether the sides of a `NATURAL` join must share a name."""
    rejects_shared_qualifiers: bool = False
    """Whether `t.x` is ambiguous where two items are called `t`, and both have an `x`."""
    lists_name_all: bool = False
    """Whether the column list of a subquery or a CTE must be as long as its query."""
    alias_qualifier: str = ""
    """What may stand before an alias of the select list."""
    unnamed_subquery: str = ""
    """What a subquery with no alias answers to. Later ones add a number."""
    unnest_column: str = ""
    """What the element of `UNNEST` is still called when it has an alias."""
    arguments_may_be_names: bool = False
    """Whether a name in a table function's arguments may be text, or a column of a table that a macro reads."""
    stars_must_match: bool = False
    """Whether it is an error when a pattern picks no column."""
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
    session_variables: bool = False
    """Whether `@x` lasts for the connection, so that routines and their callers share it."""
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
    inserts_known_names: bool = False
    """Whether `INSERT … BY NAME` never adds a column to its table."""
    inserts_empty_rows: bool = False
    """Whether `VALUES ()` with no column list gives every column its default."""
    values_see_target: bool = False
    """Whether the `VALUES` of an `INSERT` may name columns of the new row."""
    inserts_whole_rows: bool = False
    """Whether one value, a record or an object, may fill all the columns of an `INSERT`."""
    inserts_skip_computed: bool = False
    """Whether an `INSERT` with no column list passes over computed columns."""
    sets_qualified_columns: bool = True
    """Whether `SET t.x = …` may name the table."""
    upserts_see_both_rows: bool = False
    """Whether a bare name in `DO UPDATE` is ambiguous between the old row and `excluded`."""
    returning_sees_sources: bool = True
    """Whether a bare name or a star in `RETURNING` also means the tables that a write only reads."""
    merge_action: str = ""
    """The column of `RETURNING` that says what a `MERGE` did."""
    periods_are_columns: bool = False
    """Whether `FOR PORTION OF` names a column, rather than a period that the table declares."""
    target_joins_itself: bool = False
    """Whether the target of an `UPDATE`, named again in its `FROM`, is a second copy of the table."""
    drops_take_views: bool = False
    """Whether a view cannot outlive what it reads."""
    transactional_ddl: bool = False
    """Whether `ROLLBACK` undoes DDL."""
    change_is_alter: bool = False
    """Whether `ALTER TABLE … CHANGE c TYPE t` is `ALTER COLUMN`, and so gives the column no new name."""
    rename_may_move: bool = False
    """Whether a bare name after `RENAME TO` is in the current schema, rather than in the table's own."""
    drops_take_keys: bool = False
    """Whether the indexes and constraints of a column are dropped with it."""
    views_follow_tables: bool = False
    """Whether a view is expanded anew each time, and so gains the columns that its tables gain."""
    views_keep_types: bool = False
    """Whether a view's columns have the types that they had when it was made, whatever happens to its tables."""
    replace_drops_grants: bool = False
    """Whether `CREATE OR REPLACE VIEW` needs `COPY GRANTS` to keep them."""
    ddl_assigns: bool = False
    """Whether a default, and a column that is retyped without `USING`, must convert as a written value does."""
    overloads_routines: bool = True
    own_schema_first: bool = False
    """Whether a bare name in a view or a routine is first looked for in the schema of that view or routine."""
    typed_lists_add_columns: bool = False
    """Whether the column list of `CREATE TABLE … AS` adds to the query's columns, rather than naming them."""

    text_type: str = "varchar(255)"
    """For a new column of which nothing is known."""
    time_windows: bool = False
    """Whether `GROUP BY window(time, …)` gives a column of that name, with a start and an end."""
    variable_qualifier: str = ""
    """What may stand before the name of a variable."""
    row_functions: bool = False
    """Whether `t.f` calls a function that takes a row of `t`."""
    unnamed_column: str = "_col{index}"
    """The name of an expression that has none, from its `index`, its `number` or the `unnamed` ones before it."""
    values_column: str = "column{number}"
    pseudo_columns: frozenset[str] = frozenset()
    """Columns that every table has, and that `*` leaves out."""
    pseudo_columns_are_stored: bool = False
    """Whether a subquery, a CTE and `excluded` lack them."""
    pseudo_prefixes: tuple[str, ...] = ()
    keywords: frozenset[str] = NILADIC
    """Values that look like columns and belong to no table."""
    bare_calls: str = ""
    """A pattern for the usual names of functions, where one that takes nothing needs no brackets. It is a guess."""
    soft_keywords: str = "user"
    """A pattern for those that are also common names, and so give way to a table with no definition."""

    @property
    def folding(self) -> Callable[[str], str]:
        """Gives the `key` of a name with no quotes."""
        return str if self.fold is _UNFOLDED else str.lower

    def key(self, text: str, is_quoted: bool = False) -> str:
        """What a name is compared by. Names that are folded become lower case in every dialect, so dialects can mix."""
        fold = self.fold
        if fold is _UNFOLDED:
            return text
        if is_quoted and self.pads_names:
            text = text.rstrip(" ") or text
        if not is_quoted or fold is _INSENSITIVE:
            return text.lower()
        return text if fold is Fold.LOWER else text.swapcase()

    def spell(self, text: str, key: str | None = None) -> str:
        """A name as SQL, in quotes if it needs them to be read, or to have that key."""
        lowered = text.lower()
        is_reserved = lowered in _RESERVED or lowered in NILADIC or lowered in self.reserved_words
        if _PLAIN_NAME.fullmatch(text) and key in (None, self.key(text)):
            if not is_reserved:
                return text
            if key is not None and self.key(text, is_quoted=True) != key:  # Quotes must not change which name it is.
                text = lowered if self.fold is Fold.LOWER else text.upper()
        opening, closing = self.quotes[0], self.quotes[1]
        return opening + text.replace(closing, closing * 2) + closing
