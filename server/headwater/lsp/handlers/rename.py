"""Renaming across the workspace."""

from lsprotocol import types as lsp

from headwater.lsp.registry import feature
from headwater.lsp.server import Server
from headwater.lsp.translation import Json
from headwater.service.editing import rename, rename_subject


@feature(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
async def on_prepare_rename(server: Server, params: lsp.PrepareRenameParams) -> Json | None:
    cursor = await server.cursor(params.text_document.uri, params.position, everything=True)
    if cursor is None:
        return None
    subject = await server.session.run_unchanged(rename_subject(server.session.workspace, cursor.path, cursor.offset))
    return {"range": server.translator().range(subject.location), "placeholder": subject.name} if subject else None


@feature(lsp.TEXT_DOCUMENT_RENAME, lsp.RenameOptions(prepare_provider=True))
async def on_rename(server: Server, params: lsp.RenameParams) -> Json | None:
    await server.session.check_disk()
    cursor = await server.cursor(params.text_document.uri, params.position, everything=True)
    if cursor is None:
        return None
    can_move = server.capabilities.moves_files
    work = rename(server.session.workspace, cursor.path, cursor.offset, params.new_name, can_move_files=can_move)
    plan = await server.session.run_unchanged(work)
    if plan.warning:
        server.tell(lsp.MessageType.Warning, plan.warning)
    return server.workspace_edit(plan.edits, plan.moves)
