"""Completion and quick fixes."""

from lsprotocol import types as lsp

from headwater.diagnostics.fixes import Fix, fixes
from headwater.ide.completion.items import Candidate, CandidateKind
from headwater.lsp.registry import feature
from headwater.lsp.server import APPLY_EDIT, Server
from headwater.lsp.translation import Json
from headwater.model.files import Location
from headwater.service.editing import complete
from headwater.service.rename_checks import is_safe

_KINDS = {
    CandidateKind.COLUMN: lsp.CompletionItemKind.Field,
    CandidateKind.ALIAS: lsp.CompletionItemKind.Variable,
    CandidateKind.CTE: lsp.CompletionItemKind.Struct,
    CandidateKind.RELATION: lsp.CompletionItemKind.Class,
    CandidateKind.SCHEMA: lsp.CompletionItemKind.Module,
}
_QUICK_FIX, _REWRITE = lsp.CodeActionKind.QuickFix, lsp.CodeActionKind.RefactorRewrite


@feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=[".", "'"]))
async def on_completion(server: Server, params: lsp.CompletionParams) -> Json | None:
    cursor = await server.cursor(params.text_document.uri, params.position)
    if cursor is None:
        return None
    found = await server.session.run_unchanged(complete(server.session.workspace, cursor.path, cursor.offset))
    if found is None:
        return None
    word = server.translator().range(found.location)
    items = [_item(server, candidate, place, word) for place, candidate in enumerate(found.candidates)]
    return {"isIncomplete": not found.is_complete, "items": items}


@feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([_QUICK_FIX, _REWRITE]))
async def on_code_action(server: Server, params: lsp.CodeActionParams) -> list[Json]:
    cursor = await server.cursor(params.text_document.uri, params.range.start)
    if cursor is None:
        return []
    place = Location(cursor.path, cursor.offset, server.translator().offset(cursor.path, params.range.end))
    found = fixes(cursor.snapshot, place, server.session.workspace.settings_of(cursor.path).severity)
    inventory = server.session.workspace.inventory
    found = [fix for fix in found if fix.edit.location.path == cursor.path or is_safe(inventory, fix.edit)]
    actions, wanted = [_action(server, fix) for fix in found], params.context.only
    actions = [action for action in actions if not wanted or action["kind"].startswith(tuple(wanted))]
    if server.capabilities.action_literals:
        return actions
    commands = [{"title": action["title"], "command": APPLY_EDIT, "arguments": [action["edit"]]} for action in actions]
    return commands if server.capabilities.applies_edits else []


def _item(server: Server, candidate: Candidate, place: int, word: Json) -> Json:
    kind = _KINDS[candidate.sort]
    is_known = server.capabilities.all_completion_kinds or kind <= lsp.CompletionItemKind.Reference
    item: Json = {
        "label": candidate.label,
        "kind": (kind if is_known else lsp.CompletionItemKind.Class).value,
        "detail": " · ".join(filter(None, (candidate.type, candidate.origin))),
        "sortText": f"{place:05}",
        "textEdit": {"range": word, "newText": candidate.text},
    }
    if candidate.text != candidate.label:  # What is typed may start with the name, or with its quote.
        item["filterText"] = f"{candidate.label} {candidate.text}"
    return item | ({"documentation": candidate.comment} if candidate.comment else {})


def _action(server: Server, fix: Fix) -> Json:
    action = {"title": fix.title, "edit": server.workspace_edit({fix.edit.location.path: [fix.edit]})}
    if fix.diagnostic is None:
        return action | {"kind": _REWRITE.value}
    fixed = [server.translator().diagnostic(fix.diagnostic)]
    return action | {"kind": _QUICK_FIX.value, "diagnostics": fixed, "isPreferred": fix.is_preferred}
