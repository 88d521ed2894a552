"""What the calls of database drivers, pandas, Airflow and Spark do with SQL and with tables."""

import re
from dataclasses import dataclass, replace

from headwater.base.lines import Span
from headwater.model.names import FRAGMENT_PREFIX
from headwater.model.problems import DATA_FRAME
from headwater.model.settings import Variable
from headwater.sources.python.findings import Finding
from headwater.syntax.dynamic.texts import Hole, Piece, Text, constant, has_pieces

_RUN_SQL = re.compile(
    r"exec(?:ute)?(?:many|script|_(?:batch|driver_sql|query|sql|string|values))?|fetch(?:_?(?:all|one|row|val))?"
    r"|read_(?:database|gbq|sql|sql_query)|get_(?:df|first|pandas_df|records)|copy_expert|sql|RunSQL"
)
_MAY_RUN_SQL = frozenset({"query", "raw", "run", "text"})
_DATABASE = re.compile(r"|sa|sqlalchemy|objects|\w*(?:bq|client|con|conn|connection|cur|cursor|db|hook|session)", re.I)
_DUCKDB = re.compile(r"duckdb|\w*(?:con|conn|connection|db)")
_SQL_KEYWORDS = ("sql", "query", "operation", "statement", "sqlQuery")
_OPERATOR = re.compile(r".*(?:Operator|Sensor)|partial")
_READ_TABLE = frozenset({"table", "read_table", "read_sql_table", "read_sql", "forName"})
_MAKE_VIEW = {
    **dict.fromkeys(("createTempView", "createOrReplaceTempView", "registerTempTable"), "TEMPORARY VIEW "),
    **dict.fromkeys(("createGlobalTempView", "createOrReplaceGlobalTempView"), "TEMPORARY VIEW global_temp."),
    "create_or_replace_temp_view": "TEMPORARY VIEW ",
    "create_or_replace_view": "VIEW ",
}
_SAVE = frozenset({"saveAsTable", "save_as_table", "insertInto", "toTable", "to_sql", "to_gbq", "writeTo"})
_KEEP_COLUMNS = frozenset(
    "alias bucketBy cache checkpoint clusterBy coalesce distinct format hint limit localCheckpoint mode option options "
    "partitionBy persist repartition sortBy write".split()
)
_NAME = re.compile(r"[\w`$-]++(?:\.[\w`$-]++){0,2}")
_FILE_ENDING = re.compile(r"\.(?:csv|gz|parquet|sql|tsv|txt)\Z")


@dataclass(frozen=True)
class Frame:
    """A data frame that is still just the rows of a query."""

    query: Text
    finding: Finding | None = None
    is_appended: bool = False
    is_merged: bool = False
    """Whether a table that it is added to gains the columns that it lacks."""


Value = Text | Frame | list["Value"] | dict[str, "Value"]


@dataclass(frozen=True)
class Call:
    name: str
    receiver: Value | None
    arguments: list[Value]
    keywords: dict[str, Value]
    span: Span

    @property
    def owner(self) -> str:
        """The last name before the dot, where its value is not known."""
        first = self.receiver[0] if isinstance(self.receiver, tuple) and self.receiver else None
        return first.name if isinstance(first, Hole) else ""

    def word(self, text: str) -> Piece:
        """SQL that the call stands for."""
        return Piece(text, self.span[0], self.span[0])


