"""An edit re-binds only what it can affect, and leaves the index equal to a fresh one.

For a long run: python -m tests.index.test_updates SEEDS
"""

import random
import re
import sys

import pytest

from headwater.binder.bind import binding_of
from headwater.diagnostics.collect import diagnostics
from headwater.export.report import lineage
from headwater.index.index import Index
from tests.support.indexes import ROOT, index_of, source_file

TABLES = ["ta", "tb", "tc", "td", "raw.ta", "raw.tb", "public.tc"]
COLUMNS = ["x", "y", "z"]
PATHS = [
    *("a.sql", "b.sql", "ta.sql", "one/c.sql", "two/c.sql", "tests/d.sql", "raw/tb/query.sql"),
    *("m/1_a.sql", "m/2_b.sql", "m/10_c.sql", "m/2_b.down.sql", "v1/e.sql", "v2/e.sql", "v1/deep/f.sql"),
]
STATEMENTS = [
    "CREATE TABLE {t} ({c} int, {d}2 int)",
    "CREATE TABLE {t} (x int, y int REFERENCES {u} ({c}))",
    "CREATE TABLE IF NOT EXISTS {t} (LIKE {u})",
    "CREATE TEMP TABLE {n} AS SELECT {c} FROM {u}",
    "CREATE TABLE {t} AS SELECT * FROM {u}",
    "CREATE VIEW {t} AS SELECT * FROM {u}",
    "CREATE VIEW customer AS SELECT {c} FROM {u}",
    "SELECT {c} FROM custmer",
    "CREATE OR REPLACE VIEW {t} AS SELECT {c} AS {d} FROM {u}",
    "CREATE VIEW {t} AS SELECT {c}, a.{d} AS w FROM {u} a, {v} b",
    "CREATE VIEW {t} AS SELECT * FROM {u} UNION SELECT * FROM {v}",
    "SELECT {c} FROM {u} WHERE {d} > 0",
    "INSERT INTO {t} SELECT * FROM {u}",
    "UPDATE {t} SET {c} = s.{d} FROM {u} s",
    "ALTER TABLE {t} ADD COLUMN {c} int",
    "ALTER TABLE {t} DROP COLUMN {c}",
    "ALTER TABLE {t} RENAME COLUMN {c} TO {d}",
    "ALTER TABLE {t} RENAME TO {n}",
    "DROP TABLE {t} CASCADE",
    "DROP TABLE {t}",
    "ALTER TABLE {t} ALTER COLUMN {c} TYPE bigint",
    "ALTER TABLE {t} DROP COLUMN {c} CASCADE",
    "BEGIN",
    "ROLLBACK",
    "CREATE TABLE {t} (w int) INHERITS ({u})",
    "DO $$ BEGIN IF true THEN CREATE TABLE {t} ({c} int); ELSE CREATE TABLE {t} ({d} int); END IF; END $$",
    "SET search_path TO raw, public",
    "CREATE OR REPLACE FUNCTION f() RETURNS int LANGUAGE sql AS $$ SELECT {c} FROM {u} $$",
    "CREATE OR REPLACE FUNCTION g() RETURNS int LANGUAGE sql AS $$ SELECT f() $$",
    "CREATE VIEW {t} AS SELECT g() AS x, f() AS y",
    "CREATE FUNCTION h() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO {t} (x) VALUES (NEW.{c}); END $$",
    "CREATE TRIGGER fires AFTER INSERT ON {t} FOR EACH ROW EXECUTE FUNCTION h()",
    "CREATE PROCEDURE p() LANGUAGE plpgsql AS $$ BEGIN CREATE TABLE {t} AS SELECT {c} FROM {u}; END $$",
    "DO $$ DECLARE k int; BEGIN SELECT {c} INTO k FROM {u}; INSERT INTO {t} ({d}) VALUES (k); END $$",
    "CREATE OR REPLACE PROCEDURE put({c} int, OUT o int) LANGUAGE plpgsql AS $$ BEGIN"
    " INSERT INTO {t} (x) VALUES ({c}); SELECT {d} INTO o FROM {n}; END $$",
    "DO $$ DECLARE k int; BEGIN SELECT {c} INTO k FROM {u}; CALL put(k, k); INSERT INTO {t} (y) VALUES (k); END $$",
    "DO $$ DECLARE r {u}%ROWTYPE; BEGIN SELECT {c}, {d} INTO r FROM {v}; INSERT INTO {t} VALUES (r.*); END $$",
]


def random_statement(rng):
    t, u, v = rng.choices(TABLES, k=3)
    return rng.choice(STATEMENTS).format(t=t, u=u, v=v, n=t[-2:], c=rng.choice(COLUMNS), d=rng.choice(COLUMNS)) + ";\n"


