"""What a built-in function, a routine of the workspace or a Jinja macro takes: while a call is typed, and on hover."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

from msgspec import Struct

from headwater.base.markdown import code, escaped, linked
from headwater.binder.arguments import RETURN
from headwater.dialects.functions import SYSTEM_SCHEMAS
from headwater.dialects.record import Dialect
from headwater.dialects.signatures import Formal, FunctionKind, Overload, catalog
from headwater.dialects.table import get_dialect
from headwater.ide.macros import macro_definitions
from headwater.index.definitions import Definition
from headwater.index.index import Index
from headwater.index.scripts import Script, Step
from headwater.model.files import Location, SourceFile
from headwater.model.statements import Create, Kind
from headwater.syntax.lexer import Token, tokens_in
from headwater.syntax.open_calls import (
    OpenCall,
    announced_routines,
    is_run_by_name,
    name_ending_at,
    open_calls,
    unquoted_text,
    written_parameters,
)
from headwater.syntax.searches import tokens_of_code
from headwater.templating.dbt import stand_ins
from headwater.templating.dbt.blocks import code_span_at

_LONGEST_STATEMENT = 200_000
"""In characters up to the cursor. A longer one would hold up other requests."""
_LONGEST_HEADER = 20_000
_MOST_ON_HOVER = 12
_JINJA = get_dialect("mysql")
"""Its strings have either quote, and backslashes, as Jinja's do."""
_KEYWORD_ARGUMENT = re.compile(r"[(,]\s*(\w+)\s*=[^(),=]*\Z")
_OUTPUT = re.compile(r"(?i)(?:(?!in\b)\S+ )?(in ?)?out ")
_RETURNS_ROWS = re.compile(r"(?is)\s*(?:--[^\n]*\s*)?\)\s*returns\s+(?:setof|table)\b")
_NOUNS = {
    FunctionKind.AGGREGATE: "aggregate",
    FunctionKind.WINDOW: "window function",
    FunctionKind.TABLE: "table function",
}


class Signature(Struct, frozen=True):
    name: str
    parameters: tuple[str, ...]
    result: str = ""
    noun: str = "function"
    definition: Location | None = None
    repeats_last: bool = False

    @property
    def label(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})" + (f" → {self.result}" if self.result else "")

    def place_of(self, call: OpenCall) -> int | None:
        """The parameter that the call has come to."""
        if name := call.parameter.lower():
            words = (re.findall(r"[@\w]+", parameter.lower())[:2] for parameter in self.parameters)
            return next((place for place, own in enumerate(words) if name in own), None)
        last = len(self.parameters) - 1
        return call.argument if call.argument <= last else last if self.repeats_last else None


class SignatureHelp(Struct, frozen=True):
    signatures: Sequence[Signature]
    parameters: Sequence[int | None]
    """The one that is being typed, for each signature."""

    @property
    def best(self) -> int:
        return next((place for place, parameter in enumerate(self.parameters) if parameter is not None), 0)


def signature_help(index: Index, path: str, offset: int) -> SignatureHelp | None:
    for call, signatures in _calls_around(index, path, offset):
        if signatures:
            return SignatureHelp(signatures, [signature.place_of(call) for signature in signatures])
    return None


def signature_hover(
    index: Index, path: str, offset: int, link: Callable[[Location], str]
) -> tuple[Location, str] | None:
    """The place of the called name at an offset, and Markdown."""
    script = index.script(path)
    word = re.compile(r"\w*").match(script.file.text, offset) if script else None
    if script is None or word is None:
        return None
    tokens, step = _tokens_before(script, word.end(), ahead=1)
    is_call = len(tokens) > 1 and tokens[-1].word == "("
    name = (
        name_ending_at(tokens, len(tokens) - 1)
        if is_call or (tokens[1:] and is_run_by_name(tokens, len(tokens) - 2))
        else []
    )
    is_there = name and script.file.text.endswith(name[-1].text.rstrip('"`]'), 0, word.end())
    if not is_there or not (signatures := _signatures(index, script.file, step, name)):
        return None
    first = signatures[0]
    where = linked("Definition", link(first.definition)) if first.definition else ""
    lines = [f"- {code(signature.label, 400)}" for signature in signatures[:_MOST_ON_HOVER]]
    lines += [f"- and {len(signatures) - _MOST_ON_HOVER} more"] if len(signatures) > _MOST_ON_HOVER else []
    markdown = "\n\n".join(filter(None, (f"**{escaped(first.name)}** {first.noun}", "\n".join(lines), where)))
    return Location(path, word.end() - len(name[-1].text.rstrip('"`]')), word.end()), markdown


