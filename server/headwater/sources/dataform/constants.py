"""Works out the JavaScript expressions that are constant. Any other becomes a placeholder."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from headwater.base.source_map import Origin
from headwater.sources.dataform.javascript import Token, Tokens, entries, function_in, split, statements
from headwater.templating.mapped_sql import ExpansionLimitError

UNKNOWN = re.compile(r"\$\{\??([^{}\n]*)\}")
_CHANGED = re.compile(
    r"(?<![\w$.])([\w$]++)(?:\.\w++(?!\()|\[[^\]\n]*+\]|(?!))*+"
    r"(?:\s*+(?:[-+*|&?]{0,2}=(?![=>])|\+\+|--)|\.(?:push|pop|shift|unshift|splice|sort|reverse)\()"
)
_ORIGINS = {"sql": Origin.COPIED, "text": Origin.ARGUMENT, "escape": Origin.GENERATED}
_MAX_STEPS = 200_000


class Piece(NamedTuple):
    sql: str
    start: int
    end: int
    origin: Origin = Origin.GENERATED


Text = tuple[Piece, ...]
"""A string, with the place that each part came from."""


class Unknown(NamedTuple):
    """Equal labels stand for equal values, so a schema that one function names is the same in every file."""

    label: str


class Array(NamedTuple):
    items: list["Value"]


class String(NamedTuple):
    pieces: Text


Value = String | Array | Unknown | dict[str, "Value"] | bool | None
Names = dict[str, Tokens]


def plain(text: Text) -> str:
    return "".join(piece.sql for piece in text)


def names_in(source: str, code: Tokens) -> Names:
    """The top-level names that are given a value once."""
    names: Names = {}
    changes = Counter(_CHANGED.findall(source, code[0].start, code[-1].end) if code else ())
    for statement in statements(code):
        if statement[0].text in ("const", "let", "var"):
            for declarator in split(statement[1:], ","):
                if len(declarator) > 2 and declarator[1].text == "=" and changes[declarator[0].text] < 2:
                    _declare(names, declarator[0], declarator[2:])
    return names


def _declare(names: Names, name: Token, value: Tokens) -> None:
    if name.kind == "word":
        names[name.text] = value
    for entry in entries(name) if name.kind == "{" else ():
        if len(entry) == 1 or (len(entry) == 3 and entry[1].text == ":"):
            names[entry[-1].text] = (*value, Token("sign", name.start, name.start, "."), entry[0])


class Constants:
    """Works out expressions from the top-level names of one file."""

    def __init__(self, source: str, names: Names, known: Mapping[str, str]) -> None:
        """`known` has the values of settings and of includes, by their dotted names."""
        self._source = source
        self._known = known
        self._steps = 0
        self.parameters: set[str] = set()
        """Those of the functions whose results were asked for."""
        self._names = names

    def value(self, tokens: Tokens) -> Value:
        self._spend(1)
        if not tokens:
            return None
        signs = [token.text if token.kind == "sign" else "" for token in tokens]
        if function := function_in(tokens):
            self.parameters.add(function.parameter)
            return self._result(function.body)
        if "?" in signs and (colon := _matching_colon(signs)):
            at = signs.index("?")
            return self.choice(tokens[:at], tokens[at + 1 : colon], tokens[colon + 1 :])
        if "||" in signs and isinstance(first := self.value(split(tokens, "||")[0]), String) and plain(first.pieces):
            return first
        if "+" in signs and {*signs} <= {"+", ".", ""}:
            operands = split(tokens, "+")
            # Numbers would be added.
            if any(len(each) == 1 and each[0].kind == "string" for each in operands[:2]):
                return String(tuple(piece for each in operands for piece in self.text(each)))
        if signs[0] == "!" and {*signs[1:]} <= {".", ""} and isinstance(operand := self.value(tokens[1:]), bool):
            return not operand
        return self._chain(tokens) if {*signs} <= {".", ""} else self._unknown(tokens)

    def text(self, tokens: Tokens, place: Token | None = None) -> Text:
        """`place` is where a placeholder stands, if not at the expression itself."""
        start, end = (place.start, place.end) if place else (tokens[0].start, tokens[-1].end) if tokens else (0, 0)
        return self.as_text(self.value(tokens), start, end)

    def as_text(self, value: Value, start: int, end: int) -> Text:
        if isinstance(value, String):
            self._spend(len(value.pieces))
            return value.pieces
        if isinstance(value, Array):
            return self._joined(value, ",", start, end)
        if isinstance(value, Unknown):
            return (Piece(self._known.get(value.label, f"${{?{value.label}}}"), start, end),)
        return (Piece(str(value).lower() if isinstance(value, bool) else "${?value}", start, end),)

    def choice(self, condition: Tokens, then: Tokens, otherwise: Tokens) -> Value:
        if isinstance(truth := self.value(condition), bool):
            return self.value(then if truth else otherwise)
        return self._unknown((*condition, *then, *otherwise))

    def call(self, name: str, arguments: list[Tokens], start: int, end: int) -> Value:
        """None if the function is not known."""
        if name == "require" and arguments:
            return Unknown(re.sub(r"^(?:\.*/)*(?:includes/)?|\.js$|[{}\n]", "", plain(self.text(arguments[0]))))
        return None

    def _result(self, body: Tokens) -> Value:
        """Of a function that only returns."""
        if not body or body[0].kind != "{":
            return self.value(body)
        own = list(statements(body[0].inside))
        return self.value(own[0][1:]) if len(own) == 1 and own[0][0].text == "return" else self._unknown(body)

    def _chain(self, tokens: Tokens) -> Value:
        """A value, and the members and calls after it."""
        value, at = self._primary(tokens[0]), 1
        while at < len(tokens):
            token, rest = tokens[at], tokens[at + 1 : at + 3]
            if token.text == "." and isinstance(value, Array) and len(rest) == 2 and rest[0].text == "join":
                separator = plain(self.text(rest[1].inside)) if rest[1].inside else ","
                value, at = String(self._joined(value, separator, rest[1].start, rest[1].end)), at + 3
                continue
            key = (
                rest[0].text
                if token.text == "." and rest
                else plain(self.text(token.inside))
                if token.kind == "["
                else ""
            )
            at += 2 if token.text == "." else 1
            if isinstance(value, dict) and key in value:
                value = value[key]
            elif isinstance(value, Array) and key.isdecimal() and int(key[:9]) < len(value.items):
                value = value.items[int(key[:9])]
            elif isinstance(value, Unknown) and re.fullmatch(r"\w+", key):
                value = Unknown(f"{value.label}.{key}")
            elif isinstance(value, Unknown) and token.kind == "(":
                result = self.call(value.label, entries(token), tokens[0].start, token.end)
                value = self._unknown(tokens[:at]) if result is None else result
            else:
                return self._unknown(tokens)
        return value

    def _primary(self, token: Token) -> Value:
        if token.kind == "string":
            return String(tuple(piece for part in token.inside for piece in self._part(part) if piece.sql))
        if token.kind == "number":
            return String((Piece(token.text, token.start, token.end),))
        if token.kind == "(":
            return self.value(token.inside)
        if token.kind == "[":
            return Array([self.value(entry) for entry in entries(token)])
        if token.kind == "{":
            return self._object(token)
        if token.text in ("true", "false", "null", "undefined"):
            return {"true": True, "false": False}.get(token.text)
        if token.text not in self._names:
            return self._unknown((token,))
        # It is out of scope meanwhile, as it may be defined by itself.
        tokens = self._names.pop(token.text)
        is_function = len(split(tokens, "=>")) > 1 or function_in(tokens)
        value = self._unknown((token,)) if is_function else self.value(tokens)
        self._names[token.text] = tokens
        return value

    def _object(self, group: Token) -> dict[str, Value]:
        found: dict[str, Value] = {}
        for first, *rest in entries(group):
            if first.text == "...":
                spread = self.value(tuple(rest))
                found |= spread if isinstance(spread, dict) else {"...": spread}
            elif not rest or rest[0].text == ":":
                found[first.text or plain(self.text((first,)))] = self.value(tuple(rest[1:]) or (first,))
        return found

    def _part(self, part: Token) -> Text:
        if part.kind in _ORIGINS:
            return (Piece(part.text, part.start, part.end, _ORIGINS[part.kind]),)
        return self.text(part.inside, part)

    def _joined(self, array: Array, separator: str, start: int, end: int) -> Text:
        between = Piece(separator, start, end)
        return tuple(piece for item in array.items for piece in (between, *self.as_text(item, start, end)))[1:]

    def _unknown(self, tokens: Tokens) -> Unknown:
        written = " ".join(self._source[token.start : token.end] for token in tokens)
        return Unknown("_".join(re.findall(r"\w+", written))[:120] or "value")

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _MAX_STEPS:
            raise ExpansionLimitError("its JavaScript expands too far")


def _matching_colon(signs: list[str]) -> int | None:
    depth = 0
    for at, sign in enumerate(signs):
        depth += (sign == "?") - (sign == ":")
        if sign == ":" and depth == 0:
            return at
    return None
