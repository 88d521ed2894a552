"""The error that refuses a rename, and the places that its message names."""

from headwater.index.index import Index
from headwater.model.files import Location


class RefusedError(Exception):
    """A rename is not safe. The message is for the user."""


def where(index: Index, location: Location) -> str:
    file = index.file(location.path)
    return f"{file.relative_path}:{file.lines.line_at(location.start) + 1}" if file else location.path
