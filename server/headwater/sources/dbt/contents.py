"""What the files of a dbt project say, each read on its own. For YAML files, see `properties.py`."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from msgspec import DecodeError, Struct, json

from headwater.base.lines import Span
from headwater.base.patterns import lazy_pattern
from headwater.sources.tabular.delimited import first_rows
from headwater.templating.dbt.blocks import blocks_in, code_spans
from headwater.templating.dbt.context import Question, Topic
from headwater.templating.dbt.keys import KEY_SETTINGS
from headwater.templating.dbt.yaml_tree import YamlError, read_yaml

MODEL_COLUMNS = "model.columns"
"""Stands among the names that a template calls, if it may ask for its model's columns."""
_MODEL_COLUMNS = lazy_pattern(r"model(?<!\wmodel)\W{1,4}(?:get\W{1,4})?columns\b")
_CALLED = lazy_pattern(r"\b(\w++)\s*\(")
_RELATION_CALL = lazy_pattern(
    r"""\b(?P<topic>ref|source)\s*\(\s*['"](?P<first>[^'"{}\n]*)['"]\s*(?:,\s*['"](?P<second>[^'"{}\n]*)['"]\s*)?
        (?:,\s*(?:v|version)\s*=\s*['"]?(?P<version>[\w.]+)['"]?\s*)?\)""",
    re.VERBOSE,
)
_FUNCTION_CALL = lazy_pattern(r"""(?<![\w.])function\s*\(\s*['"]([^'"{}\n]*)['"]\s*\)""")
_STRING = "|".join(rf"{quote}(?:[^{quote}\\]|\\.|(?!))*+{quote}" for quote in "'\"")
_CONFIG = lazy_pattern(rf"config(?<!\wconfig)\s*\((?:{_STRING}|(?!\)\s*-?[}}%]\}}).|(?!))*+", re.DOTALL)
_SETTING = lazy_pattern(
    rf"""['"]?\b(\w++)['"]?\s*[=:](?!=)\s*(?:(['"]\w++['"]|[Ff]alse)(?=\s*(?:[,)}}]|\Z)))?|{_STRING}"""
)
_PLANNED = KEY_SETTINGS | {
    "alias",
    "enabled",
    "incremental_strategy",
    "materialized",
    "schema",
    "strategy",
    "target_schema",
}
_DOCS_BODY = lazy_pattern(r"%\}(.*)\{%", re.DOTALL)
_STRUCT = lazy_pattern(r"\b(?:struct|record)\b", re.IGNORECASE)
_MACRO_PACKAGES = frozenset(
    {
        "audit_helper",
        "codegen",
        "dbt_date",
        "dbt_expectations",
        "dbt_external_tables",
        "dbt_utils",
        "fivetran_utils",
        "spark_utils",
    }
)
_UPPER_BOUND = lazy_pattern(r"(<?=?) *(\d{1,9})\.(\d{1,9})\.(\d{1,9})")


class Word(NamedTuple):
    text: str
    start: int
    end: int


class RelationCall(NamedTuple):
    """A `ref` or a `source` with constant arguments."""

    question: Question
    last: Word


class Outline(NamedTuple):
    """What can be seen in a template without rendering it."""

    calls: frozenset[str]
    relations: tuple[RelationCall, ...]
    functions: tuple[Word, ...]
    settings: dict[str, str]
    """Those of its own `config` that other files depend on. A value that is no plain word is empty."""


def outline_of(text: str) -> Outline:
    spans = code_spans(text)
    settings = (each for call in _CONFIG.finditer(text) for each in _SETTING.findall(text, *call.span()))
    calls = (call for span in spans for call in _FUNCTION_CALL.finditer(text, *span)) if "function" in text else ()
    return Outline(
        _calls(text, spans),
        tuple([call for span in spans for call in relation_calls(text, *span)]),
        tuple([Word(call[1], *call.span(1)) for call in calls]),
        {name: value.strip("'\"") for name, value in settings if name in _PLANNED},
    )


@lru_cache(maxsize=8192)
def calls_in(template: str) -> frozenset[str]:
    """As in `Outline`."""
    return _calls(template, code_spans(template))


