"""What `headwater check` writes, in each format."""

from collections.abc import Callable
from pathlib import Path

from headwater.base import paths
from headwater.cli.diagnostics_text import check_text
from headwater.cli.output import write_bytes, write_lines
from headwater.diagnostics.collect import gaps_of
from headwater.export import annotations as github
from headwater.export import sarif
from headwater.export.lineage_json import encode_check
from headwater.export.report import placed
from headwater.index.index import Index
from headwater.lineage.report import summary
from headwater.model.problems import Severity
from headwater.service.loading import names_from
from headwater.service.reports import Report
from headwater.workspace.files.git import repository_of


def write_report(
    index: Index, reports: dict[str, Report], path: str, form: str, output: Path | None, *, only_unanalysed: bool
) -> None:
    if only_unanalysed:
        shown = [each for file, report in reports.items() for each in (*report.unanalysed, *gaps_of(index, file))]
    else:
        # A hint is a faint mark in an editor. In a report it would bury what matters.
        shown = [
            each for report in reports.values() for each in report.diagnostics if each.severity is not Severity.HINT
        ]
    if form == "text":
        write_lines(check_text(index, reports, shown, path), output)
    elif form == "json":
        name_of = names_from(path)
        write_bytes(encode_check(summary(index, reports), (placed(index, each, name_of) for each in shown)), output)
    else:
        encode = sarif.encode if form == "sarif" else github.encode
        write_bytes(encode(index, shown, _names_in_repository(path)), output)


def _names_in_repository(path: str) -> Callable[[str], str]:
    """Outside any repository, names count from the current folder."""

    root = repository_of(paths.normal(path)) or paths.normal(".")
    return lambda file: paths.below(root, file) or file
