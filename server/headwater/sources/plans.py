"""Applies the settings to a document: how it is to be rendered, parsed and bound."""

from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

from headwater.base.errors import InputError
from headwater.dialects.names import dialect_comment, dialect_named
from headwater.model.files import BindOptions, DbtNode, PlacedChunk, SourceFile
from headwater.model.problems import Code, Problem, Severity
from headwater.sources.catalogs.snapshot import is_snapshot, snapshot_problems
from headwater.sources.logs import saved
from headwater.sources.logs.source import as_log
from headwater.sources.logs.statements import reading_of
from headwater.sources.parsing import ParsedFile, ParseInput
from headwater.sources.reading import Content
from headwater.templating.render import RenderOptions
from headwater.templating.renderings import adjusted
from headwater.templating.results import Rendered
from headwater.workspace.files.inventory import Document


class DialectSource(StrEnum):
    COMMENT = "comment"
    FLAG = "flag"
    SETTINGS = "settings"
    DETECTED = "detected"


class DialectChoice(NamedTuple):
    name: str
    source: DialectSource


class LoadPlan(Struct, frozen=True):
    """All that goes into a `SourceFile`. A file is loaded again exactly when its plan changes."""

    path: str
    relative_path: str
    reading: ParseInput
    options: BindOptions
    problems: tuple[Problem, ...] = ()
    is_fallback: bool = False
    dbt_node: DbtNode | None = None
    chunks: tuple[PlacedChunk, ...] | None = None
    """Given for a file that is not parsed as SQL."""

    def source_file(self, parsed: ParsedFile) -> SourceFile:
        rendered = parsed.rendered or Rendered(self.reading.text)
        file = SourceFile(
            path=self.path,
            relative_path=self.relative_path,
            text=self.reading.text,
            sql=rendered.sql,
            dialect=self.reading.dialect,
            chunks=parsed.chunks,
            source_map=rendered.source_map,
            problems=self.problems + rendered.problems,
            options=self.options,
            dbt_node=self.dbt_node,
            is_fallback=self.is_fallback,
        )
        return adjusted(file, rendered) if rendered.renderings or self.dbt_node else file


class LogPlan(LoadPlan, frozen=True, kw_only=True):
    """A saved query log. Its reading is the SQL that the JSON holds."""

    log: saved.SavedLog
    json: str

    def source_file(self, parsed: ParsedFile) -> SourceFile:
        return as_log(super().source_file(parsed), self.log, self.json, defines_tables=False)


def stated_dialect(document: Document, flag: str | None) -> DialectChoice | None:
    """The dialect that the user gave. None if it has to be detected."""
    if document.is_log:
        return DialectChoice(saved.dialect_in(document.content.text), DialectSource.SETTINGS)
    if isinstance(commented := _commented_dialect(document.content.text), str):
        return DialectChoice(commented, DialectSource.COMMENT)
    if flag:
        return DialectChoice(flag, DialectSource.FLAG)
    folder = document.folder
    stated = [folder.settings.dialect, *(entry.dialect for entry in folder.overrides_for(document.relative_path))]
    name = next(filter(None, reversed(stated)), None)
    return DialectChoice(name, DialectSource.SETTINGS) if name else None


def plan_for(document: Document, dialect: str) -> LoadPlan:
    if document.is_log:
        return _log_plan(document, dialect)
    folder, text = document.folder, document.content.text
    variables = folder.settings.variables
    for override in folder.overrides_for(document.relative_path):
        variables = variables | override.variables
    reading = ParseInput(text, RenderOptions(dialect, variables, tuple(folder.settings.rewrite)))
    problems = document.content.problems + snapshot_problems(text)
    if isinstance(commented := _commented_dialect(text), Problem):
        problems += (commented,)
    is_fallback = document.is_unlisted or is_snapshot(text)
    return LoadPlan(document.path, document.name, reading, folder.bind_options, problems, is_fallback)


def _log_plan(document: Document, dialect: str) -> LoadPlan:
    names, text, options = (document.path, document.name), document.content.text, document.folder.bind_options
    try:
        log = saved.decode(text)
    except InputError as error:
        problems = document.content.problems or Content(warning=str(error)).problems
        return LoadPlan(*names, reading_of((), dialect), options, problems)
    return LogPlan(*names, reading_of([run.sql for run in log.runs], log.dialect), options, log=log, json=text)


def _commented_dialect(text: str) -> str | Problem | None:
    if not (comment := dialect_comment(text)):
        return None
    try:
        return dialect_named(comment[1])
    except InputError as error:
        return Problem(Code.SETTINGS, Severity.WARNING, *comment.span(1), str(error))
