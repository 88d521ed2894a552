"""The names of a template outside dbt: `[variables]`, and an unknown value for any other."""

import re
from collections.abc import Mapping
from copy import deepcopy

from headwater.templating.jinja.sandbox import sandbox
from headwater.templating.jinja.scope import TemplateScope
from headwater.templating.jinja.values import Unknown, UnknownKind, member_of
from headwater.templating.mapped_sql import MappedSql

# What Airflow gives its templates. Calling a member of one gives a value, where another call may give any SQL.
_SCHEDULER_NAMES = """
    conf conn dag dag_run data_interval_end data_interval_start ds ds_nodash execution_date logical_date macros
    next_ds next_execution_date prev_data_interval_end_success prev_data_interval_start_success prev_ds
    prev_execution_date prev_execution_date_success prev_start_date_success run_id task task_instance ti ts var
"""

# For a dbt model that is opened without its project.
_DBT_CALL = re.compile(r"\{\{-?\s*(?:config|ref|source)\s*\(")
_DBT_NAMES: dict[str, object] = {
    "config": lambda *tables, **values: "",
    "ref": lambda *names, **_: names[-1],
    "source": lambda source_name, table_name: f"{source_name}.{table_name}",
}

# Metabase leaves such a clause out while its variable has no value.
_OPTIONAL_CLAUSE = re.compile(r"\[\[(\s*(?:and|or|where|having|limit)\b[^\[\]]*)\]\]", re.IGNORECASE)


class _VariableTable(dict[str, object]):
    """A table of `[variables]`, such as `params`. It may give only some of the values."""

    def __init__(self, name: str, given: Mapping[str, object]) -> None:
        super().__init__({key: _value(f"{name}.{key}", value) for key, value in given.items()})
        self._name = name

    def __missing__(self, key: str) -> object:
        return member_of(Unknown(self._name, UnknownKind.NAME), key)


class PlainScope(TemplateScope):
    def __init__(self, text: str, variables: Mapping[str, object]) -> None:
        given = {name: _value(name, value) for name, value in variables.items()}
        super().__init__({**sandbox().globals, **(_DBT_NAMES if _DBT_CALL.search(text) else {}), **given})

    def __missing__(self, name: str) -> Unknown:
        return Unknown(name, UnknownKind.SETTING if name in _SCHEDULER_NAMES.split() else UnknownKind.NAME)

    def postprocess(self, sql: str) -> MappedSql:
        return MappedSql(_OPTIONAL_CLAUSE.sub(r"  \1  ", sql))


def _value(name: str, value: object) -> object:
    return _VariableTable(name, value) if isinstance(value, dict) else deepcopy(value)
