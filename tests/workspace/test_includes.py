"""Templates that include files: what is found on disk, and what an edit brings up to date."""

import pytest

from headwater.base import paths
from headwater.diagnostics.collect import diagnostics
from headwater.workspace.workspace import Workspace
from tests.support.folders import ORDERS, write_files

FILES = {
    "orders.sql": ORDERS,
    "views/v.sql": "CREATE VIEW v AS SELECT {% include 'columns.tpl' %} FROM orders {% include 'filter.sql' %}",
    "columns.tpl": "id",
    "filter.sql": "WHERE amount > 0",
    "chart.tpl": "{{ no SQL",
}


@pytest.fixture
def workspace(tmp_path):
    with Workspace() as workspace:
        workspace.add_path(write_files(tmp_path / "root", FILES))
        yield workspace


@pytest.fixture
def at(tmp_path):
    return lambda name: paths.normal(tmp_path / "root" / name)


def marked(index):
    return sorted(
        (file.relative_path, file.text[found.location.start : found.location.end])
        for file in map(index.file, index.paths)
        for found in diagnostics(index, file.path)
    )


def test_a_template_that_nothing_includes_is_not_sql(workspace, at):
    assert marked(workspace.load()) == []
    assert workspace.index.file(at("chart.tpl")) is None


@pytest.mark.parametrize(("name", "text"), [("columns.tpl", "id, cost"), ("filter.sql", "WHERE cost > 0")])
def test_an_unsaved_edit_is_checked_in_the_includer(workspace, at, name, text):
    workspace.inventory.set_buffer(at(name), text)
    assert marked(workspace.run(workspace.prepare([at(name)]))) == [(name, "cost")]
    workspace.inventory.set_buffer(at(name), None)
    assert marked(workspace.load()) == []


def test_a_change_of_a_table_reaches_the_included_file(workspace, at):
    workspace.load()
    workspace.take_changed_paths()
    workspace.inventory.set_buffer(at("orders.sql"), "CREATE TABLE orders (id int)")
    assert marked(workspace.load()) == [("filter.sql", "amount")]
    assert at("filter.sql") in workspace.take_changed_paths()


def test_a_nearer_file_takes_over(workspace, at, tmp_path):
    workspace.load()
    write_files(tmp_path / "root", {"views/columns.tpl": "cost"})
    workspace.inventory.rescan([at("views/columns.tpl")])
    assert marked(workspace.load()) == [("views/columns.tpl", "cost")]
    assert workspace.index.file(at("columns.tpl")) is None


def test_a_file_that_is_no_longer_included_is_checked_alone(workspace, at):
    workspace.load()
    workspace.inventory.set_buffer(at("views/v.sql"), "SELECT 1")
    assert [name for name, _ in marked(workspace.load())] == ["filter.sql"]


def test_a_draft_of_an_included_file_changes_only_the_copy(workspace, at):
    assert marked(workspace.run(workspace.what_if({at("columns.tpl"): "cost"}))) == [("columns.tpl", "cost")]
    assert marked(workspace.load()) == []


@pytest.mark.parametrize("name", ["../../outside.sql", "missing.sql"])
def test_a_file_that_is_not_in_the_workspace_stays_unknown(workspace, at, tmp_path, name):
    write_files(tmp_path, {"outside.sql": "id"})
    workspace.inventory.set_buffer(at("views/v.sql"), f"SELECT id, {{% include '{name}' %}} FROM orders")
    (note,) = diagnostics(workspace.load(), at("views/v.sql"))
    assert note.message == f'the included SQL is not known: "{name}" is not a file of the workspace'
