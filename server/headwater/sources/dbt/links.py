"""What one YAML or fixture file of a project needs from the others, to tell whose columns it names."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from headwater.sources.dbt.configs import Config, merged
from headwater.sources.dbt.contents import Reader
from headwater.sources.dbt.layout import NODES, UNIT_TESTS, FileRole
from headwater.sources.dbt.members import Member
from headwater.sources.dbt.semantics import Element
from headwater.sources.dbt.snippets import Snippet
from headwater.templating.dbt.context import Question
from headwater.templating.dbt.keys import KEY_SETTINGS, key_settings


class YamlLinks(NamedTuple):
    key_purposes: dict[str, dict[str, str]]
    """For each node whose own YAML has keys, the settings that dbt may use."""
    project_keys: dict[str, tuple[Snippet, ...]]
    """For each node, the keys of `dbt_project.yml` that dbt uses."""
    fixtures: dict[str, set[Question]]
    """The relations whose rows each fixture gives."""
    elements: tuple[Element, ...]


def link_yaml(
    members: Sequence[Member], configs: Mapping[str, Config], is_enabled: Callable[[Config], bool]
) -> YamlLinks:
    """`configs` has what each node's own YAML sets."""
    yamls = [member for member in members if member.role is FileRole.PROPERTIES]
    links = YamlLinks({}, {}, defaultdict(set), tuple(each for member in yamls for each in member.properties.elements))
    for member, role, name in _nodes(members):
        own, is_snapshot = configs.get(name, {}), role is FileRole.SNAPSHOT
        if not member.layout.file.keys and KEY_SETTINGS.isdisjoint(own):
            continue
        given = merged([member.layout.config_of(member.path, role, name), own])
        settings = member.settings if member.role in (FileRole.MODEL, FileRole.SNAPSHOT) else {}
        config = ({"materialized": "seed"} if role is FileRole.SEED else {}) | given | settings
        used = key_settings(config, is_snapshot=is_snapshot)
        links.key_purposes[name] = key_settings(given, is_snapshot=is_snapshot) | used
        keys = member.layout.keys_of(member.path, role, name) if is_enabled(config) else []
        in_force = used.keys() - own.keys() - settings.keys()
        links.project_keys[name] = tuple(
            Snippet(used[key.setting], key.span) for key in keys if key.setting in in_force
        )
    for reader in (each for member in yamls for each in readers_in_force(member, is_enabled) if each.fixture):
        links.fixtures[reader.fixture].update(call.question for call in reader.inputs)
    return links


def readers_in_force(member: Member, is_enabled: Callable[[Config], bool]) -> Iterator[Reader]:
    for reader in member.properties.readers:
        name = f"{reader.model}/{reader.name.text}"
        if not reader.model or is_enabled(member.layout.test_config(member.path, UNIT_TESTS, name)):
            yield reader


def _nodes(members: Sequence[Member]) -> Iterator[tuple[Member, FileRole, str]]:
    for member in members:
        if member.role in NODES:
            yield member, member.role, member.name
        elif member.role is FileRole.PROPERTIES:
            yield from ((member, FileRole.SNAPSHOT, word.text) for word, _ in member.properties.snapshots)
