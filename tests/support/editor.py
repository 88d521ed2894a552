"""An editor for tests: pytest-lsp's client, on the real server process."""

import asyncio
import sys
from collections import defaultdict
from contextlib import asynccontextmanager
from itertools import count
from pathlib import Path

from lsprotocol import types as lsp
from pygls.uris import to_fs_path
from pytest_lsp import client_capabilities, make_test_lsp_client

from headwater.base.lines import Lines, PositionEncoding

SERVER = [sys.executable, "-m", "headwater", "serve"]
PATIENCE = 30


class Editor:
    """Files are named from the root. A name with a colon is a URI."""

    def __init__(self, root: Path):
        self.root = root
        self.client = make_test_lsp_client()
        self.encoding = PositionEncoding.UTF16
        self.statuses = []
        self.texts = {}
        self._versions = defaultdict(count)
        self.client.feature("headwater/status")(lambda params: self.statuses.append(params))

    def uri(self, name):
        return name if ":" in name else (self.root / name).as_uri()

    def document(self, name):
        return lsp.TextDocumentIdentifier(self.uri(name))

    def text(self, name):
        return self.texts[name] if name in self.texts else (self.root / name).read_bytes().decode()

    def open(self, name, text=None, language="sql"):
        self.texts[name] = self.text(name) if text is None else text
        item = lsp.TextDocumentItem(self.uri(name), language, next(self._versions[name]), self.texts[name])
        self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))

    def replace(self, name, old, new):
        """Types over the first `old`, as an incremental change."""
        start = self.texts[name].index(old)
        span = lsp.Range(self._position(name, start), self._position(name, start + len(old)))
        self.texts[name] = self.texts[name].replace(old, new, 1)
        document = lsp.VersionedTextDocumentIdentifier(next(self._versions[name]), self.uri(name))
        change = lsp.TextDocumentContentChangePartial(span, new)
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))

    def close(self, name):
        del self.texts[name]
        self.client.text_document_did_close(lsp.DidCloseTextDocumentParams(self.document(name)))

    def at(self, name, word):
        """The parameters of a request at the first `word`."""
        return {"text_document": self.document(name), "position": self._position(name, self.text(name).index(word))}

    async def hover(self, name, word):
        found = await self.client.text_document_hover_async(lsp.HoverParams(**self.at(name, word)))
        return found and found.contents.value

    async def rename(self, name, word, new_name):
        return await self.client.text_document_rename_async(lsp.RenameParams(new_name=new_name, **self.at(name, word)))

    async def fixes(self, name, word, title):
        """The code actions at the first `word` whose titles hold `title`."""
        at = self.at(name, word)["position"]
        params = lsp.CodeActionParams(self.document(name), lsp.Range(at, at), lsp.CodeActionContext([]))
        return [each for each in await self.client.text_document_code_action_async(params) if title in each.title]

    def edits(self, edit):
        """Each as the name of its file, the text that it replaces, and the new text."""
        by_uri = edit.changes or {each.text_document.uri: each.edits for each in edit.document_changes}
        return sorted((*self.place(uri, each.range), each.new_text) for uri, own in by_uri.items() for each in own)

    async def request(self, method, params=None):
        return await self.client.protocol.send_request_async(method, params)

    def place(self, uri, span):
        """A file's name, and the text in a range of it."""
        name = next((name for name in self.texts if self.uri(name) == uri), None)
        name = name or Path(to_fs_path(uri)).relative_to(self.root).as_posix()
        lines = Lines(self.text(name))
        start, end = (lines.offset(at.line, at.character, self.encoding) for at in (span.start, span.end))
        return name, self.text(name)[start:end]

    def errors(self):
        return self.marked(lsp.DiagnosticSeverity.Error)

    def marked(self, mildest=lsp.DiagnosticSeverity.Information):
        """The diagnostics on show, each as the name of its file and the text that it marks."""
        return {
            self.place(uri, found.range)
            for uri, diagnostics in self.client.diagnostics.items()
            for found in diagnostics
            if found.severity <= mildest
        }

    async def shows(self, *errors):
        """Waits until exactly these errors are on show."""

        def agrees():
            try:
                return self.errors() == set(errors)
            except FileNotFoundError:
                return False

        await self.until(agrees, lambda: self.client.diagnostics)

    async def indexed(self):
        await self.until(lambda: self.statuses and not self.statuses[-1].indexing, lambda: self.statuses)

    async def until(self, holds, state=lambda: None):
        for _ in range(PATIENCE * 100):
            if holds():
                return
            await asyncio.sleep(0.01)
        raise AssertionError(f"still waiting, with {state()}")

    def _position(self, name, offset):
        return lsp.Position(*Lines(self.text(name)).position(offset, self.encoding))


@asynccontextmanager
async def editing(root: Path, *, folders=(".",), kind="visual-studio-code", options=None, command=SERVER):
    """`kind` names an editor, or is its capabilities."""
    editor = Editor(root)
    await editor.client.start_io(*command)
    try:
        listed = [lsp.WorkspaceFolder(editor.uri(name), name) for name in folders]
        params = lsp.InitializeParams(
            client_capabilities(kind) if isinstance(kind, str) else kind,
            workspace_folders=listed,
            initialization_options=options,
        )
        result = await editor.client.initialize_session(params)
        editor.encoding = PositionEncoding(result.capabilities.position_encoding)
        yield editor
    finally:
        await asyncio.wait_for(editor.client.shutdown_session(), PATIENCE)
        await editor.client.stop()
