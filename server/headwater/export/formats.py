"""The formats of lineage, by name."""

from enum import StrEnum
from importlib import import_module

from headwater.base.errors import InputError
from headwater.model.lineage import Lineage


class ExportFormat(StrEnum):
    JSON = "json"
    OPENLINEAGE = "openlineage"
    LINEAGEX = "lineagex"
    MERMAID = "mermaid"
    DOT = "dot"
    CSV = "csv"


_MODULES = {ExportFormat.JSON: "lineage_json", ExportFormat.CSV: "edges_csv"}
"""The others have the name of their format. Only the one that is asked for is imported."""


def check_options(form: str, column: str | None, namespace: str | None) -> None:
    if form == ExportFormat.OPENLINEAGE and column is not None:
        raise InputError("OpenLineage cannot be cut to one column: a catalog would take that for all of its table")
    if form != ExportFormat.OPENLINEAGE and namespace is not None:
        raise InputError("only the format openlineage has a namespace")


def exported(lineage: Lineage, form: ExportFormat, namespace: str | None = None) -> bytes:
    """As UTF-8."""
    encode = import_module(f"headwater.export.{_MODULES.get(form, form)}").encode
    data: bytes = encode(lineage, namespace) if form is ExportFormat.OPENLINEAGE else encode(lineage)
    return data
