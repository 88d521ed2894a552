"""Tells which of the files that are not yet loaded may define a name, from a quick scan of their text."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from fnmatch import filter as fitting

from headwater.base.work import Work
from headwater.index.components import components
from headwater.index.layout import NAMED_BY_FOLDER
from headwater.sources.plans import LoadPlan
from headwater.syntax.splitting.prescan import defined_names, read_names

_MAX_NAMESAKES = 8
"""A name that more files than this define is not used to order them."""


class Definers:
    def __init__(self) -> None:
        self._unscanned: dict[str, LoadPlan] = {}
        self._texts: dict[str, str] = {}
        self._paths_by_name: defaultdict[str, set[str]] = defaultdict(set)

    def add(self, plan: LoadPlan) -> None:
        self._unscanned[plan.path] = plan

    def clear(self) -> None:
        self._unscanned.clear()
        self._texts.clear()
        self._paths_by_name.clear()

    def scan(self, pending: Container[str]) -> Work[None]:
        while self._unscanned:
            path, plan = self._unscanned.popitem()
            if path in pending:
                self._texts[path] = plan.input.text
                for name in _names_of(plan):
                    self._paths_by_name[name].add(path)
                yield

    def of(self, names: Iterable[str]) -> set[str]:
        names = (each for name in names for each in (fitting(self._paths_by_name, name) if "*" in name else (name,)))
        return {path for name in names for path in self._paths_by_name.get(name, ())}

    def inputs_first(self, paths: Iterable[str]) -> Iterator[str]:
        """The files, and those that they seem to read however far, each after its own inputs."""
        return (path for group in components(paths, self._inputs_of) for path in group)

    def _inputs_of(self, path: str) -> list[str]:
        groups = (self._paths_by_name.get(name, ()) for name in read_names(self._texts.get(path, "")))
        return [other for group in groups if len(group) <= _MAX_NAMESAKES for other in group]


def _names_of(plan: LoadPlan) -> set[str]:
    *folders, file_name = plan.path.lower().split("/")
    stem = file_name.rpartition(".")[0]
    own_name = folders[-1] if stem in NAMED_BY_FOLDER and folders else stem
    return {
        *defined_names(plan.input.text),
        *plan.defines,
        own_name.rpartition(".")[2],
        *filter(None, [plan.options.stored_as[1].lower()]),
    }
