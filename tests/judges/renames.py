"""PostgreSQL judges the renames that Headwater accepts.

    python -m tests.judges.renames FOLDER [--trials 200] [--seed 0]

Each trial renames a random column, CTE, alias or relation: to a new word, to one that needs quotes, or to a name that
its statement has already. After each one that is accepted, PostgreSQL must still run all that it ran before, its
catalog and the lineage graph must be the same but for the name, and the word at the cursor must have changed.
It exits with 1 if that ever fails.
"""

import argparse
import random
import re
import sys
from collections import Counter
from dataclasses import dataclass, field

from headwater.ide.rename.plan import texts_after
from headwater.ide.rename.refusal import RefusedError
from headwater.ide.rename.sites import all_steps
from headwater.lineage.graph import Node, graph_of
from headwater.service.editing import rename
from headwater.workspace.workspace import Workspace
from tests.judges.folder import runnables, schemas
from tests.support.postgres import running

_MAX_TRIES_FOR_EACH = 10
_CATALOG = """
    SELECT table_schema, table_name, ordinal_position, column_name, data_type FROM information_schema.columns
    WHERE table_schema NOT IN ('pg_catalog', 'information_schema')
"""


@dataclass
class Verdict:
    statements: int = 0
    accepted: int = 0
    edits: int = 0
    refusals: Counter = field(default_factory=Counter)
    """By reason, without its names and places."""
    failures: list[str] = field(default_factory=list)


def judge(server, folder, trials, seed=0):
    verdict, chance = Verdict(), random.Random(seed)
    with Workspace(dialect="postgres") as workspace, server.connect(server.new_database()) as connection:
        workspace.add_path(folder)
        index = workspace.load()
        complaints, catalog = _run(connection, index)
        verdict.statements = len(runnables(index)) - len(complaints)
        before, words = [*catalog, *_lineage(index)], list(_words(index))
        for _ in range(trials * _MAX_TRIES_FOR_EACH if words else 0):
            place, neighbours = chance.choice(words)
            name = chance.choice(["fresh_name", "fresh_name", "Fresh name", "limit", chance.choice(neighbours)])
            try:
                plan = workspace.run(rename(workspace, place.path, place.start, name))
            except RefusedError as refusal:
                verdict.refusals[re.sub(r'"[^"]*"|\S+\.sql(:\d+)?', "…", str(refusal))] += 1
                continue
            after = workspace.run(workspace.what_if(texts_after(index, plan)))
            file = index.file(place.path)
            label = f"{file.relative_path}:{file.lines.line_at(place.start) + 1}: {plan.old} to {plan.new}"
            verdict.failures += [f"{label}: {each}" for each in _faults(connection, after, plan, complaints, before)]
            if not any(edit.location.start <= place.start < edit.location.end for edit in plan.edits[place.path]):
                verdict.failures.append(f"{label}: the word at the cursor stays")
            verdict.edits += sum(map(len, plan.edits.values()))
            verdict.accepted += 1
            if verdict.accepted == trials:
                break
    return verdict


def _words(index):
    """The place of each name, with the other names of its statement."""
    for step in sorted(all_steps(index), key=index.position):
        trace = index.trace(step)
        spans = {(use.start, use.end) for use in trace.uses} | {each.span for each in trace.outputs if each.span}
        spans |= {(use.end - 1, use.end) for use in trace.tables}
        names = sorted({use.column.name for use in trace.uses} | {use.range.name for use in trace.tables} - {""})
        yield from ((index.locate(step, span), names) for span in sorted(spans) if 0 <= span[0] < span[1])


def _faults(connection, after, plan, known_complaints, before):
    complaints, catalog = _run(connection, after)
    if len(complaints) > len(known_complaints):
        yield from (f"PostgreSQL: {each}" for each in complaints if each not in known_complaints)
        return
    either = re.compile(rf"(?<!\w)(?:{re.escape(plan.old)}|{re.escape(plan.new)})(?!\w)", re.IGNORECASE)
    old, new = (Counter(either.sub("·", fact) for fact in facts) for facts in (before, [*catalog, *_lineage(after)]))
    if old != new:
        yield f"it changes {min((old - new) + (new - old))}"


def _run(connection, index):
    """Runs a folder, and undoes that. Gives PostgreSQL's complaints, and the columns that it made."""
    import psycopg

    complaints = []
    with connection.transaction(force_rollback=True):
        for schema in schemas(index):
            connection.execute(f'CREATE SCHEMA IF NOT EXISTS "{schema}"')
        for statement in runnables(index):
            path = ", ".join(statement.search_path) or "public"
            try:
                with connection.transaction():
                    connection.execute("SELECT set_config('search_path', %s, true)", [path])
                    connection.execute(statement.sql)
            except psycopg.Error as error:
                complaints.append(str(error).partition("\n")[0])
        return complaints, [" ".join(map(str, row)) for row in connection.execute(_CATALOG)]


def _lineage(index):
    graph = graph_of(index)
    for relation in graph.relations.ids():
        for node in (Node(relation), *(Node(relation, column.id) for column in graph.relations.columns(relation))):
            for hop in graph.sources(node):
                yield f"{graph.name(node)} <- {graph.name(hop.source)} {hop.role.subtype} {hop.certainty.label}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--trials", type=int, default=200, help="how many renames must be accepted")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with running() as server:
        verdict = judge(server, options.folder, options.trials, options.seed)
    for line in (
        *(f"refused {count}: {reason}" for reason, count in verdict.refusals.most_common()),
        *verdict.failures,
    ):
        print(line)
    print(
        f"{verdict.accepted} renames with {verdict.edits} edits were accepted, and {verdict.refusals.total()} refused. "
        f"On {verdict.statements} statements, PostgreSQL and the graph found {len(verdict.failures)} faults."
    )
    return bool(verdict.failures) or verdict.accepted < options.trials


if __name__ == "__main__":
    sys.exit(main())
