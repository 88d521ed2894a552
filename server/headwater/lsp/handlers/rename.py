"""Renaming across the workspace."""

from lsprotocol import types as lsp

from headwater.base.lines import Lines
from headwater.base.work import Work
from headwater.ide.rename.reach import reach_of
from headwater.index.layout import is_versioned
from headwater.lsp.registry import feature
from headwater.lsp.server import Server
from headwater.lsp.translation import Json, encoded
from headwater.model.edits import Edit
from headwater.model.files import Location
from headwater.service.editing import rename, rename_subject


@feature(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
async def on_prepare_rename(server: Server, params: lsp.PrepareRenameParams) -> Json | None:
    cursor = await server.cursor(params.text_document.uri, params.position, everything=True)
    if cursor is None:
        return None
    subject = await server.session.run_unchanged(rename_subject(server.session.workspace, cursor.path, cursor.offset))
    if subject is None:
        return None
    if reach := reach_of(server.session.workspace.index, subject):
        server.tell(lsp.MessageType.Info, reach)
    return {"range": server.translator().range(subject.location), "placeholder": subject.name}


@feature(lsp.TEXT_DOCUMENT_RENAME, lsp.RenameOptions(prepare_provider=True))
async def on_rename(server: Server, params: lsp.RenameParams) -> object:
    await server.session.check_disk()
    cursor = await server.cursor(params.text_document.uri, params.position, everything=True)
    if cursor is None:
        return None
    return encoded(await server.session.run_unchanged(_renaming(server, cursor.path, cursor.offset, params.new_name)))


def _renaming(server: Server, path: str, offset: int, name: str) -> Work[Json]:
    abilities = {
        "can_move_files": server.capabilities.moves_files,
        "can_create_files": server.capabilities.creates_files,
    }
    plan = yield from rename(server.session.workspace, path, offset, name, **abilities)
    edit = yield from server.workspace_edit(plan.edits, plan.moves)
    for new, text in plan.created.items():
        own = yield from server.workspace_edit({new: [Edit(Location(new, 0, 0), text)]}, lines=lambda _: Lines(""))
        edit["documentChanges"] += [{"kind": "create", "uri": server.translator().uri(new)}, *own["documentChanges"]]
    if plan.warning:
        server.tell(lsp.MessageType.Warning, plan.warning)
    if plan.created:
        names = " and ".join(map(_short_name, plan.created))
        server.tell(lsp.MessageType.Info, f"Past migrations stay as they are. The rename is in the new {names}.")
    return edit


def _short_name(path: str) -> str:
    """From the part that has the version on."""
    *_, folder, name = path.split("/")
    return name if is_versioned(name) else f"{folder}/{name}"
