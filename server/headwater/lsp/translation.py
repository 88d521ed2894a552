"""Turns answers into the protocol's JSON. Plain dicts are several times faster to send than lsprotocol's types."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import msgspec
from lsprotocol import types as lsp

from headwater.base.lines import Lines, PositionEncoding
from headwater.diagnostics.collect import Diagnostic
from headwater.lsp.notebooks import Notebook
from headwater.lsp.params import LspPosition
from headwater.model.files import Location, SourceFile
from headwater.model.problems import Code, Severity

Json = dict[str, Any]

_SEVERITIES = {severity: lsp.DiagnosticSeverity[severity.title()].value for severity in Severity}


class Translator:
    """A place in an open notebook is, for the client, a place in one of its cells."""

    def __init__(
        self,
        lines: Callable[[str], Lines],
        uri: Callable[[str], str],
        encoding: PositionEncoding,
        notebooks: Mapping[str, Notebook],
    ) -> None:
        self.uri = uri
        self._lines = lines
        self._encoding = encoding
        self._notebooks = notebooks

    def offset(self, path: str, uri: str, at: lsp.Position | LspPosition) -> int:
        if (notebook := self._notebooks.get(path)) and (cell := notebook.cells.get(uri)):
            return notebook.offset(cell, cell.lines.offset(at.line, at.character, self._encoding))
        return self._lines(path).offset(at.line, at.character, self._encoding)

    def range(self, location: Location) -> Json:
        found: Json = self.location(location)["range"]
        return found

    def ranges_in(self, uri: str, locations: Iterable[Location]) -> list[Json]:
        """Of places in one file, without those in its other cells."""
        return [self.range(each) for each in locations if self.is_in(uri, each)]

    def is_in(self, uri: str, location: Location) -> bool:
        return location.path not in self._notebooks or self.location(location)["uri"] == uri

    def location(self, location: Location, outside: SourceFile | None = None) -> Json:
        """`outside` is the file, if it was searched as text. A notebook may then have been read from the disk."""
        notebook = self._notebooks.get(location.path)
        if notebook and notebook.cells and (outside is None or len(outside.text) == len(notebook.text)):
            (cell, start), (last, end) = notebook.in_cell(location.start), notebook.in_cell(location.end)
            return {"uri": cell.uri, "range": self._range(cell.lines, start, end if last is cell else len(cell.text))}
        lines = outside.lines if outside else self._lines(location.path)
        return {"uri": self.uri(location.path), "range": self._range(lines, location.start, location.end)}

    def link(self, location: Location) -> str:
        """A target for a Markdown link. The URI of a cell has a fragment already."""
        found = self.location(location)
        uri, start = found["uri"].replace("(", "%28").replace(")", "%29").replace(" ", "%20"), found["range"]["start"]
        return str(uri) if "#" in uri else f"{uri}#L{start['line'] + 1},{start['character'] + 1}"

    def diagnostic(self, diagnostic: Diagnostic) -> Json:
        result: Json = {
            "range": self.range(diagnostic.location),
            "severity": _SEVERITIES[diagnostic.severity],
            "code": str(diagnostic.code),
            "source": "headwater",
            "message": f"{diagnostic.message}\n{diagnostic.hint}" if diagnostic.hint else diagnostic.message,
        }
        if diagnostic.related:
            result["relatedInformation"] = [
                {"location": self.location(related.location), "message": related.message}
                for related in diagnostic.related
            ]
        if diagnostic.code == Code.UNUSED_COLUMN:
            result["tags"] = [lsp.DiagnosticTag.Unnecessary.value]
        return result

    def _range(self, lines: Lines, start: int, end: int) -> Json:
        line, column = lines.position(start, self._encoding)
        end_line, end_column = lines.position(end, self._encoding)
        return {"start": {"line": line, "character": column}, "end": {"line": end_line, "character": end_column}}


def encoded(result: object) -> object:
    """A result that may be large, as the protocol sends it at once. It must hold none of lsprotocol's types."""
    try:
        return msgspec.Raw(msgspec.json.encode(result))
    except UnicodeEncodeError:  # Half of a surrogate pair, which only `json` can escape.
        return result


def changed_text(text: str, changes: Iterable[lsp.TextDocumentContentChangeEvent], encoding: PositionEncoding) -> str:
    for change in changes:
        if isinstance(change, lsp.TextDocumentContentChangePartial):
            lines, ends = Lines(text), (change.range.start, change.range.end)
            start, end = sorted(lines.offset(at.line, at.character, encoding) for at in ends)
            text = text[:start] + change.text + text[end:]
        else:
            text = change.text
    return text
