from headwater.index.components import components


def test_inputs_come_first_and_a_cycle_is_one_group():
    inputs = {"top": ["a", "leaf"], "a": ["b"], "b": ["c", "leaf"], "c": ["a"], "leaf": []}
    assert [sorted(group) for group in components(["top"], inputs.get)] == [["leaf"], ["a", "b", "c"], ["top"]]


def test_what_is_done_is_not_entered():
    assert list(components(["top"], {"top": ["done"]}.get, {"done"})) == [["top"]]
