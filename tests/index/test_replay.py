"""A long timeline that is kept up to date from its journal equals one that is walked from its start.

For a long run: python -m tests.index.test_replay SEEDS
"""

import random
import sys

import pytest
from msgspec.structs import astuple

from headwater.index import index as index_module
from headwater.index import replay
from headwater.index.index import Index
from headwater.index.walk import ScriptWalk
from tests.index.test_updates import COLUMNS, TABLES, random_statement
from tests.support.indexes import ROOT, source_file

PATHS = ["dump.sql", "m/1_a.sql", "m/2_b.sql", "m/2_c.sql", "m/3_d.sql", "m/10_e.sql", "m/11/f.sql", "m/11/g.sql"]
RARE = [
    "DROP SCHEMA raw CASCADE",
    "ALTER SCHEMA raw RENAME TO old",
    "CREATE TYPE mood AS ENUM ('a')",
    "ALTER TYPE mood RENAME TO temper",
    "CREATE OPERATOR + (LEFTARG = text, RIGHTARG = int, FUNCTION = f)",
    "CREATE FUNCTION upper(int) RETURNS int LANGUAGE sql AS $$ SELECT 1 $$",
    "DROP FUNCTION f()",
    "DROP FUNCTION g CASCADE",
    "DROP VIEW {t}",
    "SELECT tidy_up()",
    "CREATE FUNCTION tidy_up() RETURNS void LANGUAGE plpgsql AS $$ BEGIN"
    " DROP VIEW {t}; ALTER TABLE {u} ADD w int; END $$",
    "DO $$ BEGIN EXECUTE 'DROP VIEW ' || current_user; END $$",
    "INSERT INTO mart.ta SELECT {c} FROM ta",
    "CREATE INDEX ON {t} ({c})",
    "GRANT ALL ON {t} TO someone",
    "SELECT (",
]


def statement(rng):
    if rng.random() < 0.25:
        return rng.choice(RARE).format(t=rng.choice(TABLES), u=rng.choice(TABLES), c=rng.choice(COLUMNS)) + ";\n"
    text = random_statement(rng)
    return statement(rng) if text.startswith("ROLLBACK") and rng.random() < 0.8 else text


def edit(rng, files):
    name, action = rng.choice([*PATHS, "dump.sql", "dump.sql"]), rng.random()
    statements = files.setdefault(name, [])
    if action < 0.04:
        del files[name]
    elif action < 0.08:
        rng.shuffle(statements)
    for _ in range(rng.choice([1, 1, 1, 3])):
        start = rng.randint(0, len(statements))
        statements[start : start + rng.choice([0, 0, 1])] = [statement(rng) for _ in range(rng.choice([0, 1, 1, 2]))]
    return name


def state(index):
    registry, slots = index.registry, [*(each[-2:] for each in TABLES), "h"]
    return (
        {path: [index.context(step) for step in index.script(path).offsets] for path in index.paths},
        registry.definitions,
        {relation: index.position(step) for relation, step in registry.makers.items()},
        [
            (registry.patches(s), registry.loaded(s), set(registry.loans(s)), set(registry.attachments(s)))
            for s in slots
        ],
        (registry.partial_series, astuple(registry.extensions.of("postgres")), registry.extensions.user_types.meanings),
        len(index._contexts),
    )


def check(seed):
    rng, files, replayed, walked = random.Random(seed), {}, Index(), Index()
    replayed.expects_edits = True
    for number in range(80):
        name = edit(rng, files)
        # Now and then a migration moves to the series of another dialect, and later back.
        dialect = "mysql" if rng.random() < 0.03 else "postgres"
        change = ([source_file(name, "".join(files[name]), dialect)], []) if name in files else ([], [ROOT + name])
        if number % 10 == 9:
            other = replayed.copy()
            other.update([source_file(name, statement(rng))])
            list(other.run_timelines())
        for index in (replayed, walked):
            index.update(*change)
        if rng.random() < 0.3:
            list(zip(range(rng.randrange(4)), replayed.run_timelines(), strict=False))
            continue
        list(replayed.run_timelines()), list(walked.run_timelines())
        assert state(replayed) == state(walked), f"seed {seed}, edit {number}"


