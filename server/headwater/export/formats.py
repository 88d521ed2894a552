"""The formats of lineage, by name."""

from enum import StrEnum

from headwater.base.errors import InputError
from headwater.model.lineage import Lineage


class ExportFormat(StrEnum):
    JSON = "json"
    OPENLINEAGE = "openlineage"
    LINEAGEX = "lineagex"
    MERMAID = "mermaid"
    DOT = "dot"
    CSV = "csv"


def check_options(form: str, column: str | None, namespace: str | None) -> None:
    if form == ExportFormat.OPENLINEAGE and column is not None:
        raise InputError("OpenLineage cannot be cut to one column: a catalog would take that for all of its table")
    if form != ExportFormat.OPENLINEAGE and namespace is not None:
        raise InputError("only the format openlineage has a namespace")


def exported(lineage: Lineage, form: ExportFormat, namespace: str | None = None) -> bytes:
    """As UTF-8."""
    from headwater.export import dot, edges_csv, lineage_json, lineagex, mermaid, openlineage

    if form is ExportFormat.OPENLINEAGE:
        return openlineage.encode(lineage, namespace)
    encoders = {
        ExportFormat.JSON: lineage_json.encode,
        ExportFormat.LINEAGEX: lineagex.encode,
        ExportFormat.MERMAID: mermaid.encode,
        ExportFormat.DOT: dot.encode,
        ExportFormat.CSV: edges_csv.encode,
    }
    return encoders[form](lineage)
