"""Completion and quick fixes."""

import re
from contextlib import suppress

from lsprotocol import types as lsp

from headwater.base.lines import Lines
from headwater.base.work import finish
from headwater.diagnostics.collect import Diagnostic
from headwater.diagnostics.fixes import Fix, diagnostics_at, fixes
from headwater.ide.completion.items import Candidate, CandidateKind, Completions
from headwater.ide.migrations.remake import remake_fix
from headwater.lsp.registry import feature
from headwater.lsp.server import APPLY_EDIT, Server
from headwater.lsp.translation import Json
from headwater.model.files import Location
from headwater.model.problems import Code
from headwater.service.diagnostics import LinesOf
from headwater.service.editing import complete
from headwater.service.host_edits import fitted
from headwater.service.rename_checks import is_safe
from headwater.service.session import WorkspaceChangedError
from headwater.service.variable_fixes import variable_fixes

_KINDS = {
    CandidateKind.COLUMN: lsp.CompletionItemKind.Field,
    CandidateKind.ALIAS: lsp.CompletionItemKind.Variable,
    CandidateKind.CTE: lsp.CompletionItemKind.Struct,
    CandidateKind.RELATION: lsp.CompletionItemKind.Class,
    CandidateKind.SCHEMA: lsp.CompletionItemKind.Module,
    CandidateKind.KEYWORD: lsp.CompletionItemKind.Keyword,
    CandidateKind.FUNCTION: lsp.CompletionItemKind.Function,
    CandidateKind.CONDITION: lsp.CompletionItemKind.Reference,
}
_QUICK_FIX, _REWRITE = lsp.CodeActionKind.QuickFix, lsp.CodeActionKind.RefactorRewrite


@feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=[".", "'"]))
async def on_completion(server: Server, params: lsp.CompletionParams) -> Json | None:
    found = await _completions(server, params)
    if found is None:
        return None
    word, at = server.translator().range(found.location), params.position
    if server.protocol.is_overtaken() and word["start"]["line"] == at.line:
        # The client reads the range in the text as it asked, and extends it by the keys typed since.
        word["end"] = {"line": at.line, "character": at.character}
    items = [_item(server, found, candidate, place, word) for place, candidate in enumerate(found.candidates)]
    return {"isIncomplete": not found.is_complete, "items": items}


async def _completions(server: Server, params: lsp.CompletionParams) -> Completions | None:
    """An editor asks at a word's first key and waits while more are typed, so an edit must not fail the request."""
    uri = params.text_document.uri
    # Not `server.cursor`: a string that is half typed may not count as SQL yet.
    while (path := await server.prepared(uri)) is not None:
        offset = server.translator().offset(path, uri, params.position)
        with suppress(WorkspaceChangedError):
            return await server.session.run_unchanged(complete(server.session.workspace, path, offset))
    return None


@feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([_QUICK_FIX, _REWRITE]))
async def on_code_action(server: Server, params: lsp.CodeActionParams) -> list[Json]:
    workspace, wanted = server.session.workspace, params.context.only
    place = await _place(server, params)
    if place and _touched(server, place, Code.PLACEHOLDER_TABLE, Code.HAS_DEPENDENTS):
        place = await _place(server, params, everything=True)
    if place is None:
        return []
    found = fixes(workspace.index, place, workspace.settings_of(place.path).severity)
    for diagnostic in _touched(server, place, Code.HAS_DEPENDENTS)[:1]:
        found += filter(None, [await server.session.run_unchanged(remake_fix(workspace.index, diagnostic))])
    found = [own for fix in found if (own := fitted(workspace, fix))]
    found = [fix for fix in found if fix.edit.location.path == place.path or is_safe(workspace.inventory, fix.edit)]
    actions = [_action(server, fix) for fix in found]
    settings = (
        each for hint in _touched(server, place, Code.PLACEHOLDER_TABLE) for each in variable_fixes(workspace, hint)
    )
    actions += [
        _setting(server, *each) for each in settings if each.text is not None or server.capabilities.creates_files
    ]
    actions = [action for action in actions if not wanted or action["kind"].startswith(tuple(wanted))]
    if server.capabilities.action_literals:
        return actions
    commands = [{"title": action["title"], "command": APPLY_EDIT, "arguments": [action["edit"]]} for action in actions]
    return commands if server.capabilities.applies_edits else []


async def _place(server: Server, params: lsp.CodeActionParams, *, everything: bool = False) -> Location | None:
    cursor = await server.cursor(params.text_document.uri, params.range.start, everything=everything)
    if cursor is None:
        return None
    end = server.translator().offset(cursor.path, params.text_document.uri, params.range.end)
    return Location(cursor.path, cursor.offset, end)


def _touched(server: Server, place: Location, *codes: Code) -> list[Diagnostic]:
    workspace = server.session.workspace
    touched = diagnostics_at(workspace.index, place, workspace.settings_of(place.path).severity)
    return [each for each in touched if each.code in codes]


def _item(server: Server, found: Completions, candidate: Candidate, place: int, word: Json) -> Json:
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
    if candidate is found.exact:
        item["preselect"] = True
    if candidate.addition:
        item |= _with_addition(server, found, candidate, word)
    return item | ({"documentation": candidate.comment} if candidate.comment else {})


def _with_addition(server: Server, found: Completions, candidate: Candidate, word: Json) -> Json:
    fields: Json = {"labelDetails": {"description": candidate.origin}, "insertTextMode": lsp.InsertTextMode.AsIs.value}
    if found.addition_at > found.location.end:
        at = server.translator().range(Location(found.location.path, found.addition_at, found.addition_at))
        return fields | {"additionalTextEdits": [{"range": at, "newText": candidate.addition}]}
    # A second edit may not touch the first. A snippet keeps the cursor in the select list.
    parts = [candidate.text, candidate.addition]
    if not server.capabilities.snippets:
        return fields | {"textEdit": {"range": word, "newText": "".join(parts)}}
    text = "$0".join(re.sub(r"[$}\\]", r"\\\g<0>", part) for part in parts)
    return fields | {
        "textEdit": {"range": word, "newText": text},
        "insertTextFormat": lsp.InsertTextFormat.Snippet.value,
    }


def _setting(server: Server, fix: Fix, text: str | None) -> Json:
    action = _action(server, fix, lambda _: Lines(text or ""))
    if text is None:
        uri = server.translator().uri(fix.edit.location.path)
        action["edit"]["documentChanges"].insert(0, {"kind": "create", "uri": uri})
    return action


def _action(server: Server, fix: Fix, lines: LinesOf | None = None) -> Json:
    edit = finish(server.workspace_edit({fix.edit.location.path: [fix.edit]}, lines=lines))
    action = {"title": fix.title, "edit": edit}
    if fix.diagnostic is None:
        return action | {"kind": _REWRITE.value}
    fixed = [server.translator().diagnostic(fix.diagnostic)]
    return action | {"kind": _QUICK_FIX.value, "diagnostics": fixed, "isPreferred": fix.is_preferred}
