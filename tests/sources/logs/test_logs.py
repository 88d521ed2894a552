import gzip
import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import pytest

from headwater.base import paths
from headwater.base.errors import InputError
from headwater.export.report import lineage
from headwater.model.lineage import Detail
from headwater.sources.logs import history, saved
from headwater.sources.logs.analysis import analyse_log
from headwater.sources.tabular import records
from headwater.workers.lanes import Lanes
from headwater.workspace.workspace import Workspace
from tests.support import postgres
from tests.support.folders import write_files
from tests.support.logs import as_csv, edges_of, headwater

HEADER = "QUERY_TEXT EXECUTION_STATUS START_TIME SESSION_ID DATABASE_NAME SCHEMA_NAME USER_NAME QUERY_ID"
LOAD = "INSERT INTO totals (größe)\nSELECT amount FROM orders WHERE note = '{}'"
ROWS = [
    [LOAD.format('a, "b"'), "SUCCESS", "2024-01-02 10:00:00.000 -0800", "1", "D", "S", "ETL", "q1"],
    [LOAD.format("secret"), "SUCCESS", "2024-01-23 10:00:00.000 -0800", "2", "D", "S", "ETL", "q2"],
    ["SELECT nope FROM orders", "FAIL", "2024-01-24 10:00:00.000 -0800", "2", "D", "S", "ETL", "q3"],
    ["SELECT id FROM orders -- secret", "SUCCESS", "2024-01-25 10:00:00.000 -0800", "3", "D", "T", "ANN", "q4"],
]
CLEAN = as_csv(HEADER, ROWS)
RECORDS = [dict(zip(HEADER.split(), row, strict=True)) for row in ROWS]
JSON_LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
EDGES = {"d.s.totals.größe < d.s.orders.amount": 2, "ann:q4.id < d.t.orders.id": 1}


@pytest.fixture
def analyse(tmp_path, monkeypatch):
    """It parses in this process, to spare the start of a worker."""
    monkeypatch.setattr(Lanes, "for_batch", lambda: Lanes(pool := ThreadPoolExecutor(1), pool, 1))
    return lambda content, dialect=None: analyse_log(str(write_files(tmp_path, {"log": content}) / "log"), dialect)


def script(*steps):
    """Each step is a connection and a statement. The log has the newest first."""
    rows = [[sql, "SUCCESS", f"2024-01-01 10:00:{n:02}", session] for n, (session, sql) in enumerate(steps)]
    return as_csv("QUERY_TEXT EXECUTION_STATUS START_TIME SESSION_ID", rows[::-1])


FORMS = {
    "clean": CLEAN,
    "semicolons, in Windows-1252": as_csv(HEADER.lower(), ROWS, delimiter=";").encode("cp1252"),
    "tabs, in UTF-16": as_csv(HEADER.title(), ROWS, delimiter="\t").encode("utf-16"),
    "a title and empty rows": '\ufeffQuery\n"Exported, today\n\n' + CLEAN + ",,,,,,,\n\n",
    "two exports joined": as_csv(HEADER, ROWS[:2]) + as_csv(HEADER, ROWS[2:]),
    "backwards": as_csv(HEADER, ROWS[::-1]),
    "bare carriage returns": CLEAN.replace("\r\n", "\r").replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "JSON Lines": JSON_LINES,
    "JSON Lines in gzip": gzip.compress(JSON_LINES.encode()),
    "a JSON array": json.dumps(RECORDS, indent=1),
    "a wrapped JSON array": json.dumps({"rows": RECORDS}),
}


@pytest.mark.parametrize("block", [7, 2**20])
@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_result(analyse, monkeypatch, form, block):
    monkeypatch.setattr(records, "_BLOCK", block)
    analysis = analyse(FORMS[form])
    assert edges_of(analysis.lineage()) == EDGES
    assert [run.last_seen for run in analysis.log.runs] == ["2024-01-23T18:00:00Z", "2024-01-25T18:00:00Z"]
    assert (analysis.statements, analysis.failed) == (3, 1)
    assert [warning.code for warning in analysis.warnings] == ["encoding"] * ("Windows-1252" in form)


