import tracemalloc

from headwater.index import registry


def test_unknown_names_are_not_remembered_for_ever(monkeypatch):
    monkeypatch.setattr(registry, "_MAX_NEAR", 10)
    names = registry.Registry()
    tracemalloc.start()
    try:
        for number in range(1000):
            assert names.near(str(number)) == []
        kept, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert kept < 30_000
