"""Dependents and sources: as reports by consequence, as a call hierarchy, and as a count above each relation."""

from collections.abc import Callable

import msgspec
from lsprotocol import types as lsp
from msgspec import Struct

from headwater.base.work import Work, collect
from headwater.ide import call_hierarchy
from headwater.ide.call_hierarchy import Neighbour
from headwater.ide.code_lens import dependent_count, lens_places
from headwater.ide.report_rows import Row, row_of
from headwater.impact.bookmarks import Bookmark, bookmark_of, bookmarked
from headwater.impact.dependents import dependents
from headwater.impact.results import Consequence, Dependents, ImpactedItem
from headwater.impact.subjects import Subject, subject_at
from headwater.index.index import Index
from headwater.lineage.graph import Node, graph_of
from headwater.lsp.params import DocumentPosition, checked
from headwater.lsp.registry import feature
from headwater.lsp.server import Server
from headwater.lsp.translation import Json, Translator, encoded
from headwater.service.host_edits import is_guest
from headwater.service.searches import with_mentions

FIND_DEPENDENTS = "headwater.findDependents"
"""A command of the client's."""

_REPORT_KINDS = {
    Consequence.REBINDS: Consequence.BREAKS,
    Consequence.EXPOSURE: Consequence.VALUES,
    Consequence.WARNING: Consequence.UNKNOWN,
}
_Ask = Callable[[Index, Subject], Work[Dependents]]


class _Again(Struct):
    bookmark: Bookmark | None = None


class _HierarchyItem(Struct):
    node: Node | None = None


class _Lens(Struct):
    uri: str
    relation: str


@feature("headwater/dependents")
async def on_dependents(server: Server, params: object) -> object:
    def ask(index: Index, subject: Subject) -> Work[Dependents]:
        answer = yield from dependents(index, subject)
        return (yield from with_mentions(answer, server.session.workspace.file_search()))

    return await _report(server, params, ask)


@feature("headwater/sources")
async def on_sources(server: Server, params: object) -> object:
    return await _report(server, params, call_hierarchy.sources, is_source=True)


@feature(lsp.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY)
async def on_prepare_hierarchy(server: Server, params: lsp.CallHierarchyPrepareParams) -> list[Json] | None:
    cursor = await server.cursor(params.text_document.uri, params.position)
    subject = subject_at(*cursor) if cursor else None
    roots = call_hierarchy.roots(graph_of(cursor.snapshot), subject) if cursor and subject else []
    return [_hierarchy_item(server.translator(), root) for root in roots] or None


@feature(lsp.CALL_HIERARCHY_INCOMING_CALLS)
async def on_incoming(server: Server, params: lsp.CallHierarchyIncomingCallsParams) -> object:
    index, to_lsp = await server.session.index(), server.translator()
    node = checked(params.item.data, _HierarchyItem).node
    callers = await server.session.run_unchanged(call_hierarchy.incoming(graph_of(index), node)) if node else []
    calls = (
        {"from": (item := _hierarchy_item(to_lsp, each)), "fromRanges": to_lsp.ranges_in(item["uri"], each.uses)}
        for each in callers
    )
    return encoded(await server.session.run_unchanged(collect(calls)))


@feature(lsp.CALL_HIERARCHY_OUTGOING_CALLS)
async def on_outgoing(server: Server, params: lsp.CallHierarchyOutgoingCallsParams) -> list[Json]:
    index, to_lsp = await server.session.index(), server.translator()
    node = checked(params.item.data, _HierarchyItem).node
    calls = (
        {"to": _hierarchy_item(to_lsp, each), "fromRanges": [params.item.selection_range]}
        for each in (call_hierarchy.outgoing(graph_of(index), node) if node else ())
    )
    return await server.session.run_unchanged(collect(calls))


@feature(lsp.TEXT_DOCUMENT_CODE_LENS, lsp.CodeLensOptions(resolve_provider=True))
async def on_code_lens(server: Server, params: lsp.CodeLensParams) -> list[Json]:
    uri, workspace = params.text_document.uri, server.session.workspace
    server.status.has_shown_lenses = True
    path = await server.prepared(uri) if server.session.wants_lenses else None
    if path is None or not workspace.settings_of(path).code_lens:
        return []
    to_lsp = server.translator()
    places = list(lens_places(workspace.index, path))
    if is_guest(workspace, path):  # A bare query has no name in the text, and gets no lens in another tool's file.
        places = [
            (relation, place) for relation, place in places if place.start < place.end and server.answers_at(place)
        ]
    return [
        {"range": to_lsp.range(place), "data": {"uri": uri, "relation": relation}}
        for relation, place in places
        if to_lsp.is_in(uri, place)
    ]


@feature(lsp.CODE_LENS_RESOLVE)
async def on_resolve_lens(server: Server, lens: lsp.CodeLens) -> lsp.CodeLens:
    data = checked(lens.data, _Lens)
    # Nobody waits for a lens, so it must not hold up what is typed.
    index = await server.session.index(is_background=True)
    count = dependent_count(index, data.relation)
    title = f"{count:,} dependent{'' if count == 1 else 's'}"
    lens.command = lsp.Command(title, FIND_DEPENDENTS, arguments=[data.uri, lens.range.start])
    return lens


async def _report(server: Server, params: object, ask: _Ask, *, is_source: bool = False) -> object:
    server.status.has_shown_reports = True
    asked: Subject | Bookmark | None = checked(params, _Again).bookmark
    if asked:
        # A view that follows edits must not hold up what is typed.
        index = await server.session.index(is_background=True)
    else:
        at = checked(params, DocumentPosition)
        cursor = await server.cursor(at.text_document.uri, at.position, everything=True)
        if cursor is None or (asked := subject_at(*cursor)) is None:
            return None
        index = cursor.snapshot
    return encoded(await server.session.run_unchanged(_answer(server.translator(), index, asked, ask, is_source)))


def _answer(
    to_lsp: Translator, index: Index, asked: Subject | Bookmark, ask: _Ask, is_source: bool
) -> Work[Json | None]:
    subject = asked if isinstance(asked, Subject) else (yield from bookmarked(index, asked))
    if subject is None:
        return None
    bookmark = yield from bookmark_of(index, subject)
    answer, graph, groups = (yield from ask(index, subject)), graph_of(index), []
    for group in answer.groups:
        kind = _REPORT_KINDS.get(group.consequence, group.consequence)
        rows = (_report_item(to_lsp, item, row_of(graph, item, is_source=is_source)) for item in group.items)
        groups.append({"kind": str(kind), "title": group.title, "items": (yield from collect(rows))})
    return {"subject": answer.subject, "bookmark": msgspec.to_builtins(bookmark), "groups": groups}


def _report_item(to_lsp: Translator, item: ImpactedItem, row: Row) -> Json:
    return {
        "label": item.name,
        "detail": item.detail,
        "certainty": item.certainty.label,
        "path": item.path,
        "location": to_lsp.location(item.location, item.file) if item.location else None,
        **msgspec.structs.asdict(row),
    }


def _hierarchy_item(to_lsp: Translator, neighbour: Neighbour) -> Json:
    node, place = neighbour.node, to_lsp.location(neighbour.location)
    return {
        "name": neighbour.name,
        "kind": (lsp.SymbolKind.Field if node and node.column else lsp.SymbolKind.Struct).value,
        "detail": neighbour.detail,
        "uri": place["uri"],
        "range": place["range"],
        "selectionRange": place["range"],
        "data": msgspec.to_builtins(_HierarchyItem(node)),
    }
