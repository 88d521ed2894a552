"""The configuration that YAML gives a node. Its values are as written, and may hold Jinja."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from headwater.base.lines import Span
from headwater.templating.dbt.context import HOOKS, TABLE_SETTINGS
from headwater.templating.dbt.yaml_tree import YamlNode

Config = dict[str, Any]

_META = "meta"
_HOOKS = frozenset(HOOKS)


class WrittenHook(NamedTuple):
    text: str
    span: Span | None
    """None unless the text stands in the file as it is."""


def config_in(node: YamlNode) -> Config:
    """A mapping whose key has no `+` may be a folder's."""
    return {
        key.removeprefix("+"): hooks_in(child) if key.removeprefix("+") in HOOKS else child.plain()
        for key, child in node.items()
        if key.startswith("+")
        or key in (*TABLE_SETTINGS, *HOOKS, "partition_by", "column_types")
        or not isinstance(child.value, dict)
    }


def hooks_in(value: YamlNode) -> list[WrittenHook]:
    nodes = (each["sql"] or each for each in value)
    return [
        WrittenHook(each.document.text[slice(*span)] if (span := each.written) else each.text, span)
        for each in nodes
        if each.text and each.plain() is not None
    ]


def restore_hooks(config: Config) -> None:
    """The cache gives them as plain lists."""
    for name in _HOOKS.intersection(config):
        config[name] = [WrittenHook(text, span and (span[0], span[1])) for text, span in config[name]]


def has_hooks(config: Config) -> bool:
    return not _HOOKS.isdisjoint(config)


def merged(configs: Iterable[Config]) -> Config:
    """A later value wins, but hooks and the keys of `meta` add up."""
    result: Config = {}
    for config in filter(None, configs):
        if not result:
            result = dict(config)
            continue
        earlier, later = result.get(_META), config.get(_META)
        hooks = {name: [*result.get(name, ()), *config[name]] for name in HOOKS if name in config}
        result |= config | hooks
        if isinstance(earlier, dict) and isinstance(later, dict):
            result[_META] = earlier | later
    return result
