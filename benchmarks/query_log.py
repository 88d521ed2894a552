"""Times `headwater lineage` on a generated Snowflake log, against parsing each statement with sqlglot.

    python benchmarks/query_log.py [--statements 1000000] [--shapes 5000]

The target is for the time by the clock. Processor time, that of the workers included, is given beside it. Memory is
the peak of all its processes together.
It exits with 1 if the result is wrong, or a target is missed. It needs a POSIX system.
"""

import argparse
import csv
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

import psutil
import sqlglot

LEAST_SPEEDUP = 20
MAX_MEGABYTES = 1000
SAMPLE = 10_000
TABLES = 400
HEADER = "QUERY_ID QUERY_TEXT DATABASE_NAME SCHEMA_NAME SESSION_ID USER_NAME EXECUTION_STATUS START_TIME".split()
TEMPLATES = (
    """SELECT o.id, o.{a}, o.{b} AS m{shape} FROM {t} o WHERE o.id = {{n}} AND o.status = '{{s}}' LIMIT {{k}}""",
    """-- dashboard {{n}}
SELECT c.region, DATE_TRUNC('month', o.created_at) AS month, SUM(o.{a}) AS m{shape}, COUNT(DISTINCT o.{b}) AS buyers
FROM {t} o
JOIN {u} c ON c.id = o.customer_id
WHERE o.created_at >= '{{day}}' AND o.status IN ('{{s}}', 'paid') AND o.{c} > {{k}}
GROUP BY 1, 2
ORDER BY 3 DESC
LIMIT {{k}}""",
    """INSERT INTO mart.summary_{shape} (id, total, band)
SELECT o.customer_id, SUM(o.{a} * {{k}}.5), CASE WHEN MAX(o.{b}) > {{n}} THEN 'high' ELSE 'low' END
FROM {t} o
LEFT JOIN {u} r ON r.order_id = o.id AND r.reason <> '{{s}}'
WHERE o.created_at BETWEEN '{{day}}' AND DATEADD(day, {{k}}, '{{day}}')
GROUP BY o.customer_id""",
    """WITH ranked AS (
    SELECT e.id, e.{a}, e.{b}, ROW_NUMBER() OVER (PARTITION BY e.customer_id ORDER BY e.created_at DESC) AS position
    FROM {t} e
    WHERE e.created_at > '{{day}}' AND e.kind = '{{s}}'
), totals AS (
    SELECT p.id, AVG(p.{c}) AS mean FROM {u} p WHERE p.tenant = {{n}} GROUP BY p.id
)
SELECT r.id, COALESCE(r.{a}, {{k}}) / NULLIF(t.mean, 0) AS m{shape}, r.{b}
FROM ranked r
JOIN totals t ON t.id = r.id
WHERE r.position = 1""",
)


def rows(count: int, shapes: int) -> Iterator[list[object]]:
    chance = random.Random(1)
    forms = []
    for shape in range(shapes):
        a, b, c = (f"value_{number}" for number in chance.sample(range(30), 3))
        t, u = (f"events_{number}" for number in chance.sample(range(TABLES), 2))
        forms.append(TEMPLATES[shape % len(TEMPLATES)].format(shape=shape, a=a, b=b, c=c, t=t, u=u))
    for number in range(count):
        moment = datetime(2025, 1, 1) + timedelta(seconds=number * 2.5)
        form = forms[number] if number < shapes else chance.choice(forms)
        sql = form.format(n=chance.getrandbits(24), k=chance.getrandbits(8), s=f"s{number:x}", day=moment.date())
        time_text = f"{moment.isoformat(' ', 'milliseconds')} -0800"
        yield [f"01b2-{number:012x}", sql, "SHOP", "SALES", number // 20, f"USER_{number % 50}", "SUCCESS", time_text]


def parse_seconds(sample: list[str]) -> float:
    """For one statement."""
    dialect = sqlglot.Dialect.get_or_raise("snowflake")
    dialect.parse(sample[0])
    start = time.process_time()
    for sql in sample:
        dialect.parse(sql)
    return (time.process_time() - start) / len(sample)


def measured(command: list[str]) -> tuple[float, float, float]:
    """Its seconds by the clock, its processor seconds, and its megabytes."""
    start, before, peak = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN), 0
    with psutil.Popen(command, stdin=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.25)
    if process.returncode:
        sys.exit(f"headwater ended with status {process.returncode}")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    processor = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return time.perf_counter() - start, processor, peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--statements", type=int, default=1_000_000)
    parser.add_argument("--shapes", type=int, default=5000)
    options = parser.parse_args()
    sample = [str(row[1]) for row in rows(SAMPLE, options.shapes)]
    with tempfile.TemporaryDirectory() as folder:
        log, saved, result = (str(Path(folder, name)) for name in ("log.csv", "saved.json", "lineage.json"))
        with Path(log).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerow(HEADER)
            csv.writer(file).writerows(rows(options.statements, options.shapes))
        size, before = Path(log).stat().st_size / 1e6, parse_seconds(sample)
        command = [sys.executable, "-m", "headwater", "lineage", log, "--save", saved, "-f", "json", "-o", result]
        seconds, processor, megabytes = measured(command)
        baseline = (before + parse_seconds(sample)) / 2 * options.statements
        counts = [run["count"] for script in json.loads(Path(saved).read_bytes())["scripts"] for run in script]
    print(f"log:       {sum(counts):,} statements of {len(counts):,} shapes, {size:,.0f} MB")
    print(f"sqlglot:   {baseline:,.1f} s to parse each, from a sample of {SAMPLE:,} before and after")
    print(f"headwater: {seconds:,.1f} s, {baseline / seconds:.1f} times faster, in {megabytes:,.0f} MB")
    print(f"           {processor:,.1f} s of processor time, {baseline / processor:.1f} times less")
    is_right = (sum(counts), len(counts)) == (options.statements, options.shapes)
    sys.exit(not (is_right and baseline / seconds >= LEAST_SPEEDUP and megabytes < MAX_MEGABYTES))


if __name__ == "__main__":
    main()
