"""Which database a program talks to, by what it imports."""

import re

from headwater.base.patterns import lazy_pattern
from headwater.dialects.table import are_unrelated
from headwater.model.problems import Doubt, Reason

_MODULES = {
    "bigquery": r"bigquery|pandas_gbq",
    "clickhouse": r"clickhouse\w*",
    "databricks": r"pyspark|databricks|awsglue",
    "duckdb": r"duckdb",
    "mysql": r"(?:py|aio)?mysql(?:db)?|mariadb",
    "oracle": r"(?:cx_)?oracle(?:db)?",
    "postgres": r"psycopg2?|asyncpg|pg8000|postgres(?:ql)?",
    "redshift": r"redshift\w*",
    "snowflake": r"snowflake",
    "sqlite": r"sqlite3?|aiosqlite|apsw",
    "trino": r"trino|pyathena",
    "tsql": r"(?:py)?mssql",
}
_DRIVER = lazy_pattern(rf"\b(?:{'|'.join(f'(?P<{name}>{modules})' for name, modules in _MODULES.items())})\b", re.I)
_IMPORT = lazy_pattern(r"""(?:^|")[ \t]*+(?:import|from) .*|\b(?P<spark>spark)\.(?:sql|table|read)\b""", re.MULTILINE)


def dialects_of(code: str) -> set[str]:
    lines = ("pyspark" if each["spark"] else each[0] for each in _IMPORT.finditer(code))
    return {driver.lastgroup for line in lines for driver in _DRIVER.finditer(line) if driver.lastgroup}


def only_dialect(code: str) -> str | None:
    dialects = dialects_of(code)
    return dialects.pop() if len(dialects) == 1 else None


def doubt_about(code: str, dialect: str) -> Reason | None:
    """None unless the program may send its SQL to another kind of database."""
    others = sorted(each for each in dialects_of(code) if are_unrelated(each, dialect))
    return Reason(Doubt.OTHER_TABLE, f"the program may run this on {others[0]}") if others else None
