"""Tells what a model's hooks name, and whether they may give it columns that its query does not."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from headwater.dialects.record import Dialect
from headwater.model.names import FRAGMENT_PREFIX
from headwater.templating.dbt.comments import code_of
from headwater.templating.jinja.run import CURRENT, Answers, BranchExplorer, RenderRun
from headwater.templating.jinja.values import Unknown, UnknownKind

_MAX_RENDERINGS = 24
_UNKNOWN_SQL = FRAGMENT_PREFIX + "}"
_WORD = re.compile(r"[^\W\d]\w*")
_NOT_COLUMN = r"(?:constraint|primary|foreign|unique|check|index|key|partition|row\s++access|search\s++optimization)\b"
_ADDS_COLUMN = re.compile(
    rf"\balter\s++table\b[^;]*?\b(?:add\s++(?!(?:if\s++not\s++exists\s++)?{_NOT_COLUMN})|(?:rename|change)\s++(?!to\b))"
    r"|(?:\A|;)\s*+(?:call|do|exec|execute|\$\{)",
    re.IGNORECASE,
)
"""A routine, dynamic SQL or an unknown statement may do so too."""


class HookFacts(NamedTuple):
    doubt: str
    """Why the model may have more columns. Empty if there is no reason."""
    words: frozenset[str]
    """In lower case."""


def read_hooks(hooks: Iterable[object], render: Callable[[str], object], rules: Dialect) -> HookFacts:
    words: set[str] = set()
    may_add = False
    for hook in map(str, hooks):
        for sql in _renderings(hook, render):
            if not may_add:
                code = code_of(sql, rules)
                may_add = FRAGMENT_PREFIX in code or bool(_ADDS_COLUMN.search(code))
            words.update(_WORD.findall(sql.lower()))
        words.update(_WORD.findall(hook.lower()))
    return HookFacts("a hook of the model may add some" if may_add else "", frozenset(words))


def run_query(sql: object, *_: object) -> Unknown:
    """In a hook, what a macro runs by itself counts as much as what it gives."""
    CURRENT.get().parts.append((0, f"{sql}\n;"))
    return Unknown("run_query", UnknownKind.DATA)


def _renderings(hook: str, render: Callable[[str], object]) -> Iterator[str]:
    """In runs of their own, as what a hook meets says nothing of the model's query. A failure gives unknown SQL."""
    explorer = BranchExplorer()
    answers: Answers | None = {}
    for _ in range(_MAX_RENDERINGS):
        if answers is None:
            return
        run = RenderRun(True, explorer, dict(answers))
        token = CURRENT.set(run)
        try:
            sql = str(render(hook)) if "{" in hook.replace("${", "") else hook
        except Exception:
            break
        finally:
            CURRENT.reset(token)
        yield run.sql + sql
        if run.failures:
            break
        answers = explorer.next_answers(run.answers)
    if answers is not None:
        yield _UNKNOWN_SQL
