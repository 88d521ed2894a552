"""Python files and notebooks in a workspace. What their SQL means is in `tests/cases/python.yaml`."""

import ast
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import headwater
from headwater.base import paths
from headwater.sources.notebooks.jupyter import Notebook
from headwater.sources.notebooks.source import Notebooks
from headwater.sources.python.likeness import may_hold_sql
from headwater.sources.python.literals import Code, parsed
from headwater.workspace.workspace import Workspace
from tests.support.folders import notebook_json, write_files

PARTS = {"parts.sql": "CREATE TABLE parts (id int, label text, weight int);\n"}
JOB = (
    '# Größen\nrows = db.execute("""\n    SELECT \'é\', label\n    FROM parts""")\nprint(rows[0]["label"], "weight")\n'
)


def notebook(*sources, output="", indent=1):
    outputs = [{"output_type": "stream", "text": [output, output]}]
    cells = [
        {"cell_type": "code", "metadata": {}, "outputs": outputs, "source": each.splitlines(keepends=True)}
        for each in sources
    ]
    return json.dumps({"cells": cells, "metadata": {"widgets": {"state": output}}, "nbformat": 4}, indent=indent)


def dependents(folder, name):
    found = headwater.analyse(folder, dialect="postgres").dependents(name)
    return [(each.consequence, each.file, each.line) for each in found if each.consequence in ("breaks", "unknown")]


@pytest.mark.parametrize(
    "saved",
    [
        JOB.encode(),
        JOB.replace("\n", "\r\n").encode(),
        JOB.replace("\n", "\r").encode(),
        JOB.encode("utf-8-sig"),
        JOB.encode("utf-16"),
    ],
)
def test_a_program_as_people_save_it(tmp_path, saved):
    assert dependents(write_files(tmp_path, PARTS | {"job.py": saved}), "parts.label") == [("breaks", "job.py", 3)]


def test_the_code_around_the_sql_is_searched(tmp_path):
    write_files(tmp_path, PARTS | {"job.py": JOB})
    assert dependents(tmp_path, "parts.weight") == [("unknown", "job.py", 5)]
    assert dependents(tmp_path, "parts.id") == []


def test_a_kind_that_is_switched_off_is_still_searched(tmp_path):
    write_files(tmp_path, PARTS | {"job.py": JOB, "headwater.toml": "[read]\npython = false"})
    assert dependents(tmp_path, "parts.label") == [("unknown", "job.py", 3)]


def test_an_unknown_kind_is_a_mistake(tmp_path):
    write_files(tmp_path, PARTS | {"headwater.toml": "[read]\npyton = false"})
    with pytest.raises(headwater.InputError, match=r'unknown kind of file "pyton".*"python"'):
        headwater.analyse(tmp_path)


@pytest.mark.parametrize(
    "code", ['spark.table("parts")', 'frame.to_sql("parts", db)', 'pd.read_sql_table("parts", db)']
)
def test_data_frame_code_may_use_any_column(tmp_path, code):
    assert dependents(write_files(tmp_path, PARTS | {"job.py": code}), "parts.id") == [("unknown", "job.py", 1)]


@pytest.mark.parametrize(
    ("code", "is_listed"),
    [
        ('spark.read.jdbc(url, "public.parts")', True),
        ('load = lambda name: spark.table(name); load(name="parts")', True),
        ('import pandas; frame["parts"] = {"parts": 1}', False),
        ('route("parts")', False),
    ],
)
def test_a_string_that_is_a_tables_name_may_give_a_data_frame(tmp_path, code, is_listed):
    assert (
        dependents(write_files(tmp_path, PARTS | {"job.py": code}), "parts.id")
        == [("unknown", "job.py", 1)] * is_listed
    )


