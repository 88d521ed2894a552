"""Tells a Jinja template from plain SQL whose strings and comments happen to hold braces."""

import re
from collections.abc import Collection

from headwater.base.patterns import lazy_pattern

_TAG = r"""
    \{\{[-+]?\s*(?P<name>[A-Za-z_]\w*+)\s*+(?![,:]|\}[^}])
  | \{%[-+]?\s*(?:if|for|set|macro|call|filter|include|import|from|extends|raw|with|do|block|snapshot)\b
"""
_IN_STRING = lazy_pattern(_TAG, re.VERBOSE)
_IN_CODE = lazy_pattern(
    rf"""(?P<tag>{_TAG} | \{{\#[\s-] | \{{\{{[-+]?\s+['"(])
      | --[^\r\n]* | /\*.*?(?:\*/|\Z) | (?P<string>'(?:[^']|''|(?!))*+')""",
    re.VERBOSE | re.DOTALL,
)
_GO_TAG = lazy_pattern(r"\{\{-?\s*+(?:\w++\s++){0,3}[.$][A-Za-z]")
_BREAKS_STRING = lazy_pattern(r"\{\{[^{}]*[(\[=,]\s*'\Z")


def is_template(text: str, variables: Collection[str]) -> bool:
    """A tag inside a string counts only if it has a value, or if its own quotes would end the string."""
    if "{" not in text or ("{{" not in text and "{%" not in text and "{#" not in text):
        return False
    if "{%" not in text and _GO_TAG.search(text):
        return False
    for match in _IN_CODE.finditer(text):
        if match["tag"]:
            return True
        string = match["string"]
        if string and "{{" in string:
            names = {tag["name"] for tag in _IN_STRING.finditer(string)}
            if any(name in variables for name in names) or (names and _BREAKS_STRING.search(string)):
                return True
    return False