def _calls_around(index: Index, path: str, offset: int) -> Iterator[tuple[OpenCall, list[Signature]]]:
    if (script := index.script(path)) is None:
        return
    tokens, step = _tokens_before(script, offset)
    for call in open_calls(tokens):
        if step is None and (given := _KEYWORD_ARGUMENT.search(script.file.text, call.name[-1].end, offset)):
            call.parameter = given[1]
        yield call, _signatures(index, script.file, step, call.name)


def _tokens_before(script: Script, offset: int, ahead: int = 0) -> tuple[list[Token], Step | None]:
    """The tokens of the statement up to an offset, and some more. In a tag of Jinja's there is no statement."""
    file = script.file
    if tag := code_span_at(file.text, offset):
        return _cut(tokens_in(file.text, *tag, _JINJA), offset, ahead), None
    at = next((low for low, _ in file.source_map.to_rendered(offset)), None)
    placed = next((each for each in reversed(file.chunks) if at is not None and each.start <= at), None)
    if at is None or placed is None or at - placed.start > _LONGEST_STATEMENT:
        return [], None
    steps = [step for step, start in script.offsets.items() if start + step.statement.start <= at]
    end = min(max(placed.end, at), at + _LONGEST_HEADER)
    tokens = _cut(tokens_of_code(file.sql, placed.start, end, get_dialect(file.dialect)), at, ahead)
    return (tokens, steps[-1]) if steps else ([], None)


def _cut(tokens: Iterator[Token], offset: int, ahead: int) -> list[Token]:
    kept: list[Token] = []
    for token in tokens:
        if token.start >= offset and (ahead := ahead - 1) < 0:
            return kept
        kept.append(token)
    return kept + [Token("", "", offset, offset)] * ahead


def _signatures(index: Index, file: SourceFile, step: Step | None, name: Sequence[Token]) -> list[Signature]:
    if step is None:
        return list(_of_macro(index, file, name))
    rules = get_dialect(file.dialect)
    parts = [(part, token.text != part) for token in name for part in unquoted_text(token).split(".")]
    routines = index.routines_named(tuple([rules.key(*part) for part in parts]), step)
    own = [signature for routine in routines for signature in _of_routine(index, routine)]
    words = [part.upper() for part, _ in parts]
    is_chained = file.sql[name[0].start - 1 : name[0].start] == "."
    built_in = _built_in(rules.type_system, words, is_chained)
    if rules.slash_ends_blocks and len(words) > 1 and not (own or built_in):
        own = list(_of_specification(index, rules, *words[-2:]))
    return list(dict.fromkeys([*own, *(_of_overload(each, name[-1].text.isupper()) for each in built_in)]))


def _built_in(system: str, words: Sequence[str], is_chained: bool) -> list[Overload]:
    """In DuckDB, the value before a dot is the first argument."""
    words = words[1:] if len(words) > 1 and words[0] in SYSTEM_SCHEMAS else words
    is_method = system == "duckdb" and (is_chained or len(words) > 1)
    overloads = catalog(system).overloads(words[-1] if is_method else ".".join(words))
    called = [each for each in overloads if each.kind not in (FunctionKind.OPERATOR, FunctionKind.KEYWORD)]
    if is_method and words[-2:-1] != ["MAIN"]:
        called = [each for each in called if each.formals and each.kind is not FunctionKind.TABLE]
        return [each if each.formals[0].is_variadic else each._replace(formals=each.formals[1:]) for each in called]
    return called


