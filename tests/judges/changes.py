"""DuckDB judges what Headwater says changes.

    python -m tests.judges.changes FOLDER [--trials 100] [--seed 0]

It fills the folder's base tables with random rows, and builds the rest. Each trial gives one base column other values,
and builds again. Every column and every row count that then differs must have been predicted: a column by itself, or
with the rows of its relation. It exits with 1 if one was not. `tests.judges.warehouse` generates folders.
"""

import argparse
import random
import re
import sys
from collections import Counter
from dataclasses import dataclass, field

import duckdb

from headwater.base.work import finish
from headwater.impact.dependents import dependents
from headwater.impact.results import Consequence
from headwater.impact.subjects import subject_of
from headwater.lineage.column_info import declared_facts
from headwater.lineage.graph import Node, graph_of
from headwater.model.bindings import Action
from tests.judges.folder import load, runnables, schemas

ROWS = 60
_DISTINCT_VALUES = 12
_SETTINGS = {"threads": 1, "enable_external_access": False, "autoinstall_known_extensions": False}


@dataclass
class Verdict:
    trials: int = 0
    differences: int = 0
    predicted: Counter = field(default_factory=Counter)
    idle: Counter = field(default_factory=Counter)
    """The predictions that these rows did not bear out, by consequence."""
    unusable: set[str] = field(default_factory=set)
    missed: list[str] = field(default_factory=list)


class Warehouse:
    def __init__(self, folder, seed):
        self.index = index = load(folder)
        self.graph = graph_of(index)
        self.unusable = set()
        self._seed = seed
        self._statements = [each for each in runnables(index) if each.relation or self._loads(each.step)]
        # Text that the SQL compares with must occur, or its filters would let nothing through.
        words = Counter(word for each in self._statements for word in re.findall(r"= '(\w+)'", each.sql))
        self._words = [word for word, _ in words.most_common(4)] + ["one", "two"]

    def base_columns(self):
        tables = (each.relation for each in self._statements if self._is_base(each))
        return [Node(table, column.id) for table in tables for column in self.graph.relations.columns(table)]

    def build(self, changed=None):
        """For each relation, its row count under "" and a checksum of each column."""
        with duckdb.connect(config=_SETTINGS) as connection:
            for schema in schemas(self.index):
                connection.execute(f'CREATE SCHEMA IF NOT EXISTS "{schema}"')
            made = [each for each in self._statements if self._run(connection, each, changed) and each.relation]
            return {each.relation: self._checksums(connection, each) for each in made}

    def _run(self, connection, statement, changed):
        try:
            if statement.is_declaration:
                connection.execute(f"CREATE TABLE {statement.name} AS {self._rows(statement, changed)}")
                return True
            connection.execute(statement.sql)
            if statement.relation and re.match(r"\s*CREATE\s+(OR\s+REPLACE\s+)?VIEW", statement.sql, re.IGNORECASE):
                # A view would be worked out again for each path to it.
                connection.execute(f"CREATE OR REPLACE TEMPORARY TABLE result AS FROM {statement.name}")
                connection.execute(f"DROP VIEW {statement.name}; CREATE TABLE {statement.name} AS FROM result")
        except duckdb.Error as error:
            self.unusable.add(f"{self.index.file(statement.step.path).relative_path}: {str(error).splitlines()[0]}")
            return False
        return True

    def _rows(self, statement, changed):
        """Constraints are left out, so that any values will do."""
        items = []
        for column in self.graph.relations.columns(statement.relation):
            node = Node(statement.relation, column.id)
            salt = random.Random(f"{self._seed} {self.graph.name(node)} {node == changed}").getrandbits(30)
            type_name = declared_facts(self.graph, node)[0]
            value = _value(f"(hash(range + {salt}) % {_DISTINCT_VALUES})::int", type_name, self._words)
            items.append(f'TRY_CAST({value} AS {type_name}) AS "{column.name}"')
        return f"SELECT {', '.join(items)} FROM range({ROWS if self._is_base(statement) else 0})"

    def _checksums(self, connection, statement):
        count = len(connection.execute(f"DESCRIBE {statement.name}").fetchall())
        sums = ", ".join(f"sum(hash(#{number + 1}))" for number in range(count))
        row = connection.execute(f"SELECT count(*), {sums} FROM {statement.name}").fetchone()
        ids = [column.id for column in self.graph.relations.columns(statement.relation)]
        return dict(zip(["", *ids], row, strict=True))

    def _is_base(self, statement):
        return statement.is_declaration and not any(map(self._loads, self.index.writers(statement.relation)))

    def _loads(self, step):
        return any(write.action in (Action.INSERT, Action.UPDATE) for write in self.graph.relations.writes_of(step))


def _value(number, type_name, words):
    if re.search("date|time", type_name, re.IGNORECASE):
        return f"TIMESTAMP '2000-01-01' + INTERVAL 7 HOUR * {number}"
    if re.search("char|text", type_name, re.IGNORECASE):
        return f"{words}[1 + {number} % {len(words)}]"
    return f"{number} % 2" if "bool" in type_name.lower() else f"nullif({number}, 0)"


def judge(folder, trials, seed=0):
    warehouse, verdict = Warehouse(folder, seed), Verdict()
    graph, columns, before = warehouse.graph, warehouse.base_columns(), warehouse.build()
    for changed in random.Random(seed).sample(columns, min(trials, len(columns))):
        after = warehouse.build(changed)
        differing = {
            Node(relation, column)
            for relation in before.keys() & after.keys()
            for column, checksum in before[relation].items()
            if after[relation][column] != checksum
        } - {changed}
        items = finish(dependents(warehouse.index, subject_of(graph, [changed]))).items
        rows = {item.relation for item in items if item.consequence is Consequence.ROWS}
        values = {(each.relation, each.name) for each in items if each.consequence in ("values", "star")}
        named = {(node.relation, graph.name(node)): node for node in differing}
        missed = (key[1] for key in named if key not in values and key[0] not in rows)
        verdict.missed += [f"{graph.name(changed)} changes {name}" for name in sorted(missed)]
        verdict.trials += 1
        verdict.differences += len(differing)
        rows, values = rows & before.keys(), {key for key in values if key[0] in before}
        verdict.predicted.update(values=len(values), rows=len(rows))
        verdict.idle.update(values=len(values - named.keys()), rows=len(rows - {node.relation for node in differing}))
    verdict.unusable = warehouse.unusable
    return verdict


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    verdict = judge(options.folder, options.trials, options.seed)
    for line in (*(f"not judged: {each}" for each in sorted(verdict.unusable)), *verdict.missed):
        print(line)
    print(f"{verdict.trials} trials: {verdict.differences} differences, {len(verdict.missed)} not predicted")
    for kind, count in verdict.predicted.items():
        print(f"{verdict.idle[kind]} of {count} predictions of {kind} did not differ")
    return bool(verdict.missed) or not verdict.differences


if __name__ == "__main__":
    sys.exit(main())
