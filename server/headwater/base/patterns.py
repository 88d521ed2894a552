"""Regular expressions that are compiled when first used. A command uses few of those that it imports."""

import re
from typing import Any, cast


class _Uncompiled:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        method = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, method)
        return method


def lazy_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """It has the methods of a pattern, but the functions of `re` do not take it for one."""
    return cast("re.Pattern[str]", _Uncompiled(pattern, flags))
