"""Drives real VS Code, served by code-server, as a user would."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
import venv
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import psutil

from tests.editors.tools import RUN_FOLDER, chromium, expect, packaged, run

_SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "files.autoSave": "off",
    "files.refactoring.autoSave": False,
    "git.enabled": False,
    "telemetry.telemetryLevel": "off",
    "workbench.enableExperiments": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
_LOADING_MS = 120_000
_FIRST_TRY_MS = 15_000
_SERVER_FLAGS = ["--auth=none", "--disable-proxy", "--disable-telemetry", "--disable-update-check"]


def eventually(attempt, seconds=60):
    """The first true result."""
    deadline = time.monotonic() + seconds
    while not (result := attempt()):
        assert time.monotonic() < deadline, f"{attempt.__qualname__} did not come true"
        time.sleep(0.2)
    return result


class Workbench:
    def __init__(self, page, home, folder):
        self.page = page
        self.home = home
        self.folder = folder
        self.status_bar = page.locator(".statusbar")
        self.active_tab = page.locator(".editor-group-container.active .tab.active")
        self.text = page.locator(".editor-group-container.active .view-lines")
        self.graph = page.frame_locator("iframe.webview").frame_locator("#active-frame")

    def configure(self, settings):
        """Replaces the settings of the machine, which VS Code watches."""
        _write_settings(self.home, "Machine", settings)

    def log(self):
        return "".join(path.read_text(encoding="utf-8") for path in self.home.glob("data/logs/**/Headwater.log"))

    def pick(self, text, row, timeout=None):
        """Types into the open quick pick, and takes a row."""
        self.page.mouse.move(0, 0)  # Resting on a row, it would open a tooltip that takes the click.
        self.page.locator(".quick-input-box input").fill(text, timeout=timeout)
        self.page.locator(".quick-input-list .monaco-list-row", has_text=row).first.click(timeout=timeout)

    def command(self, title):
        self._pick_from_palette(f">{title}", title)

    def _pick_from_palette(self, text, row):
        """A view that takes the focus late closes the palette, so it gets a second try."""
        from playwright import sync_api

        self.page.keyboard.press("F1")
        try:
            self.pick(text, row, _FIRST_TRY_MS)
        except sync_api.TimeoutError:
            self.page.keyboard.press("F1")
            self.pick(text, row)

    def go_to(self, name, word):
        """Opens a file, with the cursor on the first `word` of its saved text."""
        text = next(self.folder.rglob(name)).read_text(encoding="utf-8")
        before = text[: text.index(word)].split("\n")
        line, column = len(before), len(before[-1]) + 1
        self._pick_from_palette(f"{name}:{line}:{column}", name)
        expect(self.active_tab).to_contain_text(name)
        expect(self.status_bar).to_contain_text(f"Ln {line}, Col {column}")

    def hover(self, closing_key="Escape"):
        """In a notebook, Escape would leave the cell."""
        hover = self.page.locator(".monaco-hover:visible")

        def shows():  # A hover that is asked for too early never appears.
            for keys in filter(None, (closing_key, "Control+k", "Control+i")):
                self.page.keyboard.press(keys)
            self.page.wait_for_timeout(700)
            return hover.count() and hover.first.inner_text().strip() not in ("", "Loading...")

        eventually(shows)
        return hover.first

    def rows(self, view):
        return self.page.get_by_role("tree", name=view).get_by_role("treeitem")

    def discard_edits(self):
        edited = self.page.locator(".tab.dirty")
        while count := edited.count():
            edited.first.click()
            self.command("View: Revert and Close Editor")
            expect(edited).to_have_count(count - 1)

    def problems(self):
        self.command("Problems: Focus on Problems View")
        return self.page.locator(".markers-panel")


def servers(code):
    """The bundled servers of this window, among the processes that this test run started."""
    found = []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if re.search(rf"{re.escape(str(code.home))}.*launch\.py serve", " ".join(child.cmdline())):
                found.append(child)
    return found


def _write_settings(home, scope, settings):
    path = home / "data" / scope / "settings.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(settings), encoding="utf-8")


@contextmanager
def open_workbench(home, folder, *, settings, is_trusted, **page_options):
    """Builds and installs the extension, and opens the folder. The only Python in reach has no packages."""
    vsix = packaged(Path(os.environ.get(RUN_FOLDER, home)))
    venv.create(home / "python", symlinks=True)
    _write_settings(home, "User", _SETTINGS | settings)
    _write_settings(home, "Machine", {})
    environment = {
        "EXTENSIONS_GALLERY": "{}",
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "PATH": os.pathsep.join([str(home / "python" / "bin"), os.defpath]),
        "VSCODE_CLI": "1",  # Or it would take its PATH from a login shell.
    }
    command = [shutil.which("code-server"), f"--user-data-dir={home / 'data'}", f"--extensions-dir={home / 'ext'}"]
    run(*command, "--install-extension", str(vsix), env=environment)
    command += ["--bind-addr=127.0.0.1:0", *_SERVER_FLAGS, *(["--disable-workspace-trust"] if is_trusted else [])]
    with _serving(command, environment, home / "code-server.log") as address, chromium() as browser:
        page = browser.new_page(**page_options)
        page.goto(f"{address}?folder={quote(str(folder))}", timeout=_LOADING_MS)
        if not is_trusted:
            page.get_by_role("button", name=re.compile("No, I don't trust")).click(timeout=_LOADING_MS)
        page.locator(".explorer-folders-view .monaco-list-row").first.wait_for(timeout=_LOADING_MS)
        yield Workbench(page, home, folder)


@contextmanager
def _serving(command, environment, log):
    with log.open("w") as output:
        server = subprocess.Popen(command, env=environment, stdout=output, stderr=output, start_new_session=True)
    try:
        yield eventually(lambda: re.search(r"listening on (http://\S+)", log.read_text()))[1]
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()
