"""Answers a template's question about a relation's columns from the index."""

from headwater.index.index import Index
from headwater.model.names import Key
from headwater.templating.dbt.context import Column, Shape


def shape_in(index: Index, key: Key, path: str) -> Shape | None:
    """None where nothing is known. `path` is the file that asks."""
    found = index.columns_of(key, path)
    if found is None or not found[0]:
        return None
    stored = index.final_shape(index.definitions_named(key, path)[0])
    keys = {column.name: column.key for column in stored.columns} if stored else {}
    # A column that is named after a placeholder is only a sample of those that there are.
    columns = tuple(Column(name, keys[name], type_name) for name, type_name in found[0] if "${" not in name)
    return Shape(columns, found[1] or len(columns) < len(found[0]))