class Calls:
    def __init__(self) -> None:
        self.findings: list[Finding] = []
        self.sql_files: list[tuple[str, dict[str, Variable]]] = []
        """The files that Airflow's operators name, each with its `params`."""
        self.may_not_run = False
        """Whether the code that is being read is in a function or a branch."""
        self._dag_params: dict[str, Variable] = {}

    def note(self, finding: Finding) -> Finding:
        finding.may_not_run = self.may_not_run
        self.findings.append(finding)
        return finding

    def result_of(self, call: Call) -> Value | None:
        """Notes what a call does. None if its result is not known."""
        first = next(iter(call.arguments), None) or call.keywords.get("name") or call.keywords.get("tableName")
        table = first if isinstance(first, tuple) and _is_table_name(first) else None
        if call.name.lower() == "dag":
            self._dag_params = _variables(call.keywords.get("params"))
        elif _OPERATOR.fullmatch(call.name) or "task_id" in call.keywords:
            self._operator(call)
        elif table and call.name in _MAKE_VIEW:
            self._save(call, (call.word(f"CREATE OR REPLACE {_MAKE_VIEW[call.name]}"), *table, call.word(" AS ")))
        elif table and call.name == "register" and _DUCKDB.fullmatch(call.owner):
            self._save(call, (call.word("CREATE OR REPLACE TEMPORARY VIEW "), *table, call.word(" AS ")))
        elif table and call.owner == "op":
            self._alembic(call, table)
        elif table and call.name in _SAVE:
            self._write(call, table)
        elif table and call.name in _READ_TABLE and call.receiver is not None:
            self._use(call, table)
            return Frame((call.word("SELECT * FROM "), *table))
        elif _RUN_SQL.fullmatch(call.name) or (call.name in _MAY_RUN_SQL and _DATABASE.fullmatch(call.owner)):
            return self._run(call)
        elif isinstance(call.receiver, Frame) and call.name in _KEEP_COLUMNS:
            is_appended = call.name == "mode" and constant(first) == "append"
            words = (*call.keywords, constant(first))
            frame = replace(call.receiver, is_merged=True) if "mergeSchema" in words else call.receiver
            return replace(frame, is_appended=True) if is_appended else frame
        return None

    def _run(self, call: Call) -> Value | None:
        given = [*call.arguments[:2], *(call.keywords.get(key) for key in _SQL_KEYWORDS)]
        sql = next((each for each in given if isinstance(each, list) or _is_text(each)), None)
        is_bound = call.name.startswith("exec") and len(call.arguments) + len(call.keywords) > 1
        blank = Finding((), call.span[1], is_run=True, is_surely_sql=call.name not in _MAY_RUN_SQL, is_bound=is_bound)
        findings = [self.note(replace(blank, text=text)) for text in _texts(sql)]
        return Frame(findings[0].text, findings[0]) if findings and call.name == "sql" else None

    def _operator(self, call: Call) -> None:
        params = self._dag_params | _variables(call.keywords.get("params"))
        job = call.keywords.get("configuration")
        job = job.get("query") if isinstance(job, dict) else None
        for text in (text for owner in (call.keywords, job) if isinstance(owner, dict) for text in _sql_in(owner)):
            if (name := constant(text)) and name.endswith(".sql"):
                self.sql_files.append((name, params))
            else:
                self.note(Finding(text, call.span[1], is_run=True, params=params))

    def _alembic(self, call: Call, table: Text) -> None:
        """Only the columns that it may add are followed, so that SQL may name them."""
        if schema := _texts(call.keywords.get("schema")):
            table = (*schema[0], call.word("."), *table)
        added = call.arguments[1:] if call.name == "add_column" else []
        column = call.keywords.get("new_column_name", next(iter(added), None))
        if column is not None or call.name == "batch_alter_table":
            self._add_column(call, table, column)

    def _add_column(self, call: Call, table: Text, column: Value | None) -> None:
        name = column if isinstance(column, tuple) and constant(column) else (call.word("${column}"),)
        text = (call.word("ALTER TABLE "), *table, call.word(" ADD COLUMN IF NOT EXISTS "), *name)
        self.note(Finding(text, call.span[1], is_run=True))

    def _write(self, call: Call, table: Text) -> None:
        frame = call.receiver
        if not isinstance(frame, Frame) or call.name == "writeTo":
            self._use(call, table)
        elif call.name == "insertInto":
            self._save(call, (call.word("INSERT INTO "), *table, call.word(" ")))
        elif frame.is_appended or constant(call.keywords.get("mode")) == "append":
            if frame.is_merged:
                self._add_column(call, table, None)
            self._save(call, (call.word("INSERT INTO "), *table, call.word(" BY NAME ")))
        else:
            self._save(call, (call.word("CREATE OR REPLACE TABLE "), *table, call.word(" AS ")))

    def _save(self, call: Call, head: Text) -> None:
        if not isinstance(frame := call.receiver, Frame):
            rows = call.word(f"SELECT {FRAGMENT_PREFIX}columns}}")
            self.note(Finding((*head, rows), call.span[1], is_run=True, gap=DATA_FRAME))
            return
        self.note(Finding((*head, *frame.query), call.span[1], is_run=True))
        if frame.finding:
            frame.finding.is_replaced = True

    def _use(self, call: Call, table: Text) -> None:
        query, may_add = (call.word("SELECT 1 FROM "), *table), call.name in _SAVE - {"insertInto"}
        self.note(Finding(query, call.span[1], is_run=True, reader=DATA_FRAME, may_add_columns=may_add))


def _is_table_name(text: Text) -> bool:
    name = "".join(part.text if isinstance(part, Piece) else "x" for part in text)
    return has_pieces(text) and bool(_NAME.fullmatch(name)) and not _FILE_ENDING.search(name)


def _is_text(value: Value | None) -> bool:
    return isinstance(value, tuple) and has_pieces(value)


def _texts(value: Value | None) -> list[Text]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, tuple)]


def _sql_in(keywords: dict[str, Value]) -> list[Text]:
    return [text for key in (*_SQL_KEYWORDS, "hql") for text in _texts(keywords.get(key))]


def _variables(params: Value | None, *, is_nested: bool = False) -> dict[str, Variable]:
    """Those whose values are known: strings, lists of them, and one level of dictionaries."""
    found: dict[str, Variable] = {}
    for key, value in params.items() if isinstance(params, dict) else ():
        if isinstance(value, dict) and not is_nested:
            found[key] = dict[str, object](_variables(value, is_nested=True))
        elif isinstance(value, list) and None not in (items := list[object](map(constant, value))):
            found[key] = items
        elif (text := constant(value)) is not None:
            found[key] = text
    return found
