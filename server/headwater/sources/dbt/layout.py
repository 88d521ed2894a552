"""Reads `dbt_project.yml`, and gives each file below it a role."""

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum, auto
from functools import cached_property
from itertools import accumulate, chain
from typing import Any, NamedTuple

from headwater.base import paths
from headwater.model.problems import Problem
from headwater.sources.dbt.configs import Config, WrittenHook, config_in, hooks_in, merged, restore_hooks
from headwater.sources.dbt.snippets import KeyValue, key_values
from headwater.sources.memo import NO_MEMO, Memo
from headwater.templating.dbt.context import HOOKS
from headwater.templating.dbt.yaml_tree import MAX_DEPTH, YamlError, YamlNode, read_yaml

PROJECT_FILE = "dbt_project.yml"
PROFILES_FILE = "profiles.yml"
CATALOG_FILE = "catalog.json"
_MAX_KNOWN_FILES = 256
JINJA_ENDINGS = (".j2", ".jinja", ".jinja2")


class FileRole(IntEnum):
    PROJECT = auto()
    VARIABLES = auto()
    PACKAGES = auto()
    PROFILES = auto()
    CATALOG = auto()
    MODEL = auto()
    PYTHON_MODEL = auto()
    SNAPSHOT = auto()
    QUERY = auto()
    """A singular test."""
    ANALYSIS = auto()
    SEED = auto()
    FIXTURE = auto()
    """The rows of unit tests, as CSV."""
    FUNCTION = auto()
    SCRIPT_FUNCTION = auto()
    """A function in Python or JavaScript."""
    MACROS = auto()
    PROPERTIES = auto()
    DOCS = auto()
    UNUSED = auto()
    """Such as what dbt has built. It is not read as plain SQL either."""


NODES = frozenset({FileRole.MODEL, FileRole.PYTHON_MODEL, FileRole.SNAPSHOT, FileRole.SEED})
FUNCTIONS = frozenset({FileRole.FUNCTION, FileRole.SCRIPT_FUNCTION})
TEMPLATES = frozenset({FileRole.MODEL, FileRole.SNAPSHOT, FileRole.QUERY, FileRole.ANALYSIS, FileRole.FUNCTION})

_NAMED_FILES = {
    PROJECT_FILE: FileRole.PROJECT,
    "packages.yml": FileRole.PACKAGES,
    "dependencies.yml": FileRole.PACKAGES,
    "vars.yml": FileRole.VARIABLES,
}
# The section of `dbt_project.yml` that configures each role.
_SECTIONS = {
    FileRole.MODEL: "models",
    FileRole.PYTHON_MODEL: "models",
    FileRole.SEED: "seeds",
    FileRole.SNAPSHOT: "snapshots",
    FileRole.FUNCTION: "functions",
}
DATA_TESTS, UNIT_TESTS = ("tests", "data_tests"), ("unit_tests",)
_ANYWHERE = {".yml": FileRole.PROPERTIES, ".yaml": FileRole.PROPERTIES, ".md": FileRole.DOCS}
# The settings that name folders, newest first; the default; and the role of each ending there.
_FOLDERS: tuple[tuple[tuple[str, ...], str, dict[str, FileRole]], ...] = (
    (("model-paths", "source-paths"), "models", {".sql": FileRole.MODEL, ".py": FileRole.PYTHON_MODEL}),
    (("seed-paths", "data-paths"), "seeds", {".csv": FileRole.SEED}),
    (("snapshot-paths",), "snapshots", {".sql": FileRole.SNAPSHOT}),
    (
        ("function-paths",),
        "functions",
        {".sql": FileRole.FUNCTION, ".py": FileRole.SCRIPT_FUNCTION, ".js": FileRole.SCRIPT_FUNCTION},
    ),
    (("macro-paths",), "macros", {".sql": FileRole.MACROS}),
    (("analysis-paths",), "analyses", {".sql": FileRole.ANALYSIS}),
    (("test-paths",), "tests", {".sql": FileRole.QUERY}),
    (("docs-paths",), "", {}),
)


@dataclass(frozen=True)
class ProjectSettings:
    name: str
    profile: str
    folders: tuple[tuple[str, dict[str, FileRole]], ...]
    """The role of each ending, by a prefix of the path. The longest prefix comes first."""
    target: str
    """Like `installed`, a relative folder with a final slash."""
    installed: tuple[str, ...]
    variables: dict[str, Any] = field(default_factory=dict)
    dispatch: dict[str, list[str]] = field(default_factory=dict)
    configs: tuple[tuple[str, Config], ...] = ()
    """Each after what it is for: a section, then folders and a name, as in `models/staging/`. Outer ones first.

    Those for a package start with its name and a colon.
    """
    keys: tuple[tuple[str, KeyValue], ...] = ()
    """Likewise."""
    run_hooks: tuple[WrittenHook, ...] = ()
    allows_jinja_endings: bool = False
    problems: tuple[Problem, ...] = ()

    def __post_init__(self) -> None:
        for _, config in self.configs:
            restore_hooks(config)

    @property
    def holds_sql(self) -> bool:
        return bool(self.keys or self.run_hooks) or any(name in HOOKS for _, config in self.configs for name in config)

    @cached_property
    def numbers(self) -> dict[str, list[int]]:
        """Where in `configs` each prefix is."""
        numbers: dict[str, list[int]] = {}
        for number, (prefix, _) in enumerate(self.configs):
            numbers.setdefault(prefix, []).append(number)
        return numbers

    @cached_property
    def configured_sections(self) -> frozenset[str]:
        return frozenset(prefix.partition("/")[0] for prefix, _ in self.configs)

    def configs_at(self, name: str) -> list[tuple[str, Config]]:
        """Those whose prefix starts a name."""
        prefixes = accumulate([f"{part}/" for part in name.split("/")[:-1]])
        return [self.configs[each] for each in sorted(chain(*filter(None, map(self.numbers.get, prefixes))))]


