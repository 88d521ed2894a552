"""Tells SQL from prose and other text, before anything is parsed."""

import re

from headwater.base.patterns import lazy_pattern

_COMMENT = r"(?:--|\#).{0,300}?(?:\n|\\n)|/\*[\s\S]{0,1000}?\*/|\{[%\#][\s\S]{0,1000}?[%\#]\}"
_PREAMBLE = rf"(?:[\s(]|\\[nrt\n]|{_COMMENT}|(?!))*+"
_OBJECT = r"(?:table|view|index|function|procedure|trigger|type|schema)"
_VERB = (
    r"(?:alter|begin|call|copy|create|declare|delete|do|drop|exec|execute|insert|merge|replace|select|update|use|with)"
)
_DDL = rf"(?:create|alter|drop)\s++(?:\w++\s++){{0,4}}?{_OBJECT}\s"
_COPY = r"copy\s[\s\S]{0,2000}?\b(?:from|to|into)\s++(?:std|['@])"
_SESSION = r"(?:begin|set|use|declare|truncate|do)\b[^;]{0,500}+;"
_STATEMENT = lazy_pattern(
    rf"""{_PREAMBLE}(?:{_SESSION}{_PREAMBLE}){{0,9}}(?P<verb>
        select\b[\s\S]*?\bfrom\b | update\s[\s\S]*?\bset\s
      | with\s++(?:recursive\s++|--.*+\s++){{0,9}}[^\s(]++\s*+(?:\([\w\s,"]*+\)\s*+)?as\s*+(?:\w++\s++){{0,2}}\(
      | (?:insert|replace|merge)\s++(?:\w++\s++){{0,2}}(?:into|overwrite)\s | delete\s++(?:\w++\s++)?from\s
      | (?:insert|merge)\s++\S++\s[\s\S]*?\b(?:select|values|using)\b | {_DDL} | {_COPY}
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_START = lazy_pattern(rf"{_PREAMBLE}(?P<verb>(?:{_VERB}|set|truncate)\s++\S)", re.IGNORECASE)
_OPENING = lazy_pattern(rf"""['"]{_PREAMBLE}(?P<verb>{_VERB}|set|truncate)(?![\w-])""")
_UNFINISHED = lazy_pattern(r"""\s*+[+,]?\s*+(?:\\\s++)?[fr]?['"]|\s*+\+""")
_DOCSTRING = lazy_pattern(r"""(?::[ \t]*+\r?\n\s*+|\A\s*+)r?(?:\"{3}|'{3})\Z""")
_RUN_ONLY = lazy_pattern(r"(?:CALL|DO|EXEC|EXECUTE|SELECT|WITH)\s")
_FIRST_WORDS = ("merge", "select", "update")
_STRING_LENGTH = 20_000
_TABLE_CALLS = (
    *(".table(", "saveastable(", "insertinto(", "writeto(", "to_sql(", "read_sql", ".forname(", ".sql("),
    *("op.add_column(", "op.batch_alter_table(", "new_column_name"),
)
_LONG_STRING = lazy_pattern(r"(\"{3}|'{3})(.*?)\1", re.DOTALL)
_QUOTED = lazy_pattern(r"""'[^']*+'|"[^"]*+"|--.*|/\*[\s\S]*?\*/""")
_ENGLISH = lazy_pattern(r"\s(?:the|an|your|this|that|these|which|you|please|was|failed)\s|\w[.!?:]\s*+\Z")
_SIGN_OF_SQL = lazy_pattern(r"[*=(_]|\w\.\w|\b(?:FROM|SET|INTO|TABLE)\b")


def may_hold_sql(code: str) -> bool:
    """A quick test of a whole program."""
    lowered = code.replace("İ", "i").lower()
    if any(call in lowered for call in _TABLE_CALLS):
        return True
    return any(_may_open_sql(code, opening) for opening in _OPENING.finditer(lowered))


def _may_open_sql(code: str, opening: re.Match[str]) -> bool:
    start, verb = opening.start() + 1, code[slice(*opening.span("verb"))]
    if _DOCSTRING.search(code, max(start - 100, 0), start):
        return False
    quote = code[start - 1] * (3 if code[start - 3 : start] == code[start - 1] * 3 else 1)
    if len(quote) == 1 and "\n" in opening[0] and "\\\n" not in opening[0].replace("\r", ""):
        return False  # It closes a string.
    end = code.find(quote, opening.end(), start + _STRING_LENGTH)
    text = code[opening.start("verb") : end if end > 0 else start + _STRING_LENGTH].replace("\\n", " ")
    if is_like_sql(text) or (verb.isupper() and _RUN_ONLY.match(text)):
        return True
    # The rest of the statement may be in further strings.
    is_first = verb.lower() in _FIRST_WORDS and text[len(verb) :][:1].isspace() and not _is_prose(text, verb)
    may_start = is_first or (verb.isupper() and (text != verb or verb == "SELECT"))
    return may_start and _UNFINISHED.match(code, end + len(quote)) is not None


def starts_as_sql(text: str) -> bool:
    """Enough for a text that is handed to a call that runs SQL."""
    start = _START.match(text)
    return start is not None and not _is_prose(text, start["verb"])


def is_like_sql(text: str) -> bool:
    statement = _STATEMENT.match(text)
    return statement is not None and not _is_prose(text, statement["verb"])


def _is_prose(text: str, from_verb: str) -> bool:
    """`Select a town from the menu` parses."""
    verb = from_verb.split()[0]
    if verb.isupper():
        return False
    bare = _QUOTED.sub("x", text)
    return bool(_ENGLISH.search(bare)) or (verb.istitle() and not _SIGN_OF_SQL.search(bare))


def long_strings(code: str) -> str:
    """Those in triple quotes that are like SQL."""
    return "\n;\n".join(each[2] for each in _LONG_STRING.finditer(code) if is_like_sql(each[2]))
