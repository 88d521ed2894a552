"""The second pass over a bound statement. It gives each aggregate its query, and finds those that are out of place."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from headwater.binder import messages
from headwater.binder.checks import calls, distinct
from headwater.binder.checks.clauses import clauses_of, parts_of, queries_in
from headwater.binder.checks.keys import Keys
from headwater.binder.checks.kinds import AGGREGATE, TABLE, WINDOW, has_aggregate_clause, kind_of
from headwater.binder.checks.levels import SELECT_LIST, Entry, Level, Mention, is_correlated
from headwater.binder.checks.references import References
from headwater.binder.checks.ungrouped import Grouping, sure_item
from headwater.binder.context import Binder
from headwater.binder.trace import Selection
from headwater.dialects.functions import GROUPINGS, QUANTIFIERS
from headwater.dialects.operators import Precedence, precedence_of
from headwater.dialects.rules import Aliases
from headwater.model.names import Name, has_placeholder
from headwater.model.problems import Problem, Severity
from headwater.model.queries import (
    Binary,
    Call,
    ColumnRef,
    DerivedTable,
    Expression,
    FieldAccess,
    FromItem,
    Joined,
    Opaque,
    Pivot,
    Row,
    Select,
    Subquery,
    Unary,
    Window,
    With,
)
from headwater.model.statements import Body
from headwater.model.trees import children, window_keys

_AN_AGGREGATE, _A_WINDOW, _A_SUBQUERY = "an aggregate", "a window function", "a subquery"


def check_grouping(binder: Binder, body: Body | None) -> None:
    if (binder.suspects or binder.placed) and body is not None and _has_work(binder):
        _Walk(binder).query(body)


def _has_work(binder: Binder) -> bool:
    for selection in binder.trace.selects:
        select = selection.select
        if select.group_by or select.having or select.windows:
            return True
        if select.order_by and (select.is_distinct or select.distinct_on or select.group_by_all):
            return True
    return any(
        call.window or has_aggregate_clause(call) or kind_of(binder, call) in (AGGREGATE, WINDOW)
        for call in binder.trace.calls
    )


class _Walk:
    def __init__(self, binder: Binder) -> None:
        self._binder, self._checks = binder, binder.rules.checks
        self._references = References(binder)
        self._selections = {id(each.select): each for each in binder.trace.selects}
        names = (named.name for each in binder.trace.selects for named in each.select.windows)
        self._last_windows = {name.key: name.start for name in sorted(names, key=_span)}
        self._level = Level(None, 0, is_correlated=False)
        self._reported = {(each.start, each.end) for each in binder.problems if each.severity is Severity.ERROR}
        self._cte: int | None = None
        self._suspects = set(map(id, binder.suspects))
        self._open_entries = 0
        # All that was met so far, so that what is in a node is a slice.
        self._mentions: list[Mention] = []
        self._nodes: list[Expression] = []
        self._aggregates: list[tuple[Call, Level]] = []

    def query(self, query: Body, is_exists: bool = False) -> None:
        if type(query) is Select:
            # An expression needs the names of its subqueries, however plain those are.
            if (self._open_entries or id(query) in self._suspects) and (selection := self._selections.get(id(query))):
                self._select(selection, is_exists)
            return
        for cte in query.ctes if type(query) is With else ():
            outer, self._cte = self._cte, cte.name.start
            self.query(cte.query)
            self._cte = outer
        for inner in queries_in(query):
            self.query(inner, is_exists)
        with self._entering(None, is_correlated=self._level.depth > 0):
            self._clauses(clauses_of(query))

    @contextmanager
    def _entering(self, selection: Selection | None, is_correlated: bool) -> Iterator[Level]:
        outer, self._level = self._level, Level(selection, self._level.depth + 1, is_correlated)
        yield self._level
        self._level = outer

    def _report(self, problems: Iterable[Problem]) -> None:
        for problem in (each for each in problems if (each.start, each.end) not in self._reported):
            self._binder.problems.append(problem)
            if self._cte is not None:
                self._binder.cte_of_problem.setdefault(problem, self._cte)

    def _select(self, selection: Selection, is_exists: bool) -> None:
        select, scope, checks = selection.select, selection.scope, self._checks
        with self._entering(selection, is_correlated(scope)) as level:
            self._references.owners.update(dict.fromkeys(scope.ranges, level))
            if any(each.unaliased or each.table.logical_tables for each in scope.ranges):
                self._references.overlapping.update(scope.ranges)
            self._named_windows(select)
            self._clauses(clauses_of(select))
        given = self._binder, self._references, level, selection
        if level.aggregates or select.group_by or select.group_by_all or (select.having and checks.having_groups):
            self._report(Grouping(*given).problems(is_exists))
        if checks.windows_hide_aggregates and any(item.windows for item in level.of(SELECT_LIST)):
            hidden = (call for key in level.of("ORDER BY") for call in key.aggregates if call.function not in GROUPINGS)
            self._report(messages.misplaced_call(call, _AN_AGGREGATE, messages.AFTER_WINDOWS) for call in hidden)
        if select.where and (level.aggregates or level.windows):
            self._report(self._aliases_in_where(level, selection))
        if select.order_by and select.distinct_on and checks.distinct_on_leads_order:
            self._report(distinct.misordered_keys(*given))
        elif select.order_by and select.is_distinct and checks.distinct_limits_order:
            self._report(distinct.unselected_keys(*given))

    def _aliases_in_where(self, level: Level, selection: Selection) -> Iterator[Problem]:
        if self._binder.rules.where_aliases is Aliases.HIDDEN:
            return
        keys = Keys(self._binder, self._references, level, selection)
        for mention in (mention for entry in level.of("WHERE") for mention in entry.mentions):
            item = sure_item(self._references, keys, selection, mention) if mention.parts[0].key in keys.named else None
            if item and (item.aggregates or item.windows):
                yield messages.misplaced_item(ColumnRef(mention.parts), item.aggregates, item.windows, "WHERE")

    def _clauses(self, clauses: Iterable[tuple[str, Expression | FromItem]]) -> None:
        level = self._level
        for level.clause, node in clauses:
            if type(node) is DerivedTable:
                self.query(node.query)
            elif isinstance(node, Expression):
                self._entry(node)
            else:
                if type(node) is Joined and node.alias and level.selection:
                    self._references.overlapping.update(level.selection.scope.ranges)
                self._clauses(parts_of(node))
            if type(node) is Pivot:
                with self._entering(None, is_correlated=False):
                    self._clauses(("PIVOT", item.value) for item in node.aggregates)

    def _entry(self, node: Expression) -> None:
        level = self._level
        mentions, nodes = len(self._mentions), len(self._nodes)
        aggregates, windows = len(level.aggregates), len(level.windows)
        self._open_entries += 1
        self._expression(node, is_wrapped=False)
        self._open_entries -= 1
        found = self._mentions[mentions:], self._nodes[nodes:], level.aggregates[aggregates:], level.windows[windows:]
        level.entries.setdefault(level.clause, []).append(Entry(level.clause, node, *found))

    def _expression(self, node: Expression, is_wrapped: bool, is_argument: bool = False) -> None:
        if type(node) is ColumnRef:
            self._mentions.append(Mention(node.parts, is_wrapped, is_argument))
            return
        if type(node) is FieldAccess and type(node.base) is ColumnRef:
            self._mentions.append(Mention((*node.base.parts, node.field), is_wrapped))
            return
        self._nodes.append(node)
        if type(node) is Call:
            self._call(node)
        elif type(node) is Subquery:
            self.query(node.query, node.is_exists)
        elif type(node) is Opaque:  # Its operands are only what could be made out.
            names = (each.parts for each in node.operands if type(each) is ColumnRef)
            self._mentions += [Mention(parts, is_wrapped=True, is_aggregated=True) for parts in names]
        else:
            is_wrapped = is_wrapped or not _only_tests(node)
            for child in children(node):
                self._expression(child, is_wrapped)

    def _call(self, call: Call) -> None:
        level, checks, kind = self._level, self._checks, kind_of(self._binder, call)
        if fault := calls.fault_of_call(checks, call, kind):
            self._report([messages.faulty_call(call, fault)])
            kind = None
        elif kind is TABLE and level.within and checks.rejects_rows_in_aggregates:
            self._report([messages.misplaced_call(call, "a set-returning function", level.within)])
        first, aggregates, outer = len(self._mentions), len(self._aggregates), level.within
        is_grouping = call.function in GROUPINGS
        is_aggregate = not call.window and (kind is AGGREGATE or bool(call.within_group and kind is WINDOW))
        if call.window:
            self._place_window(call)
        level.within = _A_WINDOW if call.window else _AN_AGGREGATE if is_aggregate and not is_grouping else outer
        if checks.quantifiers_are_subqueries and call.function in QUANTIFIERS:
            level.within = _A_SUBQUERY
        if len(call.name.parts) > 1 and not call.function:  # It may be a method of a column.
            self._mentions.append(Mention(call.name.parts[:-1], is_wrapped=True, is_aggregated=True))
        for argument in call.arguments:
            self._expression(argument, is_wrapped=not call.window, is_argument=True)
        direct = len(self._mentions) - first if call.within_group and checks.groups_direct_arguments else 0
        for key in (*call.order_by, *call.within_group, *filter(None, [call.filter])):
            self._expression(key, is_wrapped=not call.window)
        if call.window:
            self._window(call, call.window)
        level.within = outer
        if is_aggregate:
            self._aggregate(call, self._mentions[first + direct :], self._aggregates[aggregates:])
        elif not call.window and (kind is None or kind is WINDOW or has_aggregate_clause(call)):
            for mention in self._mentions[first:]:
                mention.is_aggregated = True

    def _aggregate(self, call: Call, mentions: Sequence[Mention], inner: Sequence[tuple[Call, Level]]) -> None:
        owner, places = self._owner(mentions), self._checks.no_aggregates
        is_grouping = call.function in GROUPINGS
        for mention in mentions if owner is None or not is_grouping else ():
            home = self._references.of(mention).owner if owner and owner.is_correlated else None
            mention.is_aggregated |= not (owner and home and home.depth < owner.depth)
        if owner is None:
            return
        if owner.clause in places:
            self._report([messages.misplaced_call(call, _AN_AGGREGATE, owner.clause)])
            return
        owner.aggregates.append(call)
        if not is_grouping:
            self._aggregates.append((call, owner))
        if _AN_AGGREGATE in places and not call.keywords:  # BigQuery nests them with a `GROUP BY` of their own.
            nested = (each for each, level in inner if level is owner)
            self._report(messages.misplaced_call(each, _AN_AGGREGATE, _AN_AGGREGATE) for each in nested)

    def _owner(self, mentions: Sequence[Mention]) -> Level | None:
        """The level that an aggregate belongs to, which is the nearest whose columns it reads. None if not sure."""
        level = self._level
        if not level.is_correlated or not mentions or level.is_pipe_step:
            return level
        homes = [self._references.of(mention).owner for mention in mentions]
        if level in homes:
            return level
        outer = [home for home in homes if home and home.depth < level.depth]
        is_sure = self._checks.lifts_aggregates and outer and None not in homes
        return max(outer, key=lambda home: home.depth) if is_sure else None

    def _place_window(self, call: Call) -> None:
        level = self._level
        place = next((each for each in (level.within, level.clause) if each in self._checks.no_windows), "")
        if place and not level.is_pipe_step and level.within != _A_SUBQUERY:
            self._report([messages.misplaced_call(call, _A_WINDOW, place)])
        else:
            level.windows.append(call)

    def _window(self, call: Call, window: Window) -> None:
        named = self._level.named_windows
        self._check_window(window, call.name.last)
        whole = calls.completed(window, named) if kind_of(self._binder, call) else None
        if whole and (fault := calls.fault_of_order(self._checks, call, whole)):
            self._report([messages.faulty_call(call, fault)])
        while True:
            for key in window_keys(window):
                self._expression(key, is_wrapped=False)
            base = self._level.unvisited.pop(window.base.key, None) if window.base else None
            if base is None:
                break
            window = base.window

    def _named_windows(self, select: Select) -> None:
        named = self._level.named_windows
        for each in select.windows:
            if named.setdefault(each.name.key, each) is not each and self._checks.standard_windows:
                self._report([messages.grouping(_span(each.name), f'window "{each.name.text}" is already defined')])
        self._level.unvisited.update(named)
        for each in select.windows:
            self._check_window(each.window, each.name)

    def _check_window(self, window: Window, place: Name) -> None:
        named, base = self._level.named_windows, window.base
        if base and base.key not in named and self._checks.needs_over:
            # Elsewhere, the `WINDOW` clause of a query around this one may define it.
            may_follow = not self._checks.standard_windows and self._last_windows.get(base.key, -1) > base.start
            if not may_follow and not any(map(has_placeholder, (base.key, *named))):
                self._report([messages.grouping(_span(base), f'there is no window "{base.text}" here')])
        elif fault := calls.fault_of_window(self._checks, window, named):
            self._report([messages.grouping(_span(place), fault)])


def _span(name: Name) -> tuple[int, int]:
    return name.start, name.end


def _only_tests(node: Expression) -> bool:
    if type(node) is Binary:
        return precedence_of(node.operators[0]) <= Precedence.COMPARISON
    return type(node) is Row or (type(node) is Unary and node.operator.startswith(("NOT", "IS")))
