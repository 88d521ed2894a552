"""Builds the IR of the files that define relations without SQL: YAML, seeds and Python models."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from headwater.base.suggest import closest
from headwater.dialects.table import get_dialect
from headwater.model.names import REF_SCHEMA, Name, TableName
from headwater.model.queries import ColumnSpec
from headwater.model.statements import ColumnComment, ColumnUse, Create, Kind, Statement, Structure, pack
from headwater.sources.dbt import contents
from headwater.sources.dbt.contents import CatalogColumn, ColumnEntry, Entry, Reader, RelationCall, SourceEntry, Word
from headwater.sources.dbt.layout import FileRole
from headwater.sources.dbt.members import Member
from headwater.sources.dbt.project import Project
from headwater.sources.dbt.snippets import Snippet
from headwater.syntax.reader import state_of
from headwater.syntax.script import ParseState
from headwater.syntax.snippets import expressions_in
from headwater.templating.dbt.context import RefTarget, Topic
from headwater.templating.dbt.names import key_of, split_quotes
from headwater.templating.dbt.snapshots import SNAPSHOT_COLUMNS

_DOC_CALL = re.compile(r"""\{\{-?\s*doc\s*\((?:\s*['"]\w+['"]\s*,)?\s*['"]([^'"]+)['"]\s*\)\s*-?\}\}""")


class Definitions:
    def __init__(self, member: Member, project: Project) -> None:
        self._member = member
        self._project = project
        self._rules = get_dialect(project.facts.dialect.name)

    def statements(self) -> tuple[Statement, ...]:
        member = self._member
        if member.role is FileRole.PROPERTIES:
            return tuple(sorted(self._properties(), key=lambda statement: statement.start))
        if member.role is FileRole.SEED:
            return (self._seed(),)
        return (self._python_model(),) if member.role is FileRole.PYTHON_MODEL else ()

    def _properties(self) -> Iterator[Statement]:
        properties, versions = self._member.properties, self._project.facts.versions[self._project.facts.base.project]
        for source in properties.sources:
            if (self._member.path, source.source, source.table.name) not in self._project.superseded_sources:
                yield self._source(source)
        for word, call in properties.snapshots:
            origin = self._called(call) if call else None
            added = self._project.snapshot_columns(self._member, word.text)
            body = Structure(clone_of=origin, is_open=not (origin and added), added_columns=added or SNAPSHOT_COLUMNS)
            yield _statement(
                Create(TableName((self._unquoted(word),)), Kind.SNAPSHOT), body, [word], (origin,) if origin else ()
            )
        for entry in properties.nodes:
            yield self._documentation(entry, entry.name.text)
        for version in properties.versions:
            yield self._documentation(version.entry, versions[version.model, version.number])
        yield from (self._reader(reader) for reader in properties.readers if reader.inputs)

    @cached_property
    def _state(self) -> ParseState:
        return state_of(self._member.text, self._project.facts.dialect.name)

    def _uses(self, snippets: Iterable[Snippet], own: TableName | None) -> tuple[ColumnUse, ...]:
        uses = []
        for purpose, span, other in snippets:
            call = next(contents.relation_calls(self._member.text, *other), None) if other else None
            if (call or not other) and (values := expressions_in(self._state, *span)):
                uses.append(ColumnUse(purpose, values, self._called(call) if call else own, is_setting=True))
        return tuple(uses)

    def _reader(self, reader: Reader) -> Statement:
        tables = tuple(map(self._called, reader.inputs))
        named = tuple(ColumnUse("exposure" if reader.exposure else "semantic model", (), table) for table in tables)
        uses = self._uses(reader.snippets, tables[0].implied_at(tables[0].last.start))
        words = [reader.name, *(call.last for call in reader.inputs), *_places(reader.snippets)]
        return _statement(None, Structure(uses=named + uses, exposure=reader.exposure), words, tables)

    def _source(self, entry: SourceEntry) -> Statement:
        table, project = entry.table, self._project
        name = self._table(project.facts.sources[entry.call], table.name)
        documented = {column.name.text.lower(): column for column in table.columns if "." not in column.name.text}
        found = project.catalog.get(f"source.{project.facts.base.project}.{entry.source.text}.{table.name.text}")
        if found:
            columns = [self._found(column, documented.get(column.name.lower()), table.name) for column in found]
        else:
            columns = [self._declared(column) for column in documented.values()]
        effect = Create(name, Kind.SOURCE, comment=self._described(table.description))
        # A test against a model would make the source seem to read it.
        uses = self._uses((each for each in table.snippets if not each.other), None)
        return _statement(effect, Structure(tuple(columns), uses=uses, is_open=not found), _words(table))

    def _declared(self, column: ColumnEntry) -> ColumnSpec:
        return ColumnSpec(self._column(column), column.type, self._described(column.description))

    def _found(self, column: CatalogColumn, documented: ColumnEntry | None, table: Word) -> ColumnSpec:
        place = documented.name if documented else Word(column.name, table.start, table.start)
        name = self._unquoted(place)
        return ColumnSpec(
            name, column.type, self._described(documented.description) if documented else column.comment or ""
        )

    def _documentation(self, entry: Entry, model: str) -> Statement:
        place = entry.name
        if self._may_be_in_package(model):
            place = Word(place.text, place.start, place.start)  # A name that has no extent is not reported.
        table = self._table(RefTarget(REF_SCHEMA, model), place)
        comments = [ColumnComment(table, None, self._described(entry.description), is_documentation=True)]
        comments += [
            ColumnComment(table, self._column(column), self._described(column.description), True, column.is_tested)
            for column in entry.columns
            if "." not in column.name.text
        ]
        own = table.implied_at(place.start)
        uses = self._uses(entry.snippets, own)
        others = (use.table for use in uses if use.table and use.table != own)
        return _statement(
            None, Structure(uses=uses, comments=tuple(comments)), _words(entry), (table, *dict.fromkeys(others))
        )

    def _may_be_in_package(self, model: str) -> bool:
        """A name that is close to one of the project's own is taken for a slip."""
        own = self._project.node_names
        return self._project.facts.may_lack_models and model not in own and not closest(model, own)

    def _seed(self) -> Statement:
        words = contents.seed_columns(self._member.text)
        columns = tuple(ColumnSpec(self._unquoted(word)) for word in words)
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
        return self._table(self._project.target_of(call.question) or RefTarget(schema, call.last.text), call.last)

    def _table(self, target: RefTarget, place: Word) -> TableName:
        parts = (*filter(None, [target.database]), target.schema, target.identifier)
        *qualifiers, identifier = ((split_quotes(part)[0], key_of(self._rules, part)) for part in parts)
        names = (Name(*qualifier, place.start, place.start) for qualifier in qualifiers)
        return TableName((*names, Name(*identifier, place.start, place.end)))

    def _column(self, column: ColumnEntry) -> Name:
        """A name that cannot be written without quotes has them."""
        text, has_quotes = split_quotes(column.name.text)
        is_quoted = has_quotes or column.is_quoted or not text.replace("$", "_").isidentifier()
        return Name(text, self._rules.key(text, is_quoted), column.name.start, column.name.end)

    def _unquoted(self, word: Word) -> Name:
        return Name(word.text, self._rules.key(word.text), word.start, word.end)

    def _described(self, description: str) -> str:
        return _DOC_CALL.sub(lambda call: self._project.docs.get(call[1], ""), description).strip()


def _words(entry: Entry) -> list[Word]:
    return [entry.name, *(column.name for column in entry.columns), *_places(entry.snippets)]


def _places(snippets: Iterable[Snippet]) -> list[Word]:
    return [Word("", *span) for each in snippets for span in (each.span, each.other) if span]


def _statement(
    effect: Create | None, body: Structure, words: list[Word], tables: tuple[TableName, ...] = ()
) -> Statement:
    end = max(*(word.end for word in words), *(table.last.end for table in tables), 0)
    return Statement(min(word.start for word in words), end, effect, pack(body), tables)
