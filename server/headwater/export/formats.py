"""The formats of lineage, by name."""

from enum import StrEnum

from headwater.base.errors import InputError
from headwater.model.lineage import Lineage


class Format(StrEnum):
    JSON = "json"
    OPENLINEAGE = "openlineage"
    LINEAGEX = "lineagex"
    MERMAID = "mermaid"
    DOT = "dot"
    CSV = "csv"


def check_options(form: str, column: str | None, namespace: str | None) -> None:
    if form == Format.OPENLINEAGE and column is not None:
        raise InputError("OpenLineage cannot be cut to one column: a catalog would take that for all of its table")
    if form != Format.OPENLINEAGE and namespace is not None:
        raise InputError("only the format openlineage has a namespace")


def exported(lineage: Lineage, form: Format, namespace: str | None = None) -> bytes:
    """As UTF-8."""
    from headwater.export import dot, edges_csv, lineage_json, lineagex, mermaid, openlineage

    if form is Format.OPENLINEAGE:
        return openlineage.encode(lineage, namespace)
    encoders = {
        Format.JSON: lineage_json.encode,
        Format.LINEAGEX: lineagex.encode,
        Format.MERMAID: mermaid.encode,
        Format.DOT: dot.encode,
        Format.CSV: edges_csv.encode,
    }
    return encoders[form](lineage)
