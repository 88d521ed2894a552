"""Checks edits of files in which SQL stands inside another language."""

import re

from msgspec.structs import replace

from headwater.base.work import Work
from headwater.diagnostics.fixes import Fix
from headwater.ide.host_strings import keeps_string, shared_constant, sql_span_around
from headwater.ide.rename.plan import RenamePlan
from headwater.ide.rename.refusal import RefusedError, where
from headwater.model.edits import Edit
from headwater.sources.hosts import HostSource
from headwater.workspace.workspace import Workspace

_LINE_BREAK = re.compile(r"\s*\n\s*")


def is_guest(workspace: Workspace, path: str) -> bool:
    """Whether another tool serves a file's language, as it does the scripts and settings beside a project's models."""
    document = workspace.inventory.documents.get(path)
    source, file = document and document.source, workspace.index.file(path)
    if file and file.sql_spans is None:  # A dbt project has taken it.
        return False
    return isinstance(source, HostSource) and (source.is_guest or not source.holds_sql(path))


def check_rename(workspace: Workspace, plan: RenamePlan) -> Work[None]:
    """Raises `RefusedError` if the code around the SQL could break."""
    for path in plan.moves:
        if is_guest(workspace, path):
            raise RefusedError(f'"{plan.old}" is named after {workspace.inventory.documents[path].name}. Rename that.')
    for edit in (edit for edits in plan.edits.values() for edit in edits):
        if reason := _objection(workspace, edit):
            raise RefusedError(f'"{plan.old}" at {where(workspace.index, edit.location)} {reason}.')
        yield


def fitted(workspace: Workspace, fix: Fix) -> Fix | None:
    """A fix as it can be made in its file, if it can."""
    path, start, end = fix.edit.location.path, fix.edit.location.start, fix.edit.location.end
    file = workspace.index.file(path)
    if file is None or file.sql_spans is None:
        return fix
    if is_guest(workspace, path):
        fix = replace(fix, edit=Edit(fix.edit.location, _LINE_BREAK.sub(" ", fix.edit.text)))
    # An insertion at the edge of a span may be meant for the SQL that was generated beside it.
    margin = int(start == end)
    return fix if sql_span_around(file, start - margin, end + margin) and not _objection(workspace, fix.edit) else None


def _objection(workspace: Workspace, edit: Edit) -> str:
    file = workspace.index.file(edit.location.path)
    if file is None or not is_guest(workspace, file.path):
        return ""
    if not keeps_string(file, edit):
        return f"is inside a string, which {edit.text} could break. Choose a name that needs no quotes"
    if constant := shared_constant(file, edit):
        return f"is the value of {constant}, which the code also uses outside SQL"
    return ""
