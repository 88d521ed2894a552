"""What the unsaved edits do, as notes on the files that they affect."""

from headwater.base.work import Work, collect
from headwater.diagnostics.collect import Diagnostic, configured
from headwater.impact.diff.comparison import compare
from headwater.impact.diff.edit_notes import edit_notes
from headwater.index.index import Index
from headwater.workspace.workspace import Workspace


class UnsavedEdits:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._notes: dict[str, tuple[str, list[Diagnostic]]] = {}
        """For each file, its text when they were made, and its notes."""
        self._saved: tuple[object, Index] | None = None
        """The index of the saved texts, with what it depends on."""

    def notes_on(self, path: str) -> list[Diagnostic]:
        """Empty once the file has changed, as their positions would be wrong."""
        text, notes = self._notes.get(path, ("", []))
        file = self._workspace.index.file(path)
        return notes if file and file.text == text else []

    def refresh(self) -> Work[set[str]]:
        """Gives the files whose notes may differ. The index must be complete, and not change meanwhile."""
        after, by_path = self._workspace.index, dict[str, list[Diagnostic]]()
        if before := (yield from self._saved_state()):
            comparison = yield from compare(before, after)
            for note in (yield from collect(edit_notes(before, after, comparison))):
                by_path.setdefault(note.location.path, []).append(note)
        former, self._notes = self._notes, {}
        for path, own in by_path.items():
            if file := after.file(path):
                self._notes[path] = file.text, configured(file, own, self._workspace.settings_of(path).severity)
        return former.keys() | self._notes.keys()

    def _saved_state(self) -> Work[Index | None]:
        workspace = self._workspace
        texts = workspace.inventory.saved_under_buffers()
        key = texts, workspace.inventory.scan_count, workspace.dialect
        if all(text is None for text in texts.values()):
            self._saved = None
        elif self._saved is None or self._saved[0] != key:
            self._saved = key, (yield from workspace.what_if(texts))
        return self._saved[1] if self._saved else None
