"""Remembers the results of a script's statements, which Snowflake's `RESULT_SCAN` reads."""

from msgspec import structs

from headwater.dialects.table import get_dialect
from headwater.index.definitions import Context, Definition
from headwater.index.scripts import Script
from headwater.model.names import RESULT_PREFIX
from headwater.model.queries import Call, ColumnRef, Select
from headwater.model.statements import Assign, Declare, Output, Statement


def scans_results(script: Script) -> bool:
    if not get_dialect(script.file.dialect).scans_results:
        return False
    names = (table.parts[-1].key for step in script.offsets for table in step.statement.tables)
    return any(name.startswith(RESULT_PREFIX) for name in names)


class Results:
    def __init__(self) -> None:
        self._recent: list[Definition | None] = []
        """One for each of the statements that have surely just run, in order."""
        self._kept: dict[str, Definition | None] = {}
        """By the variable that holds the query's id."""

    def forget(self) -> None:
        """For where it is not known what ran last."""
        self._recent, self._kept = [], {}

    def pass_over(self, statements: int) -> None:
        self._recent += [None] * statements

    def note(self, statement: Statement, created: Definition | None) -> None:
        effect = statement.effect
        if isinstance(effect, Assign):
            result = self._back(1) if _is_last_id(statement) else None
            self._kept.update((f"${target.last.key}", result) for target in effect.targets)
        if not isinstance(effect, Declare):
            self._recent.append(created if isinstance(effect, Output) else None)

    def seen_by(self, statement: Statement, context: Context) -> Context:
        for slot in (table.last.key for table in statement.tables if table.last.key.startswith(RESULT_PREFIX)):
            which = slot.removeprefix(RESULT_PREFIX)
            if result := self._back(int(which)) if which.isdecimal() else self._kept.get(which):
                context = structs.replace(context, local={**context.local, slot: (result,)})
        return context

    def _back(self, steps: int) -> Definition | None:
        return self._recent[-steps] if 0 < steps <= len(self._recent) else None


def _is_last_id(assignment: Statement) -> bool:
    body = assignment.body()
    match body.items[0].value if isinstance(body, Select) and len(body.items) == 1 else None:
        case Call(function="LAST_QUERY_ID", arguments=()):
            return True
        case ColumnRef(parts=[name]):
            return name.key == "sqlid"
    return False
