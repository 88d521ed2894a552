"""PostgreSQL judges what Headwater says breaks.

    python -m tests.judges.breaks FOLDER [--trials 200] [--seed 0]

Each trial drops or renames a random column in a throwaway server, and runs the folder's statements again. Those that
PostgreSQL refuses must be exactly those that Headwater says break. A table with the old columns stands in for each
refused relation, so failures do not cascade. It exits with 1 if they ever differ.
"""

import argparse
import random
import re
import sys
from dataclasses import dataclass, field

from headwater.base.work import finish
from headwater.impact.dependents import breaks
from headwater.impact.results import DROP, RENAME, Consequence
from headwater.lineage.graph import Node, graph_of
from headwater.lineage.targets import steps_at
from headwater.model.statements import Alter
from tests.judges.folder import load, runnables, schemas
from tests.support.postgres import running


@dataclass
class Verdict:
    trials: int = 0
    refusals: int = 0
    statements: int = 0
    unusable: list[str] = field(default_factory=list)
    """The statements that PostgreSQL refuses before any change. They are not judged."""
    disagreements: list[str] = field(default_factory=list)


class Database:
    """Every relation is kept as a table, so that any one can be changed or made again on its own."""

    def __init__(self, connection):
        import psycopg

        self.connection = connection
        self._error = psycopg.Error
        self._rollback = psycopg.Rollback

    def run(self, statement, *, keeps):
        """Gives PostgreSQL's complaint, if it has one. `keeps` decides whether what the statement did stays."""
        execute = self.connection.execute
        try:
            with self.connection.transaction():
                self._enter(statement)
                before = self._columns(statement)
                if before:
                    execute(f"DROP TABLE {statement.name} CASCADE")
                execute(statement.sql)
                self._make_table(statement)
                if not keeps(before != self._columns(statement)):
                    raise self._rollback
        except self._error as error:
            return str(error).partition("\n")[0]
        return ""

    def alter(self, statement, column, change):
        self._enter(statement)
        quoted = '"{}"'.format(column.replace('"', '""'))
        clause = f"DROP COLUMN {quoted} CASCADE" if change == DROP else f"RENAME COLUMN {quoted} TO a_new_name"
        self.connection.execute(f"ALTER TABLE {statement.name} {clause}")

    def _enter(self, statement):
        path = ", ".join(statement.search_path) or "public"
        self.connection.execute("SELECT set_config('search_path', %s, true)", [path])

    def _columns(self, statement):
        query = "SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(%s) AND attnum > 0 AND NOT attisdropped"
        return statement.name and self.connection.execute(f"{query} ORDER BY attnum", [statement.name]).fetchall()

    def _make_table(self, statement):
        execute, name = self.connection.execute, statement.name
        kind = name and execute("SELECT relkind FROM pg_class WHERE oid = to_regclass(%s)", [name]).fetchone()[0]
        if kind in ("v", "m"):
            execute(f"CREATE TEMPORARY TABLE stand_in (LIKE {name})")
            execute(f"DROP {'MATERIALIZED ' * (kind == 'm')}VIEW {name}")
            execute(f"CREATE TABLE {name} (LIKE stand_in)")
            execute("DROP TABLE stand_in")


def judge(server, folder, trials, seed=0):
    index, verdict = load(folder, "postgres"), Verdict()
    graph = graph_of(index)
    with server.connect(server.new_database()) as connection:
        database = Database(connection)
        for schema in schemas(index):
            connection.execute(f'CREATE SCHEMA IF NOT EXISTS "{schema}"')
        statements = _build(database, index, verdict)
        cases = [
            (statement, column, change)
            for statement in statements
            if statement.relation and len(graph.readers(statement.relation)) > statement.is_declaration
            for column in graph.relations.columns(statement.relation)
            for change in (DROP, RENAME)
        ]
        for owner, column, change in random.Random(seed).sample(cases, min(trials, len(cases))):
            node = Node(owner.relation, column.id)
            with connection.transaction(force_rollback=True):
                database.alter(owner, column.key, change)
                refused = _refused(database, statements, owner)
            said = _said_to_break(graph, node, change) & {each.step for each in statements if each is not owner}
            verdict.trials += 1
            verdict.refusals += len(refused)
            for step in sorted(said ^ refused.keys(), key=index.position):
                complaint = refused.get(step, "PostgreSQL accepts it")
                verdict.disagreements.append(f"{change} {graph.name(node)}: {_place(index, step)}: {complaint}")
    return verdict


def _build(database, index, verdict):
    """Gives the statements that can be run again."""
    statements = []
    for statement in runnables(index):
        is_alter = isinstance(statement.step.statement.effect, Alter)
        if complaint := database.run(statement, keeps=lambda is_changed, is_alter=is_alter: is_changed or is_alter):
            verdict.unusable.append(f"{_place(index, statement.step)}: {complaint}")
        elif not is_alter:
            statements.append(statement)
    verdict.statements = len(statements)
    return statements


def _refused(database, statements, owner):
    """Which statements to run again is decided by their text, and not by Headwater."""
    changed, refused = {_last_word(owner.name)}, {}
    for statement in statements:
        if statement is owner or changed.isdisjoint(re.findall(r"\w+", statement.sql.lower())):
            continue

        def keeps(is_changed, statement=statement):
            if is_changed:
                changed.add(_last_word(statement.name))
            return is_changed

        if complaint := database.run(statement, keeps=keeps):
            refused[statement.step] = complaint
    return refused


def _said_to_break(graph, node, change):
    items, _ = finish(breaks(graph, node))
    places = (item.location for item in items if item.consequence is Consequence.BREAKS and change in item.when)
    return {step for place in places for step in steps_at(graph.index.script(place.path), place.start, place.start)}


def _last_word(name):
    return re.findall(r"\w+", name.lower())[-1]


def _place(index, step):
    file = index.file(step.path)
    return f"{file.relative_path}:{file.lines.line_at(index.position(step)[1]) + 1}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with running() as server:
        verdict = judge(server, options.folder, options.trials, options.seed)
    for line in (*(f"not judged: {each}" for each in verdict.unusable), *verdict.disagreements):
        print(line)
    print(
        f"{verdict.trials} trials on {verdict.statements} statements: PostgreSQL refused {verdict.refusals}, "
        f"and Headwater disagreed on {len(verdict.disagreements)}"
    )
    return bool(verdict.disagreements) or not verdict.trials


if __name__ == "__main__":
    sys.exit(main())
