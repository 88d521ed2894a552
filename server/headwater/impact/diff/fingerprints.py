"""Sums up what a statement computes, so that layout, comments, letter case and the names of aliases do not count."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator

from headwater.base.lines import Span
from headwater.binder.columns import Value
from headwater.binder.trace import Use, UseKind
from headwater.dialects.table import get_dialect
from headwater.index.components import components
from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.model.statements import Create
from headwater.syntax.lexer import Token, tokens_in
from headwater.syntax.words import is_spelt_out

Labeller = Callable[[str, str], object]
"""Given a relation's id and a column's, gives what is equal for the same column in either state."""

_NOISE = frozenset({"AS", "ASC", "INNER", "OUTER", ".", ";"})
_QUERY_STARTS = frozenset({"SELECT", "VALUES", "FROM"})
_IN_PATH = re.compile(r"[\w\])]:(?:[\w\[\]]+\.)*\Z")
_LONGEST_PATH = 200


class Fingerprints:
    """The hashes mean something only within one process."""

    def __init__(self, index: Index, step: Step, label: Labeller) -> None:
        self.trace = trace = index.trace(step)
        self._label = label
        self._statement = statement = step.statement
        sql, dialect = index.sql(step, (0, statement.end)), get_dialect(index.context(step).place.dialect)
        self._sql = sql
        self._tokens = [each for each in tokens_in(sql, statement.start, len(sql), dialect) if each.word not in _NOISE]
        self._starts = [token.start for token in self._tokens]
        self._uses = {use.start: use for use in trace.uses}
        self._uses_by_end = {use.end: use for use in trace.uses}
        self._positions = {star.start: star for star in trace.stars if star.end > star.start}
        self._names = self._local_names()
        self._hashes: dict[Value, int] = {}

    def of(self, value: Value) -> int:
        for group in components([value], self._parts, self._hashes):
            self._hashes.update({column: self._hash(column) for column in group})
        return self._hashes[value]

    def outline(self) -> list[tuple[object, Span]]:
        """The statement less its head and its select lists: all that decides its rows."""
        trace = self.trace
        cut = [column.formula for column in trace.outputs if column.formula]
        cut += [(star.start, star.end) for star in trace.stars if star.clause == "select list"]
        cut += [(use.start, use.end) for use in trace.uses if use.kind is UseKind.WRITE or use.clause == "select list"]
        hidden = {place for span in cut for place in self._places(span)}
        places = [p for p in range(self._body_start(), len(self._tokens)) if p not in hidden]
        for place in places:
            for column in self._columns_at(place):
                self.of(column)
        return [(meaning, span) for meaning, span in self._meanings(places) if meaning != ","]

    def generators(self) -> list[int]:
        """The select items that make rows, as `unnest` does."""
        return [self.of(column) for column in self.trace.generators]

    def whole(self) -> int:
        """The whole statement, for one that delivers nothing to a relation."""
        for use in self.trace.uses:
            self.of(use.column)
        return hash(tuple(meaning for meaning, _ in self._meanings(list(range(len(self._tokens))))))

    def _body_start(self) -> int:
        effect = self._statement.effect
        if not isinstance(effect, Create):
            return 0
        after_name = bisect_left(self._starts, effect.name.last.end)
        places = range(after_name, len(self._tokens))
        return next((place for place in places if self._tokens[place].word in _QUERY_STARTS), after_name)

    def _local_names(self) -> dict[int, object]:
        """What stands for each token of a table's name or an alias. None leaves the token out."""
        spans = (column.span for column in self.trace.outputs if column.span and column.span[0] not in self._uses)
        names: dict[int, object] = {place: None for span in spans for place in self._places(span)}
        ctes = {span: number for number, span in enumerate(sorted(s.span for s in self.trace.steps if s.span))}
        for use in self.trace.tables:
            places, source = self._places((use.start, use.end)), use.range
            names.update(dict.fromkeys(places))
            if places and not use.is_qualifier:
                stored = tuple(self._label(relation, "") for relation in source.relations)
                names[places[0]] = stored or ("cte", ctes.get(source.definition or (0, 0)))
        return names

    def _places(self, span: Span) -> range:
        return range(bisect_left(self._starts, span[0]), bisect_left(self._starts, span[1]))

    def _columns_at(self, place: int) -> list[Value]:
        start = self._starts[place]
        if use := self._uses.get(start):
            return [use.column]
        star = self._positions.get(start)
        return list(star.columns) if star and star.kind is UseKind.READ else []

    def _parts(self, column: Value) -> list[Value]:
        places = self._places(column.formula) if column.formula and not column.is_copy else ()
        return [*(inner for inner, _ in column.inputs), *(each for p in places for each in self._columns_at(p))]

    def _hash(self, column: Value) -> int:
        known = self._hashes.get
        if column.is_copy:
            use = self._uses_by_end.get(column.formula[1]) if column.formula else None
            return _through(use, known(column.inputs[0][0], 0))
        if column.stored or not (column.inputs or column.formula):
            return hash(tuple((self._label(edge.relation, edge.column), edge.field) for edge in column.edges))
        inputs = tuple((known(inner, 0), role) for inner, role in column.inputs)
        places = list(self._places(column.formula)) if column.formula else []
        fields = tuple(field.key for field in column.fields)
        return hash((inputs, fields, tuple(meaning for meaning, _ in self._meanings(places))))

    def _meanings(self, places: list[int]) -> Iterator[tuple[object, Span]]:
        for place in places:
            token = self._tokens[place]
            if columns := self._columns_at(place):
                use = self._uses.get(token.start)
                meaning: object = tuple(_through(use, self._hashes.get(column, 0)) for column in columns)
            else:
                meaning = self._names.get(place, self._spelling(token))
            if meaning is not None:
                yield meaning, (token.start, token.end)

    def _spelling(self, token: Token) -> str:
        """Letter case counts in a path into JSON, as in `payload:Customer.Name`."""
        sql, start = self._sql, token.start
        is_path = sql[start - 1] in ":." and _IN_PATH.search(sql, max(start - _LONGEST_PATH, 0), start)
        return token.word if is_spelt_out(token.word) and not is_path else token.text.replace("\r\n", "\n")


def _through(use: Use | None, value: int) -> int:
    """Tells the two sides of a self-join apart."""
    if use is None or (own := use.qualifier) is None:
        return value
    ranges = (each for level in use.scope.outwards() for each in level.ranges)
    twins = [each for each in ranges if (each.relations, each.definition) == (own.relations, own.definition)]
    return hash((value, twins.index(own))) if own in twins[1:] else value
