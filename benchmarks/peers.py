"""Times the lineage of every column in a folder of PostgreSQL: Headwater, `sqlglot.lineage` and `polyglot-sql`.

    pip install polyglot-sql
    python benchmarks/peers.py FOLDER

The others are given each query by itself, and the columns of its tables. Headwater has only the files, and no cache.
Times are processor time. Start-up is what the same program takes for one trivial query.
"""

import json
import sys
from pathlib import Path

RUNS = 5
PATIENCE = 20
TRIVIAL = "CREATE TABLE t (a int);\nCREATE VIEW v AS SELECT a FROM t;\n"
Schema = dict[str, list[str]]


def with_sqlglot(query: str, schema: Schema) -> int:
    from sqlglot.lineage import lineage

    tables = {table: dict.fromkeys(columns, "unknown") for table, columns in schema.items()}
    return len(lineage(None, query, tables, dialect="postgres", trim_selects=False))


def with_polyglot(query: str, schema: Schema) -> int:
    import polyglot_sql

    tables = [{"name": t, "columns": [{"name": c, "type": "unknown"} for c in own]} for t, own in schema.items()]
    options = {"dialect": "postgresql", "schema": {"tables": tables}}
    return len(polyglot_sql.analyze_query(query, options)["projections"])


PEERS = {"sqlglot.lineage": with_sqlglot, "polyglot-sql": with_polyglot}


def run_peer(name: str, queries: str) -> None:
    """Prints how many columns it traced in each query."""
    for query, schema in json.loads(Path(queries).read_text()):
        print(PEERS[name](query, schema), flush=True)


def within_reach(name: str, queries: list[tuple[str, Schema]], file: Path) -> str:
    """Writes the queries to a file, less those on which a peer fails or does not end."""
    import subprocess

    while True:
        file.write_text(json.dumps(queries))
        try:
            output = subprocess.run(
                [sys.executable, __file__, name, file], capture_output=True, timeout=PATIENCE
            ).stdout
        except subprocess.TimeoutExpired as error:
            output = error.stdout or b""
        if (done := len(output.split())) == len(queries):
            return str(file)
        queries = [*queries[:done], *queries[done + 1 :]]


def queries_in(folder: Path, relations: list[dict]) -> list[tuple[str, Schema]]:
    import logging

    import sqlglot
    from sqlglot import exp

    logging.disable()
    columns = {each["name"].rpartition(".")[2]: [c["name"] for c in each["columns"]] for each in relations}
    queries = []
    for file in sorted(folder.rglob("*.sql")):
        text = "\n".join(line for line in file.read_text().splitlines() if not line.startswith("\\"))
        for statement in sqlglot.parse(text, read="postgres"):
            query = statement.expression if isinstance(statement, exp.Create) else statement
            if isinstance(query, exp.Query):
                tables = list(query.find_all(exp.Table))
                for table in tables:
                    table.set("db", None)
                schema = {name: columns[name] for each in tables if columns.get(name := each.name.lower())}
                queries.append((query.sql("postgres"), schema))
    return queries


def measure(folder: Path, scratch: Path) -> dict[str, tuple[float, str]]:
    """The seconds of each program, and how many queries the others answered."""
    from statistics import median

    from batch import run_headwater, run_python

    command = ("lineage", str(folder), "--dialect", "postgres", "--format", "json")
    queries = queries_in(folder, json.loads(run_headwater(*command).output)["relations"])
    files = {name: within_reach(name, queries, scratch / name) for name in PEERS}
    # In turns, so that a change in the machine's speed falls on all.
    turns = [
        [run_headwater(*command), *(run_python(__file__, name, files[name]) for name in PEERS)] for _ in range(RUNS)
    ]
    runs = dict(zip(("Headwater", *PEERS), zip(*turns, strict=True), strict=True))
    return {
        name: (
            median(run.seconds for run in own),
            f"{len(own[0].output.split())} of {len(queries)} queries" * (name in PEERS),
        )
        for name, own in runs.items()
    }


def main(folder: str) -> None:
    import tempfile

    with tempfile.TemporaryDirectory() as scratch:
        (trivial := Path(scratch, "trivial")).mkdir()
        (trivial / "v.sql").write_text(TRIVIAL)
        wholes, starts = measure(Path(folder), Path(scratch)), measure(trivial, Path(scratch))
    print(f"{'':<16}{'whole, s':>10}{'ratio':>7}{'without start-up, s':>22}{'ratio':>7}")
    ours, our_start = wholes["Headwater"][0], starts["Headwater"][0]
    for name, (whole, note) in wholes.items():
        work = whole - starts[name][0]
        print(f"{name:<16}{whole:10.2f}{ours / whole:7.2f}{work:22.2f}{(ours - our_start) / work:7.2f}  {note}")


if __name__ == "__main__":
    # Other imports are late, so that they do not count against the peers.
    match sys.argv[1:]:
        case [name, queries] if name in PEERS:
            run_peer(name, queries)
        case [folder] if Path(folder).is_dir():
            main(folder)
        case _:
            sys.exit(__doc__)
