"""Cuts a SQLX file into its blocks. Dataform makes a template string of each statement, and so does this."""

import re
from collections import defaultdict
from typing import NamedTuple

from headwater.base.patterns import lazy_pattern
from headwater.sources.dataform.javascript import Token, Tokens, read_group

_HOLE = r"(?P<hole>\$\{)"
_IN_SQL = lazy_pattern(
    rf"""{_HOLE}|(?P<separator>---[^\S\n]*+$)|--[^\n]*+|/\*.*?(?:\*/|\Z)|(?P<quote>'''|\"\"\"|['"])|(?P<close>\}})
    |\b(?P<block>config|js|pre_operations|post_operations|incremental_where|input(?=[ ]"))(?:,?\s*"[\w-]+")*[ ]\{{
    # Dataform does not know these comments, but the database does.
    |\#[^\n$}}]*+""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_IN_QUOTES = {
    quote: lazy_pattern(rf"{_HOLE}|\\[\\'\"]|(?P<quote>{quote}{'' if len(quote) > 1 else '|$'})", re.MULTILINE)
    for quote in ("'", '"', "'''", '"""')
}


class Sqlx(NamedTuple):
    config: Tokens
    js: Tokens
    blocks: dict[str, list[Token]]
    """The statements of each kind of block. Those outside any block are under `query`."""


def read_sqlx(text: str) -> Sqlx:
    config: Tokens = ()
    js: Tokens = ()
    strings = defaultdict[str, list[list[Token]]](list, query=[[]])
    block, quote, at, done = "query", "", 0, 0
    while found := (_IN_QUOTES[quote] if quote else _IN_SQL).search(text, at):
        kind, at, parts = found.lastgroup, found.end(), strings[block][-1]
        if kind == "quote":
            quote = "" if quote else found[0]
        if kind not in ("hole", "separator", "block" if block == "query" else "close"):
            continue
        parts.append(Token("sql", done, found.start(), text[done : found.start()]))
        if kind == "hole":
            parts.append(read_group(text, *found.span()))
            at = parts[-1].end
        elif kind == "separator":
            strings[block].append([])
        elif kind == "close":
            block = "query"
        elif found["block"] in ("config", "js"):
            group = read_group(text, *found.span())
            at = group.end
            if found["block"] == "config":
                config = (group,)
            else:
                js += (*group.inside, Token("sign", at, at, ";"))
        else:
            block = found["block"]
            strings[block].append([])
        done = at
    strings[block][-1].append(Token("sql", done, len(text), text[done:]))
    return Sqlx(config, js, {name: [_string(parts) for parts in own] for name, own in strings.items()})


def _string(parts: list[Token]) -> Token:
    """Blank lines around the other blocks are left out, so that a statement starts where its SQL does."""
    first = next((at for at, part in enumerate(parts) if part.kind != "sql" or part.text.strip()), 0)
    return Token("string", parts[first].start, parts[-1].end, "", tuple(parts[first:]))
