import csv
import io
import json
import re
import shutil
import subprocess
from functools import cache
from xml.etree import ElementTree

import jsonschema
import pytest
from openlineage.client.generated import base, column_lineage_dataset, schema_dataset
from openlineage.client.serde import Serde

from headwater.base.errors import InputError
from headwater.export.formats import ExportFormat, exported
from headwater.export.mermaid import size_warning
from headwater.export.report import lineage
from headwater.model.lineage import Detail
from tests.support import lineage_schema
from tests.support.indexes import index_of

SHOP = """
CREATE TABLE orders (id int, amount numeric, status text);
CREATE VIEW totals AS
WITH paid AS (SELECT id, amount FROM orders WHERE status = 'paid')
SELECT SUM(CASE WHEN id > 0 THEN amount END) AS total, 1 AS one FROM paid;
CREATE VIEW counted AS SELECT COUNT(*) AS n FROM orders;
CREATE VIEW guessed AS SELECT x FROM a, b;
SELECT mistake FROM orders;
"""
SCRIPT = """
CREATE TABLE t (a int);
GO
CREATE PROCEDURE p AS
EXEC sp_execute_external_script @language = N'R', @script = N'x', @input_data_1 = N'SELECT a FROM t'
WITH RESULT SETS ((b int));
"""
HOSTILE = [
    'a"b', "x] --> y[", "<img src=x onerror=alert(1)>", "line\nbreak", "=1+1", "a;=2", " @x", "\\N \\",
    "`md` **b** __i__", "direction TB", "www.example.com", "#35; &amp;", "end", "日本", "%%c", "a,b",
]  # fmt: skip
PRINTABLE = {name.replace("\n", "\ufffd") for name in HOSTILE}
_COLUMNS = ", ".join('"{}" int'.format(name.replace('"', '""')) for name in HOSTILE)
HOSTILE_SQL = f'CREATE TABLE "<t>" ({_COLUMNS}); CREATE VIEW "end" AS SELECT * FROM "<t>";'

each_detail = pytest.mark.parametrize("detail", list(Detail))


@cache
def index_for(sql):
    return index_of({"a.sql": sql}, "tsql" if sql is SCRIPT else "postgres")


def export(form, sql=SHOP, detail=Detail.RELATIONS, namespace=None):
    return exported(lineage(index_for(sql), detail), ExportFormat(form), namespace).decode()


def events(sql=SHOP, detail=Detail.RELATIONS):
    return [json.loads(line) for line in export("openlineage", sql, detail, "postgres://db:5432").splitlines()]


def rows(sql=SHOP, detail=Detail.RELATIONS):
    return list(csv.DictReader(io.StringIO(export("csv", sql, detail), newline="")))


def test_the_published_schema_is_current():
    assert lineage_schema.FILE.read_text("utf-8") == lineage_schema.schema_text(), lineage_schema.__doc__


@each_detail
@pytest.mark.parametrize("sql", [SHOP, SCRIPT], ids=["shop", "script"])
def test_json_is_valid(sql, detail):
    jsonschema.validate(json.loads(export("json", sql, detail)), json.loads(lineage_schema.FILE.read_bytes()))


