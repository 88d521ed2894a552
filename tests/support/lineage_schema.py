"""The JSON Schema of our own output. `python -m tests.support.lineage_schema` writes it to the docs."""

import json
from pathlib import Path

import msgspec

from headwater.model.edges import Certainty, Role
from headwater.model.lineage import FORMAT_VERSION, Detail, Lineage
from headwater.model.problems import Severity

FILE = Path(__file__).resolve().parents[2] / "docs" / "lineage.schema.json"

_CERTAINTIES = [certainty.label for certainty in Certainty]
_VALUES = {
    ("Lineage", "version"): [FORMAT_VERSION],
    ("Lineage", "detail"): list(Detail),
    ("ReportedSource", "type"): sorted({role.type for role in Role}),
    ("ReportedSource", "subtype"): [role.subtype for role in Role],
    ("ReportedSource", "certainty"): _CERTAINTIES,
    ("Input", "certainty"): _CERTAINTIES,
    ("PlacedDiagnostic", "severity"): list(Severity),
}


def schema_text():
    schema = msgspec.json.schema(Lineage)
    for (struct, key), values in _VALUES.items():
        schema["$defs"][struct]["properties"][key]["enum"] = values
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "headwater lineage --format json"}
    return json.dumps(head | schema, indent=2).replace("Reported", "") + "\n"  # As the JSON names them.


if __name__ == "__main__":
    FILE.write_text(schema_text(), encoding="utf-8", newline="\n")
