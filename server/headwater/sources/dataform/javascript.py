"""Reads JavaScript into tokens, nested by their brackets. Any text gives a result."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from headwater.base.patterns import lazy_pattern

_TOKEN = lazy_pattern(
    r"""(?:\s++|//[^\n]*+|/\*.*?(?:\*/|\Z)|(?!))*+
    (?:(?P<number>\d[\w.]*+)|(?P<word>[\w$]++)|(?P<quote>["'`])|(?P<open>[(\[{])|(?P<close>[)\]}]|\Z)
    |(?P<sign>\.\.\.|=>|[=!]==?|&&|\|\||\?\?|.))""",
    re.VERBOSE | re.DOTALL,
)
_REGEX = lazy_pattern(r"/(?:\\.|\[(?:\\.|[^\]\n\\]|(?!))*+\]|[^/\n\\\[]|(?!))++/\w*")
_ESCAPE = r"(?P<escape>\\(?:u\{\w+\}|u\w{4}|x\w\w|\r\n|[\s\S]))"
_IN_STRING = {
    "'": lazy_pattern(rf"{_ESCAPE}|['\n]|\Z"),
    '"': lazy_pattern(rf'{_ESCAPE}|["\n]|\Z'),
    "`": lazy_pattern(rf"{_ESCAPE}|(?P<hole>\$\{{)|`|\Z"),
}
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "v": "\v", "\n": "", "\r\n": ""}
_MAX_DEPTH = 60


class Token(NamedTuple):
    kind: str
    """`word`, `number`, `sign`, `regex`, `string` or an opening bracket. A string holds `text`, `escape` and `{`."""
    start: int
    end: int
    text: str = ""
    inside: tuple["Token", ...] = ()
    starts_line: bool = False


Tokens = tuple[Token, ...]


def read_group(text: str, start: int, inside: int, kind: str = "{", depth: int = 0) -> Token:
    """All from `inside` up to the bracket that closes the one at `start`."""
    tokens, at = list[Token](), inside
    while depth < _MAX_DEPTH and (found := _TOKEN.match(text, at)):
        group = found.lastgroup or ""
        first, written = found.start(group), found[group]
        if group == "close":
            return Token(kind, start, found.end(), "", tuple(tokens))
        expects_value = not tokens or tokens[-1].kind == "sign" or tokens[-1].text == "return"
        if group == "open":
            token = read_group(text, first, first + 1, written, depth + 1)
        elif group == "quote":
            token = _read_string(text, first, depth + 1)
        elif written == "/" and expects_value and (regex := _REGEX.match(text, first)):
            token = Token("regex", *regex.span())
        else:
            token = Token(group, first, found.end(), written)
        tokens.append(token._replace(starts_line="\n" in text[at:first]))
        at = token.end
    return Token(kind, start, len(text))


def _read_string(text: str, start: int, depth: int) -> Token:
    parts, at = list[Token](), start + 1
    while found := _IN_STRING[text[start]].search(text, at):
        parts.append(Token("text", at, found.start(), text[at : found.start()]))
        if found.lastgroup is None:
            at = found.end()
            break
        is_hole = found.lastgroup == "hole"
        parts.append(
            read_group(text, *found.span(), depth=depth)
            if is_hole
            else Token("escape", *found.span(), _meaning(found[0]))
        )
        at = parts[-1].end
    return Token("string", start, at, "", tuple(parts))


def _meaning(escape: str) -> str:
    if code := re.fullmatch(r"\\[ux]\{?([\da-fA-F]{1,4})\}?", escape):
        return chr(int(code[1], 16)).encode(errors="replace").decode()
    return _ESCAPED.get(escape[1:], escape[1:])


def split(tokens: Tokens, *signs: str) -> list[Tokens]:
    cuts = [at for at, token in enumerate(tokens) if token.kind == "sign" and token.text in signs]
    return [tokens[low + 1 : high] for low, high in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]


def entries(group: Token) -> list[Tokens]:
    return [entry for entry in split(group.inside, ",") if entry]


def statements(tokens: Tokens) -> Iterator[Tokens]:
    """A semicolon may be left out before a word that starts a line, or that follows a block."""
    for part in split(tokens, ";"):
        first = 0
        for at, token in enumerate(part[1:], 1):
            if token.kind == "word" and part[at - 1].kind != "sign" and (token.starts_line or part[at - 1].kind == "{"):
                yield part[first:at]
                first = at
        if part:
            yield part[first:]


class Function(NamedTuple):
    parameter: str
    """The first, if it is a plain name."""
    body: Tokens


def function_in(tokens: Tokens) -> Function | None:
    if len(tokens) > 2 and tokens[1].kind == "sign" and tokens[1].text == "=>":
        return Function((tokens[0].inside or tokens)[0].text, tokens[2:])
    if len(tokens) == 3 and tokens[0].text == "function":
        return Function((tokens[1].inside or tokens[1:])[0].text, tokens[2:])
    return None


def calls(tokens: Tokens, *names: str) -> Iterator[tuple[Token, Token]]:
    """The name and the arguments of each call, at any depth."""
    for at, token in enumerate(tokens):
        if token.kind == "(" and at and tokens[at - 1].text in names:
            yield tokens[at - 1], token
        yield from calls(token.inside, *names)
