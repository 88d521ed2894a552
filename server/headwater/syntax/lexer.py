"""The one lexer. Placeholders and variables are kinds of token, and `words` says what stands for each kind."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from operator import itemgetter

from msgspec import Struct

from headwater.base.patterns import lazy_pattern
from headwater.dialects.record import Dialect
from headwater.dialects.reserved import word_set
from headwater.model import names
from headwater.syntax import quoting, rows
from headwater.syntax.keyword_search import may_hold
from headwater.syntax.words import (
    FRAGMENT,
    NUMBER,
    PLACEHOLDER,
    QUOTED,
    REPEATS,
    RESERVED,
    STRING,
    TEMPLATED,
    UNCLOSED,
    VARIABLE,
    ends_operand,
    is_identifier,
)

Lexeme = tuple[str, int, int]
"""A token's word, start and end."""

MAX_TOKENS = 1_000_000

_REPEATS_READ = 50
"""How many literal `INSERT`s with one head are read. The rest of such a run is a dump's data: only its names count."""
_KINDS = {"string": STRING, "number": NUMBER, "quoted": QUOTED, "variable": VARIABLE, "parameter": PLACEHOLDER}
_BEFORE_NAMES = word_set("EXISTS FUNCTION INDEX LIMIT PROCEDURE SCHEMA TABLE TO UPDATE USE VIEW")
_STARTS_KEYS = lazy_pattern(r"(?:ORDER|GROUP|PARTITION)\s+BY\b", re.IGNORECASE)
_NOT_ASCII = r"[^\x00-\x7f]"
_PLAIN_WORD = r"""[A-Za-z_][A-Za-z0-9_]*+(?![^\x00-!(-;=-?A-z|-\x7f])"""
"""It does not touch a quote, any of `#$%&<@{`, or what is beyond ASCII, any of which may make more of it."""
_PLAIN_MARK = r"[,)]|\.(?!\.)|\((?!\+\))"
_PLAIN_SIGN = rf"{_PLAIN_MARK}|[;*+>!\]}}]|=>?|->?|/(?!\*)|<(?![\w%])|\|\|?|:[:=]|:(?![\w'\"])"
_ESCAPES = {r"\n": "\n", r"\t": "\t", r"\r": ""}


class Token(Struct, frozen=True, gc=False):
    word: str
    text: str
    start: int
    end: int

    @property
    def is_name(self) -> bool:
        return is_identifier(self.word)


def tokens_in(text: str, start: int, end: int, dialect: Dialect) -> Iterator[Token]:
    return (Token(word, text[first:last], first, last) for word, first, last in scan(text, start, end, dialect))


def words_of(tokens: list[Lexeme]) -> list[str]:
    return list(map(itemgetter(0), tokens))


def lex(text: str, start: int, end: int, dialect: Dialect) -> list[Lexeme]:
    """The tokens to parse. It stops somewhere after `MAX_TOKENS` of them."""
    tokens: list[Lexeme] = []
    if end - start > rows.FEWEST_CHARACTERS and may_hold(text[start:end], "VALUES"):
        _add_without_data(tokens, text, start, end, dialect)
    else:
        _add(tokens, text, start, end, dialect)
    return tokens


def _add(
    tokens: list[Lexeme], text: str, start: int, end: int, dialect: Dialect, word: str = "", stops: tuple[str, ...] = ()
) -> bool:
    """Adds what `scan` would give after `word`, up to and including any of the `stops`. Tells whether it met one.

    One search gives a whole run of plain tokens, which is far quicker than a match for each.
    """
    pattern, kinds = _plain_tokens(dialect, stops)
    count = len(tokens)
    while start < end and len(tokens) <= MAX_TOKENS:
        is_long = end - start > MAX_TOKENS
        found = _first_groups(pattern, text, start, end) if is_long else pattern.findall(text, start, end)
        for gap, spelt, other, sign in found:
            first = start + len(gap)
            if spelt:
                start = first + len(spelt)
                tokens.append((spelt.upper(), first, start))
            elif other:
                start = first + len(other)
                tokens.append((kinds[other[0]], first, start))
            if sign:
                tokens.append((sign, start, start := start + 1))
        previous = tokens[-1][0] if len(tokens) > count else word
        if start == end or not (token := next(scan(text, start, end, dialect, previous), None)):
            break
        tokens.append(token)
        if token[0] in stops:
            return True
        start = token[2]
    return False


def _first_groups(pattern: re.Pattern[str], text: str, start: int, end: int) -> Iterator[tuple[str, ...]]:
    """Like `findall`, in bounded memory."""
    return (match.groups("") for match in islice(pattern.finditer(text, start, end), MAX_TOKENS))


