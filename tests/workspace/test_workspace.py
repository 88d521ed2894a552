import os
import random
import shutil

import pytest

from headwater.base import paths
from headwater.base.errors import InputError
from headwater.service.reports import report_on
from headwater.sources import dumps, reading
from headwater.workers.lanes import Lanes
from headwater.workspace.loading.cache import Cache
from headwater.workspace.workspace import Workspace
from tests.support.folders import ORDERS, SALES, SHOP, write_files

TSQL = "CREATE PROCEDURE p @a int AS\nSET NOCOUNT ON\nSELECT TOP 1 [id] FROM [dbo].[orders] WITH (NOLOCK)\nGO\n"


@pytest.fixture(scope="module")
def lanes():
    lanes = Lanes.for_editor()
    yield lanes
    lanes.close()


@pytest.fixture
def opened(lanes):
    def open_workspace(path=None, **options):
        workspace = Workspace(lanes=lanes, **options)
        if path:
            workspace.add_path(path)
        workspace.load()
        return workspace

    return open_workspace


def problems(workspace):
    """(relative path, code, the text that it marks), after catching up."""
    index = workspace.load()
    return sorted(
        (file.relative_path, found.code, file.text[found.location.start : found.location.end])
        for file in map(index.file, index.paths)
        for found in report_on(workspace, file.path).diagnostics
        if found.severity != "hint"
    )


def files_of(workspace):
    index = workspace.load()
    return {path: index.file(path) for path in index.paths}


def test_texts_in_memory_with_settings_and_a_transform(opened):
    workspace = opened(transform=lambda text: text.replace("MAKE", "CREATE"))
    texts = {
        "headwater.toml": "variables = {t = 'orders'}",
        "a.sql": ORDERS,
        "b.sql": "MAKE VIEW v AS SELECT x FROM ${t}",
    }
    workspace.add_texts(texts)
    assert problems(workspace) == [("b.sql", "unknown-column", "x")]


def test_where_a_dialect_comes_from(opened, tmp_path):
    settings = "[[override]]\nfiles = 'jobs'\ndialect = 'hive'\n[[override]]\nfiles = '**/late.sql'\ndialect = 'spark'"
    files = {"jobs/a.sql": SALES, "jobs/late.sql": SALES, "jobs/own.sql": "-- headwater: dialect=mysql\n" + SALES}
    files |= {"ms/p.sql": TSQL, "fluff/.sqlfluff": "[sqlfluff]\ndialect = snowflake", "fluff/a.sql": "SELECT 1"}
    workspace = opened(write_files(tmp_path, files | {"headwater.toml": settings}))

    def dialects():
        return {file.relative_path: workspace.dialect_of(path) for path, file in files_of(workspace).items()}

    assert dialects() == {
        "jobs/a.sql": ("hive", "settings"),
        "jobs/late.sql": ("spark", "settings"),
        "jobs/own.sql": ("mysql", "comment"),
        "ms/p.sql": ("tsql", "detected"),
        "fluff/a.sql": ("snowflake", "detected"),
    }
    workspace.dialect = "duckdb"
    assert set(dialects().values()) == {("duckdb", "flag"), ("mysql", "comment")}


def test_a_comment_that_names_no_dialect(opened, tmp_path):
    workspace = opened(write_files(tmp_path, {"a.sql": "-- headwater: dialect=tsq\nSELECT 1"}))
    assert problems(workspace) == [("a.sql", "settings", "tsq")]


def test_a_lone_file_takes_the_nearest_settings(opened, tmp_path):
    write_files(tmp_path, SHOP | {"headwater.toml": "[[override]]\nfiles = 'views/*'\ndialect = 'trino'"})
    (file,) = files_of(opened(tmp_path / "views/sales.sql")).values()
    assert (file.relative_path, file.dialect) == ("sales.sql", "trino")


def test_bad_inputs_are_refused(opened, tmp_path):
    write_files(tmp_path, {"views/headwater.toml": "dialect = 3"})
    with pytest.raises(InputError, match=r'did you mean ".*views"'):
        opened(tmp_path / "veiws")
    with pytest.raises(InputError, match='"dialect" must be a string'):
        opened(tmp_path / "views")


def test_an_edit_keeps_the_chunks_of_other_statements(opened, tmp_path):
    workspace = opened(write_files(tmp_path, {"a.sql": ORDERS + SALES}))
    ((path, before),) = files_of(workspace).items()
    workspace.inventory.set_buffer(path, f"-- moved\n{ORDERS}{SALES.replace('net', 'gross')}")
    after = workspace.run(workspace.prepare([path])).file(path)
    assert [old.chunk is new.chunk for old, new in zip(before.chunks, after.chunks, strict=True)] == [True, False]


def test_preparing_a_file_loads_only_what_it_reads(lanes, tmp_path):
    workspace = Workspace(lanes=lanes)
    workspace.add_path(write_files(tmp_path, SHOP | {"other.sql": "CREATE TABLE other (a int)"}))
    index = workspace.run(workspace.prepare([paths.normal(tmp_path / "views/report.sql")]))
    assert {index.file(path).relative_path for path in index.paths} == set(SHOP)


def test_what_if_leaves_the_workspace_alone(opened, tmp_path):
    workspace = opened(write_files(tmp_path, SHOP))
    before, root = files_of(workspace), paths.normal(tmp_path)
    changes = {f"{root}/orders.sql": None, f"{root}/new.sql": ORDERS, f"{root}/views/sales.sql": "SELECT 1"}
    index = workspace.run(workspace.what_if(changes))
    assert {path: index.file(path) and index.file(path).text for path in changes} == changes
    assert index.is_settled
    assert files_of(workspace) == before


