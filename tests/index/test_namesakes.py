"""A lookup among very many namesakes weighs few of them, and finds what it would among all.

For a long run: python -m tests.index.test_namesakes SEEDS
"""

import random
import sys
from unittest import mock

import pytest

from headwater.index import matching
from headwater.index.index import Index
from tests.support.indexes import index_of, source_file

FOLDERS = ["", "a/", "a/x/", "a/y/", "a/y/tests/", "ab/", "b/", "b/x/", "b/v1/", "b/v2/", "b/m/", "tests/", "raw/"]
FILES = ["s.sql", "u.sql", "t.sql", "1_m.sql", "2_m.sql"]
NAMES = ["t", "t", "t", "public.t", "raw.t", "mart.t", "db.raw.t", "${schema}.t"]
STATEMENTS = [
    *["CREATE TABLE {} (x int)"] * 4,
    *["SELECT x FROM {}"] * 3,
    "INSERT INTO {} SELECT x FROM {}",
    "CREATE VIEW {} AS SELECT x FROM {}",
    "CREATE TYPE {} AS (x int)",
    "ALTER TABLE {} ADD y int",
    "DROP TABLE {}",
    "SET search_path TO raw",
    "CREATE PROCEDURE {}() LANGUAGE plpgsql AS $$ BEGIN CREATE TABLE {} (x int); CALL {}(); END $$",
]


def links(files, few):
    with mock.patch("headwater.index.registry.FEW_NAMESAKES", few):
        index = Index()
        for file in files:
            index.update([file])
            list(index.bind_early(file.path))
        list(index.settle())
    return [index.links(step) for file in files for step in index.script(file.path).offsets]


@pytest.mark.parametrize("seed", range(12))
def test_leaving_out_far_namesakes_changes_no_link(seed):
    rng, files = random.Random(seed), []
    for name in rng.sample([folder + file for folder in FOLDERS for file in FILES], rng.randint(5, 30)):
        text = ";\n".join(rng.choice(STATEMENTS).format(*rng.choices(NAMES, k=3)) for _ in range(rng.randint(1, 3)))
        files.append(source_file(name, text, rng.choice(["postgres"] * 6 + ["mysql", "tsql"])))
    assert links(files, 0) == links(files, 1000)


@pytest.mark.parametrize(
    ("schema", "reader"),
    [
        ("CREATE TABLE orders (id int)", "SELECT id FROM orders"),
        ("CREATE TABLE orders (id int)", "ALTER TABLE orders ADD late int; SELECT id FROM orders"),
        ("CREATE TABLE s{}.orders (id int)", "SELECT id FROM s{}.orders"),
        ("CREATE TABLE s{}.orders (id int)", "SET search_path TO s{}; SELECT id FROM orders"),
    ],
)
def test_copies_of_a_schema_cost_no_more_each_as_they_grow(schema, reader):
    def comparisons(copies):
        texts = [("t.sql", schema), ("q.sql", reader)]
        with mock.patch.object(matching, "rank", wraps=matching.rank) as rank:
            index_of({f"copy_{n}/{name}": text.format(n) for n in range(copies) for name, text in texts})
        return rank.call_count

    assert comparisons(80) <= 4 * comparisons(20)


if __name__ == "__main__":
    for each in range(int(sys.argv[1])):
        test_leaving_out_far_namesakes_changes_no_link(each)
