"""Runs the examples of README.md and docs/*.md, and follows their links.

The blocks of a page run in order, in a scratch git repository whose one commit holds `workspace_samples/`.

| Block | What happens |
|---|---|
| `sh` | Its `headwater` and `cd` commands run, from the repository's root. Others, such as `make`, do not. |
| `sh`, with a word such as `PATH` or an `[--option]` | It is a synopsis: its options and choices must be in `--help`. |
| `console` | As `sh`, for the lines that start with `$ `. The other lines are their output. |
| `python` | It runs, as a doctest if it has `>>>`. A page's blocks share their variables. |
| `toml` | It must be valid as `headwater.toml`. |
| `json`, `yaml` | It must parse. |
| Output, such as `text`, right after `sh` or `python` | It must be all that was printed. `…` stands for any text. |

A command must exit with 0, or with 1 if its output is shown. A comment on the line before a block changes this:

    <!-- file: report.sql -->                     The block is also saved as this file.
    <!-- tested by: tests/x/test_y.py::test_z -->  It needs more, such as a database. That test must exist.
    <!-- not run: the reason -->                  It is for another program.
"""

import doctest
import io
import json
import os
import re
import shutil
import subprocess
import sysconfig
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import yaml
from markdown_it import MarkdownIt

from headwater.workspace.settings.file import parse_settings

PROJECT = Path(__file__).resolve().parents[1]
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]

_MARKDOWN = MarkdownIt().enable("table")
_NOTE = re.compile(r"<!--\s*(file|tested by|not run):\s*(.+?)\s*-->")
_SYNOPSIS = re.compile(r"\[-|\s\[?(PATH|FILE|DSN|REV|REL|ADDRESS)\b")
_SHELLS = ("sh", "bash", "console")
_OUTPUTS = ("text", "json", "csv", "markdown", "mermaid", "dot")
_PARSERS = {"toml": parse_settings, "json": json.loads, "yaml": yaml.safe_load}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@dataclass
class Block:
    place: str
    language: str
    text: str
    notes: dict = field(default_factory=dict)
    output: str | None = None


def blocks_of(page):
    blocks, previous = [], None
    for token in _MARKDOWN.parse(page.read_text("utf-8")):
        if token.type == "fence":
            language = token.info.strip()
            follows_code = previous and previous.type == "fence" and previous.info.strip() in (*_SHELLS, "python")
            if follows_code and language in _OUTPUTS:
                blocks[-1].output = token.content
            else:
                notes = dict(_NOTE.findall(previous.content)) if previous and previous.type == "html_block" else {}
                blocks.append(Block(f"{page.name}:{token.map[0] + 1}", language, token.content, notes))
        previous = token
    return blocks


class Reader:
    """Does what a page says, in the current folder."""

    def __init__(self):
        self._variables = {}
        self._has_repository = False

    def follow(self, block):
        if "tested by" in block.notes:
            file, _, name = block.notes["tested by"].partition("::")
            assert f"def {name}(" in (PROJECT / file).read_text("utf-8"), f"{block.place}: there is no such test"
            return
        if "not run" in block.notes:
            return
        if "file" in block.notes:
            self._lay_out()
            file = Path(block.notes["file"])
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(block.text, "utf-8")
        if block.language in _PARSERS:
            _PARSERS[block.language](block.text)
        elif block.language == "python":
            self._run_python(block)
        elif block.language in _SHELLS:
            self._run_shell(block)

    def _lay_out(self):
        if not self._has_repository:
            shutil.copytree(PROJECT / "workspace_samples", "workspace_samples")
            settings = "-c user.name=docs -c user.email=docs@example.com -c commit.gpgsign=false"
            assert _shell(f"git init -q -b main; git add .; git {settings} commit -qm Samples").returncode == 0
            self._has_repository = True

    def _run_python(self, block):
        self._lay_out()
        printed = io.StringIO()
        if not block.text.startswith(">>>"):
            with redirect_stdout(printed):
                exec(compile(block.text, block.place, "exec"), self._variables)
            _compare(block.place, printed.getvalue(), block.output)
            return
        test = doctest.DocTestParser().get_doctest(block.text, self._variables, block.place, None, 0)
        failed, _ = doctest.DocTestRunner(verbose=False).run(test, out=printed.write, clear_globs=False)
        assert not failed, printed.getvalue()
        self._variables = test.globs

    def _run_shell(self, block):
        lines, shown = block.text.replace("\\\n", "").splitlines(), block.output
        if block.language == "console":
            shown = "\n".join(line for line in lines if not line.startswith("$ ")) or shown
            lines = [line[2:] for line in lines if line.startswith("$ ")]
        synopses = [line for line in lines if line.startswith("headwater ") and _SYNOPSIS.search(line)]
        for synopsis in synopses:
            _check_synopsis(block.place, synopsis)
        commands = [line for line in lines if line.startswith(("headwater ", "cd ")) and line not in synopses]
        if not any(command.startswith("headwater ") for command in commands):
            assert not (synopses and shown), f"{block.place}: a synopsis has no output to show"
            return
        self._lay_out()
        done = _shell("\n".join(commands))
        assert done.returncode in ((0, 1) if shown else (0,)), f"{block.place}:\n{done.stdout}"
        _compare(block.place, done.stdout, shown)