def test_a_log_of_many_batches_gives_the_same_result(analyse, monkeypatch):
    log = as_csv(HEADER, ROWS * 3)
    at_once = analyse(log).log
    monkeypatch.setattr(history, "_BATCH_ROWS", 1)
    assert analyse(log).log == at_once


def test_parquet(analyse, tmp_path):
    import pyarrow
    from pyarrow import parquet

    table = pyarrow.Table.from_pylist([row | {"START_TIME": datetime(2024, 5, 6, tzinfo=UTC)} for row in RECORDS])
    parquet.write_table(table, tmp_path / "written")
    analysis = analyse((tmp_path / "written").read_bytes())
    assert edges_of(analysis.lineage()) == EDGES
    assert {run.last_seen for run in analysis.log.runs} == {"2024-05-06T00:00:00Z"}


BAD_ROWS = [
    ('"SELECT a" b,SUCCESS,2024-01-01,1,D,S,U,q\n', "the quotes or the number of fields are wrong"),
    ("SELECT a,SUCCESS\n", "the quotes or the number of fields are wrong"),
    ("SELECT a, b,SUCCESS,2024-01-01,1,D,S,U,q\n", "the quotes or the number of fields are wrong"),
    ("SELECT a,PERHAPS,2024-01-01,1,D,S,U,q\n", "the status is not one that is known"),
    (",SUCCESS,2024-01-01,1,D,S,U,q\n", "there is no statement"),
    ("SELECT 'secret,SUCCESS,2024-01-01,1,D,S,U,q\n", "the statement is cut off inside a quote or a comment"),
]


@pytest.mark.parametrize(("row", "cause"), BAD_ROWS)
def test_a_bad_row_costs_no_other(analyse, row, cause):
    result = analyse(as_csv(HEADER, ROWS[:1]) + row + as_csv("", ROWS[1:])).lineage()
    assert edges_of(result) == EDGES
    assert [(each.line, each.message) for each in result.diagnostics] == [(4, f"1 row skipped: {cause} (line 4)")]


def test_a_quote_left_open_is_reported_with_all_the_lines_that_it_takes(analyse):
    result = analyse('query,id\nSELECT a FROM t,1\n"SELECT b,2\nSELECT c FROM t,3\n"SELECT d",4\nSELECT e FROM t,5\n')
    assert edges_of(result.lineage()) == {"1.a < t.a": 1, "5.e < t.e": 1}
    (warning,) = result.warnings
    assert warning.message == "1 row skipped: the quotes or the number of fields are wrong (lines 3-5)"


def test_a_bad_json_line_costs_no_other(analyse):
    result = analyse('{"QUERY_TEXT": "SELECT\n' + JSON_LINES + "[1]\n").lineage()
    assert edges_of(result) == EDGES
    assert [each.message for each in result.diagnostics] == ["2 rows skipped: not a JSON object (lines 1, 6)"]


REFUSED = [
    ("a,b\n1,2\n", "no column of SQL"),
    ("", "it is empty"),
    ("query,QUERY\na,b\n", 'two columns called "query"'),
    (gzip.compress(CLEAN.encode())[:-20], "damaged or cut off"),
    (b"PK\x03\x04", "save it as CSV"),
    (b"PAR1 and no more", "is not a Parquet file"),
    ("query,time\nSELECT a FROM t,1/2/2024 10:00\n", "the day or the month first"),
    ("query,time\nSELECT a FROM t,01.02.2024\nSELECT a FROM t,01.13.2024\n", "the day or the month first"),
    ('query\n"SELECT a FROM t WHERE b = ""c"""\n', "give --dialect"),
    ('{"format": "headwater-query-log", "version": 2}', "has version 2"),
]


@pytest.mark.parametrize(("content", "cause"), REFUSED)
def test_a_refusal_names_the_file_and_the_cause(analyse, content, cause):
    with pytest.raises(InputError, match=f"log: .*{cause}"):
        analyse(content)


