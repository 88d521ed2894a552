"""Quick fixes: take a suggested name, qualify an ambiguous column, add or group a missing one, and expand `*`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping

from msgspec import Struct

from headwater.base.source_map import Origin
from headwater.binder.columns import Value
from headwater.binder.scopes import Range, Scope
from headwater.binder.trace import Selection
from headwater.diagnostics.additions import addition
from headwater.diagnostics.collect import Diagnostic, diagnostics
from headwater.diagnostics.evidence import Evidence
from headwater.diagnostics.group_keys import key_additions
from headwater.dialects.record import Dialect
from headwater.dialects.table import get_dialect
from headwater.index.index import Index
from headwater.index.scripts import Script, Step
from headwater.lineage.name_origins import symbols_of
from headwater.lineage.targets import steps_at
from headwater.model.edits import Edit
from headwater.model.files import Location, SourceFile
from headwater.model.names import Name
from headwater.model.problems import Code
from headwater.model.queries import Item, Star

_WIDEST_LINE = 100


class Fix(Struct, frozen=True):
    title: str
    edit: Edit
    diagnostic: Diagnostic | None = None
    """What it mends. Without one, it only rewrites."""
    is_preferred: bool = False


def fixes(index: Index, place: Location, severity: Mapping[str, str] | None = None) -> list[Fix]:
    """Those for whatever touches a place."""
    script = index.script(place.path)
    if script is None:
        return []
    touched = diagnostics_at(index, place, severity)
    replacements = [fix for diagnostic in touched for fix in _replacements(script.file, diagnostic)]
    additions = [fix for diagnostic in touched for fix in _additions(index, diagnostic)]
    ungrouped = [diagnostic for diagnostic in touched if diagnostic.code is Code.GROUPING]
    keys = [Fix(*found, each) for each in ungrouped for found in key_additions(index, script, each.location)]
    return [*replacements, *additions, *keys, *_expansions(index, script, place)]


def diagnostics_at(index: Index, place: Location, severity: Mapping[str, str] | None) -> list[Diagnostic]:
    return [each for each in diagnostics(index, place.path, severity) if _touch(each.location, place)]


def _touch(one: Location, other: Location) -> bool:
    return one.start <= other.end and other.start <= one.end


def _replacements(file: SourceFile, diagnostic: Diagnostic) -> Iterator[Fix]:
    location, is_ambiguous = diagnostic.location, diagnostic.code is Code.AMBIGUOUS_COLUMN
    generated = (segment for segment in file.source_map.segments if segment.origin is Origin.GENERATED)
    if any(location.start <= each.source_start < each.source_end <= location.end for each in generated):
        return
    for place, text in enumerate(diagnostic.replacements):
        title = f"Qualify as {text}" if is_ambiguous else f"Change to {text}"
        yield Fix(title, Edit(location, text), diagnostic, is_preferred=place == 0 and not is_ambiguous)


def _additions(index: Index, diagnostic: Diagnostic) -> Iterator[Fix]:
    cause, path = diagnostic.cause, diagnostic.location.path
    witnesses = index.derived(Evidence).witnesses(cause).get(path, ()) if cause and cause.key else ()
    name = next((problem.lack.column for _, problem in witnesses if problem.lack), "")
    if cause and name and (found := addition(index, cause, name, path)):
        yield Fix(*found, diagnostic)


def _expansions(index: Index, script: Script, place: Location) -> Iterator[Fix]:
    steps = {step: None for span in script.file.source_map.to_rendered(place.start) for step in steps_at(script, *span)}
    found: dict[Location, set[Fix | None]] = {}
    for step in steps:
        for selection in index.trace(step).selects:
            for item in selection.select.items:
                if type(item.value) is Star and _touch(at := index.locate(step, (item.start, item.end)), place):
                    found.setdefault(at, set()).add(_expansion(index, script.file, step, selection, item))
    # A template may put one star over several tables.
    yield from (fix for options in found.values() if len(options) == 1 for fix in options if fix)


def _expansion(index: Index, file: SourceFile, step: Step, selection: Selection, item: Item) -> Fix | None:
    """None unless the very same columns can be written out."""
    star, span, caveats = item.value, (item.start, item.end), selection.table.caveats
    assert isinstance(star, Star), "only a star is expanded"
    has_modifiers = star.base or star.exclude or star.replace or star.rename or star.pattern or star.repeats
    is_unsure = caveats.is_open or caveats.doubt or caveats.is_uneven or step.statement.is_partial
    if has_modifiers or is_unsure or index.origin(step, span) is not Origin.COPIED:
        return None
    columns = next((use.columns for use in index.trace(step).stars if use.start == star.start), ())
    if not columns or not all(symbols_of(column) and not column.is_wildcard for column in columns):
        return None
    rules = get_dialect(file.dialect)
    if star.qualifier:
        prefix = index.sql(step, (item.start, star.start))
        names = [prefix + rules.spell(column.name, column.key) for column in columns]
    else:
        names = list(_references(list(columns), selection.scope, rules))
    if "" in names or len(set(names)) < len(names):
        return None
    location = index.locate(step, span)
    count = f"{len(names)} column{'' if len(names) == 1 else 's'}"
    return Fix(f"Expand * into {count}", Edit(location, _laid_out(file, location, names)))


def _references(columns: list[Value], scope: Scope, rules: Dialect) -> Iterator[str]:
    """How to write each column that a bare `*` gives. Empty for one that cannot be named."""
    met: Counter[int] = Counter()
    for column in columns:
        name, spelt = Name(column.name, column.key, 0, 0), rules.spell(column.name, column.key)
        is_unique = sum(len(table.find(name)) for table in scope.tables) == 1
        is_merged = is_unique and sum(bool(source.table.find(name)) for source in scope.ranges) > 1
        # A table that is joined to itself has the very same columns twice.
        owners: list[Range] = [each for each in scope.ranges if list(each.table.find(name)) == [column]]
        owner = next(iter(owners[met[id(column)] :]), None)
        met[id(column)] += 1
        if owner and owner.name and len(scope.ranges) > 1 and not is_merged:
            yield f"{rules.spell(owner.name, owner.key)}.{spelt}"
        else:
            yield spelt if is_unique else ""


def _laid_out(file: SourceFile, location: Location, names: list[str]) -> str:
    """On one line if the star shares its line and they fit, and else each below the first."""
    line, column = file.lines.position(location.start)
    text = file.lines.line_text(line)
    flat = ", ".join(names)
    if text[:column].strip() and len(text) + len(flat) <= _WIDEST_LINE:
        return flat
    indent = "".join(character if character == "\t" else " " for character in text[:column])
    return ("," + ("\r\n" if "\r\n" in file.text else "\n") + indent).join(names)
