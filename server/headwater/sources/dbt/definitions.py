"""Builds the IR of the files that define relations without SQL: YAML, seeds, fixtures and Python models."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Concatenate, ParamSpec, TypeVar

from msgspec.structs import replace

from headwater.base.work import Work, collect
from headwater.dialects.table import get_dialect
from headwater.model.files import PlacedChunk
from headwater.model.names import REF_SCHEMA, Name, TableName
from headwater.model.problems import Code, Problem, Severity
from headwater.model.queries import ColumnRef, ColumnSpec, Expression
from headwater.model.statements import (
    DESCRIPTION,
    METRIC,
    UNIT_TEST,
    Chunk,
    ColumnComment,
    ColumnUse,
    Create,
    Kind,
    Statement,
    Structure,
    pack,
)
from headwater.model.trees import walk
from headwater.sources.dbt import contents
from headwater.sources.dbt.configs import Config
from headwater.sources.dbt.contents import CatalogColumn, RelationCall, Word
from headwater.sources.dbt.layout import DATA_TESTS, FileRole
from headwater.sources.dbt.links import reader_config
from headwater.sources.dbt.members import Definition, Member, in_steps
from headwater.sources.dbt.project import Project
from headwater.sources.dbt.properties import ColumnEntry, Entry, Properties, Reader, SourceEntry
from headwater.sources.dbt.semantics import ElementName
from headwater.sources.dbt.snippets import GenericTest, Snippet
from headwater.syntax.reader import state_of
from headwater.syntax.script import ParseState
from headwater.syntax.snippets import expressions_in
from headwater.templating.dbt.context import RefTarget, Topic
from headwater.templating.dbt.names import key_of, split_quotes
from headwater.templating.dbt.snapshots import SNAPSHOT_COLUMNS

_DOC_CALL = re.compile(r"""\{\{-?\s*doc\s*\((?:\s*['"]\w+['"]\s*,)?\s*['"]([^'"]+)['"]\s*\)\s*-?\}\}""")
_P = ParamSpec("_P")
_T = TypeVar("_T")


def chunks_of(member: Member, project: Project) -> Work[tuple[PlacedChunk, ...]]:
    """A part of a YAML file keeps its chunk, and so the index's work on it, while the project answers it the same."""
    if member.role is not FileRole.PROPERTIES:
        statements = yield from collect(_Definitions(member, member.text, project).statements())
        return (PlacedChunk(0, len(member.text), Chunk(tuple(statements))),) if statements else ()
    chunks = []
    for parts in in_steps(member.parts):
        for start, part in parts:
            superseded = project.superseded_sources.get((member.path, start), ())
            old, given = part.definition, (member.layout, project.facts.dialect.name, superseded)
            if old is None or old.given != given or any(ask(project, *args) != was for ask, args, was in old.answers):
                builder = _Definitions(member, part.text, project)
                statements = yield from collect(builder.described(part.properties, superseded))
                chunk = Chunk(tuple(sorted(statements, key=lambda statement: statement.start)))
                old = Definition(old.chunk if old and old.chunk == chunk else chunk, given, builder.answers)
                part.definition = old
            if old.chunk.blocks:
                chunks.append(PlacedChunk(start, start + len(part.text), old.chunk))
        yield
    return tuple(chunks)


class _Definitions:
    def __init__(self, member: Member, text: str, project: Project) -> None:
        self.answers: list[tuple[Callable[..., object], tuple[object, ...], object]] = []
        self._member = member
        self._text = text
        self._project = project
        self._dialect = project.facts.dialect.name
        self._rules = get_dialect(self._dialect)

    def _ask(self, question: Callable[Concatenate[Project, _P], _T], *args: _P.args, **kwargs: _P.kwargs) -> _T:
        """The statements of a YAML file learn of the project only in this way."""
        answer = question(self._project, *args, **kwargs)
        self.answers.append((question, args, answer))
        return answer

    def statements(self) -> Iterator[Statement]:
        """Of a file that holds no properties."""
        role = self._member.role
        if role is FileRole.PROJECT:
            for name, keys in self._project.links.project_keys.items():
                if keys:
                    yield self._about(self._table(RefTarget(REF_SCHEMA, name), Word(name, 0, 0)), keys)
        elif role is FileRole.FIXTURE:
            yield from self._fixture()
        elif role is FileRole.SEED:
            yield self._seed()
        elif role is FileRole.PYTHON_MODEL:
            yield self._python_model()

    def described(self, properties: Properties, superseded: Collection[tuple[Word, Word]]) -> Iterator[Statement]:
        for source in (each for given in properties.sources for each in self._ask(Project.tables_of, given)):
            if (source.source, source.table.name) not in superseded:
                yield from self._source(source)
        for word, call in properties.snapshots:
            origin = self._called(call) if call else None
            added = self._ask(Project.snapshot_columns, self._member.layout, self._member.path, word.text)
            body = Structure(clone_of=origin, is_open=not (origin and added), added_columns=added or SNAPSHOT_COLUMNS)
            yield _statement(
                Create(TableName((self._unquoted(word),)), Kind.SNAPSHOT), body, [word], (origin,) if origin else ()
            )
        for entry in properties.nodes:
            yield self._documentation(entry, entry.name.text)
        for version in properties.versions:
            yield self._documentation(version.entry, self._ask(Project.model_of, version.model, version.number))
        for reader in properties.readers:
            if self._is_enabled(reader_config(self._member, reader)):
                yield from [self._reader(reader)] if reader.inputs else map(self._element, reader.elements)

    @cached_property
    def _state(self) -> ParseState:
        return state_of(self._text, self._dialect)

    def _is_enabled(self, config: Config) -> bool:
        return not config or self._ask(Project.is_enabled, config)

    def _uses(self, snippets: Iterable[Snippet], own: TableName | None) -> tuple[ColumnUse, ...]:
        uses = []
        for snippet in (each for each in snippets if each.test is None or self._runs(each.test)):
            other = snippet.other
            call = next(contents.relation_calls(self._text, *other), None) if other else None
            if (call or not other) and (values := self._values(snippet)):
                uses.append(ColumnUse(snippet.purpose, values, self._called(call) if call else own, is_setting=True))
        return tuple(uses)

    def _values(self, snippet: Snippet) -> tuple[Expression, ...]:
        if snippet.purpose != UNIT_TEST:
            return expressions_in(self._state, *snippet.span)
        return (ColumnRef((self._name(Word(self._text[slice(*snippet.span)], *snippet.span)),)),)

    def _runs(self, test: GenericTest) -> bool:
        if test.is_enabled is not None:
            return test.is_enabled
        return self._is_enabled(self._member.layout.test_config(self._member.path, DATA_TESTS, test.name))

    def _reader(self, reader: Reader) -> Statement:
        tables = tuple(map(self._called, reader.inputs))
        named = tuple(ColumnUse(reader.purpose, (), table) for table in tables)
        uses = self._uses(reader.snippets, tables[0].implied_at(tables[0].last.start))
        words = [reader.name, *(call.last for call in reader.inputs), *_places(reader.snippets)]
        return _statement(None, Structure(uses=named + uses, exposure=reader.exposure), words, tables)

    def _element(self, name: ElementName) -> Statement:
        """The name uses the columns of the measure or the dimension that it means."""
        word = Word(name.text, name.start, name.end)
        if element := self._ask(Project.element_of, name):
            table = self._called(RelationCall(element.model, Word(element.model.subject[1], word.start, word.start)))
            roots = expressions_in(state_of(element.sql, self._dialect), 0, len(element.sql))
            columns = (each.parts[-1] for root in roots for each in walk(root) if isinstance(each, ColumnRef))
            values = tuple(ColumnRef((replace(each, start=word.start, end=word.end),)) for each in columns)
            return _statement(None, Structure(uses=(ColumnUse(METRIC, values, table, True),)), [word], (table,))
        if self._ask(Project.may_declare, name):
            return Statement(word.start, word.end)
        message = f'no semantic model has the {"measure" if name.is_measure else "dimension or entity"} "{word.text}"'
        problem = Problem(Code.UNKNOWN_COLUMN, Severity.WARNING, word.start, word.end, message)
        return Statement(word.start, word.end, problems=(problem,))

    def _fixture(self) -> Iterator[Statement]:
        snippets = tuple(
            Snippet(UNIT_TEST, (word.start, word.end)) for word in contents.seed_columns(self._member.text)
        )
        for question in sorted(self._project.links.fixtures.get(self._member.name, ())):
            call = RelationCall(question, Word(question.subject[1], 0, 0))
            yield self._reader(Reader(UNIT_TEST, call.last, (call,), snippets))

    def _source(self, entry: SourceEntry) -> Iterator[Statement]:
        table, (target, found) = entry.table, self._ask(Project.source_table, *entry.call)
        name = self._table(target, table.name)
        documented = {column.name.text.lower(): column for column in table.columns if "." not in column.name.text}
        if found:
            columns = [self._found(column, documented.get(column.name.lower()), table.name) for column in found]
        else:
            columns = [self._declared(column) for column in documented.values()]
        effect = Create(name, Kind.SOURCE, comment=self._described(table.description))
        uses = self._uses((each for each in table.snippets if not each.other), None)
        yield _statement(effect, Structure(tuple(columns), uses=uses, is_open=not found), _words(table))
        # In the same statement, a test against a model would make the source seem to read it.
        if others := [each for each in table.snippets if each.other]:
            yield self._about(name.implied_at(table.name.start), others)
        listed = {column.name.text.lower() for column in columns}
        if rest := [each for each in table.columns if each.tags and each.name.text.lower() not in listed]:
            own = name.implied_at(rest[0].name.start)
            yield self._about(own, (), tuple(self._comment(own, each) for each in rest), [each.name for each in rest])

    def _declared(self, column: ColumnEntry) -> ColumnSpec:
        return ColumnSpec(self._column(column), column.type, self._described(column.description), tags=column.tags)

    def _found(self, column: CatalogColumn, documented: ColumnEntry | None, table: Word) -> ColumnSpec:
        place = documented.name if documented else Word(column.name, table.start, table.start)
        comment = self._described(documented.description) if documented else column.comment or ""
        return ColumnSpec(self._unquoted(place), column.type, comment, tags=documented.tags if documented else ())

    def _documentation(self, entry: Entry, model: str) -> Statement:
        place = entry.name
        if self._ask(Project.may_be_in_package, model):
            place = Word(place.text, place.start, place.start)  # A name that has no extent is not reported.
        table = self._table(RefTarget(REF_SCHEMA, model), place)
        comments = [ColumnComment(table, None, self._described(entry.description), is_documentation=True)]
        comments += [self._comment(table, each) for each in entry.columns if each.tags or "." not in each.name.text]
        purposes = self._ask(Project.key_purposes, model) if entry.keys else {}
        keys = (Snippet(purposes[key.setting], key.span) for key in entry.keys if key.setting in purposes)
        return self._about(table, [*entry.snippets, *keys], tuple(comments), _words(entry))

    def _comment(self, table: TableName, column: ColumnEntry) -> ColumnComment:
        """Of a struct's field, as `address.city`, only the tags are kept."""
        word, (root, _, path) = column.name, column.name.text.partition(".")
        if not path:
            text = self._described(column.description)
            return ColumnComment(table, self._column(column), text, True, self._is_tested(column), column.tags)
        tags = tuple(replace(tag, field=self._rules.key(path)) for tag in column.tags)
        name = self._name(Word(root, word.start, min(word.start + len(root), word.end)))
        return ColumnComment(table, name, "", is_documentation=True, tags=tags)

    def _is_tested(self, column: ColumnEntry) -> bool:
        return column.has_contract or any(map(self._runs, column.tests))

    def _about(
        self,
        table: TableName,
        snippets: Sequence[Snippet],
        comments: tuple[ColumnComment, ...] = (),
        words: Sequence[Word] = (),
    ) -> Statement:
        """What dbt passes over if the table is not built."""
        words = [*words, *_places(snippets)]
        own = table.implied_at(words[0].start)
        uses = (ColumnUse(DESCRIPTION, (), own), *self._uses(snippets, own))
        others = dict.fromkeys(use.table for use in uses if use.table and use.table != own)
        return _statement(None, Structure(uses=uses, comments=comments), words, (table if comments else own, *others))

    def _seed(self) -> Statement:
        words = contents.seed_columns(self._member.text)
        types = self._project.seed_types(self._member)
        columns = tuple(ColumnSpec(self._unquoted(word), types.get(word.text.lower(), "")) for word in words)
        own = Word(self._member.name, 0, 0)
        return _statement(
            Create(TableName((self._unquoted(own),)), Kind.SEED), Structure(columns, is_open=not columns), [own, *words]
        )

    def _python_model(self) -> Statement:
        """It is never run, so only the relations that it reads are known."""
        text, own = self._member.text, Word(self._member.name, 0, 0)
        tables = tuple(self._called(call) for call in contents.relation_calls(text, 0, len(text)))
        body = Structure(uses=tuple(ColumnUse("Python model", (), table) for table in tables), is_open=True)
        statement = Statement(0, len(text), Create(TableName((self._unquoted(own),)), Kind.MODEL), pack(body), tables)
        return statement.with_gap("a Python model is never run")

    def _called(self, call: RelationCall) -> TableName:
        schema = REF_SCHEMA if call.question.topic is Topic.REF else call.question.subject[0]
        target = self._ask(Project.target_of, call.question)
        return self._table(target or RefTarget(schema, call.last.text), call.last)

    def _table(self, target: RefTarget, place: Word) -> TableName:
        parts = (*filter(None, [target.database]), target.schema, target.identifier)
        *qualifiers, identifier = ((split_quotes(part)[0], key_of(self._rules, part)) for part in parts)
        names = (Name(*qualifier, place.start, place.start) for qualifier in qualifiers)
        return TableName((*names, Name(*identifier, place.start, place.end)))

    def _column(self, column: ColumnEntry) -> Name:
        return self._name(column.name, is_quoted=column.is_quoted)

    def _name(self, word: Word, *, is_quoted: bool = False) -> Name:
        """A name that cannot be written without quotes has them."""
        text, has_quotes = split_quotes(word.text)
        is_quoted |= has_quotes or not text.replace("$", "_").isidentifier()
        return Name(text, self._rules.key(text, is_quoted), word.start, word.end)

    def _unquoted(self, word: Word) -> Name:
        return Name(word.text, self._rules.key(word.text), word.start, word.end)

    def _described(self, description: str) -> str:
        if "{{" not in description:
            return description
        return _DOC_CALL.sub(lambda call: self._ask(Project.doc, call[1]), description).strip()


def _words(entry: Entry) -> list[Word]:
    return [entry.name, *(column.name for column in entry.columns), *_places(entry.snippets)]


def _places(snippets: Iterable[Snippet]) -> list[Word]:
    return [Word("", *span) for each in snippets for span in (each.span, each.other) if span]


def _statement(
    effect: Create | None, body: Structure, words: list[Word], tables: tuple[TableName, ...] = ()
) -> Statement:
    end = max(*(word.end for word in words), *(table.last.end for table in tables), 0)
    return Statement(min(word.start for word in words), end, effect, pack(body), tables)
