"""How each database and its client write quotes, comments and scripts. Readers ask this table, never for a name."""

from dataclasses import dataclass, replace


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SQLPLUS_COMMANDS = (
    r"(?:REM(?:ARK)?|PRO(?:MPT)?|SET(?!\s+(?:TRANSACTION|ROLE|CONSTRAINTS?)\b)|SPO(?:OL)?|WHENEVER|SHOW?|EXIT|QUIT"
    r"|CONN(?:ECT)?|DISC(?:ONNECT)?|DEF(?:INE)?|UNDEF(?:INE)?|ACC(?:EPT)?|COL(?:UMN)?|PAUSE|HO(?:ST)?|[TB]TITLE|BREAK"
    r"|COMP(?:UTE)?|CL(?:EAR)?|DESC(?:RIBE)?|VAR(?:IABLE)?|PRINT|START(?:UP)?|SHUTDOWN|TIMING|PASSW(?:ORD)?|RUN|CD"
    r"|EXEC(?:UTE)?(?!\s+IMMEDIATE\b))\b(?:[^\n]*\s-[ \t]*\n)*|[@!/.$](?![{(])"
)


@dataclass(frozen=True, eq=False)
class Lexicon:
    """The defaults are standard SQL."""

    string_quotes: str = "'"
    name_quotes: str = '"`'
    """What may open a quoted name."""
    line_comments: tuple[str, ...] = ("--",)
    nested_comments: bool = False
    backslash_escapes: bool = False
    escape_strings: bool = False
    """Whether `E'…'` has backslash escapes."""
    dollar_quotes: bool = False
    triple_quotes: bool = False
    q_quotes: bool = False
    """Whether `q'[…]'` is a string."""
    versioned_comments: bool = False
    """Whether `/*!50001 … */` holds code."""
    hash_names: bool = False
    """Whether `#` may be part of a name."""
    path_names: bool = False
    """Whether a table's name may hold hyphens, and dots inside its quotes."""
    has_stages: bool = False
    """Whether `@stage/path` is a file."""

    client_line: str = ""
    """A pattern for the start of a client's command, which ends with its line."""
    path_statement: str = ""
    """A pattern for the start of a statement about files, whose paths may hold `//` and `/*` outside quotes."""
    separator_line: str = ""
    """A pattern for a line that ends a statement or a batch."""
    backslash_commands: bool = False
    """Whether a backslash ends a statement, as `\\g` does."""

    has_batches: bool = False
    """Whether semicolons are optional, variables start with `@`, and a routine ends with its batch."""
    top_level_blocks: bool = True
    """Whether `BEGIN` and `IF` start a block outside a routine."""
    declare_sections: bool = False
    """Whether one `DECLARE` starts all the declarations up to `BEGIN`."""
    slash_ends_blocks: bool = False
    """Whether a block runs to a lone slash, and a routine's `IS` starts its declarations."""
    set_assigns: bool = False
    """Whether `SET name = value` assigns a variable outside a routine."""
    use_picks_database: bool = False
    """Whether `USE` names something that holds schemas, rather than tables."""
    index_words: frozenset[str] = frozenset()
    """What starts an index among a table's columns."""
    alter_verbs_carry: bool = False
    """Whether `ALTER TABLE t ADD a int, b int` adds two columns."""
    identity_is_skipped: bool = False
    """Whether an `INSERT` with no column list passes over an identity column."""
    partitions_come_last: bool = False
    """Whether `PARTITIONED BY (a)` moves the column to the end, in a table that is not Delta or Iceberg."""
    as_copies_structure: bool = False
    """Whether `CREATE TABLE a AS b` is `LIKE`."""
    views_feed_tables: bool = False
    """Whether `CREATE MATERIALIZED VIEW v TO t` inserts into `t`."""
    object_tables: bool = False
    """Whether a table `OF` a type may hold its subtypes too, and so have further columns."""

    external_row: str = ""
    """The column that holds each whole row of an external table."""
    bracketed_elements: bool = False
    """Whether `rows(i)` is an element of a variable."""
    lambda_functions: bool = False
    """Whether a function is defined as `f AS (x) -> x + 1`."""
    quoted_statements: bool = False
    """Whether a function's body in a string is statements, rather than one expression or query."""
    result_columns_are_variables: bool = False
    prepares_strings: bool = False
    """Whether `PREPARE s FROM` is followed by a string, rather than by a statement."""
    implicit_variables: frozenset[str] = frozenset()
    trigger_variables: frozenset[str] = frozenset()


