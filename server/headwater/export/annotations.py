"""Diagnostics as workflow commands, which GitHub Actions shows on the lines of a pull request."""

from collections import Counter
from collections.abc import Callable, Sequence

from headwater.diagnostics.collect import Diagnostic
from headwater.export.report import place_of
from headwater.index.index import Index
from headwater.model.problems import Severity

_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning"}
_MAX_SHOWN = 10
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def encode(index: Index, diagnostics: Sequence[Diagnostic], name_of: Callable[[str], str]) -> bytes:
    """`name_of` gives a file's path from the root of its repository."""
    commands = (_command(index, diagnostic, name_of) for diagnostic in diagnostics)
    return "".join((_left_out(diagnostics), *commands)).encode(errors="replace")


def _left_out(diagnostics: Sequence[Diagnostic]) -> str:
    """A notice, which comes first so that it is itself shown."""
    counts = Counter(_COMMANDS.get(diagnostic.severity, "notice") for diagnostic in diagnostics)
    if max(counts.values(), default=0) <= _MAX_SHOWN:
        return ""
    counts["notice"] += 1
    beyond = ((kind, counts[kind] - _MAX_SHOWN) for kind in ("error", "warning", "notice"))
    listed = ", ".join(f"{count:,} {kind}{'s' * (count > 1)}" for kind, count in beyond if count > 0)
    message = f"GitHub shows {_MAX_SHOWN} annotations of each severity. Left out: {listed}. This step's log has all."
    return f"::notice title=Headwater::{message}\n"


def _command(index: Index, diagnostic: Diagnostic, name_of: Callable[[str], str]) -> str:
    file, line, column, end_line, end_column = place_of(index, diagnostic.location)
    # GitHub takes columns only within one line.
    columns = {"col": column, "endColumn": end_column} if line == end_line else {}
    facts = {"file": name_of(file.path), "line": line, "endLine": end_line, **columns, "title": diagnostic.code}
    properties = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in facts.items())
    message = "\n".join(filter(None, (diagnostic.message, diagnostic.hint))).translate(_IN_MESSAGE)
    return f"::{_COMMANDS.get(diagnostic.severity, 'notice')} {properties}::{message}\n"
