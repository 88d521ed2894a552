"""PostgreSQL and the databases that grew from it."""

from dataclasses import replace

from headwater.dialects import reserved
from headwater.dialects.grammar import DateParts, Naming
from headwater.dialects.record import Dialect
from headwater.dialects.reserved import word_set
from headwater.dialects.rules import NILADIC, Aliases, Fold

_FAMILY = Dialect(
    name_quotes='"',
    nested_comments=True,
    escape_strings=True,
    dollar_quotes=True,
    top_level_blocks=False,
    declare_sections=True,
    quoted_statements=True,
    result_columns_are_variables=True,
    json_arrows=True,
    implicit_variables=word_set("found sqlerrm sqlstate"),
    trigger_variables=word_set(
        "tg_argv tg_event tg_level tg_name tg_nargs tg_op tg_relid tg_relname tg_table_name tg_table_schema tg_tag "
        "tg_when"
    ),
)
POSTGRES = replace(
    _FAMILY,
    backslash_commands=True,
    sigils=r"(?<![<@^\w])@[^\W\d]\w*|\$\d+",
    trailing_commas=False,
    naming=Naming.FUNCTION,
    inserts_into_fields=True,
    fold=Fold.LOWER,
    default_schema="public",
    family="postgres",
    select_aliases=Aliases.HIDDEN,
    where_aliases=Aliases.HIDDEN,
    group_expression_aliases=Aliases.HIDDEN,
    having_aliases=Aliases.HIDDEN,
    order_expression_aliases=Aliases.HIDDEN,
    rejects_ambiguous_keys=True,
    comma_ends_joins=True,
    comma_hides_from_on=True,
    dotted_fields=False,
    unnest_may_spread=True,
    whole_rows=True,
    target_joins_itself=True,
    drops_take_views=True,
    drops_take_keys=True,
    unnamed_column="?column?",
    pseudo_columns=word_set("cmax cmin ctid tableoid xmax xmin"),
    keywords=NILADIC | word_set("user"),
    soft_keywords="oid",
)
REDSHIFT = replace(
    _FAMILY,
    backslash_escapes=True,
    hash_names=True,
    backslash_commands=True,
    sigils=r"(?<![<@^\w])@[^\W\d]\w*|\$\d+",
    signed_names=r"#[^\W\d]\w*",
    naming=Naming.FUNCTION,
    date_parts=DateParts.FIRST,
    convert_type=0,
    inserts_into_fields=True,
    reserved_words=reserved.REDSHIFT,
    default_schema="public",
    family="postgres",
    array_paths=True,
    unnamed_column="?column?",
    pseudo_columns=word_set("deletexid insertxid oid"),
    pseudo_prefixes=("$",),
    keywords=NILADIC | word_set("current_aws_account current_namespace current_user_id sysdate user"),
    soft_keywords="level",
)
DUCKDB = replace(
    _FAMILY,
    client_line=r"\.[a-z]",
    sigils=r"\$\w+|#\d+|(?<![<@^\w])@[^\W\d]\w*",
    position_sign="#",
    names_files=True,
    empty_select=False,
    string_aliases=True,
    alias_sign=":",
    naming=Naming.TEXT,
    count_name="count_star()",
    open_functions=word_set("UNNEST"),
    date_parts=DateParts.NOWHERE,
    reserved_words=reserved.DUCKDB,
    default_schema="main",
    having_aliases=Aliases.BEFORE_COLUMNS_OUTSIDE_AGGREGATES,
    selected_names_win=False,
    comma_ends_joins=True,
    using_keeps_order=True,
    using_wins=True,
    qualifiers_look_outwards=True,
    skips_unread_ctes=True,
    drops_spare_cte_names=True,
    implicit_lateral=True,
    whole_rows=True,
    renames_duplicates=True,
    duplicate_column="{name}_{number}",
    short_inserts=False,
    inserts_skip_computed=True,
    target_joins_itself=True,
    values_column="col{index}",
    pseudo_columns=word_set("rowid"),
)
