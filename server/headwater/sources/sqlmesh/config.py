"""Takes the dialect, the variables and the audits from the settings. The rest may hold passwords, and is not kept."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

from msgspec import Struct

from headwater.base import paths
from headwater.base.errors import InputError
from headwater.dialects.names import dialect_named
from headwater.templating.dbt.yaml_tree import YamlError, read_yaml

_NAMES = ("config.yaml", "config.yml", "config.py", "sqlmesh.yaml", "sqlmesh.yml")
_DIGEST = '{"model_defaults": '
_YAML_MARK = re.compile(r"^ ?(?:model_defaults\s*:|gateways\s*:(?=(?s:.*)\bconnection\s*:))", re.MULTILINE)
_PYTHON_MARK = re.compile(r"^\s?(?:from|import) +sqlmesh\b", re.MULTILINE)
_JINJA = re.compile(r"\{\{.*?\}\}")
_UNKNOWN = "__unknown__"


class Config(Struct, frozen=True):
    dialect: str | None = None
    variables: dict[str, Any] = {}
    audits: tuple[str, ...] = ()
    """The calls in `model_defaults`."""


def is_config_name(path: str) -> bool:
    return paths.name_of(path) in _NAMES


def shows_sqlmesh(path: str, text: str) -> bool:
    return text.startswith(_DIGEST) or (
        imports_sqlmesh(text) if path.endswith(".py") else bool(_YAML_MARK.search(text))
    )


def imports_sqlmesh(text: str) -> bool:
    return _PYTHON_MARK.search(text) is not None


def digest(path: str, text: str) -> str:
    """The part that is kept, as JSON. It is idempotent."""
    config = config_in(path, text)
    defaults = {"dialect": config.dialect, "audits": config.audits}
    return json.dumps({"model_defaults": defaults, "variables": config.variables})


def config_in(path: str, text: str) -> Config:
    is_python = path.endswith(".py") and not text.startswith(_DIGEST)
    try:
        dialect, variables, audits = _from_python(text) if is_python else _from_yaml(text)
    except (YamlError, SyntaxError, ValueError, RecursionError, MemoryError):
        return Config()
    known = {name.lower(): value for name, value in variables if _is_known(value)}
    calls = (each for each in audits if isinstance(each, str) and _is_known(each)) if isinstance(audits, list) else ()
    return Config(known_dialect(dialect), known, tuple(calls))


def known_dialect(setting: str) -> str | None:
    """Options may follow a comma."""
    with suppress(InputError):
        return dialect_named(setting.partition(",")[0]) if setting else None
    return None


def _is_known(value: object) -> bool:
    if isinstance(value, list):
        return all(map(_is_known, value))
    return isinstance(value, str | int | float) and _UNKNOWN not in str(value)


def _from_yaml(text: str) -> tuple[str, list[tuple[str, object]], object]:
    root = read_yaml(_JINJA.sub(_UNKNOWN, text))[0]
    gateways = root["gateways"]
    default = gateways[root["default_gateway"].text] or next((each for _, each in gateways.items()), gateways)
    dialect = default["model_defaults"]["dialect"] or root["model_defaults"]["dialect"]
    variables = [(name, node.plain()) for each in (root, default) for name, node in each["variables"].items()]
    return dialect.text, variables, root["model_defaults"]["audits"].plain()


def _from_python(text: str) -> tuple[str, list[tuple[str, object]], object]:
    """Only literals count, and names that the module gives one. A file may hold several configurations."""
    with warnings.catch_warnings(action="ignore"):
        module = ast.parse(text.lstrip())
    named = {ast.unparse(each.targets[0]): each.value for each in module.body if isinstance(each, ast.Assign)}

    def value_of(node: ast.expr) -> ast.expr:
        return named.get(node.id, node) if isinstance(node, ast.Name) else node

    def arguments(scope: ast.AST, callee: str, name: str) -> list[ast.expr]:
        calls = (each for each in ast.walk(scope) if isinstance(each, ast.Call))
        own = (call for call in calls if ast.unparse(call.func).rpartition(".")[2] == callee)
        return [value_of(each.value) for call in own for each in call.keywords if each.arg == name]

    def literal(node: ast.expr | None) -> object:
        with suppress(ValueError, TypeError):
            return node and ast.literal_eval(value_of(node))
        return None

    main = named.get("config", module)
    dialects = (
        literal(node) for scope in (main, module) for node in arguments(scope, "ModelDefaultsConfig", "dialect")
    )
    # They may also be given as `**defaults`.
    plain = (table.get("dialect") for table in map(literal, named.values()) if isinstance(table, dict))
    tables = [each for each in arguments(main, "Config", "variables")[:1] if isinstance(each, ast.Dict)]
    pairs = (pair for table in tables for pair in zip(table.keys, table.values, strict=True))
    variables = [(str(literal(key)), literal(value)) for key, value in pairs]
    audits = next(map(literal, arguments(main, "ModelDefaultsConfig", "audits")), None)
    return str(next(filter(None, (*dialects, *plain)), "")), variables, audits
