"""Patterns of paths, in the syntax of `.gitignore`."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from headwater.base.errors import InputError

if TYPE_CHECKING:
    from pathspec import Pattern


class Globs:
    """A pattern that matches a folder also matches all that is in it."""

    def __init__(self, patterns: Iterable[str]) -> None:
        """Raises `InputError` for a pattern that is not valid."""
        self._patterns = [_compile(each) for each in patterns if each.strip() and not each.startswith("#")]

    def verdict(self, relative_path: str) -> bool | None:
        """What the last matching pattern says, or None if none matches. A folder's path ends with a slash."""
        for pattern in reversed(self._patterns):
            if pattern.match_file(relative_path):
                return pattern.include
        return None


def globs_of(patterns: str | Iterable[str]) -> Globs:
    """Accepts what people write for a path, as well: `./legacy`, or `legacy\\old` on Windows."""
    listed = [patterns] if isinstance(patterns, str) else patterns
    return Globs(re.sub(r"^\./", "/", re.sub(r"\\(?=[\w*])", "/", pattern)) for pattern in listed)


class IgnoreFile(Globs):
    """As in git, a pattern matches a folder but not what is in it, and one that is not valid is skipped.

    pathspec would match the contents too, so the last name of each pattern and each path is given an end mark.
    """

    def __init__(self, text: str) -> None:
        self._patterns = []
        for line in text.splitlines():
            # With the mark, a final `**` would be an ordinary `*`.
            pattern = re.sub(r"(?<=/\*\*)(?=/?$)", "/*", line if line.endswith("\\ ") else line.rstrip())
            if pattern.strip("!/") and not pattern.endswith(("\\", "//")):
                with suppress(InputError):
                    self._patterns.append(_compile(_with_end_mark(pattern)))

    def verdict(self, relative_path: str) -> bool | None:
        return super().verdict(_with_end_mark(relative_path))


def _with_end_mark(path: str) -> str:
    return f"{path[:-1]}\0/" if path.endswith("/") else f"{path}\0"


def _compile(pattern: str) -> "Pattern":
    from pathspec import GitIgnoreSpec

    with suppress(ValueError, re.error):
        (compiled,) = GitIgnoreSpec.from_lines([pattern]).patterns
        if compiled.include is not None:
            return compiled
    raise InputError(f'"{pattern}" is not a valid glob')
