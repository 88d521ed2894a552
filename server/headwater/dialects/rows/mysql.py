"""MySQL and the databases that speak its language."""

from msgspec.structs import replace

from headwater.dialects import checks, forms, operators, reserved
from headwater.dialects.grammar import Naming
from headwater.dialects.record import Dialect
from headwater.dialects.reserved import word_set
from headwater.dialects.rules import COMMON_NILADIC, Aliases

MYSQL = Dialect(
    session_variables=True,
    has_standard_predicates=True,
    string_quotes="'\"",
    name_quotes="`",
    line_comments=("--", "#"),
    dashes_may_subtract=True,
    backslash_escapes=True,
    digits_start_names=True,
    versioned_comments=True,
    client_line=r"(?:SOURCE|TEE|NOTEE|PAGER|WARNINGS|SYSTEM)\b",
    backslash_commands=True,
    index_words=word_set("FULLTEXT INDEX KEY SPATIAL"),
    prepares_strings=True,
    sigils=r"@@?(?:[\w$.]+|`[^`]*`|'[^']*'|\"[^\"]*\")",
    has_dual=True,
    trailing_commas=False,
    empty_select=False,
    string_aliases=True,
    naming=Naming.TEXT,
    strings_name_themselves=True,
    json_arrows=True,
    convert_type=1,
    quotes="``",
    reserved_words=reserved.MYSQL,
    family="mysql",
    select_aliases=Aliases.HIDDEN,
    where_aliases=Aliases.HIDDEN,
    having_aliases=Aliases.BEFORE_COLUMNS_OUTSIDE_AGGREGATES,
    comma_ends_joins=True,
    using_follows_first_table=True,
    qualifiers_look_outwards=True,
    skips_unread_ctes=True,
    comma_hides_from_on=True,
    dotted_fields=False,
    variables_win=True,
    short_inserts=False,
    inserts_empty_rows=True,
    values_see_target=True,
    drops_take_keys=True,
    overloads_routines=False,
    typed_lists_add_columns=True,
    values_column="column_{index}",
    pseudo_columns=word_set("_rowid"),
    keywords=(
        COMMON_NILADIC | word_set("current_role current_user localtime localtimestamp utc_date utc_time utc_timestamp")
    ),
    type_system="mysql",
    checks=checks.MYSQL,
    precedences=operators.MYSQL_ORDER,
    rejected_forms=forms.MYSQL,
    rename_may_move=True,
    built_ins_win=True,
)
SINGLESTORE = replace(
    MYSQL,
    type_system="",
    checks=checks.Checks(),
    index_words=MYSQL.index_words | word_set("SHARD SORT"),
    select_aliases=Aliases.AFTER_COLUMNS,
    where_aliases=Aliases.AFTER_COLUMNS,
    using_follows_first_table=False,
    comma_hides_from_on=False,
    rejected_forms=frozenset(),
)
DORIS = replace(
    MYSQL,
    type_system="",
    checks=checks.Checks(),
    index_words=word_set("INDEX"),
    dashes_may_subtract=False,
    angle_types=True,
    lambdas=True,
    using_follows_first_table=False,
    comma_hides_from_on=False,
    dotted_fields=True,
    typed_lists_add_columns=False,
    pseudo_prefixes=("__doris_",),
    rejected_forms=frozenset(),
)
STARROCKS = replace(
    DORIS, select_aliases=Aliases.AFTER_COLUMNS, where_aliases=Aliases.AFTER_COLUMNS, pseudo_prefixes=()
)
