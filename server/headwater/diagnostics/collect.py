"""The problems of a file, placed in the text that the user sees."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from headwater.base.paths import is_yaml
from headwater.base.suggest import closest
from headwater.diagnostics import dependents, replaced_views, taken_names
from headwater.diagnostics.encodings import guessed_file_behind
from headwater.diagnostics.evidence import Cause, Evidence
from headwater.diagnostics.function_slips import function_slips
from headwater.diagnostics.included import written_at
from headwater.diagnostics.placeholder_tables import variable_of
from headwater.dialects.table import get_dialect
from headwater.index import layout
from headwater.index.definitions import DBT_KINDS
from headwater.index.effects import is_private_name
from headwater.index.index import Index
from headwater.index.scripts import Script, Step
from headwater.index.state import Bound
from headwater.lineage.graph import graph_of
from headwater.model.files import Location, SourceFile
from headwater.model.names import FRAGMENT_PREFIX, PLACEHOLDER, REF_SCHEMA, RUN_TIME_PREFIX, TableName, is_placeholder
from headwater.model.problems import ABOUT_DEFINITIONS, Code, Doubt, Problem, Severity
from headwater.model.statements import Alter, Kind, Statement
from headwater.syntax.lexer import tokens_in
from headwater.syntax.words import STRING

if TYPE_CHECKING:
    from headwater.diagnostics.forbidden import Prohibitions
    from headwater.lineage.tags import Arrival

OFF = "off"
SAME_CAUSE = "also here"
_MAX_RELATED = 5
_SHORTEST_NAME_TO_CORRECT = 5
_CONFLICT = re.compile(r"^(<{7}) (?=.*?^={7}\r?$.*?^>{7} )", re.MULTILINE | re.DOTALL)
_IGNORE = re.compile(r"(?:--|#|/\*)\s*headwater:\s*ignore(-file)?(?:\[([\w\s,-]*)\])?")


class Related(Struct, frozen=True, gc=False):
    location: Location
    message: str


class Diagnostic(Struct, frozen=True, gc=False):
    location: Location
    code: Code
    severity: Severity
    message: str
    hint: str = ""
    replacements: tuple[str, ...] = ()
    related: tuple[Related, ...] = ()
    is_doubted: bool = False
    """Whether it would be an error, if its table's definition, and its dialect, were surely those meant."""
    cause: Cause | None = None
    """What a definition lacks."""


def diagnostics(index: Index, path: str, severity: Mapping[str, str] | None = None) -> list[Diagnostic]:
    """In the order of the text. `severity` gives codes another severity, or "off"."""
    script = index.script(path)
    if script is None or script.file.options.is_installed:
        return []
    file = script.file
    found = [_diagnostic(problem, Location(path, problem.start, problem.end)) for problem in file.problems]
    if "<<<<<<<" in file.text and not file.logged:
        found += _conflicts(file)
    for host in () if file.logged else file.includers or (path,):
        for step in index.notable_steps(host):
            for problem in _problems_of(index, step):
                found += _placed(index, script, step, problem)
    if index.policies:
        found += _forbidden(index, script)
    return configured(script.file, found, severity or {}) if found else found


def _placed(index: Index, script: Script, step: Step, problem: Problem) -> Iterator[Diagnostic]:
    """A statement's problem with all its doubts, if it is in the text of this script."""
    file, path = script.file, script.file.path
    problem = problem.in_guessed_dialect() if file.options.guesses_dialect else problem
    if problem.severity is Severity.ERROR and (guessed := guessed_file_behind(index, step, problem)):
        note = f"The encoding of {guessed.relative_path} is in doubt, so this may be misread."
        problem = problem.doubted(Doubt.ENCODING, note)
    if problem.code is Code.SYNTAX and layout.is_fragment(file):
        problem = problem.doubted(Doubt.FRAGMENT, "By its name, a program may complete this file first.")
    if problem.severity is Severity.ERROR:
        problem = problem.doubted_for(file.doubts.get(script.offsets.get(step, -1)))
    if problem.code is Code.PLACEHOLDER_TABLE and file.options.is_program:
        return  # The program gives it its value.
    location, tags = written_at(index, step, (problem.start, problem.end))
    if location.path == path:
        evidence = index.derived(Evidence)
        problem, cause = problem.doubted_for(evidence.doubt_about(step, problem)), evidence.cause_of(problem)
        problem = _in_program(problem) if file.options.is_program else problem
        related = *_related(index, step, problem), *(Related(tag, "it is included here") for tag in tags)
        agreeing = _agreeing(index, path, cause) if cause else ()
        yield _diagnostic(problem, location, (*related, *agreeing), cause)