@each_detail
@pytest.mark.parametrize("form", list(ExportFormat))
def test_the_order_of_files_makes_no_difference(form, detail, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    files = [(f"{name}.sql", text) for name, text in zip("abcdef", SHOP.split(";"), strict=True)]
    one, other = (exported(lineage(index_of(dict(each)), detail), form) for each in (files, files[::-1]))
    assert one == other


@each_detail
@pytest.mark.parametrize("form", list(ExportFormat))
def test_an_assumed_edge_stays_marked(form, detail):
    has_no_place_for_it = (form, detail) == (ExportFormat.OPENLINEAGE, Detail.TABLES)
    assert ("assumed" in export(form, SCRIPT, detail)) != has_no_place_for_it


@pytest.mark.parametrize("form", list(ExportFormat))
def test_a_guess_stays_marked(form):
    assert "ambiguous" in export(form)


def rebuilt_event(event):
    """The same event, made of OpenLineage's own classes, which refuse keys that the schema lacks."""

    def inputs(listed):
        return [
            column_lineage_dataset.InputField(
                **each
                | {"transformations": [column_lineage_dataset.Transformation(**t) for t in each["transformations"]]}
            )
            for each in listed
        ]

    def dataset(kind, data):
        facets = {}
        if facet := data.get("facets", {}).get("schema"):
            fields = [schema_dataset.SchemaDatasetFacetFields(**each, fields=None) for each in facet["fields"]]
            facets["schema"] = schema_dataset.SchemaDatasetFacet(fields, producer=facet["_producer"])
        if facet := data.get("facets", {}).get("columnLineage"):
            fields = {
                name: column_lineage_dataset.Fields(inputs(f["inputFields"])) for name, f in facet["fields"].items()
            }
            facets["columnLineage"] = column_lineage_dataset.ColumnLineageDatasetFacet(
                fields, inputs(facet["dataset"]), producer=facet["_producer"]
            )
        return kind(**data | {"facets": facets})

    common = {"eventTime": event["eventTime"], "producer": event["producer"]}
    if "dataset" in event:
        return base.DatasetEvent(dataset=dataset(base.StaticDataset, event["dataset"]), **common)
    return base.JobEvent(
        job=base.Job(**event["job"]),
        inputs=[dataset(base.InputDataset, each) for each in event["inputs"]],
        outputs=[dataset(base.OutputDataset, each) for each in event["outputs"]],
        **common,
    )


def without_empties(data):
    if isinstance(data, dict):
        return {key: without_empties(value) for key, value in data.items() if value}
    return list(map(without_empties, data)) if isinstance(data, list) else data


@each_detail
def test_openlineage_is_what_its_own_client_writes(detail):
    for event in events(SHOP, detail) + events(SCRIPT, detail):
        assert without_empties(Serde.to_dict(rebuilt_event(event))) == without_empties(event)


def test_openlineage_has_columns_and_rows():
    def told(inputs):
        return [(i["name"], i["field"], t["type"], t["subtype"]) for i in inputs for t in i["transformations"]]

    jobs = {event["job"]["name"]: event for event in events() if "job" in event}
    facet = jobs["totals"]["outputs"][0]["facets"]["columnLineage"]
    assert told(facet["fields"]["total"]["inputFields"]) == [
        ("orders", "amount", "DIRECT", "AGGREGATION"),
        ("orders", "id", "INDIRECT", "CONDITIONAL"),
    ]
    assert told(facet["dataset"]) == [("orders", "status", "INDIRECT", "FILTER")]
    assert jobs["counted"]["inputs"] == [{"namespace": "postgres://db:5432", "name": "orders"}]


def test_openlineage_gives_no_schema_for_a_table_that_is_partly_known():
    datasets = [event["dataset"] for event in events() if "dataset" in event]
    assert [each["name"] for each in datasets if "facets" in each] == ["orders"]


def test_openlineage_keeps_private_tables_apart():
    load = "CREATE TEMP TABLE tmp AS SELECT x FROM {0}; CREATE TABLE {0}_copy AS SELECT x FROM tmp;"
    index = index_of({"a.sql": load.format("a"), "b.sql": load.format("b")})
    listed = map(json.loads, exported(lineage(index), ExportFormat.OPENLINEAGE).splitlines())
    inputs = {event["job"]["name"]: event["inputs"][0]["name"] for event in listed if "job" in event}
    assert (inputs["a_copy"], inputs["b_copy"]) == ("tmp@a.sql", "tmp@b.sql")


def test_a_wrong_build_time_is_refused(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "today")
    with pytest.raises(InputError, match="SOURCE_DATE_EPOCH"):
        events()


def test_lineagex():
    entries = json.loads(export("lineagex"))
    assert entries["totals"]["tables"] == ["orders"]
    assert entries["totals"]["columns"] == {
        "total": [["orders.amount", "orders.id"], ["orders.status"]],
        "one": [[], ["orders.status"]],
    }
    assert entries["counted"]["columns"] == {"n": [[], ["orders.*"]]}
    assert entries["orders"] == {
        "tables": [""],
        "columns": {name: [[""], [""]] for name in ("id", "amount", "status")},
        "table_name": "orders",
        "sql": "this is a base table",
    }


@pytest.mark.parametrize(
    ("detail", "expected"),
    [
        ("relations", {("orders", "amount", "total"), ("orders", "id", "total"), ("orders", "status", "")}),
        ("steps", {("totals/paid", "amount", "total"), ("totals/paid", "id", "total")}),
        ("tables", {("orders", "", "")}),
    ],
)
def test_csv_has_a_row_for_each_edge(detail, expected):
    own = [row for row in rows(SHOP, Detail(detail)) if row["target_relation"] == "totals"]
    assert {(row["source_relation"], row["source_column"], row["target_column"]) for row in own} == expected


@each_detail
def test_a_relation_that_is_only_counted_is_a_source(detail):
    assert [row["source_relation"] for row in rows(SHOP, detail) if row["target_relation"] == "counted"] == ["orders"]


def test_csv_holds_no_formula():
    disarmed = {"=1+1": "'=1+1", "a;=2": "a;'=2", " @x": "' @x"}
    assert [row["source_column"] for row in rows(HOSTILE_SQL)] == [disarmed.get(name, name) for name in HOSTILE]


def test_mermaid_labels_hold_no_markup():
    chart = export("mermaid", HOSTILE_SQL)
    labels = re.findall(r'^    r0c\d+\["((?:[\w. ]|#\d+;)+)"]$', chart, re.MULTILINE)
    assert {re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) for label in labels} == PRINTABLE
    assert not re.search(r"direction TB|www\.|__", chart)


@pytest.mark.parametrize(("columns", "warns"), [(500, False), (501, True)])
def test_a_chart_too_large_for_mermaid_is_noticed(columns, warns):
    sql = f"SELECT {', '.join(f'c{number}' for number in range(columns))} FROM t"
    assert bool(size_warning(export("mermaid", sql).encode())) == warns


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_draws_names_as_text():
    done = subprocess.run(["dot", "-Tsvg"], input=export("dot", HOSTILE_SQL).encode(), capture_output=True, check=True)
    drawn = {
        "".join(each.itertext()).replace("\xa0", " ")
        for each in ElementTree.fromstring(done.stdout).findall(".//{*}text")
    }
    assert drawn == PRINTABLE | {"<t>"}


def test_dot_labels_are_well_formed():
    tables = map(ElementTree.fromstring, re.findall(r"<table.*?</table>", export("dot", HOSTILE_SQL), re.DOTALL))
    assert {cell.text.replace("\\\\", "\\") for table in tables for cell in table.iter("td")} == PRINTABLE | {"<t>"}