TIMES = [
    (["2024-03-04 05:06:07.890 UTC"], "2024-03-04T05:06:07Z"),
    (["2024-03-04 05:06:07 CST"], "2024-03-04T05:06:07"),
    (["13/1/2024 10:00", "4/3/2024 5:06 PM"], "2024-03-04T17:06:00"),
    (["3/4/2024 5:06", "1/13/2024 10:00"], "2024-03-04T05:06:00"),
    (["04.03.2024 05:06"], "2024-03-04T05:06:00"),
    (["04.03.2024 05:06:07,9"], "2024-03-04T05:06:07"),
    (["2024/03/04 05:06:07 -08"], "2024-03-04T13:06:07Z"),
    (["04-MAR-24 12:06 am"], "2024-03-04T00:06:00"),
    (["Monday, March 4, 2024 5:06:07 PM"], "2024-03-04T17:06:07"),
    (["Mon Mar 04 2024 05:06:07 GMT+0130"], "2024-03-04T03:36:07Z"),
    (["Mon Mar  4 05:06:07 UTC 2024"], "2024-03-04T05:06:07Z"),
    (["Tue 4/3/2024", "13/1/2024"], "2024-03-04T00:00:00"),
    (["3/3/2024"], "2024-03-03T00:00:00"),
    (["March 4"], ""),
    (["March 2024"], ""),
    (["3/4/2024 5:66"], ""),
    (["soon"], ""),
    (["45355.5"], "2024-03-04T12:00:00"),
    (["1709528767000"], "2024-03-04T05:06:07Z"),
    (["06:07.9"], ""),
]


@pytest.mark.parametrize(("times", "last_seen"), TIMES)
def test_times(analyse, times, last_seen):
    analysis = analyse(as_csv("query start_time", [["SELECT a FROM t", each] for each in times]))
    assert [run.last_seen for run in analysis.log.runs] == [last_seen]
    assert bool(analysis.warnings) == (not last_seen)


@pytest.mark.parametrize("batch", [1, 100])
@pytest.mark.parametrize("form", ["%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p", "%d.%m.%y"])
def test_any_spelling_of_the_dates_gives_the_same_runs(analyse, monkeypatch, form, batch):
    monkeypatch.setattr(history, "_BATCH_ROWS", batch)
    runs = [("a", 3, 2), ("a", 2, 4), ("b", 1, 5), ("c", 1, 23), ("b", 4, 1)]

    def log(form):
        rows = [[f"SELECT {c} FROM t", f"{datetime(2024, *day):{form}}", n] for n, (c, *day) in enumerate(runs)]
        return analyse(as_csv("query time id", rows)).log

    assert [run.name for run in log(form).runs] == ["2", "3", "1"]
    assert log(form) == log("%Y-%m-%d")


def test_a_temporary_table_belongs_to_its_connection(analyse):
    log = script(
        (1, "CREATE TEMP TABLE work AS SELECT a AS v FROM first"),
        (2, "CREATE TEMP TABLE work AS SELECT b AS v FROM second"),
        (1, "INSERT INTO one (v) SELECT v FROM work"),
        (3, "INSERT INTO three (v) SELECT v FROM work"),
        (2, "INSERT INTO two (v) SELECT v FROM work"),
        (2, "CREATE OR REPLACE TEMP TABLE work AS SELECT c AS v FROM third"),
        (2, "INSERT INTO two (v) SELECT v FROM work"),
        (2, "DROP TABLE work"),
        (2, "INSERT INTO four (v) SELECT v FROM work"),
    )
    assert edges_of(analyse(log).lineage(Detail.FLAT)) == {
        "one.v < first.a": 1,
        "two.v < second.b": 1,
        "two.v < third.c": 1,
        "three.v < work.v": 1,
        "four.v < work.v": 1,
    }


def test_connections_that_a_spreadsheet_has_rounded_are_reported(analyse):
    (warning,) = analyse(script(("1.23457E+16", "SELECT a FROM t"))).warnings
    assert "a spreadsheet has rounded the id" in warning.message


