"""Notebooks as a source."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from headwater.sources.hosts import HostSource
from headwater.sources.notebooks import databricks
from headwater.sources.notebooks.jupyter import Notebook
from headwater.sources.python import drivers, likeness
from headwater.sources.reading import MEGABYTE
from headwater.sources.relatives import Relatives
from headwater.sources.snippets import Host
from headwater.sources.source import Document
from headwater.templating.mapped_sql import MappedSql
from headwater.templating.render import RenderOptions
from headwater.templating.results import Snippet

_SQL_MAGIC = re.compile(r"%(?:bigquery|duckdb|\w*sql)\b")


class NotebookFile(Host, frozen=True):
    def snippets(self, text: str, options: RenderOptions) -> Iterable[Snippet]:
        from headwater.sources.notebooks.cells import Cell, snippets_in

        return snippets_in((Cell(*each) for each in _cells(text)), options, is_databricks=_is_databricks(text))


class Notebooks(HostSource):
    kind = "notebooks"
    endings = (".ipynb", ".py")
    is_guest = True
    max_bytes = 64 * MEGABYTE

    def owns(self, path: str, text: str) -> bool:
        return databricks.HEADER.match(text) is not None if path.endswith(".py") else path.lower().endswith(".ipynb")

    def may_own(self, path: str) -> bool:
        """Jupyter keeps old copies in a folder of its own."""
        return path.lower().endswith(self.endings) and "/.ipynb_checkpoints/" not in path

    def holds_sql(self, path: str) -> bool:
        return True

    def code_in(self, text: str) -> str:
        try:
            return Notebook(text).without_outputs()
        except ValueError:
            return text

    def settled(self, document: Document) -> Document:
        """A notebook that is too large cannot be searched as text either, so it must show its warning."""
        is_refused = document.content.warning and document.folder.settings.read.get(self.kind, True)
        return replace(document, is_dormant=False) if is_refused else super().settled(document)

    def is_wanted(self, path: str, text: str) -> bool:
        cells = _cells(text)
        return bool(_sql_cells(cells)) or likeness.may_hold_sql(_code(cells))

    def implied_dialect(self, document: Document, relatives: Relatives) -> str | None:
        text = document.content.text
        if _is_databricks(text):
            return "databricks"
        return "bigquery" if "%%bigquery" in text else drivers.only_dialect(_code(_cells(text)))

    def rough_sql(self, text: str) -> str:
        cells = _cells(text)
        return "\n;\n".join((likeness.long_strings(_code(cells)), *_sql_cells(cells)))

    def host(self, document: Document, relatives: Relatives) -> Host:
        return NotebookFile()


def _is_databricks(text: str) -> bool:
    return databricks.HEADER.match(text) is not None or "application/vnd.databricks." in text


def _cells(text: str) -> list[tuple[MappedSql, str]]:
    try:
        return list(databricks.code_cells(text) if databricks.HEADER.match(text) else Notebook(text).code_cells())
    except ValueError:
        return []


def _code(cells: list[tuple[MappedSql, str]]) -> str:
    return "\n".join(code.sql for code, _ in cells)


def _sql_cells(cells: list[tuple[MappedSql, str]]) -> list[str]:
    return [code.sql for code, language in cells if language == "sql" or _SQL_MAGIC.search(code.sql)]
