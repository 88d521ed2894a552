"""A rename's edits must fit the files as they are on disk."""

import os

import pytest

from headwater.ide.rename.refusal import RefusedError
from headwater.service.editing import rename
from headwater.sources.reading import LARGE_FILE
from headwater.workspace.workspace import Workspace
from tests.support.folders import write_files

TABLE = {"t.sql": "CREATE TABLE t (id int, amount int);\n"}
READER = "SELECT 'оплачен' AS label, amount FROM t;\n"


def renamed(root, file="t.sql", word="amount", after_loading=lambda workspace: None):
    with Workspace(dialect="postgres") as workspace:
        workspace.add_path(root)
        workspace.load()
        after_loading(workspace)
        plan = workspace.run(
            rename(workspace, (root / file).as_posix(), (root / file).read_text().index(word), "total")
        )
    return sorted(os.path.relpath(path, root) for path in plan.edits), plan.warning


def test_a_guessed_encoding_is_refused_and_a_named_one_is_not(tmp_path):
    write_files(tmp_path, TABLE | {"r.sql": READER.encode("cp1251")})
    with pytest.raises(RefusedError, match=r"r\.sql cannot be edited safely: .* guessed to be cp1251"):
        renamed(tmp_path)
    assert renamed(tmp_path, after_loading=lambda w: w.inventory.set_editor_encoding("cp1251"))[0] == ["r.sql", "t.sql"]


@pytest.mark.parametrize(("saved", "editors"), [("utf-8", "cp1251"), ("cp1251", "utf-8")])
def test_a_file_that_the_editor_would_misread_is_refused(tmp_path, saved, editors):
    write_files(tmp_path, TABLE | {"r.sql": READER.encode(saved), "headwater.toml": "encoding = 'cp1251'"})
    with pytest.raises(RefusedError, match=f"r.sql is in {saved}, and the editor would open it as {editors}"):
        renamed(tmp_path, after_loading=lambda workspace: workspace.inventory.set_editor_encoding(editors))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_with_any_line_ends_is_edited(tmp_path, encoding):
    write_files(tmp_path, TABLE | {"r.sql": f"-- a\r-- b\r\n\n{READER}".encode(encoding)})
    assert renamed(tmp_path) == (["r.sql", "t.sql"], "")


def test_a_file_that_changed_unnoticed_is_refused(tmp_path):
    """It keeps its size and its time, so only its text tells."""
    reader = write_files(tmp_path, TABLE | {"r.sql": "SELECT amount, id FROM t"}) / "r.sql"

    def change(_):
        status = reader.stat()
        reader.write_text("SELECT id, amount FROM t")
        os.utime(reader, ns=(status.st_atime_ns, status.st_mtime_ns))

    with pytest.raises(RefusedError, match=r"r\.sql has just changed on disk"):
        renamed(tmp_path, after_loading=change)


def test_a_file_that_has_just_begun_to_use_the_name_is_not_missed(tmp_path):
    write_files(tmp_path, TABLE | {"r.sql": "SELECT id FROM t"})
    with pytest.raises(RefusedError, match=r"r\.sql has just changed on disk"):
        renamed(tmp_path, after_loading=lambda _: write_files(tmp_path, {"r.sql": "SELECT amount FROM t"}))


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_file_with_two_names_is_edited_once(tmp_path, link):
    link(write_files(tmp_path, TABLE | {"r.sql": READER}) / "r.sql", tmp_path / "same.sql")
    assert renamed(tmp_path)[0] == ["r.sql", "t.sql"]
    same = (tmp_path / "same.sql").as_posix()
    assert renamed(tmp_path, after_loading=lambda w: w.inventory.set_buffer(same, READER))[0] == ["same.sql", "t.sql"]
    with pytest.raises(RefusedError, match="are the same file, with unsaved changes"):
        renamed(tmp_path, after_loading=lambda workspace: workspace.inventory.set_buffer(same, f"\n{READER}"))