def gaps_of(index: Index, path: str) -> list[Diagnostic]:
    """One for each statement that was only partly checked."""
    script = index.script(path)
    found: dict[Location, Diagnostic] = {}
    for step in script.offsets if script and not script.file.options.is_installed else ():
        if gap := step.statement.unreported_gap:
            location = index.locate(step, (gap.start, gap.end))
            message = f"this statement was only partly checked: {gap.reason}"
            found[location] = Diagnostic(location, Code.UNANALYSED, Severity.INFORMATION, message)
    return [found[location] for location in sorted(found)]


def configured(file: SourceFile, found: list[Diagnostic], severity: Mapping[str, str]) -> list[Diagnostic]:
    """Applies the settings and the file's `headwater: ignore` comments. A mistake in a template's loop counts once."""
    ignored = _ignored_lines(file)
    result: dict[tuple[Location, Code], Diagnostic] = {}
    for diagnostic in found:
        level = severity.get(diagnostic.code, diagnostic.severity)
        line = file.lines.line_at(diagnostic.location.start) if ignored else 0
        codes = [*ignored.get(line, ()), *ignored.get(None, ())]
        if level != OFF and diagnostic.code not in codes and "" not in codes:
            key = diagnostic.location, diagnostic.code
            result.setdefault(key, structs.replace(diagnostic, severity=Severity(level)))
    return [result[key] for key in sorted(result)]


def is_forbidden(index: Index, arrival: Arrival) -> bool:
    """Whether `[[forbid]]` bars an arrival, and neither a comment nor `[severity]` lets it pass."""
    prohibitions, hop = _prohibitions(index), arrival.hop
    if not (hop and prohibitions.forbids(arrival) and (file := index.file(hop.step.path))):
        return False
    place = index.locate(hop.step, prohibitions.place(hop.step, hop.target))
    severity = {code: level for policy in index.policies for code, level in policy.severity.items()}
    left = configured(file, [Diagnostic(place, Code.FORBIDDEN_FLOW, Severity.ERROR, "")], severity)
    return any(each.severity is Severity.ERROR for each in left)


def _prohibitions(index: Index) -> Prohibitions:
    """Most workspaces forbid nothing, and need not import what follows tags."""
    from headwater.diagnostics.forbidden import prohibitions_of

    return prohibitions_of(index)


def _forbidden(index: Index, script: Script) -> Iterator[Diagnostic]:
    """A rule of the user's own, so no doubt about the database lowers it."""
    for step in () if script.file.logged else script.offsets:
        for problem in _prohibitions(index).problems_of(step):
            yield _diagnostic(problem, index.locate(step, (problem.start, problem.end)))


def _conflicts(file: SourceFile) -> Iterator[Diagnostic]:
    """What a merge has left unresolved. A parser may take its markers for SQL that it does not know."""
    for found in _CONFLICT.finditer(file.text):
        tokens = tokens_in(file.text, 0, len(file.text), get_dialect(file.dialect))
        token = next((each for each in tokens if each.end > found.start()), None)
        is_sql = file.sql == file.text and not is_yaml(file.path) and not file.path.endswith(".csv")
        is_prose = token is None or token.start > found.start() or (token.word == STRING and token.text[0] != "$")
        if not (is_sql and is_prose):
            location = Location(file.path, *found.span(1))
            yield Diagnostic(location, Code.SYNTAX, Severity.ERROR, "a merge conflict is not resolved")


def _ignored_lines(file: SourceFile) -> dict[int | None, list[str]]:
    """The codes that comments silence, by line, or under None for the whole file. An empty code means all."""
    ignored: dict[int | None, list[str]] = {}
    for comment in _IGNORE.finditer(file.text) if "headwater:" in file.text else ():
        line, column = file.lines.position(comment.start())
        stands_alone = not file.lines.line_text(line)[:column].strip(" \t{")
        codes = [code.strip() for code in (comment[2] or "").split(",")]
        ignored.setdefault(None if comment[1] else line + stands_alone, []).extend(codes)
    return ignored


def _diagnostic(
    problem: Problem, location: Location, related: tuple[Related, ...] = (), cause: Cause | None = None
) -> Diagnostic:
    is_doubted = bool(problem.doubts) and all(
        doubt in ABOUT_DEFINITIONS or doubt is Doubt.DIALECT for doubt in problem.doubts
    )
    texts = problem.message, problem.hint, problem.replacements
    return Diagnostic(location, problem.code, problem.severity, *texts, related, is_doubted, cause)


def _in_program(problem: Problem) -> Problem:
    """A program may use another database than the folder defines, and may make and change its tables without SQL."""
    may_be_other = not ABOUT_DEFINITIONS.keys().isdisjoint(problem.doubts) or problem.code is Code.UNKNOWN_RELATION
    may_be_completed = Doubt.FRAGMENT in problem.doubts and problem.code is not Code.UNKNOWN_COLUMN
    return structs.replace(problem, severity=Severity.INFORMATION) if may_be_other or may_be_completed else problem


