"""The client's folders and options, from plain JSON. It needs no pygls, so that reading can start first."""

from headwater.base import paths
from headwater.lsp.uris import path_of, uri_of
from headwater.service.session import Session


def initialize(session: Session, params: object) -> None:
    """Taking the same parameters again changes nothing."""
    if isinstance(params, dict):
        configure(session, params.get("initializationOptions") or {})
        for uri in _folder_uris(params):
            session.add_folder(path_of(uri))


def configure(session: Session, options: object) -> None:
    """The options may be bare, or under `headwater`."""
    section = options.get("headwater", options) if isinstance(options, dict) else None
    if isinstance(section, dict):
        session.hints_at_unused_columns = section.get("unusedColumns") is not False
        session.wants_lenses = section.get("codeLens") is not False
        dialect, encoding = (str(section.get(key) or "") or None for key in ("dialect", "encoding"))
        session.configure(None if dialect == "auto" else dialect, encoding)


def _folder_uris(params: dict[str, object]) -> list[str]:
    folders, root_uri, root_path = (params.get(key) for key in ("workspaceFolders", "rootUri", "rootPath"))
    if isinstance(folders, list) and folders:
        uris = [folder.get("uri") for folder in folders if isinstance(folder, dict)]
    else:
        uris = [root_uri or (uri_of(paths.normal(root_path)) if isinstance(root_path, str) and root_path else None)]
    return [uri for uri in uris if isinstance(uri, str)]
