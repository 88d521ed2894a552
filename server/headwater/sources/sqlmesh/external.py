"""Writes the tables that are only declared, as those of `external_models.yaml` are."""

import re
from collections.abc import Iterable

from headwater.dialects.table import get_dialect
from headwater.sources.snippets import Host, as_written
from headwater.sources.sqlmesh.tree import UNKNOWN_QUERY, Node, after, before, joined, write
from headwater.templating.dbt.yaml_tree import YamlError, YamlNode, read_yaml
from headwater.templating.mapped_sql import ExpansionLimitError, SqlBuilder
from headwater.templating.render import RenderOptions
from headwater.templating.results import Snippet

_PLAIN_NAME = re.compile(r"[^\W\d]\w*|[\"`].*")


def is_external_models(path: str) -> bool:
    stem, _, ending = path.rpartition(".")
    return ending in ("yaml", "yml") and "external_models" in stem.split("/")[-2:]


class ExternalModels(Host, frozen=True):
    def snippets(self, text: str, options: RenderOptions) -> Iterable[Snippet]:
        try:
            entries = [each for each in read_yaml(text)[0] if each["name"].text and each["columns"].keys]
            return [open_table(_node(each["name"]), _columns(each), text, options.dialect) for each in entries]
        except (YamlError, ExpansionLimitError):
            return ()


def open_table(name: Node, columns: Iterable[tuple[Node, Node | None]], text: str, dialect: str) -> Snippet:
    """It may have more columns than these. Each comes with its type, where that is known."""
    quote, builder = "`" if "`" in get_dialect(dialect).name_quotes else '"', SqlBuilder(text)
    specs = joined(
        [key if _PLAIN_NAME.fullmatch(key.text) else key.made(quote + key.text + quote), kind or after(key, "${type}")]
        for key, kind in columns
    )
    rest = [after(name, "("), *specs, after(name, ", ${?more})")] if specs else [after(name, f"AS {UNKNOWN_QUERY}")]
    write([before(name, "CREATE TABLE"), name, *rest], text, builder)
    return Snippet(as_written(builder.finish()), is_sure=False)


def _columns(entry: YamlNode) -> list[tuple[Node, Node | None]]:
    pairs = ((key, entry["columns"][key.text]) for key in entry["columns"].keys if key.text)
    return [(_node(key), _node(kind) if kind.text else None) for key, kind in pairs]


def _node(scalar: YamlNode) -> Node:
    return Node(scalar.text, scalar.start, scalar.end)
