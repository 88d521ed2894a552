"""The configuration that YAML gives a node. Its values are as written, and may hold Jinja."""

from collections.abc import Iterable
from typing import Any

from headwater.templating.dbt.context import HOOKS, TABLE_SETTINGS, listed
from headwater.templating.dbt.yaml_tree import YamlNode

Config = dict[str, Any]

_META = "meta"


def config_in(node: YamlNode) -> Config:
    """A mapping whose key has no `+` may be a folder's."""
    return {
        key.removeprefix("+"): child.plain()
        for key, child in node.items()
        if key.startswith("+") or key in TABLE_SETTINGS or key in HOOKS or not isinstance(child.value, dict)
    }


def merged(configs: Iterable[Config]) -> Config:
    """A later value wins, but hooks and the keys of `meta` add up."""
    result: Config = {}
    for config in configs:
        earlier, later = result.get(_META), config.get(_META)
        hooks = {name: listed(result.get(name, [])) + listed(config[name]) for name in HOOKS if name in config}
        result |= config | hooks
        if isinstance(earlier, dict) and isinstance(later, dict):
            result[_META] = earlier | later
    return result
