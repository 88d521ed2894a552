import re
import shutil
from pathlib import Path

import pytest

import headwater
from headwater.export.report import lineage
from headwater.ide.rename.plan import texts_after
from headwater.service.editing import rename
from headwater.workspace.workspace import Workspace
from tests.support.folders import write_files

SAMPLE = Path(__file__).parents[3] / "workspace_samples" / "sqlmesh_shop"
MODEL = "MODEL (name s.a); SELECT id FROM @{landing}.t"
CONFIGS = {
    "config.yaml": "gateways: {g: {connection: {password: hunter2}}}\n"
    "model_defaults: {dialect: trino, start: {{ env_var('DAY') }} }\nvariables: {landing: raw}",
    "config.py": "import sqlmesh\nopen('ran', 'w')\nconfig = Config(password='hunter2', "
    "model_defaults=ModelDefaultsConfig(dialect='trino'), variables={'landing': 'raw'})",
}


def places(root, column):
    return {(each.file, each.line, each.consequence) for each in headwater.analyse(root).dependents(column)}


def inputs(workspace):
    return {read.relation for each in lineage(workspace.load()).relations for read in each.reads}


@pytest.mark.parametrize("name", CONFIGS)
def test_only_the_dialect_and_the_variables_are_kept_and_an_edit_reaches_the_models(tmp_path, name):
    write_files(tmp_path, {name: CONFIGS[name], "models/a.sql": MODEL})
    with Workspace() as workspace:
        workspace.add_path(tmp_path)
        assert inputs(workspace) == {"raw.t"}
        assert workspace.load().file((tmp_path / "models/a.sql").as_posix()).dialect == "trino"
        workspace.inventory.set_buffer((tmp_path / name).as_posix(), CONFIGS[name].replace("raw", "lake"))
        assert inputs(workspace) == {"lake.t"}
        assert not any("hunter2" in each.content.text for each in workspace.inventory.documents.values())


def test_the_settings_of_other_programs_stay_what_they_were(tmp_path):
    files = {"config.yaml": "export: s.a.id", "config.py": 'db.execute("SELECT id FROM s.a")', "a.sql": MODEL}
    assert places(write_files(tmp_path, files), "s.a.id") >= {("config.yaml", 1, "unknown"), ("config.py", 1, "breaks")}


def test_keys_and_audits_break_where_they_name_a_column():
    assert ("audits/positive_amounts.sql", 3, "breaks") in places(SAMPLE, "shop.orders.gross")
    assert {line for file, line, _ in places(SAMPLE, "shop.orders.customer_id") if file == "models/orders.sql"} == {
        6,
        7,
    }


def test_a_description_breaks_nothing_and_is_not_searched(tmp_path):
    model = "MODEL (name s.a, description 'The id of a.', column_descriptions (id = 'An id.')); SELECT 1 AS id"
    assert not {each[2] for each in places(write_files(tmp_path, {"a.sql": model}), "s.a.id")} & {"breaks", "unknown"}


def test_a_metric_and_the_arguments_of_an_unknown_macro_are_listed(tmp_path):
    files = {
        "a.sql": MODEL,
        "m.sql": "METRIC (name n, expression COUNT(s.a.id));",
        "b.sql": "MODEL (name s.b);\nSELECT @hashed(id) AS h FROM s.a",
    }
    assert places(write_files(tmp_path, files), "s.a.id") == {("m.sql", 1, "breaks"), ("b.sql", 2, "unknown")}


@pytest.mark.parametrize(
    "text",
    [
        "MODEL (",
        "MODEL (name, kind, audits (,), columns, blueprints ()); @DEF(); @EACH(); @IF(); @STAR(); @UNION()",
        "MODEL (name s.b); SELECT " + "(" * 5000,
        "MODEL (name s.b); @DEF(f, x -> @f(x) + @f(x)); SELECT @f(1)",
        "MODEL (name s.b); @DEF(x, 1);" + "@DEF(x, (@x, @x));" * 50 + "SELECT @x",
        "MODEL (name s.b); JINJA_QUERY_BEGIN; {% for",
    ],
    ids=range(6),
)
def test_a_bad_file_costs_only_itself(tmp_path, text):
    root = write_files(tmp_path, {"a.sql": MODEL, "b.sql": text, "config.py": "import sqlmesh\n(", "config.yml": "{"})
    with Workspace() as workspace:
        workspace.add_path(root)
        report = lineage(workspace.load())
    assert "s.a" in {each.name for each in report.relations}
    assert {each.file for each in report.diagnostics} <= {"b.sql"}
    assert not any("internal" in each.message or "worker" in each.message for each in report.diagnostics)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_give_the_same_answer(tmp_path, encoding):
    root = shutil.copytree(SAMPLE, tmp_path / "shop")
    clean = places(root, "raw.orders.amount")
    assert "unknown" not in {consequence for *_, consequence in clean}
    for path in root.rglob("*.*"):
        path.write_text(path.read_text(), encoding, newline="\r\n")
    assert places(root, "raw.orders.amount") == clean != set()


def test_a_rename_edits_the_keys_and_the_readers(tmp_path):
    files = {
        "a.sql": "MODEL (name s.a, grain id, audits (not_null(columns := (id)))); SELECT k::INT AS id FROM t",
        "b.sql": "MODEL (name s.b); SELECT id::INT AS a_id FROM s.a",
    }
    with Workspace(dialect="duckdb") as workspace:
        workspace.add_path(write_files(tmp_path, files))
        file = workspace.load().file((tmp_path / "a.sql").as_posix())
        plan = workspace.run(rename(workspace, file.path, file.text.rindex("id"), "code"))
        texts = {Path(path).name: text for path, text in texts_after(workspace.index, plan).items()}
    assert texts == {name: re.sub(r"\bid\b", "code", text) for name, text in files.items()}


@pytest.mark.parametrize(
    "query", ["@latest(s.a)", "SELECT 1 AS n FROM @latest(source := s.a)", "SELECT @STAR(s.a, prefix := 'a_') FROM s.a"]
)
def test_an_unknown_macro_may_use_any_column_of_its_table(tmp_path, query):
    files = {"a.sql": "MODEL (name s.a); SELECT 1 AS fee", "b.sql": f"MODEL (name s.b);\n{query}"}
    assert places(write_files(tmp_path, files), "s.a.fee") == {("b.sql", 2, "unknown")}


@pytest.mark.parametrize(
    "config",
    [
        {"config.yaml": "model_defaults:\n  audits:\n    - not_null(columns := (fee))"},
        {"config.py": "import sqlmesh\nModelDefaultsConfig(audits=['not_null(columns := (fee))'])"},
    ],
)
def test_a_default_audit_uses_its_columns(tmp_path, config):
    files = config | {"a.sql": "MODEL (name s.a);\nSELECT 1 AS fee"}
    assert places(write_files(tmp_path, files), "s.a.fee") == {("a.sql", 1, "breaks")}