@pytest.mark.parametrize("indent", [None, 1])
def test_outputs_are_not_kept_and_the_code_keeps_its_place(tmp_path, indent):
    text = notebook("x = 1", "%%sql\nSELECT label FROM parts", output="weight of parts, hunter2", indent=indent)
    path = paths.normal(write_files(tmp_path, PARTS | {"look.ipynb": text}) / "look.ipynb")
    with Workspace() as workspace:
        workspace.add_path(tmp_path)
        kept = workspace.load().file(path).text
    assert "hunter2" not in kept
    assert [line.find("label") for line in kept.split("\n")] == [line.find("label") for line in text.split("\n")]
    assert Notebook(kept).without_outputs() == kept
    assert dependents(tmp_path, "parts.weight") == []


def test_outputs_are_not_searched_in_a_notebook_without_sql(tmp_path):
    write_files(tmp_path, PARTS | {"look.ipynb": notebook('load("parts").label', output="parts.weight")})
    assert dependents(tmp_path, "parts.weight") == []
    assert [file for _, file, _ in dependents(tmp_path, "parts.label")] == ["look.ipynb"]


def test_a_program_joins_and_leaves_the_index_as_it_is_edited(tmp_path):
    path = paths.normal(write_files(tmp_path, PARTS | {"job.py": "x = 1"}) / "job.py")
    with Workspace() as workspace:
        workspace.add_path(tmp_path)
        for text, is_indexed in (
            (None, False),
            (JOB, True),
            ("x = 2", False),
            (f"\ufeff{JOB[9:]}", True),
            (None, False),
        ):
            workspace.inventory.set_buffer(path, text)
            file = workspace.load().file(path)
            assert bool(file and file.chunks and not file.is_fallback) is is_indexed
        assert workspace.run(workspace.what_if({path: JOB})).file(path).chunks


def test_a_sql_file_follows_the_params_of_its_operator(tmp_path):
    dag = 'import airflow\nSQLExecuteQueryOperator(sql="load.sql", params={{"target": "{}"}})'
    write_files(tmp_path, {"dag.py": dag.format("one"), "load.sql": "CREATE TABLE {{ params.target }} (id int)"})
    path, sql = (paths.normal(tmp_path / name) for name in ("dag.py", "load.sql"))
    with Workspace() as workspace:
        workspace.add_path(tmp_path)
        assert "one" in workspace.load().file(sql).sql
        assert "two" in workspace.run(workspace.what_if({path: dag.format("two")})).file(sql).sql
        workspace.inventory.set_buffer(path, dag.format("three"))
        assert "three" in workspace.load().file(sql).sql


@pytest.mark.parametrize(
    ("code", "is_parsed"),
    [
        ('q = ("select id "\n     "from parts")', True),
        ("q = '''\n  -- Heavy ones.\n  with a as (select 1) select * from a'''", True),
        ('q = " ".join(["SELECT", "id", "FROM parts"])', True),
        ('q = f"update {table} set id = 1"', True),
        ('db.execute("CALL refresh()")', True),
        ('def f():\n    """Select rows from parts."""', False),
        ('name = "x"\nwith open(name) as (file):\n    select(file)', False),
        ('menu = ["Delete from cart", "select", "DELETE"]', False),
    ],
)
def test_only_a_program_that_may_hold_sql_is_parsed(code, is_parsed):
    assert may_hold_sql(code) is is_parsed


@given(st.lists(st.text(st.characters(codec="utf-8")), min_size=1, max_size=3), st.sampled_from([repr, ascii]))
def test_a_string_is_read_as_python_reads_it(values, spell):
    code = f"é = ({' '.join(map(spell, values))})"
    node = parsed(code).body[0].value
    pieces = list(Code(code, 0, len(code)).parts(node))
    assert "".join(piece.text for piece in pieces) == ast.literal_eval(node)
    assert all(code[p.start : p.end] == p.text or code[p.start] == "\\" for p in pieces)


def test_a_notebook_that_is_too_large_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(Notebooks, "max_bytes", 100)
    with Workspace() as workspace:
        workspace.add_path(write_files(tmp_path, {"n.ipynb": notebook_json([("sql", "SELECT 1")])}))
        (script,) = workspace.load().scripts
    assert [each.message for each in script.file.problems] == ["this file was not read: it is too large"]
