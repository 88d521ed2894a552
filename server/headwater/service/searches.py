"""Ends an answer with the files that are not analysed, and name its subject."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from headwater.base.work import Work
from headwater.impact.mentions import Mention, SearchTerms
from headwater.impact.results import Consequence, Dependents, ImpactedItem, Lead, grouped
from headwater.model.edges import Certainty
from headwater.workspace.files.search import FileSearch

if TYPE_CHECKING:
    from headwater.impact.diff.comparison import Comparison


def with_mentions(answer: Dependents, search: FileSearch) -> Work[Dependents]:
    found = yield from search.mentions(answer.searches)
    known = answer.items
    items = (item for each in zip(answer.searches, found, strict=True) for item in _items(*each, known))
    once = {item.name: item for item in items}
    return Dependents(answer.subject, grouped([*known, *once.values()]))


def add_mentions(comparison: Comparison, search: FileSearch) -> Work[None]:
    asked = [(change, terms) for change in comparison.changes for terms in change.searches]
    found = yield from search.mentions([terms for _, terms in asked])
    for (change, terms), mentions in zip(asked, found, strict=True):
        change.effects += list(_items(terms, mentions, change.effects))


def _items(terms: SearchTerms, mentions: Iterable[Mention], known: Iterable[ImpactedItem]) -> Iterable[ImpactedItem]:
    """A program that is listed for its SQL is not listed again for the code around that."""
    listed = {each.location.path for each in known if each.location and (each.when or each.lead is Lead.DYNAMIC)}
    for file, location, detail, _ in mentions:
        if file.sql_spans is not None and file.path in listed:
            continue
        name = file.relative_path
        yield ImpactedItem(
            Consequence.UNKNOWN,
            name,
            detail,
            Certainty.ASSUMED,
            (terms.subject, name),
            location,
            lead=Lead.OTHER_FILE,
            file=file,
        )
