"""How each database and its client write quotes, comments and scripts."""

from msgspec import Struct


class Lexicon(Struct, frozen=True, eq=False):
    """The defaults are standard SQL."""

    string_quotes: str = "'"
    name_quotes: str = '"`'
    """What may open a quoted name."""
    line_comments: tuple[str, ...] = ("--",)
    dashes_may_subtract: bool = False
    """Whether `a--1` is a subtraction, since a comment needs a space after its dashes."""
    nested_comments: bool = False
    end_closes_comments: bool = False
    backslash_escapes: bool = False
    raw_strings: bool = False
    """Whether a backslash in `r'…'` escapes nothing, not even the quote."""
    escape_strings: bool = False
    """Whether `E'…'` has backslash escapes."""
    dollar_quotes: bool = False
    triple_quotes: bool = False
    q_quotes: bool = False
    """Whether `q'[…]'` is a string."""
    versioned_comments: bool = False
    """Whether `/*!50001 … */` holds code."""
    hash_names: bool = False
    """Whether `#` and `@` may be part of a name."""
    digits_start_names: bool = False
    """Whether `1_000` is a name."""
    letters_end_numbers: bool = False
    """Whether `1a` is a number and a name."""
    path_names: bool = False
    """Whether a table's name may hold hyphens, and dots inside its quotes."""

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
    replace_ignores_case: bool = False
    """Whether `REPLACE` does, under the default collation."""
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
    declares_loop_records: bool = False
    """Whether the record of a `FOR` loop is a variable of the block around it."""
    has_identifier_clause: bool = False
    """Whether `IDENTIFIER(variable)` is the table that the variable names."""
    prepares_strings: bool = False
    """Whether `PREPARE s FROM` is followed by a string, rather than by a statement."""
    implicit_variables: frozenset[str] = frozenset()
    trigger_variables: frozenset[str] = frozenset()
