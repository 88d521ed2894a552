"""Makes a statement of each key in a dbt model's `config`, so that it is a use of the model's columns."""

from msgspec.structs import replace

from headwater.dialects.table import get_dialect
from headwater.model.files import PlacedChunk, SourceFile
from headwater.model.names import REF_SCHEMA, Name, TableName
from headwater.model.statements import Chunk, ColumnUse, Statement, Structure, pack
from headwater.syntax.reader import state_of
from headwater.syntax.snippets import expressions_in
from headwater.templating.results import Rendered


def with_keys(file: SourceFile, rendered: Rendered) -> SourceFile:
    if not (rendered.keys and file.dbt_node):
        return file
    rules, shift = get_dialect(file.dialect), len(file.sql) - len(rendered.sql)
    model = TableName(
        (Name(REF_SCHEMA, REF_SCHEMA, 0, 0), Name(file.dbt_node.name, rules.key(file.dbt_node.name), 0, 0))
    )
    first = rendered.keys[0].start + shift
    chunks = [replace(each, end=first) if each.start < first < each.end else each for each in file.chunks]
    for key in rendered.keys:
        if values := expressions_in(state_of(key.sql, file.dialect), 0, len(key.sql)):
            body = Structure(uses=(ColumnUse(key.purpose, values, model, is_setting=True),))
            chunk = Chunk((Statement(0, len(key.sql), None, pack(body), (model,)),), is_adjusted=True)
            chunks.append(PlacedChunk(key.start + shift, key.start + shift + len(key.sql), chunk))
    return replace(file, chunks=tuple(sorted(chunks, key=lambda each: each.start)))
