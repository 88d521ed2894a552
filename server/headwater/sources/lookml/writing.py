"""Writes the statements of a LookML file as SQL, mapped to the file."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from headwater.base.source_map import Origin
from headwater.dialects.table import get_dialect
from headwater.sources.lookml import liquid
from headwater.sources.lookml.statements import EXTENDED, REFERENCE, Form, Part, Statement
from headwater.sources.lookml.tree import Text
from headwater.sources.snippets import Host
from headwater.syntax.faults import unbalanced
from headwater.templating.mapped_sql import ExpansionLimitError, SqlBuilder
from headwater.templating.render import RenderOptions
from headwater.templating.results import SEPARATOR, Rendered, Rendering, Snippet

_SUBSTITUTION = re.compile(rf"{REFERENCE.pattern}|@\{{(\w+)\}}")
_ENVIRONMENT = re.compile(r"-- ?if (prod|dev) ?--")
_PLAIN_NAME = re.compile(r"[^\W\d]\w*")
_MAX_DEPTH = 10
_LIQUID = "Liquid chooses a part of it"


class LookmlHost(Host, frozen=True):
    statements: tuple[Statement, ...]

    def snippets(self, text: str, options: RenderOptions) -> Iterator[Snippet]:
        for statement in self.statements:
            try:
                yield _snippet(statement, text, options)
            except ExpansionLimitError:
                continue  # Its text is still searched.


def _snippet(statement: Statement, text: str, options: RenderOptions) -> Snippet:
    writer, starts = _Writer(statement, text, options), list[int]()
    for parts in statement.versions:
        writer.version, writer.version_count = 0, 1
        while writer.version < writer.version_count:
            writer.add(SEPARATOR if starts else "")
            starts.append(writer.builder.length)
            writer.write(parts)
            writer.version += 1
    gap = statement.gap or (_LIQUID if writer.has_choice else "")
    renderings = tuple(Rendering(start, is_partial=True) for start in starts) if len(starts) > 1 else ()
    return Snippet(Rendered(*writer.builder.finish(), renderings=renderings), gap=gap)


class _Writer:
    def __init__(self, statement: Statement, text: str, options: RenderOptions) -> None:
        self._statement, self._options = statement, options
        self._dialect = get_dialect(options.dialect)
        self._at = statement.place.start
        self._depth = 0
        self._instead: Text | None = None
        """The reference that is being expanded."""
        self.builder = SqlBuilder(text)
        self.version, self.version_count, self.has_choice = 0, 1, False

    def add(self, sql: str) -> None:
        self.builder.add(sql, self._at, self._at)

    def write(self, parts: Iterable[Part | str]) -> None:
        for part in parts:
            if isinstance(part, str):
                self._put(part, self._instead) if self._instead else self.add(part)
            elif part.form is Form.EXPRESSION:
                self._expression(part.text)
            elif part.form is Form.SQL:
                self._sql(part.text)
            elif part.form is Form.FIELD:
                self._reference(part.spelling or part.text.text, part.text, part.text)
            else:
                self._name(part.spelling or part.text.text, part.text, part.form, is_implied=bool(part.spelling))

    def _is_own(self, text: Text) -> bool:
        return text.path == self._statement.place.path and self._instead is None

    def _put(self, sql: str, text: Text, origin: Origin = Origin.GENERATED) -> None:
        if not self._is_own(text):
            text, origin = self._instead or self._statement.place, Origin.GENERATED
        self.builder.add(sql, text.start, text.end, origin)
        self._at = text.end

    def _name(self, name: str, text: Text, form: Form = Form.NAME, *, is_implied: bool) -> None:
        is_plain = form is Form.NAME and _PLAIN_NAME.fullmatch(name)
        sql = name if is_plain else self._dialect.spell(name, self._dialect.key(name))
        if not text.path and not self._instead:
            self.add(sql)
        else:
            self._put(sql, text, Origin.GENERATED if is_implied or sql != name else Origin.ARGUMENT)

    def _expression(self, text: Text) -> None:
        """Each branch of its Liquid is an argument. One that is not whole would take other fields with it."""
        versions = [each for each in liquid.versions(text.text) if self._is_whole(text.text, each)]
        self._at = text.start if self._is_own(text) else self._at
        self.add("one_of(" if len(versions) > 1 else "")
        for number, pieces in enumerate(versions):
            self.add(", (" if number else "(")
            self._pieces(text, pieces)
            self.add("\n)" if any(mark in text.text for mark in ("--", "#", "//")) else ")")
        self.add(")" if len(versions) > 1 else "" if versions else "${?sql}")

    def _is_whole(self, text: str, pieces: list[liquid.Piece]) -> bool:
        sql = "".join(text[start:end] if own is None else own for start, end, own in pieces).strip()
        is_ended = ";" in re.sub(r"'[^']*'|\"[^\"]*\"|--.*", "", sql)
        return bool(sql) and not is_ended and not unbalanced(sql, 0, len(sql), self._dialect)

    def _sql(self, text: Text) -> None:
        # Looker takes the mark off the lines for its mode, and the others stay comments.
        own = _ENVIRONMENT.sub(lambda mark: " " * len(mark[0]) if mark[1] == "prod" else mark[0], text.text)
        versions = liquid.versions(own)
        self.version_count = max(self.version_count, len(versions))
        self.has_choice |= len(versions) > 1 or bool(re.search(r"\{%-?\s*(?:if|unless|for)\b", own))
        self._pieces(replace(text, text=own), versions[min(self.version, len(versions) - 1)])

    def _pieces(self, text: Text, pieces: list[liquid.Piece]) -> None:
        def span(start: int, end: int) -> Text:
            return Text(text.text[start:end], text.path, text.start + start)

        for at, end, sql in pieces:
            if sql is not None:
                self._put(str(self._options.variables.get(sql[2:-1], sql)), span(at, end))
                continue
            for found in _SUBSTITUTION.finditer(text.text, at, end):
                self._put(text.text[at : found.start()], span(at, found.start()), Origin.COPIED)
                if found[2]:
                    self._constant(found[2], span(*found.span()))
                elif found[1] == EXTENDED and text.extended:
                    self._sql(text.extended)
                else:
                    self._reference(found[1], span(*found.span(1)), span(*found.span()))
                at = found.end()
            self._put(text.text[at:end], span(at, end), Origin.COPIED)

    def _constant(self, name: str, whole: Text) -> None:
        value = self._options.variables.get(name, self._statement.constants.get(name, f"${{{name}}}"))
        self._expand((Part(Form.SQL, Text(str(value))),), whole)

    def _reference(self, reference: str, text: Text, whole: Text) -> None:
        target, field = self._statement.targets.get(reference), reference.rpartition(".")[2]
        if target is None:
            self._put(f"${{{'?' * reference.endswith('.SQL_TABLE_NAME')}{reference}}}", whole)
        elif not target.is_qualifier:
            self._expand(target.sql, whole)
        else:
            is_written = text.text == reference
            word = Text(field, text.path, text.end - len(field)) if is_written else text
            self._expand(target.sql, Text(" " * (word.start - whole.start), whole.path, whole.start))
            self._name(field, word, is_implied=not is_written)

    def _expand(self, parts: Iterable[Part | str], whole: Text) -> None:
        if self._depth >= _MAX_DEPTH:
            raise ExpansionLimitError("it refers to itself")
        outer = self._instead
        if not whole.path and not outer:
            whole = Text("", self._statement.place.path, self._at)
        self._instead = outer or (whole if self._is_own(whole) else self._statement.place)
        self._depth += 1
        self.write(parts)
        self._instead, self._depth = outer, self._depth - 1
