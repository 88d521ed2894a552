from tests.support.indexes import ROOT, index_of, source_file

FILES = {"t.sql": "CREATE TABLE t (a int)", "v.sql": "SELECT * FROM t", "other.sql": "SELECT 1"}


def test_a_trace_outlasts_edits_until_one_changes_what_its_statement_reads():
    index = index_of(FILES)
    (step,) = index.script(ROOT + "v.sql").offsets
    trace = index.trace(step)
    assert index.with_changes([source_file("other.sql", "SELECT 2")]).trace(step) is trace
    wider = index.with_changes([source_file("t.sql", "CREATE TABLE t (a int, b int)")])
    assert [column.name for column in wider.trace(step).stars[0].columns] == ["a", "b"]
    assert index.trace(step) is trace
