"""Answers about a whole workspace, kept under a digest of all its inputs. With one, nothing need be parsed or bound."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from msgspec import DecodeError, msgpack

from headwater.base.work import Work
from headwater.workspace.loading.cache import new_key
from headwater.workspace.workspace import Workspace

_T = TypeVar("_T")


def inputs_key(workspace: Workspace, question: object) -> Work[bytes | None]:
    """None if an input changed in the meantime. `question` is all else that the answer depends on."""
    documents, revision = dict(workspace.inventory.documents), workspace.revision
    key = new_key()
    folders = {id(document.folder): document.folder for document in documents.values()}.values()
    key.update(ascii((question, workspace.dialect, sorted(folder.fingerprint() for folder in folders))).encode())
    for path in sorted(documents):
        each = documents[path]
        key.update(msgpack.encode((ascii(path), each.name, each.is_unlisted, each.is_dormant, each.content)))
        yield
    return key.digest() if workspace.inventory.is_current and workspace.revision == revision else None


def cached_answer(workspace: Workspace, key: bytes | None, kind: type[_T]) -> _T | None:
    packed = key and workspace.cache.get(key)
    with suppress(DecodeError):
        return msgpack.decode(packed, type=kind) if packed else None
    return None


def cache_answer(workspace: Workspace, key: bytes | None, answer: object) -> None:
    if key and workspace.is_repeatable:
        with suppress(UnicodeEncodeError):  # A file's name is not Unicode.
            workspace.cache.put([(key, msgpack.encode(answer))])


def remembered(workspace: Workspace, question: object, kind: type[_T], work_out: Callable[[], _T]) -> _T:
    """The files must have been read."""
    key = workspace.run(inputs_key(workspace, question))
    revision = workspace.revision
    if (answer := cached_answer(workspace, key, kind)) is None:
        answer = work_out()
        cache_answer(workspace, key if workspace.revision == revision else None, answer)
    return answer
