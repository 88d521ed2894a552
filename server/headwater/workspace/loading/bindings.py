"""Bindings from earlier runs. The key is all that the binder is given, so an entry is never stale."""

from contextlib import suppress
from functools import lru_cache, partial
from sys import intern

from msgspec import DecodeError, msgpack
from msgspec.structs import astuple, force_setattr

from headwater.binder.bind import binding_of
from headwater.model.bindings import Binding, Environment
from headwater.model.extensions import Extensions, UserTypes
from headwater.model.problems import Code
from headwater.model.shapes import ShapeColumn
from headwater.model.statements import Statement
from headwater.workspace.loading.cache import Cache, Entry, new_key

_SMALLEST_BODY = 600
"""A statement of fewer bytes is bound as quickly as it is looked up."""
_BINDING = msgpack.Decoder(Binding)
_SHARED = (Extensions, UserTypes, frozenset)
"""The parts of an environment that hold sets, and may be as large as the workspace."""


class CachedBindings:
    def __init__(self, cache: Cache) -> None:
        self.may_hit = False
        """Whether it is worth looking. On a first start it is not."""
        self._cache = cache

    def bind(self, statement: Statement, environment: Environment) -> Binding:
        if len(statement.packed_body) < _SMALLEST_BODY:
            return binding_of(statement, environment)
        if self.may_hit:
            with suppress(UnicodeEncodeError, DecodeError):
                if packed := self._cache.get(_key_of(statement, environment)):
                    return _with_shared_parts(_BINDING.decode(packed))
        binding = binding_of(statement, environment)
        # How deep is too deep depends on who calls.
        if not any(problem.code is Code.UNANALYSED for problem in binding.problems):
            self._cache.put_later(partial(_entry, statement, environment, binding))
        return binding


def _entry(statement: Statement, environment: Environment, binding: Binding) -> Entry:
    return _key_of(statement, environment), msgpack.encode(binding)


def _key_of(statement: Statement, environment: Environment) -> bytes:
    parts = [_digest_of(part) if type(part) in _SHARED else part for part in astuple(environment)]
    key = new_key()
    key.update(msgpack.encode(("binding", statement, parts)))
    return key.digest()


@lru_cache(maxsize=32)
def _digest_of(part: object) -> bytes:
    key = new_key()
    key.update(msgpack.encode(part, order="deterministic"))
    return key.digest()


def _with_shared_parts(binding: Binding) -> Binding:
    """Decoding gives each edge and column names of its own, which would double the size of the index."""
    columns = [column for write in binding.writes for column in write.columns]
    for column in columns:
        force_setattr(column, "id", intern(column.id))
        force_setattr(column, "name", intern(column.name))
    for edges in (binding.reads, *(write.rows for write in binding.writes), *(column.edges for column in columns)):
        for edge in edges:
            force_setattr(edge, "relation", intern(edge.relation))
            force_setattr(edge, "column", intern(edge.column))
    if binding.shape:
        force_setattr(binding.shape, "columns", tuple(map(_shared, binding.shape.columns)))
    return binding


@lru_cache(maxsize=8192)
def _shared(column: ShapeColumn) -> ShapeColumn:
    return column
