"""The macros of a project and its packages, and which of them a template may reach."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from headwater.sources.dbt.layout import FileRole, ProjectLayout
from headwater.sources.dbt.members import MembersByRole
from headwater.templating.dbt.context import Macro


class Reach(NamedTuple):
    macros: tuple[Macro, ...]
    names: frozenset[str]
    """Each that was looked for."""


class Macros:
    def __init__(self, layouts: Iterable[ProjectLayout], by_root: Mapping[str, MembersByRole]) -> None:
        named: defaultdict[str, list[Macro]] = defaultdict(list)
        self._calls: dict[Macro, frozenset[str]] = {}
        self._reaches: dict[frozenset[str], Reach] = {}
        for layout in layouts:
            roots = (layout.root, *(folder for folder, _ in layout.shared_folders))
            for member in (member for root in roots if root in by_root for member in by_root[root][FileRole.MACROS]):
                for name, source, calls in member.macros:
                    macro = Macro(layout.file.name, name, source)
                    self._calls[macro] = calls
                    # `adapter.dispatch` finds an adapter's own version by the rest of its name.
                    for each in {name, name.partition("__")[2] or name}:
                        named[each].append(macro)
        self.named = dict(named)

    def reach(self, names: frozenset[str]) -> Reach:
        """The macros of these names and all that they call."""
        if names not in self._reaches:
            found, seen, pending = set[Macro](), set(names), list(names)
            while pending:
                for macro in self.named.get(pending.pop(), ()):
                    found.add(macro)
                    pending += (called := self._calls[macro] - seen)
                    seen |= called
            macros = tuple(sorted(found, key=lambda macro: (macro.package, macro.name, macro.source)))
            self._reaches[names] = Reach(macros, frozenset(seen))
        return self._reaches[names]

    def changed_since(self, old: "Macros") -> set[str]:
        return {name for name in old.named.keys() | self.named.keys() if old.named.get(name) != self.named.get(name)}
