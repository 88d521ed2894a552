"""Requests of our own, which tell how files were read."""

from msgspec import Struct

from headwater.lsp.registry import checked, feature
from headwater.lsp.server import Server
from headwater.lsp.translation import Json


class _DocumentParams(Struct):
    uri: str


class _FileInfoParams(Struct, rename="camel"):
    text_document: _DocumentParams


@feature("headwater/fileInfo")
async def on_file_info(server: Server, params: object) -> Json | None:
    path = await server.prepared(checked(params, _FileInfoParams).text_document.uri)
    dialect = server.session.workspace.dialect_of(path) if path else None
    return {"dialect": dialect.name, "dialectSource": dialect.source.value} if dialect else None


@feature("headwater/unanalysed")
async def on_unanalysed(server: Server, params: object) -> list[Json]:
    publisher = server.indexing.publisher
    await server.run(publisher.publish_all())
    to_lsp = server.translator()
    return [
        {"location": to_lsp.location(diagnostic.location), "message": diagnostic.message}
        for _, report in sorted(publisher.reports.items())
        for diagnostic in report.unanalysed
    ]
