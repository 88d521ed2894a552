"""Finds a file's actions: the one of a SQLX file, or the top-level calls of a JavaScript file."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from headwater.sources.dataform.constants import Array, Constants, Names, Piece, String, Text, Value, names_in, plain
from headwater.sources.dataform.javascript import Token, Tokens, entries, function_in, read_group, split, statements
from headwater.sources.dataform.sqlx import read_sqlx

_TYPES = {"declare": "declaration", "publish": "table", "operate": "operations", "assert": "assertion"}
_BLOCKS = {
    "query": "query",
    "queries": "query",
    "preOps": "pre_operations",
    "postOps": "post_operations",
    "where": "incremental_where",
}
_NAMED_EXPORT = re.compile(r"(?:module\.)?exports(\.\w+)")
_MAX_TURNS = 200
_NEWER_KEYS = {"dataset": "schema", "project": "database"}


class Action(NamedTuple):
    config: dict[str, Value]
    blocks: dict[str, list[Tokens]]
    """Expressions that give one statement, or a list of them."""
    code: Tokens
    """The JavaScript whose names are in scope."""
    names: Names
    constants: Constants
    start: int

    def setting(self, key: str) -> Text:
        value = self.config.get(key)
        return () if value is None else self.constants.as_text(value, self.start, self.start)

    @property
    def type(self) -> str:
        return plain(self.setting("type"))


def actions_in(text: str, stem: str | None, known: Mapping[str, str]) -> Iterator[Action]:
    """`stem` is the name of a SQLX file, and None for JavaScript."""
    if stem is not None:
        sqlx = read_sqlx(text)
        # The names of a `js` block are not in scope in `config`.
        constants, start = Constants(text, {}, known), sqlx.config[0].start if sqlx.config else 0
        defaults = {"name": _implied(stem, start), "type": _implied("operations", start)}
        blocks: dict[str, list[Tokens]] = {name: [(each,) for each in own] for name, own in sqlx.blocks.items()}
        names = names_in(text, sqlx.js)
        yield Action(defaults | _config(constants.value(sqlx.config)), blocks, sqlx.js, names, constants, start)
        return
    code = read_group(text, 0, 0).inside
    yield from _actions(text, code, code, known)


def _actions(text: str, block: Tokens, code: Tokens, known: Mapping[str, str]) -> Iterator[Action]:
    names = names_in(text, code)
    constants = Constants(text, names, known)
    for statement in statements(block):
        # Only the outermost loops, which bounds the work.
        for body, scope in _turns(statement, constants) if block is code else ():
            yield from _actions(text, body, (*code, *scope, _token("sign", ";", len(text))), known)
        call = statement[3:] if statement[0].text in ("const", "let", "var") else statement
        if len(call) > 1 and call[0].text in _TYPES and call[1].kind == "(":
            action = Action(
                {"type": _implied(_TYPES[call[0].text], call[0].start)}, {}, code, names, constants, call[0].start
            )
            for at, argument in enumerate(entries(call[1])):
                _apply(action, "query" if at else "name", argument)
            for method, arguments in zip(call[3::3], call[4::3], strict=False):
                _apply(action, method.text, arguments.inside)
            if "name" in action.config:
                yield action


def _turns(statement: Tokens, constants: Constants) -> Iterator[tuple[Tokens, Tokens]]:
    """For each item of a `forEach` over a constant array, the body, and the code that puts the item in scope."""
    if len(statement) < 4 or statement[-2].text not in ("forEach", "map"):
        return
    array, function = statement[:-3], function_in(next(iter(entries(statement[-1])), ()))
    if function and function.parameter and isinstance(value := constants.value(array), Array):
        body, at = function.body[0].inside if function.body[0].kind == "{" else function.body, statement[0].start
        end = _token("sign", ";", at)
        head = (end, _token("word", "const", at), _token("word", function.parameter, at), _token("sign", "=", at))
        # An `if` may skip some items.
        turns = 0 if any(token.text == "if" for token in body) else min(len(value.items), _MAX_TURNS)
        for number in range(turns):
            index = Token("[", at, at, inside=(_token("number", str(number), at),))
            yield body, (*head, *array, index, end, *body)


def _token(kind: str, text: str, offset: int) -> Token:
    return Token(kind, offset, offset, text)


def _apply(action: Action, method: str, argument: Tokens) -> None:
    """`publish` takes a config or a query in the same place."""
    argument = argument[:-1] if argument and argument[-1].text == "," else argument
    value = action.constants.value(argument)
    if isinstance(value, dict) and method in ("name", "query", "config"):
        action.config.update(_config(value))
    elif method in _BLOCKS:
        action.blocks.setdefault(_BLOCKS[method], []).append(argument)
    else:
        action.config[method] = value if argument else True


def _config(value: Value) -> dict[str, Value]:
    config = value if isinstance(value, dict) else {}
    return {_NEWER_KEYS.get(key, key): each for key, each in config.items()}


def _implied(text: str, offset: int) -> Value:
    return String((Piece(text, offset, offset),))


def exports_of(text: str) -> dict[str, str]:
    """The constant strings that an include exports, by their dotted names."""
    code = read_group(text, 0, 0).inside
    constants, found = Constants(text, names_in(text, code), {}), dict[str, str]()

    def add(name: str, value: Value) -> None:
        if isinstance(value, String):
            found[name] = plain(value.pieces)
        for key, each in value.items() if isinstance(value, dict) else ():
            add(f"{name}.{key}", each)

    for statement in statements(code):
        if [token.text for token in statement[:4]] == ["module", ".", "exports", "="]:
            add("", constants.value(statement[4:]))
        elif named := _NAMED_EXPORT.fullmatch("".join(token.text for token in split(statement, "=")[0])):
            add(named[1], constants.value(split(statement, "=")[-1]))
    return found
