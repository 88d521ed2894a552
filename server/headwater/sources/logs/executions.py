"""Finds the statements that succeeded among the rows of each kind of log."""

import re
from collections import OrderedDict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import msgspec

from headwater.dialects.reserved import word_set
from headwater.sources.tabular.table import ExpectedColumns, TableReader, plain_name, text_of

Execution = tuple[int, str, Any, Any, Any, Any, int, Any, Any]
"""Its place, SQL, time, connection, database and schema; how often it ran; who ran it; and its id.

It is a plain tuple of the log's own values, as there are millions. Each value but the SQL may be empty or None.
"""

_SQL = ("querytext", "statementtext", "query", "sqltext", "sql", "statement")
_TIME = ("starttime", "creationtime", "querystarttime", "querystart", "timestamp", "logtime", "time", "endtime")
_SCHEMA = ("schemaname", "schema", "defaultschema", "currentschema")
_CALLS = ("calls", "executioncount", "executions")
_HISTORY = (
    _SQL,
    ("executionstatus", "status", "state"),
    ("errorresult", "errorresultreason", "errorresultmessage", "errorcode", "errormessage"),
    _TIME,
    ("sessionid", "sessioninfosessionid", "sessioninfo", "connectionid", "session"),
    ("parentjobid",),
    ("databasename", "catalogname", "projectid", "datname", "dbname", "database", "catalog", "dbid"),
    _SCHEMA,
    _CALLS,
    ("jobname", "job", "querytag"),
    ("username", "executedby", "useremail", "rolname", "usename", "user"),
    ("queryid", "statementid", "jobid", "id"),
    ("statementtype",),
    ("destinationtable",),
    ("destinationtableprojectid",),
    ("destinationtabledatasetid",),
    ("destinationtabletableid",),
)
_SERVER_LOG = (
    ("message",),
    ("errorseverity",),
    ("statement", "query"),
    ("timestamp", "logtime"),
    ("sessionid",),
    ("dbname", "databasename"),
    ("applicationname",),
    ("user", "username"),
)
_CSVLOG = (
    "logtime username databasename pid from sessionid line tag start vxid txid errorseverity sqlstate message detail "
    "hint internalquery internalposition context query position location applicationname backend leader planid"
).split()
_OLDEST_CSVLOG = 23
"""Its number of fields before PostgreSQL 13."""
_DIALECT_MARKS = (
    ("postgres", word_set("errorseverity"), word_set("message")),
    ("postgres", word_set("query"), word_set("calls dbid toplevel")),
    ("snowflake", word_set("querytext"), word_set("executionstatus queryparameterizedhash querytag warehousename")),
    ("databricks", word_set("statementtext"), word_set("executedby executionstatus statementid")),
    ("bigquery", word_set("query"), word_set("creationtime errorresult errorresultreason projectid useremail")),
)
"""Each dialect, with the columns that its export must have, and others of which it must have one."""

_SUCCEEDED = word_set("complete completed done finished ok succeeded success successful") | {""}
_NOT_SUCCEEDED = ("abort", "block", "cancel", "error", "fail", "incident", "pending", "queue", "resuming", "running")
_LOGGED = re.compile(r"(duration: [\d.]+ ms\s+)?(?:statement|execute (?!fetch from ).*?): ")
_PLAIN_JOB = re.compile(r"[\w .:/-]{1,80}")
_GENERAL_CLIENTS = word_set("psql pgbench")
_MAX_WAITING = 10_000


def _csvlog_names(cells: list[str]) -> Sequence[str] | None:
    """Each row has an SQLSTATE, after its severity."""
    is_row = len(cells) >= _OLDEST_CSVLOG and cells[11].isalpha() and re.fullmatch(r"0|\d[\dA-Z]{4}", cells[12])
    return [*_CSVLOG, *[""] * (len(cells) - len(_CSVLOG))] if is_row else None


EXPECTED = ExpectedColumns(
    fields=(*_HISTORY, *_SERVER_LOG[:2]),
    required=((*_SQL, "errorseverity"),),
    missing="it has no column of SQL called query_text, statement_text, query or sql, "
    "and is not PostgreSQL's csvlog or jsonlog",
    names_for_data=_csvlog_names,
)


