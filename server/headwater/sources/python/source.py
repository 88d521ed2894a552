"""Python as a source."""

from collections.abc import Iterable

from headwater.sources.hosts import HostSource
from headwater.sources.operators import SqlFiles
from headwater.sources.python import drivers, likeness
from headwater.sources.reading import LARGE_FILE
from headwater.sources.relatives import Relatives
from headwater.sources.snippets import Host
from headwater.sources.source import Document
from headwater.templating.mapped_sql import MappedSql
from headwater.templating.render import RenderOptions
from headwater.templating.results import Snippet

_MAX_DAG_LENGTH = 200_000
"""A DAG's `params` are read in the server, which a longer file would hold up."""


class PythonFile(Host, frozen=True):
    def snippets(self, text: str, options: RenderOptions) -> Iterable[Snippet]:
        from headwater.sources.python.findings import snippets_of
        from headwater.sources.python.program import calls_in

        doubt = drivers.doubt_about(text, options.dialect)
        return snippets_of(calls_in(text).findings, MappedSql(text), options, doubt)


class Python(HostSource):
    kind = "python"
    endings = (".py",)
    is_guest = True
    max_bytes = LARGE_FILE

    def is_wanted(self, path: str, text: str) -> bool:
        return _may_name_sql_files(text) or likeness.may_hold_sql(text)

    def facts(self, document: Document) -> SqlFiles | None:
        if not _may_name_sql_files(document.content.text):
            return None
        from headwater.sources.python.program import calls_in

        return SqlFiles(tuple(calls_in(document.content.text).sql_files))

    def implied_dialect(self, document: Document, relatives: Relatives) -> str | None:
        return drivers.only_dialect(document.content.text)

    def rough_sql(self, text: str) -> str:
        return likeness.long_strings(text)

    def host(self, document: Document, relatives: Relatives) -> Host:
        return PythonFile()


def _may_name_sql_files(text: str) -> bool:
    return "params" in text and ".sql" in text and "airflow" in text and len(text) < _MAX_DAG_LENGTH
