"""The places that may depend on a name, though no edge says so."""

from __future__ import annotations

import re
from collections.abc import Collection, Container, Iterable, Iterator
from functools import cached_property
from itertools import chain

from msgspec.structs import replace

from headwater.base.work import Work
from headwater.impact.mentions import SearchTerms
from headwater.impact.results import Consequence, ImpactedItem, Lead
from headwater.impact.row_types import row_type_uses
from headwater.impact.statements import excerpt, is_private, owner_of, start_of, table_spans
from headwater.impact.text_search import UNREAD_CODES, TextMatch, UnreadSearch, failure_of, holds, word_pattern
from headwater.index import layout
from headwater.index.index import Index
from headwater.index.lookup import EXTERNAL_PREFIX
from headwater.index.scripts import Script, Step
from headwater.lineage.excerpts import Excerpts
from headwater.lineage.graph import LineageGraph, Node, graph_of
from headwater.model.edges import STAR, Certainty
from headwater.model.files import Location, SourceFile
from headwater.model.names import (
    LOOKML_PREFIX,
    LOOKML_SCHEMA,
    PLACEHOLDER,
    RUN_TIME_PREFIX,
    has_placeholder,
    is_placeholder,
)
from headwater.model.problems import DATA_FRAME, UNIT_TEST, UNKNOWN_TEXT, Code
from headwater.model.statements import Kind

_Batches = Iterator[Iterable[ImpactedItem] | None]
"""Places, a few at a time. None is only a pause."""

_STAR = re.compile(r"(?:\bselect|\bdistinct|[,.])\s*\*", re.IGNORECASE)
_HOOK = re.compile(r"\b(?:(?:pre|post)[-_]hook|on-run-(?:start|end))\b")


def _placeholder_tables(index: Index) -> list[str]:
    external = (each for each in index.used_relations() if each.startswith(EXTERNAL_PREFIX))
    return [each for each in external if any(map(has_placeholder, _parts(graph_of(index).relations.get(each).name)))]


def _hooked(index: Index) -> dict[str, list[SourceFile]]:
    """The files whose dbt hooks have each word in a part that is not analysed."""
    found: dict[str, list[SourceFile]] = {}
    for file in (script.file for script in index.scripts if not script.file.options.is_disabled):
        for word in file.hook_words:
            found.setdefault(word, []).append(file)
    return found


def _asking(index: Index) -> dict[str, list[tuple[SourceFile, Location, str]]]:
    """The queries that dbt templates run by themselves, by each of their words."""
    found: dict[str, list[tuple[SourceFile, Location, str]]] = {}
    for file in (script.file for script in index.scripts if not script.file.options.is_disabled):
        for span, sql in file.asked:
            for word in set(re.findall(r"\w+", sql.lower())):
                found.setdefault(word, []).append((file, Location(file.path, *span), sql))
    return found


def _parts(name: str) -> list[str]:
    """In lower case. A dot inside a placeholder separates nothing."""
    return re.split(r"\.(?![^{}()]*[})])", name.lower())


def public_names(graph: LineageGraph, relations: Iterable[str]) -> list[str]:
    """Of the relations that a program could read."""
    return [graph.relations.get(each).name for each in relations if not is_private(graph, each)]


