"""SQLMesh as a source."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from headwater.base import paths
from headwater.sources.hosts import HostSource
from headwater.sources.plans import LoadPlan
from headwater.sources.reading import Content, Unread
from headwater.sources.relatives import Relatives
from headwater.sources.snippets import Host
from headwater.sources.source import Document
from headwater.sources.sqlmesh import blocks
from headwater.sources.sqlmesh.config import Config, config_in, digest, is_config_name, known_dialect, shows_sqlmesh
from headwater.sources.sqlmesh.external import ExternalModels, is_external_models
from headwater.sources.sqlmesh.models import ModelFile
from headwater.sources.sqlmesh.tree import statements_in


class Audited(Struct, frozen=True):
    """A model that asks for audits."""

    model: str
    audits: tuple[str, ...]


class SqlMesh(HostSource):
    kind = "sqlmesh"
    endings = (".sql", ".yaml", ".yml", ".py")

    def owns(self, path: str, text: str) -> bool:
        """It reads every `config.py`, so that no password is kept, and then hands on those of other programs."""
        if is_config_name(path):
            return not (text and path.endswith(".py")) or shows_sqlmesh(path, text)
        return is_external_models(path) or (self.holds_sql(path) and blocks.starts_with_block(text))

    def holds_sql(self, path: str) -> bool:
        return path.lower().endswith(".sql")

    def holds_secrets(self, path: str) -> bool:
        return is_config_name(path)

    def read(self, path: str, encoding: str | None) -> Content | Unread:
        if is_config_name(path) and os.path.islink(path):
            return Content()  # It may lead to the user's own, outside the workspace.
        content = super().read(path, encoding)
        return _kept(path, content) if isinstance(content, Content) else content

    def settled(self, document: Document) -> Document:
        """Another program's settings are left as they are, as they may be a dbt project's."""
        if is_config_name(document.path) and not shows_sqlmesh(document.path, document.content.text):
            return document
        return super().settled(replace(document, content=_kept(document.path, document.content)))

    def facts(self, document: Document) -> object:
        path, text = document.path, document.content.text
        if is_config_name(path):
            return config_in(path, text) if shows_sqlmesh(path, text) else None
        model = self._first_block(document)
        audits = tuple(name for name, _ in blocks.audits_of(model))
        name = "".join((each.unquoted() if each.is_string else each).text for each in model.get("name", ()))
        return Audited(name or default_name(document), audits) if audits and "@" not in name else None

    def implied_dialect(self, document: Document, relatives: Relatives) -> str | None:
        stated = known_dialect(blocks.word_of(self._first_block(document), "dialect"))
        return stated or config_of(document, relatives)[1].dialect

    def rough_sql(self, text: str) -> str:
        return text if blocks.starts_with_block(text) else ""

    def host(self, document: Document, relatives: Relatives) -> Host | None:
        if not self.holds_sql(document.path):
            return ExternalModels() if is_external_models(document.path) else None
        text, (home, config) = document.content.text.lower(), config_of(document, relatives)
        variables = {name: value for name, value in config.variables.items() if name in text}
        askers = relatives.summary(Audited, _by_audit) if re.search(r"\baudit\s*\(", text) else {}
        audited = {
            audit: tuple(model for path, model in models if path.startswith(home))
            for audit, models in askers.items()
            if audit in text
        }
        return ModelFile(default_name(document), variables, audited, config.audits)

    def plan(self, document: Document, dialect: str) -> LoadPlan:
        plan = super().plan(document, dialect)
        options = replace(plan.options, expands_aliases=True)
        return replace(plan, options=options, is_fallback=is_external_models(document.path))

    def _first_block(self, document: Document) -> blocks.Properties:
        statement = next(statements_in(document.content.text, ""), []) if self.holds_sql(document.path) else []
        return blocks.properties_of(statement[1]) if blocks.is_block(statement) else {}


def _kept(path: str, content: Content) -> Content:
    return (
        Content(digest(path, content.text)) if is_config_name(path) and shows_sqlmesh(path, content.text) else content
    )


def config_of(document: Document, relatives: Relatives) -> tuple[str, Config]:
    """The nearest above it, after the start that the paths of its project share."""
    configs = relatives.summary(Config, _by_folder)
    return next((each for each in configs if document.path.startswith(each[0])), ("", Config()))


def _by_folder(configs: Mapping[str, Config]) -> list[tuple[str, Config]]:
    homes = ((path.removesuffix(paths.name_of(path)), config) for path, config in configs.items())
    return sorted(homes, key=lambda each: (-len(each[0]), not each[1].dialect))


def _by_audit(models: Mapping[str, Audited]) -> dict[str, list[tuple[str, str]]]:
    askers = defaultdict(list)
    for path, each in models.items():
        for audit in dict.fromkeys(each.audits):
            askers[audit].append((path, each.model))
    return askers


def default_name(document: Document) -> str:
    """As `infer_names` gives it: the path below `models`."""
    below = f"/{document.relative_path}".rpartition("/models/")[2].rpartition(".")[0]
    return ".".join(re.sub(r"\W", "_", part) for part in below.strip("/").split("/")[-3:])
