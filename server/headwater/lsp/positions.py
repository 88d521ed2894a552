"""A place in a document, as the parameters of our own methods give it."""

from typing import Annotated

from lsprotocol import types as lsp
from msgspec import Meta, Struct

_Count = Annotated[int, Meta(ge=0, lt=2**31)]


class DocumentId(Struct):
    uri: str


class LspPosition(Struct):
    line: _Count = 0
    character: _Count = 0

    def to_lsp(self) -> lsp.Position:
        return lsp.Position(self.line, self.character)


class DocumentPosition(Struct, rename="camel"):
    text_document: DocumentId
    position: LspPosition
