"""The built-in functions that stand in `FROM`: what each takes, and which columns it gives."""

from collections.abc import Mapping
from typing import TypeVar

from msgspec import Struct

Row = TypeVar("Row")


class ValueFunction(Struct, frozen=True):
    """It makes rows of values. Each of its columns comes from all the arguments."""

    columns: str = ""
    is_fixed: bool = False
    """Whether its columns are the same in every database that has it, whatever the arguments."""
    width: int = 1
    """Otherwise, how many of them `*` gives."""
    is_single: bool = False
    """Whether it has one column, for which its alias may stand."""
    is_named_by_alias: bool = False
    spreads_fields: bool = False
    is_open: bool = False
    """Whether it may have more columns than these."""
    numbered: str = ""
    """Where each argument after the first gives a column, its name from its `index`."""


def _each(names: str, row: Row) -> dict[str, Row]:
    return dict.fromkeys(names.split(), row)


_JSON_NODE = "key value type atom id parent fullkey path"
VALUE_FUNCTIONS = {
    **_each("each json_each_text jsonb_each jsonb_each_text", ValueFunction("key value", is_fixed=True)),
    **_each("split_to_table strtok_split_to_table", ValueFunction("seq index value", is_fixed=True)),
    "flatten": ValueFunction("seq key path index value this", is_fixed=True),
    "openjson": ValueFunction("key value type", is_fixed=True),
    **_each("explode explode_outer", ValueFunction("col key value")),
    **_each("posexplode posexplode_outer", ValueFunction("pos col key value", width=2)),
    **_each("inline inline_outer stack", ValueFunction(spreads_fields=True)),
    "json_tuple": ValueFunction(numbered="c{index}"),
    "json_each": ValueFunction(_JSON_NODE, width=2),
    "json_tree": ValueFunction(_JSON_NODE, width=8),
    "range": ValueFunction("range id"),
    "string_split": ValueFunction("value ordinal"),
    "generate_series": ValueFunction("value generate_series", is_single=True, is_named_by_alias=True),
    **_each(
        "json_array_elements json_array_elements_text jsonb_array_elements jsonb_array_elements_text",
        ValueFunction("value", is_single=True),
    ),
    **_each(
        "generate_subscripts json_object_keys jsonb_object_keys jsonb_path_query regexp_matches "
        "regexp_split_to_table skeys string_to_table svals",
        ValueFunction(is_single=True, is_named_by_alias=True),
    ),
}
DUCKDB_VALUE_FUNCTIONS = {
    **VALUE_FUNCTIONS,
    **_each("json_each json_tree", ValueFunction(_JSON_NODE, is_fixed=True)),
}
POSTGRES_VALUE_FUNCTIONS = {**VALUE_FUNCTIONS, "json_each": VALUE_FUNCTIONS["jsonb_each"]}
SPARK_VALUE_FUNCTIONS = {
    **VALUE_FUNCTIONS,
    "range": ValueFunction("id", is_fixed=True),
    **_each("variant_explode variant_explode_outer", ValueFunction("pos key value", is_fixed=True)),
}


class TableFunction(Struct, frozen=True):
    """It reads a table or a query, and passes columns on."""

    parameters: str
    """In order, each as `name`, or as `name:role` where the two differ. With `?` in front, it may be left out.

    | Role | The argument |
    |---|---|
    | `table` | `TABLE t`, or a query in brackets. With anything else, the call is of some other function |
    | `name` | The same, or a table's name, bare or in a string |
    | `schema` | The qualifier of that name |
    | `pattern` | A regular expression for the names of tables |
    | `sql` | The text of a query |
    | `source` | That text, or a bare name |
    | `categories` | The text of a query that gives the headings of a crosstab |
    | `server` | Another database, which has the tables |
    | `_` | Means nothing to lineage |

    Any other names columns of the input if `columns` mentions it, and otherwise picks rows.
    """
    columns: str = "*"
    """In order. After `<` stand the sources of a new column: `*`, columns of the input, or parameters in braces.

    | Entry | Gives |
    |---|---|
    | `*`, `*-{p}` | The columns of the input, or all but those that the parameter `p` names |
    | `{p}`, `{p}_max` | Those that `p` names, or a new column for each |
    | `total` | A new column |
    | `score_...` | Any number of new columns, whose names start so |
    | `base.*` | The row of the table that the parameter `base` gives, as a struct |
    """
    dialect: str | None = None
    """For text that another database runs, where that is not of the caller's kind. Empty where it may be any."""
    is_uneven: bool = False
    """Whether it passes on only some columns, and the call does not tell which."""
    is_crosstab: bool = False
    is_in_any_schema: bool = False


_WINDOW = "* window_start<{timecol} window_end<{timecol} window_time<{timecol}"


def _crosstab(parameters: str, columns: str = "") -> TableFunction:
    return TableFunction(parameters, columns, is_crosstab=True, is_in_any_schema=True)


def _inference(columns: str) -> TableFunction:
    return TableFunction("_ table", columns)


