"""Gives each document a dialect, and so a plan.

An edited file is first read in the dialect that it had, so that a keystroke does not wait for detection.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping

from headwater.dialects.detection import Clues, choose, clues
from headwater.sources.dbt.planner import DbtPlanner, Emit
from headwater.sources.plans import DialectChoice, DialectSource, LoadPlan, plan_for, stated_dialect
from headwater.workspace.files.inventory import Document


class Planner:
    def __init__(self, documents: Mapping[str, Document], emit: Callable[[str, LoadPlan | None], None]) -> None:
        """`emit` is told of each plan that changes, and of each path that no longer has one."""
        self.flag: str | None = None
        self._documents = documents
        self._emit = emit
        self._plans: dict[str, LoadPlan] = {}
        self._unplanned: set[str] = set()
        self._detected: dict[str, str] = {}
        self._redetected: set[str] = set()
        self._evidence: defaultdict[str, dict[str, tuple[Document, Clues]]] = defaultdict(dict)
        """For each root, the files whose dialect is detected."""
        self._unexamined: set[str] = set()
        self._undecided_roots: set[str] = set()
        self._has_newcomers = False
        self.dbt = DbtPlanner(documents, self._set, lambda: self.flag)

    @property
    def is_current(self) -> bool:
        has_work = self._unplanned or self._unexamined or self._undecided_roots or self._redetected
        return self.dbt.is_current and not has_work

    def replan(self, changed: Collection[str]) -> None:
        self._unplanned.update(self.dbt.widen(changed))

    def dialect_of(self, path: str) -> DialectChoice | None:
        if path not in self._documents or path not in self._plans:
            return None
        detected = DialectChoice(self._plans[path].reading.dialect, DialectSource.DETECTED)
        return stated_dialect(self._documents[path], self.flag) or self.dbt.dialect_of(path) or detected

    def drafts(self, documents: list[Document]) -> list[LoadPlan]:
        """Recipes for documents that might be. They change the dialect of no other file."""
        dialects = {}
        newcomers: defaultdict[str, list[tuple[Document, Clues]]] = defaultdict(list)
        for document in documents:
            stated = stated_dialect(document, self.flag)
            if dialect := stated.name if stated else self._detected.get(document.path):
                dialects[document.path] = dialect
            else:
                newcomers[document.folder.root].append((document, clues(document.content.text)))
        for root, evidence in newcomers.items():
            dialects = _detect([*self._evidence[root].values(), *evidence]) | dialects
        return [plan_for(document, dialects[document.path]) for document in documents]

    def fork_dbt(self, drafts: Mapping[str, Document | None], emit: Emit) -> tuple[DbtPlanner, list[Document]]:
        """A planner for dbt's files as they would be, and the other documents that would need a plan."""
        documents = {path: document for path, document in {**self._documents, **drafts}.items() if document}
        plans: dict[str, LoadPlan | None] = dict(self._plans)

        def emit_if_new(path: str, plan: LoadPlan | None) -> None:
            if plan != plans.get(path):
                plans[path] = plan
                emit(path, plan)

        fork = self.dbt.fork(documents, emit_if_new)
        others = [path for path in fork.widen(drafts.keys()) if not fork.take(path)]
        return fork, [documents[path] for path in others if path in documents]

    def step(self, *, is_thorough: bool) -> bool:
        """Deals with one file. Unless it is thorough, it stops once each file has some dialect."""
        if self._unplanned:
            self._plan(self._unplanned.pop())
        elif not self.dbt.is_current:
            self.dbt.step()
        elif self._redetected:
            path = self._redetected.pop()
            if path in self._detected:
                self._set(path, plan_for(self._documents[path], self._detected[path]))
        elif not (is_thorough or self._has_newcomers):
            return False
        elif self._unexamined:
            self._examine(self._documents[self._unexamined.pop()])
        elif self._undecided_roots:
            self._decide(self._undecided_roots.pop())
        else:
            self._has_newcomers = False
            return False
        return True

    def _plan(self, path: str) -> None:
        document = self._documents.get(path)
        stated = stated_dialect(document, self.flag) if document else None
        is_dbt = self.dbt.take(path)
        if document is None or stated or is_dbt:
            self._unexamined.discard(path)
            self._detected.pop(path, None)
            self._withdraw(path)
            if not is_dbt:
                self._set(path, plan_for(document, stated.name) if document and stated else None)
            return
        self._unexamined.add(path)
        if path in self._detected:
            self._set(path, plan_for(document, self._detected[path]))
        else:
            self._has_newcomers = True

    def _withdraw(self, path: str) -> None:
        for root, evidence in self._evidence.items():
            if evidence.pop(path, None):
                self._undecided_roots.add(root)

    def _examine(self, document: Document) -> None:
        root, found = document.folder.root, clues(document.content.text)
        old, old_clues = self._evidence[root].get(document.path, (None, None))
        if not old or (old.folder, old.is_unlisted, old_clues) != (document.folder, document.is_unlisted, found):
            self._withdraw(document.path)
            self._undecided_roots.add(root)
        self._evidence[root][document.path] = (document, found)

    def _decide(self, root: str) -> None:
        for path, dialect in _detect(list(self._evidence[root].values())).items():
            if self._detected.get(path) != dialect:
                self._detected[path] = dialect
                self._redetected.add(path)

    def _set(self, path: str, plan: LoadPlan | None) -> None:
        if plan == self._plans.get(path):
            return
        if plan:
            self._plans[path] = plan
        else:
            del self._plans[path]
        self._emit(path, plan)


def _detect(evidence: list[tuple[Document, Clues]]) -> dict[str, str]:
    """Guests learn from the files around them, and have no say in theirs."""
    members = [entry for entry in evidence if not entry[0].is_unlisted]
    return _choose(members) if len(members) == len(evidence) else _choose(evidence) | _choose(members)


def _choose(evidence: list[tuple[Document, Clues]]) -> dict[str, str]:
    if not evidence:
        return {}
    chosen = choose({document.relative_path: found for document, found in evidence}, evidence[0][0].folder.hints)
    return {document.path: chosen[document.relative_path] for document, _ in evidence}