_known_files: dict[str, ProjectSettings] = {}


def read_project_file(text: str, memo: Memo = NO_MEMO) -> ProjectSettings:
    if (settings := _known_files.get(text)) is None:
        if len(_known_files) >= _MAX_KNOWN_FILES:
            _known_files.clear()
        settings = _known_files[text] = memo.call(_settings_in, text)
    return settings


def _settings_in(text: str) -> ProjectSettings:
    tree, problems = read_yaml(text)
    try:
        return _project_file(tree, problems)
    except YamlError as error:
        return _project_file(read_yaml("")[0], (error.problem,))


def _project_file(tree: YamlNode, problems: tuple[Problem, ...]) -> ProjectSettings:
    name = tree["name"].text or "project"
    sections = dict.fromkeys((*_SECTIONS.values(), *DATA_TESTS, *UNIT_TESTS))
    levels = [each for section in sections for each in _levels(tree, section, name)]
    return ProjectSettings(
        name=name,
        profile=tree["profile"].text,
        folders=tuple(sorted(_folders(tree), key=lambda entry: -len(entry[0]))),
        target=_prefix(tree["target-path"].text) or "target/",
        installed=(_prefix(tree["packages-install-path"].text) or "dbt_packages/", "dbt_modules/"),
        variables=_variables(tree, name),
        dispatch={
            entry["macro_namespace"].text: [package.text for package in entry["search_order"]]
            for entry in tree["dispatch"]
        },
        configs=tuple((prefix, config) for prefix, node in levels if (config := config_in(node))),
        keys=tuple((prefix, key) for prefix, node in levels for key in key_values(node)),
        run_hooks=(*hooks_in(tree["on-run-start"]), *hooks_in(tree["on-run-end"])),
        allows_jinja_endings=tree["flags"]["allow_jinja_file_extensions"].plain() is True,
        problems=problems,
    )


def read_variables_file(text: str, project: str) -> tuple[dict[str, Any], tuple[Problem, ...]]:
    tree, problems = read_yaml(text)
    try:
        return _variables(tree, project), problems
    except YamlError as error:
        return {}, (error.problem,)


def _variables(tree: YamlNode, project: str) -> dict[str, Any]:
    variables = {key: node.plain() for key, node in tree["vars"].items()}
    scoped = variables.get(project)
    return variables | scoped if isinstance(scoped, dict) else variables


def without_jinja_ending(path: str) -> str:
    """Only SQL and Markdown may have one."""
    stem, ending = posixpath.splitext(path)
    return stem if ending.lower() in JINJA_ENDINGS and stem.lower().endswith((".sql", ".md")) else path


def _levels(tree: YamlNode, section: str, project: str) -> Iterator[tuple[str, YamlNode]]:
    yield f"{section}/", tree[section]
    packages = ((key, node) for key, node in tree[section].items() if not key.startswith("+"))
    pending = [(f"{section}/" if key == project else f"{key}:{section}/", node) for key, node in packages]
    for prefix, node in pending:
        yield prefix, node
        if prefix.count("/") < MAX_DEPTH:
            pending += [(f"{prefix}{key}/", child) for key, child in node.items() if not key.startswith("+")]


def _folders(tree: YamlNode) -> list[tuple[str, dict[str, FileRole]]]:
    folders = []
    for settings, default, roles in _FOLDERS:
        stated = [node.text for setting in settings for node in tree[setting] if "{{" not in node.text]
        for prefix in map(_prefix, stated or filter(None, [default])):
            folders.append((prefix, roles | _ANYWHERE))
            if default == "tests":
                folders += [
                    (prefix + "generic/", {".sql": FileRole.MACROS}),
                    (prefix + "fixtures/", {".sql": FileRole.UNUSED, ".csv": FileRole.FIXTURE}),
                ]
    return folders


def _prefix(folder: str) -> str:
    """Empty for the project's own folder, and for a name that is a template."""
    folder = posixpath.normpath(folder.replace("\\", "/"))
    return "" if folder == "." or "{{" in folder else folder + "/"


