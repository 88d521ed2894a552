"""Times the lineage of every column in a folder of PostgreSQL, by Headwater and by `sqlglot.lineage`.

    python benchmarks/versus_sqlglot.py FOLDER

sqlglot is given every relation's columns, which Headwater has to work out. Times are processor time, start-up included.
"""

import argparse
import json
import logging
import tempfile
from pathlib import Path
from statistics import median

from batch import run_headwater, run_python

RUNS = 7


def trace_with_sqlglot(folder: Path, schema_file: Path) -> None:
    """Prints how many columns it traced."""
    import sqlglot
    from sqlglot import exp
    from sqlglot.lineage import lineage
    from sqlglot.schema import MappingSchema

    logging.disable(logging.CRITICAL)
    schema, traced = MappingSchema(json.loads(schema_file.read_text()), dialect="postgres"), 0
    for file in sorted(folder.rglob("*.sql")):
        text = "\n".join(line for line in file.read_text().splitlines() if not line.startswith("\\"))
        for statement in sqlglot.parse(text, read="postgres"):
            query = statement.expression if isinstance(statement, exp.Create) else statement
            if isinstance(query, exp.Query):
                for table in query.find_all(exp.Table):
                    table.set("db", None)
                traced += len(lineage(None, query, schema, dialect="postgres", trim_selects=False))
    print(traced)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--schema", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.schema:
        trace_with_sqlglot(arguments.folder, arguments.schema)
        return
    folder = str(arguments.folder)
    command = ("lineage", folder, "--dialect", "postgres", "--format", "json")
    relations = json.loads(run_headwater(*command).output)["relations"]
    tables = {
        r["name"].rpartition(".")[2]: {c["name"]: "text" for c in r["columns"]} for r in relations if r["columns"]
    }
    with tempfile.TemporaryDirectory() as scratch:
        (schema := Path(scratch, "schema.json")).write_text(json.dumps(tables))
        # In turns, so that a change in the machine's speed falls on both.
        runs = [(run_headwater(*command), run_python(__file__, folder, "--schema", str(schema))) for _ in range(RUNS)]
    ours, theirs = (median(run.seconds for run in own) for own in zip(*runs, strict=True))
    print(f"Headwater        {ours:6.2f} s")
    print(f"sqlglot.lineage  {theirs:6.2f} s for {int(runs[0][1].output)} columns")
    print(f"ratio            {ours / theirs:6.2f}")


if __name__ == "__main__":
    main()
