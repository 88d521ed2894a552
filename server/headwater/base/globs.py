"""Patterns of paths, in the syntax of `.gitignore`."""

import re
from collections.abc import Iterable
from contextlib import suppress

from headwater.base.errors import InputError

_FOLDER_END = "(?P<ps_d>/)"
"""How pathspec marks, in its regular expressions, the slash after a folder that matched."""


class Globs:
    def __init__(self, patterns: Iterable[str]) -> None:
        """Raises `InputError` for a pattern that is not valid."""
        self._rules = [rule for pattern in patterns if (rule := _compile(pattern))]

    @classmethod
    def from_gitignore(cls, text: str) -> "Globs":
        """As in git, a pattern speaks of a folder and not of what is in it, and one that is not valid is skipped."""
        globs = cls(())
        for line in text.splitlines():
            with suppress(InputError):
                if rule := _compile(line):
                    itself = rule[0].pattern.replace(_FOLDER_END, "/$")
                    globs._rules.append((re.compile(itself + "." if itself.endswith("/") else itself), rule[1]))
        return globs

    def verdict(self, relative_path: str) -> bool | None:
        """What the last matching pattern says, or None if none matches. A folder's path ends with a slash."""
        for regex, is_named in reversed(self._rules):
            if regex.search(relative_path):
                return is_named
        return None


def globs_of(patterns: str | Iterable[str]) -> Globs:
    """Accepts what people write for a path, as well: `./legacy`, or `legacy\\old` on Windows."""
    listed = [patterns] if isinstance(patterns, str) else patterns
    return Globs(re.sub(r"^\./", "/", re.sub(r"\\(?=[\w*])", "/", pattern)) for pattern in listed)


def _compile(pattern: str) -> tuple[re.Pattern[str], bool] | None:
    from pathspec import GitIgnoreSpec

    if not pattern.strip() or pattern.startswith("#"):
        return None
    try:
        (compiled,) = GitIgnoreSpec.from_lines([pattern]).patterns
    except (ValueError, re.error):
        compiled = None
    if compiled is None or compiled.regex is None or compiled.include is None:
        raise InputError(f'"{pattern}" is not a valid glob')
    return compiled.regex, compiled.include
