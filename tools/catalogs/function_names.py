"""Writes the names of the functions that the installed sqlglot knows for each dialect.

python -m tools.catalogs.function_names
"""

from collections import defaultdict

import sqlglot

from headwater.dialects.table import DIALECTS
from headwater.dialects.vocabulary import FUNCTION_NAMES, function_names_in_sqlglot


def main() -> None:
    known = {dialect or "standard": function_names_in_sqlglot(dialect) for dialect in ("", *DIALECTS)}
    groups = defaultdict(list)
    for name in sorted(set().union(*known.values())):
        groups[" ".join(dialect for dialect, names in known.items() if name in names)].append(name)
    lines = [f"# Written by tools/catalogs/function_names.py from sqlglot {sqlglot.__version__}."]
    lines += [f"{dialects}: {' '.join(names)}" for dialects, names in sorted(groups.items())]
    FUNCTION_NAMES.write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main()