def _shell(script):
    if not shutil.which("bash"):
        pytest.skip("needs bash")
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | {"PATH": path}
    return subprocess.run(
        [shutil.which("bash"), "-e", "-o", "pipefail", "-c", script],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=120,
    )


def _check_synopsis(place, synopsis):
    command = re.match(r"headwater( [a-z]+\b)+", synopsis)[0]
    done = _shell(f"{command} --help")
    assert done.returncode == 0, f"{place}:\n{done.stdout}"
    words = set(re.findall(r"[\w-]+", done.stdout))
    claimed = set(re.findall(r"(?<![\w-])-*[a-z][\w-]*", synopsis.removeprefix(command)))
    assert claimed <= words, f"{place}: {command} has no {sorted(claimed - words)}"


def _compare(place, printed, shown):
    if shown is not None:
        printed, shown = ("\n".join(map(str.rstrip, text.strip().splitlines())) for text in (printed, shown))
        pattern = ".*".join(map(re.escape, shown.split("…")))
        if not re.fullmatch(pattern, printed, re.DOTALL):
            assert printed == shown, place


def follow_page(page):
    reader = Reader()
    for block in blocks_of(page):
        reader.follow(block)


def links_of(page):
    parts = (part for token in _MARKDOWN.parse(page.read_text("utf-8")) for part in token.children or ())
    return [urlsplit(target) for part in parts if (target := part.attrGet("href") or part.attrGet("src"))]


def anchors_of(page):
    tokens = _MARKDOWN.parse(page.read_text("utf-8"))
    titles = (tokens[number + 1].content for number, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(page):
    def resolves(link):
        target = page.parent / unquote(link.path) if link.path else page
        return target.exists() and (not link.fragment or target.suffix != ".md" or link.fragment in anchors_of(target))

    return [link.geturl() for link in links_of(page) if not link.scheme and not resolves(link)]


@each_page
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    follow_page(page)


@each_page
def test_links(page):
    assert broken_links(page) == []


@pytest.mark.parametrize(
    "text",
    [
        "```sh\nheadwater --version\n```\n```text\nheadwater 0\n```",
        "```sh\nheadwater check PATH [--fix]\n```",
        "```console\n$ headwater lineage nowhere\n```",
        "```python\n>>> 1 + 1\n3\n```",
        "```toml\ndialekt = 'tsql'\n```",
        "<!-- tested by: tests/test_docs.py::test_nothing -->\n```sh\nheadwater serve\n```",
    ],
)
def test_a_wrong_example_is_noticed(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (page := tmp_path / "page.md").write_text(text)
    with pytest.raises((AssertionError, ValueError)):
        follow_page(page)


def test_a_wrong_link_is_noticed(tmp_path):
    (page := tmp_path / "page.md").write_text("# A `b`\n[1](#a-b) [2](page.md#c) ![3](no.png) [4](https://example.com)")
    assert broken_links(page) == ["page.md#c", "no.png"]
