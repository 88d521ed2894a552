"""A quick look at which names a file may define and read, so that the files a request needs can be read first."""

import re

from headwater.base.patterns import lazy_pattern

_PART = r"""(?:"[^"\n]*+"|`[^`\n]*+`|\[[^\]\n]*+\]|(?:[\w#@$&:-]++|\{[^{}\n]*+\}|(?<=\$)\([\w.]*+\)|(?!))++)"""
_GAP = r"(?:\s|--[^\n]*+|/\*!\d*+|\*/|/\*[^*]{0,200}+\*/|(?!))"
_NAME = (
    rf"{_GAP}*+(?:if\s++(?:not\s++)?exists\s++|only\s++|body\s++|(?!))*+"
    rf"(?:{_PART}\s*+\.++\s*+|(?!)){{0,4}}+({_PART})"
)
_NOUN = (
    r"(?:table(?:\s++function)?|view|function|proc(?:edure)?|macro|trigger|type|stream|synonym|dictionary|package"
    r"|rule|task|pipe|event|alert|model|service)"
)

# Each pattern starts with a literal, which the regex engine finds quickly, and is tried only if that word is there.
_PATTERNS = {
    word: lazy_pattern(word + pattern + _NAME)
    for word, pattern in {
        "create": rf"\b[^;(]{{0,200}}?\b{_NOUN}\b",
        "alter": rf"\s++(?:\w++\s++)??{_NOUN}\b",
        "into": r"\b(?:\s++(?:temp|temporary|unlogged|table)\b|(?!))*+",
        "rename": r"\b(?:\s++(?:tables?|to|as)\b)?",
        "exchange": r"\s++tables\b",
        "transfer": r"\b(?:\s++object\s*+::)?",
        "cache": r"\s++(?:lazy\s++)?table\b",
        "identifier": r"\s*+\(\s*+'",
        "swap": r"\s++with\b",
        "history_table": r"\s*+=",
        "procedure": r"\b",
        "function": r"\b",
    }.items()
}
_READS = [
    *(lazy_pattern(word + r"\s++([\w.]++)") for word in ("from", "join")),
    lazy_pattern(r"""ref\(\s*+['"](\w++)"""),
]
_NEW_NAMES = lazy_pattern(rf"(?:\b(?:to|and)\b|,){_NAME}")
_ALTERING_ARGUMENTS = lazy_pattern(r"(?:sp_rename|geometrycolumn)\b([^;]{0,400})")


def defined_names(text: str) -> set[str]:
    """The last parts, in lower case, of the names that the text may create, alter or rename. It errs towards more."""
    text = text.lower()
    written = [name for word, pattern in _PATTERNS.items() if word in text for name in pattern.findall(text)]
    if "rename" in text or "exchange" in text:
        written += _NEW_NAMES.findall(text)
    if "sp_rename" in text or "geometrycolumn" in text:
        written += [name for arguments in _ALTERING_ARGUMENTS.findall(text) for name in re.findall(_PART, arguments)]
    names = {name.strip('"`[]') for name in written}
    return names | {name.rpartition(".")[2] for name in names if "." in name}


def read_names(text: str) -> set[str]:
    """The last parts of most names that the text reads. It only orders work, so it may be wrong either way."""
    text = text.lower()
    return {name.rpartition(".")[2] for pattern in _READS for name in pattern.findall(text)}
