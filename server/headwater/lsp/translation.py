"""Turns answers into the protocol's JSON. Plain dicts are several times faster to send than lsprotocol's types."""

from collections.abc import Callable
from typing import Any

from lsprotocol import types as lsp

from headwater.base.lines import Lines, PositionEncoding
from headwater.diagnostics.collect import Diagnostic
from headwater.lsp.params import LspPosition
from headwater.model.files import Location, SourceFile
from headwater.model.problems import Code, Severity

Json = dict[str, Any]

_SEVERITIES = {severity: lsp.DiagnosticSeverity[severity.title()].value for severity in Severity}


class Translator:
    def __init__(self, lines: Callable[[str], Lines], uri: Callable[[str], str], encoding: PositionEncoding) -> None:
        self.uri = uri
        self._lines = lines
        self._encoding = encoding

    def offset(self, path: str, position: lsp.Position | LspPosition) -> int:
        return self._lines(path).offset(position.line, position.character, self._encoding)

    def range(self, location: Location, outside: SourceFile | None = None) -> Json:
        """`outside` is the file, if the index does not hold it."""
        lines = outside.lines if outside else self._lines(location.path)
        line, column = lines.position(location.start, self._encoding)
        end_line, end_column = lines.position(location.end, self._encoding)
        return {"start": {"line": line, "character": column}, "end": {"line": end_line, "character": end_column}}

    def location(self, location: Location, outside: SourceFile | None = None) -> Json:
        return {"uri": self.uri(location.path), "range": self.range(location, outside)}

    def link(self, location: Location) -> str:
        """A target for a Markdown link."""
        line, column = self._lines(location.path).position(location.start, self._encoding)
        uri = self.uri(location.path).replace("(", "%28").replace(")", "%29").replace(" ", "%20")
        return f"{uri}#L{line + 1},{column + 1}"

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
