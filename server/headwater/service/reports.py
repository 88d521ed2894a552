"""The diagnostics and counts of each file."""

from collections.abc import Mapping

from msgspec import Struct

from headwater.diagnostics.collect import Diagnostic, configured, diagnostics
from headwater.index.index import Index
from headwater.model.problems import Code
from headwater.workspace.workspace import Workspace


class Report(Struct, frozen=True, array_like=True):
    diagnostics: tuple[Diagnostic, ...] = ()
    unanalysed: tuple[Diagnostic, ...] = ()
    """These count even where the settings silence them."""
    statements: int = 0


def report_on(workspace: Workspace, path: str, extra: list[Diagnostic] | None = None) -> Report:
    """The file must be bound. `extra` has what others found in it, such as a database."""
    return report_in(workspace.index, path, workspace.settings_of(path).severity, extra)


def report_in(index: Index, path: str, severity: Mapping[str, str], extra: list[Diagnostic] | None = None) -> Report:
    file = index.file(path)
    if file is None:
        return Report()
    shown = diagnostics(index, path, severity)
    every = diagnostics(index, path, {}) if severity.get(Code.UNANALYSED) == "off" else shown
    unanalysed = tuple(diagnostic for diagnostic in every if diagnostic.code == Code.UNANALYSED)
    if extra:
        shown = sorted([*shown, *configured(file, extra, severity)], key=lambda diagnostic: diagnostic.location)
    return Report(tuple(shown), unanalysed, sum(placed.chunk.statement_count for placed in file.chunks))
