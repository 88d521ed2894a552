"""`check` gives its last answer again only while nothing that went into it has changed."""

import os
import sys

import pytest
from typer.testing import CliRunner

from headwater.cli import check_report
from headwater.cli.app import app
from tests.support.folders import ORDERS, write_files

FILES = {"headwater.toml": "", "orders.sql": ORDERS, "views/bad.sql": "SELECT amont FROM orders", "ok.sql": "SELECT 1"}


def check(*arguments):
    result = CliRunner().invoke(app, ["check", *arguments], catch_exceptions=False)
    return result.exit_code, result.stdout


@pytest.fixture
def first(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, FILES))
    first = check()
    assert first[0] == 1
    return first


def test_the_same_question_is_not_worked_out_again(first, monkeypatch):
    monkeypatch.delattr(check_report, "checked")
    assert check() == first


@pytest.mark.parametrize(
    "change",
    [
        {"orders.sql": ORDERS.replace("amount", "amont ")},
        {"views/orders.sql": "CREATE TABLE orders (amont int);"},
        {"headwater.toml": 'exclude = ["views"]'},
        {"headwater.toml": '[severity]\nunknown-column = "warning"'},
        {".gitignore": "bad.sql"},
    ],
    ids=["same-size-and-time", "new-file", "exclude", "severity", "ignored"],
)
def test_any_change_is_seen(first, tmp_path, change):
    before = (tmp_path / "orders.sql").stat()
    write_files(tmp_path, change)
    os.utime(tmp_path / "orders.sql", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert check()[0] == 0


def test_another_question_gets_its_own_answer(first, tmp_path, monkeypatch):
    questions = [["ok.sql"], ["views/bad.sql"], ["-f", "json"], ["--unanalysed"], ["-d", "mysql"], [str(tmp_path)]]
    assert len({first, *(check(*each) for each in questions)}) == len(questions) + 1
    monkeypatch.chdir(tmp_path / "views")
    assert check("bad.sql")[1].startswith("bad.sql:1:8")


@pytest.mark.skipif(sys.platform != "linux", reason="needs such names")
@pytest.mark.parametrize("project", [{}, {"dbt_project.yml": "name: p"}])
def test_a_name_that_is_not_unicode_does_no_harm(tmp_path, project):
    write_files(tmp_path, project | {"models/\udcff.sql": "SELECT b FROM (SELECT 1 AS a) t"})
    assert check(str(tmp_path))[0] == check(str(tmp_path))[0] == 1
