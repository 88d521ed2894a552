"""Compares two states of a folder, as `headwater diff` does. A file that the change gives as None is deleted."""

from headwater.base.work import finish
from headwater.impact.diff.comparison import compare
from tests.judges.folder import load
from tests.support.folders import write_files
from tests.support.indexes import ROOT, index_of, source_file


def changed(files, change):
    return {name: text for name, text in (files | change).items() if text is not None}


def on_disk(folder, files, change, dialect):
    """Gives both indexes and the comparison."""
    old, new = write_files(folder / "old", files), write_files(folder / "new", changed(files, change))
    before, after = load(old, dialect), load(new, dialect)
    return before, after, finish(compare(before, after, (f"{old.as_posix()}/", f"{new.as_posix()}/")))


def in_memory(files, change, dialect):
    """Like `on_disk` for plain SQL. The states share what did not change, as they do for an unsaved edit."""
    before = index_of(files, dialect)
    edited = [source_file(name, text, dialect) for name, text in change.items() if text is not None]
    after = before.with_changes(edited, [ROOT + name for name, text in change.items() if text is None])
    return before, after, finish(compare(before, after))


def files_with(consequence, index, items):
    places = (each.location for each in items if each.consequence == consequence)
    return {index.file(place.path).relative_path for place in places}