_POSTGRES = Lexicon(
    name_quotes='"',
    nested_comments=True,
    escape_strings=True,
    dollar_quotes=True,
    backslash_commands=True,
    top_level_blocks=False,
    declare_sections=True,
    quoted_statements=True,
    result_columns_are_variables=True,
    implicit_variables=words("found sqlerrm sqlstate"),
    trigger_variables=words(
        "tg_argv tg_event tg_level tg_name tg_nargs tg_op tg_relid tg_relname tg_table_name tg_table_schema tg_tag "
        "tg_when"
    ),
)
_TSQL = Lexicon(
    name_quotes='["',
    nested_comments=True,
    hash_names=True,
    client_line=r":(?:setvar|r|on|connect|out|error|exit|quit|reset|xml|list\w*)\b|!!",
    separator_line=r"GO(?:[ \t]+\d+)?[ \t;]*(?:--[^\n]*|/\*[^\n]*\*/[ \t]*)?",
    has_batches=True,
    use_picks_database=True,
    index_words=words("INDEX"),
    alter_verbs_carry=True,
    identity_is_skipped=True,
)
_MYSQL = Lexicon(
    string_quotes="'\"",
    name_quotes="`",
    line_comments=("--", "#"),
    backslash_escapes=True,
    versioned_comments=True,
    client_line=r"(?:SOURCE|TEE|NOTEE|PAGER|WARNINGS|SYSTEM)\b",
    backslash_commands=True,
    prepares_strings=True,
    index_words=words("FULLTEXT INDEX KEY SPATIAL"),
)
_HIVE = Lexicon(
    string_quotes="'\"",
    name_quotes="`",
    backslash_escapes=True,
    client_line=r"!|DFS\b",
    path_statement=r"(?:ADD|DELETE|LIST)\s++(?:JAR|FILE|ARCHIVE)S?\s",
    alter_verbs_carry=True,
)
_SPARK = replace(
    _HIVE,
    nested_comments=True,
    dollar_quotes=True,
    client_line=r"!|%(?:md|py|python|r|scala|sh)\b[\s\S]*+|%\w+",  # Another language takes its whole cell.
    partitions_come_last=True,
)
_ORACLE = Lexicon(
    name_quotes='"',
    q_quotes=True,
    hash_names=True,
    client_line=_SQLPLUS_COMMANDS,
    separator_line=r"/[ \t]*",
    declare_sections=True,
    slash_ends_blocks=True,
    object_tables=True,
    bracketed_elements=True,
)

_LEXICONS = {
    "postgres": _POSTGRES,
    "materialize": _POSTGRES,
    "risingwave": _POSTGRES,
    "redshift": replace(_POSTGRES, backslash_escapes=True, hash_names=True),
    "duckdb": replace(_POSTGRES, client_line=r"\.[a-z]", backslash_commands=False),
    "snowflake": Lexicon(
        name_quotes='"',
        line_comments=("--", "//"),
        backslash_escapes=True,
        dollar_quotes=True,
        client_line="!",
        has_stages=True,
        external_row="VALUE",
        path_statement=r"(?:PUT|GET|LIST|LS|REMOVE|RM)\s++(?:'|@|file:)",
        declare_sections=True,
        use_picks_database=True,
        alter_verbs_carry=True,
    ),
    "bigquery": Lexicon(
        string_quotes="'\"",
        name_quotes="`",
        line_comments=("--", "#"),
        backslash_escapes=True,
        triple_quotes=True,
        path_names=True,
        set_assigns=True,
    ),
    "hive": _HIVE,
    "spark": _SPARK,
    "spark2": _SPARK,
    "databricks": replace(_SPARK, partitions_come_last=False),
    "tsql": _TSQL,
    "fabric": _TSQL,
    "oracle": _ORACLE,
    "exasol": _ORACLE,
    "mysql": _MYSQL,
    "singlestore": replace(_MYSQL, index_words=_MYSQL.index_words | words("SHARD SORT")),
    "doris": replace(_MYSQL, index_words=words("INDEX")),
    "starrocks": replace(_MYSQL, index_words=words("INDEX")),
    "trino": Lexicon(dollar_quotes=True),
    "clickhouse": Lexicon(
        line_comments=("--", "#"),
        nested_comments=True,
        backslash_escapes=True,
        dollar_quotes=True,
        top_level_blocks=False,
        index_words=words("INDEX PROJECTION"),
        as_copies_structure=True,
        views_feed_tables=True,
        lambda_functions=True,
    ),
    "sqlite": Lexicon(name_quotes='"`[', client_line=r"\.[a-z]", top_level_blocks=False),
    "teradata": Lexicon(client_line=r"\.[a-z]", hash_names=True),
}
_STANDARD = Lexicon()


def lexicon_of(dialect: str) -> Lexicon:
    return _LEXICONS.get(dialect, _STANDARD)