def test_a_stale_cache_gives_no_wrong_answer(opened, tmp_path):
    sales = write_files(tmp_path, SHOP) / "views/sales.sql"
    assert problems(opened(tmp_path)) == []
    status = sales.stat()
    sales.write_text(SALES.replace("amount", "amounx"), newline="")
    os.utime(sales, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert problems(opened(tmp_path)) == [("views/sales.sql", "unknown-column", "amounx")]
    write_files(tmp_path, {"headwater.toml": "[[rewrite]]\npattern = 'amounx'\nreplace = 'amount'"})
    assert problems(opened(tmp_path)) == []


def test_a_warm_start_needs_no_worker(opened, tmp_path):
    expected = files_of(first := opened(write_files(tmp_path, SHOP)))
    first.cache.close()
    closed = Lanes.for_batch()
    closed.close()
    workspace = Workspace(lanes=closed)
    workspace.add_path(tmp_path)
    assert files_of(workspace) == expected


def test_a_file_that_vanishes_while_the_folder_is_read(lanes, tmp_path):
    workspace = Workspace(lanes=lanes)
    workspace.add_path(write_files(tmp_path, {"a.sql": ORDERS, "b.sql": SALES}))
    while not workspace.inventory.documents:
        workspace.inventory.step()
    (tmp_path / "b.sql").unlink()
    assert [file.relative_path for file in files_of(workspace).values()] == ["a.sql"]


def test_a_rewrite_that_never_ends_costs_one_file(opened, tmp_path):
    files = {"headwater.toml": "[[rewrite]]\npattern = '(z+)+y'\nreplace = ''", "slow.sql": f"SELECT {'z' * 60}"}
    workspace = opened(write_files(tmp_path, SHOP | files | {"typo.sql": "SELECT x FROM sales"}))
    assert problems(workspace) == [("slow.sql", "unanalysed", "SELECT"), ("typo.sql", "unknown-column", "x")]


def test_hostile_statements_cost_only_themselves(opened, tmp_path):
    joins = "CREATE VIEW j AS SELECT 1 AS one FROM orders " + " ".join(f"JOIN orders o{n}" for n in range(40))
    nested = f"SELECT {'(' * 100_000}1{')' * 100_000}"
    text = f"{ORDERS}{joins};\n{nested};\nSELECT x FROM orders;\nSELECT one FROM j;"
    found = problems(opened(write_files(tmp_path, {"a.sql": text}), dialect="mysql"))
    assert [problem for problem in found if problem[1] != "unanalysed"] == [("a.sql", "unknown-column", "x")]


def test_a_large_dump_gives_its_definitions(opened, tmp_path):
    row = "INSERT INTO orders VALUES (1, 2, 3);\n"
    dump = ORDERS + row * (reading.LARGE_FILE // len(row) + 1) + SALES
    workspace = opened(write_files(tmp_path, {"dump.sql": dump, "typo.sql": "SELECT x FROM sales"}))
    assert problems(workspace) == [("dump.sql", "unreadable-file", ""), ("typo.sql", "unknown-column", "x")]
    assert files_of(workspace)[paths.normal(tmp_path / "dump.sql")].text == dumps.without_rows([dump]).text


def change_something(root, rng):
    """Returns the paths that a watcher would report."""
    folder, other = (root / rng.choice(["a", "b", "a/c"]) for _ in range(2))
    name, choices = rng.choice(
        [
            *((f"{number}.sql", [*SHOP.values(), TSQL, "SELECT `a` FROM `p.d.t`"]) for number in range(5)),
            (".gitignore", ["1.sql", "c/", ""]),
            (".sqlfluff", ["dialect = oracle", ""]),
            ("../headwater.toml", ["exclude = ['2.sql']", "dialect = 'hive'", "broken", ""]),
        ]
    )
    roll = rng.random()
    if roll < 0.1:
        shutil.rmtree(folder, ignore_errors=True)
        return [folder]
    if roll < 0.2 and folder.exists() and other.parent.exists() and not other.exists() and other.parent != folder:
        return [folder, folder.rename(other)]
    folder.mkdir(parents=True, exist_ok=True)
    if roll < 0.35:
        (folder / name).unlink(missing_ok=True)
    else:
        write_files(folder, {name: rng.choice(choices)})
    return [folder / name]


@pytest.mark.parametrize("seed", range(4))
def test_after_any_changes_it_equals_a_fresh_one(opened, lanes, tmp_path, seed):
    rng, live = random.Random(seed), opened(tmp_path)
    for _ in range(25):
        for _ in range(3):
            live.inventory.rescan(map(paths.normal, change_something(tmp_path, rng)))
            path = paths.normal(tmp_path / f"a/{rng.randrange(5)}.sql")
            live.inventory.set_buffer(path, rng.choice([None, None, TSQL, SALES]))
            work = live.complete()
            for _ in range(rng.randrange(12)):
                next(work, None)
        fresh = Workspace(lanes=lanes, cache=Cache(None))
        fresh.inventory.add_folder(paths.normal(tmp_path))
        for path, text in live.inventory.buffers.items():
            fresh.inventory.set_buffer(path, text)
        assert files_of(live) == files_of(fresh)
        assert problems(live) == problems(fresh)
