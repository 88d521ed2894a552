"""Which files a LookML file can see through `include`."""

import posixpath
import re
from collections.abc import Mapping, Sequence

from headwater.index.components import reachable

IMPORTED = "//"
"""Stands for the files of any other project."""
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}


class Includes:
    def __init__(self, patterns: Mapping[str, Sequence[str]]) -> None:
        self._patterns = patterns
        self._matches: dict[str, list[str]] = {}
        self._seen: dict[str, set[str]] = {}

    def seen_from(self, path: str) -> set[str]:
        if path not in self._seen:
            self._seen[path] = set(reachable([path], self._included_by))
        return self._seen[path]

    def _included_by(self, path: str) -> list[str]:
        return [other for pattern in self._patterns.get(path, ()) for other in self._matching(pattern, path)]

    def _matching(self, pattern: str, path: str) -> list[str]:
        if pattern.startswith(IMPORTED):
            return [IMPORTED]
        # The top of a project may be any folder of the workspace.
        glob = f"**{pattern}" if pattern.startswith("/") else posixpath.normpath(posixpath.join(path, "..", pattern))
        if glob not in self._matches:
            pieces = re.split(r"(\*\*/|\*\*|\*)", re.sub(r"\*{3,}", "**", glob))
            regex = re.compile("".join(_WILDCARDS.get(each) or re.escape(each) for each in pieces) + r"(?:\.lkml)?")
            self._matches[glob] = list(filter(regex.fullmatch, self._patterns))
        return self._matches[glob]
