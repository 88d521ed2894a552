"""Navigation by the names of Jinja macros, which the rendered SQL no longer holds."""

import re
from collections import defaultdict
from collections.abc import Iterator

from headwater.index import layout
from headwater.index.index import Index
from headwater.model.files import Location, SourceFile
from headwater.templating.dbt.blocks import blocks_in, code_span_at, code_spans

_PACKAGES = "/dbt_packages/"
_CALL = re.compile(r"(?:\b(?P<package>\w+)\.)?\b(?P<name>\w++)(?=\s*\()|(?<=dispatch\(['\"])(?P<dispatched>\w+)")


def macro_definitions(index: Index, path: str, offset: int) -> list[Location]:
    """The nearest macro of the name at a place. In `adapter.dispatch`, each adapter's version of it."""
    file = index.file(path)
    call = call_at(file, offset) if file else None
    if call is None:
        return []
    macros = index.derived(_macros)
    if name := call["dispatched"]:
        found = [place for other, places in macros.items() if other.endswith(f"__{name}") for place in places]
    else:
        found = macros.get(call["name"], [])
        found = [place for place in found if f"/{call['package']}/" in place.path] or found
    by_name = defaultdict(list)
    for place in found:
        by_name[_text(index, place)].append(place)
    return sorted(max(places, key=lambda place: _nearness(path, place)) for places in by_name.values())


def macro_references(index: Index, path: str, offset: int, with_declaration: bool) -> list[Location]:
    """The calls of the macro whose name is at a place."""
    definitions = macro_definitions(index, path, offset)
    found = []
    for name in {_text(index, place) for place in definitions}:
        for file in (script.file for script in index.scripts):
            calls = (call for call in _calls(file) if call["name"] == name) if name in file.text else ()
            found += [Location(file.path, *call.span("name")) for call in calls]
    return sorted(
        place
        for place in found
        if (with_declaration or place not in definitions)
        and not set(definitions).isdisjoint(macro_definitions(index, place.path, place.start))
    )


def call_at(file: SourceFile, offset: int) -> re.Match[str] | None:
    calls = _CALL.finditer(file.text, *span) if (span := code_span_at(file.text, offset)) else ()
    return next((each for each in calls if _start(each) <= offset <= each.end()), None)


def _calls(file: SourceFile) -> Iterator[re.Match[str]]:
    for span in code_spans(file.text):
        yield from _CALL.finditer(file.text, *span)


def _start(call: re.Match[str]) -> int:
    return call.start("name" if call["name"] else "dispatched")


def _nearness(path: str, macro: Location) -> tuple[bool, bool, int]:
    """A template's own macro hides its project's, and that hides a package's or another project's."""
    is_installed = _PACKAGES in macro.path and _PACKAGES not in path
    return macro.path == path, not is_installed, layout.shared_depth(path, macro.path)


def _text(index: Index, place: Location) -> str:
    file = index.file(place.path)
    return file.text[place.start : place.end] if file else ""


def _macros(index: Index) -> dict[str, list[Location]]:
    macros = defaultdict(list)
    for file in (script.file for script in index.scripts):
        for block in blocks_in(file.text, "macro") if "endmacro" in file.text else ():
            macros[block.name].append(Location(file.path, block.name_start, block.name_start + len(block.name)))
    return dict(macros)
