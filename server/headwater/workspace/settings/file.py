"""Reads and checks `headwater.toml`."""

import datetime
import re
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from headwater.base.decoding import codec_named
from headwater.base.errors import InputError, unknown
from headwater.base.globs import globs_of
from headwater.dialects.names import dialect_named
from headwater.model.problems import Code, Severity
from headwater.model.settings import Forbid, Override, Rewrite, Settings
from headwater.model.tags import ColumnPattern
from headwater.sources.reading import Content, Unread, read_file
from headwater.sources.registry import HOST_SOURCES

SETTINGS_FILE = "headwater.toml"

_INTEGER_BITS = 63
_Table = TypeVar("_Table", Settings, Override)
_TOML_TERMS = {"object": "a table", "array": "a list", "str": "a string", "int": "an integer", "bool": "true or false"}


def load_settings(path: str) -> Settings:
    """The defaults if there is no such file. Raises `InputError`, which names the file, if it cannot be used."""
    content = read_file(path)
    if content is Unread.MISSING:
        return Settings()
    if not isinstance(content, Content):
        raise InputError(f"{path}: this file is too large to be settings")
    if content.warning:
        raise InputError(f"{path}: {content.warning}")
    return parse_settings(content.text, path)


def parse_settings(text: str, file_name: str = SETTINGS_FILE) -> Settings:
    import tomllib

    try:
        # TOML allows neither the line ends of old Macs nor the spaces that web pages indent with.
        table = tomllib.loads(re.sub(r"\r\n?", "\n", text).replace("\xa0", " "))
        _check_keys(table)
        return _checked(msgspec.convert(_as_written(table), Settings))
    except msgspec.ValidationError as error:
        raise InputError(f"{file_name}: {_in_toml_terms(str(error))}") from None
    except (tomllib.TOMLDecodeError, InputError, RecursionError) as error:
        raise InputError(f"{file_name}: {error}") from None


def encoding_named(name: str) -> str:
    try:
        return codec_named(name)
    except (LookupError, ValueError):
        raise InputError(f'unknown encoding "{name}"; name one such as "windows-1251" or "shift_jis"') from None


def _check_keys(table: dict[str, Any]) -> None:
    groups: list[tuple[str, object, tuple[str, ...]]] = [("key", [table], Settings.__struct_fields__)]
    groups.append(("[[override]] key", table.get("override"), Override.__struct_fields__))
    groups.append(("[[rewrite]] key", table.get("rewrite"), Rewrite.__struct_fields__))
    groups.append(("[[forbid]] key", table.get("forbid"), Forbid.__struct_fields__))
    tags = table.get("tags")
    for tag, patterns in tags.items() if isinstance(tags, dict) else ():
        if not isinstance(patterns, list):
            raise InputError(f'"{tag}" under [tags] must be a list of columns')
    for what, entries, valid in groups:
        tables = [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []
        if strays := [key for entry in tables for key in entry if key not in valid]:
            raise unknown(what, strays[0], valid)


def _as_written(value: object) -> object:
    """TOML reads `day = 2024-01-31` as a date, but a variable is wanted as text. So is a number too large to pack."""
    if isinstance(value, dict):
        return {key: _as_written(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_written(item) for item in value]
    is_vast = isinstance(value, int) and value.bit_length() > _INTEGER_BITS
    return str(value) if is_vast or isinstance(value, datetime.date | datetime.time) else value


def _checked(settings: Settings) -> Settings:
    globs_of(settings.exclude)
    for override in settings.override:
        globs_of(override.files)
    for pattern in (pattern for patterns in settings.tags.values() for pattern in patterns):
        ColumnPattern(pattern)
    for number, rule in enumerate(settings.forbid, 1):
        globs_of(rule.files)
        if not (rule.tag.strip() and "".join(rule.files).strip()):
            raise InputError(f'[[forbid]] number {number} needs a "tag" and "files" that are not empty')
    for rewrite in settings.rewrite:
        _check_rewrite(rewrite)
    kinds = [source.kind for source in HOST_SOURCES]
    if strays := [kind for kind in settings.read if kind not in kinds]:
        raise unknown("kind of file", strays[0], kinds)
    for code, severity in settings.severity.items():
        if code not in list(Code):
            raise unknown("diagnostic code", code, Code)
        if severity not in (levels := [*Severity, "off"]):
            raise unknown("severity", severity, levels)
    return replace(_with_own_names(settings), override=list(map(_with_own_names, settings.override)))


def _with_own_names(table: _Table) -> _Table:
    dialect, encoding = table.dialect, table.encoding
    return replace(table, dialect=dialect and dialect_named(dialect), encoding=encoding and encoding_named(encoding))


def _check_rewrite(rewrite: Rewrite) -> None:
    try:
        pattern = re.compile(rewrite.pattern)
    except (re.error, OverflowError) as error:
        raise InputError(f"the [[rewrite]] pattern {rewrite.pattern!r} is not valid: {error}") from None
    try:
        pattern.sub(rewrite.replace, "")
    except (re.error, IndexError) as error:
        raise InputError(f"the [[rewrite]] replacement {rewrite.replace!r} is not valid: {error}") from None


def _in_toml_terms(message: str) -> str:
    if match := re.fullmatch(r"Expected `(.+)`, got `.+` - at `\$\.(.+)`", message):
        kinds = [_TOML_TERMS.get(kind, kind) for kind in match[1].split(" | ") if kind != "null"]
        return f'"{match[2]}" must be {" or ".join(kinds)}'
    if match := re.fullmatch(r"Object missing required field `(.+)` - at `\$\.(\w+)\[(\d+)]`", message):
        return f'[[{match[2]}]] number {int(match[3]) + 1} needs the key "{match[1]}"'
    return message