def _add_without_data(tokens: list[Lexeme], text: str, start: int, end: int, dialect: Dialect) -> None:
    """Leaves out rows that differ from an earlier one only in literals, and folds a long run of like `INSERT`s."""
    previous_head, count, word = "", 0, ""
    while _add(tokens, text, start, end, dialect, word, ("INSERT", "REPLACE")):
        word, first, start = tokens[-1]
        if not (head := rows.ROWS_HEAD.match(text, first, end)):
            continue
        previous_head, count = head[0], count + 1 if head[0] == previous_head else 1
        repeats = rows.repeated_inserts(text, first, end, dialect)[1:] if count >= _REPEATS_READ else []
        for low, high in rows.repeated_rows(text, head.end(), end, dialect):
            _add(tokens, text, start, low, dialect)
            word, start = "", high
        if len(repeats) > 1:
            _add(tokens, text, start, repeats[0], dialect)
            tokens.append((REPEATS, repeats[0], repeats[-1]))
            word, start = "", repeats[-1]


def scan(text: str, start: int, end: int, dialect: Dialect, word: str = "") -> Iterator[Lexeme]:
    """Every token, made only as it is asked for. `word` is that of the one before."""
    while start < end:
        offset, start = start, end
        for match in _token_pattern(dialect).finditer(text, offset, end):
            group = match.lastgroup
            if group is None:
                return
            first, last = match.span(group)
            if group == "word":
                word = match[group].upper()
            elif group == "sign" or group == "symbol":
                word = match[group]
            elif group == "name":
                if text[first] == "&" and dialect.has_bitwise_and and ends_operand(word) and word not in _BEFORE_NAMES:
                    word, start = "&", first + 1
                    yield word, first, start
                    break
                word, last = _name(text, first, last, dialect)
                if last < match.end():
                    start = last
                    yield word, first, last
                    break
            elif group == "opener":
                closed = quoting.closing_offset(text, match[group], first, end, dialect)
                if closed is None or match[group] != "/*":
                    word = UNCLOSED if closed is None else STRING
                    yield word, first, closed or end
                start = closed or end
                break
            else:
                word = _KINDS[group]
            yield word, first, last


def _name(text: str, start: int, end: int, dialect: Dialect) -> tuple[str, int]:
    """The word for a name that may hold placeholders, and its end. A keyword that touches one stays apart."""
    holes = [hole.span() for hole in _placeholder_pattern(dialect).finditer(text, start, end)]
    head = text[start : holes[0][0] if holes else end].upper()
    if not holes or head in RESERVED:
        # `is_word` looks at the first character alone, so `#t` needs a letter before it.
        return f"_{head}" if head[0] in "#$" else head, holes[0][0] if holes else end
    tail = holes[-1][1]
    if text[tail:end].upper() in RESERVED or _STARTS_KEYS.match(text, tail):
        end = tail
    if sum(last - first for first, last in holes) < end - start:
        return TEMPLATED, end
    return FRAGMENT if names.FRAGMENT_PREFIX in text[start:end] else PLACEHOLDER, end


def string_interior(text: str, start: int, end: int, dialect: Dialect) -> tuple[int, int, str]:
    """The span inside a string's quotes, and the quote that is escaped there, if one is."""
    if text[start] == "$":
        width = text.index("$", start + 1) + 1 - start
        return start + width, end - width, ""
    quote = text[end - 1]
    opening = text.index(quote, start)
    if text.endswith(("q", "Q"), start, opening):
        return opening + 2, end - 2, ""
    width = 3 if dialect.triple_quotes and text.startswith(quote * 3, opening, end) else 1
    return opening + width, end - width, quote


def string_value(written: str, dialect: Dialect) -> str:
    plain = written.removeprefix("N")
    if plain[0] == "'" and "'" not in (value := plain[1:-1]) and "\\" not in value:
        return value
    start, end, quote = string_interior(written, 0, len(written), dialect)
    value = written[start:end]
    if not quote:
        return value
    if "\\" in value and (dialect.backslash_escapes or written[0] in "eE"):
        escape = rf"\\([\Wntr])|{quote}({quote})"  # Before another letter, a backslash is part of a pattern or a path.
        return re.sub(escape, lambda match: _ESCAPES.get(match[0], match[1] or quote), value)
    return value.replace(quote * 2, quote)


def quoted_name(written: str) -> str:
    """What stands between the quotes."""
    closer = written[-1]
    return written[3 if written[0] in "uU" else 1 : -1].replace(closer * 2, closer)


@cache
def _placeholder_pattern(dialect: Dialect) -> re.Pattern[str]:
    """The placeholders that may be part of a name."""
    typed = r"(?::[^{}]++)?" if dialect.named_expressions else ""
    # With a hyphen in it, it is hardly a struct of one field.
    typed = typed or (r"(?::[^\W\d]\w*+-[^\W\d][\w-]*+)?" if dialect.brace_values else r"(?::[\w.=-]++)?")
    ampersand = r"&&?\w++\.?" if dialect.dot_ends_placeholder else r"&&?[^\W\d]\w*+"
    return re.compile(
        rf"{names.PLACEHOLDER.pattern}|\$\{{(?:[^{{}}]|\{{[^{{}}]*+\}}|(?!))*+\}}|[#]\{{\w++\}}"
        rf"|{names.UNQUOTED_PLACEHOLDER}|\{{[\w.]*+{typed}\}}|(?<![^\W_])(?<!\))%[sd](?![^\W_])"
        + (rf"|(?<![^\W_])(?<!&){ampersand}" if dialect.has_bitwise_and else f"|{ampersand}")
    )


