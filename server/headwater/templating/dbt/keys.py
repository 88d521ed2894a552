"""The settings of a model or a snapshot that name its columns."""

from collections.abc import Iterator, Mapping

from headwater.templating.dbt.context import listed

_STORAGE = {
    "partition_by": "partition key",
    "partitioned_by": "partition key",
    "cluster_by": "clustering key",
    "clustered_by": "clustering key",
    "liquid_clustered_by": "clustering key",
    "sort": "sort key",
    "dist": "distribution key",
    "indexes": "index",
}
_MERGING = {"unique_key": "unique key", "merge_update_columns": "merged column"}
_SNAPSHOT = {"unique_key": "unique key", "updated_at": "snapshot column", "check_cols": "checked column"}
KEY_SETTINGS = frozenset(_STORAGE | _MERGING | _SNAPSHOT)
_NOT_STORED = (None, "", "view", "ephemeral")
_NOT_MERGED = ("append", "insert_overwrite")
_NOT_COLUMNS = ("all", "auto", "even", "replicate", "round_robin", "_partitiontime", "_partitiondate")
INNER_KEYS = ("field", "columns")
"""Where a setting is a mapping, as `partition_by` and each of `indexes` are, these hold its columns."""


def key_settings(settings: Mapping[str, object], *, is_snapshot: bool) -> dict[str, str]:
    """Those that dbt puts into SQL under this configuration, each with a noun for users."""
    materialized = settings.get("materialized")
    if is_snapshot:
        unused = "check_cols" if settings.get("strategy") == "timestamp" else ""
        return {name: noun for name, noun in (_STORAGE | _SNAPSHOT).items() if name != unused}
    if not isinstance(materialized, str) or materialized in _NOT_STORED:
        return {}
    strategy = settings.get("incremental_strategy")
    merges = materialized == "incremental" and not (isinstance(strategy, str) and strategy in _NOT_MERGED)
    unused = "merge_update_columns" if isinstance(strategy, str) and strategy != "merge" else ""
    return _STORAGE | {name: noun for name, noun in _MERGING.items() if merges and name != unused}


def keys_in(value: object) -> Iterator[str]:
    """The SQL in a setting's value."""
    for entry in listed(value):
        for inner in [entry.get(key) for key in INNER_KEYS] if isinstance(entry, dict) else [entry]:
            for text in listed(inner):
                if isinstance(text, str) and is_key(text):
                    yield text


def is_key(text: str) -> bool:
    return bool(text.strip()) and text.lower() not in _NOT_COLUMNS and "{" not in text
