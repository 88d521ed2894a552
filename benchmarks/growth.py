"""Shows how time and memory grow with the text, on a warehouse and on shapes that hurt naive algorithms.

    python benchmarks/growth.py [SHAPE...]

Times are processor time, start-up and workers included. Memory is the peak of the largest process.
"""

import argparse
import tempfile
from pathlib import Path

import warehouses
from batch import Run, run_headwater

SHAPES = {
    "chain": (1000, 10_000),
    "wide": (500, 5000),
    "union": (200, 2000),
    "diamonds": (60, 600),
    "layered": (1000, 10_000, 100_000),  # Last, since a child's peak memory starts at that of this process.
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
    print(f"{'shape':<10}{'size':>8}{'text, MB':>10}{'seconds':>9}{'MB':>7}")
    for shape in parser.parse_args().shapes or SHAPES:
        for size in SHAPES[shape]:
            files = getattr(warehouses, shape)(size)
            run, text = measure(files, is_flat=shape != "layered"), sum(map(len, files.values())) / 2**20
            print(f"{shape:<10}{size:>8}{text:>10.2f}{run.seconds:>9.1f}{run.megabytes:>7.0f}")


if __name__ == "__main__":
    main()
