"""Reads `workflow_settings.yaml`, and the older `dataform.json`."""

import json

from headwater.sources.dataform.project import CONFIG
from headwater.templating.dbt.yaml_tree import read_yaml

_JAVASCRIPT_NAMES = {
    "defaultProject": "defaultDatabase",
    "defaultDataset": "defaultSchema",
    "defaultAssertionDataset": "assertionSchema",
    "projectSuffix": "databaseSuffix",
    "datasetSuffix": "schemaSuffix",
    "namePrefix": "tablePrefix",
}


def read_settings(text: str, *, is_json: bool) -> dict[str, str]:
    """By their names in JavaScript. A file that is not valid has none."""
    try:
        settings = json.loads(text) if is_json else read_yaml(text)[0].plain()
    except (ValueError, RecursionError):
        return {}
    if not isinstance(settings, dict):
        return {}
    found = {_JAVASCRIPT_NAMES.get(key, key): value for key, value in settings.items()}
    if isinstance(variables := settings.get("vars"), dict):
        found |= {f"vars.{name}": value for name, value in variables.items()}
    return {f"{CONFIG}{name}": str(value) for name, value in found.items() if isinstance(value, str | int | float)}
