"""What each file of a project tells the others, and the part of that which one file needs."""

import re
from collections import defaultdict
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import astuple

from headwater.base import paths
from headwater.sources.dataform.constants import UNKNOWN

CONFIG = "dataform.projectConfig."
_WORD = re.compile(r"\w+")


class Target(Struct, frozen=True, array_like=True):
    """An action's name as `ref` knows it: without the project's prefix and suffixes. A default is left empty."""

    database: str
    schema: str
    name: str
    type: str


class DataformFacts(Struct, frozen=True):
    values: dict[str, str] = {}
    """Settings, or an include's constants, as JavaScript names them."""
    targets: tuple[Target, ...] = ()
    is_settings: bool = False


class Project:
    def __init__(self) -> None:
        self.values: dict[str, str] = {}
        self._targets: defaultdict[str, list[Target]] = defaultdict(list)
        """By the first word of the name."""

    def add(self, facts: DataformFacts) -> None:
        self.values |= facts.values
        for target in facts.targets:
            self._targets[next(iter(_WORD.findall(target.name)), "")].append(target)

    def seen_from(self, text: str, variables: Mapping[str, object]) -> tuple[dict[str, str], tuple[Target, ...]]:
        """The values and targets that a text may name, so that a change to others does not have it parsed again."""
        words = set(_WORD.findall(text))
        values = self.values | {f"{CONFIG}vars.{name}": str(value) for name, value in variables.items()}
        own = {
            name: _filled(value, values)
            for name, value in values.items()
            if name.rpartition(".")[2] in words or name.rpartition(".")[0] + "." == CONFIG
        }
        # A name may be put together from a variable or an include's constant.
        words.update(word for value in own.values() for word in _WORD.findall(value))
        targets = (target for word in sorted(words & self._targets.keys()) for target in self._targets[word])
        return own, tuple(Target(*(_filled(part, values) for part in astuple(each))) for each in targets)


def _filled(text: str, values: Mapping[str, str]) -> str:
    # Twice, as an include's constant may hold a setting.
    for _ in range(2):
        text = UNKNOWN.sub(lambda found: values.get(found[1], found[0]), text)
    return text


def projects_of(files: Mapping[str, DataformFacts]) -> dict[str, Project]:
    """By root. Files below no settings make one project, under the empty root."""
    projects = {paths.parent(path): Project() for path, facts in files.items() if facts.is_settings} | {"": Project()}
    for path, facts in files.items():
        projects[root_of(path, projects)].add(facts)
    return projects


def root_of(path: str, projects: Mapping[str, Project]) -> str:
    return next((folder for folder in paths.ancestors(paths.parent(path)) if folder in projects), "")
