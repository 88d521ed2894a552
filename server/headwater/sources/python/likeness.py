"""Tells SQL from prose and other text, before anything is parsed."""

import re

_PREAMBLE = r"(?:[\s(]|\\[nrt\n]|--.*?(?:\n|\\n)|/\*[\s\S]*?\*/|\{%[\s\S]*?%\}|\{\#[\s\S]*?\#\}|(?!))*+"
_OBJECT = r"(?:table|view|index|function|procedure|trigger|type|schema)"
_VERB = (
    r"(?:alter|begin|call|copy|create|declare|delete|do|drop|exec|execute|insert|merge|replace|select|update|use|with)"
)
_DDL = rf"(?:create|alter|drop)\s++(?:\w++\s++){{0,4}}?{_OBJECT}\s"
_COPY = r"copy\s[\s\S]{0,2000}?\b(?:from|to|into)\s++(?:std|['@])"
_SESSION = r"(?:begin|set|use|declare|truncate|do)\b[^;]{0,500}+;"
_STATEMENT = re.compile(
    rf"""{_PREAMBLE}(?:{_SESSION}{_PREAMBLE}){{0,9}}(?P<verb>
        select\b[\s\S]*?\bfrom\b | with\s[\s\S]*?\bas\s*+\( | update\s[\s\S]*?\bset\s
      | (?:insert|replace|merge)\s++(?:\w++\s++){{0,2}}(?:into|overwrite)\s | delete\s++(?:\w++\s++)?from\s
      | (?:insert|merge)\s++\S++\s[\s\S]*?\b(?:select|values|using)\b | {_DDL} | {_COPY}
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_START = re.compile(rf"{_PREAMBLE}(?P<verb>(?:{_VERB}|set|truncate)\s++\S)", re.IGNORECASE)
_IN_CODE = re.compile(
    rf"""['"]{_PREAMBLE}(?:
        select\b[\s\S]{{0,20000}}?(?<![^\s'"n])from\b(?![\w. ]+?\simport\s)
      | with\s[^;]{{0,200}}?\bas\s*+(?:\w++\s++){{0,2}}\( | update\s[\s\S]{{0,300}}?set\s
      | (?:insert|replace|merge|delete)\s[\s\S]{{0,200}}?\b(?:into|overwrite|from|select|values|using)\b
      | (?:call|exec|execute)\s++[\w.\[\]{{}}]++\s*+[(@] | {_DDL} | {_COPY} | {_SESSION}
    )""",
    re.VERBOSE,
)
_TABLE_CALL = re.compile(r"\.table\(|saveastable\(|insertinto\(|writeto\(|to_sql\(|read_sql|\.forname\(|\.sql\(")
_LONG_STRING = re.compile(r"(\"{3}|'{3})(.*?)\1", re.DOTALL)
_QUOTED = re.compile(r"""'[^']*+'|"[^"]*+"|--.*|/\*[\s\S]*?\*/""")
_ENGLISH = re.compile(r"\s(?:the|an|your|this|that|these|which|you|please|was|failed)\s|\w[.!?:]\s*+\Z")
_SIGN_OF_SQL = re.compile(r"[*=(_]|\w\.\w|\b(?:FROM|SET|INTO|TABLE)\b")


def may_hold_sql(code: str) -> bool:
    """A quick test of a whole program."""
    lowered = code.lower()
    return bool(_TABLE_CALL.search(lowered) or _IN_CODE.search(lowered))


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
