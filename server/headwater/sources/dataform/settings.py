"""Reads `workflow_settings.yaml`, and the older `dataform.json`."""

import json
from collections.abc import Iterable

from headwater.model.problems import Code, Problem, Severity
from headwater.sources.dataform.project import CONFIG
from headwater.sources.snippets import Host
from headwater.templating.dbt.yaml_tree import YamlError, read_yaml
from headwater.templating.render import RenderOptions
from headwater.templating.results import Rendered, Snippet

_JAVASCRIPT_NAMES = {
    "defaultProject": "defaultDatabase",
    "defaultDataset": "defaultSchema",
    "defaultAssertionDataset": "assertionSchema",
    "projectSuffix": "databaseSuffix",
    "datasetSuffix": "schemaSuffix",
    "namePrefix": "tablePrefix",
}


class SettingsFile(Host, frozen=True):
    """It has no SQL, but may have a mistake to report."""

    is_json: bool

    def snippets(self, text: str, options: RenderOptions) -> Iterable[Snippet]:
        return [Snippet(Rendered("", problems=problems_in(text, is_json=self.is_json)))]


def problems_in(text: str, *, is_json: bool) -> tuple[Problem, ...]:
    _, reason, at = _parsed(text, is_json=is_json)
    message = f"Dataform's settings were not fully read, so tables may lack their project and dataset: {reason}"
    return (Problem(Code.SETTINGS, Severity.WARNING, at, at, message),) if reason else ()


def _parsed(text: str, *, is_json: bool) -> tuple[dict[str, object], str, int]:
    """The settings, and what is wrong with them, and where."""
    reason, at = "", 0
    try:
        if is_json:
            settings = json.loads(text)
        else:
            root, problems = read_yaml(text)
            settings = root.plain() or {}
            reason, at = (problems[0].message, problems[0].start) if problems else ("", 0)
    except json.JSONDecodeError as error:
        return {}, f"this is not valid JSON ({error.msg})", error.pos
    except YamlError as error:
        return {}, error.problem.message, error.problem.start
    except (ValueError, RecursionError):
        return {}, "a value is too long, or nests too deeply", 0
    return (settings, reason, at) if isinstance(settings, dict) else ({}, reason or "they are not a mapping", at)


def read_settings(text: str, *, is_json: bool) -> dict[str, str]:
    """By their names in JavaScript. YAML that is not valid keeps those before the mistake."""
    settings = _parsed(text, is_json=is_json)[0]
    found = {_JAVASCRIPT_NAMES.get(key, key): value for key, value in settings.items()}
    if isinstance(variables := settings.get("vars"), dict):
        found |= {f"vars.{name}": value for name, value in variables.items()}
    return {f"{CONFIG}{name}": str(value) for name, value in found.items() if isinstance(value, str | int | float)}
