"""Guesses the dialect of a dbt project that names no adapter, and of a model that is for another warehouse."""

import re
from collections import Counter

from headwater.base.patterns import lazy_pattern
from headwater.dialects.detection import Clues, clues

PORTABLE = "duckdb"
"""For SQL that fits any warehouse. Its rules for names accept the most, so a wrong guess causes the fewest errors."""

_BY_LIKELIHOOD = (PORTABLE, "snowflake", "bigquery", "databricks", "redshift", "postgres", "tsql", "trino")
_TAG = lazy_pattern(r"\{\{.*?(?:\}\}|\Z)|\{%.*?(?:%\}|\Z)|\{#.*?(?:#\}|\Z)", re.DOTALL)
_ADAPTS = lazy_pattern(r"""target(?:\.type|\[\s*['"]type)|adapter\.type""")
_IS_ADAPTER = r"""target\.type\s*(?:==|in\b)\s*(?P<adapters>['"]\w+['"]|[\[(][^\])]*)"""
_COMPARED = lazy_pattern(_IS_ADAPTER.replace("==", "[=!]="))
_SWITCH = lazy_pattern(rf"(?!.*\b(?:or|not|if)\b).*?{_IS_ADAPTER}")
_ENABLED = lazy_pattern(r"""\benabled['"]?\s*[=:](.*?)(?:,\s*\w+\s*=[^=]|\}\}|$)""", re.MULTILINE)
_WHOLE_IF = lazy_pattern(r"\A\s*\{%-?\s*if\b([^%]*)%\}(?!.*\{%-?\s*el(?:se|if)\b).*endif\s*-?%\}\s*\Z", re.DOTALL)
_QUOTED_WORD = lazy_pattern(r"""['"](\w+)['"]""")
_CONFIG_WEIGHT = 4
_CONFIG_MARKS = {
    "bigquery": lazy_pattern(r"partition_by\s*=\s*\{|require_partition_filter|hours_to_expiration"),
    "databricks": lazy_pattern(r"file_format\s*[=:]|liquid_clustered_by"),
    "redshift": lazy_pattern(r"\b(?:dist|sort_type|bind)\s*[=:]\s*['\"\w]"),
    "snowflake": lazy_pattern(r"snowflake_warehouse|\btransient\s*[=:]|copy_grants"),
}


def asks_for_adapter(template: str) -> bool:
    return _ADAPTS.search(template) is not None


def clues_in(template: str) -> Clues:
    """A template that asks which adapter it runs on holds the SQL of several."""
    if asks_for_adapter(template):
        return ()
    tags = " ".join(tag for tag in _TAG.findall(template) if "config" in tag)
    configured = ((dialect, _CONFIG_WEIGHT) for dialect, mark in _CONFIG_MARKS.items() if mark.search(tags))
    return (*clues(_TAG.sub(" x ", template)), *configured)


def stand_in_adapter(template: str) -> str:
    """For `PORTABLE` as a guess: the nearest adapter that a template has a branch for. Its `else` may be for others."""
    named = {name for test in _COMPARED.finditer(template) for name in _QUOTED_WORD.findall(test["adapters"])}
    return next((adapter for adapter in (PORTABLE, "postgres") if adapter in named), "")


def switch_in(template: str) -> str:
    """The condition on which a template gives a model, if that may name an adapter."""
    found = (_ENABLED.search(template) or _WHOLE_IF.match(template)) if "target.type" in template else None
    return found[1] if found else ""


def adapters_allowed_by(switch: str) -> list[str]:
    """Empty if the condition does not keep a model to some adapters."""
    test = _SWITCH.match(switch)
    return _QUOTED_WORD.findall(test["adapters"]) if test else []


def guess(found: Clues) -> str:
    weights = Counter(dict(found))
    return max((*_BY_LIKELIHOOD, *sorted(weights)), key=weights.__getitem__)