def _problems_of(index: Index, step: Step) -> Iterator[Problem]:
    yield from step.statement.problems
    bound = index.bound(step)
    if bound is None or (context := index.context(step)).is_undo:
        return
    yield from bound.binding.problems
    if context.removals:
        yield from dependents.problems_of(index, step)
    if context.replaced:
        yield from replaced_views.problems_of(index, step)
    if type(step.statement.effect) is Alter:
        yield from taken_names.problems_of(index, step, step.statement.effect)
    if bound.cycle_member.problem:
        yield bound.cycle_member.problem
    for name in step.statement.tables if bound.names_unknown_table else ():
        if (problem := _unknown_table(index, name, bound, step.statement)) is not None:
            yield problem
    if step.statement.functions and not step.statement.is_partial:
        yield from function_slips(index, step)


def _unknown_table(index: Index, name: TableName, bound: Bound, statement: Statement) -> Problem | None:
    resolution = bound.environment.tables.get(name.key)
    relation = resolution.relations[0] if resolution and resolution.relations else None
    last = name.last
    if relation is None or relation.kind is not Kind.EXTERNAL or relation.id not in bound.binding.relations:
        return None
    if REF_SCHEMA in name.key:
        # dbt only warns of YAML for no model, and a partial rendering may not be what runs.
        is_sure = statement.effect is not None and not (statement.is_partial or bound.environment.options.is_optional)
        return _unknown_model(index, name, bound.environment.options.has_missing_packages, is_sure)
    if len(name.parts) == 1 and is_placeholder(last.text) and not last.text.startswith(FRAGMENT_PREFIX):
        if last.text.startswith(RUN_TIME_PREFIX):
            variable = re.sub(r"^\W+|\W+$", "", last.text)
            message = f'"{variable}" is only known when this runs, so lineage stops at this table'
            return Problem(Code.PLACEHOLDER_TABLE, Severity.HINT, last.start, last.end, message)
        variable = variable_of(last.text, bound.environment.dialect)
        advice = f'set "{variable}" under [variables]' if variable else "replace it with a [[rewrite]]"
        hint = f"To name it, {advice} in headwater.toml."
        message = f'"{last.text}" has no value, so lineage stops at this table'
        return Problem(Code.PLACEHOLDER_TABLE, Severity.HINT, last.start, last.end, message, hint)
    if len(last.key) < _SHORTEST_NAME_TO_CORRECT or is_private_name(name.key) or index.registry.has(last.key):
        return None
    for slot in index.registry.near(last.key):
        for definition in index.definitions_named((*name.key[:-1], slot), ""):
            is_table = definition.kind is not Kind.QUERY and len(definition.key) >= min(len(name.parts), 2)
            if is_table and definition.id != bound.environment.created:
                spelt = definition.name.rpartition(".")[2]
                message, hint = f'no file defines "{name.text}"', f'Did you mean "{definition.name}"?'
                span = last.start, last.end
                return Problem(
                    Code.UNKNOWN_RELATION, Severity.WARNING, *span, message, hint, (spelt,), (definition.id,)
                )
    return None


def _unknown_model(index: Index, name: TableName, may_be_in_package: bool, is_sure: bool) -> Problem | None:
    last = name.last
    if PLACEHOLDER.search(last.text) or last.start == last.end:
        return None
    candidates = index.derived(_models_near)(last.text)
    hint = f'Did you mean "{candidates[0]}"?' if candidates else ""
    if may_be_in_package:
        hint = f"{hint} It may be in a package that is not installed.".lstrip()
    severity = Severity.ERROR if is_sure and not may_be_in_package else Severity.WARNING
    message = f'there is no model, seed or snapshot "{last.text}"'
    return Problem(Code.UNKNOWN_RELATION, severity, last.start, last.end, message, hint, tuple(candidates))


def _models_near(index: Index) -> Callable[[str], list[str]]:
    """Many statements miss the same model."""
    names = sorted(each.name for each in index.registry.definitions.values() if each.kind in DBT_KINDS)
    return cache(lambda name: closest(name, names))


def _related(index: Index, step: Step, problem: Problem) -> Iterator[Related]:
    if (place := index.written(step, (problem.start, problem.end))[0]).path != step.path:
        yield Related(place, "it is written in this hook")
    if problem.related_span:
        yield Related(
            index.locate(step, problem.related_span), f'"{index.sql(step, problem.related_span)}" is defined here'
        )
    for relation in problem.related[:_MAX_RELATED]:
        relations = graph_of(index).relations
        if relation in index.registry.definitions and (location := relations.location(relation)):
            yield Related(location, f'"{relations.get(relation).name}" is defined here')


def _agreeing(index: Index, path: str, cause: Cause) -> Iterator[Related]:
    """The other files that miss the same thing."""
    firsts = (own[0] for other, own in index.derived(Evidence).witnesses(cause).items() if other != path)
    for step, problem in islice(firsts, _MAX_RELATED):
        yield Related(index.locate(step, (problem.start, problem.end)), SAME_CAUSE)
