"""Where handlers are registered. Each module in `handlers/` is loaded, so a new one needs no other change."""

import importlib
import pkgutil
from collections.abc import Callable
from typing import Any, TypeVar

from headwater.lsp import handlers

_Handler = TypeVar("_Handler", bound=Callable[..., Any])
Feature = tuple[str, object, Callable[..., Any]]
"""A method, its options and its handler."""

_features: list[Feature] = []


def feature(method: str, options: object = None) -> Callable[[_Handler], _Handler]:
    """A handler takes the server and the parameters. One that may be cancelled, or take long, is `async`.

    Parameters are lsprotocol's types, or plain JSON for a method of our own. A result may be either.
    """

    def register(handler: _Handler) -> _Handler:
        _features.append((method, options, handler))
        return handler

    return register


def all_features() -> list[Feature]:
    for module in pkgutil.iter_modules(handlers.__path__):
        importlib.import_module(f"{handlers.__name__}.{module.name}")
    return _features
