"""Finds the calls of Jinja macros that an edit has deleted. A rendering only takes such a call for unknown SQL."""

from __future__ import annotations

import re
from collections.abc import Iterator

from headwater.base.paths import is_yaml
from headwater.impact.diff.pairing import Pairing
from headwater.impact.results import Consequence, ImpactedItem, Route
from headwater.impact.statements import is_switched_off
from headwater.index.index import Index
from headwater.index.layout import shared_depth
from headwater.model.files import Location, SourceFile
from headwater.templating.dbt import stand_ins
from headwater.templating.dbt.blocks import blocks_in, code_spans

_TEST_PREFIX = "test_"


def lost_macro_calls(pairing: Pairing) -> Iterator[ImpactedItem]:
    before, after = pairing.before.index, pairing.after.index
    lost = [
        (name, pairing.later(path)) for path in pairing.edited_paths for name in _names(before, pairing.earlier(path))
    ]
    lost = [(name, path) for name, path in lost if name not in _names(after, path)]
    homes: dict[str, list[str]] = {}
    for path in after.paths if lost else ():
        for name in _names(after, path):
            homes.setdefault(name, []).append(path)
    for name, path in lost:
        others = homes.get(name, [])
        variants = [each for each in homes if "__" in name and each.endswith("__" + name.partition("__")[2])]
        is_moved = any(name not in _names(before, pairing.earlier(other)) for other in others)
        if is_moved or any(each.startswith("default__") for each in variants) or stand_ins.find("dbt", name):
            continue
        if variants and not name.startswith("default__"):
            continue
        for file in filter(None, map(after.file, after.paths)):
            is_own = all(shared_depth(file.path, other) < shared_depth(file.path, path) for other in others)
            if is_own and not is_switched_off(after, file.path):
                for span in _calls(file, name):
                    route, detail = Route((name, file.relative_path)), f'the macro "{name}" no longer exists'
                    yield route.dependent(Consequence.BREAKS, detail, Location(file.path, *span))


def _names(index: Index, path: str) -> set[str]:
    file = index.file(path)
    text = file.text if file and "{%" in file.text else ""
    return {each.name for each in blocks_in(text, "macro")} | {_TEST_PREFIX + t.name for t in blocks_in(text, "test")}


def _calls(file: SourceFile, name: str) -> Iterator[tuple[int, int]]:
    test, dispatched = name.removeprefix(_TEST_PREFIX), name.partition("__")[2]
    if test != name and is_yaml(file.path):
        yield from (
            each.span(1) for each in re.finditer(rf"(?m)(?:^\s*-|tests:\s*\[.*?)\s*(?<![\w.])({test})\b", file.text)
        )
    if (dispatched or name) not in file.text:
        return
    pattern = rf"(?<![\w.])(?:(\w+)\.)?{name}(?=\s*\()"
    call = re.compile(rf"""{pattern}|dispatch\s*\(\s*['"]{dispatched}['"]""" if dispatched else pattern)
    for span in code_spans(file.text):
        for found in call.finditer(file.text, *span):
            # With a qualifier it may be a package's macro, which then still renders.
            if not found[1] or found[0] in file.sql or any(found[0] in each.message for each in file.problems):
                yield found.span()
