"""What a YAML file of properties says: of sources, models, tests and the semantic layer."""

import re
from collections.abc import Iterator
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from headwater.base.work import Work, collect
from headwater.model.problems import Problem
from headwater.model.queries import ColumnTag
from headwater.model.statements import UNIT_TEST, Exposure
from headwater.sources.dbt import semantics
from headwater.sources.dbt.configs import Config, config_in, merged, restore_hooks
from headwater.sources.dbt.contents import RelationCall, Word, relation_calls
from headwater.sources.dbt.snippets import (
    GenericTest,
    KeyValue,
    Snippet,
    enforces_contract,
    entry_snippets,
    key_values,
    row_snippets,
    tests_of,
)
from headwater.sources.dbt.tags import tags_in
from headwater.templating.dbt.context import DbtFunction, Question, Topic
from headwater.templating.dbt.yaml_tree import YamlError, YamlNode, parse_yaml, read_yaml

NODE_SECTIONS = ("models", "seeds", "snapshots")
_NOT_A_NAME = re.compile(r"\{\{|\|\||\w\(.*\)")
"""A template, or an expression, which is listed as a column so that a test can run on it."""
_ODD_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]|\r(?!\n)")
"""YAML refuses it, or takes it for the end of a line."""


class ColumnEntry(Struct, frozen=True, array_like=True):
    name: Word
    type: str
    description: str
    is_quoted: bool
    has_contract: bool
    tests: tuple[GenericTest, ...]
    details: Config
    """The rest of what `model.columns` gives for it."""
    tags: tuple[ColumnTag, ...] = ()


class Entry(Struct, frozen=True, array_like=True):
    """What the YAML says of a model, a seed, a snapshot or the table of a source."""

    name: Word
    description: str
    columns: tuple[ColumnEntry, ...]
    alias: str = ""
    config: Config = {}
    snippets: tuple[Snippet, ...] = ()
    keys: tuple[KeyValue, ...] = ()

    def __post_init__(self) -> None:
        restore_hooks(self.config)


class SourceEntry(Struct, frozen=True, array_like=True):
    source: Word
    table: Entry
    database: str
    schema: str
    identifier: str
    """Like `database` and `schema`, it may hold Jinja."""
    is_list: bool = False
    """Whether `identifier` is a template that gives all the source's tables."""

    @property
    def call(self) -> tuple[str, str]:
        """What `source()` takes."""
        return self.source.text, self.table.name.text


class Version(Struct, frozen=True, array_like=True):
    model: str
    number: str
    file: str
    """The model's name if the YAML gives one, and else empty."""
    is_latest: bool
    entry: Entry


class Reader(Struct, frozen=True, array_like=True):
    """An exposure, a semantic model, a metric, a saved query, or one set of a unit test's rows."""

    purpose: str
    name: Word
    inputs: tuple[RelationCall, ...]
    snippets: tuple[Snippet, ...] = ()
    exposure: Exposure | None = None
    fixture: str = ""
    """The name of the CSV file that has the rows."""
    elements: tuple[semantics.ElementName, ...] = ()
    model: str = ""
    """The one that a unit test is of."""


class Properties(Struct, frozen=True, array_like=True):
    sources: tuple[SourceEntry, ...] = ()
    nodes: tuple[Entry, ...] = ()
    versions: tuple[Version, ...] = ()
    snapshots: tuple[tuple[Word, RelationCall | None], ...] = ()
    """Those that the YAML itself defines, each with what it copies."""
    functions: tuple[tuple[str, DbtFunction], ...] = ()
    """Each after the name of the file that holds its body."""
    readers: tuple[Reader, ...] = ()
    elements: tuple[semantics.Element, ...] = ()
    problems: tuple[Problem, ...] = ()


def properties_in(text: str) -> Work[Properties]:
    """Of a whole file."""
    tree, problems = yield from parse_yaml(text)
    try:
        return (yield from _properties(tree, problems))
    except YamlError as error:
        return Properties(problems=(error.problem,))


def properties_in_part(text: str, lead: str) -> Work[Properties | None]:
    """None if it takes the whole file to tell."""
    if _ODD_CHARACTER.search(text):
        return None
    tree, problems = yield from parse_yaml(text, lead, spare=len(text) + len(lead))
    try:
        return None if tree.document.lacks_anchor else (yield from _properties(tree, problems))
    except YamlError:
        return None


