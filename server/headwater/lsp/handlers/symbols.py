"""The outline of a document, and the search for names in the workspace."""

from collections.abc import Iterable, Iterator

from lsprotocol import types as lsp

from headwater.ide.symbols import Symbol, document_symbols, workspace_symbols
from headwater.lsp.registry import feature
from headwater.lsp.server import Server
from headwater.lsp.translation import Json, Translator
from headwater.service.host_edits import is_guest

_KINDS = {
    "column": lsp.SymbolKind.Field,
    "cte": lsp.SymbolKind.Variable,
    "function": lsp.SymbolKind.Function,
    "procedure": lsp.SymbolKind.Method,
    "trigger": lsp.SymbolKind.Event,
    "table": lsp.SymbolKind.Struct,
    "variable": lsp.SymbolKind.Variable,
}


@feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
async def on_document_symbols(server: Server, params: lsp.DocumentSymbolParams) -> list[Json]:
    if is_guest(server.session.workspace, server.path_of(params.text_document.uri)):
        return []
    path, to_lsp = await server.prepared(params.text_document.uri), server.translator()
    symbols = document_symbols(server.session.workspace.index, path) if path else []
    has_all_kinds = server.capabilities.all_outline_kinds
    if server.capabilities.nested_symbols:
        return [_outline(symbol, to_lsp, has_all_kinds) for symbol in symbols]
    return [
        _named(symbol, has_all_kinds) | {"location": to_lsp.location(symbol.whole), "containerName": container}
        for symbol, container in _flattened(symbols, "")
    ]


@feature(lsp.WORKSPACE_SYMBOL)
async def on_workspace_symbols(server: Server, params: lsp.WorkspaceSymbolParams) -> list[Json]:
    index, to_lsp = await server.session.index(), server.translator()
    has_all_kinds = server.capabilities.all_search_kinds
    return [
        _named(symbol, has_all_kinds) | {"location": to_lsp.location(symbol.location), "containerName": symbol.detail}
        for symbol in workspace_symbols(index, params.query)
    ]


def _flattened(symbols: Iterable[Symbol], container: str) -> Iterator[tuple[Symbol, str]]:
    for symbol in symbols:
        yield symbol, container
        yield from _flattened(symbol.children, symbol.name)


def _outline(symbol: Symbol, to_lsp: Translator, has_all_kinds: bool) -> Json:
    return _named(symbol, has_all_kinds) | {
        "detail": symbol.detail,
        "range": to_lsp.range(symbol.whole),
        "selectionRange": to_lsp.range(symbol.location),
        "children": [_outline(child, to_lsp, has_all_kinds) for child in symbol.children],
    }


def _named(symbol: Symbol, has_all_kinds: bool) -> Json:
    kind = _KINDS.get(symbol.kind, lsp.SymbolKind.Class)
    kind = kind if has_all_kinds or kind <= lsp.SymbolKind.Array else lsp.SymbolKind.Class
    # VS Code rejects a whole outline over one empty name.
    return {"name": symbol.name.strip() or "?", "kind": kind.value}
