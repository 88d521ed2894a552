"""Finds all the places that must keep one name.

They are a connected component of the graph that links each identifier to what it names. A bare select item both reads
a column and names another, so it links the two, as `*` and `USING` do. An alias is a new identifier, and links nothing.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct

from headwater.base.lines import Span
from headwater.base.source_map import Origin
from headwater.base.work import Work
from headwater.binder.columns import Value
from headwater.binder.trace import Trace
from headwater.ide.rename.dbt_tests import places_in_yaml
from headwater.ide.rename.history import PastMigrations, past_migrations
from headwater.ide.rename.refusal import RefusedError, where
from headwater.index.definitions import ROUTINE_KINDS
from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.lineage.graph import ROWS, Node, graph_of, node_of
from headwater.lineage.name_origins import Symbol, namer_of, symbols_of, table_symbols, used_symbols
from headwater.lineage.statement_names import effect_names, is_trigger, named_entries
from headwater.lineage.targets import ColumnTarget, TableTarget, target_at
from headwater.model.bindings import Action
from headwater.model.edges import Certainty
from headwater.model.files import Location
from headwater.model.names import LOOKML_SCHEMA, TableName, is_lookml_view
from headwater.model.statements import METRIC, SEMANTIC_NAME, UNIT_TEST, Drop, Kind
from headwater.model.variables import WHOLE_VALUE, is_variable

_BY_NAME = frozenset({Action.SELECT, Action.CLONE, Action.RENAME, Action.ASSIGN})
_LAST_NAME = re.compile(r"""(?:"((?:[^"]|"")+)"|\[((?:[^\]]|\]\])+)\]|`([^`.]+)`|([\w$#@-]+)`?)\Z""")


class RenameSite(Struct, frozen=True, gc=False):
    """One word. Its place includes any quotes of its own."""

    location: Location
    origin: Origin


class RenameSubject(Struct, frozen=True):
    """What is to be renamed."""

    name: str
    location: Location
    """Of the word at the cursor."""
    sites: list[RenameSite]
    relations: list[str]
    """Empty for a column, a CTE or an alias."""
    owners: set[str]
    """The relations that it is, or is a column of. Empty if no other statement can see the name."""
    past: PastMigrations | None = None
    """Set where some of the sites have run, so that it takes a new migration."""
    columns: list[Node] = []
    """The stored columns that get the name."""


def find_subject(index: Index, path: str, offset: int) -> Work[RenameSubject | None]:
    """None where there is no name. Raises `RefusedError` if no new name would be safe."""
    target = target_at(index, path, offset)
    if not isinstance(target, ColumnTarget | TableTarget):
        return None
    name, span = _last_name(index, target.step, target.span)
    start, _ = index.written(target.step, span)
    names = _NameGraph(index, name)
    names.examine(target.step)
    if start not in names.words:
        raise RefusedError(f'"{name}" is not a name that this workspace gives.')
    found: list[Node | Location] = [start]
    seen = set(found)
    for member in found:
        for step in names.steps_near(member):
            names.examine(step)
            yield
        others = [other for other in names.neighbours[member] if other not in seen]
        seen.update(others)
        found += others
    nodes = [member for member in found if isinstance(member, Node)]
    sites = [RenameSite(member, names.words[member]) for member in found if isinstance(member, Location)]
    in_yaml = yield from places_in_yaml(index, nodes, name)
    sites += [RenameSite(place, Origin.ARGUMENT) for place in in_yaml if place not in seen]
    relations = [node.relation for node in nodes if node.column == ROWS and not is_variable(node.relation)]
    if relations:  # `{{ this }}` follows its model.
        own = {index.registry.makers[each].path for each in relations if each in index.registry.makers}
        hooks = (hook.place for each in own if (file := index.file(each)) for hook in file.borrowed)
        own |= {place.path for place in hooks}
        sites = [site for site in sites if site.origin is not Origin.GENERATED or site.location.path not in own]
    for node in nodes:
        _check_lookml(index, node)
        yield
    past = past_migrations(index, name, [site.location for site in sites], nodes, path)
    for site in sites:
        if past is None or past.is_edited(index, site.location):
            _check_site(index, site, name, names.refusals.get(site.location))
        yield
    for node in nodes:
        _check_node(index, node)
        yield
    columns = [node for node in nodes if node.column != ROWS and not is_variable(node.relation)]
    return RenameSubject(name, start, sites, relations, {node.relation for node in nodes}, past, columns)


