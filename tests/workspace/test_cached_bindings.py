import pytest

from headwater.service.reports import report_on
from headwater.workspace.loading import bindings
from headwater.workspace.workspace import Workspace
from tests.support.folders import write_files

FILES = {
    "headwater.toml": 'dialect = "postgres"',
    "types.sql": "CREATE DOMAIN money_ AS numeric;",
    "orders.sql": "CREATE TABLE orders (id int, amount money_, placed date);",
    "sums.sql": "CREATE VIEW sums AS SELECT id, amount * 2 AS twice, placed + 1 AS due FROM orders;",
    "late.sql": "CREATE VIEW late AS SELECT id FROM sums WHERE due > current_date;",
}


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Gives how many statements a start had to bind, and the codes that it reports."""

    def start(files):
        bound.clear()
        with Workspace() as workspace:
            workspace.add_path(write_files(tmp_path, files))
            reports = [report_on(workspace, path) for path in sorted(workspace.load().paths)]
        return len(bound), [each.code for report in reports for each in report.diagnostics]

    bound, bind = [], bindings.binding_of
    monkeypatch.setattr(bindings, "_SMALLEST_BODY", 0)
    monkeypatch.setattr(bindings, "binding_of", lambda *given: bound.append(given) or bind(*given))
    assert start(FILES) == (4, [])
    return start


def test_a_warm_start_binds_nothing(start):
    assert start({}) == (0, [])


def test_only_what_an_edit_reaches_is_bound(start):
    assert start({"sums.sql": FILES["sums.sql"].replace("* 2", "* 3")}) == (1, [])


@pytest.mark.parametrize(
    ("file", "old", "new", "code"),
    [
        ("orders.sql", "placed", "shipped", "unknown-column"),
        ("orders.sql", "date", "int", "type-mismatch"),
        ("types.sql", "numeric", "boolean", "type-mismatch"),
    ],
)
def test_a_change_elsewhere_is_never_hidden(start, file, old, new, code):
    assert start({file: FILES[file].replace(old, new)})[1] == [code]
    assert start({file: FILES[file]}) == (0, [])
