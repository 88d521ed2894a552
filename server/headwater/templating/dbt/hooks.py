"""Tells whether a model's hooks may give it columns that its query does not."""

import re
from collections.abc import Callable, Iterable

from headwater.dialects.record import Dialect
from headwater.model.names import FRAGMENT_PREFIX
from headwater.templating.dbt.comments import code_of
from headwater.templating.jinja.run import CURRENT, Answers, BranchExplorer, RenderRun
from headwater.templating.jinja.values import Unknown, UnknownKind

_MAX_RENDERINGS = 24
_NOT_COLUMN = r"(?:constraint|primary|foreign|unique|check|index|key|partition|row\s++access|search\s++optimization)\b"
_ADDS_COLUMN = re.compile(
    rf"\balter\s++table\b[^;]*?\b(?:add\s++(?!(?:if\s++not\s++exists\s++)?{_NOT_COLUMN})|(?:rename|change)\s++(?!to\b))"
    r"|(?:\A|;)\s*+(?:call|do|exec|execute|\$\{)",
    re.IGNORECASE,
)
"""A routine, dynamic SQL or an unknown statement may do so too."""


def doubt_from(hooks: Iterable[object], render: Callable[[str], object], rules: Dialect) -> str:
    """Why the model may have more columns. Empty if there is no reason."""
    if any(_may_add_columns(str(hook), render, rules) for hook in hooks):
        return "a hook of the model may add some"
    return ""


def run_query(sql: object, *_: object) -> Unknown:
    """In a hook, what a macro runs by itself counts as much as what it gives."""
    CURRENT.get().parts.append((0, f"{sql}\n;"))
    return Unknown("run_query", UnknownKind.DATA)


def _may_add_columns(hook: str, render: Callable[[str], object], rules: Dialect) -> bool:
    """It is rendered in runs of its own, as what it meets says nothing of the model's query."""
    explorer = BranchExplorer()
    answers: Answers | None = {}
    for _ in range(_MAX_RENDERINGS):
        if answers is None:
            break
        run = RenderRun(True, explorer, dict(answers))
        token = CURRENT.set(run)
        try:
            sql = str(render(hook)) if "{" in hook.replace("${", "") else hook
        except Exception:
            return True
        finally:
            CURRENT.reset(token)
        code = code_of(run.sql + sql, rules)
        if run.failures or FRAGMENT_PREFIX in code or _ADDS_COLUMN.search(code):
            return True
        answers = explorer.next_answers(run.answers)
    return answers is not None