def random_edit(rng, files):
    """Changes `files`, which holds each file's statements. Gives the names that changed."""
    name, action = rng.choice(PATHS), rng.random()
    statements = files.setdefault(name, [])
    if action < 0.08:
        del files[name]
    elif action < 0.16 and (other := rng.choice(PATHS)) != name:
        files[other] = files.pop(name)
        return [name, other]
    elif action < 0.24:
        rng.shuffle(statements)
    elif statements and action < 0.4:
        place = rng.randrange(len(statements))
        statements[place] = re.sub(r"\b[xyz]\b", lambda _: rng.choice(COLUMNS), statements[place])
    elif statements and (action < 0.55 or len(statements) > 3):
        statements[rng.randrange(len(statements))] = random_statement(rng)
    else:
        statements.insert(rng.randint(0, len(statements)), random_statement(rng))
    return [name]


@pytest.mark.parametrize("seed", range(30))
def test_after_random_edits_the_index_equals_a_fresh_one(seed, monkeypatch):
    rng, files, index, published = random.Random(seed), {}, Index(), {}
    # Half of the runs treat any timeline as a long one, which has a journal and pauses on its way.
    index.expects_edits = bool(seed % 2)
    monkeypatch.setattr("headwater.index.replay.FEW_CHUNKS", seed % 3)
    monkeypatch.setattr("headwater.index.index._STEPS_AT_ONCE", 10 if seed % 2 else 500)
    for number in range(60):
        names = random_edit(rng, files)
        texts = {name: "".join(statements) for name, statements in files.items()}
        index.update(
            [source_file(n, texts[n]) for n in names if n in texts], [ROOT + n for n in names if n not in texts]
        )
        if rng.random() < 0.5:
            list(index.bind_early(ROOT + names[-1]))
        # An editor's work is cut short by the next edit, and requests settle single files in between.
        for _ in zip(
            range(rng.randrange(6)), index.settle(rng.choice([None, [ROOT + rng.choice(PATHS)]])), strict=False
        ):
            pass
        if number % 4 == 3:
            before = lineage(index) if index.is_settled else None
            index.with_changes([source_file("a.sql", random_statement(rng))], [ROOT + "b.sql"])
            assert before is None or lineage(index) == before, "a what-if copy changed its original"
            list(index.settle())
            fresh = index_of(texts)
            assert lineage(index) == lineage(fresh)
            published |= {path: messages(index, path) for path in index.take_changed_paths()}
            assert {path: published[path] for path in fresh.paths} == {
                path: messages(fresh, path) for path in fresh.paths
            }


@pytest.mark.parametrize("seed", range(40))
def test_binding_files_as_they_arrive_gives_the_same_index(seed):
    rng, index = random.Random(seed), Index()
    texts = {name: random_statement(rng) + random_statement(rng) for name in rng.sample(PATHS, len(PATHS))}
    for name, text in texts.items():
        index.update([source_file(name, text)])
        list(index.bind_early(ROOT + name))
    list(index.settle())
    assert lineage(index) == lineage(index_of(texts))


def messages(index, path):
    return [(each.location, each.message, each.severity) for each in diagnostics(index, path)]


@pytest.mark.parametrize(
    ("view", "is_blocked"),
    [
        ("CREATE VIEW v AS SELECT a FROM t WHERE b > 0;", True),
        ("CREATE VIEW v AS SELECT a FROM t WHERE a > 0;", False),
        ("CREATE VIEW v AS SELECT a FROM t WHERE b > 0;\n\\i other.sql\n", False),
    ],
)
def test_an_edit_inside_a_view_reaches_the_migration_that_it_blocks(view, is_blocked):
    files = {"1_t.sql": "CREATE TABLE t (a int, b int);", "3_drop.sql": "ALTER TABLE t DROP COLUMN b;"}
    index = index_of(files | {"2_v.sql": f"CREATE VIEW v AS SELECT a FROM t WHERE {'a' if is_blocked else 'b'} > 0;"})
    index.take_changed_paths()
    index.update([source_file("2_v.sql", view)])
    list(index.settle([ROOT + "3_drop.sql"]))
    assert ROOT + "3_drop.sql" in index.take_changed_paths()
    assert any(each.severity == "error" for each in diagnostics(index, ROOT + "3_drop.sql")) == is_blocked


CHAIN = {
    "t.sql": "CREATE TABLE t (a int, b int);",
    "v.sql": "CREATE VIEW v AS SELECT a AS x FROM t;",
    "w.sql": "CREATE VIEW w AS SELECT x FROM v;",
    "z.sql": "CREATE VIEW z AS SELECT x FROM w;",
}