def test_the_rounds_of_a_job_add_up(analyse):
    job = ["CREATE TEMP TABLE w AS SELECT a FROM t WHERE d = {}", "INSERT INTO u (a) SELECT a FROM w", "DROP TABLE w"]
    steps = [(day // 2, sql.format(day)) for day in range(5) for sql in job]
    loop = [(9, "CREATE TEMP TABLE base AS SELECT a FROM s")] + [(9, sql.replace(" t ", " base ")) for _, sql in steps]
    assert edges_of(analyse(script(*steps)).lineage()) == {"w.a < t.a": 5, "u.a < w.a": 5}
    assert [run.count for run in analyse(script(*loop)).log.runs] == [1, 5, 5, 5]


def test_use_holds_for_its_connection(analyse):
    read = "INSERT INTO m.t (a) SELECT a FROM s"
    log = script((1, "CREATE TABLE x.s (a int)"), (1, "USE SCHEMA y"), (2, "USE SCHEMA x"), (1, read), (2, read))
    assert edges_of(analyse(log).lineage()) == {"m.t.a < x.s.a": 1, "m.t.a < y.s.a": 1}


def test_rebuilds_and_renames_add_up(analyse):
    log = script(
        (1, "CREATE TABLE t AS SELECT old AS a FROM s"),
        (2, "SELECT a FROM t"),
        (3, "CREATE OR REPLACE TABLE t AS SELECT new AS a FROM s"),
        (4, "CREATE TABLE t_next AS SELECT newest AS a FROM s"),
        (4, "ALTER TABLE t_next RENAME TO t"),
    )
    expected = ["t.a < s.old", "t.a < s.new", "query.a < t.a", "t_next.a < s.newest", "t.a < t_next.a"]
    assert edges_of(analyse(log).lineage()) == dict.fromkeys(expected, 1)


def test_files_that_are_written_are_not_those_that_are_read(analyse):
    result = analyse(script((1, "COPY INTO 's3://a' FROM s"), (1, "COPY INTO t (a) FROM 's3://b'"))).lineage()
    inputs = {each.name: [other.relation for other in each.inputs] for each in result.relations}
    assert inputs == {"? (written)": ["s"], "t": ["?"], "?": [], "s": []}


def test_bigquery(analyse):
    job = {"project_id": "p", "error_result": None, "session_info": None, "statement_type": "SELECT"}
    target = {"project_id": "p", "dataset_id": "mart", "table_id": "out"}
    jobs = [
        {"query": "CREATE TEMP TABLE w AS SELECT a FROM d.t; SELECT a FROM w", "statement_type": "SCRIPT"},
        {"query": "CREATE TEMP TABLE w AS SELECT a FROM d.t", "parent_job_id": "s", "statement_type": "CREATE_TABLE"},
        {"query": 'SELECT a FROM w WHERE a = "x"', "parent_job_id": "s", "destination_table": target},
        {"query": "SELECT b FROM d.t", "job_id": "j", "destination_table": target | {"dataset_id": "_anon"}},
        {"query": "SELECT c FROM d.t", "error_result": {"reason": "invalidQuery"}},
    ]
    result = analyse("\n".join(json.dumps(job | each) for each in jobs)).lineage()
    assert edges_of(result) == {"w.a < p.d.t.a": 1, "p.mart.out.a < w.a": 1, "j.b < p.d.t.b": 1}


def test_databricks(analyse):
    rows = [['SELECT a FROM c.s.t WHERE a = "x"', status, "ann", "id"] for status in ("FINISHED", "CANCELED")]
    analysis = analyse(as_csv("statement_text execution_status executed_by statement_id", rows))
    assert edges_of(analysis.lineage()) == {"ann:id.a < c.s.t.a": 1}
    assert analysis.log.dialect == "databricks"


def test_the_logs_of_a_real_postgresql(analyse):
    settings = {"logging_collector": "on", "log_destination": "csvlog,jsonlog", "log_statement": "all"}
    settings["shared_preload_libraries"] = "pg_stat_statements"
    with postgres.running(**settings) as server, server.connect() as connection:
        connection.execute("CREATE EXTENSION pg_stat_statements; CREATE SCHEMA s; SET search_path = s")
        connection.execute("CREATE TABLE t (a int, d date); CREATE TABLE u (b int)")
        load = "INSERT INTO u\nSELECT a FROM t WHERE a > {} AND d > now() - interval '1 day'"
        connection.execute(load.format(7))
        connection.execute(load.format(8), binary=True)
        with pytest.raises(Exception, match="date"):
            connection.execute("INSERT INTO u SELECT d FROM t")
        with connection.cursor().copy("COPY (SELECT * FROM public.pg_stat_statements) TO STDOUT CSV HEADER") as copy:
            statistics = b"".join(copy)
        logs = [_complete(server.folder / "data" / "log", ending) for ending in ("csv", "json")]
    for log in logs:
        analysis = analyse(log)
        assert {edge: n for edge, n in edges_of(analysis.lineage()).items() if "u.b" in edge} == {"s.u.b < s.t.a": 2}
        assert (analysis.failed, analysis.warnings) == (1, [])
    assert edges_of(analyse(statistics).lineage())["u.b < t.a"] == 2


def _complete(folder, ending):
    """The collector writes a moment after the statement."""
    for _ in range(200):
        if b"TO STDOUT" in (data := next(folder.glob(f"*.{ending}")).read_bytes()):
            break
        time.sleep(0.05)
    return data


def test_unreadable_statements_keep_none_of_their_text(analyse):
    analysis = analyse(
        script((1, "SELECT a FROM t WHERE b = 'O'secret' AND c = 'D'x'"), (1, "CREATE USER u PASSWORD = secret"))
    )
    assert b"secret" not in saved.encode(analysis.log)
    assert [each.message for each in analysis.warnings] == ["1 row not analysed, or only in part (line 3)"]


def test_a_saved_log_follows_the_disk_and_the_settings(analyse, tmp_path):
    folder = write_files(tmp_path / "repo", {"headwater.toml": 'logs = ["log.json"]'})

    def edges_after(name, content):
        write_files(folder, {name: content})
        workspace.inventory.rescan([paths.normal(folder / name)])
        result = lineage(workspace.load())
        return edges_of(result), [each.code for each in result.diagnostics]

    with Workspace() as workspace:
        workspace.add_path(folder)
        assert edges_after("log.json", "{}") == ({}, ["unreadable-file"])
        assert edges_after("log.json", saved.encode(analyse(CLEAN).log)) == (EDGES, [])
        assert edges_after("headwater.toml", "") == ({}, [])


def test_a_saved_log_shows_among_dependents_and_holds_no_literal(tmp_path):
    rebuild = ['CREATE TABLE "Größe" AS SELECT amount, gone FROM orders', *ROWS[0][1:]]
    files = {
        "history.csv": as_csv(HEADER, [*ROWS, rebuild, ["SELECT id, amount FROM orders", *ROWS[0][1:6], "BI", "q9"]]),
        "repo/headwater.toml": 'dialect = "snowflake"\nlogs = ["2024/log.json", "missing.json"]\n',
        "repo/.gitignore": "*.json\n",
        "repo/2024/.keep": "",
        "repo/orders.sql": "CREATE TABLE s.orders (id int, amount int, note text);",
        "repo/report.sql": 'SELECT newer FROM s."Größe";',
    }
    write_files(tmp_path, files)
    shown = headwater(tmp_path, "lineage", "history.csv", "--save", "repo/2024/log.json", "--format", "json")
    assert "(2 runs, last 2024-01-23T18:00:00Z)" in headwater(tmp_path, "lineage", "repo/2024/log.json")
    dependents = headwater(tmp_path, "dependents", "orders.amount", "repo")
    assert all(name in dependents for name in ("BI:q9", "totals", "Größe")), dependents
    text = (tmp_path / "repo/2024/log.json").read_text("utf-8")
    line, column = next((n, row.index("amount,")) for n, row in enumerate(text.splitlines(), 1) if "amount," in row)
    assert f"log.json:{line}:{column + 1}" in dependents, dependents
    checked = headwater(tmp_path, "check", "repo")
    assert "missing.json" in checked and "0 errors, 1 warning" in checked
    assert "is not a SQL file" in headwater(tmp_path, "check", "history.csv", status=2)
    assert "was not replaced" in headwater(tmp_path, "lineage", "history.csv", "--save", "history.csv", status=2)
    cached = [path.read_bytes() for path in Path(os.environ["XDG_CACHE_HOME"]).rglob("*") if path.is_file()]
    assert cached and not any(b"secret" in data for data in [*cached, (shown + dependents + text).encode()])