def _properties(tree: YamlNode, problems: tuple[Problem, ...]) -> Work[Properties]:
    nodes = [node for section in NODE_SECTIONS for node in _named(tree[section])]
    sources = yield from collect(entry for source in _named(tree["sources"]) for entry in _source_entries(source))
    entries = yield from collect(_entry(node) for node in nodes if not node["versions"])
    versions = yield from collect(version for node in nodes if node["versions"] for version in _versions(node))
    readers = yield from collect(chain(_readers(tree), _unit_tests(tree)))
    return Properties(
        tuple(sources),
        tuple(entries),
        tuple(versions),
        tuple(_snapshot(node) for node in _named(tree["snapshots"]) if node["relation"]),
        tuple(function for node in _named(tree["functions"]) for function in _functions(node)),
        tuple(readers),
        tuple(_elements(tree)),
        problems,
    )


def _named(entries: YamlNode) -> list[YamlNode]:
    return [entry for entry in entries if entry["name"].text.strip()]


def _word(node: YamlNode) -> Word:
    return Word(node.text.strip(), node.start, node.end)


def _entry(node: YamlNode, version: YamlNode | None = None) -> Entry:
    """A version's own settings, tests and columns take the place of its model's."""
    version = version or node["no version"]
    name, configs = node["name"].text.strip(), (node["config"], version["config"])
    has_contract = enforces_contract(version if version["config"]["contract"] else node)
    columns = [*_inherited(node, version), *_named(version["columns"])]
    tested = version if version["tests"] or version["data_tests"] else node
    snippets = entry_snippets(tested, columns, name, has_contract)
    keys = (key for key in key_values(node["config"]) if not version["config"][key.setting])
    return Entry(
        _word(node["name"]),
        node["description"].text.strip(),
        tuple(_column(each, name, has_contract) for each in columns if not _NOT_A_NAME.search(each["name"].text)),
        (version["config"] if version else node["config"])["alias"].text,
        merged(map(config_in, configs)),
        (*snippets, *semantics.semantic_snippets(_own_declarations(node))),
        (*keys, *key_values(version["config"])),
    )


def _column(column: YamlNode, model: str, has_contract: bool) -> ColumnEntry:
    details = {key: value.plain() for key in ("meta", "tags") if (value := column["config"][key] or column[key])}
    return ColumnEntry(
        _word(column["name"]),
        column["data_type"].text,
        column["description"].text.strip(),
        column["quote"].text.lower() == "true",
        has_contract,
        tuple(test for test, _, _ in tests_of(column, f"{model}_{column['name'].text}")),
        details,
        tags_in(column),
    )


def _calls(value: YamlNode) -> tuple[RelationCall, ...]:
    return tuple(call for each in value for call in relation_calls(each.document.text, each.start, each.end))


def _ref_to(name: YamlNode) -> RelationCall:
    return RelationCall(Question(Topic.REF, ("", name.text, "")), _word(name))


def _enabled(entries: YamlNode) -> list[YamlNode]:
    return [each for each in _named(entries) if each["config"]["enabled"].text.lower() != "false"]


def _own_declarations(model: YamlNode) -> list[semantics.Declaration]:
    switch = model["semantic_model"]
    is_semantic = switch and (switch["enabled"] or switch).text.lower() != "false"
    return semantics.declarations(model) if is_semantic else []


def _elements(tree: YamlNode) -> Iterator[semantics.Element]:
    for node in _enabled(tree["semantic_models"]):
        for call in _calls(node["model"])[:1]:
            yield from semantics.elements_of(node, semantics.declarations(node), call.question)
    for node in _named(tree["models"]):
        if declared := _own_declarations(node):
            yield from semantics.elements_of(node, declared, _ref_to(node["name"]).question)


