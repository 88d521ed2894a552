"""The names of one rendering."""

from headwater.templating.tracing import Traced


class TemplateScope(dict[str, object]):
    """Has every name, and finds each value when it is first used."""

    string_quotes = "'"
    added_columns: tuple[str, ...] | None = None
    """What dbt adds to a snapshot's query, once that is known."""

    def __contains__(self, name: object) -> bool:
        return True

    @property
    def is_disabled(self) -> bool:
        return False

    def finish(self) -> None:
        """Is called when the template has run to its end."""

    def touch_up(self, sql: str) -> Traced:
        """A last change to the SQL that was rendered with these names."""
        return Traced(sql)
