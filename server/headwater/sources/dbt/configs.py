"""The configuration that YAML gives a node. Its values are as written, and may hold Jinja."""

from collections.abc import Iterable
from typing import Any

from headwater.templating.dbt.context import TABLE_SETTINGS
from headwater.templating.dbt.yaml_tree import YamlNode

Config = dict[str, Any]

_META = "meta"


def config_in(node: YamlNode) -> Config:
    """A mapping whose key has no `+` may be a folder's. Hooks are left out, as they are long and never read."""
    return {
        key.removeprefix("+"): child.plain()
        for key, child in node.items()
        if (key.startswith("+") or key in TABLE_SETTINGS or not isinstance(child.value, dict))
        and not key.endswith("hook")
    }


def merged(configs: Iterable[Config]) -> Config:
    """A later value wins, but the keys of `meta` add up."""
    result: Config = {}
    for config in configs:
        earlier, later = result.get(_META), config.get(_META)
        result |= config
        if isinstance(earlier, dict) and isinstance(later, dict):
            result[_META] = earlier | later
    return result
