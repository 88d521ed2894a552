"""Finds a dialect's record by its name."""

from functools import cache

from msgspec.structs import replace

from headwater.dialects.record import Dialect
from headwater.dialects.rows import hive, mysql, others, postgres, warehouses
from headwater.dialects.rules import Aliases

_RECORDS = {
    "": others.STANDARD,
    "athena": hive.PRESTO,
    "bigquery": warehouses.BIGQUERY,
    "clickhouse": warehouses.CLICKHOUSE,
    "databricks": hive.DATABRICKS,
    "dax": others.STANDARD,
    "doris": mysql.DORIS,
    "duckdb": postgres.DUCKDB,
    "dune": others.DUNE,
    "exasol": others.EXASOL,
    "fabric": others.TSQL,
    "hive": hive.HIVE,
    "materialize": postgres.STREAMING,
    "mysql": mysql.MYSQL,
    "oracle": others.ORACLE,
    "postgres": postgres.POSTGRES,
    "presto": hive.PRESTO,
    "prql": others.STANDARD,
    "redshift": postgres.REDSHIFT,
    "risingwave": postgres.STREAMING,
    "singlestore": mysql.SINGLESTORE,
    "snowflake": warehouses.SNOWFLAKE,
    "spark": hive.SPARK,
    "spark2": hive.SPARK,
    "sqlite": others.SQLITE,
    "starrocks": mysql.STARROCKS,
    "teradata": others.TERADATA,
    "trino": hive.TRINO,
    "tsql": others.TSQL,
}
_WITHOUT_RECORD = ("dremio", "drill", "druid", "solr", "tableau")

DIALECTS = tuple(sorted({*_RECORDS, *_WITHOUT_RECORD} - {""}))
"""sqlglot's names."""


def get_dialect(name: str) -> Dialect:
    return _RECORDS.get(name) or (_quoted_as_in_sqlglot(name) if name in _WITHOUT_RECORD else others.STANDARD)


@cache
def with_visible_aliases(name: str) -> Dialect:
    """The dialect, if the select list and the clauses that filter and group could use that list's aliases."""
    dialect = get_dialect(name)

    def visible(aliases: Aliases) -> Aliases:
        return Aliases.AFTER_COLUMNS if aliases is Aliases.HIDDEN else aliases

    return replace(
        dialect,
        select_aliases=visible(dialect.select_aliases),
        where_aliases=visible(dialect.where_aliases),
        group_aliases=visible(dialect.group_aliases),
        group_expression_aliases=visible(dialect.group_expression_aliases),
        having_aliases=visible(dialect.having_aliases),
        qualify_aliases=visible(dialect.qualify_aliases),
    )


def are_unrelated(one: str, other: str) -> bool:
    """Whether SQL in the two dialects is surely for different databases."""
    if one == other:
        return False
    families = {get_dialect(one).family, get_dialect(other).family}
    return len(families) == 2 and "" not in families


@cache
def _quoted_as_in_sqlglot(name: str) -> Dialect:
    """Standard SQL, with the quotes, comments and escapes that sqlglot knows for the dialect."""
    import sqlglot

    tokenizer = sqlglot.Dialect.get_or_raise(name).tokenizer_class
    return replace(
        others.STANDARD,
        string_quotes="".join(quote for quote in ("'", '"') if quote in tokenizer.QUOTES),
        name_quotes="".join(each[0] for each in tokenizer.IDENTIFIERS),
        line_comments=tuple(each for each in tokenizer.COMMENTS if isinstance(each, str)),
        nested_comments=tokenizer.NESTED_COMMENTS,
        backslash_escapes="\\" in tokenizer.STRING_ESCAPES,
    )
