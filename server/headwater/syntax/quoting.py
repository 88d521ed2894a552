"""Where quotes and comments end, for both the lexer and the scanner."""

import re
from functools import cache

from headwater.base.patterns import lazy_pattern
from headwater.dialects.record import Dialect

DOLLAR_TAG = r"(?<![\w$])\$(?:[^\W\d]\w*+)?\$"

PASSIVE_COMMAND = (
    r"\\(?:if|elif|else|endif|q?echo|warn|p?set|unset|[gs]etenv|print|prompt|timing|encoding|cd|[aoptx])\b[^\n]*+"
)
"""A command of psql that may stand inside a statement without ending it."""

PLAIN_COMMENT = r"/\*(?!M?!)(?:[^*/]++|\*(?!/)|/(?!\*)|(?!))*+\*/"
"""A block comment that ends at the same place in every dialect."""

_Q_QUOTED = r"""(?:(?<=\b[qQ])|(?<=\b[nN][qQ]))'(?:\[.*?\]|\(.*?\)|\{.*?\}|<.*?>|(?P<mark>[^\s\[({<]).*?(?P=mark))'"""
_COMMENT_MARK = lazy_pattern(r"/\*|\*/")
_QUOTED_TAG = lazy_pattern(r'"(\{\{[^{}"]*+"[^{}]*+\}\})"')
"""A name that is one tag of a template, whose own quotes would end it."""
_EXTENSION_SCHEMA = "@extschema@."
_ODD_SPACES = "\xa0\ufeff\u200b\u3000\x1a\x00"


def plain_spaces(text: str) -> str:
    """The text with ordinary line ends and spaces, at the same offsets."""
    if "\r" in text:
        text = text.replace("\r\n", " \n").replace("\r", "\n")
    for space in _ODD_SPACES:
        if space in text:
            text = text.replace(space, " ")
    return text


def _enclosed(quote: str, *, escapes: bool, one_line: bool) -> str:
    closing = r"\]" if quote == "[" else quote
    barred = closing + (r"\\" if escapes else "") + (r"\n" if one_line else "")
    escape = r"|\\." if escapes else ""
    return rf"{re.escape(quote)}(?:[^{barred}]++|{closing}{closing}{escape}|(?!))*+{closing}"


def string_pattern(dialect: Dialect, *, one_line: bool = False) -> str:
    """Matches from the opening quote. With `one_line`, only plain strings that are quick to find the end of."""
    plain = "|".join(
        _enclosed(quote, escapes=dialect.backslash_escapes, one_line=one_line) for quote in dialect.string_quotes
    )
    special = []
    if dialect.triple_quotes:
        plain = f"(?!'''|\"\"\")(?:{plain})"
        special += [rf"{q}{{3}}(?:[^{q}\\]++|\\.|{q}(?!{q}{q})|(?!))*+{q}{{3}}" for q in dialect.string_quotes]
    if dialect.raw_strings:
        plain = rf"(?<!\b[rR])(?:{plain})"
        special += [rf"(?<=\b[rR]){quote}[^{quote}]*+{quote}" for quote in dialect.string_quotes]
    if dialect.escape_strings:
        plain = rf"(?<!\b[eE])(?:{plain})"
        special.append(r"(?<=\b[eE])" + _enclosed("'", escapes=True, one_line=False))
    if dialect.q_quotes:
        plain = rf"(?<!\b[qQ])(?<!\b[nN][qQ])(?:{plain})"
        special.append(_Q_QUOTED)
    return plain if one_line else "|".join([plain, *special])


def name_pattern(dialect: Dialect, *, one_line: bool = False) -> str:
    return "|".join(_enclosed(quote, escapes=False, one_line=one_line or quote != '"') for quote in dialect.name_quotes)


def line_comment_pattern(dialect: Dialect) -> str:
    marks = "|".join(dialect.line_comments).replace("//", "(?<![:/])//")  # Not those of a URL.
    if dialect.dashes_may_subtract:
        marks = marks.replace("--", r"(?<![\w)`])(?<![\w)`] )--|--(?![\w(`@])")
    return rf"(?:{marks})[^\n]*+"


def opener_pattern(dialect: Dialect) -> str:
    """Matches what opens a quote or a block comment."""
    openers = [f"[{re.escape(dialect.string_quotes + dialect.name_quotes)}]"]
    openers.append(r"/\*(?!M?!)" if dialect.versioned_comments else r"/\*")
    if dialect.dollar_quotes:
        openers.append(DOLLAR_TAG)
    return "|".join(openers)


def closing_offset(text: str, opener: str, start: int, end: int, dialect: Dialect) -> int | None:
    """The offset after the quote or comment that `opener` opens at `start`, unless it is never closed."""
    if opener == "/*":
        return _comment_end(text, start, end, dialect)
    if opener[0] == "$":
        found = text.find(opener, start + len(opener), end)
        return found + len(opener) if found >= 0 else None
    match = _quoted(dialect).match(text, start, end)
    return match.end() if match else None


def _comment_end(text: str, start: int, end: int, dialect: Dialect) -> int | None:
    first = text.find("*/", start + 2, end)
    if first < 0:
        return end if dialect.end_closes_comments else None
    if dialect.nested_comments and text.find("/*", start + 2, first) >= 0:
        depth = 0
        for mark in _COMMENT_MARK.finditer(text, start, end):
            depth += 1 if mark[0] == "/*" else -1
            if not depth:
                return mark.end()
        return None
    return first + 2


@cache
def _quoted(dialect: Dialect) -> re.Pattern[str]:
    return re.compile(f"{string_pattern(dialect)}|{name_pattern(dialect)}", re.DOTALL)


def without_client_marks(text: str, dialect: Dialect) -> str:
    """Blanks psql's commands, an extension's own schema, and the marks around the code in `/*!50001 … */`."""
    # One character is far quicker to rule out than several.
    if "@" in text:
        text = text.replace(_EXTENSION_SCHEMA, " " * len(_EXTENSION_SCHEMA))
    if "{" in text and '"{{' in text and '"' in dialect.name_quotes:
        text = _QUOTED_TAG.sub(r" \1 ", text)
    if dialect.versioned_comments and ("/*!" in text or "/*M!" in text):
        marks = r"/\*M?!\d*|\*/"
    elif dialect.backslash_commands and "\\" in text and re.search(PASSIVE_COMMAND, text):
        marks = PASSIVE_COMMAND
    else:
        return text
    kept = rf"{_quoted(dialect).pattern}|{line_comment_pattern(dialect)}|/\*(?!M?!).*?(?:\*/|\Z)"
    return re.sub(rf"(?s)({kept})|{marks}", lambda match: match[1] or " " * len(match[0]), text)
