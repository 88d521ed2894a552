"""Names places from the path that the user gave, so that a terminal can open them."""

import os
from collections.abc import Callable

from headwater.index.index import Index
from headwater.model.files import Location, SourceFile
from headwater.service.loading import names_from

Placer = Callable[[Location, SourceFile | None], str]
"""Takes a place, and its file if that is not one of the index."""


def placer(index: Index, path: str) -> Placer:
    folder, name_of = path if os.path.isdir(path) else os.path.dirname(path), names_from(path)

    def place(location: Location, outside: SourceFile | None) -> str:
        file = outside or index.file(location.path)
        assert file
        line, column = file.lines.position(location.start)
        return f"{os.path.normpath(os.path.join(folder, name_of(file)))}:{line + 1}:{column + 1}"

    return place
