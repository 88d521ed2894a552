"""Checks edits against the disk. The editor applies the edits to the files as they are, not as they were indexed."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from headwater.base.decoding import PADDING, NotTextError, decode_stream
from headwater.base.lines import Lines
from headwater.base.work import Work, finish
from headwater.ide.rename.leftovers import Leftover
from headwater.ide.rename.plan import RenamePlan
from headwater.ide.rename.refusal import RefusedError
from headwater.impact.text_search import word_pattern
from headwater.model.edits import Edit
from headwater.sources.dumps import ROWS_SKIPPED
from headwater.sources.reading import ENCODING_ADVICE, reason_of
from headwater.sources.source import Document
from headwater.workspace.files.inventory import Inventory

_MARKED = ("utf-8-sig", "utf-16", "utf-32")
"""Editors detect these by their byte order mark, whatever their settings say."""


def check_against_disk(inventory: Inventory, plan: RenamePlan) -> Work[None]:
    """Raises `RefusedError` unless each edit will meet the text that it was made for."""
    for path, edits in plan.edits.items():
        yield from check_file(inventory, path, edits)
    changed = yield from inventory.check_disk()
    if path := next(filter(inventory.is_closed, changed), ""):
        raise _changed(inventory.documents[path])


def check_file(inventory: Inventory, path: str, edits: Iterable[Edit]) -> Work[None]:
    """Raises `RefusedError` unless the lines to edit are on the disk as they were indexed."""
    document = inventory.documents[path]
    if doubt := document.content.doubt:
        raise RefusedError(f"{document.name} cannot be edited safely: {doubt}. {ENCODING_ADVICE}")
    if inventory.is_closed(path):
        lines = Lines(document.content.text)
        pending = {lines.line_at(edit.location.start) for edit in edits}
        for number, line in enumerate(_lines_on_disk(inventory, document, is_edited=True)):
            if number in pending and line == lines.line_text(number):
                pending.remove(number)
            yield
        if pending:
            raise _mismatch(document)


def is_safe(inventory: Inventory, edit: Edit) -> bool:
    try:
        finish(check_file(inventory, edit.location.path, [edit]))
    except RefusedError:
        return False
    return True


def once_for_each_file(inventory: Inventory, plan: RenamePlan) -> RenamePlan:
    """Links give one file several paths, and an editor would apply the edits of each. Raises `RefusedError`."""
    same_file = defaultdict(list)
    for path, identity in inventory.identities():
        same_file[identity].append(path)
    edits = dict(plan.edits)
    for own in same_file.values():
        if len(own) == 1 or not any(path in edits or path in plan.moves for path in own):
            continue
        own.sort(key=lambda path: (inventory.is_closed(path), os.path.islink(path), path))
        documents = [inventory.documents[path] for path in own]
        same = f"{documents[0].name} and {documents[1].name} are the same file"
        if any(path in plan.moves for path in own):
            raise RefusedError(f"{same}, and renaming one would part them.")
        if any(each.content.text != documents[0].content.text for each in documents):
            raise RefusedError(f"{same}, with unsaved changes. Save it first.")
        changes = {tuple((e.location.start, e.location.end, e.text) for e in edits.get(path, ())) for path in own}
        if len(changes) > 1:
            raise RefusedError(f"{same}, and the name means something else in each place.")
        for path in own[1:]:
            del edits[path]
    return replace(plan, edits=edits)


def in_skipped_rows(inventory: Inventory, name: str, tables: Sequence[str]) -> Work[list[Leftover]]:
    """The first mention of a name among each large file's rows of data, whose statements list columns."""
    found, word, lowered = [], word_pattern(name), name.lower()
    for document in [each for each in inventory.documents.values() if each.content.warning == ROWS_SKIPPED]:
        kept, table, is_near = Lines(document.content.text), word_pattern(*tables), False
        for number, line in enumerate(_lines_on_disk(inventory, document)):
            is_near = is_near or bool(table.search(line))
            if is_near and lowered in line.lower() and word.search(line) and line != kept.line_text(number):
                found.append(Leftover(document.name, number + 1))
                break
            yield
    return found


def _lines_on_disk(inventory: Inventory, document: Document, *, is_edited: bool = False) -> Iterator[str]:
    editors = inventory.editor_encoding
    try:
        with open(document.path, "rb") as file:
            text, charset = decode_stream(file, inventory.encoding_of(document.path, document.folder))
            is_misread = is_edited and editors and charset.codec not in (editors, *_MARKED)
            for line in text:
                if is_misread and not line.isascii():
                    raise RefusedError(
                        f"{document.name} is in {charset.codec}, and the editor would open it as {editors}. "
                        "Open it in its own encoding first."
                    )
                yield line.rstrip("\n" + PADDING)
    except OSError as error:
        raise RefusedError(f"{document.name} cannot be read: {reason_of(error)}.") from None
    except NotTextError:
        raise _changed(document) from None


def _mismatch(document: Document) -> RefusedError:
    if document.content.warning == ROWS_SKIPPED:
        return RefusedError(f"{document.name} has the name on a line with rows of data, which were skipped.")
    if document.path.lower().endswith(".ipynb"):
        return RefusedError(f"{document.name} cannot be edited safely while it is closed. Open it first.")
    return _changed(document)


def _changed(document: Document) -> RefusedError:
    return RefusedError(f"{document.name} has just changed on disk. Try again.")
