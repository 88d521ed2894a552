import json
import os
import subprocess

import pytest

from tests.cli.test_reports import run
from tests.support.folders import ORDERS, write_files

FILES = {
    "tables/orders.sql": ORDERS,
    "views/bad.sql": "SELECT amont FROM orders",
    "views/good.sql": "SELECT amount FROM orders",
    "other/bad.sql": "SELECT nope FROM orders",
}


def errors(folder, path, status=1):
    report = json.loads(run(folder, "check", path, "-f", "json", status=status).stdout)
    return [(each["file"], each["code"]) for each in report["diagnostics"]]


@pytest.mark.parametrize("mark", ["headwater.toml", "dbt_project.yml", ".git/HEAD", ".git"])
def test_one_file_is_checked_in_its_workspace(tmp_path, mark):
    write_files(tmp_path, FILES | {mark: ""})
    assert errors(tmp_path, "views/bad.sql") == [("bad.sql", "unknown-column")]
    assert errors(tmp_path, "views/good.sql", status=0) == []


def test_each_format_names_only_that_file(tmp_path):
    folder = write_files(tmp_path, FILES | {".git/HEAD": ""}) / "views"
    text, github, sarif = (
        run(folder, "check", "bad.sql", "-f", f, status=1).stdout for f in ("text", "github", "sarif")
    )
    assert text.startswith("bad.sql:1:8: error")
    assert f"  {os.path.normpath('../tables/orders.sql')}:1:14: " in text
    assert "\n1 file (" in text
    assert [line.partition(",")[0] for line in github.splitlines()] == ["::error file=views/bad.sql"]
    (result,) = json.loads(sarif)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "views/bad.sql"


@pytest.mark.parametrize("rule", [{".gitignore": "views/"}, {"headwater.toml": "exclude = ['views']"}])
def test_the_named_file_counts_though_it_is_left_out(tmp_path, rule):
    write_files(tmp_path, FILES | {".git/HEAD": ""} | rule)
    assert errors(tmp_path, "views/bad.sql") == [("bad.sql", "unknown-column")]


def test_what_dbt_built_is_checked_alone(tmp_path):
    write_files(tmp_path, FILES | {"dbt_project.yml": "name: p", "target/compiled/m.sql": "SELECT a b c FROM t"})
    assert errors(tmp_path, "target/compiled/m.sql") == [("m.sql", "syntax")]


def test_settings_above_a_dbt_project_still_hold(tmp_path):
    files = {"headwater.toml": "severity = {syntax = 'off'}", "p/dbt_project.yml": "name: p"}
    write_files(tmp_path, files | {"p/models/m.sql": "SELECT a b c FROM t"})
    assert errors(tmp_path, "p/models/m.sql", status=0) == []


@pytest.mark.parametrize("marks", [{}, {".git/HEAD": "", "headwater.toml": ""}])
def test_without_a_workspace_below_home_only_the_files_beside_it_count(tmp_path, monkeypatch, marks):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    write_files(tmp_path, FILES | marks | {"q.sql": "SELECT amont FROM orders"})
    assert errors(tmp_path, "q.sql", status=0) == []
    write_files(tmp_path, {"orders.sql": ORDERS})
    assert errors(tmp_path, "q.sql") == [("q.sql", "unknown-column")]


def test_dependents_of_one_file_come_from_its_workspace(tmp_path):
    write_files(tmp_path, FILES | {"headwater.toml": ""})
    asked = ("dependents", "orders.amount", "tables/orders.sql")
    assert f"{os.path.normpath('views/good.sql')}:1:8" in run(tmp_path, *asked).stdout
    listed = json.loads(run(tmp_path, *asked, "-f", "json").stdout)["dependents"]
    assert {each["file"] for each in listed} == {"../views/good.sql"}


@pytest.mark.parametrize(
    "files", [{"a.txt": ""}, {"dbt_project.yml": "name: p", "seeds/s.csv": "a"}, {"a.sql": bytes(range(256))}]
)
def test_no_sql_is_no_success(tmp_path, files):
    commit(write_files(tmp_path, files))
    for command in (["check"], ["check", "-f", "json"], ["diff", "HEAD"]):
        done = run(tmp_path, *command, status=2)
        (line,) = (done.stdout + done.stderr).splitlines()
        assert line.startswith('headwater: there are no SQL files in "."')


def test_a_named_file_that_cannot_be_read_is_no_success(tmp_path):
    write_files(tmp_path, FILES | {"headwater.toml": "", "a.sql": bytes(range(256))})
    assert "it is not text" in run(tmp_path, "check", "a.sql", status=2).stderr


def test_models_with_jinja_endings_are_sql(tmp_path):
    project = "name: p\nflags: {allow_jinja_file_extensions: true}"
    run(write_files(tmp_path, {"dbt_project.yml": project, "models/m.sql.j2": "SELECT 1 AS a"}), "check")


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_a_link_beside_the_file_does_not_lead_out(tmp_path):
    write_files(tmp_path, {"orders.sql": ORDERS, "here/q.sql": "SELECT amont FROM orders"})
    (tmp_path / "here/link.sql").symlink_to("../orders.sql")
    assert errors(tmp_path, "here/q.sql", status=0) == []


def test_deleting_the_last_file_is_a_change(tmp_path):
    commit(write_files(tmp_path, {"orders.sql": ORDERS}))
    (tmp_path / "orders.sql").unlink()
    assert "Removed orders" in run(tmp_path, "diff", "HEAD").stdout


def commit(folder):
    for command in ("init -q", "add .", "-c user.name=a -c user.email=a@example.com commit -qm a"):
        subprocess.run(["git", *command.split()], cwd=folder, check=True)
