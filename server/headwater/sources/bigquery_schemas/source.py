"""BigQuery schema files as a source."""

import re

from msgspec.structs import replace

from headwater.base import paths
from headwater.base.patterns import lazy_pattern
from headwater.sources.bigquery_schemas.tables import SchemaFile
from headwater.sources.hosts import HostSource
from headwater.sources.plans import DialectChoice, DialectSource, LoadPlan
from headwater.sources.relatives import Relatives
from headwater.sources.source import Document

_NAMES = ("schema.yaml", "schema.yml", "schema.json")
_FIELDS = lazy_pattern(r"""\A\s*+\[\s*+\{|\A\s*+\{.*?"fields"\s*:|^fields\s*:|\A(?:---|\s)*- """, re.M | re.S)
_BIGQUERY_WORD = lazy_pattern(r"""\btype["']?\s*:\s*["']?[A-Z]{3}|\bmode["']?\s*:\s*["']?(?i:nullable|re[qp])""")
"""Avro's, Spark's and Frictionless schemas also have fields, with types in lower case and no modes."""
_OWN_TYPE = lazy_pattern(r"""\btype["']?\s*:\s*["']?(?i:int64|float64|bignumeric|geography)\b""")
_BARE_LIST = lazy_pattern(r"""\A\s*+(?:\[\s*+\{|(?:---\s++)?- )""")
"""Those others are objects, but for a list of Avro's records."""
_TYPED = lazy_pattern(r"""\btype["']?\s*:\s*["']?(?:string|integer|float|numeric|bool|date|timestamp)""")
_AVRO_WORD = lazy_pattern(r"""["'](?:namespace|symbols|long|int|double|null|nullable)["']""")
_CONTAINERS = frozenset({"bigquery", "bq", "datasets", "projects", "schema", "schemas", "sql", "tables", "views"})
"""Folders that name no project, dataset or table."""


class BigQuerySchemas(HostSource):
    kind = "bigquery_schemas"
    endings = (".yaml", ".yml", ".json")
    is_guest = True

    def owns(self, path: str, text: str) -> bool:
        return paths.name_of(path).lower() in _NAMES

    def holds_sql(self, path: str) -> bool:
        return False

    def is_wanted(self, path: str, text: str) -> bool:
        if _BIGQUERY_WORD.search(text) or _OWN_TYPE.search(text):
            return bool(_FIELDS.search(text))
        return bool(_BARE_LIST.match(text) and _TYPED.search(text) and not _AVRO_WORD.search(text))

    def settled(self, document: Document) -> Document:
        """Any other file of this name is left as it is, as it may be a dbt project's."""
        return super().settled(document) if self.is_wanted(document.path, document.content.text) else document

    def stated_dialect(self, document: Document, flag: str | None) -> DialectChoice | None:
        if self.is_wanted(document.path, document.content.text):
            return DialectChoice("bigquery", DialectSource.DETECTED)
        return super().stated_dialect(document, flag)

    def host(self, document: Document, relatives: Relatives) -> SchemaFile | None:
        *above, table = document.relative_path.split("/")[:-1] or [paths.name_of(paths.parent(document.path))]
        name = (*(folder for folder in above if folder.lower() not in _CONTAINERS), table)[-3:]
        is_table = table and table.lower() not in _CONTAINERS
        return SchemaFile(name) if is_table and self.is_wanted(document.path, document.content.text) else None

    def plan(self, document: Document, dialect: str) -> LoadPlan:
        return replace(super().plan(document, dialect), is_fallback=True)
