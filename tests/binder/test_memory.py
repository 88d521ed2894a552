import gc
import weakref

from headwater.binder import bind as bind_module
from headwater.binder.context import Binder
from tests.support.indexes import index_of

SQL = """
CREATE TABLE t (a int, b int);
CREATE VIEW v AS WITH RECURSIVE c AS (SELECT a AS x FROM t UNION SELECT x FROM c)
SELECT x AS y, (SELECT max(b) FROM t WHERE a = x) AS z FROM c WHERE x > 0 GROUP BY y ORDER BY z;
UPDATE t SET a = b RETURNING a AS n;
"""


def test_binding_leaves_no_reference_cycle(monkeypatch):
    """The binder's structs are hidden from the collector, so a cycle through them would never be freed."""
    binders = []

    def watched(*arguments):
        binders.append(weakref.ref(binder := Binder(*arguments)))
        return binder

    monkeypatch.setattr(bind_module, "Binder", watched)
    gc.disable()
    try:
        index_of({"all.sql": SQL})
        assert [binder() for binder in binders] == [None] * 3
    finally:
        gc.enable()
