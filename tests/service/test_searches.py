"""Files that are not analysed are searched for the table and the column."""

import json
import os

import pytest

import headwater
from tests.support.folders import committed, write_files

MEMBERS = {"db/members.sql": "CREATE TABLE members (id int, nickname text);\n"}
READER = 'q = "select nickname from members"\n'


def listed(path, name="members.nickname"):
    found = headwater.analyse(path, dialect="postgres").dependents(name)
    return [each.file for each in found if each.consequence == "unknown"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("Members.java", READER),
        ("Makefile", READER),
        ("load.ps1", READER.encode("utf-16")),
        ("unmarked.ps1", READER.encode("utf-16-le")),
        ("padded.py", f"# padded\0\n{READER}"),
        ("load.pl", f"# оплачен и отправлен\n{READER}".encode("cp1251")),
        ("schema.rs", "table! {\n  MEMBERS (id) {\r\n NickName -> Text }}"),
        ("board.json", json.dumps({"sql": "select\nnickname\nfrom\tmembers"})),
        ("query.j2", "select nickname from members"),
    ],
)
def test_a_file_that_names_both_could_not_be_told(tmp_path, name, content):
    assert listed(write_files(tmp_path, MEMBERS | {name: content})) == [name]


@pytest.mark.parametrize(
    "files",
    [
        {"pets.go": "select nickname from pets", "ids.go": "select id from members"},
        {"a.go": "old_members nickname", "b.go": "members nicknames"},
        {"README": READER, "docs/a.md": READER},
        {"rows.csv": READER, "package-lock.json": READER, "Cargo.lock": READER},
        {"app.min.js": READER, "app.js": READER.strip() * 1000},
        {"app.bin": b"\x7fELF\0\0" + READER.encode()},
        {".gitignore": "build/\nlocal.py\n", "build/a.py": READER, "local.py": READER},
        {"node_modules/a/a.js": READER, "env/pyvenv.cfg": "", "env/a.py": READER},
        {"headwater.toml": 'exclude = ["old/"]  # members nickname', "old/a.py": READER},
        {"dbt_project.yml": "name: p", "target/manifest.json": READER, "dbt_packages/a/ci.py": READER},
    ],
)
def test_what_is_no_reader_is_left_out(tmp_path, files):
    assert listed(write_files(tmp_path, MEMBERS | files | {"app.rb": READER})) == ["app.rb"]


@pytest.mark.parametrize("spelling", ["café", "cafe\u0301", "caf\\u00E9"])
def test_an_accent_is_found_however_it_is_written(tmp_path, spelling):
    files = {"t.sql": "CREATE TABLE menu (café int);", "a.json": f'{{"menu": "{spelling}"}}', "b.json": "menu cafe"}
    assert listed(write_files(tmp_path, files), "menu.café") == ["a.json"]


def test_the_nearest_pair_gives_the_place_and_the_order_and_no_value_is_quoted(tmp_path):
    files = {"a.rb": "members = load(1)\n\n\nnickname = 2", "b.rb": f"nickname = 1\n\n\nkey = 'hunter2'; {READER}"}
    found = headwater.analyse(write_files(tmp_path, MEMBERS | files)).dependents("members.nickname")
    assert [(each.file, each.line, each.column) for each in found] == [("b.rb", 4, 30), ("a.rb", 4, 1)]
    assert found[0].detail == 'not analysed: names "members" and "nickname"'


def test_a_relation_needs_only_its_name(tmp_path):
    assert listed(write_files(tmp_path, MEMBERS | {"a.py": "load('members')"}), "members") == ["a.py"]


def test_a_view_that_passes_the_column_on_counts_as_its_table(tmp_path):
    files = {"db/people.sql": "CREATE VIEW people AS SELECT * FROM members", "a.py": "select nickname from people"}
    assert listed(write_files(tmp_path, MEMBERS | files)) == ["a.py"]


def test_names_that_are_not_ascii(tmp_path):
    files = {"t.sql": "CREATE TABLE заказы (größe int)", "a.py": "# İ\nselect GRÖßE from Заказы", "b.py": "größe"}
    (found,) = headwater.analyse(write_files(tmp_path, files), dialect="postgres").dependents("заказы.größe")
    assert (found.file, found.line, found.column) == ("a.py", 2, 8)


def test_a_dbt_macro_and_a_script_beside_the_models_are_searched(tmp_path):
    files = {
        "dbt_project.yml": "name: p",
        "models/members.sql": "select 1 as nickname",
        "macros/mask.sql": "{% macro mask() %} update members set nickname = null {% endmacro %}",
        "scripts/export.rb": READER,
    }
    assert sorted(listed(write_files(tmp_path, files))) == ["macros/mask.sql", "scripts/export.rb"]


def test_the_repository_is_searched_and_outside_one_only_the_folder(tmp_path):
    files = MEMBERS | {"db/seed.sh": READER, "app/a.py": READER, "reports/r.sql": "select nickname from members"}
    assert listed(write_files(tmp_path / "plain", files) / "db") == ["seed.sh"]
    in_repository = listed(committed(tmp_path / "repository", files) / "db")
    assert sorted(in_repository) == ["../app/a.py", "../reports/r.sql", "seed.sh"]


def test_a_repository_that_ignores_the_folder_is_not_searched(tmp_path):
    assert listed(committed(tmp_path, MEMBERS | {".gitignore": "db/\n", "a.py": READER}) / "db") == []


def test_below_a_lone_file_nothing_is_searched(tmp_path):
    write_files(tmp_path, MEMBERS | {"db/a.py": READER, "db/other/b.py": READER})
    assert listed(tmp_path / "db/members.sql") == ["a.py"]


@pytest.mark.skipif(os.name == "nt", reason="needs links and pipes")
def test_no_link_is_followed_and_no_pipe_opened(tmp_path):
    folder = write_files(tmp_path, MEMBERS | {"private/a.py": READER}) / "db"
    (folder / "a.py").symlink_to(tmp_path / "private/a.py")
    (folder / "app").symlink_to(tmp_path / "private")
    os.mkfifo(folder / "pipe")
    assert listed(folder) == ["app"]  # The link is reported, and nothing behind it.


@pytest.mark.skipif(os.name == "nt" or os.geteuid() == 0, reason="needs a file that cannot be opened")
def test_a_file_that_cannot_be_opened_is_listed(tmp_path):
    (write_files(tmp_path, MEMBERS | {"a.py": READER}) / "a.py").chmod(0)
    (found,) = headwater.analyse(tmp_path).dependents("members.nickname")
    assert (found.file, found.detail) == ("a.py", "not read: permission denied")
