"""Changes of text."""

from collections.abc import Iterable

from msgspec import Struct

from headwater.model.files import Location


class Edit(Struct, frozen=True, order=True, gc=False):
    location: Location
    text: str


def edited(text: str, edits: Iterable[Edit]) -> str:
    """The edits are of one file, and do not overlap."""
    pieces, done = [], 0
    for edit in sorted(edits):
        pieces += [text[done : edit.location.start], edit.text]
        done = edit.location.end
    return "".join([*pieces, text[done:]])
