"""PostgreSQL judges what Headwater says of values that routines pass to each other.

    python -m tests.judges.calls [--programs 20] [--seed 0]

Each program is generated: routines that call earlier ones, and a block that feeds them from two tables. One column at a
time gets other values, and the block runs again. Every column that then differs must have been predicted: by itself,
or with the rows of its table. It exits with 1 if one was not. No `IF` tests data, as such a test is no lineage.
"""

import argparse
import random
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from headwater.base.work import finish
from headwater.impact.dependents import dependents
from headwater.impact.results import Consequence
from headwater.impact.subjects import subject_of
from headwater.lineage.graph import Node, graph_of
from tests.judges.folder import load
from tests.support.folders import write_files
from tests.support.postgres import running

SOURCES = [(table, f"{table}{number}") for table in "st" for number in range(5)]
_ROUTINES = 7


@dataclass
class Verdict:
    differences: int = 0
    by_rows: int = 0
    """Those of them that were only predicted with the rows of their table."""
    predicted: int = 0
    """Of the columns whose own values are said to change."""
    idle: int = 0
    """Those of them that did not."""
    missed: list[str] = field(default_factory=list)


class Program:
    def __init__(self, seed):
        self._chance = random.Random(seed)
        self._routines = []
        self.sinks = []
        self.files = {"0_tables.sql": "CREATE TYPE pair AS (m bigint, n bigint);\n"}
        for table in "st":
            columns = ", ".join(f"{column} bigint" for owner, column in SOURCES if owner == table)
            self.files["0_tables.sql"] += f"CREATE TABLE {table} ({columns});\n"
        for number in range(_ROUTINES):
            self._add_routine(f"r{number}")
        self.files["9_run.sql"] = f"DO $$ {self._block([], [], 8)} $$;"

    def _add_routine(self, name):
        kind = self._chance.choice(["out", "inout", "record", "scalar", "table"])
        head, inputs, outputs, end = {
            "out": ("PROCEDURE {}(a bigint, b bigint, OUT c bigint, OUT d bigint)", "ab", "cd", ""),
            "inout": ("PROCEDURE {}(a bigint, INOUT b bigint)", "ab", "b", ""),
            "record": ("PROCEDURE {}(p pair, OUT c bigint)", ["p.m", "p.n"], "c", ""),
            "scalar": ("FUNCTION {}(a bigint, b bigint) RETURNS bigint", "ab", "", "RETURN x;"),
            "table": ("FUNCTION {}(a bigint, b bigint) RETURNS SETOF pair", "ab", "", "RETURN QUERY SELECT x, y;"),
        }[kind]
        body = self._block(list(inputs), list(outputs), 3, end)
        self.files[f"1_{name}.sql"] = f"CREATE {head.format(name)} LANGUAGE plpgsql AS $$ {body} $$;"
        self._routines.append((name, kind))

    def _block(self, inputs, outputs, length, end=""):
        lines = [f"{name} := {self._chance.choice(inputs or ['0'])};" for name in "xyz"]
        lines += [self._step([*"xyz", *inputs]) for _ in range(length)]
        lines += [f"{name} := {self._chance.choice('xyz')} + 1;" for name in outputs]
        return "\n".join(["DECLARE x bigint; y bigint; z bigint; r record; q pair; BEGIN", *lines, end, "END"])

    def _step(self, known):
        pick = self._chance.choice
        one, other, target = pick(known), pick(known), pick("xyz")
        table = pick("st")
        first, second, third = (f"{table}{number}" for number in self._chance.sample(range(5), 3))
        rows = f"SELECT {first}, {second} FROM {table}"
        steps = [
            lambda: f"SELECT sum({first}) INTO {target} FROM {table};",
            lambda: f"EXECUTE format('SELECT sum(%I) FROM %I', '{first}', '{table}') INTO {target};",
            lambda: f"SELECT sum({first}), sum({second}) INTO q FROM {table}; {target} := q.{pick('mn')};",
            lambda: f"DECLARE {target} bigint := {pick(known[3:] or ['7'])}; BEGIN {self._write(target, other)} END;",
            lambda: self._write(one, other),
        ]
        if self._routines:
            loop = f"FOR r IN {rows} WHERE {third} % 2 = 0 ORDER BY 1, 2 LIMIT 2 LOOP"
            steps += [lambda: self._call(one, other)] * 3
            steps += [lambda: f"{loop} {self._call(f'r.{first}', pick([one, f'r.{second}']))} END LOOP;"]
        return pick(steps)()

    def _call(self, one, other):
        pick, (name, kind) = self._chance.choice, self._chance.choice(self._routines)
        first, second = self._chance.sample("xyz", 2)
        forms = {
            "out": [
                f"CALL {name}({one}, {other}, {first}, {second});",
                f"CALL {name}({one}, d => {first}, c => {second}, b => {other});",
            ],
            "inout": [f"CALL {name}({one} + 1, {first});"],
            "record": [f"q.m := {one}; q.n := {other}; CALL {name}(q, {first});"],
            "scalar": [f"{first} := {name}(b => {one}, a => {other});", f"PERFORM {name}({one}, {other});"],
            "table": [f"SELECT f.{pick('mn')} INTO {first} FROM {name}({one}, {other}) f;"],
        }
        return pick(forms[kind])

    def _write(self, one, other):
        sink = f"sink{len(self.sinks)}"
        self.sinks.append(sink)
        self.files["0_tables.sql"] += f"CREATE TABLE {sink} (u bigint, v bigint);\n"
        self.files["0_tables.sql"] += f"CREATE VIEW {sink}_turned AS SELECT v AS k, u AS l FROM {sink};\n"
        return self._chance.choice(
            [
                f"INSERT INTO {sink} VALUES ({one}, {other});",
                f"INSERT INTO {sink}_turned VALUES ({one}, {other});",
                f"q.n := {one}; q.m := {other}; INSERT INTO {sink} VALUES (q.*);",
                f"EXECUTE 'INSERT INTO ' || '{sink}' || ' VALUES ($2, $1)' USING {one}, {other};",
                f"EXECUTE format('INSERT INTO %I VALUES (%L, %s)', '{sink}', {one}, {other});",
            ]
        )


