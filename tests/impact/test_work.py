"""How much work an answer takes, and how it is cut up. Work is counted in bindings."""

import pytest

from headwater.base.work import finish
from headwater.binder.context import Binder
from headwater.ide.call_hierarchy import incoming
from headwater.impact.dependents import dependents
from headwater.impact.results import Consequence
from headwater.lineage.excerpts import Excerpts
from headwater.lineage.graph import graph_of
from headwater.service.editing import rename
from headwater.service.questions import subject_named
from headwater.workspace.workspace import Workspace
from tests.support.indexes import index_of

TABLE = {"t.sql": "CREATE TABLE t (id int, amount int)"}


@pytest.fixture
def binders(monkeypatch):
    """Gains an item whenever a statement is bound."""
    made, start = [], Binder.__init__
    monkeypatch.setattr(Binder, "__init__", lambda self, *rest: made.append(self) or start(self, *rest))
    return made


def pausing(work, binders):
    """The result, and the most statements that were bound between two pauses."""
    counts = []

    def note():
        counts.append(len(binders))
        binders.clear()

    binders.clear()
    result = finish(work, on_pause=note)
    return result, max(len(binders), *counts)


def views(query, count=30):
    return {f"v{n}.sql": f"CREATE VIEW v{n} AS {query}" for n in range(count)}


@pytest.mark.parametrize(
    ("query", "each"),
    [
        ("SELECT id FROM t", 0),
        ("SELECT amount * 2 AS twice FROM t", 2),
        ("WITH c AS (SELECT * FROM t) SELECT amount FROM c", 2),
    ],
)
def test_a_reader_that_only_names_a_column_is_tried_once_for_both_changes(binders, query, each):
    index = index_of(TABLE | views(query))
    binders.clear()
    finish(dependents(index, subject_named(index, "t.amount")))
    assert len(binders) <= 30 * each + 3


def test_a_reader_by_position_is_still_tried_for_each_change():
    query = "WITH c AS (SELECT * FROM t UNION ALL SELECT 1, 2) SELECT id FROM c"
    index = index_of(TABLE | views(query, 1))
    items = finish(dependents(index, subject_named(index, "t.amount"))).items
    assert [each.when for each in items if each.consequence is Consequence.BREAKS] == [("drop",)]


def test_callers_are_found_between_pauses(binders):
    index = index_of(TABLE | views("SELECT amount FROM t"))
    (node,) = subject_named(index, "t.amount").nodes
    found, most = pausing(incoming(graph_of(index), node), binders)
    assert len(found) == 30
    assert most <= 2


def test_a_rename_pauses_among_the_files_that_it_only_searches(binders):
    namesakes = {f"u{n}.sql": f"SELECT amount FROM other{n} AS t" for n in range(30)}
    with Workspace(dialect="postgres") as workspace:
        workspace.add_texts(TABLE | namesakes)
        workspace.load()
        plan, most = pausing(rename(workspace, "t.sql", TABLE["t.sql"].index("amount"), "total"), binders)
    assert list(plan.edits) == ["t.sql"]
    assert most <= 2


def test_a_statement_that_loads_another_table_from_other_columns_is_not_bound_again(binders):
    loads = {"u.sql": "CREATE TABLE u (id int)", "load.sql": "INSERT INTO u SELECT id FROM t;\n" * 30}
    index = index_of(TABLE | loads)
    binders.clear()
    assert finish(dependents(index, subject_named(index, "t.amount"))).items == []
    assert len(binders) <= 3


def test_a_load_by_number_moves_with_a_column_that_it_does_not_read():
    loads = {"u.sql": "CREATE TABLE u (n int)", "load.sql": "INSERT INTO u SELECT $2 FROM t"}
    index = index_of(TABLE | loads, "snowflake")
    items = finish(dependents(index, subject_named(index, "t.id"))).items
    assert [(each.consequence, each.when) for each in items] == [(Consequence.BREAKS, ("drop",))]


@pytest.mark.parametrize("name", ["long.sql", "long.yml"])
def test_an_excerpt_is_the_same_whatever_was_redacted_before_it(name):
    line = "SELECT id, 'secret' /* a\nnote */, 123456 FROM t UNION ALL\n"
    index = index_of({name: line * 20 + "SELECT 1, 2, 3"})
    (file,) = map(index.file, index.paths)
    whole, pieces = Excerpts(index).text(file, 0, len(file.text)), Excerpts(index)
    assert "secret" not in whole
    assert "".join(pieces.text(file, at, min(at + 7, len(whole))) for at in range(0, len(whole), 7)) == whole


def test_the_readers_of_a_whole_table_are_found_without_binding_them(binders):
    index = index_of(TABLE | views("SELECT id FROM t"))
    binders.clear()
    items = finish(dependents(index, subject_named(index, "t"))).items
    assert sum(each.consequence is Consequence.BREAKS for each in items) == 30
    assert len(binders) <= 3
