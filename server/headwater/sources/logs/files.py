"""Tells logs from SQL files, and makes the saved ones that the settings name a source."""

import os

from headwater.base import paths
from headwater.base.decoding import HEAD_SIZE
from headwater.base.errors import InputError
from headwater.model.files import SourceFile
from headwater.sources.folders import Folder
from headwater.sources.logs import saved
from headwater.sources.logs.source import as_log
from headwater.sources.logs.statements import reading_of
from headwater.sources.parsing import ParsedFile
from headwater.sources.plans import DialectChoice, DialectSource, LoadPlan
from headwater.sources.reading import MAX_TEXT, MEGABYTE, Content, Unread, read_file, refused
from headwater.sources.source import Document, Source

_BINARY_ENDINGS = (".parquet", ".gz", ".xls", ".xlsx")
_LOG_ENDINGS = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".log", *_BINARY_ENDINGS)


class SavedLogs(Source):
    def listed_in(self, folder: Folder) -> list[str]:
        return [paths.normal(os.path.join(folder.root, log.replace("\\", "/"))) for log in folder.settings.logs]

    def holds_sql(self, path: str) -> bool:
        return True

    def recognises(self, path: str) -> bool:
        """Also the log that a saved one is made from."""
        from headwater.sources.logs.executions import EXPECTED
        from headwater.sources.tabular.opening import has_header

        return path.lower().endswith(_BINARY_ENDINGS) or holds_saved_log(path) or has_header(path, EXPECTED)

    def read(self, path: str, encoding: str | None) -> Content:
        return read_saved(path)

    def stated_dialect(self, document: Document, flag: str | None) -> DialectChoice:
        return DialectChoice(saved.dialect_in(document.content.text), DialectSource.SETTINGS)

    def plan(self, document: Document, dialect: str) -> LoadPlan:
        names, text, options = (document.path, document.name), document.content.text, document.folder.bind_options
        try:
            log = saved.decode(text)
        except InputError as error:
            problems = document.content.problems or Content(warning=str(error)).problems
            return LoadPlan(*names, reading_of((), dialect), options, problems)
        return _LogPlan(*names, reading_of([run.sql for run in log.runs], log.dialect), options, log=log, json=text)


class _LogPlan(LoadPlan, frozen=True, kw_only=True):
    """What is parsed is the SQL that the JSON holds."""

    log: saved.SavedLog
    json: str

    def source_file(self, parsed: ParsedFile) -> SourceFile:
        return as_log(super().source_file(parsed), self.log, self.json, defines_tables=False)


def is_log(path: str) -> bool:
    """Whether a path is to be read as a query log. Read as SQL, its literals would be shown and cached."""
    name = path.lower()
    if os.path.isdir(path) or name.endswith(".sql.gz"):
        return False
    return name.endswith(_LOG_ENDINGS) or (name.endswith(".txt") and _has_tabbed_header(path))


def holds_saved_log(path: str) -> bool:
    return saved.is_saved_log(_head(path))


def read_saved(path: str) -> Content:
    content = read_file(path, limit=MAX_TEXT) if os.path.isfile(path) else Unread.MISSING
    if content is Unread.LARGE:
        return refused(f"a saved log may have {MAX_TEXT // MEGABYTE} MB at most")
    return refused("there is no such file") if content is Unread.MISSING else content


def _has_tabbed_header(path: str) -> bool:
    """Spreadsheets save tab-separated text as `.txt`, and people save SQL so too."""
    from headwater.sources.logs.executions import EXPECTED
    from headwater.sources.tabular.table import plain_name

    lines = _head(path).splitlines()
    return any(EXPECTED.score([plain_name(cell) for cell in line.split("\t")]) > 1 for line in lines)


def _head(path: str) -> str:
    content = read_file(path, limit=HEAD_SIZE, may_cut=True)
    return content.text if isinstance(content, Content) else ""