def test_a_linked_file_that_reads_another_table_is_refused(tmp_path):
    write_files(tmp_path, {"a/t.sql": TABLE["t.sql"], "b/t.sql": TABLE["t.sql"], "a/r.sql": READER})
    (tmp_path / "b/r.sql").symlink_to("../a/r.sql")
    with pytest.raises(RefusedError, match="means something else in each place"):
        renamed(tmp_path, "a/t.sql")


def test_column_lists_among_skipped_rows_are_listed(tmp_path):
    rows = f"INSERT INTO t (id, amount) VALUES (1, {'2' * 1000});\n" * (LARGE_FILE // 1000)
    write_files(tmp_path, TABLE | {"data.sql": f"SELECT amount FROM t;\n{rows}"})
    edited, warning = renamed(tmp_path)
    assert (edited, warning.partition("left there: ")[2]) == (["data.sql", "t.sql"], "data.sql:2.")


@pytest.mark.parametrize(
    ("word", "places"),
    [
        ("order_id", "dbt_project.yml:2, macros/key.sql:1."),
        ("orders", "dbt_project.yml:2, models/py.py:1."),
    ],
)
def test_dbts_settings_macros_and_python_are_listed(tmp_path, word, places):
    files = {
        "dbt_project.yml": "name: p\nmodels: {p: {orders: {+unique_key: order_id}}}",
        "macros/key.sql": "{% macro key() %}alter table {{ this }} add unique (order_id){% endmacro %}",
        "models/orders.sql": "select 1 as order_id",
        "models/other.sql": "{{ config(post_hook=\"select order_id from {{ ref('orders') }}\") }} select 1 as a",
        "models/py.py": "def model(dbt, session): return dbt.ref('orders')",
        "models/report.sql": "select order_id from {{ ref('orders') }}",
    }
    assert renamed(write_files(tmp_path, files), "models/report.sql", word)[1].partition("left there: ")[2] == places


@pytest.mark.parametrize(
    ("relationship", "is_edited"),
    [
        ("{to: ref('orders'), config: {severity: warn}, field: 'order_id'}", True),
        ('&r {arguments: {field: order_id, "to": \'ref("orders")\'}}}, {relationships: *r', True),
        ("{to: ref('report'), field: id}}, {other: {field: order_id}", False),
    ],
)
def test_the_field_of_a_relationship_is_found_however_the_yaml_is_laid_out(tmp_path, relationship, is_edited):
    tests = f"[{{relationships: {relationship}}}]"
    files = {
        "dbt_project.yml": "name: p",
        "models/orders.sql": "select 1 as order_id",
        "models/report.sql": "select order_id as id from {{ ref('orders') }}",
        "models/tests.yml": f"models: [{{name: report, columns: [{{name: id, tests: {tests}}}]}}]",
    }
    edited, _ = renamed(write_files(tmp_path, files), "models/report.sql", "order_id")
    assert any(path.endswith("tests.yml") for path in edited) == is_edited


def test_a_file_that_could_not_be_read_is_listed(tmp_path):
    write_files(tmp_path, TABLE | {"packed.sql": bytes(range(256))})
    assert renamed(tmp_path)[1] == '"amount" may stand in what could not be read: packed.sql.'


def test_a_program_that_names_the_column_is_listed_and_not_edited(tmp_path):
    write_files(tmp_path, TABLE | {"app/a.go": '\nq := "select amount from t"', "app/b.go": "amount := 1"})
    warning = '"amount" also stands in text that is not analysed, and was left there: app/a.go:2.'
    assert renamed(tmp_path) == (["t.sql"], warning)


def test_many_programs_are_counted_and_the_sql_is_always_listed(tmp_path):
    programs = {f"p{number:02}.go": f"amount {' ' * (12 - number)} t" for number in range(12)}
    warning = renamed(write_files(tmp_path, TABLE | programs | {"z.sql": "SELECT amount FROM FROM t"}))[1]
    listed = ", ".join(f"{name}:1" for name in (*list(programs)[2:], "z.sql"))
    assert warning.endswith(f": {listed}. It is in 2 more files too, which Find Dependents lists before a rename.")
