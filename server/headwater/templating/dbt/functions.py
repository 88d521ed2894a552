"""The functions of dbt's context that are the same for every template."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from hashlib import md5
from itertools import chain, product
from typing import NoReturn

from msgspec import DecodeError
from msgspec.json import decode

from headwater.templating.jinja.run import CURRENT
from headwater.templating.jinja.sandbox import MacroReturn
from headwater.templating.jinja.values import LazyObject, Unknown, describe, first_unknown

_RE_MEMBERS = """
    compile escape findall fullmatch match search split sub A DOTALL I IGNORECASE M MULTILINE S
"""


def _return(value: object) -> NoReturn:
    raise MacroReturn(value)


def _nothing(*args: object, **kwargs: object) -> str:
    return ""


def _fail(message: object = "", *args: object, **kwargs: object) -> str:
    run = CURRENT.get()
    run.failures.append((run.position, " ".join(str(message).split())))
    return ""


def _to_json(value: object, default: object = None, sort_keys: bool = False) -> str:
    return json.dumps(value, sort_keys=sort_keys, default=str)


def _from_json(string: str, default: object = None) -> object:
    with suppress(DecodeError, TypeError, UnicodeError):  # It is quicker, and takes less than `json` does.
        return decode(string)
    try:
        return json.loads(string)
    except ValueError:
        return Unknown("fromjson") if "${" in string else default


def _from_yaml(value: str, default: object = None) -> object:
    import yaml

    try:
        return yaml.safe_load(value)
    except yaml.YAMLError:
        return default


def _distinct(value: Iterable[object], default: object = None) -> list[object]:
    """A set, in an order that is the same in every process."""
    return list(dict.fromkeys(value))


def _hash(value: object) -> object:
    unknown = first_unknown([value])
    return md5(describe([value]).encode(), usedforsecurity=False).hexdigest() if unknown is None else unknown


def _product(*collections: Iterable[object], repeat: int = 1) -> Iterable[object]:
    CURRENT.get().spend(steps=repeat)
    for combination in product(*collections, repeat=repeat):
        CURRENT.get().spend(len(combination))
        yield combination


_MODULES = {
    "re": LazyObject("modules.re", {name: getattr(re, name) for name in _RE_MEMBERS.split()}.__getitem__),
    "itertools": LazyObject(
        "modules.itertools", {"chain": lambda *lists: [*chain(*lists)], "product": _product}.__getitem__
    ),
}
FUNCTIONS: dict[str, object] = {
    **dict.fromkeys(("debug", "log", "print", "store_result", "write"), _nothing),
    **dict.fromkeys(("set", "set_strict"), _distinct),
    **dict.fromkeys(("zip", "zip_strict"), lambda *lists, default=None: list(zip(*lists, strict=False))),
    "doc": lambda *names: "",
    "exceptions": LazyObject("exceptions", lambda name: _nothing if name.startswith("warn") else _fail),
    "fromjson": _from_json,
    "fromyaml": _from_yaml,
    "load_cached_relation": lambda relation: relation,
    "load_relation": lambda relation: relation,
    "local_md5": _hash,
    "modules": LazyObject("modules", _MODULES.__getitem__),
    "return": _return,
    "tojson": _to_json,
    "toyaml": _to_json,
}
