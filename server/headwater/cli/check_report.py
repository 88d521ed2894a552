"""What `headwater check` finds in a loaded workspace, in each format."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import chain
from typing import TYPE_CHECKING

from headwater.base import paths
from headwater.cli.diagnostics_text import check_text
from headwater.cli.loading import progress_bar
from headwater.cli.output import Line, Outcome, counted
from headwater.diagnostics.collect import Diagnostic
from headwater.export import annotations as github
from headwater.export import sarif
from headwater.export.lineage_json import encode_check
from headwater.export.report import placed
from headwater.lineage.report import summary
from headwater.model.problems import Severity
from headwater.service.listing import listed_in
from headwater.service.loading import names_from
from headwater.service.reports import report_on
from headwater.workspace.files.git import repository_of
from headwater.workspace.workspace import Workspace

if TYPE_CHECKING:
    from headwater.service.since import Since


def checked(
    workspace: Workspace,
    path: str,
    files: list[str],
    extra: Mapping[str, list[Diagnostic]],
    form: str,
    revision: str | None,
    *,
    only_unanalysed: bool,
) -> Outcome:
    """`extra` is what a database found in each file."""
    index, since = workspace.index, None
    if revision is None:
        reports = {file: report_on(workspace, file, extra.get(file)) for file in files}
        listed = (listed_in(index, file, reports[file], only_unanalysed=only_unanalysed) for file in files)
        shown = list(chain.from_iterable(listed))
    else:
        from headwater.service.since import findings_since

        with progress_bar() as on_progress:
            reports, shown, since = findings_since(
                revision, workspace, path, files, on_progress, only_unanalysed=only_unanalysed
            )
    has_errors = any(each.severity is Severity.ERROR for report in reports.values() for each in report.diagnostics)
    note = f"Since {since.revision}: {_changes(since, len(shown))}" if since else ""
    if form == "text":
        last: list[Line] = [[(note, "dim")]] if since else []
        return Outcome([*check_text(index, reports, shown, path), *last], has_errors)
    if form == "json":
        name_of, counts = names_from(path), since._asdict() if since else None
        diagnostics = (placed(index, each, name_of) for each in shown)
        return Outcome(encode_check(summary(index, reports), diagnostics, counts), has_errors)
    encode = sarif.encode if form == "sarif" else github.encode
    return Outcome(encode(index, shown, _names_in_repository(path)), has_errors, note)


def _changes(since: Since, new: int) -> str:
    return f"{new:,} new, {since.fixed:,} fixed, {counted(since.older, 'older finding')} left out"


def _names_in_repository(path: str) -> Callable[[str], str]:
    """Outside any repository, names count from the current folder."""

    root = repository_of(paths.normal(path)) or paths.normal(".")
    return lambda file: paths.below(root, file) or file
