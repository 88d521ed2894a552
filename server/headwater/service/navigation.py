"""Questions that several features answer together."""

from collections.abc import Iterable

from headwater.base.work import Work, collect
from headwater.ide.definition import definition
from headwater.ide.macros import macro_definitions, macro_references
from headwater.ide.references import paced_references
from headwater.index.index import Index
from headwater.lineage.cards import graph_view, search_names
from headwater.lineage.cte_cards import Locate
from headwater.lineage.overview import overview
from headwater.model.cards import GraphAnswer
from headwater.model.files import Location


def definitions_at(index: Index, path: str, offset: int) -> list[Location]:
    return macro_definitions(index, path, offset) or definition(index, path, offset)


def references_at(index: Index, path: str, offset: int, with_declaration: bool) -> Iterable[Location | None]:
    """None is a pause."""
    asked = index, path, offset, with_declaration
    return macro_references(*asked) or paced_references(*asked)


def graph_answer(index: Index, locate: Locate, relations: list[str] | None, search: str | None) -> Work[GraphAnswer]:
    """The names that match a search, or the cards of some relations, or else the overview."""
    view = graph_view(index)
    if search is not None:
        names = yield from collect(view.names())
        return search_names(names, search)
    if relations is None:
        return (yield from overview(index, locate))
    relations = list(filter(view.has, relations))
    yield from view.prepare(relations)
    return GraphAnswer(cards=(yield from collect(view.card(relation, locate) for relation in relations)))
