"""Renders the Jinja in a value of dbt's YAML, such as the schema of a source."""

import re
from collections.abc import Mapping

from headwater.templating.dbt.context import DbtContext

_LONGEST = 2000
# This runs outside the workers, so it leaves out all that could take long.
_COSTLY = re.compile(r"\{%[-+]?\s*(?:for|macro|call)\b|\b(?:modules|context|render|range|fromyaml)\b")


def render_setting(text: str, context: DbtContext, dialect: str, overrides: Mapping[str, object]) -> str | None:
    """Unknown values become placeholders, and unknown conditions take their likelier side. None if it fails."""
    if "{{" not in text and "{%" not in text:
        return text.strip()
    if len(text) > _LONGEST or _COSTLY.search(text):
        return None
    from headwater.templating.dbt.scope import DbtScope
    from headwater.templating.jinja.renderer import render_value

    def scope() -> DbtScope:
        names = DbtScope(context, dialect, overrides, set())
        names["modules"] = names["fromyaml"] = None
        return names

    value = render_value(text, scope)
    return value and value.strip()
