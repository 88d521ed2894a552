"""Writes the `CREATE TABLE` that a schema file stands for."""

import json
import re
from collections.abc import Iterable

from headwater.base.source_map import Origin
from headwater.sources.snippets import Host, as_written, unread
from headwater.templating.dbt.yaml_tree import MAX_DEPTH, YamlError, YamlNode, read_yaml
from headwater.templating.jinja.detection import is_template
from headwater.templating.mapped_sql import ExpansionLimitError, SqlBuilder
from headwater.templating.render import RenderOptions
from headwater.templating.results import Snippet

_LEGACY_TYPES = {"INTEGER": "INT64", "FLOAT": "FLOAT64", "BOOLEAN": "BOOL", "RECORD": "STRUCT"}
_TYPE = re.compile(
    r"(?:STRING|BYTES|INT64|FLOAT64|BOOL|(?:BIG)?(?:NUMERIC|DECIMAL)|DATE|TIME|DATETIME|TIMESTAMP|GEOGRAPHY|JSON"
    r"|INTERVAL|RANGE|STRUCT)"
)
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F][\da-fA-F]{2}")
_NAME = re.compile(r"[^`\\\r\n]+")


class SchemaFile(Host, frozen=True):
    table: tuple[str, ...]

    def snippets(self, text: str, options: RenderOptions) -> Iterable[Snippet]:
        # JSON is YAML, but for its tabs and its escaped halves of characters.
        root, problems = read_yaml(_SURROGATE.sub(r"\\ufffd", text.replace("\t", " ")))
        fields = root if isinstance(root.value, list) else root["fields"] or root["schema"]["fields"]
        if not all(map(_NAME.fullmatch, self.table)) or (problems and is_template(text, options.variables)):
            return ()
        if problems:
            return [unread(problems[0].message)]
        writer = _TableWriter(text)
        try:
            if not any(_TYPE.fullmatch(_type_of(each)) for each in fields if _has_name(each)):
                return ()
            writer.table(self.table, fields)
        except YamlError as error:
            return [unread(error.problem.message)]
        except ExpansionLimitError as error:
            return [unread(str(error))]
        return [Snippet(as_written(writer.builder.finish()), is_sure=False)]


class _TableWriter:
    def __init__(self, text: str) -> None:
        self.builder = SqlBuilder(text)
        self._is_whole = True
        self._text = text
        self._at = 0

    def table(self, name: tuple[str, ...], fields: YamlNode) -> None:
        self._add(f"CREATE TABLE {'.'.join(f'`{part}`' for part in name)} (")
        self._fields(fields, 0)
        self._add(")" if self._is_whole else ", ${?more})")

    def _fields(self, fields: YamlNode, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise YamlError("an alias holds itself")
        self._is_whole &= all(map(_has_name, fields))
        for number, field in enumerate(filter(_has_name, fields)):
            self._add(", " if number else "")
            self._field(field, depth)

    def _field(self, field: YamlNode, depth: int) -> None:
        name, kind, description = field["name"], _type_of(field), field["description"]
        self._at = name.start
        self._add("`")
        origin = Origin.COPIED if self._text[name.start : name.end] == name.text else Origin.GENERATED
        self.builder.add(name.text, name.start, name.end, origin)
        self._at = name.end
        is_repeated = field["mode"].text.upper() == "REPEATED"
        self._add("` ARRAY<" if is_repeated else "` ")
        if kind == "STRUCT" and any(map(_has_name, field["fields"])):
            self._add("STRUCT<")
            self._fields(field["fields"], depth + 1)
            self._add(">")
        else:
            self._add(kind if _TYPE.fullmatch(kind) and kind != "STRUCT" else "${type}")
        self._add(">" if is_repeated else "")
        options = []
        if description.text:
            # Blanks stand for the prose, so that it is not searched as text.
            blanks = " " * (description.end - description.start)
            self.builder.add(blanks, description.start, description.end, Origin.COPIED)
            options.append(f"description={_quoted(description.text.strip())}")
        if policies := [_quoted(each.text) for each in field["policyTags"]["names"] if each.text]:
            options.append(f"policy_tags=[{', '.join(policies)}]")
        if tags := field["dataGovernanceTagsInfo"]["dataGovernanceTags"].items():
            pairs = (f"({_quoted(key)}, {_quoted(value.text)})" for key, value in tags)
            options.append(f"data_governance_tags=[{', '.join(pairs)}]")
        if options:
            self._at = name.end
            self._add(f" OPTIONS({', '.join(options)})")

    def _add(self, sql: str) -> None:
        self.builder.add(sql, self._at, self._at)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _has_name(field: YamlNode) -> bool:
    return _NAME.fullmatch(field["name"].text) is not None


def _type_of(field: YamlNode) -> str:
    written = field["type"].text.upper()
    return _LEGACY_TYPES.get(written, written)
