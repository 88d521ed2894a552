"""A bare LSP client, whose own cost is small beside what it measures."""

import itertools
import json
import os
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

PATIENCE_SECONDS = 300
CAPABILITIES = {
    "window": {"workDoneProgress": True},
    "workspace": {"workspaceEdit": {"documentChanges": True, "resourceOperations": ["create"]}},
}


class Client:
    def __init__(self, command: list[str], folder: Path, cache: Path) -> None:
        self.started = time.perf_counter()
        environment = os.environ | {"XDG_CACHE_HOME": str(cache)}
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        self.errors: dict[str, int] = {}
        """How many each file has, by URI."""
        self.diagnostics: dict[str, int] = {}
        """Likewise, with warnings."""
        self.indexed_at = 0.0
        self._replies: dict[int, Any] = {}
        self._has_ended = False
        self._ids = itertools.count(1)
        self._news = threading.Condition()
        self._sending = threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()
        self.request("initialize", rootUri=folder.as_uri(), capabilities=CAPABILITIES)
        self.notify("initialized")

    def close(self) -> None:
        self.request("shutdown")
        self.notify("exit")
        self.process.wait()

    def request(self, method: str, **params: Any) -> Any:
        number = next(self._ids)
        self._send({"id": number, "method": method, "params": params or None})
        self.wait(lambda: number in self._replies)
        return self._replies.pop(number).get("result")

    def notify(self, method: str, **params: Any) -> None:
        self._send({"method": method, "params": params})

    def ask(self, feature: str, file: Path, position: dict[str, int], **more: Any) -> Any:
        return self.request(f"textDocument/{feature}", textDocument={"uri": file.as_uri()}, position=position, **more)

    def open(self, file: Path, text: str) -> None:
        document = {"uri": file.as_uri(), "languageId": "sql", "version": next(self._ids), "text": text}
        self.notify("textDocument/didOpen", textDocument=document)

    def change(self, file: Path, text: str) -> None:
        document = {"uri": file.as_uri(), "version": next(self._ids)}
        self.notify("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])

    def has_errors(self, file: Path) -> bool:
        return bool(self.errors.get(file.as_uri()))

    def wait(self, holds: Callable[[], object]) -> None:
        with self._news:
            self._news.wait_for(lambda: self._has_ended or holds(), PATIENCE_SECONDS)
            if not holds():
                raise SystemExit("the server did not give the expected answer")

    def _send(self, message: dict[str, Any]) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        with self._sending:
            self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            self.process.stdin.flush()

    def _listen(self) -> None:
        length = 0
        for line in self.process.stdout:
            if line.startswith(b"Content-Length"):
                length = int(line.partition(b":")[2])
            elif line == b"\r\n":
                message = msgspec.json.decode(self.process.stdout.read(length))
                with self._news:
                    self._take(message)
                    self._news.notify_all()
        with self._news:
            self._has_ended = True
            self._news.notify_all()

    def _take(self, message: dict[str, Any]) -> None:
        method, params = message.get("method"), message.get("params")
        if method is None:
            self._replies[message["id"]] = message
        elif "id" in message:
            threading.Thread(target=self._send, args=({"id": message["id"], "result": None},)).start()
        elif method == "textDocument/publishDiagnostics":
            self.errors[params["uri"]] = sum(each["severity"] == 1 for each in params["diagnostics"])
            self.diagnostics[params["uri"]] = sum(each["severity"] <= 2 for each in params["diagnostics"])
        elif method == "$/progress" and params["value"]["kind"] == "end":
            self.indexed_at = self.indexed_at or time.perf_counter()
