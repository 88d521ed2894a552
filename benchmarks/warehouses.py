"""Generates folders of SQL to measure with. Each generator takes a size, and gives the text of each file."""

import random
from pathlib import Path

LAYERS = 10
FORMULAS = (
    "{}",
    "{}",
    "{} * {}",
    "COALESCE({}, {}, 0)",
    "GREATEST({} - {}, 0)",
    "CASE WHEN {} >= 100 THEN {} ELSE {} END",
    "AVG({}) OVER (PARTITION BY {} ORDER BY {})",
)


def write(folder: Path, files: dict[str, str]) -> Path:
    for name, text in {"headwater.toml": 'dialect = "postgres"\n', **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def layered(views: int) -> dict[str, str]:
    """Views of about 30 lines in ten layers, each joining two earlier relations. A fifth of the first reads `hub`."""
    rng = random.Random(1)
    columns = {f"base_{n}": [f"fact_{n}_{i}" for i in range(14)] for n in range(max(views // 20, 2))}
    declarations = (", ".join(f"{name} numeric" for name in ("pk", *own)) for own in columns.values())
    files = {"bases.sql": "".join(f"CREATE TABLE {t} ({d});\n" for t, d in zip(columns, declarations, strict=True))}
    below = list(columns)
    columns["hub"] = columns["base_0"]
    files["hub.sql"] = f"CREATE VIEW hub AS SELECT pk, {', '.join(columns['hub'])} FROM base_0;\n"
    numbers = rng.sample(range(views), views)
    for layer in range(LAYERS):
        earlier, names = list(columns), [f"view_{number}" for number in numbers[layer::LAYERS]]
        for place, name in enumerate(names):
            main = "hub" if layer == 0 and place % 5 == 0 else rng.choice(below)
            side = rng.choice(earlier)
            columns[name] = [f"out_{layer}_{i}" for i in range(rng.randint(10, 20))]
            files[f"team_{len(files) % 40}/{name}.sql"] = _view(rng, name, main, side, columns)
        below = names or below
    return files


def _view(rng: random.Random, name: str, main: str, side: str, columns: dict[str, list[str]]) -> str:
    sums = ",\n".join(f"        SUM({rng.choice(columns[side])}) AS sum_{i}" for i in range(4))
    operands = [f"m.{column}" for column in columns[main]] + [f"sum_{i}" for i in range(4)]
    items = ",\n".join(f"    {rng.choice(FORMULAS).format(*rng.choices(operands, k=3))} AS {c}" for c in columns[name])
    return (
        f"CREATE VIEW {name} AS\nWITH kept AS (\n    SELECT * FROM {main}\n    WHERE {columns[main][0]} > 0\n),\n"
        f"sums AS (\n    SELECT pk,\n{sums}\n    FROM {side}\n    GROUP BY pk\n)\n"
        f"SELECT\n    m.pk,\n{items}\nFROM kept AS m\nLEFT JOIN sums AS s ON s.pk = m.pk;\n"
    )


def chain(depth: int) -> dict[str, str]:
    views = {f"v{n}.sql": f"CREATE VIEW v{n} AS SELECT x + 1 AS x FROM v{n + 1};\n" for n in range(depth)}
    return views | {"end.sql": f"CREATE TABLE v{depth} (x int);\n"}


def wide(width: int) -> dict[str, str]:
    names = [f"c{n}" for n in range(width)]
    return {
        "t.sql": "CREATE TABLE t (\n" + ",\n".join(f"{name} int" for name in names) + ");\n",
        "copy.sql": "CREATE VIEW copy AS SELECT * FROM t;\n",
        "v0.sql": "CREATE VIEW v0 AS SELECT\n"
        + ",\n".join(f"{name} + 1 AS {name}" for name in names)
        + " FROM copy;\n",
    }


def union(branches: int) -> dict[str, str]:
    return {
        "t.sql": "".join(f"CREATE TABLE t{n} (x int, y int);\n" for n in range(branches)),
        "v0.sql": "CREATE VIEW v0 AS\n" + "\nUNION\n".join(f"SELECT x, y FROM t{n}" for n in range(branches)) + ";\n",
    }


def diamonds(depth: int) -> dict[str, str]:
    """Each level reads the next through two views, which doubles the paths."""
    level = """CREATE VIEW v{0} AS SELECT l.x + r.x AS x FROM l{0} l, r{0} r;
CREATE VIEW l{0} AS SELECT x FROM v{1};
CREATE VIEW r{0} AS SELECT x FROM v{1};
"""
    return {f"v{n}.sql": level.format(n, n + 1) for n in range(depth)} | {
        "end.sql": f"CREATE TABLE v{depth} (x int);\n"
    }
