"""Gives each reader input at and past its limits, under a cap on memory and time: `python -m tests.judges.limits`.

`headwater check` must end without a fault, and past a limit it must warn of the file, or `dependents` must name it.
It needs a POSIX system.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from headwater.base.faults import FAILED
from tests.support.folders import notebook_json, write_files

MB = 2**20
_MEMORY, _SECONDS = 2048 * MB, 120
_DATAFORM = {"workflow_settings.yaml": "defaultProject: p\ndefaultDataset: d\n"}
_DBT = {"dbt_project.yml": "name: p\n", "models/m.sql": "select 1 as a"}
_RUN = 'db.execute("SELECT a FROM t")\n'
_MODEL = "MODEL (name s.a);\n"
_FIELD = {"name": "a", "type": "INT64"}


def _many(pattern, size):
    return "".join(map(pattern.format, range(size // len(pattern.format(99999)))))


def _nested(start, middle, end, depth=100_000):
    return start * depth + middle + end * depth


def _doubling(pattern):
    return "".join(pattern.format(n + 1, n) for n in range(60))


def inputs():
    """Each file's name, its text, its neighbours, and whether it is past a limit."""
    yield "full.py", _many("x{} = 1  # A program that is long, and has little SQL.\n", 4 * MB - 99) + _RUN, {}, False
    yield "large.py", _RUN * (5 * MB // len(_RUN)), {}, True
    yield "deep.py", f"{_RUN}x = {_nested('(', '1', ')')}", {}, True
    yield "doubling.py", 'a0 = "SELECT a FROM t "\n' + _doubling("a{0} = a{1} + a{1}\n") + "db.execute(a60)", {}, True
    yield "cells.ipynb", notebook_json([("sql", "SELECT a FROM t")] * 10_000), {}, False
    yield "large.ipynb", notebook_json([("sql", "SELECT a FROM t -- " + "x" * 65 * MB)]), {}, True
    yield "deep.ipynb", '{"cells": [{"source": "SELECT a FROM t", "outputs": ' + _nested("[", "", "]"), {}, True
    cell = "# MAGIC %sql\n# MAGIC SELECT a{} FROM t\n\n# COMMAND ----------\n\n"
    yield "cells.py", "# Databricks notebook source\n" + _many(cell, MB), {}, False
    yield "definitions/large.sqlx", "SELECT 1 AS a -- " + "x" * 33 * MB, _DATAFORM, True
    yield "definitions/deep.sqlx", f"config {{ a: {_nested('[', '', ']')} }}\nSELECT ${{a}}", _DATAFORM, False
    doubling = 'js { const a0 = "a, "\n' + _doubling("const a{0} = a{1} + a{1}\n") + "}\nSELECT ${a60} 1"
    yield "definitions/doubling.sqlx", doubling, _DATAFORM, False
    loops = _nested("[1, 2, 3, 4].forEach(n => {", "publish(`t${n}`).query('SELECT 1 AS a')", "})", 20)
    yield "definitions/loops.js", loops, _DATAFORM, False
    yield "definitions/many.js", _many('declare({{name: "t{}"}})\n', MB), _DATAFORM, False
    yield "wide.view.lkml", f"view: v {{\n{_many('dimension: d{0} {{ sql: ${{TABLE}}.c{0} ;; }}', MB)}}}", {}, False
    yield "large.view.lkml", "view: v { dimension: a {} } # " + "x" * 33 * MB, {}, True
    yield "deep.view.lkml", "view: t { dimension: a { sql: ${TABLE}.a ;; }" + _nested("a: {", "", "}") + "}", {}, True
    fields = _doubling("dimension: d{0} {{ sql: ${{d{1}}} + ${{d{1}}} ;; }}\n")
    yield "doubling.view.lkml", f"view: v {{ dimension: d0 {{}}\n{fields}}}", {}, False
    views = "".join(f"view: v{n + 1} {{ extends: [v{n}] dimension: d{n} {{}} }}\n" for n in range(2000))
    yield "extends.view.lkml", "view: v0 {}\n" + views, {}, False
    yield "deep.sql", f"{_MODEL}SELECT {_nested('@IF(TRUE, ', '1', ')')}", {}, True
    yield "each.sql", f"{_MODEL}SELECT {_nested('@EACH([1, 2, 3, 4], x -> ', 'x', ')', 20)}", {}, True
    yield (
        "doubling.sql",
        _MODEL + "@DEF(a0, a);\n" + _doubling("@DEF(a{0}, @a{1} + @a{1});\n") + "SELECT @a60",
        {},
        True,
    )
    yield "d/wide/schema.json", json.dumps([_FIELD | {"name": f"c{n}"} for n in range(10_000)]), {}, False
    yield "t/schema.json", json.dumps([_FIELD | {"description": "x" * 33 * MB}]), {}, False
    record = '[{"name": "r", "type": "RECORD", "fields": '
    yield "deep/t/schema.json", _nested(record, json.dumps([_FIELD]), "}]"), {}, True
    aliases = "a0: &a0 [{name: a, type: INT64}]\n"
    aliases += _doubling("a{0}: &a{0} [&r{0} {{name: r, type: RECORD, fields: *a{1}}}, {{<<: *r{0}, name: s}}]\n")
    yield "aliases/t/schema.yaml", aliases + "fields: *a60\n", {}, True
    yield "models/aliases.yml", aliases + "models: [{name: m, columns: *a60}]\n", _DBT, True
    yield "models/large.yml", "models:\n" + _many("  - name: m{}\n", 5 * MB), _DBT, True


def _cap():
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (_SECONDS, _SECONDS))


def _run(folder, *arguments):
    """The JSON that a command gives, if it ends well, and what it used."""
    process = subprocess.Popen(
        [sys.executable, "-m", "headwater", *arguments, "--format", "json"],
        cwd=folder,
        env=os.environ | {"XDG_CACHE_HOME": str(folder.parent)},
        stdout=subprocess.PIPE,
        preexec_fn=_cap,
    )
    output = process.stdout.read().decode()
    _, status, usage = os.wait4(process.pid, 0)
    return output if os.waitstatus_to_exitcode(status) in (0, 1) else "", usage


def holds(name, text, others, is_past):
    with tempfile.TemporaryDirectory() as scratch:
        folder = write_files(Path(scratch, "folder"), others | {name: text, "t.sql": "CREATE TABLE t (a int);"})
        output, usage = _run(folder, "check")
        said = [each["message"] for each in json.loads(output)["diagnostics"] if each["file"] == name] if output else []
        if is_past and not said and name in _run(folder, "dependents", "t.a")[0]:
            said = ["dependents names it"]
    is_faulty = any(FAILED in each or "worker" in each or "Error" in each for each in said)
    is_right = bool(output) and not is_faulty and bool(said or not is_past)
    cost = f"{usage.ru_utime + usage.ru_stime:5.1f} s {usage.ru_maxrss >> 10:5} MB"
    print(f"{'ok   ' if is_right else 'FAULT'} {name:<26}{cost}  {said[0][:90] if said else ''}", flush=True)
    return is_right


if __name__ == "__main__":
    verdicts = [holds(*each) for each in inputs() if not sys.argv[1:] or each[0].endswith(tuple(sys.argv[1:]))]
    sys.exit(not all(verdicts))