@pytest.mark.parametrize("seed", [*range(7), 22])
def test_a_replay_gives_what_a_whole_walk_does(seed, monkeypatch):
    monkeypatch.setattr(replay, "FEW_CHUNKS", 2)
    monkeypatch.setattr(index_module, "_STEPS_AT_ONCE", 30)
    check(seed)


@pytest.mark.parametrize("is_one_file", [False, True])
def test_more_is_inserted_at_one_place_than_ranks_have_room_for(is_one_file, monkeypatch):
    monkeypatch.setattr(replay, "FEW_CHUNKS", 2)
    texts = {f"m/{n}_a.sql": f"CREATE TABLE t{n} (x int);" for n in (100, 101, 102, 900, 901)}
    replayed, walked = Index(), Index()
    replayed.expects_edits = True
    for number in range(200, 270):
        texts[f"m/{number}_a.sql"] = f"ALTER TABLE t100 ADD c{number} int;"
        files = {"dump.sql": "".join(map(texts.get, sorted(texts)))} if is_one_file else texts
        for index in (replayed, walked):
            index.update([source_file(*each) for each in files.items()])
            list(index.run_timelines())
        assert state(replayed) == state(walked)


def work_of_edit(files, name, text, monkeypatch):
    """The chunks that are walked, and the statements that are linked."""
    index, walked, linked = Index(), [], []
    index.expects_edits = True
    index.update([source_file(*each) for each in files.items()])
    list(index.settle())
    chunk, link = ScriptWalk.chunk, index_module.link
    monkeypatch.setattr(ScriptWalk, "chunk", lambda *given: walked.append(given) or chunk(*given))
    monkeypatch.setattr(index_module, "link", lambda *given: linked.append(given) or link(*given))
    index.update([source_file(name, text)])
    list(index.settle())
    return len(walked), len(linked)


def test_statements_that_are_added_to_a_dump_cost_only_themselves(monkeypatch):
    tables = [f"CREATE TABLE t{n} (id int);\nCREATE VIEW v{n} AS SELECT id FROM t{n};\n" for n in range(80)]
    added = "CREATE TABLE fresh (id int);\nCREATE VIEW over AS SELECT id FROM t0;\nSELECT id FROM fresh;\n"
    text = "".join([*tables[:40], added, *tables[40:]])
    assert work_of_edit({"dump.sql": "".join(tables)}, "dump.sql", text, monkeypatch) == (3, 3)


def test_an_edit_to_an_old_migration_reaches_only_those_that_name_its_table(monkeypatch):
    files = {f"m/{n}_make.sql": f"CREATE TABLE t{n} (id int);" for n in range(60)}
    files |= {f"m/{100 + n}_add.sql": f"ALTER TABLE t{n} ADD b int;" for n in range(60)}
    text = "CREATE TABLE t0 (id int);\nALTER TABLE t0 ADD a int;"
    assert work_of_edit(files, "m/0_make.sql", text, monkeypatch) == (2, 2)


def test_a_new_column_does_not_reach_the_earlier_migrations_that_read_its_table(monkeypatch):
    files = {f"m/{n}_view.sql": f"CREATE VIEW v{n} AS SELECT id FROM t;" for n in range(1, 120)}
    files |= {"m/0_make.sql": "CREATE TABLE t (id int);", "m/200_add.sql": ""}
    assert work_of_edit(files, "m/200_add.sql", "ALTER TABLE t ADD a int;", monkeypatch) == (1, 1)


def test_a_routine_may_be_parsed_again_and_come_out_equal(monkeypatch):
    text = "CREATE PROCEDURE p() LANGUAGE plpgsql AS $$ BEGIN /* {} */ DELETE FROM t; END $$;\n" + "SELECT 1;\n" * 101
    assert work_of_edit({"dump.sql": text.format("old")}, "dump.sql", text.format("new"), monkeypatch)[0] == 1


def test_a_long_script_pauses_on_its_way():
    index = Index()
    index.update([source_file("p.sql", f"DO $$ BEGIN {'UPDATE t SET a = 1; ' * 1000} END $$")])
    assert len(list(index.run_timelines())) > 2


if __name__ == "__main__":
    replay.FEW_CHUNKS, index_module._STEPS_AT_ONCE = 2, 30
    for each in range(int(sys.argv[1])):
        check(each)
