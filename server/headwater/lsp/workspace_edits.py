"""Turns edits into the protocol's JSON, in the richest form that the client takes."""

from collections.abc import Mapping, Sequence

from headwater.lsp.server import Server
from headwater.lsp.translation import Json
from headwater.model.edits import Edit


def workspace_edit(server: Server, edits: Mapping[str, Sequence[Edit]], moves: Mapping[str, str] | None = None) -> Json:
    """Versions let the client refuse edits of a text that has changed since."""
    to_lsp = server.translator()
    by_path = {
        path: [{"range": to_lsp.range(edit.location), "newText": edit.text} for edit in own]
        for path, own in edits.items()
    }
    if not moves and not server.abilities.document_changes:
        return {"changes": {to_lsp.uri(path): own for path, own in by_path.items()}}
    changes: list[Json] = [
        {"textDocument": {"uri": to_lsp.uri(path), "version": server.documents.versions.get(path)}, "edits": own}
        for path, own in by_path.items()
    ]
    for old, new in (moves or {}).items():
        changes.append({"kind": "rename", "oldUri": to_lsp.uri(old), "newUri": to_lsp.uri(new)})
    return {"documentChanges": changes}


def can_move_files(server: Server) -> bool:
    return server.abilities.moves_files
