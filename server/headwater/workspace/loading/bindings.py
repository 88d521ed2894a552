"""Bindings from earlier runs. The key is all that the binder is given, so an entry is never stale."""

import sys
from contextlib import suppress
from functools import lru_cache, partial

from msgspec import DecodeError, msgpack, structs

from headwater.binder.bind import binding_of
from headwater.model.bindings import Binding, Environment
from headwater.model.extensions import Extensions, UserTypes
from headwater.model.problems import Code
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
                    return _with_shared_names(_BINDING.decode(packed))
        binding = binding_of(statement, environment)
        # How deep is too deep depends on who calls.
        if not any(problem.code is Code.UNANALYSED for problem in binding.problems):
            self._cache.put_later(partial(_entry, statement, environment, binding))
        return binding


def _entry(statement: Statement, environment: Environment, binding: Binding) -> Entry:
    return _key_of(statement, environment), msgpack.encode(binding)


def _key_of(statement: Statement, environment: Environment) -> bytes:
    parts = [_digest_of(part) if type(part) in _SHARED else part for part in structs.astuple(environment)]
    key = new_key()
    key.update(msgpack.encode(("binding", statement, parts)))
    return key.digest()


@lru_cache(maxsize=32)
def _digest_of(part: object) -> bytes:
    key = new_key()
    key.update(msgpack.encode(part, order="deterministic"))
    return key.digest()


def _with_shared_names(binding: Binding) -> Binding:
    """Decoding gives each edge names of its own, which would double the size of the index."""
    groups = [binding.reads, *(write.rows for write in binding.writes)]
    groups += [column.edges for write in binding.writes for column in write.columns]
    for edges in groups:
        for edge in edges:
            structs.force_setattr(edge, "relation", sys.intern(edge.relation))
            structs.force_setattr(edge, "column", sys.intern(edge.column))
    return binding