def _of_specification(index: Index, rules: Dialect, package: str, member: str) -> Iterator[Signature]:
    """A routine whose package has no body in the workspace. The index holds only those with a body."""
    opening = re.compile(rf'(?i)package\s+(?:\S+\.)?"?{re.escape(package)}"?\s')
    for file in (script.file for script in index.scripts):
        found = opening.search(file.sql)
        chunk = next((each for each in file.chunks if found and each.start <= found.start() < each.end), None)
        tokens = list(tokens_in(file.sql, found.end(), chunk.end, rules)) if found and chunk else []
        for noun, name, parameters, result in announced_routines(tokens):
            if unquoted_text(name).upper() == member:
                label = f"{package if name.text.isupper() else package.lower()}.{name.text}"
                yield Signature(label, _texts(file.sql, parameters), "".join(_texts(file.sql, result)), noun.lower())


def _of_overload(overload: Overload, is_upper: bool) -> Signature:
    return Signature(
        overload.name.upper() if is_upper else overload.name.lower(),
        tuple(map(_shown, overload.formals)),
        "" if "?" in overload.result else overload.result,
        f"built-in {_NOUNS.get(overload.kind, 'function')}",
        repeats_last=any(formal.is_variadic for formal in overload.formals),
    )


def _shown(formal: Formal) -> str:
    is_telling = formal.type not in ("any", "?") or not formal.name
    text = f"{formal.name} {formal.type if is_telling else ''}".strip() + " …" * formal.is_variadic
    return f"[{text}]" if formal.is_optional else text


def _of_routine(index: Index, routine: Definition) -> Iterator[Signature]:
    maker = index.registry.makers[routine.id]
    if (script := index.script(maker.path)) is None:
        return
    # A procedure's maker is its first result set.
    headers = (each for each in takewhile(lambda step: step is not maker, script.offsets) if _names(each, routine))
    header = maker if _names(maker, routine) else [maker, *headers][-1]
    if not isinstance(effect := header.statement.effect, Create):
        return
    sql, start = script.file.sql, script.offsets[header] + effect.name.last.end
    end, rules = min(start + _LONGEST_HEADER, len(sql)), get_dialect(script.file.dialect)
    parameters = written_parameters(tokens_in(sql, start, end, rules))
    shape = index.final_shape(routine)
    columns = [
        each for each in (shape.columns if shape else ()) if each.declared_type and routine.kind is Kind.FUNCTION
    ]
    listed = ", ".join(f"{each.name} {each.declared_type}" for each in columns)
    result = columns[0].declared_type if columns and columns[0].key == RETURN else listed and f"TABLE ({listed})"
    texts = _texts(sql, parameters)
    if columns and columns[0].key != RETURN and any(map(_OUTPUT.match, texts)):
        # The outputs make the result: one row of them, unless it is said to be a set.
        if not _RETURNS_ROWS.match(sql, parameters[-1][1].end):
            result = f"record ({listed})" if columns[1:] else columns[0].declared_type
        texts = tuple([text for text in texts if not ((found := _OUTPUT.match(text)) and not found[1])])
    yield Signature(
        routine.name,
        texts,
        result,
        routine.kind.value,
        index.locate(header, (effect.name.last.start, effect.name.last.end)),
        bool(routine.parameters.variadic),
    )


def _names(step: Step, routine: Definition) -> bool:
    effect = step.statement.effect
    return isinstance(effect, Create) and effect.kind is routine.kind


def _of_macro(index: Index, file: SourceFile, name: Sequence[Token]) -> Iterator[Signature]:
    dotted, places = ".".join(token.text for token in name), macro_definitions(index, file.path, name[-1].start)
    for place in places:
        if home := index.file(place.path):
            tokens = tokens_in(home.text, place.end, min(place.end + _LONGEST_HEADER, len(home.text)), _JINJA)
            yield Signature(dotted, _texts(home.text, written_parameters(tokens)), "", "macro", place)
    package = stand_ins.PACKAGES.get(name[0].text, {}) if len(name) == 2 and not places else {}
    for written in (each for each in package if each.startswith(f"{name[-1].text}(")):
        tokens = tokens_in(written, len(name[-1].text), len(written), _JINJA)
        yield Signature(dotted, _texts(written, written_parameters(tokens)), "", "macro")


def _texts(text: str, entries: Sequence[tuple[Token, Token]]) -> tuple[str, ...]:
    return tuple([" ".join(text[first.start : last.end].split()) for first, last in entries])
