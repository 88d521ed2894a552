"""Which files of a dbt project need new plans, now that it has been put together again."""

from collections.abc import Collection

from msgspec.structs import replace

from headwater.sources.dbt.layout import TEMPLATES, FileRole
from headwater.sources.dbt.members import Member, PlacedEntry
from headwater.sources.dbt.project import Project
from headwater.sources.plans import render_alike
from headwater.templating.dbt.context import Question, Topic

_DESCRIBING = frozenset({FileRole.PROPERTIES, FileRole.PROJECT, FileRole.FIXTURE})


class ProjectChange:
    def __init__(self, old: Project | None, new: Project) -> None:
        self._is_total = old is None or _basis(old) != _basis(new) or not render_alike(old.facts.base, new.facts.base)
        old = old or new
        self._old, self._new = old, new
        self._macros = new.macros.changed_since(old.macros)
        self._nodes = {name for name, placed in new.entries.items() if _differs(old.entries.get(name), placed)}
        self._nodes |= old.entries.keys() - new.entries.keys()
        self._has_new_relations = old.facts != new.facts
        self._has_new_descriptions = (old.docs, old.links, old.superseded_sources) != (
            new.docs,
            new.links,
            new.superseded_sources,
        ) or (new.facts.may_lack_models and old.node_names != new.node_names)

    def affects(self, member: Member, asked: Collection[Question], macro_names: Collection[str]) -> bool:
        """`asked` is from its last rendering, and `macro_names` were looked for in its last plan."""
        if self._is_total or member.name in self._nodes:
            return True
        if self._macros:
            wanted = [question.subject[0] for question in asked if question.topic is Topic.MACRO]
            if not (self._macros.isdisjoint(macro_names) and self._macros.isdisjoint(wanted)):
                return True
        if member.role in TEMPLATES:
            written = (call.question for call in member.outline.relations)
            return self._has_new_relations and any(map(self._has_new_answer, (*asked, *written)))
        if member.role is FileRole.PROPERTIES and member.properties.snapshots and (self._macros or self._nodes):
            return True
        return self._has_new_relations or (self._has_new_descriptions and member.role in _DESCRIBING)

    def _has_new_answer(self, question: Question) -> bool:
        """An undeclared source is given the names that resemble it."""
        target = self._new.target_of(question)
        return target != self._old.target_of(question) or (target is None and question.topic is Topic.SOURCE)


def _differs(old: PlacedEntry | None, new: PlacedEntry) -> bool:
    return old != new or not render_alike(old.entry, new.entry)


def _basis(project: Project) -> object:
    """What every file depends on. The answers to `ref` and `source` concern only those that ask."""
    return replace(project.facts, sources={}, versions={}, aliases={}), project.installed_paths, project.catalog
