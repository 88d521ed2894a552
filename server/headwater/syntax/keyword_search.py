"""Rules a text out before a pattern that ignores case is tried at each of its characters."""

_FOLDED_TO_ASCII = "\u0130\u0131\u017f\u212a"
"""With case ignored, these match `I`, `S` or `K`."""
_HEAD = 5000


def may_hold(text: str, *words: str) -> bool:
    """False only where none of the words, given in upper case, is anywhere in the text in any case."""
    if len(text) > _HEAD and may_hold(text[:_HEAD], *words):
        return True
    if not text.isascii():  # Such text is slow to put in upper case.
        if any(letter in text for letter in _FOLDED_TO_ASCII):
            return True
        text = text.encode("ascii", "replace").decode()
    return any(map(text.upper().__contains__, words))
