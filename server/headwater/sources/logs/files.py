"""Tells logs from SQL files, and reads saved ones."""

import os

from headwater.base.decoding import HEAD_SIZE
from headwater.sources.logs.saved import is_saved_log
from headwater.sources.reading import MAX_TEXT, MEGABYTE, Content, decoded, reason_of, refused

_LOG_ENDINGS = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".log", ".gz", ".xls", ".xlsx")


def is_log(path: str) -> bool:
    """Whether a path is to be read as a query log. Read as SQL, its literals would be shown and cached."""
    name = path.lower()
    if os.path.isdir(path) or name.endswith(".sql.gz"):
        return False
    return name.endswith(_LOG_ENDINGS) or (name.endswith(".txt") and _has_header(path))


def holds_saved_log(path: str) -> bool:
    return is_saved_log(_head(path))


def read_saved(path: str) -> Content:
    try:
        if not os.path.isfile(path):
            return refused("there is no such file")
        if os.path.getsize(path) > MAX_TEXT:
            return refused(f"a saved log may have {MAX_TEXT // MEGABYTE} MB at most")
        with open(path, "rb") as file:
            return decoded(file.read())
    except OSError as error:
        return refused(reason_of(error))


def _has_header(path: str) -> bool:
    """Spreadsheets save tab-separated text as `.txt`, and people save SQL so too."""
    from headwater.sources.logs.executions import EXPECTED
    from headwater.sources.tabular.table import plain_name

    lines = _head(path).splitlines()
    return any(EXPECTED.score([plain_name(cell) for cell in line.split("\t")]) > 1 for line in lines)


def _head(path: str) -> str:
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, "rb") as file:
            return decoded(file.read(HEAD_SIZE)).text
    except OSError:
        return ""
