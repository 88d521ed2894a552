import os
import sys

import pytest

from headwater.base import paths
from headwater.sources.reading import read_file
from headwater.workspace.files.discovery import FileFinder
from headwater.workspace.files.links import LEADS_OUT
from headwater.workspace.settings.folder import folder_at
from tests.support.folders import committed, git, write_files

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")


def found_in(root):
    """Each file's relative path, with its warning."""
    folder = folder_at(paths.normal(root))
    return {
        paths.below(folder.root, found.path): found.warning or read_file(found.path).warning
        for found in filter(None, FileFinder(folder).find(folder.root))
    }


@pytest.mark.parametrize(
    ("others", "kept", "left_out"),
    [
        ({}, ["a.SQL", "é b/c.Hql", "d.pkb", "e.sql/f.ddl"], ["a.txt", "sql", "a.sql.bak"]),
        ({"env/pyvenv.cfg": ""}, ["venv/a.sql"], [".git/a.sql", "x/node_modules/a.sql", "env/lib/a.sql"]),
        ({".gitignore": "build/\n/top.sql\n"}, ["x/top.sql", "build.sql"], ["top.sql", "x/build/a.sql"]),
        ({".gitignore": "*.sql\n", "x/.gitignore": "!keep.sql"}, ["x/keep.sql"], ["keep.sql", "x/a.sql"]),
        ({".gitignore": "x/*\n!x/keep/\n"}, ["x/keep/a.sql"], ["x/a.sql", "x/y/a.sql"]),
        ({".gitignore": "*\n!*/\n!*.sql\n"}, ["x/y/a.sql"], ["x/a.ddl"]),
        ({".gitignore": "*.ddl\n!x/\n"}, ["x/a.sql"], ["x/a.ddl"]),
        ({".gitignore": "x/\n!x/a.sql\n"}, [], ["x/a.sql"]),
        ({".gitignore": "x/**\n!x/a.sql\n"}, ["x/a.sql"], ["x/b.sql"]),
        ({".gitignore": "x/**\n!x/y/\n"}, [], ["x/y/a.sql"]),
        ({".gitignore": "a.sql", "x/.gitignore": "!y\n# b.sql\n\n"}, ["x/y/b.sql"], ["x/y/a.sql"]),
        ({".gitignore": "a\\\n!\nb.sql\r\n".encode("utf-16")}, ["a.sql"], ["b.sql"]),
        (
            {"headwater.toml": "exclude = ['old/**', './a.sql', 'w\\v']"},
            ["x/a.sql"],
            ["old/a.sql", "a.sql", "w/v/a.sql"],
        ),
    ],
)
def test_which_files_count(tmp_path, others, kept, left_out):
    write_files(tmp_path, others | dict.fromkeys(kept + left_out, ""))
    assert sorted(found_in(tmp_path)) == sorted(kept)


def test_ignore_files_above_the_folder_count_unless_they_ignore_it(tmp_path):
    names = ["sql/a.sql", "sql/draft.sql", "build/out/b.sql"]
    write_files(tmp_path, {".git/HEAD": "", ".gitignore": "draft.sql\nbuild/"} | dict.fromkeys(names, ""))
    assert list(found_in(tmp_path / "sql")) == ["a.sql"]
    assert list(found_in(tmp_path / "build/out")) == ["b.sql"]


@posix_only
def test_links_and_odd_files(tmp_path):
    root = write_files(tmp_path / "root", {"x/a.sql": "", "image.sql": bytes(range(256))})
    outside = write_files(tmp_path, {".git/HEAD": "", "outside/b.sql": ""}) / "outside"
    links = {"x/up": root, "same": root / "x", "out": outside, "self.sql": "self.sql", "broken.sql": "nowhere"}
    for name, target in links.items():
        (root / name).symlink_to(target)
    (outside / "again").symlink_to(outside)
    os.mkfifo(root / "pipe.sql")
    loop = "this link was not followed: it leads back to a folder that holds it"
    assert found_in(root) == {
        "x/a.sql": "",
        "out/b.sql": "",
        "x/up": loop,
        "out/again": loop,
        "self.sql": "this file was not read: too many levels of symbolic links",
        "broken.sql": "this file was not read: it is a link to nothing",
        "pipe.sql": "this file was not read: it is not a regular file",
        "image.sql": "this file was not read: it is not text",
    }


@posix_only
def test_a_link_may_not_leave_both_the_folder_and_its_repository(tmp_path):
    write_files(tmp_path, dict.fromkeys(["home/key.sql", "repo/.git/config", "repo/shared.sql", "repo/sql/a.sql"], ""))
    links = {"near.sql": "../shared.sql", "far.sql": "../../home/key.sql", "far": "../../home"}
    links |= {"token.sql": "../.git/config", "second.sql": "far.sql"}
    for name, target in links.items():
        (tmp_path / "repo/sql" / name).symlink_to(target)
    refused = dict.fromkeys(["far.sql", "far", "token.sql", "second.sql"], LEADS_OUT)
    assert found_in(tmp_path / "repo/sql") == {"a.sql": "", "near.sql": ""} | refused
    (tmp_path / "repo/sql/headwater.toml").symlink_to("../../home/key.sql")
    assert folder_at(paths.normal(tmp_path / "repo/sql")).error.endswith(LEADS_OUT)


def test_what_git_tracks_is_never_ignored(tmp_path):
    tracked = ["report_1.sql", "out/deep/a.sql", "sql/out/b.sql"]
    committed(tmp_path, {".gitignore": "report*\nout/\n"} | dict.fromkeys(tracked, ""))
    git(tmp_path, "add", "--force", ".")
    write_files(tmp_path, dict.fromkeys(["report_2.sql", "out/c.sql", "out/deep/d.sql", "out/other/e.sql"], ""))
    assert sorted(found_in(tmp_path)) == sorted(tracked)
    assert list(found_in(tmp_path / "sql")) == ["out/b.sql"]


@posix_only
def test_git_is_not_taken_from_the_current_folder(tmp_path, monkeypatch):
    committed(tmp_path, {".gitignore": "a.sql", "a.sql": "", "git": "#!/bin/sh\n: > ran"})
    (tmp_path / "git").chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f".{os.pathsep}")
    assert found_in(tmp_path)[""].endswith("git is needed, and was not found on PATH")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("old", ["Sales/orders.sql", "sales/Orders.sql"])
def test_a_name_in_its_old_letter_case_is_gone(tmp_path, monkeypatch, old):
    root = paths.normal(write_files(tmp_path, {"sales/orders.sql": ""}))

    def ignoring_case(call):
        return lambda path, **more: call(str(path).replace("/Sales", "/sales").replace("/Orders", "/orders"), **more)

    for name in ("stat", "lstat"):
        monkeypatch.setattr(os, name, ignoring_case(getattr(os, name)))
    assert [each.path for each in FileFinder(folder_at(root)).find(f"{root}/{old}") if each] == [
        f"{root}/sales/orders.sql"
    ]
