"""The columns that dbt adds to a snapshot."""

from collections.abc import Callable, Mapping

SNAPSHOT_COLUMNS = ("dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to")


def snapshot_columns(config: Mapping[str, object], render: Callable[[object], object]) -> tuple[str, ...] | None:
    """None if they depend on a value that is not known."""
    renamed = render(config.get("snapshot_meta_column_names", {}))
    if not isinstance(renamed, dict):
        return None
    hard_deletes = str(render(config.get("hard_deletes")))
    defaults = (*SNAPSHOT_COLUMNS, "dbt_is_deleted") if hard_deletes == "new_record" else SNAPSHOT_COLUMNS
    columns = tuple(name if renamed.get(name) is None else str(render(renamed[name])) for name in defaults)
    return None if any("${" in text for text in (hard_deletes, *columns)) else columns
