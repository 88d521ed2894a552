"""Reads the cells of a notebook as one script, by their languages and their magics."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from headwater.sources.python.drivers import doubt_about
from headwater.sources.python.findings import Finding, snippets_of
from headwater.sources.python.likeness import starts_as_sql
from headwater.sources.python.literals import parsed
from headwater.sources.python.program import Program
from headwater.syntax.dynamic.texts import Piece
from headwater.templating.mapped_sql import MappedSql, SqlBuilder
from headwater.templating.render import RenderOptions
from headwater.templating.results import Snippet

_CELL_MAGIC = re.compile(r"\s*+(?P<signs>%%?)(?P<name>[\w-]++)[ \t]*+(?P<arguments>[^\r\n]*+)")
_LINE_MAGIC = re.compile(r"^(?P<head>[ \t]*+(?:\w[\w, ]*+= *+)?)[!%](?P<rest>(?:.*\\\r?\n)*.+)", re.MULTILINE)
_SQL_LINE = re.compile(r"sql[ \t]++")
_RESULT_NAME = re.compile(r"\s*+\w++=?\s*+<<")
_SQL_MAGICS = frozenset("bigquery duckdb read_sql sparksql sql".split())
_PYTHON_MAGICS = frozenset("capture py pyspark python time timeit".split())
_DATABRICKS_MAGICS = frozenset("fs md md-sandbox python r run scala sh sql".split())


class Cell(NamedTuple):
    code: MappedSql
    language: str
    """In lower case."""


def snippets_in(cells: Iterable[Cell], options: RenderOptions, *, is_databricks: bool) -> Iterator[Snippet]:
    builder, spans = SqlBuilder(""), []
    for cell in cells:
        spans.append((builder.length, builder.length + len(cell.code.sql), cell.language))
        builder.extend(cell.code)
    code = builder.finish()
    script = _Script(code.sql, is_databricks)
    for start, end, language in spans:
        script.read(start, end, language)
    doubt = doubt_about("\n".join(code.sql[start:end] for start, end, _ in spans), options.dialect)
    return snippets_of(script.program.calls.findings, code, options, doubt)


class _Script:
    def __init__(self, text: str, is_databricks: bool) -> None:
        self.program = Program(text)
        self._text = text
        self._is_databricks = is_databricks

    def read(self, start: int, end: int, language: str) -> None:
        magic = _CELL_MAGIC.match(self._text, start, end)
        if magic and self._takes_cell(magic):
            name = magic["name"].lower()
            language = "sql" if name in _SQL_MAGICS else "python" if name in _PYTHON_MAGICS else name
            start = (
                magic.start("arguments") if starts_as_sql(self._text[magic.start("arguments") : end]) else magic.end()
            )
        if language == "sql":
            self._sql(start, end, is_cell=True)
        elif language == "python":
            self._python(start, end)

    def _takes_cell(self, magic: re.Match[str]) -> bool:
        """In Databricks, one sign is enough."""
        is_alone = self._is_databricks or not magic["arguments"]
        return magic["signs"] == "%%" or (is_alone and magic["name"] in _DATABRICKS_MAGICS)

    def _sql(self, start: int, end: int, *, is_cell: bool) -> None:
        if result := _RESULT_NAME.match(self._text, start, end):
            start = result.end()
        sql = self._text[start:end] if is_cell else re.sub(r"\\(?=\r?\n)", " ", self._text[start:end])
        self.program.calls.note(Finding((Piece(sql, start, end),), end, is_run=True, is_cell=is_cell))

    def _python(self, start: int, end: int) -> None:
        code = self._text[start:end]
        if (module := parsed(code)) is None:
            for magic in _LINE_MAGIC.finditer(code):
                if name := _SQL_LINE.match(magic["rest"]):
                    self._sql(start + magic.start("rest") + name.end(), start + magic.end(), is_cell=False)
            module = parsed(_LINE_MAGIC.sub(_as_statement, code))
        if module:
            self.program.read(module, start, end)


def _as_statement(magic: re.Match[str]) -> str:
    return magic["head"] + "0" + re.sub(r"[^\r\n]", " ", magic["rest"])
