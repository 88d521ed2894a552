"""The quick fixes that give a placeholder table its value in `headwater.toml`."""

import os
from typing import NamedTuple

from headwater.base import paths
from headwater.diagnostics.collect import Diagnostic
from headwater.diagnostics.fixes import Fix
from headwater.diagnostics.placeholder_tables import unset_at
from headwater.sources.reading import read_optional
from headwater.workspace.settings.editing import blank_for, variable_edit
from headwater.workspace.settings.file import SETTINGS_FILE
from headwater.workspace.workspace import Workspace


class VariableFix(NamedTuple):
    fix: Fix
    text: str | None
    """Of the settings file that it edits. None if that must be created first."""


def variable_fixes(workspace: Workspace, hint: Diagnostic) -> list[VariableFix]:
    """Every file must be bound, as any of them may define the table that is meant."""
    folder = workspace.inventory.documents[hint.location.path].folder
    unset = unset_at(workspace.index, hint.location)
    if unset is None or folder.error or not folder.root:
        return []
    path, name = paths.join(folder.settings_home, SETTINGS_FILE), unset.variable
    text = workspace.inventory.buffers.get(path, read_optional(path) if os.path.lexists(path) else None)
    titles = {table: f'Set "{name}" to {table} in {SETTINGS_FILE}' for table in unset.tables}
    titles = titles or {blank_for(name): f'Add "{name}" to {SETTINGS_FILE}, for you to fill in'}
    edits = ((title, variable_edit(path, text or "", name, value)) for value, title in titles.items())
    return [VariableFix(Fix(title, edit, hint), text) for title, edit in edits if edit]
