"""The names of one rendering."""

from typing import NamedTuple

from headwater.model.statements import AddedColumn
from headwater.templating.mapped_sql import MappedSql


class HookText(NamedTuple):
    """A template that dbt renders and runs around a model."""

    text: str
    is_pre: bool
    inherited: int | None = None
    """As in `Hook`."""


class TemplateScope(dict[str, object]):
    """Contains every name, and computes each value on its first use."""

    string_quotes = "'"
    added_columns: tuple[AddedColumn, ...] | None = None
    """What dbt adds to a snapshot's query, once that is known."""
    hooks: tuple[HookText, ...] = ()
    overridden: tuple[str, ...] = ()
    may_be_ephemeral = False
    model_keys: tuple[tuple[str, str, str], ...] = ()
    """The SQL in a dbt model's own `config` that names its columns, each after its setting and its purpose."""

    def __contains__(self, name: object) -> bool:
        return True

    @property
    def is_disabled(self) -> bool:
        return False

    def finish(self) -> None:
        """Is called when the template has run to its end."""

    def close(self) -> None:
        """Its values refer back to it. This frees them at once, which is far cheaper than a collection."""
        self.clear()
        vars(self).clear()

    def postprocess(self, sql: str) -> MappedSql:
        """A last change to the SQL that was rendered with these names."""
        return MappedSql(sql)
