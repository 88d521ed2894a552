from headwater.sources.logs.lookalikes import Lookalikes, Stretch


def test_only_dropped_strings_and_digits_may_differ():
    known = Lookalikes()
    stretches = [Stretch("f(t1, ", False), Stretch("'a'", True), Stretch(", ", False), Stretch("7", True)]
    known.learn("f(t1, 'a', 7", stretches, "result")
    assert known.recall("f(t1, 'b 2', 123") == "result"
    for other in ["f(t2, 'a', 7", "f(t, 'a', 7", "f(t1, 'a', ", "f(t1, 'a', 7'", "f(t1,\n'a', 7", r"f(t1, 'a\', 7"]:
        assert known.recall(other) is None
