"""Headwater's own JSON."""

from msgspec import json

from headwater.model.lineage import Lineage


def encode(lineage: Lineage) -> bytes:
    return json.format(json.encode(lineage), indent=2) + b"\n"
