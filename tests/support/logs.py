"""Writes query logs, and runs the command line on them."""

import csv
import io
import subprocess
import sys


def as_csv(header, rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows([header.split(), *rows] if header else rows)
    return text.getvalue()


def edges_of(lineage):
    """The count of each edge into a column, by `target < source`."""
    found = {}
    for relation in lineage.relations:
        for column in relation.columns:
            for source in column.sources:
                edge = f"{relation.name}.{column.name} < {source.relation}.{source.column}".lower()
                found[edge] = found.get(edge, 0) + source.count
    return found


def headwater(folder, *arguments, status=0):
    """Standard output, and then standard error."""
    command = [sys.executable, "-m", "headwater", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr
