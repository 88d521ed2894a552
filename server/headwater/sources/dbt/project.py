"""Puts together what the files of one dbt project say, and gives each template the part that it uses."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from headwater.base import paths
from headwater.base.suggest import closest
from headwater.base.work import Work
from headwater.dialects.table import DIALECTS
from headwater.model.files import Location
from headwater.model.names import REF_SCHEMA
from headwater.model.statements import AddedColumn
from headwater.model.urls import as_name
from headwater.sources.dbt import dialects
from headwater.sources.dbt.adapters import Warehouse, warehouse_of
from headwater.sources.dbt.configs import Config, has_hooks, merged
from headwater.sources.dbt.contents import MODEL_COLUMNS, CatalogColumn, Word, calls_in
from headwater.sources.dbt.layout import FUNCTIONS, NODES, PROJECT_FILE, TEMPLATES, FileRole, ProjectLayout
from headwater.sources.dbt.links import YamlLinks, link_yaml
from headwater.sources.dbt.macros import Macros
from headwater.sources.dbt.members import Member, MembersByRole
from headwater.sources.dbt.packages import readers_of_host
from headwater.sources.dbt.properties import ColumnEntry, SourceEntry, listed_tables
from headwater.sources.dbt.semantics import Element, ElementName
from headwater.sources.memo import Memo
from headwater.sources.model_hooks import HookHome
from headwater.sources.plans import DialectChoice, DialectSource
from headwater.templating.dbt.context import (
    HOOKS,
    DbtContext,
    DbtFunction,
    DbtShape,
    Question,
    RefTarget,
    Topic,
    adapter_of,
    dialect_of,
)
from headwater.templating.dbt.names import TARGET_DATABASE
from headwater.templating.dbt.settings import render_setting
from headwater.templating.dbt.snapshots import snapshot_columns

_GUESSED_PORTABLE = DialectChoice(dialects.PORTABLE, DialectSource.DETECTED)

MembersByRoot = Mapping[str, MembersByRole]


class ProjectFacts(Struct, frozen=True):
    """What any template of a project may depend on, apart from macros and its own entry in YAML."""

    base: DbtContext
    dialect: DialectChoice
    guesses_dialect: bool
    sources: dict[tuple[str, str], RefTarget]
    versions: dict[str, dict[tuple[str, str], str]]
    """For each project whose models are in the workspace, the model for a name and a version, or for "" the latest."""
    installed_nodes: dict[str, str]
    """The package of each model that only an installed package has."""
    has_missing_packages: bool
    """Also true if it has models outside its own folder, which are not read as its own."""
    may_lack_models: bool
    """Whether a package that is not installed may hold models."""
    aliases: dict[str, str]
    functions: dict[str, DbtFunction]
    """By the name of the file that holds the body."""
    function_names: frozenset[str]
    """What `function()` takes."""


def build_project(
    layout: ProjectLayout, layouts: list[ProjectLayout], by_root: MembersByRoot, flag: str | None, memo: Memo
) -> Work["Project"]:
    """Its members must have been read."""
    warehouse = yield from warehouse_of(layout, by_root, flag)
    project = Project(layout, layouts, by_root, warehouse, flag, memo)
    yield from project.find_sources()
    project.links = yield from link_yaml(by_root[layout.root], project.entries, project.is_enabled)
    return project


class Project:
    """It does not change once `build_project` has given it."""

    def __init__(
        self,
        layout: ProjectLayout,
        layouts: list[ProjectLayout],
        by_root: MembersByRoot,
        warehouse: Warehouse,
        flag: str | None,
        memo: Memo,
    ) -> None:
        own, file = by_root[layout.root], layout.file
        self._flag = flag
        self._layout = layout
        self.docs = {name: text for member in own[FileRole.DOCS] for name, text in member.docs.items()}
        self.catalog: dict[str, list[CatalogColumn]] = next((m.catalog or {} for m in own[FileRole.CATALOG]), {})
        self.is_portable = warehouse.dialect == _GUESSED_PORTABLE
        """Whether nothing names its dialect, and its SQL fits any."""

        declared = [folder for member in own[FileRole.PACKAGES] for folder in member.dependencies]
        local = [posixpath.normpath(paths.join(layout.root, folder)) for folder in declared if folder]
        packages = [
            each for each in layouts if each.host == layout.root or (each is not layout and (each.root or ".") in local)
        ]
        self.macros = Macros([layout, *packages], by_root)

        names = tuple(dict.fromkeys(package.file.name for package in packages))
        variables = next((member.variables[0] for member in own[FileRole.VARIABLES]), None) or file.variables
        ceilings = {name: ceiling for member in own[FileRole.PACKAGES] for name, ceiling in member.ceilings}
        base = DbtContext(file.name, "", warehouse.adapter, variables, file.dispatch, names, ceilings)
        overrides = own[FileRole.PROJECT][0].document.folder.settings.variables
        self._setting = _renderer(base, warehouse.dialect.name, overrides, memo)
        self.node_names = {member.name for member in own.nodes}
        installed = [by_root[package.root] for package in packages if package.host is not None]
        nodes = {member.name: member for each in installed for member in each.nodes}
        nodes = {name: member for name, member in nodes.items() if name not in self.node_names}
        self.installed_paths = {name: member.path for name, member in nodes.items()}
        self.installed_readers = nodes.keys() & readers_of_host(installed, own, variables)
        self._declaring = [by_root[each.root] for each in (*packages, layout)]
        versions = {each.file.name: _versions([by_root[each.root]]) for each in (*layouts, layout) if each.host is None}
        versions[file.name] = _versions([*installed, own])
        self.entries = {
            name if isinstance(name, str) else versions[file.name][name]: placed
            for each in (*installed, own)
            for member in each[FileRole.PROPERTIES]
            for name, placed in member.entries
        }
        self.facts = ProjectFacts(
            base,
            warehouse.dialect,
            warehouse.is_guess,
            {},
            versions,
            {name: member.layout.file.name for name, member in nodes.items()},
            len(names) < len(declared) or any(role is not FileRole.MACROS for _, role in layout.shared_folders),
            len(names) < len(declared) and any(member.may_bring_models for member in own[FileRole.PACKAGES]),
            {name: entry.alias for name, (entry, _, _) in self.entries.items() if entry.alias.isidentifier()}
            | {each.name: alias for each in own[FileRole.MODEL] if (alias := each.outline.settings.get("alias"))},
            dict(function for member in own[FileRole.PROPERTIES] for function in member.properties.functions),
            frozenset(member.name for each in self._declaring for role in FUNCTIONS for member in each[role]),
        )
        self.superseded_sources: dict[tuple[str, int], set[tuple[Word, Word]]] = {}
        """By the path and the start of their part, the source and the table of those that another replaces."""
        self.links = YamlLinks({}, {}, {}, ())

    def tables_of(self, entry: SourceEntry) -> list[SourceEntry]:
        """A source's whole list of tables may be a template."""
        return listed_tables(entry, self._setting(entry.identifier) or "") if entry.is_list else [entry]

    def find_sources(self) -> Work[None]:
        """Of several with one name, the last that is enabled counts."""
        yamls = (each for members in self._declaring for each in members[FileRole.PROPERTIES])
        found = []
        for member in (each for each in yamls if each.properties.sources):
            for start, part in member.parts:
                for entry in (each for given in part.properties.sources for each in self.tables_of(given)):
                    found.append(
                        (self.is_enabled(entry.table.config), (member.path, start), entry, self._source(entry))
                    )
                    yield
        found.sort(key=lambda each: each[0])
        winners = {each[2].call: each for each in found}
        for each in found:
            if winners[(entry := each[2]).call] is not each:
                self.superseded_sources.setdefault(each[1], set()).add((entry.source, entry.table.name))
        yield
        targets = {call: target for call, (*_, target) in winners.items()}
        databases = defaultdict(set)
        for target in targets.values():
            databases[target.schema.lower(), target.identifier.lower()].add(target.database)
        # A database that has no value, or that repeats the schema as Spark's must, only serves to tell two apart.
        for call, target in targets.items():
            is_alone = len(databases[target.schema.lower(), target.identifier.lower()]) == 1
            if is_alone and ("${" in target.database or target.database == target.schema):
                targets[call] = replace(target, database="")
        self.facts = replace(self.facts, sources=targets)

    def _source(self, entry: SourceEntry) -> RefTarget:
        database = self._setting(entry.database) or ""
        return RefTarget(
            self._setting(entry.schema) or entry.source.text,
            as_name(self._setting(entry.identifier) or entry.table.name.text),
            database="" if TARGET_DATABASE.fullmatch(database) or database == "None" else database,
        )

    def context_for(
        self, member: Member, asked: Iterable[Question], shapes: Mapping[Question, DbtShape]
    ) -> tuple[DbtContext, frozenset[str]]:
        """Also gives each name that was looked for among the macros."""
        questions = sorted({*asked, *[call.question for call in member.outline.relations]})
        config, hooks = self._config_of(member), list[tuple[str, str]]()
        if has_hooks(config):
            hooks = [(name, hook.text) for name in HOOKS for hook in config.pop(name, ())]
        wanted = [question.subject[0] for question in questions if question.topic is Topic.MACRO]
        reach = self.macros.reach(member.outline.calls.union(wanted, *[calls_in(text) for _, text in hooks]))
        is_enabled = self.is_enabled(config)
        switch = str(config.pop("enabled", ""))
        foreign = self._foreign_adapter(member, switch)
        context = replace(
            self._base_of(member.layout),
            columns=self.columns_of(member.name) if MODEL_COLUMNS in reach.names else None,
            adapter=foreign
            or self.facts.base.adapter
            or (dialects.stand_in_adapter(member.text) if self.is_portable else ""),
            is_foreign=bool(foreign),
            model="" if member.role is FileRole.PROJECT else member.name,
            is_enabled=is_enabled,
            is_switchable="var(" in switch,
            config=config,
            hooks=tuple(hooks),
            macros=reach.macros,
            targets=tuple([(question, target) for question in questions if (target := self.target_of(question))]),
            shapes=tuple([(question, shapes[question]) for question in questions if question in shapes]),
            is_snapshot=member.role is FileRole.SNAPSHOT,
            function=self.facts.functions.get(member.name) if member.role is FileRole.FUNCTION else None,
        )
        return context, reach.names

    def _columns(self, model: str) -> tuple[ColumnEntry, ...]:
        return self.entries[model].entry.columns if model in self.entries else ()

    def columns_of(self, model: str) -> dict[str, Config]:
        """What `model.columns` gives."""
        return {
            each.name.text: {"name": each.name.text, "description": each.description, "data_type": each.type or None}
            | {"quote": each.is_quoted, "meta": {}, "tags": []}
            | each.details
            for each in self._columns(model)
        }

    def types_of(self, member: Member) -> tuple[tuple[tuple[str, str], ...], bool]:
        """The types that are given to a node's columns, and whether dbt makes sure of them."""
        columns = self._columns(member.name)
        has_contract = bool(columns) and columns[0].has_contract
        found = () if has_contract else self.catalog.get(f"model.{member.layout.file.name}.{member.name}", ())
        types = {each.name.text.lower(): each.type for each in columns} | {e.name.lower(): e.type for e in found}
        return tuple([entry for entry in types.items() if entry[1] and "{" not in entry[1]]), has_contract

    def seed_types(self, member: Member) -> dict[str, str]:
        """By name in lower case."""
        given = self._config_of(member).get("column_types")
        types = given.items() if isinstance(given, dict) else ()
        return {str(name).lower(): text for name, text in types if isinstance(text, str) and "{" not in text}

    def _base_of(self, layout: ProjectLayout) -> DbtContext:
        """A package has its own variables, unless the project gives them values."""
        base, name = self.facts.base, layout.file.name
        if layout.host is None:
            return base
        scoped = base.variables.get(name)
        variables = layout.file.variables | base.variables | (scoped if isinstance(scoped, dict) else {})
        return replace(base, project=name, variables=variables, packages=(base.project, *base.packages))

    def stored_name(self, member: Member) -> tuple[str, str]:
        """The schema and the alias that a node is given. Each is empty unless it is known."""
        config = self._config_of(member)
        config |= member.outline.settings if member.role in TEMPLATES else {}
        values = (config.get("target_schema") or config.get("schema"), config.get("alias"))
        schema, alias = [self._setting(each) or "" if isinstance(each, str) else "" for each in values]
        return "" if "${" in schema else schema, "" if "${" in alias else alias

    def hook_homes(self, member: Member) -> tuple[HookHome, ...]:
        """In the order of the context's hooks."""
        placed = self.entries.get(member.name) if member.role in NODES else None
        given = [(member.config, paths.join(member.layout.root, PROJECT_FILE), 0)] if has_hooks(member.config) else []
        given += (
            [(placed.entry.config, placed.path, placed.origin)] if placed and has_hooks(placed.entry.config) else []
        )
        return tuple(
            HookHome(span and Location(path, origin + span[0], origin + span[1]), config is member.config)
            for name in (HOOKS if given else ())
            for config, path, origin in given
            for _, span in config.get(name, ())
        )

    def _config_of(self, member: Member) -> Config:
        return self._config_with(member.config, member.layout, member.path, member.role, member.name)

    def _snapshot_config(self, layout: ProjectLayout, path: str, name: str) -> Config:
        """For one that YAML alone defines."""
        return self._config_with(layout.config_of(path, FileRole.SNAPSHOT, name), layout, path, FileRole.SNAPSHOT, name)

    def _config_with(self, shared: Config, layout: ProjectLayout, path: str, role: FileRole, name: str) -> Config:
        configs = [shared, self.entries[name].entry.config] if role in NODES and name in self.entries else [shared]
        if layout.host is not None:
            given = self._layout.config_for(layout, path, role, name)
            configs.append({setting: value for setting, value in given.items() if setting not in HOOKS})
        return merged(configs)

    def is_enabled(self, config: Config) -> bool:
        return "enabled" not in config or (self._setting(str(config["enabled"])) or "").lower() != "false"

    def is_disabled(self, member: Member) -> bool:
        """As far as YAML says."""
        return not self.is_enabled(self._config_of(member))

    def snapshot_columns(self, layout: ProjectLayout, path: str, name: str) -> tuple[AddedColumn, ...] | None:
        """For a snapshot that YAML alone defines."""

        def render(value: object) -> object:
            return (self._setting(value) or "${unknown}") if isinstance(value, str) and value else value

        return snapshot_columns(self._snapshot_config(layout, path, name), render)

    def snapshot_hook_words(self, member: Member) -> tuple[str, ...]:
        """The hooks of the snapshots that a YAML file defines are not rendered."""
        configs = (
            self._snapshot_config(member.layout, member.path, word.text) for word, _ in member.properties.snapshots
        )
        texts = [hook.text for config in configs for name in HOOKS for hook in config.get(name, ())]
        texts += [macro.source for macro in self.macros.reach(frozenset().union(*map(calls_in, texts))).macros]
        return tuple(sorted(set(re.findall(r"\w+", " ".join(texts).lower()))))

    def doc(self, name: str) -> str:
        return self.docs.get(name, "")

    def model_of(self, model: str, version: str) -> str:
        return self.facts.versions[self.facts.base.project][model, version]

    def source_table(self, source: str, table: str) -> tuple[RefTarget, list[CatalogColumn] | None]:
        return self.facts.sources[source, table], self.catalog.get(f"source.{self.facts.base.project}.{source}.{table}")

    def key_purposes(self, model: str) -> dict[str, str]:
        return self.links.key_purposes.get(model, {})

    def element_of(self, name: ElementName) -> Element | None:
        return name.meaning(self.links.elements)

    def may_declare(self, name: ElementName) -> bool:
        return bool(self.facts.may_lack_models or self.facts.installed_nodes) or name.is_declared(self.links.elements)

    def may_be_in_package(self, model: str) -> bool:
        """A name that is close to one of the project's own is taken for a slip."""
        return self.facts.may_lack_models and model not in self.node_names and not closest(model, self.node_names)

    def _foreign_adapter(self, member: Member, switch: str) -> str:
        """The adapter that a model is written for, if that is not the project's and the user has given no dialect."""
        if not (allowed := dialects.adapters_allowed_by(dialects.switch_in(member.text) or switch)):
            return ""
        own = self.facts.base.adapter or adapter_of(self.facts.dialect.name)
        if own in allowed or member.document.stated_dialect(self._flag):
            return ""
        return next((adapter for adapter in allowed if dialect_of(adapter) in DIALECTS), "")

    def node_of(self, question: Question) -> str:
        """The node that a `ref` means, if it is this project's or an installed package's."""
        target = self.target_of(question)
        if target is None:
            return question.subject[1] if question.topic is Topic.REF else ""
        return target.identifier if target.schema == REF_SCHEMA and not target.database else ""

    def target_of(self, question: Question) -> RefTarget | None:
        """None where a call means what it says."""
        facts = self.facts
        if question.topic is Topic.SOURCE:
            return facts.sources.get((question.subject[0], question.subject[1]))
        if question.topic is not Topic.REF:
            return None
        package, name, version = question.subject
        if facts.installed_nodes.get(facts.versions[facts.base.project].get((name, version), name)) == package:
            package = ""
        if (versions := facts.versions.get(package or facts.base.project)) is None:
            return RefTarget(package, name)
        if package not in ("", facts.base.project):
            model = versions.get((name, version), f"{name}_v{version}" if version else name)
            return RefTarget(REF_SCHEMA, model, database=package)
        model = versions.get((name, version), name)
        if (name, version) in versions or (name in facts.aliases and not version):
            return RefTarget(REF_SCHEMA, model, facts.aliases.get(model, ""))
        return None


def _renderer(
    base: DbtContext, dialect: str, overrides: Mapping[str, object], memo: Memo
) -> Callable[[str], str | None]:
    known = _rendered_settings(repr((base, dialect, overrides)))

    def render(text: str) -> str | None:
        if "{" not in text:
            return text.strip()
        if text not in known:
            known[text] = memo.call(render_setting, text, base, dialect, overrides)
        return known[text]

    return render


@lru_cache(maxsize=64)
def _rendered_settings(context_key: str) -> dict[str, str | None]:
    """A project is put together again after each edit of a macro, and its YAML should not be rendered again."""
    return {}


def _versions(projects: list[MembersByRole]) -> dict[tuple[str, str], str]:
    models = {}
    versions = [v for each in projects for member in each[FileRole.PROPERTIES] for v in member.properties.versions]
    nodes = {member.name for each in projects for member in each.nodes} if versions else set()
    for version in versions:
        numbered = f"{version.model}_v{version.number}"
        model = version.file or (version.model if version.is_latest and numbered not in nodes else numbered)
        models[version.model, version.number] = model
        if version.is_latest:
            models[version.model, ""] = model
    return models
