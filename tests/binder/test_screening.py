import pytest

from headwater.binder.checks import walk
from tests.support.indexes import index_of

TABLES = "CREATE TABLE t (a int, b int); CREATE TABLE u (a int, c int);"


@pytest.fixture
def walked(monkeypatch):
    """Gives how many of a query's `SELECT`s the second pass looks at."""
    selections, original = [], walk._Walk._select

    def watched(self, selection, is_exists):
        selections.append(selection)
        original(self, selection, is_exists)

    def count(query):
        index_of({"tables.sql": TABLES, "view.sql": f"CREATE VIEW v AS {query}"})
        return len(selections)

    monkeypatch.setattr(walk._Walk, "_select", watched)
    return count


@pytest.mark.parametrize(
    "query",
    [
        "SELECT t.a, sum(b) AS s FROM t GROUP BY a HAVING count(*) > 1 ORDER BY s",
        "SELECT a + 1 AS n, max(b) AS m FROM t GROUP BY 1",
        "SELECT a, sum(sum(b)) OVER (ORDER BY a) AS running FROM t GROUP BY a",
        "SELECT a FROM t WHERE b > (SELECT avg(c) FROM u WHERE u.a = t.a)",
    ],
)
def test_a_plain_query_needs_no_second_pass(walked, query):
    assert walked(query) == 0


def test_a_suspect_does_not_bring_the_other_queries_into_the_second_pass(walked):
    query = "WITH c AS (SELECT a, sum(b) AS s FROM t GROUP BY a) SELECT a, max(s) AS m FROM c"
    assert walked(query) == 1


def test_a_suspect_subquery_brings_the_query_around_it(walked):
    assert walked("SELECT a FROM t WHERE b > (SELECT max(t.b) FROM u)") == 2
