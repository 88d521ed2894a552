"""The graph view's request."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from headwater.lineage.cards import focus_at
from headwater.lsp.params import DocumentId, LspPosition, checked
from headwater.lsp.registry import feature
from headwater.lsp.server import Server
from headwater.model.cards import GraphAnswer
from headwater.service.navigation import graph_answer


class _Query(Struct, rename="camel"):
    text_document: DocumentId | None = None
    position: LspPosition = msgspec.field(default_factory=LspPosition)
    relations: Annotated[list[str], Meta(max_length=1000)] | None = None
    search: str | None = None


@feature("headwater/graph")
async def on_graph(server: Server, params: object) -> object:
    query = checked(params or {}, _Query)
    if query.text_document:
        cursor = await server.cursor(query.text_document.uri, query.position, everything=True)
        return msgspec.to_builtins(GraphAnswer(focus_at(*cursor) if cursor else None))
    work = graph_answer(await server.session.index(), server.translator().location, query.relations, query.search)
    return msgspec.to_builtins(await server.session.run_unchanged(work))