class UnknownSearch:
    def __init__(
        self, graph: LineageGraph, subject: Node, source: LineageGraph | None = None, named: Node | None = None
    ) -> None:
        """For a subject that has been removed, its names are those of the node `named` in the earlier `source`."""
        source, named = source or graph, named or subject
        self.graph = graph
        self.subject = subject
        self._table = source.relations.get(named.relation).name.rpartition(".")[2]
        self._qualifiers = _parts(source.relations.get(named.relation).name)[:-1]
        self._column = source.relations.column_name(named.relation, named.column) if named.column else ""
        self._full_name = source.name(named)
        self.name = subject.field.rpartition(".")[2] or self._column or self._table
        maker = source.relations.get(named.relation).maker
        home = source.index.file(maker.path) if maker else None
        self._aliases = [alias] if home and (alias := home.options.stored_as[1]) else []
        self._is_private = is_private(source, named.relation)

    def terms(self, star_readers: Iterable[str] = ()) -> list[SearchTerms]:
        """What to look for in other files. `star_readers` are names. Nothing outside reaches a temporary table."""
        terms = SearchTerms.of(
            self._full_name, (self._table, *self._aliases, *star_readers), self.name if self._column else ""
        )
        return [] if self._is_private else [terms]

    def run(
        self, star_readers: Iterable[str], known: Iterable[ImpactedItem], tables: Collection[str] = ()
    ) -> Work[list[ImpactedItem]]:
        """`star_readers` pass the subject on by `*`. `known` is not listed again. `tables` is `UnreadSearch`'s."""
        found: list[ImpactedItem] = []
        for some in self._search(star_readers, known, tables):
            found += some or ()
            yield
        once = {(each.location, each.detail): each for each in reversed(found)}  # Variants of a text share places.
        return sorted(once.values(), key=lambda each: each.location or Location("", 0, 0))

    def first(self) -> ImpactedItem | None:
        """Any one place, which is far quicker to find than all."""
        return next(chain.from_iterable(filter(None, self._search((), (), ()))), None)

    def _search(self, star_readers: Iterable[str], known: Iterable[ImpactedItem], tables: Collection[str]) -> _Batches:
        subject, index = self.subject, self.graph.index
        starts = {(each.location.path, each.location.start) for each in known if each.location}
        owners = {subject.relation, *star_readers}
        unread = UnreadSearch(index, self.name, owners, starts, is_column=bool(subject.column), tables=tables)
        for script in filter(None, map(index.script, sorted((yield from unread.paths())))):
            is_named = holds(script, self.name)
            if is_named or holds(script, self._table) or not script.file.text:
                yield self._unread_file(script.file)
                mentions = (yield from unread.in_script(script)) if is_named else []
                yield from self._unread_statements(script, mentions)
            yield None
        yield self._hooks(owners)
        yield self._template_queries(owners)
        yield self._open_texts(owners, starts) if subject.column else ()
        yield from self._typed_values(starts) if subject.column else ()
        for relation in self.placeholder_tables():
            yield self.placeholder_readers(relation)
        yield self._imported_views()

    def placeholder_tables(self) -> list[str]:
        return list(dict.fromkeys((*self.graph.index.derived(_placeholder_tables), *self._stated_namesakes())))

    @cached_property
    def _word(self) -> re.Pattern[str]:
        return word_pattern(self.name)

    def _hooks(self, owners: Collection[str]) -> Iterator[ImpactedItem]:
        """A hook reaches its own model as `this`, and another by name."""
        relations, table = self.graph.relations, self._table.lower()
        homes = {maker.path for each in owners if (maker := relations.get(each).maker)}
        for file in self.graph.index.derived(_hooked).get(self.name.lower(), ()):
            is_own = file.path in homes
            if (self._column and is_own) or (not is_own and table in file.hook_words):
                place = _HOOK.search(file.text)
                location = Location(file.path, *(place.span() if place else (0, 0)))
                name = file.dbt_node.name if file.dbt_node else file.relative_path
                yield self._unknown(name, f'not analysed: a hook names "{self.name}"', location)

    def _template_queries(self, owners: Iterable[str]) -> Iterator[ImpactedItem]:
        passing = (self.graph.relations.get(each).name for each in owners if each != self.subject.relation)
        for table in sorted({self._table, *self._aliases, *(each.rpartition(".")[2] for each in passing)}):
            longest = max(re.findall(r"\w+", table.lower()), key=len, default="")
            for file, location, sql in self.graph.index.derived(_asking).get(longest, ()):
                if word_pattern(table).search(sql) and (self._word.search(sql) or _STAR.search(sql)):
                    name = file.dbt_node.name if file.dbt_node else file.relative_path
                    yield self._unknown(name, f"not analysed: the template runs a query on {table}", location)

    def _open_texts(self, owners: Iterable[str], known: Container[tuple[str, int]]) -> Iterator[ImpactedItem]:
        """Code that reads the table, with a part that may name any of its columns."""
        graph = self.graph
        details = {
            UNKNOWN_TEXT: f"dynamic SQL on {self._table}, and this part is only known when it runs",
            DATA_FRAME: f"data-frame code uses {self._table}, and is not traced",
            UNIT_TEST: f"a unit test compares the rows of {self._table}",
        }
        for step in dict.fromkeys(step for owner in sorted(owners) for step in graph.readers(owner)):
            if gap := next((each for each in step.statement.gaps if each.reason in details), None):
                location = graph.index.locate(step, (gap.start, gap.end))
                detail = details[gap.reason]
                if (location.path, location.start) not in known:
                    yield replace(self._unknown(owner_of(graph, step)[1], detail, location), lead=Lead.DYNAMIC)

    def _typed_values(self, known: Container[tuple[str, int]]) -> _Batches:
        graph, seen = self.graph, set()
        for use in row_type_uses(graph.index, self._table, self._column):
            step, place = use.step, use.location
            if step and step not in seen and graph.is_current(step) and (place.path, place.start) not in known:
                seen.add(step)
                detail = f"it has a value of the type {self._table}, whose fields are not traced to it"
                yield [self._unknown(owner_of(graph, step)[1], detail, place)]
            yield None

    def _imported_views(self) -> Iterator[ImpactedItem]:
        """A LookML view that no file declares may read the table of its name, and pass a column on as a field."""
        graph, name = self.graph, f"{LOOKML_PREFIX}{self._table}".lower()
        for step in sorted(graph.index.lookers(self._table.lower()), key=graph.index.position):
            for relation in bound.binding.relations if (bound := graph.index.bound(step)) else ():
                is_absent = relation.startswith(EXTERNAL_PREFIX + LOOKML_SCHEMA) and relation != self.subject.relation
                is_alike = is_absent and graph.relations.get(relation).name.lower() == name
                if is_alike and (not self._column or self._may_use_column(step, relation)):
                    detail = f"no file declares the view {self._table}, which may read this table"
                    yield self._unknown(owner_of(graph, step)[1], detail, start_of(graph.index, step))

    def _unread_file(self, file: SourceFile) -> Iterator[ImpactedItem]:
        """A template that could not be rendered has no statements."""
        problem = next((each for each in file.problems if each.code in UNREAD_CODES), None)
        is_lost = problem and (problem.code is Code.UNREADABLE_FILE or not self._word.search(file.sql))
        mention = (self._word.search(file.text) or self._beside_star(file.text)) if is_lost else None
        if problem and (mention or (is_lost and not file.text)):
            location = Location(file.path, *(mention.span() if mention else (0, 0)))
            yield self._unknown(file.relative_path, f"not analysed: {problem.message}", location)

    def _unread_statements(self, script: Script, mentions: Iterable[TextMatch]) -> _Batches:
        graph, file = self.graph, script.file
        firsts: dict[object, TextMatch] = {}
        for mention in chain(mentions, self._beside_stars(script)):
            firsts.setdefault(mention.step or file.lines.line_at(mention.location.start), mention)
        for mention in firsts.values():
            step, failure = mention.step, mention.step and failure_of(mention.step)
            # A migration has already run, so only a statement of it that failed to parse may hide a lasting use.
            if (failure or layout.timeline_of(file) == file.path) and (step is None or graph.is_current(step)):
                name = owner_of(graph, step)[1] if step else file.relative_path
                if not failure:
                    yield from graph.index.derived(Excerpts).prepare(mention.location)
                detail = failure or f"not analysed: {excerpt(graph.index, mention.location)}"
                yield [self._unknown(name, detail, mention.location)]

    def _stated_namesakes(self) -> Iterator[str]:
        """The undefined tables of the subject's name, where its own qualifier is a placeholder."""
        index = self.graph.index
        is_templated = any(map(has_placeholder, self._qualifiers))
        for step in sorted(index.lookers(self._table.lower()), key=index.position) if is_templated else ():
            bound = index.bound(step)
            yield from (each for each in bound.binding.relations if each.startswith(EXTERNAL_PREFIX)) if bound else ()

    def _may_fill(self, name: str) -> bool:
        """Whether a name is the subject's table's, once placeholders on either side have their values."""
        *qualifiers, last = _parts(name)
        pairs = list(zip(reversed(qualifiers), reversed(self._qualifiers), strict=False))
        is_open = any(has_placeholder(part) for part in (*qualifiers, *self._qualifiers))
        agrees = all(one == other or has_placeholder(one) or has_placeholder(other) for one, other in pairs)
        return last == self._table.lower() and is_open and agrees

    def placeholder_readers(self, relation: str) -> Iterator[ImpactedItem]:
        graph = self.graph
        info = graph.relations.get(relation)
        is_alike = self._may_be(info.name) or self._may_fill(info.name)
        if relation == self.subject.relation or info.kind is not Kind.EXTERNAL or not is_alike:
            return
        # What is appended to the whole name may be a further clause.
        may_go_on = _parts(info.name)[-1].startswith(self._table.lower() + "${")
        for step in graph.readers(relation):
            if may_go_on or not self.subject.column or self._may_use_column(step, relation):
                spans = table_spans(graph.index, step, relation)
                location = graph.index.locate(step, spans[0]) if spans else start_of(graph.index, step)
                advice = (
                    "it is only known at run time"
                    if RUN_TIME_PREFIX in info.name
                    else "set it under [variables] in headwater.toml"
                )
                detail = f"{info.name} may be {self._table}; {advice}"
                yield replace(self._unknown(owner_of(graph, step)[1], detail, location), lead=Lead.PLACEHOLDER)

    def _may_use_column(self, step: Step, relation: str) -> bool:
        bound = self.graph.index.bound(step)
        if bound is None:
            return False
        read = (edge.column for edge in bound.binding.reads if edge.relation == relation)
        written = (entry.id for write in bound.binding.writes if write.relation == relation for entry in write.columns)
        return any(column.lower() in (STAR, self._column.lower()) for column in (*read, *written))

    def _may_be(self, name: str) -> bool:
        """Whether a name with placeholders could turn out to be that of the subject's relation."""
        if is_placeholder(name):
            return True
        pieces = PLACEHOLDER.sub("\0", name).rpartition(".")[2].lower().split("\0")
        table = self._table.lower()
        is_alike = table.startswith(pieces[0]) and table.endswith(pieces[-1]) and all(each in table for each in pieces)
        return bool(PLACEHOLDER.search(name)) and is_alike and (len(pieces) > 1 or pieces[0] == table)

    def _beside_stars(self, script: Script) -> Iterator[TextMatch]:
        index = self.graph.index
        for step in script.offsets if script.may_be_unread else ():
            start, end = step.statement.start, step.statement.end
            may_have_failed = step.statement.problems or step.statement.is_partial
            if may_have_failed and failure_of(step) and (match := self._beside_star(index.sql(step, (start, end)))):
                yield TextMatch(index.locate(step, (start + match.start(), start + match.end())), step)

    def _beside_star(self, sql: str) -> re.Match[str] | None:
        """A `*` beside the relation's name may pass a column on without naming it."""
        may_match = self._table.lower() in sql.lower() and _STAR.search(sql)
        return word_pattern(self._table).search(sql) if may_match else None

    def _unknown(self, name: str, detail: str, location: Location) -> ImpactedItem:
        path = self._full_name, name
        return ImpactedItem(Consequence.UNKNOWN, name, detail, Certainty.ASSUMED, path, location)