class Executions:
    def __init__(self, table: TableReader) -> None:
        self.failed = 0
        self._table = table
        columns = table.columns
        self._is_server_log = "errorseverity" in columns and "message" in columns
        self.dialect = _dialect_of(columns)
        self.states_schemas = not self._is_server_log and any(name in columns for name in _SCHEMA)
        self.is_summary = any(name in columns for name in _CALLS)
        """Whether a row stands for many runs, so that the rows have no order."""

    def __iter__(self) -> Iterator[Execution]:
        return self._from_server_log() if self._is_server_log else self._from_history()

    def _from_history(self) -> Iterator[Execution]:
        faults = self._table.faults
        for place, values in self._table.rows(_HISTORY):
            sql, status, error, time, session, parent, database, schema, calls, job, user, run_id, kind = values[:13]
            outcome = _has_succeeded(str(status)) if status is not None else True
            if outcome is None:
                faults.add("skipped: the status is not one that is known", place)
            elif not outcome or (error and _is_error(error)):
                self.failed += 1
            elif not sql or not isinstance(sql, str):
                faults.add("skipped: there is no statement", place)
            elif (count := _count_of(calls) if calls not in ("", None) else 1) is None:
                faults.add("skipped: the number of calls is not a whole number", place)
            elif count and not (kind and (kind := str(kind).strip().upper()) == "SCRIPT"):  # Child jobs repeat it.
                if kind == "SELECT" and (destination := _destination(*values[13:])):
                    sql = f"CREATE TABLE `{destination}` AS {sql}"
                connection = (session and _connection(session)) or text_of(parent)
                if "E+" in connection:
                    faults.add("may be mixed with another connection: a spreadsheet has rounded the id", place)
                yield place, sql, time, connection, database, schema, count, (job, user), run_id

    def _from_server_log(self) -> Iterator[Execution]:
        """`log_statement` writes before a statement runs, so each is held back in case an error follows."""
        waiting: OrderedDict[object, Execution] = OrderedDict()
        for place, (message, severity, failed, time, session, database, job, user) in self._table.rows(_SERVER_LOG):
            session, severity = str(session), text_of(severity).upper()
            if severity in ("ERROR", "FATAL", "PANIC") and failed:
                self.failed += 1
                if session in waiting and waiting[session][1].strip() == str(failed).strip():
                    del waiting[session]
            elif severity == "LOG" and (found := _LOGGED.match(message := str(message))):
                if earlier := waiting.pop(session, None):
                    yield earlier
                execution = place, message[found.end() :], time, session, database, "", 1, (job, user), ""
                if found[1]:  # It has ended.
                    yield execution
                else:
                    waiting[session] = execution
                if len(waiting) > _MAX_WAITING:
                    yield waiting.popitem(last=False)[1]
        yield from waiting.values()


def query_name(who: tuple[object, object], run_id: object) -> str:
    """After the job or else the user, and the statement's id. A tag that is more than a name may hold data."""
    job, user = map(text_of, who)
    is_job = _PLAIN_JOB.fullmatch(job) and job not in _GENERAL_CLIENTS
    parts = (job if is_job else user, text_of(run_id))
    return ":".join(" ".join(part.split())[:100] for part in parts if part) or "query"


def _dialect_of(columns: Collection[str]) -> str | None:
    marked = (name for name, every, some in _DIALECT_MARKS if every.issubset(columns) and not some.isdisjoint(columns))
    return next(marked, None)


@lru_cache(maxsize=256)
def _has_succeeded(status: str) -> bool | None:
    word = plain_name(text_of(status))
    return True if word in _SUCCEEDED else False if word.startswith(_NOT_SUCCEEDED) else None


def _is_error(value: object) -> bool:
    return any(text_of(part) not in ("", "0", "00000") for part in _fields_of(value).values())


def _connection(value: object) -> str:
    if isinstance(value, str) and "{" not in value:
        return value if value.isdigit() else text_of(value)
    fields = _fields_of(value)
    return text_of(fields.get("sessionid", fields.get("")))


def _count_of(value: object) -> int | None:
    """Spreadsheets add separators to large numbers, or zeros after the point."""
    found = re.fullmatch(r"(\d{1,3}(?:[,.'\s]\d{3}){1,5}|\d{1,18})(?:[.,]00?)?", text_of(value) or "1")
    return int(re.sub(r"\D", "", found[1])) if found else None


def _destination(nested: object, *flat: object) -> str:
    """The table that BigQuery was told to put a query's rows in. Its own, hidden ones have a leading underscore."""
    fields = _fields_of(nested)
    parts = [fields.get(name) for name in ("projectid", "datasetid", "tableid")] if "tableid" in fields else flat
    project, dataset, table = (text_of(part).replace("`", "") for part in parts)
    if not dataset or dataset.startswith("_") or not table:
        return ""
    return ".".join(filter(None, (project, dataset, table.partition("$")[0])))


def _fields_of(value: object) -> dict[str, object]:
    """A record, which CSV holds as JSON and may wrap in its column's name. Any other value is the field `""`."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        with suppress(msgspec.DecodeError, RecursionError):
            value = msgspec.json.decode(value)
    if not isinstance(value, dict):
        return {"": value}
    if len(value) == 1 and isinstance(inner := next(iter(value.values())), dict):
        value = inner
    return {plain_name(key): field for key, field in value.items()}
