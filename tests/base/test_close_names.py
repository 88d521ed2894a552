import random
from difflib import get_close_matches

from headwater.base.suggest import _within_reach


def test_no_close_name_is_ruled_out_before_it_is_compared():
    rng = random.Random(0)
    names = ["".join(rng.choices("abc_", k=rng.randrange(12))) for _ in range(60)]
    for typed in names:
        kept = _within_reach(typed, names, 0.7)
        assert set(get_close_matches(typed, names, len(names), 0.7)) <= set(kept) < set(names)
