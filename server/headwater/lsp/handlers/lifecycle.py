"""Starting and ending, and changes of folders and settings."""

from lsprotocol import types as lsp

from headwater.lsp.initialization import configure
from headwater.lsp.registry import feature
from headwater.lsp.server import Server
from headwater.lsp.uris import path_of


@feature(lsp.INITIALIZED)
def initialized(server: Server, params: lsp.InitializedParams) -> None:
    server.session.spawn(server.indexer.run())


@feature(lsp.SHUTDOWN)
def shutdown(server: Server, params: None) -> None:
    server.session.stop_working()


@feature(lsp.EXIT)
def exit_(server: Server, params: None) -> None:
    server.has_ended.set()


@feature(lsp.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def folders_changed(server: Server, params: lsp.DidChangeWorkspaceFoldersParams) -> None:
    for folder in params.event.removed:
        server.session.remove_folder(path_of(folder.uri))
    for folder in params.event.added:
        server.session.add_folder(path_of(folder.uri))


@feature(lsp.WORKSPACE_DID_CHANGE_CONFIGURATION)
def configuration_changed(server: Server, params: lsp.DidChangeConfigurationParams) -> None:
    # Some clients send the settings of every tool, or none at all.
    if isinstance(params.settings, dict) and "headwater" in params.settings:
        configure(server.session, params.settings)


@feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def files_changed(server: Server, params: lsp.DidChangeWatchedFilesParams) -> None:
    server.session.rescan(path_of(change.uri) for change in params.changes)