def outcome(connection, program, changed=None):
    """The values of each column of each table that the program writes."""
    with connection.transaction(force_rollback=True):
        for table in "st":
            columns = (column for owner, column in SOURCES if owner == table)
            values = (f"abs(hashtext('{column} {column == changed}' || i) % 1000)" for column in columns)
            connection.execute(f"INSERT INTO {table} SELECT {', '.join(values)} FROM generate_series(1, 8) i")
        connection.execute(program.files["9_run.sql"])
        query = "SELECT array_agg({0} ORDER BY {0}) FROM {1}".format
        return {
            (sink, column): connection.execute(query(column, sink)).fetchone()
            for sink in program.sinks
            for column in "uv"
        }


def judge(server, seeds):
    verdict = Verdict()
    for seed in seeds:
        program = Program(seed)
        with tempfile.TemporaryDirectory() as folder:
            index = load(write_files(Path(folder), program.files), "postgres")
        with server.connect(server.new_database()) as connection:
            for name in sorted(program.files)[:-1]:
                connection.execute(program.files[name])
            before = outcome(connection, program)
            for table, column in SOURCES:
                after = outcome(connection, program, column)
                values, rows = _predicted(index, table, column)
                differing = {f"{sink}.{name}" for sink, name in before if before[sink, name] != after[sink, name]}
                missed = (each for each in sorted(differing - values) if each.partition(".")[0] not in rows)
                verdict.missed += [f"seed {seed}: {column} changed {each}" for each in missed]
                verdict.differences += len(differing)
                verdict.by_rows += len(differing - values)
                verdict.predicted += len(values)
                verdict.idle += sum(before[tuple(each.split("."))] != (None,) for each in values - differing)
    return verdict


def _predicted(index, table, column):
    (definition,) = index.definitions_named((table,), "")
    items = finish(dependents(index, subject_of(graph_of(index), [Node(definition.id, column)]))).items
    names = {kind: {item.name for item in items if item.consequence is kind} for kind in Consequence}
    values = {name for name in names[Consequence.VALUES] if name.startswith("sink") and "_" not in name}
    return values, names[Consequence.ROWS]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--programs", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with running() as server:
        verdict = judge(server, range(arguments.seed, arguments.seed + arguments.programs))
    print(*verdict.missed, sep="\n")
    print(f"{verdict.differences} differences: {verdict.by_rows} by rows alone, {len(verdict.missed)} not predicted.")
    print(
        f"{verdict.idle} of {verdict.predicted} columns whose values were to change were written, and did not differ."
    )
    return int(bool(verdict.missed))


if __name__ == "__main__":
    sys.exit(main())
