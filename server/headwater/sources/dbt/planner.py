"""Gives each file of each dbt project a plan, and a new one whenever something that it uses has changed."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from copy import copy
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, Self

from msgspec.structs import replace

from headwater.base import paths
from headwater.base.work import Work
from headwater.index.components import reachable
from headwater.index.index import Index
from headwater.sources.dbt.changes import ProjectChange
from headwater.sources.dbt.dialects import PORTABLE
from headwater.sources.dbt.layout import (
    PROFILES_FILE,
    PROJECT_FILE,
    TEMPLATES,
    FileRole,
    ProjectLayout,
    read_project_file,
    without_jinja_ending,
)
from headwater.sources.dbt.members import READ_AHEAD, Member, MembersByRole, in_steps
from headwater.sources.dbt.packages import named_in
from headwater.sources.dbt.plans import definition_plan, hooked_plan, template_plan
from headwater.sources.dbt.project import Project, build_project
from headwater.sources.dbt.shapes import shape_in
from headwater.sources.hosts import HostSource
from headwater.sources.memo import NO_MEMO, Memo
from headwater.sources.plans import DialectChoice, DialectSource, LoadPlan
from headwater.sources.projects import Emit
from headwater.sources.source import Document
from headwater.templating.dbt.context import DbtShape, Question, Topic
from headwater.templating.results import Rendered

MAX_ROUNDS = 100
"""How long a chain of models may be in which each asks for the columns of the one before."""
_PAUSES_IN_STEP = 8
_ancestors = lru_cache(maxsize=1024)(paths.ancestors)


class _TemplateRequests(NamedTuple):
    """What a template has asked for while it was rendered, and the shapes that it was given."""

    asked: tuple[Question, ...] = ()
    shapes: Mapping[Question, DbtShape] = {}


_NO_REQUESTS = _TemplateRequests()


class _Job(NamedTuple):
    """Work under way. It is dropped when a file changes, and its path is then marked again."""

    work: Work[None]
    path: str = ""
    marks: set[str] | None = None


class DbtPlanner:
    def __init__(
        self, documents: Mapping[str, Document], emit: Emit, flag: Callable[[], str | None], memo: Memo
    ) -> None:
        self._memo = memo
        self._job: _Job | None = None
        self._flag = flag
        self._documents = documents
        self._emit = emit
        self._layouts: dict[str, ProjectLayout] = {}
        self._shared_macros: set[str] = set()
        """The folders of macros that lie outside the projects that read them."""
        self._members: dict[str, Member] = {}
        self._projects: dict[str, Project] = {}
        self._are_projects_stale = False
        self._unread: set[str] = set()
        self._unplanned: set[str] = set()
        self._requests: dict[str, _TemplateRequests] = {}
        self._macro_names: dict[str, frozenset[str]] = {}
        self._package_refs: dict[str, set[str]] = {}
        """By path, the paths of the nodes of installed packages that a file names."""
        self._needed: set[str] = set()
        """Those of them that the projects reach."""
        self._are_needs_stale = False
        self._shape_askers: set[str] = set()
        self._are_shapes_reviewed = False
        self._rounds = 0

    def fork(self, documents: Mapping[str, Document], emit: Emit) -> Self:
        self._drop_job()
        other = copy(self)
        for name, value in vars(self).items():
            if isinstance(value, dict | set):
                setattr(other, name, value.copy())
        other._documents, other._emit, other._memo = documents, emit, NO_MEMO
        return other

    @property
    def is_current(self) -> bool:
        return not (self._job or self._are_projects_stale or self._unplanned or self._are_needs_stale)

    @property
    def has_current_shapes(self) -> bool:
        return self._are_shapes_reviewed or not self._shape_askers

    def dialect_of(self, path: str) -> DialectChoice | None:
        project = self._project_of(path)
        return project.facts.dialect if project else None

    def external_tables(self, path: str) -> Collection[tuple[str, str]]:
        """What `source()` takes in a file's project."""
        project = self._project_of(path)
        return project.facts.sources.keys() if project else ()

    def unparsed_paths(self) -> list[str]:
        """The projects' own settings, macros and Python models."""
        roles = (FileRole.PROJECT, FileRole.VARIABLES, FileRole.MACROS, FileRole.PYTHON_MODEL)
        return [path for path, member in self._members.items() if member.role in roles and member.layout.host is None]

    def _project_of(self, path: str) -> Project | None:
        member = self._members.get(path)
        if member is None:
            return None
        return self._projects.get(member.layout.root if member.layout.host is None else member.layout.host)

    # Changes

    def affected_by(self, changed: Collection[str]) -> Collection[str]:
        """A change to `dbt_project.yml` may change the role of each file in its folders."""
        roots = [paths.parent(path) for path in changed if paths.name_of(path) == PROJECT_FILE]
        if not roots:
            return changed
        self._drop_job()
        roots += self._shared_macros
        self._find_layouts()
        roots += self._shared_macros
        return {*changed, *(path for path in self._documents if not all(_is_outside(root, path) for root in roots))}

    def _find_layouts(self) -> None:
        self._layouts = {}
        for path in sorted((path for path in self._documents if paths.name_of(path) == PROJECT_FILE), key=len):
            root, file = paths.parent(path), read_project_file(self._documents[path].content.text)
            outer = self._layout_of(path)
            if layout := outer.nested(root, file) if outer else ProjectLayout(root, file):
                self._layouts[root] = layout
        shared = (folder for layout in self._layouts.values() for folder in layout.shared_folders)
        self._shared_macros = {folder for folder, role in shared if role is FileRole.MACROS}

    def shared_folders(self) -> list[str]:
        return [folder for layout in self._layouts.values() for folder, _ in layout.shared_folders]

    def _layout_of(self, path: str) -> ProjectLayout | None:
        for folder in _ancestors(paths.parent(path)) if self._layouts else ():
            if folder in self._layouts:
                return self._layouts[folder]
        return None

    def take(self, path: str) -> bool:
        self._are_shapes_reviewed = False
        old = self._members.pop(path, None)
        new = self._member_at(path, old)
        if old or new:
            self._drop_job()
        if new:
            self._members[path] = new
            self._unplanned.add(path)
            if new.role in READ_AHEAD:
                self._unread.add(path)
        else:
            self._forget(path)
        if old or new:
            self._rounds = 0
            self._are_projects_stale |= not (old and new and self._is_only_an_edit(old, new))
        return new is not None

    def _member_at(self, path: str, old: Member | None) -> Member | None:
        document, layout = self._documents.get(path), self._layout_of(path)
        if document is None:
            return None
        # What a keystroke leaves is not worth keeping.
        memo = NO_MEMO if old and old.document.content != document.content else self._memo
        if layout and (role := layout.role_of(path)):
            return Member(document, layout, role, memo, old)
        shared = (folder for folder in sorted(self._shared_macros) if not _is_outside(folder, path))
        if without_jinja_ending(path).lower().endswith(".sql") and (folder := next(shared, None)):
            return Member(document, ProjectLayout(folder, read_project_file("")), FileRole.MACROS, memo)
        # Profiles may lie anywhere, and an editor may send any YAML near a project.
        if not paths.is_yaml(path) or isinstance(document.source, HostSource):
            return None
        role = FileRole.PROFILES if paths.name_of(path) == PROFILES_FILE else FileRole.UNUSED
        return Member(document, layout or ProjectLayout(paths.parent(path), read_project_file("")), role, memo)

    def _is_only_an_edit(self, old: Member, new: Member) -> bool:
        """Whether only a template's text has changed, in a way that leaves its project's facts as they are."""
        if (
            old.role is not new.role
            or new.role not in TEMPLATES
            or old.layout is not new.layout
            or new.layout.host is not None
        ):
            return False
        is_alike = (old.name, old.outline.settings) == (new.name, new.outline.settings)
        dialect = self.dialect_of(new.path) if is_alike else None
        if dialect is None or dialect.source is not DialectSource.DETECTED:
            return dialect is not None
        return old.clues == new.clues

    def _forget(self, path: str) -> None:
        for marked in (self._unplanned, self._unread, self._shape_askers):
            marked.discard(path)
        self._requests.pop(path, None)
        self._macro_names.pop(path, None)
        self._package_refs.pop(path, None)

    # Questions

    def note_rendering(self, path: str, rendered: Rendered | None) -> None:
        self._are_shapes_reviewed = False
        requests = self._requests.get(path, _NO_REQUESTS)
        if path not in self._members:
            return
        asked = tuple(sorted({*(rendered.questions if rendered else ()), *self._granted_macros(path, requests)}))
        if asked != requests.asked:
            self._requests[path] = requests._replace(asked=asked)
            if self._changes_plan(path, set(asked).symmetric_difference(requests.asked), requests):
                self._unplanned.add(path)
            if any(question.topic is Topic.COLUMNS for question in asked):
                self._shape_askers.add(path)

    def _changes_plan(self, path: str, questions: set[Question], requests: _TemplateRequests) -> bool:
        """Most questions were seen in the template's text, or have no answer."""
        project = self._project_of(path)
        if project is None or self._are_projects_stale:
            return True
        for question in questions.difference([call.question for call in self._members[path].outline.relations]):
            if question.topic is Topic.MACRO:
                name = question.subject[0]
                if name in project.macros.named and name not in self._macro_names.get(path, ()):
                    return True
            elif question in requests.shapes or project.installed_paths or project.target_of(question):
                return True
        return False

    def _granted_macros(self, path: str, requests: _TemplateRequests) -> list[Question]:
        """A template asks only for the macros that it lacks. If one were withdrawn, it would ask again without end."""
        project = self._project_of(path)
        macros = project.macros.named if project else {}
        return [each for each in requests.asked if each.topic is Topic.MACRO and each.subject[0] in macros]

    def review_shapes(self, index: Index, only: Iterable[str] | None) -> bool:
        self._are_shapes_reviewed |= only is None
        if self._rounds >= MAX_ROUNDS:
            return False
        is_new = False
        for path in self._shape_askers if only is None else self._shape_askers.intersection(only):
            requests = self._requests[path]
            wanted = (question for question in requests.asked if question.topic is Topic.COLUMNS)
            shapes = {question: shape for question in wanted if (shape := shape_in(index, question.subject, path))}
            if shapes != requests.shapes:
                self._requests[path] = requests._replace(shapes=shapes)
                self._unplanned.add(path)
                is_new = True
        self._rounds += is_new
        return is_new

    # Work

    def step(self) -> bool:
        if job := self._job or self._next_job():
            self._job = job if len(list(islice(job.work, _PAUSES_IN_STEP))) == _PAUSES_IN_STEP else None
        elif self._are_needs_stale:
            self._review_needs()
        else:
            return False
        return True

    def _next_job(self) -> _Job | None:
        if self._unread:
            path = self._unread.pop()
            return _Job(self._members[path].read(), path, self._unread)
        if self._are_projects_stale:
            return _Job(self._rebuild())
        if self._unplanned:
            path = self._unplanned.pop()
            return _Job(self._plan(self._members[path]), path, self._unplanned)
        return None

    def _drop_job(self) -> None:
        if self._job and self._job.marks is not None:
            self._job.marks.add(self._job.path)
        self._job = None

    def _review_needs(self) -> None:
        self._are_needs_stale = False
        refs = self._package_refs
        starts = [each for path, own in refs.items() if self._members[path].layout.host is None for each in own]
        starts += (each.installed_paths[name] for each in self._projects.values() for name in each.installed_readers)
        needed = set(reachable(starts, lambda path: refs.get(path, ())))
        self._unplanned |= (needed ^ self._needed) & self._members.keys()
        self._needed = needed

    def _rebuild(self) -> Work[None]:
        by_root: defaultdict[str, MembersByRole] = defaultdict(MembersByRole)
        for some in in_steps(sorted(self._members)):
            for member in map(self._members.__getitem__, some):
                by_root[member.layout.root].add(member)
            yield
        layouts, projects = list(self._layouts.values()), {}
        for layout in (each for each in layouts if each.host is None):
            project = yield from build_project(layout, layouts, by_root, self._flag(), self._memo)
            projects[layout.root], change = project, ProjectChange(self._projects.get(layout.root), project)
            members = [each for own in layouts if layout.root in (own.root, own.host) for each in by_root[own.root].all]
            for others in in_steps(members):
                self._unplanned.update([each.path for each in others if self._is_affected(each, change)])
                yield
        self._projects, self._are_projects_stale, self._are_needs_stale = projects, False, True

    def _is_affected(self, member: Member, change: ProjectChange) -> bool:
        asked = self._requests.get(member.path, _NO_REQUESTS).asked
        return change.affects(member, asked, self._macro_names.get(member.path, ()))

    def _plan(self, member: Member) -> Work[None]:
        project = self._project_of(member.path)
        is_needed = member.layout.host is None or member.role is FileRole.MACROS or member.path in self._needed
        if member.layout.root in self._shared_macros:
            self._emit(member.path, replace(member.document.plan(PORTABLE), chunks=()))
        elif project is None or member.role is FileRole.UNUSED or not is_needed:
            self._emit(member.path, None)
        else:
            plan = None if member.role in TEMPLATES else (yield from definition_plan(member, project))
            self._emit(member.path, self._with_rendering(plan, member, project))

    def _with_rendering(self, plan: LoadPlan | None, member: Member, project: Project) -> LoadPlan | None:
        """Of a template, or of the hooks of a file that is none."""
        named = named_in(member, project.installed_paths)
        if member.role in TEMPLATES or project.hook_homes(member):
            requests = self._requests.get(member.path, _NO_REQUESTS)
            context, self._macro_names[member.path] = project.context_for(member, requests.asked, requests.shapes)
            if project.installed_paths:
                written = (call.question for call in member.outline.relations)
                named.update(map(project.node_of, (*requests.asked, *written)))
            plan = (
                hooked_plan(plan, member, project, context)
                if plan
                else template_plan(member, project, context, self._flag())
            )
        self._note_refs(member, project, named)
        return plan

    def _note_refs(self, member: Member, project: Project, names: Iterable[str]) -> None:
        installed = project.installed_paths
        refs = {installed[name] for name in names if name in installed} if installed else set()
        if refs != self._package_refs.get(member.path, set()):
            self._package_refs[member.path], self._are_needs_stale = refs, True


def _is_outside(root: str, path: str) -> bool:
    return bool(root) and paths.below(root, path) is None
