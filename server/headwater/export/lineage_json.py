"""Headwater's own JSON."""

from collections.abc import Iterable

from msgspec import json

from headwater.model.lineage import FORMAT_VERSION, Lineage, PlacedDiagnostic, Summary


def encode(lineage: Lineage) -> bytes:
    return indented(lineage)


def encode_check(summary: Summary, diagnostics: Iterable[PlacedDiagnostic]) -> bytes:
    return indented({"version": FORMAT_VERSION, "summary": summary, "diagnostics": list(diagnostics)})


def indented(data: object) -> bytes:
    return json.format(json.encode(data), indent=2) + b"\n"
