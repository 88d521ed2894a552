import pytest

from headwater.workspace.files.needles import Needles, haystack_of


@pytest.mark.parametrize("others", [0, 400])
def test_the_same_names_are_found_among_few_and_among_many(others):
    needles = Needles(["orders", "order lines", "order items", "größe", "表", *(f"view_{n}" for n in range(others))])
    haystack = haystack_of('"from\\nOrders join [order lines]", items, grosse'.encode("utf-16-le"))
    assert sorted(needles.names_in(haystack)) == ["größe", "order lines", "orders", "表"]
