"""Turns a file's text into SQL: `[[rewrite]]` first, then placeholders."""

import re

from msgspec import Struct, field

from headwater.model.problems import Code, Problem, Severity
from headwater.model.settings import Rewrite, Variable
from headwater.templating import placeholders
from headwater.templating.rewrites import rewrite
from headwater.templating.tracing import OverBudgetError, Traced
from headwater.text.source_map import SourceMap


class RenderOptions(Struct, frozen=True):
    dialect: str = ""
    variables: dict[str, Variable] = field(default_factory=dict)
    rewrites: tuple[Rewrite, ...] = ()


class Rendered(Struct, frozen=True):
    sql: str
    source_map: SourceMap = SourceMap()
    problems: tuple[Problem, ...] = ()
    """With spans in the text as written."""


def needs_rendering(text: str, options: RenderOptions) -> bool:
    """A quick test. Where it is false, the text is its own SQL."""
    return bool(options.rewrites) or placeholders.may_have_values(text, options.variables)


def render(text: str, options: RenderOptions) -> Rendered:
    """Never raises: a step that fails is left out, with a warning."""
    traced, problems = Traced(text), []
    for rule in options.rewrites:
        try:
            traced = rewrite(traced.sql, rule).after(traced.source_map)
        except (re.error, IndexError, OverBudgetError) as error:
            problems.append(_skipped(f"the rewrite {rule.pattern!r} was not applied: {error}"))
    try:
        if placeholders.may_have_values(traced.sql, options.variables):
            traced = placeholders.fill(traced.sql, options.dialect, options.variables).after(traced.source_map)
    except OverBudgetError as error:
        problems.append(_skipped(f"the file's placeholders were not filled: {error}"))
    return Rendered(traced.sql, traced.source_map, tuple(problems))


def _skipped(message: str) -> Problem:
    return Problem(Code.TEMPLATE, Severity.WARNING, 0, 0, message)
