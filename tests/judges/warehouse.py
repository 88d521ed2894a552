"""Generates a warehouse that both PostgreSQL and DuckDB can run, with many ways for one view to depend on another.

python -m tests.judges.warehouse FOLDER [--views 40] [--seed 0]
"""

import argparse
import random
from pathlib import Path

from tests.support.folders import write_files

_TABLES = 4
_WIDTH = 4
# Each gives four integer columns. `{l}` and `{r}` are relations, `{a}` to `{d}` are the columns of the first and
# `{e}` to `{h}` of the second, and `{w}` to `{z}` are new names.
_QUERIES = [
    "SELECT {a} AS {w}, {a} + {b} AS {x}, CASE WHEN {c} > 5 THEN {d} ELSE 1 END AS {y}, 7 AS {z} FROM {l}",
    "SELECT * FROM {l}",
    "SELECT * FROM {l} WHERE {a} > 2",
    "SELECT * FROM {l} UNION ALL SELECT * FROM {r}",
    "SELECT * FROM {l} EXCEPT SELECT {e}, {f}, {g}, 3 FROM {r}",
    "SELECT DISTINCT {a} AS {w}, {b} % 3 AS {x}, 1 AS {y}, 2 AS {z} FROM {l}",
    "SELECT {a} AS {w}, max({b}) AS {x}, count(*)::int AS {y}, (count(*) FILTER (WHERE {c} > 4))::int AS {z}"
    " FROM {l} GROUP BY 1 HAVING min({d}) < 9",
    "WITH g AS (SELECT {e} AS k, min({f}) AS low, max({g}) AS unused FROM {r} GROUP BY {e})"
    " SELECT {a} AS {w}, {b} AS {x}, low AS {y}, coalesce(low, {c}) AS {z} FROM {l} LEFT JOIN g ON k = {d}",
    "SELECT {a} AS {w}, {b} AS {x}, top AS {y}, {c} AS {z}"
    " FROM {l} JOIN (SELECT {e} AS {a}, max({f}) AS top FROM {r} GROUP BY 1) AS s USING ({a})",
    "SELECT {a} AS {w}, (rank() OVER (PARTITION BY {b} ORDER BY {c}))::int AS {x},"
    " max({d}) OVER (PARTITION BY {a}) AS {y}, {d} AS {z} FROM {l}",
    "SELECT {a} AS {w}, (SELECT max(i.{e}) FROM {r} AS i WHERE i.{f} = o.{b}) AS {x},"
    " (SELECT count(*)::int FROM {r}) AS {y}, {c} AS {z} FROM {l} AS o",
    "SELECT * FROM {l} AS o WHERE EXISTS (SELECT * FROM {r} AS i WHERE i.{e} = o.{a} + 3)",
    "SELECT {w}, {x}, {y} + 1 AS {y}, {z} FROM {l} AS listed ({w}, {x}, {y}, {z})",
    "SELECT * FROM {l} ORDER BY {a}, {b}, {c}, {d} LIMIT 25",
    "SELECT {a} AS {w}, {b} AS {x}, n::int AS {y}, 0 AS {z} FROM {l}, generate_series(1, {c} % 3) AS s (n)",
]


def generate(views, seed=0):
    """The files of a warehouse, by name."""
    chance = random.Random(seed)
    relations = {f"base_{n}": [f"b{n}_{place}" for place in range(_WIDTH)] for n in range(_TABLES)}
    tables = (f"CREATE TABLE {name} ({' int, '.join(columns)} int);\n" for name, columns in relations.items())
    files = {"headwater.toml": 'dialect = "postgres"\n', "tables.sql": "".join(tables)}
    for number in range(views):
        left, right = chance.sample(list(relations), 2)
        fresh = [f"v{number}_{place}" for place in range(_WIDTH)]
        columns = [*chance.sample(relations[left], _WIDTH), *chance.sample(relations[right], _WIDTH), *fresh]
        template = chance.choice(_QUERIES)
        query = template.format(l=left, r=right, **dict(zip("abcdefghwxyz", columns, strict=True)))
        relations[f"view_{number}"] = relations[left] if template.startswith("SELECT *") else fresh
        files[f"view_{number}.sql"] = f"CREATE VIEW view_{number} AS {query};\n"
    return files


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--views", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    write_files(options.folder, generate(options.views, options.seed))
