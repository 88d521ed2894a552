"""The parameters of our own methods."""

from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct
from pygls.exceptions import JsonRpcInvalidParams

_T = TypeVar("_T")
_Count = Annotated[int, Meta(ge=0, lt=2**31)]


class DocumentId(Struct):
    uri: str


class LspPosition(Struct):
    line: _Count = 0
    character: _Count = 0


class DocumentParams(Struct, rename="camel"):
    text_document: DocumentId


class DocumentPosition(DocumentParams, rename="camel"):
    position: LspPosition


def checked(params: object, expected: type[_T]) -> _T:
    """The plain parameters of one of our own methods, as a struct."""
    try:
        return msgspec.convert(params, expected)
    except msgspec.ValidationError as error:
        raise JsonRpcInvalidParams(str(error)) from None
