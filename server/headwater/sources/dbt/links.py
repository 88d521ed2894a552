"""What one YAML or fixture file of a project needs from the others, to tell whose columns it names."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from headwater.base.work import Work
from headwater.sources.dbt.configs import Config, merged
from headwater.sources.dbt.layout import NODES, UNIT_TESTS, FileRole
from headwater.sources.dbt.members import Member, MembersByRole, PlacedEntry
from headwater.sources.dbt.properties import Reader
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
    members: MembersByRole, entries: Mapping[str, PlacedEntry], is_enabled: Callable[[Config], bool]
) -> Work[YamlLinks]:
    yamls = members[FileRole.PROPERTIES]
    links = YamlLinks({}, {}, defaultdict(set), tuple(each for member in yamls for each in member.properties.elements))
    keyed = {name for name, (entry, _, _) in entries.items() if entry.config and KEY_SETTINGS & entry.config.keys()}
    has_shared_keys = bool(members[FileRole.PROJECT][0].layout.file.keys)
    for member, role, name in _nodes(members.all) if keyed or has_shared_keys else ():
        if not has_shared_keys and name not in keyed:
            continue
        own = entries[name].entry.config if name in entries else {}
        is_snapshot = role is FileRole.SNAPSHOT
        shared = member.config if role is member.role else member.layout.config_of(member.path, role, name)
        given = merged([shared, own])
        settings = member.outline.settings if member.role in (FileRole.MODEL, FileRole.SNAPSHOT) else {}
        config = ({"materialized": "seed"} if role is FileRole.SEED else {}) | given | settings
        used = key_settings(config, is_snapshot=is_snapshot)
        links.key_purposes[name] = key_settings(given, is_snapshot=is_snapshot) | used
        keys = member.layout.keys_of(member.path, role, name) if is_enabled(config) else []
        in_force = used.keys() - own.keys() - settings.keys()
        links.project_keys[name] = tuple(
            Snippet(used[key.setting], key.span) for key in keys if key.setting in in_force
        )
        yield
    for member in yamls:
        for reader in member.properties.readers:
            if reader.fixture and is_enabled(reader_config(member, reader)):
                links.fixtures[reader.fixture].update(call.question for call in reader.inputs)
    return links


def reader_config(member: Member, reader: Reader) -> Config:
    """What `dbt_project.yml` sets for a unit test."""
    name = f"{reader.model}/{reader.name.text}"
    return member.layout.test_config(member.path, UNIT_TESTS, name) if reader.model else {}


def _nodes(members: Sequence[Member]) -> Iterator[tuple[Member, FileRole, str]]:
    for member in members:
        if member.role in NODES:
            yield member, member.role, member.name
        elif member.role is FileRole.PROPERTIES:
            yield from ((member, FileRole.SNAPSHOT, word.text) for word, _ in member.properties.snapshots)
