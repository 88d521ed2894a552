"""Guesses the one dialect of a dbt project that names no adapter."""

import re
from collections import Counter
from collections.abc import Container, Iterable

from headwater.syntax.detection import Clues, clues

PORTABLE = "duckdb"
"""For SQL that could be anyone's. Its rules for names accept the most, so a wrong guess causes the fewest errors."""

_BY_LIKELIHOOD = (PORTABLE, "snowflake", "bigquery", "databricks", "redshift", "postgres", "tsql", "trino")
_TAG = re.compile(r"\{\{.*?(?:\}\}|\Z)|\{%.*?(?:%\}|\Z)|\{#.*?(?:#\}|\Z)", re.DOTALL)
_ADAPTS = re.compile(r"target\.type|adapter\.type")
_CONFIG_WEIGHT = 4
_CONFIG_MARKS = {
    "bigquery": re.compile(r"partition_by\s*=\s*\{|require_partition_filter|hours_to_expiration"),
    "databricks": re.compile(r"file_format\s*[=:]|liquid_clustered_by"),
    "redshift": re.compile(r"\b(?:dist|sort_type|bind)\s*[=:]\s*['\"\w]"),
    "snowflake": re.compile(r"snowflake_warehouse|\btransient\s*[=:]|copy_grants"),
}


def clues_in(template: str) -> Clues:
    """A template that asks which adapter it runs on holds the SQL of several."""
    if _ADAPTS.search(template):
        return ()
    tags = " ".join(tag for tag in _TAG.findall(template) if "config" in tag)
    configured = ((dialect, _CONFIG_WEIGHT) for dialect, mark in _CONFIG_MARKS.items() if mark.search(tags))
    return (*clues(_TAG.sub(" x ", template)), *configured)


def guess(evidence: Iterable[Clues], implemented: Container[str]) -> str:
    """Where the models could be anyone's, the macros may have `implemented` only some dialects."""
    weights: Counter[str] = Counter()
    for found in evidence:
        for dialect, weight in found:
            weights[dialect] += weight
    if not weights:
        return next(filter(implemented.__contains__, _BY_LIKELIHOOD), PORTABLE)
    return max((*_BY_LIKELIHOOD, *sorted(weights)), key=weights.__getitem__)
