"""Keeps the results of costly pure functions, such as what a YAML file says, from one run to the next."""

import hashlib
from collections.abc import Callable, Generator
from functools import cache
from typing import Any, ParamSpec, Protocol, TypeVar, get_args, get_origin, get_type_hints

from msgspec import msgpack

from headwater.base.work import Work

_P = ParamSpec("_P")
_T = TypeVar("_T")


class Store(Protocol):
    def get(self, key: bytes) -> bytes | None: ...

    def put_later(self, entry: Callable[[], tuple[bytes, bytes]]) -> None: ...


class Memo:
    """A function's result must depend on its arguments alone. Its return type says how to decode it."""

    def __init__(self, store: Store | None = None, new_key: Callable[[], "hashlib._Hash"] = hashlib.sha256) -> None:
        """With no store, nothing is kept. `new_key` gives a hash that already covers the code."""
        self._store = store
        self._new_key = new_key

    def call(self, function: Callable[_P, _T], *args: _P.args, **kwargs: _P.kwargs) -> _T:
        key, packed = self._find(function, args, kwargs)
        result: _T = _decoder(function).decode(packed) if packed else self._keep(key, function(*args, **kwargs))
        return result

    def run(self, function: Callable[_P, Work[_T]], *args: _P.args, **kwargs: _P.kwargs) -> Work[_T]:
        key, packed = self._find(function, args, kwargs)
        result: _T = (
            _decoder(function).decode(packed) if packed else self._keep(key, (yield from function(*args, **kwargs)))
        )
        return result

    def _find(self, function: Callable[..., object], *given: object) -> tuple[bytes, bytes | None]:
        if self._store is None:
            return b"", None
        digest = self._new_key()
        digest.update(msgpack.encode((function.__module__, function.__name__, given)))
        key = digest.digest()
        return key, self._store.get(key)

    def _keep(self, key: bytes, result: _T) -> _T:
        if self._store:
            self._store.put_later(lambda: (key, msgpack.encode(result)))
        return result


NO_MEMO = Memo()


@cache
def _decoder(function: Callable[..., object]) -> msgpack.Decoder[Any]:
    result = get_type_hints(function)["return"]
    return msgpack.Decoder(get_args(result)[-1] if get_origin(result) is Generator else result)
