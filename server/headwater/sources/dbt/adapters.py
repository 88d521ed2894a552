"""Chooses the dialect and the adapter of a dbt project."""

import posixpath
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from headwater.base import paths
from headwater.base.work import Work
from headwater.dialects.detection import is_plain, summed
from headwater.dialects.table import DIALECTS
from headwater.sources.dbt import dialects
from headwater.sources.dbt.layout import FileRole, ProjectLayout
from headwater.sources.dbt.members import Member, MembersByRole, in_steps
from headwater.sources.plans import DialectChoice, DialectSource
from headwater.templating.dbt.context import dialect_of


class Warehouse(NamedTuple):
    dialect: DialectChoice
    adapter: str
    """Empty unless a profile names one that agrees with the dialect."""
    is_guess: bool


def warehouse_of(layout: ProjectLayout, by_root: Mapping[str, MembersByRole], flag: str | None) -> Work[Warehouse]:
    own, adapters = by_root[layout.root], _adapters(layout, by_root.values())
    document = own[FileRole.PROJECT][0].document
    adapter, named = adapters[0], dialect_of(adapters[0])
    if stated := document.stated_dialect(flag):
        return Warehouse(stated, adapter if named == stated.name else "", False)
    if named in DIALECTS:
        is_guess = len(set(map(dialect_of, adapters))) > 1
        return Warehouse(DialectChoice(named, DialectSource.SETTINGS), adapter, is_guess)
    hints = map(document.folder.hints.get, paths.ancestors(paths.parent(document.relative_path)))
    if hint := next(filter(None, hints), None):
        return Warehouse(DialectChoice(hint, DialectSource.DETECTED), adapter, False)
    configs = {
        entry.name.text: entry.config for member in own[FileRole.PROPERTIES] for entry in member.properties.nodes
    }
    found = []
    for members in in_steps(own[FileRole.MODEL]):
        found += [each.clues for each in members if each.clues and _is_portable(each, configs.get(each.name, {}))]
        yield
    guessed = dialects.guess(total := summed(found))
    return Warehouse(DialectChoice(guessed, DialectSource.DETECTED), adapter, not is_plain(guessed, total))


def _is_portable(model: Member, own: Mapping[str, object]) -> bool:
    """One that YAML enables only for some adapters says nothing of the project's."""
    return not dialects.asks_for_adapter(str(own.get("enabled", model.config.get("enabled", ""))))


def _adapters(layout: ProjectLayout, projects: Iterable[MembersByRole]) -> list[str]:
    """From the nearest profiles that hold the project's profile."""
    profiles = [member for members in projects for member in members[FileRole.PROFILES]]
    profiles.sort(key=lambda member: (-len(posixpath.commonprefix([member.path, layout.root + "/"])), len(member.path)))
    return next(filter(None, (member.adapters.get(layout.file.profile) for member in profiles)), [""])
