"""Shows how time and memory grow with the text, on a warehouse and on shapes that hurt naive algorithms.

    python benchmarks/growth.py [SHAPE...]

Each size is compared with the one before it, after taking away what an empty folder costs.
"""

import argparse
import tempfile
from pathlib import Path

import warehouses
from batch import Run, run_headwater

SHAPES = {
    "layered": (1000, 10_000, 100_000),
    "chain": (1000, 10_000),
    "wide": (500, 5000),
    "union": (200, 2000),
    "diamonds": (60, 600),
}


def measure(files: dict[str, str], is_flat: bool) -> Run:
    """`check` binds everything. Flat lineage also follows every column to its end."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = str(warehouses.write(Path(scratch), files))
        command = ["lineage", folder, "--detail", "flat", "--format", "json"] if is_flat else ["check", folder]
        return run_headwater(*command)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    empty = measure({"one.sql": "SELECT a FROM t"}, is_flat=True)
    print(f"{'shape':<10}{'size':>8}{'seconds':>9}{'MB':>7}   growth of text, time and memory")
    for shape in parser.parse_args().shapes or SHAPES:
        previous = None
        for size in SHAPES[shape]:
            files = getattr(warehouses, shape)(size)
            run = measure(files, is_flat=shape != "layered")
            own = (sum(map(len, files.values())), run.seconds - empty.seconds, run.megabytes - empty.megabytes)
            growth = [f"{now / then:.1f}x" if then > 0 else "-" for now, then in zip(own, previous or (), strict=False)]
            print(f"{shape:<10}{size:>8}{run.seconds:>9.1f}{run.megabytes:>7.0f}   {', '.join(growth)}")
            previous = own


if __name__ == "__main__":
    main()
