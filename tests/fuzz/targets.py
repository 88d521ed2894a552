"""What must hold for any text at all. `run.py` searches for a text that breaks it."""

import sys
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import yaml

from headwater.base.source_map import Origin
from headwater.binder import bind
from headwater.diagnostics.collect import diagnostics
from headwater.dialects.detection import clues
from headwater.export.report import lineage
from headwater.index.index import Index
from headwater.model.files import PlacedChunk, SourceFile
from headwater.model.settings import Rewrite
from headwater.syntax import faults, reader
from headwater.syntax.splitting.splitter import split
from headwater.templating.dbt.context import DbtContext, Macro
from headwater.templating.render import RenderOptions, render

DIALECTS = (
    "postgres duckdb snowflake bigquery tsql mysql oracle spark databricks trino clickhouse redshift sqlite hive"
).split()

_TESTS = Path(__file__).parents[1]
_TABLES = "CREATE TABLE t (a int, b int, c int);\nCREATE TABLE u (a int, x int, y int);\n"
_MACRO = Macro("shop", "pair", "{% macro pair(a, b='x') %}{{ a }} + {{ b | upper }}{% endmacro %}")


def _raising(report):
    """Each layer turns its own exception into a warning, and this turns it back."""

    def checked(*arguments):
        if "Headwater failed" in arguments[-1]:
            raise sys.exception()
        return report(*arguments)

    return checked


@contextmanager
def exposed_faults():
    with (
        patch.object(bind, "_unanalysed", _raising(bind._unanalysed)),
        patch.object(faults, "unanalysed", _raising(faults.unanalysed)),
        patch.object(reader, "unread_chunk", _raising(reader.unread_chunk)),
    ):
        yield


def _read(name, text, dialect):
    spans = list(split(text, dialect))
    bounds = [0, *(bound for span in spans for bound in span), len(text)]
    assert bounds == sorted(bounds), "chunks overlap, or lie outside the text"
    chunks = tuple(PlacedChunk(start, end, reader.read_chunk(text[start:end], dialect)) for start, end in spans)
    return SourceFile("/" + name, name, text, text, dialect, chunks)


def check_sql(text, dialect):
    """Any text is read, bound and reported, with every position inside it."""
    index = Index().with_changes([_read("input.sql", _TABLES + text, dialect)])
    for each in diagnostics(index, "/input.sql"):
        assert 0 <= each.location.start <= each.location.end <= len(_TABLES + text), "a diagnostic is out of range"
    lineage(index)


def check_script(text, dialect):
    clues(text)
    check_sql(text, dialect)


def check_half_typed(text, dialect):
    """The text as it was while its end, or its middle, was being typed."""
    for cut in (len(text) // 3, len(text) * 2 // 3):
        check_sql(text[:cut], dialect)
        check_sql(text[:cut] + " " + text[cut + 7 :], dialect)


def check_template(text, dialect):
    plain = RenderOptions(dialect, {"a": "one", "list": ["x", "y"]}, (Rewrite(r"@(\w+)\.", r"\1_\1."),))
    for options in (plain, RenderOptions(dialect, dbt=DbtContext("shop", "own", macros=(_MACRO,)))):
        rendered = render(text, options)
        segments = rendered.source_map.segments
        bounds = [*(each.start for each in segments), len(rendered.sql)]
        assert bounds == sorted(bounds), "segments are out of order"
        assert all(0 <= each.start <= each.end <= len(text) for each in rendered.problems), "a problem is out of range"
        assert all(each.start <= len(rendered.sql) for each in (*rendered.renderings, *rendered.mentions))
        for segment, end in zip(segments, bounds[1:], strict=True):
            assert 0 <= segment.source_start <= segment.source_end <= len(text), "a segment is out of range"
            if segment.origin is not Origin.GENERATED:
                # Broken tags and carriage returns are blanked.
                pairs = zip(rendered.sql[segment.start : end], text[segment.source_start :], strict=False)
                assert all(own == source or own.isspace() for own, source in pairs), "a copy differs from its source"


CHECKS = {"scripts": check_script, "repair": check_half_typed, "queries": check_sql, "templates": check_template}


def _load(path):
    return yaml.load(path.read_text("utf-8"), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def cases(*names):
    return [case for name in names for case in _load(_TESTS / "cases" / f"{name}.yaml")]


def _workspace_files(*names):
    for case in cases(*names):
        yield from ((text, case.get("dialect")) for path, text in case["files"].items() if path.endswith(".sql"))


def _scripts():
    for path in sorted(_TESTS.glob("syntax/scripts/*.txt")):
        for case in ("\n" + path.read_text("utf-8")).split("\n== ")[1:]:
            title, _, rest = case.partition("\n")
            yield rest.partition("\n=>")[0], title.partition(":")[0]


def _queries():
    for path in sorted(_TESTS.glob("syntax/queries/cases/*.yaml")):
        for dialect, cases in _load(path).items():
            for sql in [case["sql"] for case in cases if "sql" in case] if isinstance(cases, list) else cases:
                yield ("SELECT {} FROM t" if path.stem == "expressions" else "{}").format(sql), dialect


def seeds(target):
    """Texts from the other tests, each with its dialect."""
    if target == "templates":
        found = _workspace_files("dbt", "templates")
    elif target == "scripts":
        found = [*_scripts(), *_workspace_files("scripts", "routines")]
    else:
        found = [*_queries(), *_workspace_files("queries", "dialects", "corners", "mistakes")]
    return list(dict.fromkeys((text, dialect if dialect in DIALECTS else "postgres") for text, dialect in found))
