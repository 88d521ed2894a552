"""Sets a variable in the text of `headwater.toml`, by one small edit that leaves all else as it is written."""

import json
import re
from collections.abc import Iterator

from msgspec.structs import replace

from headwater.base.errors import InputError
from headwater.model.edits import Edit, edited
from headwater.model.files import Location
from headwater.model.settings import Settings
from headwater.workspace.settings.file import parse_settings

_START = r"""(?<![^\r\n\ufeff])[^\S\r\n]*"""
_NAME = r"""[^\S\r\n]*["']?variables["']?[^\S\r\n]*"""


def blank_for(name: str) -> str:
    """A value that is yet to be filled in. It is the placeholder again, so lineage stops where it did."""
    return f"${{{name}}}"


def variable_edit(path: str, text: str, name: str, value: str) -> Edit | None:
    """None if the text is not valid, or already gives the variable a value."""
    settings = _parsed(text)
    if settings is None or (given := settings.variables.get(name)) not in (None, blank_for(name)) or given == value:
        return None
    wanted = replace(settings, variables=settings.variables | {name: value})
    edits = (Edit(Location(path, start, end), new) for start, end, new in _attempts(text, name, value))
    # A pattern may match in a string, a comment or an override, so the parser has the last word.
    return next((edit for edit in edits if _parsed(edited(text, [edit])) == wanted), None)


def _attempts(text: str, name: str, value: str) -> Iterator[tuple[int, int, str]]:
    """One for each way in which TOML can hold the table."""
    newline = found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"
    entry = f"{name if re.fullmatch(r'[A-Za-z0-9_]+', name) else _quoted(name)} = {_quoted(value)}"
    for blank in re.finditer(re.escape(_quoted(blank_for(name))), text):
        yield *blank.span(), _quoted(value)
    for header in re.finditer(rf"{_START}\[{_NAME}\][^\r\n]*", text):
        yield header.end(), header.end(), newline + entry
    for inline in re.finditer(rf"{_START}{_NAME}=\s*\{{ *(?=(\}})?)", text):
        yield inline.end(), inline.end(), entry if inline[1] else f"{entry}, "
    for dotted in re.finditer(rf"{_START}(?={_NAME}\.)", text):
        yield dotted.end(), dotted.end(), f"variables.{entry}{newline}{dotted[0]}"
    gap = newline * (1 if text.endswith(("\r", "\n")) else 2) if text else ""
    yield len(text), len(text), f"{gap}[variables]{newline}{entry}{newline}"


def _parsed(text: str) -> Settings | None:
    try:
        return parse_settings(text.removeprefix("\ufeff"))
    except InputError:
        return None


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
