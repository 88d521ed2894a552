"""Adjusts a file that others include. It means what it does in them, where it is also checked."""

from msgspec import Struct
from msgspec.structs import replace

from headwater.model.files import PlacedChunk, SourceFile
from headwater.model.problems import Severity
from headwater.model.statements import Create, Output, statements_in
from headwater.templating.renderings import softened

_LEFT_OUT = "it is a part of another file, whose conditions leave it out"


class Fragment(Struct, frozen=True):
    includers: tuple[str, ...] = ()
    """The files that include it, however indirectly, and that none includes. Empty if no such tag is reached."""
    tables: frozenset[str] = frozenset()
    """What `tables_in` gives for them."""


def tables_in(*chunks: PlacedChunk) -> frozenset[str]:
    statements = (statement for placed in chunks for statement in statements_in(placed.chunk.blocks))
    return frozenset(table.text.lower() for statement in statements for table in statement.tables)


def as_fragment(file: SourceFile, fragment: Fragment) -> SourceFile:
    if not fragment.includers:
        return replace(file, chunks=tuple(softened(placed, _LEFT_OUT) for placed in file.chunks))
    kept = (placed for placed in file.chunks if _stands_alone(placed, fragment))
    return replace(
        file,
        chunks=tuple(replace(each, chunk=replace(each.chunk, statement_count=0, is_adjusted=True)) for each in kept),
        problems=tuple(problem for problem in file.problems if problem.severity is not Severity.INFORMATION),
        is_fallback=True,
        includers=fragment.includers,
    )


def _stands_alone(placed: PlacedChunk, fragment: Fragment) -> bool:
    """Whether an editor can use it as it is: it reads no CTE of the file around it, and alters nothing twice."""
    effects = (statement.effect for statement in statements_in(placed.chunk.blocks))
    tables = tables_in(placed)
    return bool(tables) and tables <= fragment.tables and all(isinstance(e, Create | Output | None) for e in effects)
