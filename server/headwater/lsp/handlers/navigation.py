"""Hover, and the ways from a name to other places."""

from lsprotocol import types as lsp

from headwater.base.markdown import plain
from headwater.base.work import collect
from headwater.ide import definition
from headwater.ide.highlights import highlights
from headwater.ide.hover import hover
from headwater.lsp.registry import feature
from headwater.lsp.server import Server
from headwater.lsp.translation import Json, encoded
from headwater.service.navigation import definitions_at, references_at


@feature(lsp.TEXT_DOCUMENT_HOVER)
async def on_hover(server: Server, params: lsp.HoverParams) -> Json | None:
    cursor, to_lsp = await server.cursor(params.text_document.uri, params.position), server.translator()
    is_indexing = server.indexer.is_behind and not server.session.workspace.is_complete
    found = hover(*cursor, to_lsp.link, is_indexing=is_indexing) if cursor else None
    if found is None:
        return None
    kind, text = (
        ("markdown", found.markdown) if server.capabilities.markdown_hover else ("plaintext", plain(found.markdown))
    )
    return {"contents": {"kind": kind, "value": text}, "range": to_lsp.range(found.location)}


@feature(lsp.TEXT_DOCUMENT_DEFINITION)
async def on_definition(server: Server, params: lsp.DefinitionParams) -> list[Json]:
    cursor = await server.cursor(params.text_document.uri, params.position)
    return list(map(server.translator().location, definitions_at(*cursor))) if cursor else []


@feature(lsp.TEXT_DOCUMENT_DECLARATION)
async def on_declaration(server: Server, params: lsp.DeclarationParams) -> list[Json]:
    cursor = await server.cursor(params.text_document.uri, params.position)
    return list(map(server.translator().location, definition.declaration(*cursor))) if cursor else []


@feature(lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
async def on_highlight(server: Server, params: lsp.DocumentHighlightParams) -> list[Json]:
    cursor, to_lsp = await server.cursor(params.text_document.uri, params.position), server.translator()
    found = filter(server.answers_at, highlights(*cursor)) if cursor else ()
    return [{"range": each} for each in to_lsp.ranges_in(params.text_document.uri, found)]


@feature(lsp.TEXT_DOCUMENT_REFERENCES)
async def on_references(server: Server, params: lsp.ReferenceParams) -> object:
    cursor = await server.cursor(params.text_document.uri, params.position, everything=True)
    if cursor is None:
        return []
    to_lsp, found = server.translator(), references_at(*cursor, params.context.include_declaration)
    places = await server.session.run_unchanged(collect(each and to_lsp.location(each) for each in found))
    return encoded(list(filter(None, places)))