class _NameGraph:
    """Links the identifiers, stored columns and relations of one name, in the statements examined so far."""

    def __init__(self, index: Index, name: str) -> None:
        self.neighbours: defaultdict[Node | Location, dict[Node | Location, None]] = defaultdict(dict)
        self.words: dict[Location, Origin] = {}
        self.refusals: dict[Location, str] = {}
        self._index = index
        self._name = name.lower()
        self._examined: set[Step] = set()
        self._joins = graph_of(index).relations.joins
        self._opened: set[Node] = set()
        self._searched: set[str] = set()
        """The relations and joins whose users were examined."""
        self._templates: set[str] = set()

    def steps_near(self, member: Node | Location) -> list[Step]:
        """The statements that may link something to it, and that are yet to be examined."""
        index = self._index
        if isinstance(member, Location):
            script = index.script(member.path)  # A template may put one word into several statements.
            is_new = script and script.file.source_map.segments and member.path not in self._templates
            steps = list(script.offsets) if script and is_new else []
            self._templates.add(member.path)
        else:
            maker = index.registry.makers.get(member.relation)
            named = self._joins.with_holders([member.relation], self._searched)
            steps = [
                *(step for each in named for step in index.users(each)),
                *index.writers(member.relation),
                *([maker] if maker else []),
            ]
            if member.column == ROWS:
                steps += [step for step in all_steps(index) if self._may_drop(step) or is_trigger(step)]
        # A query log tells what has run, which no edit changes.
        return [step for step in steps if step not in self._examined and not index.logged(step)]

    def examine(self, step: Step) -> None:
        if step not in self._examined:
            self._examined.add(step)
            trace = self._index.trace(step)
            self._link_columns(step, trace)
            self._link_stored_columns(step, trace)
            self._link_tables(step, trace)

    def _may_drop(self, step: Step) -> bool:
        effect = step.statement.effect
        return isinstance(effect, Drop) and any(
            self._is_named(_last_name(self._index, step, (each.last.start, each.last.end))[0]) for each in effect.names
        )

    def _link_columns(self, step: Step, trace: Trace) -> None:
        for column in trace.outputs:
            if column.span and self._is_named(column.name):
                self._link(step, [column.span])
                if column.is_named_by_data:
                    self._refuse(step, column.span, "is a value in the data, from which PIVOT makes a name")
        for use in trace.uses:
            if self._is_named(use.column.name) and use.clause != METRIC:
                span, symbols, namer = (use.start, use.end), used_symbols(use), namer_of(use.column)
                self._link(step, [span, *symbols])
                if use.clause == UNIT_TEST:
                    self.words[self._index.locate(step, span)] = Origin.ARGUMENT
                if not symbols and not namer.formula:
                    self._refuse(step, span, "is not a column that a file defines")
                elif not symbols:
                    self._refuse(step, span, "is a name that the database makes up. Give the column an alias")
                elif namer.stored and any(edge.certainty is not Certainty.PROVEN for edge in namer.edges):
                    self._refuse(step, span, "may be another table's column, so that use is only a guess")
                elif use.clause == "UNPIVOT":
                    self._refuse(step, span, "is turned into a value by UNPIVOT, so the data would change")
                elif use.clause == SEMANTIC_NAME:
                    self._refuse(step, span, "is also a name that metrics use. Give it an `expr` first")
        for star in trace.stars:
            if star.clause == "NATURAL JOIN":
                for pair in zip(star.columns[::2], star.columns[1::2], strict=True):
                    self._link(step, [each for side in pair if self._is_named(side.name) for each in symbols_of(side)])

    def _link_stored_columns(self, step: Step, trace: Trace) -> None:
        for node, entry in named_entries(self._index, step):
            if entry.span and self._is_named(entry.name):
                self._link(step, [node, entry.span])
        writes = graph_of(self._index).relations.writes_of(step)
        for write in writes:
            for entry in write.columns:
                if entry.like and self._is_named(entry.name):
                    self._link(step, [Node(write.relation, entry.id), node_of(entry.like)])
        named_by_query = {write.relation for write in writes if write.action in _BY_NAME}
        for delivery in trace.deliveries:
            if delivery.column and delivery.relation in named_by_query:
                for node, value in _with_fields(Node(delivery.relation, delivery.column), delivery.value):
                    if self._is_named(value.name):
                        self._link(step, [node, *symbols_of(value)])

    def _link_tables(self, step: Step, trace: Trace) -> None:
        named = [((use.start, use.end), table_symbols(use)) for use in trace.tables if use.start < use.end]
        for table, relations in _names_in_effect(self._index, step):
            named.append(((table.last.start, table.last.end), [Node(relation) for relation in relations]))
        for whole, symbols in named:
            name, span = _last_name(self._index, step, whole)
            if symbols and self._is_named(name):
                self._link(step, [span, *symbols])
                files = {self._home(symbol.relation) for symbol in symbols if isinstance(symbol, Node)}
                if len(files) > 1:
                    self._refuse(step, span, f"may be any of {len(files)} definitions, so that use is only a guess")

    def _link(self, step: Step, symbols: Iterable[Symbol]) -> None:
        members = [symbol if isinstance(symbol, Node) else self._word(step, symbol) for symbol in symbols]
        pairs = [(members[0], other) for other in members[1:]]
        for one, other in pairs:
            for node in (one, other):
                if isinstance(node, Node) and node not in self._opened:  # A use of a join is one of its members.
                    self._opened.add(node)
                    pairs += [
                        (node, Node(each, node.column, node.field)) for each in self._joins.members(node.relation)
                    ]
            self.neighbours[one][other] = self.neighbours[other][one] = None

    def _word(self, step: Step, span: Span) -> Location:
        location, origin = self._index.written(step, span)
        self.words[location] = origin
        if "'" in self._index.sql(step, span)[1:-1] and "'" not in self._name:
            self.refusals[location] = "is put together from several strings"
        return location

    def _refuse(self, step: Step, span: Span, reason: str) -> None:
        self.refusals[self._index.written(step, span)[0]] = reason

    def _home(self, relation: str) -> str:
        maker = self._index.registry.makers.get(relation)
        return maker.path if maker else ""

    def _is_named(self, name: str) -> bool:
        return name.lower() == self._name


