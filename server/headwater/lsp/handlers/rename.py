"""Renaming across the workspace."""

from collections.abc import Iterator
from contextlib import contextmanager

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from headwater.ide.rename.refusal import RefusedError
from headwater.lsp.registry import feature
from headwater.lsp.server import Server
from headwater.lsp.translation import Json
from headwater.lsp.workspace_edits import can_move_files, workspace_edit
from headwater.service.editing import rename, rename_subject


@feature(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
async def on_prepare_rename(server: Server, params: lsp.PrepareRenameParams) -> Json | None:
    cursor = await server.cursor(params.text_document.uri, params.position, everything=True)
    if cursor is None:
        return None
    with _telling_refusals():
        subject = await server.run_unchanged(rename_subject(server.session.workspace, cursor.path, cursor.offset))
    return {"range": server.translator().range(subject.location), "placeholder": subject.name} if subject else None


@feature(lsp.TEXT_DOCUMENT_RENAME, lsp.RenameOptions(prepare_provider=True))
async def on_rename(server: Server, params: lsp.RenameParams) -> Json | None:
    if await server.run(server.session.workspace.inventory.check_disk()):
        server.session.changed()
    cursor = await server.cursor(params.text_document.uri, params.position, everything=True)
    if cursor is None:
        return None
    can_move = can_move_files(server)
    work = rename(server.session.workspace, cursor.path, cursor.offset, params.new_name, can_move_files=can_move)
    with _telling_refusals():
        plan = await server.run_unchanged(work)
    if plan.warning:
        server.tell(lsp.MessageType.Warning, plan.warning)
    return workspace_edit(server, plan.edits, plan.moves)


@contextmanager
def _telling_refusals() -> Iterator[None]:
    try:
        yield
    except RefusedError as refusal:
        raise JsonRpcException(str(refusal), lsp.LSPErrorCodes.RequestFailed.value) from None
