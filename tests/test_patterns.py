"""Before Python 3.11.5 (Debian 12 has 3.11.2), a possessive group that fails part-way keeps what it had consumed.

A last alternative that never matches, `|(?!)`, puts the position back, and changes nothing on later versions.
"""

import re
from pathlib import Path

import headwater

UNGUARDED = re.compile(r"(?<!\\)(?<!\|\(\?!\))\)(?:[*+?]|\{+[\d,]+\}+)\+")


def test_each_possessive_group_ends_in_an_alternative_that_fails():
    unguarded = [
        f"{path.name}:{number}"
        for path in Path(headwater.__file__).parent.rglob("*.py")
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
        if UNGUARDED.search(line)
    ]
    assert unguarded == []