def _readers(tree: YamlNode) -> Iterator[Reader]:
    for node in _enabled(tree["exposures"]):
        owner = node["owner"]["name"].text or node["owner"]["email"].text
        facts = (" ".join(each.split()) for each in (node["name"].text, node["type"].text or "exposure", owner))
        yield Reader("exposure", _word(node["name"]), _calls(node["depends_on"]), exposure=Exposure(*facts))
    for node in _enabled(tree["semantic_models"]):
        snippets = semantics.semantic_snippets(semantics.declarations(node))
        yield Reader("semantic model", _word(node["name"]), _calls(node["model"])[:1], tuple(snippets))
    sections = (tree["metrics"], tree["saved_queries"], *(model["metrics"] for model in tree["models"]))
    for node in (each for section in sections for each in _enabled(section)):
        snippets, names = semantics.metric_snippets(node), tuple(semantics.element_names(node))
        yield Reader("metric", _word(node["name"]), _calls(node["model"])[:1], tuple(snippets), elements=names)


def _unit_tests(tree: YamlNode) -> Iterator[Reader]:
    for test in (each for each in _enabled(tree["unit_tests"]) if each["model"].text):
        name, model = _word(test["name"]), test["model"]
        for rows in (*test["given"], test["expect"]):
            inputs = (_ref_to(model),) if rows["input"].text in ("", "this") else _calls(rows["input"])[:1]
            fixture = rows["fixture"].text if rows["format"].text == "csv" else ""
            yield Reader(UNIT_TEST, name, inputs, tuple(row_snippets(rows)), fixture=fixture, model=model.text)


def _source_entries(source: YamlNode) -> Iterator[SourceEntry]:
    # BigQuery and Databricks have their own words for these.
    database = source["database"].text or source["project"].text or source["catalog"].text
    schema = source["schema"].text or source["dataset"].text or source["name"].text
    if "{{" in (tables := source["tables"]).text:
        entry = Entry(Word("", tables.start, tables.start), "", (), config=config_in(source["config"]))
        yield SourceEntry(_word(source["name"]), entry, database, schema, tables.text, is_list=True)
    for table in _named(source["tables"]):
        entry = _entry(table)
        entry = replace(entry, config=config_in(source["config"]) | entry.config)
        yield SourceEntry(_word(source["name"]), entry, database, schema, table["identifier"].text or entry.name.text)


def listed_tables(source: SourceEntry, rendered: str) -> list[SourceEntry]:
    """Python writes a list as YAML would. Each name in it has the place of the template."""
    place = source.table.name
    try:
        tables = [(_entry(each), each["identifier"].text) for each in _named(read_yaml(rendered)[0])]
    except YamlError:
        return []
    entries = []
    for table, identifier in tables:
        columns = tuple(_placed(each, place) for each in table.columns)
        entry = Entry(
            place._replace(text=table.name.text), table.description, columns, "", source.table.config | table.config
        )
        entries.append(replace(source, table=entry, identifier=identifier or table.name.text, is_list=False))
    return entries


def _placed(column: ColumnEntry, place: Word) -> ColumnEntry:
    tags = tuple(replace(tag, start=place.start, end=place.end) for tag in column.tags)
    return replace(column, name=place._replace(text=column.name.text), tags=tags)


def _functions(function: YamlNode) -> Iterator[tuple[str, DbtFunction]]:
    name = function["name"].text
    for file, node in ((name, function), *((each["defined_in"].text, each) for each in function["overloads"])):
        arguments = tuple((each["name"].text, each["data_type"].text) for each in _named(node["arguments"]))
        yield file, DbtFunction(name, arguments, (node["returns"] or function["returns"])["data_type"].text)


def _versions(model: YamlNode) -> Iterator[Version]:
    versions = [version for version in model["versions"] if version["v"].text]
    numbers = [version["v"].text for version in versions]
    latest = model["latest_version"].text or max(numbers, key=lambda number: (len(number), number), default="")
    for version, number in zip(versions, numbers, strict=True):
        entry = _entry(model, version)
        yield Version(entry.name.text, number, version["defined_in"].text, number == latest, entry)


def _inherited(model: YamlNode, version: YamlNode) -> list[YamlNode]:
    rule = next((entry for entry in version["columns"] if entry["include"]), version["no rule"])
    included, excluded = ({name.text for name in rule[key]} for key in ("include", "exclude"))
    excluded |= {each["name"].text for each in version["columns"]}
    takes_all = not included or not included.isdisjoint({"*", "all"})
    named = ((each["name"].text, each) for each in _named(model["columns"]))
    return [each for name, each in named if name not in excluded and (takes_all or name in included)]


def _snapshot(node: YamlNode) -> tuple[Word, RelationCall | None]:
    return _word(node["name"]), next(iter(_calls(node["relation"])), None)
