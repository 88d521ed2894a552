"""The `*` that stands for the columns of one relation, where `dbt_utils.star` cannot list them all."""

import re

from headwater.dialects.record import Dialect
from headwater.templating.dbt.comments import code_of
from headwater.templating.dbt.context import DbtShape
from headwater.templating.jinja.run import CURRENT

OWNER = re.compile(r"\$\{owner (?P<number>\d+)\}")
"""Holds the place of a star's qualifier until the FROM clause has been rendered."""
_WIDENED = re.compile(r"\*\s*+(?:,|except\b|exclude\b|\Z)|,\s*+(?:\w++\.)?\*", re.IGNORECASE)
"""A star with other columns beside it."""


def takes_star(shape: DbtShape, rules: Dialect) -> bool:
    """A star keeps the lineage of the unknown columns, but also gives any that an earlier CTE has added."""
    run = CURRENT.get()
    if shape.has_wildcard and _WIDENED.search(code_of(run.sql, rules)):
        run.note_gap("the columns may not be exact: those that dbt_utils.star lists are not all known")
    return shape.has_wildcard


def hold_owner(starred: list[str], relation: object) -> str:
    """Adds a relation to those that a star stands for."""
    starred.append(str(relation))
    return f"${{owner {len(starred) - 1}}}"
