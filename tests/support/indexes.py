"""Builds an index from text, in this process and with no files."""

from functools import lru_cache

from headwater.index.index import Index
from headwater.model.files import PlacedChunk, SourceFile
from headwater.syntax.reader import read_chunk
from headwater.syntax.splitting.splitter import split

ROOT = "/warehouse/"

# Equal text gives the very same chunk, as it does in a workspace.
_chunk = lru_cache(maxsize=4096)(read_chunk)


def source_file(name, text, dialect="postgres"):
    chunks = tuple(PlacedChunk(start, end, _chunk(text[start:end], dialect)) for start, end in split(text, dialect))
    return SourceFile(ROOT + name, name, text, text, dialect, chunks)


def index_of(files, dialect="postgres"):
    return Index().with_changes([source_file(name, text, dialect) for name, text in files.items()])
