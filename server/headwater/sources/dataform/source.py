"""Dataform as a source."""

import re

from headwater.base import paths
from headwater.sources.dataform.actions import actions_in, exports_of
from headwater.sources.dataform.context import target_of
from headwater.sources.dataform.host import DataformHost
from headwater.sources.dataform.project import CONFIG, DataformFacts, projects_of, root_of
from headwater.sources.dataform.settings import SettingsFile, problems_in, read_settings
from headwater.sources.hosts import HostSource
from headwater.sources.relatives import Relatives
from headwater.sources.snippets import Host
from headwater.sources.source import Document
from headwater.templating.mapped_sql import ExpansionLimitError

_SETTINGS_FILES = ("workflow_settings.yaml", "dataform.json")
_SCRIPT = re.compile(r"/(?:definitions/.*|includes/[^/]*)\.js$")
_ACTION = re.compile(r"\b(?:declare|publish|operate|assert)\s*\(")
_DIALECTS = {
    "postgres": "postgres",
    "presto": "presto",
    "redshift": "redshift",
    "snowflake": "snowflake",
    "sqldatawarehouse": "tsql",
}


class Dataform(HostSource):
    kind = "dataform"
    endings = (".sqlx", ".js", *_SETTINGS_FILES)

    def owns(self, path: str, text: str) -> bool:
        return self.holds_sql(path) or paths.name_of(path) in _SETTINGS_FILES or bool(_SCRIPT.search(path))

    def holds_sql(self, path: str) -> bool:
        return path.lower().endswith(".sqlx")

    def is_wanted(self, path: str, text: str) -> bool:
        if not path.endswith(".js"):
            return True
        return "exports" in text if _is_include(path) else bool(_ACTION.search(text))

    def facts(self, document: Document) -> DataformFacts | None:
        path, text = document.path, document.content.text
        if paths.name_of(path) in _SETTINGS_FILES:
            return DataformFacts(read_settings(text, is_json=path.endswith(".json")), is_settings=True)
        try:
            if _is_include(path):
                return DataformFacts({_stem(path) + name: value for name, value in exports_of(text).items()})
            actions = actions_in(text, _stem(path) if self.holds_sql(path) else None, {})
            return DataformFacts(targets=tuple(target_of(each) for each in actions if each.type != "test"))
        except (ExpansionLimitError, RecursionError):
            return None

    def implied_dialect(self, document: Document, relatives: Relatives) -> str:
        projects = relatives.summary(DataformFacts, projects_of)
        warehouse = projects[root_of(document.path, projects)].values.get(f"{CONFIG}warehouse", "")
        return _DIALECTS.get(warehouse, "bigquery")

    def host(self, document: Document, relatives: Relatives) -> Host | None:
        path, projects = document.path, relatives.summary(DataformFacts, projects_of)
        if paths.name_of(path) in _SETTINGS_FILES:
            is_json = path.endswith(".json")
            return SettingsFile(is_json) if problems_in(document.content.text, is_json=is_json) else None
        root, is_sqlx = root_of(path, projects), self.holds_sql(path)
        if not (is_sqlx or (root and path.startswith(paths.join(root, "definitions/")))):
            return None
        known, targets = projects[root].seen_from(document.content.text, document.folder.settings.variables)
        return DataformHost(_stem(path) if is_sqlx else None, known, targets)


def _is_include(path: str) -> bool:
    return path.endswith(".js") and paths.name_of(paths.parent(path)) == "includes"


def _stem(path: str) -> str:
    return paths.name_of(path).rpartition(".")[0]
