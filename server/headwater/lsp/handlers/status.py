"""Requests of our own, which tell how files were read."""

from headwater.lsp.params import DocumentParams, checked
from headwater.lsp.registry import feature
from headwater.lsp.server import Server
from headwater.lsp.translation import Json


@feature("headwater/fileInfo")
async def on_file_info(server: Server, params: object) -> Json | None:
    path = await server.prepared(checked(params, DocumentParams).text_document.uri)
    file = server.session.workspace.index.file(path) if path else None
    dialect = server.session.workspace.dialect_of(file.path) if file and file.sql_spans != () else None
    return {"dialect": dialect.name, "dialectSource": dialect.source.value} if dialect else None


@feature("headwater/unanalysed")
async def on_unanalysed(server: Server, params: object) -> list[Json]:
    await server.session.run(server.diagnostics.publish_all())
    to_lsp = server.translator()
    return [
        {"location": to_lsp.location(diagnostic.location), "message": diagnostic.message}
        for _, report in sorted(server.diagnostics.reports.items())
        for diagnostic in report.unanalysed
    ]
