"""Tells the dialect of each file from the marks in its text, its name, and the files around it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import pairwise

from headwater.base.patterns import lazy_pattern
from headwater.dialects.marks import (
    DIALECT_ORDER,
    NAME_MARKS,
    NOTEBOOK_HEADER,
    NOTEBOOK_WEIGHTS,
    PHRASE_MARKS,
    WORD_MARKS,
)

Clues = tuple[tuple[str, int], ...]
"""Dialects, each with the weight of the marks that speak for it."""

_HEAD = 6000
_TAIL = 1500
_PLAIN = 6
"""By how much another dialect must lead for a file or a folder to differ from the one around it."""
_NAME_WEIGHT = 4
_HINT_WEIGHT = 12

_PROSE = lazy_pattern(r"--[^\n]*+|/\*(?!!).*?(?:\*/|\Z)|'[^'\n]*+'|#(?<![^\n]#)[ #][^\n]*+", re.DOTALL)
_ONLY_WORDS = bytes(code if code > 127 or chr(code).isalnum() or chr(code) == "_" else ord(" ") for code in range(256))
_MARKED_WORDS = frozenset({*WORD_MARKS, *PHRASE_MARKS})
_SIGN_TRIGGERS = [trigger for trigger in PHRASE_MARKS if not trigger[0].isalpha()]
_ANCHOR = lazy_pattern(r"\A(?:\\b|\^(?:\\s\*|\[ \\t\]\*)?)")
_NAME_WORD = lazy_pattern(r"[A-Z]?[a-z0-9]+|[A-Z]+[0-9]*(?![a-z])")


def clues(text: str) -> Clues:
    """What the start and the end of a text say about its dialect."""
    is_notebook = text.startswith(NOTEBOOK_HEADER)
    if len(text) > _HEAD + _TAIL:
        text = f"{text[:_HEAD].rpartition(chr(10))[0] or text[:_HEAD]}\n*/\n{text[-_TAIL:].partition(chr(10))[2]}"
    text = text.lower().replace("\r", "\n")
    if "'" in text or "--" in text or "/*" in text or "#" in text:
        text = _PROSE.sub(_without_prose, text)
    # Beyond ASCII, only bytes are quick to translate.
    words = text.encode(errors="surrogatepass").translate(_ONLY_WORDS).decode(errors="surrogatepass").split()
    present = _MARKED_WORDS.intersection(words)
    found = [WORD_MARKS[word] for word in present if word in WORD_MARKS]
    for trigger in present.union([sign for sign in _SIGN_TRIGGERS if sign in text]):
        found += [mark for pattern, mark in PHRASE_MARKS.get(trigger, ()) if _holds(text, pattern)]
    weights = dict(NOTEBOOK_WEIGHTS if is_notebook else {})
    for weight, dialects in found:
        for dialect in dialects:
            weights[dialect] = weights.get(dialect, 0) + weight
    return tuple(sorted(weights.items()))


def summed(evidence: Iterable[Clues]) -> Clues:
    weights: Counter[str] = Counter()
    for found in evidence:
        weights.update(dict(found))
    return tuple(sorted(weights.items()))


def _without_prose(match: re.Match[str]) -> str:
    return {"'": "''", "#": "#"}.get(match[0][0], " ")


def _holds(text: str, pattern: str) -> bool:
    """A pattern that starts with an anchor is tried at every character, so the rest of it is looked for first."""
    return bool(_unanchored(pattern).search(text) and _compiled(pattern).search(text))


@cache
def _unanchored(pattern: str) -> re.Pattern[str]:
    return _compiled(_ANCHOR.sub("", pattern))


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE)


def choose(clues_by_path: Mapping[str, Clues], hints_by_folder: Mapping[str, str]) -> dict[str, str]:
    """The dialect of each file. Paths are relative and have forward slashes; the top folder is `""` or `"."`."""
    hints = {"" if folder == "." else folder.strip("/"): dialect for folder, dialect in hints_by_folder.items()}
    of_file = {path: _file_weights(path, found) for path, found in clues_by_path.items()}
    of_folder: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for path, weights in of_file.items():
        if weights:
            _add_to_folders(path, weights, of_folder)

    @cache
    def folder_dialect(folder: str) -> str:
        weights = of_folder[folder]
        if folder in hints:
            return _leader(weights, hints[folder], _HINT_WEIGHT + weights[hints[folder]])
        if not folder:
            return _leader(weights, DIALECT_ORDER[0], 1)
        if named := _named_in(folder.rpartition("/")[2]):
            return _leader(weights, max(named, key=weights.__getitem__), _PLAIN)
        return within_parent(folder, weights)

    def within_parent(path: str, weights: Counter[str]) -> str:
        name = path.rpartition("/")[2]
        is_migration = name[:1].isdigit() and not _named_in(name)  # A series is for one database.
        return _leader(weights, folder_dialect(_parent(path)), _PLAIN + is_migration, of_folder[""])

    return {path: within_parent(path, weights) for path, weights in of_file.items()}


def is_plain(dialect: str, found: Clues) -> bool:
    """Whether the clues speak for the dialect, and far less for any other."""
    weights = dict(found)
    own = weights.pop(dialect, 0)
    return own - max(weights.values(), default=0) >= _PLAIN


def _file_weights(path: str, found: Clues) -> Counter[str]:
    """A file's name only counts where its text does not speak against it: `oracle_sales.sql` may be about anything."""
    weights = Counter(dict(found))
    stem, _, extension = path.rpartition("/")[2].rpartition(".")
    for dialect in _named_in(stem):
        if weights[dialect] > 0 and weights[dialect] == max(weights.values()):
            weights[dialect] += _NAME_WEIGHT
    for dialect in NAME_MARKS.get(f".{extension.lower()}", ()):
        weights[dialect] += _NAME_WEIGHT
    return weights


def _named_in(name: str) -> list[str]:
    parts = [part.lower() for part in _NAME_WORD.findall(name)]
    names = dict.fromkeys([*parts, *(first + second for first, second in pairwise(parts)), name.lower()])
    return [dialect for name in names for dialect in NAME_MARKS.get(name, ())]


def _add_to_folders(path: str, weights: Counter[str], of_folder: defaultdict[str, Counter[str]]) -> None:
    while path:
        path = _parent(path)
        of_folder[path].update(weights)


def _parent(path: str) -> str:
    return path.rpartition("/")[0]


def _leader(weights: Counter[str], incumbent: str, margin: int, overall: Counter[str] | None = None) -> str:
    """The dialect with the most weight, if it leads the incumbent by the margin, and by a fair share.

    `overall` has the weights of the whole workspace, which settle a tie.
    """
    if not weights:
        return incumbent
    best = max(DIALECT_ORDER, key=weights.__getitem__)
    lead = weights[best] - weights[incumbent]
    if overall and lead >= margin:
        best = max((each for each in DIALECT_ORDER if weights[each] == weights[best]), key=overall.__getitem__)
    return best if lead >= margin and (margin == 1 or lead * 4 >= weights[best]) else incumbent
