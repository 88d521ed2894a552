from headwater.sources.logs.fingerprints import FingerprintCache, Lexeme


def test_only_dropped_strings_and_digits_may_differ():
    known = FingerprintCache()
    lexemes = [Lexeme("f(t1, ", False), Lexeme("'a'", True), Lexeme(", ", False), Lexeme("7", True)]
    known.add("f(t1, 'a', 7", lexemes, "result")
    assert known.get("f(t1, 'b 2', 123") == "result"
    for other in ["f(t2, 'a', 7", "f(t, 'a', 7", "f(t1, 'a', ", "f(t1, 'a', 7'", "f(t1,\n'a', 7", r"f(t1, 'a\', 7"]:
        assert known.get(other) is None
