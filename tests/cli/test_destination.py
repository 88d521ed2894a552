import os
from pathlib import Path

import pytest

from headwater.base.errors import InputError
from headwater.cli.destination import check_destination, write_file
from tests.cli.test_reports import run
from tests.support.folders import SHOP, write_files

LOG = "query_text\nCREATE VIEW v AS SELECT a FROM t\n"
EXPORT = "table_name,column_name\nt,a\n"
PROJECT = {
    "dbt_project.yml": "name: p\nseed-paths: [data]",
    "models/m.sql": "select amount from {{ ref('orders') }}",
    "data/orders.csv": "id,amount\n1,2\n",
}
INPUTS = PROJECT | {
    ".dbtignore": "x",
    ".gitignore": "old/\n*.csv",
    ".sqlfluff": "[sqlfluff]",
    "headwater.toml": "exclude = ['models/schema.yml']",
    "packages.yml": "packages: []",
    "home/profiles.yml": "p: {}",
    "models/schema.yml": "version: 2",
    "models/docs.md": "{% docs a %}{% enddocs %}",
    "models/scores.py": "def model(dbt, session): ...",
    "dbt_packages/q/dbt_project.yml": "name: q",
    "dbt_packages/q/seeds/s.csv": "a\n",
    "target/catalog.json": "{}",
    "old/b.sql.j2": "SELECT 1",
    "old/A.SQL": "SELECT 1",
    "history.csv": LOG,
    "history.jsonl": '{"query": "SELECT 1"}\n',
    "history.parquet": "PAR1",
    "saved.json": '{"format": "headwater-query-log"}',
    "columns.txt": EXPORT,
}
posix = pytest.mark.skipif(os.name == "nt", reason="needs links, modes and /dev")


@pytest.mark.parametrize("name", INPUTS)
def test_an_input_is_known_without_its_workspace(tmp_path, name):
    with pytest.raises(InputError, match="is a file that Headwater reads"):
        check_destination(write_files(tmp_path, INPUTS) / name)


@pytest.mark.parametrize(
    "command",
    [
        ["lineage", "models/m.sql", "-o"],
        ["lineage", "log.csv", "-o"],
        ["lineage", "log.csv", "--save"],
        ["check", "-o"],
        ["dependents", "m", "-o"],
        ["diff", "HEAD", "-o"],
        ["graph", "-o"],
        ["schema", "import", "columns.csv", "-o"],
    ],
)
@pytest.mark.parametrize("target", ["models/../data/orders.csv", pytest.param("link", marks=posix)])
def test_no_command_replaces_an_input_or_follows_a_link(tmp_path, command, target):
    write_files(tmp_path, PROJECT | {"log.csv": LOG, "columns.csv": EXPORT})
    if target == "link":
        (tmp_path / "link").symlink_to("nothing")
    (line,) = run(tmp_path, *command, target, status=2).stderr.splitlines()
    assert line.endswith(("so it was not replaced", "so it was not written"))
    assert (tmp_path / "data/orders.csv").read_text() == PROJECT["data/orders.csv"]
    assert not (tmp_path / "nothing").exists()


@posix
@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize("name", ["a.sql", "headwater.toml"])
def test_an_input_under_another_name_is_kept(tmp_path, link, name):
    write_files(tmp_path, SHOP | {"notes": "\n"})
    link(tmp_path / "notes", tmp_path / name)
    assert "is a file that Headwater reads" in run(tmp_path, "lineage", "-o", "notes", status=2).stderr


@posix
def test_links_of_a_repository_lead_nowhere(tmp_path):
    folder = write_files(tmp_path, {"outside/page.html": "kept", "repo/a.sql": "SELECT 1"}) / "repo"
    (folder / "lineage.html").symlink_to("../outside/page.html")
    (folder / "site").symlink_to("../outside")
    run(folder, "graph", status=2)
    run(folder, "graph", "-o", "site/page.html", status=2)
    run(tmp_path, "graph", "repo", "-o", "repo/site/page.html", status=2)
    assert (tmp_path / "outside/page.html").read_text() == "kept"
    (tmp_path / "tmp").symlink_to("outside")
    run(folder, "graph", "-o", tmp_path / "tmp/new.html")


@pytest.mark.parametrize(
    "command",
    [
        ["lineage", "-f", "csv", "-o", "edges.csv"],
        ["lineage", "-f", "csv", "-o", "data/edges.csv"],
        ["lineage", "-f", "json", "-o", "target/lineage.json"],
        ["lineage", "-f", "openlineage", "-o", "events.json"],
        ["lineage", "-f", "lineagex", "-o", "output.json"],
        ["lineage", "log.csv", "--save", "saved.json"],
        ["check", "-f", "sarif", "-o", "check.json"],
        ["check", "-o", "check.log"],
        ["graph"],
        ["schema", "import", "columns.csv"],
    ],
)
def test_our_own_output_is_written_again(tmp_path, command):
    files = {"log.csv": LOG, "columns.csv": EXPORT, "target/x": "", "headwater.toml": "logs = ['saved.json']"}
    write_files(tmp_path, PROJECT | files)
    run(tmp_path, *command)
    run(tmp_path, *command)
    assert not list(tmp_path.rglob(".headwater*"))


def test_a_saved_log_is_not_replaced_by_the_lineage(tmp_path):
    run(write_files(tmp_path, {"log.csv": LOG}), "lineage", "log.csv", "--save", "x", "-o", "./x", status=2)


@posix
def test_streams_are_written_to(tmp_path):
    write_files(tmp_path, SHOP)
    assert run(tmp_path, "lineage", "-o", "/dev/stdout").stdout == run(tmp_path, "lineage").stdout
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_file(pipe, b"text")
        assert reader.read() == b"text"


def test_the_draft_lies_beside_its_target_and_is_not_left_behind(tmp_path, monkeypatch):
    def fail(draft, target):
        raise OSError(f"from {draft.parent}")

    monkeypatch.setattr(Path, "replace", fail)
    with pytest.raises(InputError) as caught:
        write_file(tmp_path / "out", b"text")
    assert str(caught.value).endswith(f"from {tmp_path}")
    assert list(tmp_path.iterdir()) == []


@posix
def test_a_new_file_has_the_usual_mode_and_an_old_one_keeps_its_own(tmp_path):
    (tmp_path / "usual").touch()
    (tmp_path / "old").touch(0o600)
    write_file(tmp_path / "new", b"")
    write_file(tmp_path / "old", b"")
    modes = {file.name: file.stat().st_mode & 0o777 for file in tmp_path.iterdir()}
    assert (modes["new"], modes["old"]) == (modes["usual"], 0o600)
