"""Joins keep the values of a variable few, and change no answer."""

import pytest

from headwater.export.report import lineage
from headwater.ide.definition import definition
from headwater.ide.highlights import highlights
from headwater.ide.references import references
from headwater.index import variables
from headwater.index.index import Index
from tests.support.indexes import ROOT, index_of, source_file

TABLES = "CREATE TABLE a (n int, m int, k int); CREATE TABLE b (n int); CREATE TABLE total (n int);"
ARMS = (
    "IF given > 1 THEN SELECT x + n INTO x FROM a WHERE k > 0; END IF;",
    "IF given > 2 THEN SELECT n INTO x FROM b; ELSE x := x + given; END IF;",
    "IF given > 3 THEN SELECT m AS part INTO r FROM a; END IF;",
    "WHILE x > 4 LOOP INSERT INTO total VALUES (x + r.part); x := x - 1; END LOOP;",
)


def procedure(rounds):
    body = "\n".join(ARMS * rounds)
    return f"CREATE PROCEDURE p(given int) LANGUAGE plpgsql AS $$ DECLARE x int; r record; BEGIN {body} END $$;"


def answers(text):
    index = index_of({"t.sql": TABLES, "p.sql": text})
    places = [(ROOT + "p.sql", text.rindex(word)) for word in ("x + r", "part)", "part INTO", "x - 1")]
    places += [(ROOT + "t.sql", TABLES.index(word)) for word in ("n int", "m int", "k int")]
    found = [(definition(index, *at), highlights(index, *at), sorted(references(index, *at, True))) for at in places]
    return lineage(index), found


@pytest.mark.parametrize("limit", [1, 3])
def test_joins_change_no_answer(limit, monkeypatch):
    monkeypatch.setattr(variables, "MAX_REACHING", 1000)
    plain = answers(procedure(4))
    monkeypatch.setattr(variables, "MAX_REACHING", limit)
    assert answers(procedure(4)) == plain


def test_a_long_routine_has_no_more_values_for_a_variable_than_a_short_one():
    index = index_of({"t.sql": TABLES, "p.sql": procedure(30)})
    seen = (each for step in index.script(ROOT + "p.sql").offsets for each in index.context(step).variables.values())
    assert max(map(len, seen)) <= variables.MAX_REACHING


def test_the_ids_of_assignments_depend_neither_on_the_order_of_files_nor_on_other_routines():
    def environments(*files):
        index = Index().with_changes([source_file(*each) for each in files])
        return [index.bound(step).environment for step in index.script(ROOT + "p.sql").steps[-1]]

    text, other = procedure(5), "DO $$ DECLARE x int; BEGIN x := 1; END $$;"
    first = environments(("t.sql", TABLES), ("q.sql", other), ("p.sql", text))
    assert environments(("p.sql", other + text), ("t.sql", TABLES)) == first
