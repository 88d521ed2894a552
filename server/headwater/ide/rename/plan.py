"""Turns a new name into edits."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from msgspec import Struct

from headwater.base.source_map import Origin
from headwater.base.work import Work
from headwater.dialects.table import get_dialect
from headwater.ide.rename.dbt_tests import yaml_quotes
from headwater.ide.rename.leftovers import Leftover, leftovers, warning_of
from headwater.ide.rename.refusal import RefusedError, where
from headwater.ide.rename.sites import RenameSite, RenameSubject
from headwater.index import layout
from headwater.index.index import Index
from headwater.index.matching import without_default_schema
from headwater.lineage.graph import graph_of
from headwater.model.edits import Edit, edited
from headwater.model.files import SourceFile

_QUOTES = ('""', "``", "[]")
_LONGEST_NAME = 255


class NewName(Struct, frozen=True):
    text: str
    is_quoted: bool
    """Whether the user put it in quotes, so that its letter case counts."""


class RenamePlan(Struct, frozen=True):
    old: str
    new: str
    edits: dict[str, list[Edit]]
    """By path, in the order of the text."""
    moves: dict[str, str]
    """The new paths of files that give a relation its name. They move after the edits."""
    leftovers: list[Leftover]
    created: dict[str, str] = {}
    """The texts of a new migration and of its rollback, by path."""

    @property
    def warning(self) -> str:
        return warning_of(self.old, self.leftovers)


def plan_rename(
    index: Index, subject: RenameSubject, typed: str, unparsed: Mapping[str, str], *, can_move_files: bool
) -> Work[RenamePlan]:
    """The edits are not proven yet. `unparsed` is as for `leftovers`. Raises `RefusedError`."""
    name = read_name(typed)
    edits: defaultdict[str, list[Edit]] = defaultdict(list)
    for site in subject.sites:
        edits[site.location.path].append(_edit(index, site, subject.name, name))
        yield
    for path, own in edits.items():
        own += yield from yaml_quotes(_file(index, path), own)
        yield
    for relation in subject.relations:
        _check_name_is_free(index, relation, name)
    moves = dict(_moves(index, subject, name, can_move_files))
    ordered = {path: sorted(edits[path]) for path in sorted(edits)}
    return RenamePlan(subject.name, name.text, ordered, moves, (yield from leftovers(index, subject, unparsed)))


def texts_after(index: Index, rename: RenamePlan) -> dict[str, str | None]:
    """The files that change. One that has moved away is None."""
    texts: dict[str, str | None] = dict.fromkeys(rename.moves)
    for path in (*rename.edits, *rename.moves):
        texts[rename.moves.get(path, path)] = edited(_file(index, path).text, rename.edits.get(path, ()))
    return texts | rename.created


def read_name(typed: str) -> NewName:
    text = typed.strip()
    is_quoted = len(text) > 1 and text[0] + text[-1] in _QUOTES
    if is_quoted:
        text = text[1:-1].replace(text[-1] * 2, text[-1])
    if not text or not text.isprintable() or len(text) > _LONGEST_NAME:
        raise RefusedError(f"A name must be one line of 1 to {_LONGEST_NAME} characters.")
    return NewName(text, is_quoted)


def _edit(index: Index, site: RenameSite, old: str, name: NewName) -> Edit:
    location = site.location
    file = _file(index, location.path)
    rules, written = get_dialect(file.dialect), file.text[location.start : location.end]
    sign = "" if name.text.startswith(("#", "@")) else old[: len(old) - len(old.lstrip("#@"))]
    text = sign + name.text
    if site.origin is Origin.ARGUMENT and not re.fullmatch(r"\w+", text):
        raise RefusedError(
            f"The name is given to a macro or a unit test at {where(index, location)}, so it must be a plain word."
        )
    key = rules.key(text, name.is_quoted)
    spelt = text if re.fullmatch(r"[#@]+\w+", text) and old[0] in "#@" else rules.spell(text, key)
    quotes = written[:1] + written[-1:]
    if quotes in _QUOTES and rules.key(text, is_quoted=True) == key:
        return Edit(location, quotes[0] + text.replace(quotes[1], quotes[1] * 2) + quotes[1])
    if quotes not in _QUOTES and written.lower() != old.lower():
        raise RefusedError(f'"{old}" at {where(index, location)} is not written as a name, and cannot be edited.')
    is_inside_quotes = site.origin is Origin.ARGUMENT or file.text[location.end : location.end + 1] == "`"
    return Edit(location, text if is_inside_quotes else spelt)


def _check_name_is_free(index: Index, relation: str, name: NewName) -> None:
    own = index.registry.definitions[relation]
    key = (*own.key[:-1], get_dialect(own.place.dialect).key(name.text, name.is_quoted))
    for other in index.registry.named(key[-1]):
        if other.id != relation and without_default_schema(other.key, other.place) == without_default_schema(
            key, own.place
        ):
            place = _file(index, other.place.path).relative_path
            raise RefusedError(f'The name would collide with "{other.name}", which {place} defines.')


def _moves(index: Index, subject: RenameSubject, name: NewName, can_move_files: bool) -> Iterator[tuple[str, str]]:
    """The files of the relations that no word defines."""
    for relation in subject.relations:
        location = graph_of(index).relations.location(relation)
        if location is None or location.start < location.end:
            continue
        file = _file(index, location.path)
        base = file.path.rpartition("/")[2]
        stem, dot, extension = base.rpartition(".")
        if stem.lower() != subject.name.lower() or layout.query_name(file)[-1] != stem:
            raise RefusedError(f'"{subject.name}" takes its name from the path {file.relative_path}. Rename that.')
        if not can_move_files:
            raise RefusedError(f'"{subject.name}" is named after its file, and this editor cannot rename files.')
        if not re.fullmatch(r"\w[\w -]*", name.text):
            raise RefusedError(f'"{subject.name}" is named after its file, and "{name.text}" cannot name a file.')
        moved = f"{file.path.removesuffix(base)}{name.text}{dot}{extension}"
        if any(path.lower() == moved.lower() for path in index.paths if path != file.path):
            raise RefusedError(f"The name would collide with the file {name.text}{dot}{extension}.")
        if moved != file.path:
            yield file.path, moved


def _file(index: Index, path: str) -> SourceFile:
    file = index.file(path)
    assert file is not None, "a site is in a file of the index"
    return file
