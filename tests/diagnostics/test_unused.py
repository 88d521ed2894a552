"""`«name»` marks each column that gets the hint."""

import re

import pytest

from headwater.diagnostics.unused import UnusedColumns
from tests.support.indexes import ROOT, index_of, source_file

PATH = ROOT + "q.sql"
SCHEMA = {"t.sql": "CREATE TABLE t (a int, b int, c int[])"}


@pytest.mark.parametrize(
    "sql",
    [
        "WITH x AS (SELECT a, «b», a + 1 AS «n» FROM t) SELECT a FROM x",
        "WITH x AS (SELECT a, b FROM t), y AS (SELECT a, «b» FROM x) SELECT a FROM y",
        "WITH x AS (SELECT a, «b» FROM t GROUP BY a, b) SELECT a FROM x",
        "WITH x AS (SELECT a, b FROM t) SELECT a FROM x WHERE b > 0",
        "WITH x AS (SELECT a, b FROM t) SELECT a FROM x WHERE EXISTS (SELECT 1 FROM nowhere WHERE b > 0)",
        "WITH x AS (SELECT a, b FROM t) SELECT x.a FROM x JOIN t USING (b)",
        "WITH x AS (SELECT a, b FROM t) SELECT a FROM x NATURAL JOIN nowhere",
        "WITH x AS (SELECT DISTINCT a, b FROM t) SELECT a FROM x",
        "WITH x(p, q) AS (SELECT DISTINCT a, b FROM t) SELECT p FROM x",
        "WITH x AS (SELECT a, b FROM t UNION SELECT b, a FROM t) SELECT a FROM x",
        "WITH x AS (SELECT a, b FROM t UNION ALL SELECT b, a FROM t) SELECT a FROM x",
        "WITH x AS ((SELECT a, b FROM t) ORDER BY 2 LIMIT 1) SELECT a FROM x",
        "WITH x AS (SELECT a, b FROM t GROUP BY 1, 2) SELECT a FROM x",
        "WITH x AS (SELECT a, b FROM t GROUP BY ALL) SELECT a FROM x",
        "WITH x AS (SELECT a, b AS n FROM t ORDER BY n LIMIT 1) SELECT a FROM x",
        "WITH x AS (SELECT a, b FROM t) SELECT a, x.* FROM x",
        "WITH x AS (SELECT a, b FROM t) SELECT a, to_json(x) FROM x",
        "WITH x AS (SELECT b, a FROM t) SELECT q FROM x AS y (p, q)",
        "WITH x AS (SELECT a, b FROM t) SELECT count(*) FROM x",
        "WITH x AS (SELECT a, unnest(c) AS n FROM t) SELECT a FROM x",
        "WITH x AS (SELECT a, b FROM t) SELECT a, bb FROM x",
        "WITH x AS (SELECT a, b FROM t) SELECT a, ${more} FROM x",
        "WITH x AS (SELECT a, b FROM t) SELECT a FROM x WHERE",
        "WITH RECURSIVE x AS (SELECT a, b FROM t UNION ALL SELECT a, b FROM x) SELECT a FROM x",
        "WITH x AS (SELECT a,\nb -- headwater: ignore[unused-column]\nFROM t) SELECT a FROM x",
    ],
)
def test_hints(sql):
    text = re.sub("[«»]", "", sql)
    for hint in reversed(UnusedColumns(PATH).hints(index_of(SCHEMA | {"q.sql": text}), {})):
        start, end = hint.location.start, hint.location.end
        text = f"{text[:start]}«{text[start:end]}»{text[end:]}"
    assert text == sql


def test_an_edit_costs_only_its_statement():
    statements = [f"WITH x AS (SELECT a, b AS n{n} FROM t) SELECT a FROM x;\n" for n in range(5)]
    index, unused = index_of(SCHEMA | {"q.sql": "".join(statements)}), UnusedColumns(PATH)
    assert len(list(unused.refresh(index))) == 5
    statements[2] = statements[2].replace("a FROM x", "a, n2 FROM x")
    index = index.with_changes([source_file("q.sql", "".join(statements))])
    assert len(list(unused.refresh(index))) == 1
    file = index.file(PATH)
    assert [file.text[h.location.start : h.location.end] for h in unused.hints(index, {})] == ["n0", "n1", "n3", "n4"]
    assert unused.hints(index, {"unused-column": "off"}) == []