def _gap_pattern(dialect: Dialect) -> str:
    comment = f"{quoting.line_comment_pattern(dialect)}|{quoting.PLAIN_COMMENT}"
    return rf"\s*+(?:(?:{comment}|\{{%[^{{}}]*?%\}}|\{{\#[^{{}}]*?\#\}})\s*+|(?!))*+"


@cache
def _plain_tokens(dialect: Dialect, stops: tuple[str, ...]) -> tuple[re.Pattern[str], dict[str, str]]:
    """A pattern for the tokens that are told at a glance, and the kinds of those not spelt out, by first character.

    Its groups are a gap, a token that is spelt out or else another, and a mark that touches it. Where no such token is
    next, it passes all the rest and its groups are empty.
    """
    word = f"(?!(?i:{'|'.join(stops)})){_PLAIN_WORD}" if stops else _PLAIN_WORD
    others = (
        rf"(?:0x[0-9a-fA-F]*+|[0-9]++(?:\.[0-9]++|))(?![\w.${{]|{_NOT_ASCII})",
        f"[nN]?(?:{quoting.string_pattern(dialect, one_line=True)})",
        f"(?![{dialect.string_quotes}])(?:{quoting.name_pattern(dialect)})",
        rf"(?=@)(?<![\w$#])(?>{dialect.sigils})(?![\w$#@&{{<%?]|{_NOT_ASCII})",
    )
    kinds = {
        **dict.fromkeys(dialect.name_quotes, QUOTED),
        **dict.fromkeys(f"{dialect.string_quotes}nN", STRING),
        **dict.fromkeys("0123456789", NUMBER),
        "@": VARIABLE,
    }
    token = f"(?:({word}|{_PLAIN_SIGN})|({'|'.join(others)}))"
    gap = rf"\s*+(?:(?![-#/{{])|{_gap_pattern(dialect)})"
    return re.compile(rf"({gap}){token}({_PLAIN_MARK}|)|.+", re.DOTALL), kinds


@cache
def _token_pattern(dialect: Dialect) -> re.Pattern[str]:
    hole = _placeholder_pattern(dialect).pattern
    # To a database any character beyond ASCII may be part of a name. `\w` would leave out combining marks.
    letter = r"(?:\w|[^\x00-\x7f\s])"
    marks = rf'|#|@(?=[A-Za-z]|{hole})|@"[^"\n]*+"' if dialect.hash_names else ""
    rest = rf"(?:{hole}|{letter}++{marks}|\$(?!\$)|(?!))*+"
    after_digits = rf"(?!{letter}|\$(?!\$)|\{{)|(?=(?i:{'|'.join(sorted(RESERVED))}|END)\b)"
    if dialect.letters_end_numbers:
        after_digits += r"|(?<![_xX])(?=[A-Za-z])"
    digits = "[0-9]++" if dialect.digits_start_names else "[0-9][0-9_]*+"
    exponent = r"[eE][+-]?[0-9]++"
    return re.compile(
        rf"{_gap_pattern(dialect)}(?:(?P<word>{_PLAIN_WORD})|(?P<sign>{_PLAIN_SIGN})"
        rf"|(?P<string>(?:[nN]?[qQ]|[eEnNxX]|[rRbB]{{1,2}}|[uU]&|_utf8\w*+)?(?:{quoting.string_pattern(dialect)}))"
        rf"|(?P<number>{digits}\.(?!\.)(?:{digits})?(?:{exponent})?(?:(?i:BD|[DF])\b)?"
        rf"|{digits}{exponent}(?i:BD|[DF])\b"
        rf"|(?:0[xX][0-9a-fA-F_]*+|0[bBoO][0-7_]++|{digits}(?:{exponent})?)(?:{after_digits}))"
        rf"""|(?P<quoted>(?:[uU]&(?="))?(?:{quoting.name_pattern(dialect)})|`[^`\n]*+`)"""
        rf"|(?P<opener>{quoting.opener_pattern(dialect)})"
        rf"|(?P<variable>(?:(?<![\w$#])(?:{dialect.sigils})"
        rf"""|(?:(?<![\w:)\]\['"`}}])|(?<=(?i:\barray\[))):\w++){rest})"""
        rf"|(?P<name>(?:{hole}|{letter}|(?<![\w$#])(?:{dialect.signed_names or '(?!)'})){rest})"
        rf"""|(?P<parameter>(?<![\w:)\]\['"`}}]):(?:'\w++'|"\w++")|(?<![\w$#])\$\w++(?!\$){rest})"""
        r"|(?P<symbol>:=|::|=>|->|\|\||\.\.|\(\+\)|\S))?",
        re.DOTALL,
    )
