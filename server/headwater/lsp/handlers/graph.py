"""The graph view's request."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from headwater.base.work import Work, collect
from headwater.lineage.cards import best_matches, focus_at, graph_view
from headwater.lsp.positions import DocumentId, LspPosition
from headwater.lsp.registry import checked, feature
from headwater.lsp.server import Server
from headwater.model.cards import GraphAnswer


class _Query(Struct, rename="camel"):
    text_document: DocumentId | None = None
    position: LspPosition = msgspec.field(default_factory=LspPosition)
    relations: Annotated[list[str], Meta(max_length=1000)] | None = None
    search: str | None = None


@feature("headwater/graph")
async def on_graph(server: Server, params: object) -> object:
    query = checked(params or {}, _Query)
    if query.text_document:
        cursor = await server.cursor(query.text_document.uri, query.position.to_lsp(), everything=True)
        return msgspec.to_builtins(GraphAnswer(focus_at(*cursor) if cursor else None))
    await server.run(server.session.workspace.complete())
    return msgspec.to_builtins(await server.run_unchanged(_answer(server, query)))


def _answer(server: Server, query: _Query) -> Work[GraphAnswer]:
    view, locate = graph_view(server.session.workspace.index), server.translator().location
    if query.search is not None:
        names = yield from collect(view.names())
        return GraphAnswer(matches=best_matches(names, query.search))
    if query.relations is None and (focus := view.opening()):
        return GraphAnswer(focus)
    relations = view.ids if query.relations is None else list(filter(view.has, query.relations))
    yield from view.prepare(relations)
    return GraphAnswer(cards=(yield from collect(view.card(relation, locate) for relation in relations)))