TABLE_FUNCTIONS: Mapping[str, TableFunction] = {
    # Queries in strings
    "crosstab": _crosstab("sql categories"),
    "crosstab2": _crosstab("sql", "row_name category_1 category_2"),
    "crosstab3": _crosstab("sql", "row_name category_1 category_2 category_3"),
    "crosstab4": _crosstab("sql", "row_name category_1 category_2 category_3 category_4"),
    "dblink": TableFunction("?server sql", dialect="postgres", is_in_any_schema=True),
    "external_query": TableFunction("server sql", dialect=""),
    "openquery": TableFunction("server sql"),
    "openrowset": TableFunction("_ server source"),
    "opendatasource": TableFunction("_ server name"),
    "remote_query": TableFunction("server query:sql dbtable:name table:name", dialect=""),
    "to_query": TableFunction("sql"),
    **_each("system.query system.raw_query", TableFunction("query:sql", dialect="")),
    # Changes
    "appends": TableFunction("table", "* _CHANGE_TYPE _CHANGE_TIMESTAMP"),
    "changes": TableFunction("table", "* _CHANGE_TYPE _CHANGE_TIMESTAMP _CHANGE_IS_FOR_UPDATE"),
    "changetable": TableFunction(
        "name",
        "SYS_CHANGE_VERSION SYS_CHANGE_CREATION_VERSION SYS_CHANGE_OPERATION SYS_CHANGE_COLUMNS SYS_CHANGE_CONTEXT *",
        is_uneven=True,
    ),
    "table_changes": TableFunction("name", "* _change_type _commit_version _commit_timestamp"),
    "system.table_changes": TableFunction("schema_name:schema table_name:name", "* _change_... _commit_..."),
    "cdc.fn_cdc_get_all_changes_": TableFunction(
        "", "__$start_lsn __$seqval __$operation __$update_mask *", is_uneven=True
    ),
    "cdc.fn_cdc_get_net_changes_": TableFunction("", "__$start_lsn __$operation __$update_mask *", is_uneven=True),
    # Time series
    **_each("tumble hop cumulate", TableFunction("data:name timecol", _WINDOW)),
    "session": TableFunction("data:table timecol", _WINDOW),
    "gap_fill": TableFunction(
        "table ts_column bucket_width partitioning_columns value_columns",
        "{ts_column} {partitioning_columns} {value_columns}",
    ),
    "range_sessionize": TableFunction("table range_column partitioning_columns", "* session_range<{range_column}"),
    "ai_forecast": TableFunction(
        "observed:table horizon time_col value_col group_col",
        "{time_col} {group_col} {value_col}_forecast {value_col}_upper {value_col}_lower",
    ),
    "ai.forecast": TableFunction(
        "table data_col timestamp_col id_cols",
        "{id_cols} forecast_timestamp<{timestamp_col} forecast_value<{data_col} ...<{data_col}",
    ),
    # Models and searches
    "ml.predict": _inference("predicted_...<* *"),
    "ml.explain_predict": _inference("predicted_...<* top_feature_attributions<* *"),
    "ml.detect_anomalies": TableFunction("_ ?_ table", "is_anomaly<* ...<* *"),
    "ml.recommend": _inference("predicted_...<* *"),
    "ml.generate_text": _inference("ml_generate_text_...<prompt *"),
    "ai.generate_text": _inference("result<prompt ...<prompt *"),
    "ai.generate_table": _inference("...<prompt full_response<prompt status *"),
    "ml.generate_embedding": _inference("ml_generate_embedding_...<content *"),
    "ai.generate_embedding": _inference("embedding<content ...<content *"),
    "ml.generate_text_embedding": _inference("text_embedding<content ml_embed_text_...<content *"),
    "ml.translate": _inference("ml_translate_...<text_content *"),
    "ml.understand_text": _inference("ml_understand_text_...<text_content *"),
    "ml.annotate_image": _inference("ml_annotate_image_...<* *"),
    "ml.process_document": _inference("ml_process_document_...<* *"),
    "ml.transcribe": _inference("transcripts<* ml_transcribe_...<* *"),
    "external_object_transform": TableFunction("table", "* ...<*"),
    "vector_search": TableFunction(
        "base:table column_to_search query:table query_column_to_search",
        "query.* base.* distance<{column_to_search},{query_column_to_search|column_to_search}",
    ),
    **_each("containstable freetexttable", TableFunction("name columns search _ _", "KEY RANK<{columns}")),
    "exclude_columns": TableFunction("input:table columns", "*-{columns}", is_in_any_schema=True),
}
"""By the last two parts of the name, or its only one. A name that ends in `_` goes on with that of the table."""

# Elsewhere, a function with one of these names is the workspace's own.
CLICKHOUSE_FUNCTIONS = {
    **TABLE_FUNCTIONS,
    **_each("remote remotesecure mysql postgresql", TableFunction("server schema name")),
    **_each("cluster clusterallreplicas", TableFunction("_ schema name")),
    "dictionary": TableFunction("name"),
    "loop": TableFunction("?schema name"),
    "merge": TableFunction("?schema pattern"),
}
DUCKDB_FUNCTIONS = {
    **TABLE_FUNCTIONS,
    "query": TableFunction("sql"),
    "query_table": TableFunction("name"),
    "histogram": TableFunction("source:name col_name", "bin<{col_name} count<{col_name} bar<{col_name}"),
    "histogram_values": TableFunction("source:name col_name", "bin<{col_name} count<{col_name}"),
    "mysql_query": TableFunction("server sql", dialect="mysql"),
    "postgres_query": TableFunction("server sql", dialect="postgres"),
    "sqlite_query": TableFunction("server sql", dialect="sqlite"),
    **_each("mysql_scan postgres_scan postgres_scan_pushdown", TableFunction("server schema name")),
    "sqlite_scan": TableFunction("server name"),
}
ORACLE_FUNCTIONS = {
    **TABLE_FUNCTIONS,
    "containers": TableFunction("name", "* CON_ID"),
    "shards": TableFunction("name", "* ORA_SHARD_ID"),
}
