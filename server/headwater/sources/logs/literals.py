"""Strips the comments and the literals from statements, quickly enough for millions of them.

One pass of one pattern cuts a statement into code and literals. Only code that has not been seen before is looked at
more closely, to find the few places where what looks like a literal is a name, a position or more code. A statement
that comes again and again is spared even that pass: see `fingerprints`.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from operator import itemgetter

from headwater.base.patterns import lazy_pattern
from headwater.dialects.record import Dialect
from headwater.dialects.reserved import word_set
from headwater.dialects.table import get_dialect
from headwater.model.files import PlacedChunk
from headwater.model.names import MASKED
from headwater.model.statements import Chunk
from headwater.sources.logs.fingerprints import FingerprintCache, Lexeme
from headwater.syntax import quoting
from headwater.syntax.redaction import Redactor

STRING = f"'{MASKED}'"
NUMBER = "0"
_WORD = "_"

_MAX_CACHED = 16_000_000
"""In characters of the statements."""
_MAX_FINGERPRINTS = 8
"""For one skeleton. If each of its statements has a different comment, their fingerprints never match."""
_DEEPEST_COMMENT = 4
_NUMBER = r"0[xXbBoO][0-9a-fA-F_]++|[0-9][0-9_]*+(?:\.[0-9_]*+|(?!))?+(?:[eE][+-]?[0-9]++|(?!))?+"
_SMALL_NUMBER = lazy_pattern(r"[0-9]{1,4}")
_PLAIN_NUMBER = lazy_pattern(r"[0-9]+(?:\.[0-9]+)?")
_NAME_STRING = lazy_pattern(r"""(['"])[\w .,$"`-]{0,255}\1""")
_STRING_PREFIX = lazy_pattern(r"(?<![\w$])(?:[nN]?[qQ]|[eEnNxX]|[rRbB]{1,2}|[uU]&|_utf8\w*|_binary)$")
_SIGN = lazy_pattern(r"(?:(?<=[(,=<>*/\[])|(?<=[(,=<>*/\[] ))[-+] ?$")
_FOREIGN_LANGUAGE = lazy_pattern(r"\bLANGUAGE\s++(?!(?:PLPG)?SQL\b)", re.IGNORECASE)
_STAGE_PATH = lazy_pattern(r"""(@(?:[\w.$%~]|"[^"]*+"|(?!))++)/[^\s(),;]++""")
_VALUE = r"(?:'\?'|0|NULL|TRUE|FALSE)(?:::\w+)?"
_LISTS = (
    lazy_pattern(rf"(\bIN ?\( ?{_VALUE}|\[ ?{_VALUE})(?: ?, ?{_VALUE}|(?!))++(?= ?[)\]])", re.IGNORECASE),
    lazy_pattern(
        rf"(\( ?{_VALUE}(?: ?, ?{_VALUE}|(?!))*+ ?\))(?: ?, ?\( ?{_VALUE}(?: ?, ?{_VALUE}|(?!))*+ ?\)|(?!))++",
        re.IGNORECASE,
    ),
    lazy_pattern(r"('\?')(?: '\?'|(?!))++"),
)
"""Lists of literals. Only the first item of each is kept."""

_KEY_LISTS = word_set("CLUSTER DISTRIBUTE GROUP ORDER SIBLINGS SORT")
_KEY_GROUPS = word_set("CUBE ROLLUP SETS")
_AFTER_KEYS = word_set("; EXCEPT FETCH FOR HAVING INTERSECT INTO LIMIT MINUS OFFSET QUALIFY ROWS SELECT UNION VALUES")
_SIZED_TYPES = word_set(
    "BINARY BIT CHAR CHARACTER DATETIME2 DECIMAL FLOAT NCHAR NUMBER NUMERIC NVARCHAR TIME TIMESTAMP TIMESTAMP_LTZ "
    "TIMESTAMP_NTZ TIMESTAMP_TZ TIMESTAMPTZ VARBINARY VARCHAR VARCHAR2 VARYING"
)
_BEFORE_EXPRESSIONS = word_set("AND BETWEEN BY CASE DEFAULT DISTINCT ELSE LIKE NOT ON OR RETURN SELECT THEN WHEN WHERE")


class _Slot(Enum):
    """What may stand between two pieces of code."""

    NOTHING = auto()
    """A comment, or the end."""
    VALUE = auto()
    POSITION = auto()
    """`GROUP BY 1`, or the size of a type."""
    NAME = auto()
    BODY = auto()


@dataclass(slots=True)
class _Skeleton:
    code: list[str]
    slots: list[_Slot]
    significant: Callable[[list[str]], object]
    """Picks the literals that may change the result."""
    results: dict[object, str] = field(default_factory=dict)
    fingerprints_added: int = 0


class LiteralMasker:
    def __init__(self, dialect: str, *, is_in_body: bool = False) -> None:
        self._dialect = dialect
        self._lexicon = lexicon = get_dialect(dialect)
        self._is_in_body = is_in_body
        # pg_stat_statements puts `$1` even where no parameter may stand, as in `interval $1`.
        self._masks_parameters = not is_in_body and "$" not in get_dialect(dialect).pseudo_prefixes
        pattern = _splitting_pattern(lexicon)
        self._split, self._stride = pattern.split, pattern.groups + 1
        self._tokens = re.compile(rf"\s++|{quoting.name_pattern(lexicon)}|[\w$]++|.", re.DOTALL).findall
        self._openers = (*lexicon.line_comments, "/*")
        self._skeletons: dict[str, _Skeleton] = {}
        self._fingerprints = FingerprintCache()
        self._cached = 0
        self._body_masker: LiteralMasker | None = None

    def mask(self, sql: str) -> str | None:
        """The statement on one line, with `'?'` for each string and `0` for each number. None if a quote is open."""
        return self._fingerprints.get(sql) or self._lexed(sql)

    def _lexed(self, sql: str) -> str | None:
        pieces, stride = self._split(sql), self._stride
        if sql and pieces[-stride - 2] is not None:
            return None
        key = "'".join(pieces[1::stride])  # No code holds a quote, outside a name.
        skeleton = self._skeletons.get(key)
        if skeleton is None:
            skeleton = self._skeletons[key] = self._skeleton(pieces[1::stride])
        significant = skeleton.significant(pieces)
        result = skeleton.results.get(significant)
        if result is None:
            result = skeleton.results[significant] = self._filled(skeleton, pieces[2::stride])
            self._count_as_cached(sql)
        elif skeleton.fingerprints_added < _MAX_FINGERPRINTS:
            skeleton.fingerprints_added += 1
            self._fingerprints.add(sql, _lexemes(pieces[1::stride], skeleton.slots, pieces[2::stride]), result)
            self._count_as_cached(sql)
        return result

    def _count_as_cached(self, sql: str) -> None:
        self._cached += len(sql)
        if self._cached > _MAX_CACHED:
            self._skeletons, self._fingerprints, self._cached = {}, FingerprintCache(), 0

    def _skeleton(self, pieces: list[str]) -> _Skeleton:
        has_sql_body = not self._is_in_body and not any(map(_FOREIGN_LANGUAGE.search, pieces))
        walk, code, slots = _SlotFinder(self._lexicon, has_sql_body), [], []
        for piece in pieces:
            opener = next((opener for opener in self._openers if piece.endswith(opener)), "")
            tokens = self._tokens(piece.removesuffix(opener))
            plain = "".join([self._plain(token) for token in tokens])
            code.append(f"{plain.rstrip()} " if opener else plain)
            walk.read([token.upper() for token in tokens if not token.isspace()])
            slots.append(_Slot.NOTHING if opener else walk.slot())
        significant = [2 + n * self._stride for n, slot in enumerate(slots) if slot not in (_Slot.NOTHING, _Slot.VALUE)]
        return _Skeleton(code, slots, itemgetter(0, *significant))

    def _plain(self, token: str) -> str:
        if token.isspace():
            return " "
        return STRING if token[0] == "$" and token[1:].isdigit() and self._masks_parameters else token

    def _filled(self, skeleton: _Skeleton, literals: list[str]) -> str:
        parts: list[str] = []
        for code, slot, literal in zip(skeleton.code, skeleton.slots, literals, strict=True):
            if parts and parts[-1].endswith(" "):
                code = code.lstrip(" ")
            if slot is _Slot.NOTHING or not literal:
                parts += [code] if code else []
            else:
                decoration = _SIGN if literal[0].isdigit() else _STRING_PREFIX
                found = decoration.search(code, max(len(code) - 12, 0))
                parts.append(code[: found.start() if found else None] + self._replacement(slot, literal))
        text = "".join(parts).strip("; ")
        if self._lexicon.has_stages:
            text = _STAGE_PATH.sub(rf"\1/{MASKED}", text)
        for pattern in _LISTS:
            text = pattern.sub(r"\1", text)
        return text

    def _replacement(self, slot: _Slot, literal: str) -> str:
        if literal[0].isdigit():
            return literal if slot is _Slot.POSITION and _SMALL_NUMBER.fullmatch(literal) else NUMBER
        if slot is _Slot.NAME and _NAME_STRING.fullmatch(literal):
            return literal
        if slot is _Slot.BODY and literal[0] == "$":
            self._body_masker = self._body_masker or LiteralMasker(self._dialect, is_in_body=True)
            width = literal.index("$", 1) + 1
            if body := self._body_masker.mask(literal[width:-width]):
                return f"$$ {body} $$"
        return STRING


def without_bare_values(masked: str, dialect: str, chunk: Chunk) -> str:
    """Also masks each word of a masked statement that its IR does not show to be a name or a keyword."""
    parts: list[str] = []
    done = 0
    for start, end in Redactor(masked, dialect, [PlacedChunk(0, len(masked), chunk)]).hidden(masked, 0, len(masked)):
        is_quoted, is_number = masked[start - 1] in "'\"`", masked[start:end].lstrip(".")[:1].isdigit()
        is_in_url = masked.endswith("://", 0, start) or (masked[start] in "?;#" and not is_quoted)
        parts += masked[done:start], "" if is_in_url else MASKED if is_quoted else NUMBER if is_number else _WORD
        done = end
    return "".join([*parts, masked[done:]])


class _SlotFinder:
    """Follows the code of a statement just far enough to tell what its next literal is."""

    def __init__(self, lexicon: Dialect, has_sql_body: bool) -> None:
        self._lexicon = lexicon
        self._has_sql_body = has_sql_body
        self._seen = ["", "", ";"]
        self._takes_positions = [False]
        """For each open bracket."""
        self._sets_path = False

    def read(self, tokens: list[str]) -> None:
        seen, levels = self._seen, self._takes_positions
        for token in tokens:
            if token in ("(", "["):
                levels.append(token == "(" and self._opens_positions())
            elif token in (")", "]") and len(levels) > 1:
                levels.pop()
            elif token == "BY":
                levels[-1] = seen[-1] in _KEY_LISTS
            elif token in _AFTER_KEYS:
                levels[-1] = self._sets_path = False
            elif token in ("SEARCH_PATH", "SCHEMA") and (seen[-2:] == [";", "SET"] or seen[-3:-1] == [";", "SET"]):
                self._sets_path = True
            seen.append(token)

    def slot(self) -> _Slot:
        before, last = self._seen[-2:]
        self._seen.append(STRING)
        if self._takes_positions[-1] and last in ("BY", ",", "("):
            return _Slot.POSITION
        if self._sets_path or (last == "(" and before in ("IDENTIFIER", "TABLE")):
            return _Slot.NAME
        if not self._lexicon.dollar_quotes:
            return _Slot.NAME if last == "AS" else _Slot.VALUE
        is_body = last in ("AS", "DO", "IMMEDIATE") or before == "LANGUAGE"
        return _Slot.BODY if is_body and self._has_sql_body else _Slot.VALUE

    def _opens_positions(self) -> bool:
        before, last = self._seen[-2:]
        if last in _SIZED_TYPES:  # `CHAR(65)` is a value, unless a name or a cast comes before it.
            is_name = before[-1:].isalnum() or before[-1:] in ('"', "`", "]", "_", ":")
            return is_name and before not in _BEFORE_EXPRESSIONS
        is_nested = self._takes_positions[-1] and last in ("BY", ",", "(")
        return is_nested or last in _KEY_GROUPS or (before, last) == ("DISTINCT", "ON")


def _lexemes(code: list[str], slots: list[_Slot], literals: list[str]) -> Iterator[Lexeme]:
    for before, slot, literal, after in zip(code, slots, literals, [*code[1:], ""], strict=True):
        yield Lexeme(before, is_dropped=False)
        if slot is _Slot.NOTHING:
            yield Lexeme(literal, is_dropped="'" not in literal)
        else:  # Other digits could end a dollar quote elsewhere, or make `5x1` a number.
            is_plain = literal.endswith("'") or bool(_PLAIN_NUMBER.fullmatch(literal) and not after[:1].isalpha())
            yield Lexeme(literal, is_dropped=slot is _Slot.VALUE and is_plain)


def _splitting_pattern(lexicon: Dialect) -> re.Pattern[str]:
    """Code, with whatever opens a comment; then the literal or the comment; last, anything that is left open."""
    opener = "|".join([*lexicon.line_comments, r"/\*"])
    starts = "".join(sorted({mark[0] for mark in lexicon.line_comments} | {"/"}))
    marks = re.escape(lexicon.string_quotes + lexicon.name_quotes + starts + "$" * lexicon.dollar_quotes)
    code = [rf"[^0-9{marks}]++", rf"(?:{_digits_in_names(lexicon)})[0-9]++", quoting.name_pattern(lexicon)]
    code.append(rf"(?!{opener})[{re.escape(starts)}]")
    literals = [_NUMBER, quoting.string_pattern(lexicon)]
    if lexicon.dollar_quotes:
        code.append(rf"(?!{quoting.DOLLAR_TAG})\$")
        literals.append(r"(?P<tag>\$\w*+\$).*?(?P=tag)")
    if lexicon.backslash_escapes and not lexicon.triple_quotes:
        literals.insert(1, r"""(?<=\b[rR])(?:'[^']*+'|"[^"]*+")""")
    line_comment = "|".join(f"(?<={mark})" for mark in lexicon.line_comments)
    after_code = rf"(?:{line_comment})[^\r\n]*+|(?<!/\*)(?:{'|'.join(literals)})|(?<=/\*){_comment_rest(lexicon)}"
    return re.compile(rf"((?:{'|'.join(code)}|(?!))*+(?:{opener}|(?!))?+)(\Z|{after_code}|(.++))", re.DOTALL)


def _digits_in_names(lexicon: Dialect) -> str:
    """Where a digit is no number: in `t1`, `$1` and `pair.1`, and in some dialects `30day` or `my-project-42.sales`."""
    # In T-SQL, `$12.50` is money.
    places = [r"(?<=\w)|(?<=\w\$)" if lexicon.has_batches else r"(?<=[\w$])", r"""(?<=[\w)\]"`]\.)"""]
    if "`" in lexicon.name_quotes:
        places.append(r"(?=(?!0[xX])[0-9][0-9_]*+(?!(?i:and|else|end|from|limit|then|when|where)\b)[^\W\d]{3})")
    if lexicon.path_names:
        places.append(r"(?<=\w-)(?=[\w-]{1,40}+\.[^\W\d])")
    return "|".join(places)


def _comment_rest(lexicon: Dialect) -> str:
    if not lexicon.nested_comments:
        return r".*?\*/"
    inner = "(?!)"
    for _ in range(_DEEPEST_COMMENT):
        inner = rf"(?:[^*/]++|\*(?!/)|/(?!\*)|/\*{inner}|(?!))*+\*/"
    return inner
