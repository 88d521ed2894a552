"""The hints on unused columns, which only open documents get."""

from collections.abc import Iterator

from headwater.diagnostics.collect import Diagnostic
from headwater.diagnostics.unused import UnusedColumns
from headwater.lsp.documents import Documents
from headwater.lsp.session import Session


class Hints:
    def __init__(self, session: Session, documents: Documents) -> None:
        self._session = session
        self._documents = documents
        self._finders: dict[str, UnusedColumns] = {}

    def take_due(self) -> set[str]:
        """The files that have gained or lost their right to hints, though their text is the same."""
        wanted = self._documents.versions.keys() if self._session.hints_at_unused_columns else set()
        due = self._finders.keys() ^ wanted
        if due:
            self._finders = {path: self._finders.get(path) or UnusedColumns(path) for path in wanted}
        return due

    def prepare(self, path: str) -> Iterator[None]:
        """Does the work of `of` in small steps."""
        if finder := self._finders.get(path):
            yield from finder.refresh(self._session.workspace.index)

    def of(self, path: str) -> list[Diagnostic]:
        workspace, finder = self._session.workspace, self._finders.get(path)
        return finder.hints(workspace.index, workspace.settings_of(path).severity) if finder else []
