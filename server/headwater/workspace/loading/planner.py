"""Gives each document a dialect, and has its source make a plan.

An edited file is first read in the dialect that it had, so that a keystroke does not wait for detection.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping

from msgspec.structs import replace

from headwater.base.work import Work
from headwater.dialects.detection import Clues, choose, clues, is_plain, summed
from headwater.index.index import Index
from headwater.model.files import SourceFile
from headwater.sources.hosts import HostSource
from headwater.sources.memo import NO_MEMO, Memo
from headwater.sources.plans import DialectChoice, DialectSource, LoadPlan, render_alike
from headwater.sources.projects import Emit
from headwater.sources.registry import PROJECT_SOURCES
from headwater.sources.relatives import Facts, Relatives
from headwater.sources.source import Document
from headwater.templating.results import Rendered
from headwater.workspace.loading.inclusions import Inclusions


class Planner:
    def __init__(self, documents: Mapping[str, Document], emit: Emit, memo: Memo = NO_MEMO) -> None:
        """`emit` is told of each plan that changes, and of each path that no longer has one."""
        self.flag: str | None = None
        self._documents = documents
        self._emit = emit
        self._plans: dict[str, LoadPlan] = {}
        self._plain: dict[str, str | None] = {}
        """The dialect in which each file of no project was last planned."""
        self._facts = Facts()
        self._unread: set[str] = set()
        """The files whose facts may have changed."""
        self._unplanned: set[str] = set()
        self._detected: dict[str, str] = {}
        self._plain_dialects: dict[str, frozenset[str]] = {}
        """For each root, the detected dialects that its files plainly show."""
        self._redetected: set[str] = set()
        self._evidence: defaultdict[str, dict[str, tuple[Document, Clues]]] = defaultdict(dict)
        """For each root, the files whose dialect is detected."""
        self._unexamined: set[str] = set()
        self._undecided_roots: set[str] = set()
        self._has_new_files = False
        self.inclusions = Inclusions(documents)
        self.projects = [source.planner(documents, self._set, lambda: self.flag, memo) for source in PROJECT_SOURCES]
        """They plan the files that they take. This planner deals with the rest."""

    @property
    def is_current(self) -> bool:
        has_work = self._unread or self._unplanned or self._unexamined or self._undecided_roots or self._redetected
        return not (has_work or self.inclusions.stale) and all(each.is_current for each in self.projects)

    def replan(self, changed: Collection[str]) -> None:
        self._unread.update(changed)
        self._unplanned.update(self._affected_by(changed))

    def note_rendering(self, file: SourceFile, rendered: Rendered | None) -> None:
        self.inclusions.note_rendering(file, rendered)
        for each in self.projects:
            each.note_rendering(file.path, rendered)

    def review_shapes(self, index: Index, only: Collection[str] | None = None) -> bool:
        return sum(each.review_shapes(index, only) for each in self.projects) > 0

    def plan_of(self, path: str) -> LoadPlan | None:
        return self._plans.get(path)

    def dialect_of(self, path: str) -> DialectChoice | None:
        if path not in self._documents or path not in self._plans:
            return None
        detected = DialectChoice(self._plans[path].input.dialect, DialectSource.DETECTED)
        of_project = next(filter(None, (each.dialect_of(path) for each in self.projects)), None)
        return self._documents[path].stated_dialect(self.flag) or of_project or detected

    def fork(self, drafts: Mapping[str, Document | None], emit: Emit, *, detects: bool) -> Work["Planner"]:
        """A planner for the documents as they would be. It emits the plans of the drafts, and of what they affect.

        If it `detects`, the drafts have their say in the dialects of all files, as they would once written.
        """
        documents = {path: document for path, document in {**self._documents, **drafts}.items() if document}
        fork = Planner(documents, emit)
        fork._plans, fork.projects = dict(self._plans), [each.fork(documents, fork._set) for each in self.projects]
        fork.inclusions, fork._plain = Inclusions(documents, self.inclusions), dict(self._plain)
        fork._facts, fork._plain_dialects, fork.flag = Facts(self._facts), self._plain_dialects, self.flag
        if detects:
            fork._detected, fork._plain_dialects = dict(self._detected), dict(self._plain_dialects)
            fork._evidence.update({root: dict(evidence) for root, evidence in self._evidence.items()})
            fork.replan(drafts.keys())
            return fork
        askers = {asker for path in drafts for asker in fork._read_facts(path)}
        yield
        others = [path for path in fork._affected_by(drafts.keys()) | askers if not fork._is_taken(path)]
        yield
        dialects = self._draft_dialects([documents[path] for path in others if path in documents], fork._facts)
        for path in others:
            fork._plain[path] = dialects.get(path)
            if path in dialects:
                fork._plans.pop(path, None)
        fork.inclusions.stale.update(others)
        return fork

    def _draft_dialects(self, documents: list[Document], facts: Facts) -> dict[str, str]:
        """Drafts change the dialect of no other file."""
        dialects = {}
        new_files: defaultdict[str, list[tuple[Document, Clues]]] = defaultdict(list)
        for document in documents:
            if dialect := self._given_dialect(document, facts) or self._detected.get(document.path):
                dialects[document.path] = dialect
            elif not document.is_dormant:
                new_files[document.folder.root].append((document, self._clues(document)))
        for root, evidence in new_files.items():
            dialects = _detect([*self._evidence[root].values(), *evidence]) | dialects
        return dialects

    def step(self, *, is_thorough: bool) -> bool:
        """Deals with one file. Unless it is thorough, it stops once each file has some dialect."""
        if self._unread:
            self._unplanned |= self._read_facts(self._unread.pop())
        elif self._unplanned:
            self._plan(self._unplanned.pop())
        elif any(each.step() for each in self.projects):
            pass
        elif self._redetected:
            path = self._redetected.pop()
            if path in self._detected:
                self._set_plain(path, self._detected[path])
        elif self.inclusions.stale:
            path = self.inclusions.stale.pop()
            if path in self._plain:
                self._set_plain(path, self._plain[path])
        elif not (is_thorough or self._has_new_files):
            return False
        elif self._unexamined:
            self._examine(self._documents[self._unexamined.pop()])
        elif self._undecided_roots:
            self._decide(self._undecided_roots.pop())
        else:
            self._has_new_files = False
            return False
        return True

    def _affected_by(self, changed: Collection[str]) -> set[str]:
        of_projects = (path for each in self.projects for path in each.affected_by(changed))
        return {*changed, *of_projects, *self.inclusions.affected_by(changed)}

    def _read_facts(self, path: str) -> set[str]:
        document = self._documents.get(path)
        return self._facts.note(path, document.source.facts(document) if document and not document.is_dormant else None)

    def _given_dialect(self, document: Document, facts: Facts) -> str | None:
        if stated := document.stated_dialect(self.flag):
            return stated.name
        relatives = Relatives(facts, document.path)
        return None if document.is_dormant else document.source.implied_dialect(document, relatives)

    def _is_taken(self, path: str) -> bool:
        """Each planner is told of the path, as it may have held it before."""
        return sum(each.take(path) for each in self.projects) > 0

    def _plan(self, path: str) -> None:
        document = self._documents.get(path)
        is_taken = self._is_taken(path)
        stated = self._given_dialect(document, self._facts) if document and not is_taken else None
        if document is None or stated or is_taken or document.is_dormant:
            self._unexamined.discard(path)
            self._detected.pop(path, None)
            self._withdraw(path)
            if is_taken:
                self._plain.pop(path, None)
                self.inclusions.forget(path)
            else:
                self._set_plain(path, stated)
            return
        self._unexamined.add(path)
        if path in self._detected:
            self._set_plain(path, self._detected[path])
        else:
            self._has_new_files = True

    def _withdraw(self, path: str) -> None:
        for root, evidence in self._evidence.items():
            if evidence.pop(path, None):
                self._undecided_roots.add(root)

    def _examine(self, document: Document) -> None:
        root, found = document.folder.root, self._clues(document)
        old, old_clues = self._evidence[root].get(document.path, (None, None))
        if not old or (old.folder, old.is_unlisted, old_clues) != (document.folder, document.is_unlisted, found):
            self._withdraw(document.path)
            self._undecided_roots.add(root)
        self._evidence[root][document.path] = (document, found)

    def _clues(self, document: Document) -> Clues:
        if isinstance(document.source, HostSource):
            return clues(document.source.rough_sql(document.content.text))
        return summed(map(clues, self.inclusions.texts_of(document)))

    def _decide(self, root: str) -> None:
        evidence = list(self._evidence[root].values())
        detected, before = _detect(evidence), self._plain_dialects.get(root, frozenset())
        self._plain_dialects[root] = _plainly_shown(evidence, detected)
        changed = before ^ self._plain_dialects[root]
        for path, dialect in detected.items():
            if self._detected.get(path) != dialect or dialect in changed:
                self._detected[path] = dialect
                self._redetected.add(path)

    def _set_plain(self, path: str, dialect: str | None) -> None:
        """Plans a file of no project."""
        document, plan = self._documents.get(path), None
        self._plain[path] = dialect
        if document and dialect and not document.is_dormant:
            plan = document.source.plan_among(document, dialect, Relatives(self._facts, path))
        if document and plan:
            if self._is_guess(document, plan.input.dialect):
                plan = replace(plan, options=replace(plan.options, guesses_dialect=True))
            plan = self.inclusions.completed(document, plan)
        else:
            self.inclusions.forget(path)
        if document is None:
            del self._plain[path]
        elif document.is_dormant and (fragment := self.inclusions.fragment(path)) and fragment.includers:
            # It is in the index only to hold the problems that are found in its text.
            plan = replace(document.plan(self._plain.get(fragment.includers[0]) or ""), chunks=(), fragment=fragment)
        self._set(path, plan)

    def _is_guess(self, document: Document, dialect: str) -> bool:
        """A program may well use another database than the SQL files around it."""
        is_shown = dialect in self._plain_dialects.get(document.folder.root, ())
        if self._given_dialect(document, self._facts):
            return False
        return not is_shown or isinstance(document.source, HostSource) or self._leans_elsewhere(document, dialect)

    def _leans_elsewhere(self, document: Document, dialect: str) -> bool:
        """Whether its own marks speak more for another dialect, though too little to leave its folder's."""
        examined, found = self._evidence[document.folder.root].get(document.path, (None, ()))
        weights = dict(found if examined is document else self._clues(document))
        return weights.get(dialect, 0) < max(weights.values(), default=0)

    def _set(self, path: str, plan: LoadPlan | None) -> None:
        old = self._plans.get(path)
        if plan == old and (not (plan and old) or render_alike(plan.input.options, old.input.options)):
            return
        if plan:
            self._plans[path] = plan
        else:
            del self._plans[path]
        self._emit(path, plan)


def _detect(evidence: list[tuple[Document, Clues]]) -> dict[str, str]:
    """Files outside the workspace, and in other languages, take their neighbours' dialect but do not vote on it."""
    members = [entry for entry in evidence if not (entry[0].is_unlisted or isinstance(entry[0].source, HostSource))]
    return _choose(members) if len(members) == len(evidence) else _choose(evidence) | _choose(members)


def _plainly_shown(evidence: list[tuple[Document, Clues]], detected: Mapping[str, str]) -> frozenset[str]:
    by_dialect: defaultdict[str, list[Clues]] = defaultdict(list)
    for document, found in evidence:
        by_dialect[detected[document.path]].append(found)
    hinted = evidence[0][0].folder.hints.values() if evidence else ()
    return frozenset([each for each, own in by_dialect.items() if each in hinted or is_plain(each, summed(own))])


def _choose(evidence: list[tuple[Document, Clues]]) -> dict[str, str]:
    if not evidence:
        return {}
    chosen = choose({document.relative_path: found for document, found in evidence}, evidence[0][0].folder.hints)
    return {document.path: chosen[document.relative_path] for document, _ in evidence}
