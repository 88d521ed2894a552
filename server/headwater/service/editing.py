"""The editing features that need text to be parsed which no file holds."""

import os
from datetime import UTC, datetime

from msgspec.structs import replace

from headwater.base import paths
from headwater.base.work import Work
from headwater.dialects.table import get_dialect
from headwater.ide.completion.items import Completions
from headwater.ide.completion.probe import MARKER, Probe, complete_in_file, complete_in_piece, probe_at
from headwater.ide.completion.relations import complete_call
from headwater.ide.completion.site import Site, site_at
from headwater.ide.completion.strings import probe_in_host, simpler_pieces
from headwater.ide.completion.unbound import with_workspace_columns
from headwater.ide.completion.words import with_words
from headwater.ide.host_strings import keeps_string, sql_span_around
from headwater.ide.rename.leftovers import Leftover, table_names
from headwater.ide.rename.migration import as_migration
from headwater.ide.rename.plan import RenamePlan, plan_rename, texts_after
from headwater.ide.rename.proof import prove, prove_migration
from headwater.ide.rename.refusal import RefusedError
from headwater.ide.rename.sites import RenameSubject, find_subject
from headwater.impact.mentions import SearchTerms
from headwater.impact.unknowns import public_names
from headwater.lineage.graph import graph_of
from headwater.model.edits import Edit
from headwater.model.files import SourceFile
from headwater.service.host_edits import check_rename, is_guest
from headwater.service.rename_checks import check_against_disk, in_skipped_rows, once_for_each_file
from headwater.workspace.workspace import Workspace


def rename_subject(workspace: Workspace, path: str, offset: int) -> Work[RenameSubject | None]:
    """What a rename at a place would rename. Raises `RefusedError`."""
    index = yield from workspace.complete()
    return (yield from find_subject(index, path, offset))


def rename(
    workspace: Workspace,
    path: str,
    offset: int,
    name: str,
    *,
    can_move_files: bool = True,
    can_create_files: bool = True,
) -> Work[RenamePlan]:
    """Edits that are proven to change nothing but the name. Raises `RefusedError`."""
    subject = yield from rename_subject(workspace, path, offset)
    if subject is None:
        raise RefusedError("There is no column, CTE, alias or relation here.")
    if subject.past and not can_create_files:
        raise RefusedError(subject.past.refusal)
    unparsed = workspace.unparsed_code()
    plan = yield from plan_rename(workspace.index, subject, name, unparsed, can_move_files=can_move_files)
    yield from check_rename(workspace, plan)
    for old, new in plan.moves.items():
        if old.lower() != new.lower() and paths.is_on_disk(new) and os.path.lexists(new):
            raise RefusedError(f"The name would collide with the file {os.path.basename(new)}.")
    after = yield from workspace.what_if(texts_after(workspace.index, plan))
    yield from prove(workspace.index, after, plan, subject.past)
    if subject.past:
        plan = as_migration(workspace.index, subject, plan, name, datetime.now(UTC))
        if taken := next((each for each in plan.created if each in workspace.index.paths or os.path.lexists(each)), ""):
            raise RefusedError(f"The new migration would collide with the file {os.path.basename(taken)}.")
        after = yield from workspace.what_if(texts_after(workspace.index, plan))
        yield from prove_migration(workspace.index, after, plan)
    inventory = workspace.inventory
    if subject.owners:
        skipped = yield from in_skipped_rows(inventory, subject.name, table_names(workspace.index, subject))
        others = yield from _in_other_files(workspace, subject)
        plan = replace(plan, leftovers=plan.leftovers + skipped + others)
    yield from check_against_disk(inventory, plan)
    return once_for_each_file(inventory, plan)


def _in_other_files(workspace: Workspace, subject: RenameSubject) -> Work[list[Leftover]]:
    tables = public_names(graph_of(workspace.index), subject.owners)
    terms = SearchTerms.of(subject.name, tables, "" if subject.relations else subject.name)
    (mentions,) = yield from workspace.file_search().mentions([terms])
    return [
        Leftover(file.relative_path, file.lines.line_at(location.start) + 1 if file.text else 0, is_other_file=True)
        for file, location, *_ in mentions
    ]


def complete(workspace: Workspace, path: str, offset: int) -> Work[Completions | None]:
    """The file must be bound. None where there is nothing to offer, as in a comment or where an alias is named."""
    index = workspace.index
    file = index.file(path)
    if file is None:
        return None
    if file.sql_spans is not None:
        found = yield from _complete_in_host(workspace, file, offset)
        if found is None or not is_guest(workspace, path):
            return found
        safe = [each for each in found.candidates if keeps_string(file, Edit(found.location, each.text))]
        return replace(found, candidates=safe)
    if found := complete_call(index, file, offset, workspace.external_tables(path)):
        return found
    probe = probe_at(file, offset)
    if probe.is_in_number or ((site := probe.site()) and site.may_be_alias):
        return None
    names = Completions(probe.word, [])
    for text in probe.texts():
        if probe.is_templated:
            found = complete_in_file(index, probe, (yield from workspace.what_if({path: text}, only=[path])))
        elif chunk := (yield from workspace.parsed(text, file.dialect)):
            found = complete_in_piece(index, probe, text, chunk)
        names = found or names
        if names.candidates or names.of_ctes or not names.is_complete:
            break
    if site and not site.follows_operand and not probe.is_quoted:
        names = yield from with_workspace_columns(names, index, file, probe.typed, site)
    return _finished(names, probe, site)


def _complete_in_host(workspace: Workspace, file: SourceFile, offset: int) -> Work[Completions | None]:
    probe, texts = probe_in_host(file, offset) or (None, [])
    if probe is None or probe.is_in_number:
        return None
    if not sql_span_around(file, offset, offset):  # Nothing has asked for the tables of this string yet.
        yield from workspace.complete()
    for text in texts:
        marked = yield from workspace.what_if({file.path: text}, only=[file.path])
        found, again = complete_in_file(workspace.index, probe, marked), marked.file(file.path)
        for piece in simpler_pieces(again) if again else ():
            if not (found and found.candidates) and (chunk := (yield from workspace.parsed(piece, file.dialect))):
                found = complete_in_piece(marked, probe, piece, chunk)
        if again and found and (found.candidates or not found.is_complete):
            return _finished(found, probe, site_at(again.sql, again.sql.find(MARKER), file.dialect))
    return None


def _finished(names: Completions, probe: Probe, site: Site | None) -> Completions | None:
    found = (
        with_words(names, site, get_dialect(probe.file.dialect), probe.typed) if site and not probe.is_quoted else names
    )
    exact = next((each for each in found.candidates if each.text.lower() == probe.typed.lower()), None)
    return replace(found, exact=exact) if found.candidates or not found.is_complete else None
