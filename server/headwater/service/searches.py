"""Ends an answer with the files that are not analysed, and name its subject."""

from collections.abc import Iterable

from headwater.base.work import Work
from headwater.impact.diff.comparison import Comparison
from headwater.impact.mentions import Mention, SearchTerms
from headwater.impact.results import Consequence, Dependents, ImpactedItem, Lead, grouped
from headwater.model.edges import Certainty
from headwater.workspace.files.search import FileSearch


def with_mentions(answer: Dependents, search: FileSearch) -> Work[Dependents]:
    found = yield from search.mentions(answer.searches)
    items = (item for each in zip(answer.searches, found, strict=True) for item in _items(*each))
    once = {item.name: item for item in items}
    return Dependents(answer.subject, grouped([*answer.items, *once.values()]))


def add_mentions(comparison: Comparison, search: FileSearch) -> Work[None]:
    asked = [(change, terms) for change in comparison.changes for terms in change.searches]
    found = yield from search.mentions([terms for _, terms in asked])
    for (change, terms), mentions in zip(asked, found, strict=True):
        change.effects += _items(terms, mentions)


def _items(terms: SearchTerms, mentions: Iterable[Mention]) -> Iterable[ImpactedItem]:
    for file, location, detail, _ in mentions:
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
