"""The one list of sources. The workspace knows them through this module alone."""

from functools import lru_cache

from headwater.sources.bigquery_schemas.source import BigQuerySchemas
from headwater.sources.catalogs.source import SchemaSnapshots
from headwater.sources.dataform.source import Dataform
from headwater.sources.dbt.source import Dbt
from headwater.sources.hosts import HostSource
from headwater.sources.logs.files import SavedLogs
from headwater.sources.lookml.source import Lookml
from headwater.sources.notebooks.source import Notebooks
from headwater.sources.projects import ProjectSource
from headwater.sources.python.source import Python
from headwater.sources.source import Source
from headwater.sources.sql import OracleSql, PlainSql
from headwater.sources.sqlmesh.python_models import PythonModels
from headwater.sources.sqlmesh.source import SqlMesh

SOURCES = [
    SchemaSnapshots(),
    SavedLogs(),
    SqlMesh(),
    BigQuerySchemas(),
    PythonModels(),
    Notebooks(),
    Python(),
    Dataform(),
    Lookml(),
    Dbt(),
    OracleSql(),
    PlainSql(),
]
HOST_SOURCES = [source for source in SOURCES if isinstance(source, HostSource)]
PROJECT_SOURCES = [source for source in SOURCES if isinstance(source, ProjectSource)]


def source_of(path: str, text: str = "") -> Source:
    """The first that owns a file. A file that none owns, and that the user has named or opened, is plain SQL."""
    for source in sources_for(path):
        if source.owns(path, text):
            return source
    return SOURCES[-1]


def sources_for(path: str) -> tuple[Source, ...]:
    """Those that may read a file, to judge by its last ending."""
    return _with_ending(path.rpartition("/")[2].rpartition(".")[2].lower())


@lru_cache(maxsize=256)
def _with_ending(last: str) -> tuple[Source, ...]:
    def fits(source: Source) -> bool:
        return not source.endings or any(ending.rpartition(".")[2] == last for ending in source.endings)

    return tuple(filter(fits, SOURCES))
