"""The server against a client that breaks the rules, and against bad luck. These speak the protocol by hand."""

import json
import subprocess
import threading
import time
from contextlib import suppress

import psutil
import pytest

from headwater.lsp.framing import bodies
from tests.support.editor import PATIENCE, SERVER
from tests.support.folders import REPORT, SHOP, write_files


class Wire:
    def __init__(self, process, root):
        self.process = process
        self.root = root
        self.messages = (json.loads(body) for body in bodies(process.stdout))

    def write(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def send(self, method, params=None, **more):
        self.write(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode())

    def reply(self):
        return next(message for message in self.messages if "method" not in message)

    def ask(self, method, params=None):
        self.send(method, params, id=1)
        reply = self.reply()
        return reply["error"]["code"] if "error" in reply else reply["result"]

    def start(self):
        self.ask("initialize", {"rootUri": self.root.as_uri(), "capabilities": {}})
        self.send("initialized", {})

    def at(self, name="views/report.sql", line=0, character=30):
        return {
            "textDocument": {"uri": (self.root / name).as_uri()},
            "position": {"line": line, "character": character},
        }

    def type(self, text, version):
        document = self.at()["textDocument"] | {"version": version}
        if version == 0:
            self.send("textDocument/didOpen", {"textDocument": document | {"languageId": "sql", "text": text}})
        else:
            self.send("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})

    def workers(self):
        return psutil.Process(self.process.pid).children(recursive=True)


@pytest.fixture
def wire(tmp_path):
    with subprocess.Popen(SERVER, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        guard = threading.Timer(2 * PATIENCE, process.kill)
        guard.start()
        yield Wire(process, write_files(tmp_path, SHOP))
        guard.cancel()
        process.kill()


def test_every_request_gets_a_proper_reply(wire):
    assert wire.ask("textDocument/hover", wire.at()) == -32002
    assert wire.ask("initialize", {"capabilities": 3}) == -32602
    wire.start()
    for body, code in [(b"{no", -32700), (b"\xff", -32700), (b"[]", -32600), (b'{"id": 4}', -32600), (b"", -32700)]:
        wire.write(body)
        assert wire.reply()["error"]["code"] == code
    wire.process.stdin.write(b"noise\r\n\r\nContent-Length: many\r\n\r\n")
    wire.write(b'{"jsonrpc": "2.0", "id": 99, "result": null}')
    wire.send("textDocument/didChange", {"textDocument": 5})
    wire.type("never opened", 5)
    assert wire.ask("no/such") == -32601
    assert wire.ask("textDocument/hover") == -32602
    assert wire.ask("textDocument/hover", wire.at(line=-1)) == -32602
    assert wire.ask("headwater/fileInfo", {"textDocument": {}}) == -32602
    assert wire.ask("textDocument/hover", wire.at(line=999, character=999)) is None
    assert wire.ask("textDocument/definition", wire.at("unknown.sql")) == []
    wire.type(f"{REPORT}-- half a pair: \ud83d", 0)
    assert "orders" in wire.ask("textDocument/hover", wire.at())["contents"]["value"]
    assert wire.ask("shutdown") is None
    assert wire.ask("textDocument/hover", wire.at()) == -32600
    wire.send("exit")
    assert wire.process.wait(PATIENCE) == 0


def test_a_refusal_is_not_logged_as_a_fault(capfd, wire):
    wire.start()
    assert wire.ask("textDocument/rename", wire.at() | {"newName": ""}) == -32803
    assert wire.ask("shutdown") is None
    assert capfd.readouterr().err == ""


def test_a_request_can_be_cancelled(wire):
    write_files(wire.root, {"headwater.toml": "[[rewrite]]\npattern = '(z+)+y'\nreplace = ''", "slow.sql": "z" * 60})
    wire.start()
    wire.send("textDocument/references", wire.at() | {"context": {"includeDeclaration": False}}, id=7)
    assert "orders" in wire.ask("textDocument/hover", wire.at())["contents"]["value"]
    wire.send("$/cancelRequest", {"id": 7})
    assert wire.reply()["error"]["code"] == -32800


def test_diagnostics_belong_to_their_version_while_workers_are_killed(wire):
    wire.start()
    last = 40
    for version in range(last + 1):
        wire.type(REPORT.replace("net", f"x{version}"), version)
        if version in (10, 30):
            wire.ask("textDocument/hover", wire.at())
            for worker in wire.workers():
                with suppress(psutil.NoSuchProcess):
                    worker.kill()
    versions = []
    while last not in versions:
        message = next(wire.messages)
        if message.get("method") == "textDocument/publishDiagnostics":
            versions.append(message["params"]["version"])
            (diagnostic,) = message["params"]["diagnostics"]
            assert f'"x{versions[-1]}"' in diagnostic["message"]
    assert versions == sorted(versions)


@pytest.mark.parametrize(
    "ending", [lambda process: process.stdin.close(), subprocess.Popen.kill], ids=["gone", "killed"]
)
def test_no_process_is_left_behind(wire, ending):
    wire.start()
    wire.ask("textDocument/hover", wire.at())
    workers = wire.workers()
    assert workers
    ending(wire.process)
    wire.process.wait(PATIENCE)
    for _ in range(PATIENCE * 10):
        if not any(map(is_alive, workers)):
            return
        time.sleep(0.1)
    pytest.fail("a worker outlived its server")


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
