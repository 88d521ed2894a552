"""`dependents` judges `diff`: whatever it says would break must fail the change that takes the name away.

    python -m tests.judges.removals [--trials 1000] [--seed 0]

Each trial makes up a folder of scripts, migrations or dbt models, and drops, renames or deletes something in it. The
same change with its readers deleted must pass. It exits with 1 if either does not hold.
"""

import argparse
import random
import sys
import tempfile
from pathlib import Path

from headwater.base.work import finish
from headwater.impact.dependents import dependents
from headwater.impact.subjects import subjects_named
from tests.support.comparisons import files_with, in_memory, on_disk

COLUMNS = ("amount", "tax", "note")
_QUERIES = (
    "SELECT {c} AS v FROM {t}",
    "SELECT o.id AS v FROM {t} o WHERE o.{c} > 0",
    "WITH k AS (SELECT * FROM {t}) SELECT max({c}) AS v FROM k",
    "SELECT e.v FROM elsewhere e JOIN {t} o ON o.{c} = e.v",
    "SELECT v FROM elsewhere WHERE v IN (SELECT o.{c} FROM {t} o)",
)
_READERS = ("{query};", "CREATE VIEW {name} AS {query};", "INSERT INTO log_{name} (v) {query};")
_ROUTINES = {
    "postgres": "CREATE PROCEDURE {name}() LANGUAGE plpgsql AS $$ BEGIN INSERT INTO log (v) {query}; END $$;",
    "tsql": "CREATE PROCEDURE {name} AS {query};",
}
_GUARDS = {
    "postgres": "DO $$ BEGIN IF EXISTS (SELECT 1 FROM pg_class WHERE relname = 'orders') THEN {} END IF; END $$;",
    "tsql": "IF OBJECT_ID('orders') IS NOT NULL BEGIN {} END",
}
_RENAMES = {
    "postgres": ("ALTER TABLE orders RENAME {c} TO other;", "ALTER TABLE orders RENAME TO others;"),
    "tsql": ("EXEC sp_rename 'orders.{c}', 'other', 'COLUMN';", "EXEC sp_rename 'orders', 'others';"),
}


def _queries(rng, tables):
    return [rng.choice(_QUERIES).format(c=rng.choice(COLUMNS), t=rng.choice(tables)) for _ in range(rng.randint(1, 4))]


def _scripts(rng, dialect):
    """Gives the files, the change and the name of what it takes away."""
    table = f"CREATE TABLE orders (id int, {', '.join(f'{each} int' for each in COLUMNS)});"
    homes = rng.choice([[], ["orders.sql"], ["m/1_a.sql"], ["m/1_a.sql", "db/dump.sql"], ["db/dump.sql"]])
    files = dict.fromkeys(homes, table) | {"db/wide.sql": "CREATE VIEW wide AS SELECT * FROM orders;"}
    for number, query in enumerate(_queries(rng, ["orders", "orders", "wide"])):
        reader = rng.choice([*_READERS, _ROUTINES[dialect]]).format(name=f"r{number}", query=query)
        files[f"{rng.choice(['db', 'q'])}/r{number}.sql"] = reader
    column, is_whole = rng.choice(COLUMNS), rng.random() < 0.3
    subject = "orders" if is_whole else f"orders.{column}"
    if homes and rng.random() < 0.2:
        edited = table.replace(f", {column} int", rng.choice(["", ", other int"]))
        return files, dict.fromkeys(homes, None if is_whole else edited), subject
    maybe = rng.choice(["", "IF EXISTS "])
    drop = f"DROP TABLE {maybe}orders;" if is_whole else f"ALTER TABLE orders DROP COLUMN {maybe}{column};"
    sql = rng.choice(["{}", _GUARDS[dialect]]).format(rng.choice([drop, _RENAMES[dialect][is_whole].format(c=column)]))
    path = rng.choice(["change.sql", "db/change.sql", "m/2_b.sql", *homes[:1]])
    return files, {path: f"{files.get(path, '')}\n{sql}"}, subject


def _dbt(rng):
    items = ", ".join(f"{each}_raw + {number} AS {each}" for number, each in enumerate(COLUMNS))
    model = f"SELECT {rng.choice(['id', '*', 'id, {{ kit.more() }}'])}, {items} FROM {{{{ source('s', 't') }}}}"
    files = {
        "dbt_project.yml": "name: p",
        "models/s.yml": "sources: [{name: s, tables: [{name: t}]}]",
        "models/orders.sql": model,
        "models/wide.sql": "SELECT * FROM {{ ref('orders') }}",
    }
    queries = _queries(rng, ["{{ ref('orders') }}", "{{ ref('wide') }}"])
    files |= {f"models/r{number}.sql": query for number, query in enumerate(queries)}
    column = rng.choice(COLUMNS)
    if rng.random() < 0.3:
        return files, {"models/orders.sql": rng.choice([None, "{{ config(enabled=false) }}" + model])}, "orders"
    item = f", {column}_raw + {COLUMNS.index(column)} AS {column}"
    return files, {"models/orders.sql": model.replace(item, rng.choice(["", item + "_2"]))}, f"orders.{column}"


def trial(seed, folder):
    """Gives how many files were said to break, and what `diff` got wrong."""
    rng = random.Random(seed)
    dialect, is_dbt = rng.choice(list(_GUARDS)), seed % 12 == 0
    files, change, name = _dbt(rng) if is_dbt else _scripts(rng, dialect)

    def run(change, place):
        is_on_disk = is_dbt or seed % 30 == 1
        return on_disk(folder / place, files, change, dialect) if is_on_disk else in_memory(files, change, dialect)

    before, after, comparison = run(change, "broken")
    answers = [finish(dependents(before, subject)) for subject in subjects_named(before, name)]
    said = files_with("breaks", before, [item for answer in answers for item in answer.items]) - change.keys()
    faults = [f"{each} was passed" for each in said - files_with("breaks", after, comparison.effects)]
    # A reader of a view that is deleted has to go too.
    mended = {each: None for each in files if "wide" in files[each]} if any("wide" in each for each in said) else {}
    _, after, comparison = run(change | mended | dict.fromkeys(said), "mended")
    faults += [f"{each} failed for nothing" for each in files_with("breaks", after, comparison.effects)]
    return len(said), [f"seed {seed}: {fault}: {files} {change}" for fault in faults]


def judge(seeds):
    with tempfile.TemporaryDirectory() as folder:
        outcomes = [trial(seed, Path(folder).resolve() / str(seed)) for seed in seeds]
    return sum(count for count, _ in outcomes), [fault for _, faults in outcomes for fault in faults]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    breaks, faults = judge(range(arguments.seed, arguments.seed + arguments.trials))
    print(*faults, f"{arguments.trials} trials, {breaks} files said to break, {len(faults)} faults", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