def all_steps(index: Index) -> Iterator[Step]:
    return (step for script in index.scripts for step in script.offsets)


def _last_name(index: Index, step: Step, span: Span) -> tuple[str, Span]:
    """The last part of a dotted name, without its quotes, and its span with them."""
    text = index.sql(step, span)
    match = _LAST_NAME.search(text)
    if match is None or match.lastindex is None:
        return text, span
    start, end = match.span(4) if match[4] else match.span()
    name = match[match.lastindex]
    return name if match[4] else name.replace(text[-1] * 2, text[-1]), (span[0] + start, span[0] + end)


def _with_fields(node: Node, value: Value) -> Iterator[tuple[Node, Value]]:
    yield node, value
    for field in value.fields:
        yield from _with_fields(node.below(field.key), field)


def _names_in_effect(index: Index, step: Step) -> Iterator[tuple[TableName, tuple[str, ...]]]:
    effect = step.statement.effect
    for name, relations in effect_names(index, step):
        yield name, (_made_in_script(index, step.path, name) if isinstance(effect, Drop) else ()) or relations


def _made_in_script(index: Index, path: str, name: TableName) -> tuple[str, ...]:
    """These include temporary and dropped tables, which a name does not mean at the top of a file."""
    script, key = index.script(path), name.key
    made = (index.context(step).created for step in (script.offsets if script else ()))
    return tuple(each.id for each in made if each and each.kind is not Kind.QUERY and each.key[-len(key) :] == key)


def _check_site(index: Index, site: RenameSite, name: str, refusal: str | None) -> None:
    if site.origin is Origin.GENERATED:
        refusal = "comes from a macro, a variable or a rewrite, and cannot be edited there"
    file = index.file(site.location.path)
    if site.origin is Origin.GENERATED and file and file.sql_spans is not None:
        refusal = "is put together by code, or written with escapes, and cannot be edited there"
    if file and file.options.is_installed:
        refusal = "is in an installed package, which `dbt deps` would put back"
    if refusal:
        raise RefusedError(f'"{name}" at {where(index, site.location)} {refusal}.')


def _check_lookml(index: Index, node: Node) -> None:
    """Of LookML's names, only the columns of a derived table are known to no dashboard."""
    own = index.registry.definitions.get(node.relation)
    if own and own.key[0] == LOOKML_SCHEMA and (not node.column or is_lookml_view(own.key)):
        advice = " To rename only its column, give the field a `sql` parameter." if node.column else ""
        name = graph_of(index).name(node)
        raise RefusedError(f'This would rename "{name}", which saved Looks and dashboards may use.{advice}')


def _check_node(index: Index, node: Node) -> None:
    if is_variable(node.relation):
        if node.column == WHOLE_VALUE:
            raise RefusedError("Variables cannot be renamed.")
        return
    graph = graph_of(index)
    info = graph.relations.get(node.relation)
    advice = " To change the name from here on, give it an alias." if node.column else ""
    if info.definition is None:
        raise RefusedError(f'No file defines "{info.name}", so the database would keep the old name.{advice}')
    home = index.file(info.definition.place.path)
    if info.kind is Kind.SOURCE or info.definition.is_fallback or (home and home.options.is_installed):
        raise RefusedError(f'"{info.name}" is made outside this workspace, and would keep the old name.{advice}')
    if node.column == ROWS and info.kind in ROUTINE_KINDS:
        raise RefusedError("Routines cannot be renamed.")
    naming = (Action.CREATE, Action.ALTER, *_BY_NAME)
    if node.column and not any(write.action in naming for _, write, _ in graph.entries(node)):
        raise RefusedError(f'No file defines "{graph.name(node)}", so the database would keep the old name.{advice}')