@pytest.mark.parametrize(
    ("text", "touched"),
    [
        ("CREATE VIEW v AS SELECT coalesce(b, a)::int AS x FROM t WHERE a > 0;", ["v.sql"]),
        ("CREATE VIEW v AS SELECT a::text AS x FROM t;", ["v.sql", "w.sql", "z.sql"]),
        ("CREATE VIEW v AS SELECT a AS x, b FROM t;", ["v.sql", "w.sql"]),
        ("CREATE VIEW v AS SELECT a AS y FROM t;", ["v.sql", "w.sql", "z.sql"]),
    ],
)
def test_an_edit_goes_on_to_readers_only_while_shapes_change(text, touched):
    after = index_of(CHAIN).with_changes([source_file("v.sql", text)])
    assert sorted(after.take_changed_paths()) == [ROOT + name for name in touched]


def test_an_edit_in_a_routine_does_not_bind_the_statements_above_it_again():
    text = "DO $$ DECLARE k int; BEGIN SELECT a INTO k FROM t; UPDATE t SET b = k; UPDATE t SET a = {}; END $$"
    index, bound = index_of(CHAIN | {"p.sql": text.format("k")}), []
    index.bind = lambda *given: bound.append(given) or binding_of(*given)
    index.update([source_file("p.sql", text.format("b + k"))])
    list(index.settle())
    assert len(bound) == 1
    assert lineage(index) == lineage(index_of(CHAIN | {"p.sql": text.format("b + k")}))


def test_a_statement_that_cannot_be_read_keeps_its_last_good_shape():
    after = index_of(CHAIN | {"s.sql": "CREATE VIEW s AS SELECT * FROM v;"})
    after = after.with_changes([source_file("v.sql", "CREATE VIEW v AS SELECT a AS x FROM t WHERE 'a")])
    columns = {relation.name: [column.name for column in relation.columns] for relation in lineage(after).relations}
    assert columns["s"][0] == "x"
    assert [each.file for each in lineage(after).diagnostics] == ["v.sql"]


def test_a_chain_may_be_of_any_depth():
    views = "".join(f"CREATE VIEW v{n} AS SELECT * FROM v{n + 1};" for n in range(1500))
    index = index_of({"all.sql": views + "CREATE TABLE v1500 (a int); SELECT b FROM v0;"})
    assert [each.message for each in diagnostics(index, ROOT + "all.sql")] == ['view "v0" has no column "b"']


def test_the_rival_that_a_hint_names_does_not_depend_on_the_order_of_edits():
    files = {"a.sql": "CREATE TABLE td (x int)", "m/q.sql": "SELECT nope FROM td"}
    rivals = [source_file(f"m/{schema}.sql", f"CREATE TABLE {schema}.td (x int)") for schema in ("one", "two")]
    for first, second in (rivals, rivals[::-1]):
        index = index_of(files).with_changes([first]).with_changes([second])
        assert [each.hint for each in diagnostics(index, ROOT + "m/q.sql")] == [
            'This may be another table: "td" may also mean "one.td".'
        ]


def test_a_wildcard_table_follows_its_shards():
    texts, index = {"v.sql": "CREATE VIEW d.v AS SELECT n FROM `d.log_*`"}, Index()
    index.update([source_file("v.sql", texts["v.sql"], "bigquery")])
    for name, text, shards in [
        ("a.sql", "CREATE TABLE d.log_1 (n INT64)", ["d.log_1"]),
        ("b.sql", "INSERT d.log_2 (n) VALUES (1)", ["d.log_1", "d.log_2"]),
        ("a.sql", "CREATE TABLE d.other (n INT64)", ["d.log_2"]),
        ("b.sql", "", ["d.log_*"]),
    ]:
        list(index.settle())
        texts[name] = text
        index.update([source_file(name, text, "bigquery")])
        list(index.settle())
        assert lineage(index) == lineage(index_of(texts, "bigquery"))
        view = next(each for each in lineage(index).relations if each.name == "d.v")
        assert [source.relation for source in view.columns[0].sources] == shards


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("CREATE DOMAIN code AS text;", ["type-mismatch"]),
        ("CREATE DOMAIN code AS text; CREATE OPERATOR + (LEFTARG = text, RIGHTARG = int, FUNCTION = f);", []),
        ("", []),
    ],
)
def test_an_edit_to_a_type_reaches_those_who_use_it(text, codes):
    files = {"t.sql": "CREATE TABLE t (c code);", "q.sql": "SELECT c + 1 FROM t;", "other.sql": "SELECT 1;"}
    after = index_of(files | {"d.sql": "CREATE DOMAIN code AS int;"}).with_changes([source_file("d.sql", text)])
    assert [each.code for each in diagnostics(after, ROOT + "q.sql")] == codes
    assert (ROOT + "other.sql" in after.take_changed_paths()) == ("OPERATOR" in text)


if __name__ == "__main__":
    for each in range(int(sys.argv[1])):
        with pytest.MonkeyPatch.context() as patch:
            test_after_random_edits_the_index_equals_a_fresh_one(each, patch)
        test_binding_files_as_they_arrive_gives_the_same_index(each)