class ProjectLayout(NamedTuple):
    """A dbt project in its folder."""

    root: str
    file: ProjectSettings
    host: str | None = None
    """The root of the project into which it is installed as a package."""

    def relative(self, path: str) -> str:
        return (paths.below(self.root, path) or "") if self.root else path

    @property
    def shared_folders(self) -> list[tuple[str, FileRole | None]]:
        """The folders outside its own that it reads, each with the role of the SQL there."""
        outside = ((prefix, roles) for prefix, roles in self.file.folders if prefix.startswith("../"))
        return [(posixpath.normpath(paths.join(self.root, prefix)), roles.get(".sql")) for prefix, roles in outside]

    def nested(self, root: str, file: ProjectSettings) -> "ProjectLayout | None":
        """A project in a folder below this one. None for a copy that dbt made, or a package's own test project."""
        relative = self.relative(root) + "/"
        if self.host is not None or relative.startswith(self.file.target):
            return None
        return ProjectLayout(root, file, self.root if relative.startswith(self.file.installed) else None)

    def claims(self, path: str) -> bool:
        return self.role_of(path) is not None

    def role_of(self, path: str) -> FileRole | None:
        """None for a file that dbt does not read."""
        relative = self.relative(path)
        if relative.startswith((self.file.target, *self.file.installed)):
            return (
                FileRole.CATALOG
                if relative == self.file.target + CATALOG_FILE and self.host is None
                else FileRole.UNUSED
            )
        role = FileRole.PROFILES if paths.name_of(relative) == PROFILES_FILE else _NAMED_FILES.get(relative)
        plain = without_jinja_ending(relative) if self.file.allows_jinja_endings else relative
        ending = posixpath.splitext(plain)[1].lower()
        for prefix, roles in self.file.folders:
            if role is None and relative.startswith(prefix):
                role = roles.get(ending)
        is_of_use = self.host is None or role in (
            *NODES,
            *FUNCTIONS,
            FileRole.PROJECT,
            FileRole.MACROS,
            FileRole.PROPERTIES,
        )
        return role if is_of_use else FileRole.UNUSED

    def config_of(self, path: str, role: FileRole, name: str) -> Config:
        """What `dbt_project.yml` sets for a node that a file defines."""
        if role is FileRole.PROJECT:
            return {"post_hook": self.file.run_hooks}
        if role is FileRole.QUERY and any(prefix == f"{self._top(path)}generic/" for prefix, _ in self.file.folders):
            return self.test_config(path, DATA_TESTS, name)
        is_configured = _SECTIONS.get(role) in self.file.configured_sections
        return self._config_at([self._full_name(path, role, name)]) if is_configured else {}

    def config_for(self, package: "ProjectLayout", path: str, role: FileRole, name: str) -> Config:
        """What this project sets for a node of a package."""
        return self._config_at([f"{package.file.name}:{package._full_name(path, role, name)}"])

    def test_config(self, path: str, sections: Iterable[str], name: str) -> Config:
        if self.file.configured_sections.isdisjoint(sections):
            return {}
        folder = posixpath.dirname(self.relative(path).removeprefix(self._top(path)))
        return self._config_at([posixpath.join(section, folder, name, "") for section in sections])

    def keys_of(self, path: str, role: FileRole, name: str) -> list[KeyValue]:
        """Those of `config_of`, with their places."""
        configs = self.file.configs_at(self._full_name(path, role, name)) if self.file.keys else []
        innermost = {setting: prefix for prefix, config in configs for setting in config}
        return [key for prefix, key in self.file.keys if innermost.get(key.setting) == prefix]

    def _config_at(self, names: list[str]) -> Config:
        return merged([config for name in names for _, config in self.file.configs_at(name)])

    def _top(self, path: str, role: FileRole | None = None) -> str:
        relative = self.relative(path)
        for prefix, roles in self.file.folders:
            if relative.startswith(prefix) and (role is None or role in roles.values()):
                return prefix
        return ""

    def _full_name(self, path: str, role: FileRole, name: str) -> str:
        stem, ending = posixpath.splitext(self.relative(path).removeprefix(self._top(path, role)))
        # The file of a `snapshot` block counts as one more folder.
        folder = stem if role is FileRole.SNAPSHOT and ending.lower() not in _ANYWHERE else posixpath.dirname(stem)
        return posixpath.join(_SECTIONS[role], folder, name, "") if role in _SECTIONS else ""

    def verdict(self, path: str) -> bool | None:
        """What dbt builds and installs is ignored by git, and still read in part."""
        relative = self.relative(path)
        if not relative.endswith("/"):
            role = self.role_of(path)
            is_forced = self.host is not None or role in (FileRole.CATALOG, FileRole.PROFILES)
            return False if role is FileRole.UNUSED else is_forced or None
        if self.host is not None:
            return any(prefix.startswith(relative) or relative.startswith(prefix) for prefix, _ in self.file.folders)
        for built in (self.file.target, *self.file.installed):
            if relative.startswith(built):
                return relative.count("/") - built.count("/") <= (built != self.file.target)
        return None