def _calls(text: str, spans: list[Span]) -> frozenset[str]:
    found = {name for span in spans for name in _CALLED.findall(text, *span)}
    return frozenset(found | {MODEL_COLUMNS} if "columns" in text and _MODEL_COLUMNS.search(text) else found)


def macros_in(text: str) -> list[tuple[str, str, frozenset[str]]]:
    """The name of each, its source and what it calls."""
    return [(each.name, each.source, _calls(each.source, code_spans(each.source))) for each in blocks_in(text, "macro")]


def relation_calls(text: str, start: int, end: int) -> Iterator[RelationCall]:
    for call in _RELATION_CALL.finditer(text, start, end):
        last = "second" if call["second"] else "first"
        outer = call["first"] if call["second"] else ""
        subject = (outer, call[last], call["version"] or "") if call["topic"] == "ref" else (outer, call[last])
        yield RelationCall(Question(Topic(call["topic"]), subject), Word(call[last], *call.span(last)))


def docs_in(text: str) -> dict[str, str]:
    bodies = ((block.name, _DOCS_BODY.search(block.source)) for block in blocks_in(text, "docs"))
    return {name: body[1].strip() for name, body in bodies if body}


def seed_columns(header: str) -> list[Word]:
    """dbt's default delimiter is the comma. A header without one must be set to use another."""
    rows = (cells for _, cells in first_rows([header.strip()]))
    # The wrong delimiter gives a single name, or leaves quotes inside names.
    names = max(rows, key=lambda cells: (len(cells) > 1, '"' not in "".join(cells)), default=[])
    columns, position = [], 0
    for name in filter(None, map(str.strip, names)):
        written = name.replace('"', '""') if name not in header else name
        start = max(header.find(written, position), position)
        position = start + len(written)
        columns.append(Word(name, start, position))
    return columns


# Packages, profiles and the catalog


def dependencies_in(text: str) -> list[str]:
    """For each package, its folder if it is a local one, or else nothing."""
    try:
        return [package["local"].text for package in read_yaml(text)[0]["packages"]]
    except YamlError:
        return [""]


def may_bring_models(text: str) -> bool:
    """Whether any of the packages is not a well-known library of macros."""
    try:
        packages = read_yaml(text)[0]["packages"]
        return any(package["package"].text.rpartition("/")[2] not in _MACRO_PACKAGES for package in packages)
    except YamlError:
        return True


def ceilings_in(text: str) -> list[tuple[str, tuple[int, ...]]]:
    """Each package that may not be the newest, with a version that is above all those that it may be."""
    try:
        return [
            (package["package"].text.rpartition("/")[2], (*map(int, bound.groups()[1:]), int(bound[1] != "<")))
            for package in read_yaml(text)[0]["packages"]
            for version in package["version"]
            if (bound := _UPPER_BOUND.match(version.text))
        ]
    except YamlError:
        return []


def adapters_in(digest: str) -> dict[str, list[str]]:
    """Those of each profile's targets, the default one first."""
    return {
        name: [adapter for adapter, _ in profile["outputs"].items()] for name, profile in read_yaml(digest)[0].items()
    }


class CatalogColumn(Struct, frozen=True):
    name: str
    index: int = 0
    type: str = ""
    comment: str | None = None


class _CatalogEntry(Struct):
    columns: dict[str, CatalogColumn]


class _CatalogJson(Struct):
    sources: dict[str, _CatalogEntry]
    nodes: dict[str, _CatalogEntry] = {}


def catalog_in(text: str) -> dict[str, list[CatalogColumn]] | None:
    """The columns of each source and node, by its id. None if the text is no catalog."""
    try:
        catalog = json.decode(text, type=_CatalogJson)
        sources = catalog.sources | catalog.nodes
    except DecodeError:
        return None
    return {key: _top_level(entry.columns.values()) for key, entry in sources.items()}


def _top_level(columns: Collection[CatalogColumn]) -> list[CatalogColumn]:
    """BigQuery also lists each field of a struct, as `address.city`. Elsewhere a dot may be a part of a name."""
    structs = tuple(f"{column.name}." for column in columns if _STRUCT.search(column.type))
    return sorted((each for each in columns if not each.name.startswith(structs)), key=lambda column: column.index)
